"""The same scans give the same tables, however they were written down, cut up or copied."""

import gzip
import itertools
from dataclasses import replace

import netCDF4
import numpy as np
import pandas as pd
import pytest

from airside.errors import AirsideError
from airside.readers import read_rays, split_sweeps
from airside.readers.site import Site
from airside.readers.sources import as_input
from airside.turbulence import TurbulenceSettings
from airside.turbulence.scans.files import measure_files, measured_again
from airside.turbulence.simulator.airport import gate_table
from tests.support import real, small_table, sweep_of

# The clocks of Europe go back at 01:00 UTC, during the second sweep.
START = np.datetime64("2024-10-27T00:59:40", "ns")
RAYS, GATES = 12, 15


def recording(seed=0):
    """Three sector sweeps, there and back, as a table of gates."""
    sweeps = []
    for number in range(3):
        sweep = sweep_of(seed=10 * seed + number, span_deg=60, reach_m=480)
        sweep = sweep.take_rays(np.arange(RAYS)[:: -1 if number % 2 else 1])
        time = START + (13 * number + np.arange(RAYS)) * np.timedelta64(1, "s")
        azimuth_deg = sweep.azimuth_deg - 0.5 * (number % 2)
        sweeps.append(gate_table(replace(sweep, time=time, azimuth_deg=azimuth_deg, range_m=sweep.range_m + 900)))
    return pd.concat(sweeps, ignore_index=True).astype({"radial_velocity": float, "cnr": float})


def tables(folder, timezone=None, **settings):
    measured = measure_files(as_input("scans", folder, timezone=timezone), Site(), TurbulenceSettings(**settings))
    return {name: table.to_pandas() for name, table in measured.items()}


def assert_same(found, expected):
    for name in ("scans", "sectors"):
        ours, theirs = (each[name].drop(columns=["scan_id", "source"]) for each in (found, expected))
        pd.testing.assert_frame_equal(ours, theirs, rtol=1e-3, atol=1e-4)


@pytest.fixture(scope="module")
def whole():
    return recording()


@pytest.fixture(scope="module")
def expected(whole):
    found = tables(whole)
    assert len(found["scans"]) == 3
    assert found["sectors"]["edr_paper_fit"].notna().any()
    return found


UNITS = {
    "range": {"m": 1, "ft": 0.3048, "km": 1000, "NM": 1852},
    "radial_velocity": {"m/s": 1, "kt": 1852 / 3600, "km/h": 1 / 3.6},
    "azimuth": {"°": 1, "rad": 180 / np.pi},
    "elevation": {"deg": 1, "radians": 180 / np.pi},
}
WRITERS = {
    "csv": lambda table, path: table.to_csv(path, index=False),
    "csv.xz": lambda table, path: table.to_csv(path, sep=";"),
    "jsonl": lambda table, path: table.to_json(path, orient="records", lines=True, double_precision=15),
    "feather": lambda table, path: table.to_feather(path),
    "parquet": lambda table, path: table.to_parquet(path),
}


def write_somehow(table, stem, rng):
    """In a random format, order of rows, zone and units."""
    table = table.sample(frac=1, random_state=rng, ignore_index=True)
    utc = pd.to_datetime(table.pop("time"), utc=True)
    heading, times = [
        ("time", utc.dt.tz_convert("Europe/Paris").dt.strftime("%d.%m.%Y %H:%M:%S %Z")),
        ("time (UTC+8)", (utc + pd.Timedelta("8h")).dt.strftime("%Y-%m-%d %H:%M:%S")),
        ("Time (local)", utc.dt.tz_convert("America/Denver").dt.strftime("%m/%d/%Y %I:%M:%S %p")),
        ("timestamp", utc.astype("int64") // 10**9),
    ][rng.integers(4)]
    table[heading] = times
    for name, sizes in UNITS.items():
        unit = rng.choice(list(sizes))
        table[f"{name} ({unit})"] = table.pop(name).astype(float) / sizes[unit]
    suffix = rng.choice(list(WRITERS))
    WRITERS[suffix](table, f"{stem}.{suffix}")


@pytest.mark.parametrize("seed", [*range(2), *(pytest.param(each, marks=pytest.mark.full) for each in range(2, 20))])
def test_any_zone_unit_order_split_and_overlap_gives_the_same_tables(seed, whole, expected, tmp_path):
    rng = np.random.default_rng(seed)
    # Odd seeds cut in the middle of rays.
    grain = 1 if seed % 2 else GATES
    cuts = grain * np.sort(rng.choice(np.arange(1, len(whole) // grain), rng.integers(1, 5), replace=False))
    for name, (start, stop) in zip(rng.permutation(9), itertools.pairwise([0, *cuts, len(whole)]), strict=False):
        overlap = rng.choice([0, 0, 4 * GATES, len(whole)])
        write_somehow(whole[start : stop + overlap], tmp_path / str(name), rng)

    found = tables(tmp_path, "America/Denver")

    assert_same(found, expected)
    again = measured_again(
        as_input("scans", tmp_path, timezone="America/Denver"), found["scans"], Site(), TurbulenceSettings()
    )
    assert [len(each.sweep.time) for each in again.values()] == [RAYS] * 3


def test_local_times_across_the_end_of_summer_time(whole, expected, tmp_path):
    local = pd.to_datetime(whole["time"], utc=True).dt.tz_convert("Europe/Paris").dt.tz_localize(None)
    whole.assign(time=local).to_csv(tmp_path / "a.csv")

    assert_same(tables(tmp_path, "Europe/Paris"), expected)


def test_a_poorer_copy_counts_once_and_is_named(whole, expected, tmp_path):
    whole.drop(columns=["cnr", "pulse_ns"]).round({"radial_velocity": 1}).to_csv(tmp_path / "a_export.csv")
    whole.to_parquet(tmp_path / "b.parquet")

    found = tables(tmp_path)

    assert_same(found, expected)
    assert found["scans"]["scan_id"].tolist() == ["b.parquet#1", "b.parquet#2", "b.parquet#3"]
    ((source, reason, rays, is_whole),) = found["left_out"].to_numpy()
    assert (source, rays, is_whole) == ("a_export.csv", 3 * RAYS, True)
    assert "recorded twice" in reason


def test_a_copy_does_not_bring_back_gates_that_were_blanked(whole, tmp_path):
    is_blind = whole["range"] == whole["range"].min()
    whole.drop(columns="cnr").to_csv(tmp_path / "export.csv")
    whole.assign(radial_velocity=whole["radial_velocity"].mask(is_blind)).to_csv(tmp_path / "own.csv")

    (rays,) = read_rays(tmp_path)

    assert np.isnan(rays.velocity_mps).all(axis=0).tolist() == [True] + [False] * (GATES - 1)


def test_two_instruments_that_scan_in_step_stay_two(whole, tmp_path):
    for name, table in (("east", whole), ("west", recording(1).eval("radial_velocity = radial_velocity + 6"))):
        table[: 5 * GATES].to_csv(tmp_path / f"{name}_1.csv")
        table[5 * GATES :].to_csv(tmp_path / f"{name}_2.csv")

    sweeps = [sweep for rays in read_rays(tmp_path) for sweep in split_sweeps(rays)[0]]

    assert [len(sweep.time) for sweep in sweeps] == [RAYS] * 6
    assert all(np.abs(np.diff(np.median(sweep.velocity_mps, axis=1))).max() < 3 for sweep in sweeps)


def test_numbered_gates_need_their_length(tmp_path):
    table = small_table()
    table.assign(range=table["range"].rank(method="dense") - 1).to_csv(tmp_path / "a.csv")

    with pytest.raises(AirsideError, match=r"a\.csv.*numbers the gates.*turbulence\.reading\.gate_length_m"):
        tables(tmp_path)
    for block in ("reading", "instrument"):
        (scan,) = tables(tmp_path, **{block: {"gate_length_m": 48}})["scans"].to_dict("records")
        assert (scan["first_range_m"], scan["gate_spacing_m"]) == (24, 48)


def test_the_python_reader_uses_the_layout_in_conf_local(tmp_path, monkeypatch):
    table = small_table()[["time", "elevation", "azimuth", "range", "radial_velocity"]]
    table.to_csv(tmp_path / "a.txt", header=False, index=False, sep="\t")
    (tmp_path / "conf/local").mkdir(parents=True)
    (tmp_path / "conf/local/parameters.yml").write_text(
        "turbulence: {reading: {columns: {time: 1, elevation: 2, azimuth: 3, range: 4, radial_velocity: 5}}}\n"
        "timezones: {scans: Asia/Tokyo}\n"
    )
    monkeypatch.chdir(tmp_path)

    (rays,) = read_rays("a.txt")

    np.testing.assert_allclose(rays.velocity_mps.ravel(), table["radial_velocity"], rtol=1e-6)
    assert rays.time[0] == table["time"][0] - pd.Timedelta("9h")
    with pytest.raises(AirsideError, match="positions count from 1"):
        read_rays("a.txt", {"time": 0})


def write_halo(path, start, hours, gate_length="48.0"):
    header = {
        "Filename": path.name,
        "System ID": 1,
        "Number of gates": 2,
        "Range gate length (m)": gate_length,
        "Gate length (pts)": 16,
        "Pulses/ray": 10000,
        "No. of rays in file": len(hours),
        "Scan type": "VAD",
        "Focus range": 65535,
        "Start time": start,
        "Resolution (m/s)": 0.0382,
    }
    rays = [f"{hour:.8f} 10.00 3.00 0.00 0.00\n  0 1.5000 1.1 1.0E-6\n  1 2.5000 1.1 1.0E-6\n" for hour in hours]
    formula = "Range of measurement (center of gate) = (range gate + 0.5) * Gate length\n"
    path.write_text("".join([*(f"{key}:\t{value}\n" for key, value in header.items()), formula, "****\n", *rays]))
    return path


@pytest.mark.parametrize(
    ("start", "hours", "zone", "times"),
    [
        ("20221215 00:00:00.50", [23.9997, 0.0003], None, ["2022-12-14 23:59:59", "2022-12-15 00:00:01"]),
        ("20221214 23:59:59.90", [0.0003, 0.0006], None, ["2022-12-15 00:00:01", "2022-12-15 00:00:02"]),
        ("20221215 08:00:00.00", [8.0, 8.5], "Asia/Shanghai", ["2022-12-15 00:00:00", "2022-12-15 00:30:00"]),
    ],
)
def test_halo_rays_take_the_nearest_date(start, hours, zone, times, tmp_path):
    (rays,) = read_rays(write_halo(tmp_path / "a.hpl", start, hours), timezone=zone)

    assert pd.to_datetime(rays.time).round("s").astype(str).tolist() == times


def test_halo_with_a_decimal_comma(tmp_path):
    (rays,) = read_rays(write_halo(tmp_path / "a.hpl", "20221215 08:00:00.00", [8.0], "48,0"))

    assert (rays.gate_length_m, rays.range_m.tolist()) == (48, [24, 72])


def write_cfradial(path, **units):
    values = {"time": [0, 1.5], "azimuth": [0.5, 1], "elevation": [0.1, 0.1], "range": [100, 200, 300]}
    with netCDF4.Dataset(path, "w") as file:
        file.createDimension("time", 2)
        file.createDimension("range", 3)
        for name, each in values.items():
            file.createVariable(name, "f8", ("range" if name == "range" else "time",))[:] = each
        file.createVariable("VEL", "f8", ("time", "range"))[:] = 10
        for name, unit in ({"time": "seconds since 2024-02-01"} | units).items():
            file[name].units = unit
    return path


@pytest.mark.parametrize(
    ("since", "zone"),
    [
        ("2024-02-01 14:00:00 UTC+8", None),
        ("2024-02-01T14:00:00+08:00", "Europe/Paris"),
        ("2024-2-1 0:0:0 -6:00", None),
        ("2024-02-01 14:00:00 8:00", None),
        ("2024-02-01 06:00:00 0:00", "Europe/Paris"),
        ("2024-02-01 UTC-6", None),
        ("2024-02-01 07:00 CET", None),
        ("2024-02-01 07:00:00", "Europe/Paris"),
    ],
)
def test_zone_in_netcdf_units(since, zone, tmp_path):
    (rays,) = read_rays(write_cfradial(tmp_path / "a.nc", time=f"minutes since {since}"), timezone=zone)

    assert pd.to_datetime(rays.time).astype(str).tolist() == ["2024-02-01 06:00:00", "2024-02-01 06:01:30"]


def test_units_of_a_compressed_netcdf_file(tmp_path):
    path = write_cfradial(tmp_path / "a.nc", range="feet", VEL="knots", azimuth="radians", elevation="rad")
    (tmp_path / "a.nc.gz").write_bytes(gzip.compress(path.read_bytes()))

    (rays,) = read_rays(tmp_path / "a.nc.gz")

    found = rays.range_m[0], rays.velocity_mps[0, 0], rays.azimuth_deg[1], rays.elevation_deg[0]
    assert found == pytest.approx((30.48, 5.14444, 57.2958, 5.72958), rel=1e-5)


@pytest.mark.parametrize(
    ("units", "cause"),
    [
        ({"time": "seconds since 2024-02-01 00:00 IST"}, "Indian"),
        ({"time": "seconds since launch"}, "not understood"),
        ({"range": "bins"}, "'bins', which do not convert to m"),
        ({"VEL": "Hz"}, "'Hz', which do not convert to m/s"),
    ],
)
def test_netcdf_units_that_are_not_understood(units, cause, tmp_path):
    with pytest.raises(AirsideError, match=f"a.nc.*{cause}"):
        read_rays(write_cfradial(tmp_path / "a.nc", **units))


def test_galion_check_values():
    path = real("lidar/perdigao_galion/1352170_06061705_42.scn")
    with pytest.raises(AirsideError, match="gate_length_m"):
        read_rays(path)

    (rays,) = read_rays(path, gate_length_m=30)

    strong = rays.velocity_mps[:, 2:][rays.cnr_db[:, 2:] > 10 * np.log10(1.01 - 1)]
    assert (rays.velocity_mps.shape, rays.range_m[0], len(strong)) == ((288, 42), 15, 7111)
    assert strong.mean() == pytest.approx(-0.7169, abs=5e-5)
    assert str(rays.time[0]).startswith("2017-06-06T05:57:02.531")
    sweeps, left_out = split_sweeps(rays)
    assert [len(sweep.time) for sweep in sweeps if sweep.elevation_deg[0] == 56] == [12] * 3
    assert list(left_out) == ["an RHI"]
