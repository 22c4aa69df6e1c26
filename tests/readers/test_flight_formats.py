"""What files of flights mean: their units, zones and clocks, and the formats of OpenSky, readsb and SBS."""

import json
import tarfile
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from airside.errors import AirsideError
from airside.flights import clean_flights
from airside.flights.ingest import ingest_tables
from airside.flights.report import check_clocks, flight_notices
from airside.flights.settings import IngestSettings
from airside.readers import read_flights
from airside.readers.aircraft import read_aircraft
from airside.readers.flights.layouts import NUMBERS, Layout
from airside.readers.sources import as_input
from tests.readers.test_flight_files import FLIGHTS, IN_SI, read, sbs_log
from tests.support import NOON, flight, manoeuvre, real

SHORT = flight(seconds=60).round(5)


def unix(times):
    return times.astype("int64") // 10**9


def assert_same_points(points, expected):
    points, expected = (
        each.astype({"icao24": str}).sort_values(["icao24", "timestamp"]) for each in (points, expected)
    )
    np.testing.assert_allclose(points[list(NUMBERS)], expected[list(NUMBERS)], atol=1e-4)
    for name in ("timestamp", "icao24", "callsign"):
        assert points[name].tolist() == expected[name].tolist()


def tables_of(where, **options):
    tables = ingest_tables(as_input("flights", where, **options), IngestSettings(partition_points=1000))
    return {name: table.to_pandas() for name, table in tables.items()}


UNITS = {
    "altitude": {"": 1, " (metres)": 0.3048, "_m": 0.3048, " [FL]": 0.01, " (km)": 0.0003048},
    "groundspeed": {"": 1, " (mph)": 1852 / 1609.344, " (km/h)": 1.852, "_mps": 1852 / 3600},
    "vertical_rate": {"": 1, " (m/s)": 0.00508, " (ft/s)": 1 / 60},
    "track": {"": 1, " (rad)": np.pi / 180},
}
TIMES = {
    "unix": lambda utc: ("timestamp", unix(utc)),
    "heading": lambda utc: ("timestamp (UTC+8)", utc.dt.tz_convert("Etc/GMT-8").dt.strftime("%Y-%m-%d %H:%M:%S")),
    "stamp": lambda utc: ("timestamp", utc.dt.tz_convert("Etc/GMT-2").dt.strftime("%a %b %d %Y %H:%M:%S GMT+0200")),
    "offset": lambda utc: ("timestamp", utc.dt.tz_convert("America/St_Johns").astype(str)),
    "parameter": lambda utc: ("timestamp", utc.dt.tz_convert("Europe/Paris").dt.strftime("%d.%m.%Y %H:%M:%S")),
}
SAVERS = {"csv": "to_csv", "csv.xz": "to_csv", "parquet": "to_parquet", "feather": "to_feather", "json": "to_json"}
LATE = pd.Timestamp("2024-06-23 23:52Z")
TRAFFIC = pd.concat(
    [
        manoeuvre(
            (300, 0, -900), (120, 3), (400, 0, -600), start=LATE + pd.Timedelta(minutes=3 * n), place=(50 + n, 4)
        ).assign(
            icao24=f"40a00{n % 3}", callsign=f"BAW{n}", flight_id=f"BA{n % 4}", altitude=lambda t: t.altitude + 4000
        )
        for n in range(5)
    ],
    ignore_index=True,
)
WAYS = st.tuples(
    st.sampled_from(list(TIMES)),
    st.sampled_from(list(SAVERS)),
    st.fixed_dictionaries({name: st.sampled_from(list(units)) for name, units in UNITS.items()}),
)


@pytest.fixture(scope="module")
def plain_tables():
    return tables_of(TRAFFIC)


@settings(max_examples=12)
@given(ways=st.lists(WAYS, min_size=1, max_size=3), overlap=st.sampled_from([0, 0.3, 1]), seed=st.integers(0, 9))
def test_any_zone_unit_order_split_or_overlap_gives_the_same_tables(plain_tables, ways, overlap, seed):
    rng = np.random.default_rng(seed)
    file_of_row = rng.integers(len(ways), size=len(TRAFFIC))
    with TemporaryDirectory() as folder:
        for number, (zone, suffix, units) in enumerate(ways):
            rows = TRAFFIC[(file_of_row == number) | (rng.random(len(TRAFFIC)) < overlap)]
            rows = rows.sample(frac=1, random_state=seed, ignore_index=True)
            columns = {name + unit: rows.pop(name) * UNITS[name][unit] for name, unit in units.items()}
            columns |= [TIMES[zone](rows.pop("timestamp"))]
            getattr(rows.assign(**columns), SAVERS[suffix])(Path(folder, f"{number}.{suffix}"))

        tables = tables_of(folder, timezone="Europe/Paris")

    assert len(tables["flights"]) == 5
    for name in ("points", "flights"):
        ours, plain = (each[name].drop(columns=["source", "dataset"]) for each in (tables, plain_tables))
        pd.testing.assert_frame_equal(ours, plain, check_categorical=False, atol=1e-4)


@pytest.mark.parametrize(
    ("heading", "message"),
    [
        ("altitude (GPS)", "geometric"),
        ("geo_altitude", "geometric"),
        ("Altitude [m, WGS84]", "geometric"),
        ("altitude (smidgens)", "not a unit"),
    ],
)
def test_an_altitude_that_is_not_barometric_or_in_no_known_unit_is_refused(tmp_path, heading, message):
    with pytest.raises(AirsideError, match=f"a.csv.*{message}"):
        read(tmp_path, "a.csv", SHORT.rename(columns={"altitude": heading}).to_csv(index=False))


def test_the_barometric_altitude_is_taken_from_beside_a_geometric_one(tmp_path):
    both = SHORT.assign(**{"altitude (GPS)": 36_500, "altitude (baro)": 35_000}).drop(columns="altitude")

    assert_same_points(read(tmp_path, "a.csv", both.to_csv(index=False)), SHORT)


def test_heathrow_in_flight_levels_with_no_climb_rate_is_refused():
    points = pd.read_csv(real("adsb/heathrow/egll-positions-rt.csv")).drop(columns="vert_speed")

    with pytest.raises(AirsideError, match="probably in FL"):
        read_flights(points.assign(altitude=points["altitude"] / 100))


def test_a_slow_aircraft_in_metres_is_known_by_its_transponders_steps():
    descent = manoeuvre((900, 0, -500), speed_kt=150).drop(columns="vertical_rate")

    with pytest.raises(AirsideError, match="probably in m"):
        read_flights(descent.assign(altitude=((descent["altitude"] / 25).round() * 7.62).round()))


def light_aircraft(count):
    """TrajAir's circuits with noisy positions, altitudes in steps of 100 ft, and speeds and climb rates that lag."""
    rng = np.random.default_rng(0)
    with tarfile.open(real("adsb/trajair/7days1.tar.xz"), "r|xz") as archive:
        for member in (each for each in archive if each.size > 30_000):
            second, _, x, y, z = np.loadtxt(archive.extractfile(member))[:, :5].T
            east, north, up = (pd.Series(np.gradient(km * 1000, second)).ewm(span=8).mean() for km in (x, y, z))
            noise = rng.normal(0, 0.04, (2, len(x)))
            yield pd.DataFrame(
                {
                    "timestamp": NOON + pd.to_timedelta(second - second[0], "s"),
                    "icao24": "a1b2c3",
                    "latitude": 40.7745 + (y + noise[0]) / 111.05,
                    "longitude": -79.9592 + (x + noise[1]) / 84.42,
                    "altitude": np.round(z * 1000 / 0.3048, -2),
                    "groundspeed": np.hypot(east, north) * 3600 / 1852,
                    "track": np.degrees(np.arctan2(east, north)) % 360,
                    "vertical_rate": up.ewm(span=20).mean().shift(rng.integers(5, 30)) / 0.00508,
                }
            )
            if not (count := count - 1):
                return


@pytest.mark.full
@pytest.mark.parametrize(
    ("column", "scale", "unit"),
    [("groundspeed", 1.852, "km/h"), ("altitude", 0.3048, "m:"), ("vertical_rate", 0.00508, "m/s")],
)
def test_light_aircraft_are_read_and_most_in_other_units_are_refused(column, scale, unit):
    refusals = []
    for points in light_aircraft(51):
        assert len(read_flights(points)) == len(points)
        try:
            read_flights(points.assign(**{column: points[column] * scale}))
        except AirsideError as error:
            refusals.append(str(error))

    assert sum(f"probably in {unit}" in each for each in refusals) >= 0.9 * 51


@pytest.mark.parametrize(
    ("written", "addresses"),
    [
        (["4197052", "393241"], ["400abc", "060019"]),
        (["4197052.0", "4197053.0"], ["400abc", "400abd"]),
        (["484506", "060019"], ["484506", "060019"]),
        (["4197052", "7802E4"], ["400abc", "7802e4"]),
    ],
)
def test_an_address_is_decimal_only_if_it_is_too_long_for_hex(tmp_path, written, addresses):
    table = FLIGHTS.assign(icao24=np.repeat(written, 121))

    assert read(tmp_path, "a.csv", table.to_csv())["icao24"].unique().tolist() == addresses


def test_flightradar24s_two_clocks_must_agree(tmp_path):
    export = pd.read_csv(real("adsb/format_flightradar24/20171214_KL1300_fd43298.csv"))

    with pytest.raises(AirsideError, match=r"a\.csv, line 2.*disagrees"):
        read(tmp_path, "a.csv", export.assign(Timestamp=export["Timestamp"] + 3600).to_csv(index=False))


def test_a_layout_in_conf_local_names_columns_by_position(tmp_path, monkeypatch):
    (tmp_path / "conf" / "local").mkdir(parents=True)
    monkeypatch.chdir(tmp_path)
    with pytest.raises(AirsideError, match=r"a\.csv: it has no header"):
        read(tmp_path, "a.csv", FLIGHTS.to_csv(header=False, index=False))
    layout = {"columns": {name: at for at, name in enumerate(FLIGHTS, 1)}}
    (tmp_path / "conf" / "local" / "parameters.yml").write_text(json.dumps({"ingest": {"layouts": {"mine": layout}}}))

    assert_same_points(read_flights("a.csv"), FLIGHTS)
    assert_same_points(read(tmp_path, "named.csv", FLIGHTS.iloc[:, ::-1].to_csv()), FLIGHTS)


def test_a_layouts_unit_must_be_of_the_right_kind():
    with pytest.raises(ValueError, match="'kg' is not a unit that converts to ft"):
        Layout(columns={"flight_id": "id"}, units={"altitude": "kg"})


def test_a_traffic_and_a_flight_are_read():
    from traffic.core import Flight, Traffic

    assert_same_points(read_flights(Traffic(FLIGHTS)), FLIGHTS)
    assert_same_points(read_flights(Flight(SHORT)), SHORT)


def test_openskys_rest_names_and_states_are_read(tmp_path):
    names = {
        "timestamp": "time_position",
        "altitude": "baro_altitude",
        "groundspeed": "velocity",
        "track": "true_track",
    }
    rest = IN_SI.assign(timestamp=unix(IN_SI["timestamp"]), on_ground=False, geo_altitude=1.0, country="France")
    rest = rest.rename(columns=names).eval("last_contact = time_position + 1")
    fields = "icao24 callsign country time_position last_contact longitude latitude baro_altitude on_ground velocity"
    states = rest[[*fields.split(), "true_track", "vertical_rate"]]
    unplaced = ["abcdef", "", "France", None, 1719144000, None, None, None, True, 0, None, None]
    answers = [
        json.dumps({"time": int(time), "states": [*its.to_numpy().tolist(), unplaced]})
        for time, its in states.groupby("last_contact")
    ]

    assert_same_points(read(tmp_path, "a.csv", rest.to_csv() + "9,,abcdef" + "," * 11 + "\n"), FLIGHTS)
    assert_same_points(read(tmp_path, "a.jsonl", "\n".join([*answers, '{"time": 1, "states": null}'])), FLIGHTS)


def test_openskys_aircraft_database_is_read_between_its_single_quotes(tmp_path):
    lines = ["'icao24','timestamp','model','owner','typecode'", "'400abc','2020-01-01','A320, neo',\"\",'A20N'"]
    (tmp_path / "aircraft.csv").write_text("\n".join([*lines, "'484506','2020-01-01','','Transavia','B738'\n"]))

    aircraft = read_aircraft(tmp_path / "aircraft.csv")

    assert aircraft.set_index("icao24")["typecode"].to_dict() == {"400abc": "A20N", "484506": "B738"}


def test_a_mass_is_converted_from_its_headings_unit():
    aircraft = read_aircraft(pd.DataFrame({"icao24": ["400abc"], "typecode": "A320", "mass (tonnes)": 61.5}))

    assert aircraft["mass_kg"].tolist() == pytest.approx([61_500])


def test_a_folder_of_readsbs_snapshots_is_read(tmp_path):
    names = {"icao24": "hex", "callsign": "flight", "latitude": "lat", "longitude": "lon", "altitude": "alt_baro"}
    heard = SHORT.rename(columns=names | {"groundspeed": "gs", "vertical_rate": "baro_rate"})
    for now, plane in zip(unix(heard.pop("timestamp")), heard.to_dict("records"), strict=True):
        aircraft = [plane | {"alt_geom": 36_500, "seen_pos": 0.0, "t": "A320", "mlat": []}, {"hex": "abcdef"}]
        (tmp_path / f"history_{now}.json").write_text(json.dumps({"now": now, "messages": 9, "aircraft": aircraft}))
    (tmp_path / "aircraft.json").write_text(json.dumps({"now": now + 5, "aircraft": []}))
    (tmp_path / "receiver.json").write_text(json.dumps({"refresh": 1000, "lat": 45.0, "lon": 5.0}))

    tables = tables_of(tmp_path)

    assert_same_points(tables["points"], SHORT)
    assert tables["flights"]["typecode"].tolist() == ["A320"]
    assert not as_input("flights", tmp_path).with_skipped(*tables["files"][["source", "skipped"]].to_numpy().T).unread


def test_geometric_altitudes_in_a_trace_leave_the_flight_level(tmp_path):
    trace = [[5 * at, row.latitude, row.longitude, 35_000, 450, row.track, 0] for at, row in flight().iterrows()]
    for point in trace[50:60]:
        point[3], point[6] = 36_500, 8 | 4

    points = read(tmp_path, "trace.json", json.dumps({"icao": "3944e1", "timestamp": 1719144000, "trace": trace}))

    assert points["altitude"].isna().sum() == 10
    assert set(clean_flights(points)["altitude"]) == {35_000}


def log_of(points, before=lambda time: "", hours_ahead=0):
    rows = sbs_log(points.assign(timestamp=points["timestamp"] + pd.Timedelta(hours=hours_ahead)))
    return "\n".join(
        before(time) + ",".join(row) for time, row in zip(points["timestamp"].repeat(2), rows, strict=True)
    )


def test_an_sbs_altitude_marked_h_is_not_used(tmp_path):
    points = read(tmp_path, "log.sbs", log_of(SHORT).replace("35000", "36500H", 3))

    assert points["altitude"].fillna(0).tolist() == [0] * 3 + [35_000] * 10
    with pytest.raises(AirsideError, match=r"log\.sbs has only geometric"):
        read(tmp_path, "log.sbs", log_of(SHORT).replace("35000", "35000H"))


@pytest.mark.parametrize(
    ("before", "timezone"),
    [
        (lambda time: f"{time.timestamp() + 0.4:.3f} ", None),
        (lambda time: f"{time.timestamp():.0f},", None),
        (lambda time: f"[{time:%Y-%m-%dT%H:%M:%SZ}]\t", "Europe/Paris"),
        (lambda time: f"{time.tz_convert('Europe/Paris'):%Y-%m-%d %H:%M:%S},123 ", "Europe/Paris"),
        (lambda time: "", "Europe/Paris"),
    ],
    ids=["unix", "own cell", "both", "local", "none"],
)
def test_an_sbs_logs_zone_comes_from_the_stamp_before_each_line_or_from_the_user(tmp_path, before, timezone):
    (tmp_path / "log.txt").write_text(log_of(SHORT, before, hours_ahead=2))

    tables = tables_of(tmp_path, timezone=timezone)

    assert_same_points(tables["points"], SHORT)
    assert flight_notices(tables["files"]) == []
    check_clocks(tables["files"], ["metars"])


def test_an_sbs_log_of_unknown_zone_runs_only_alone(tmp_path):
    (tmp_path / "log.sbs").write_text(log_of(SHORT))

    files = tables_of(tmp_path)["files"]

    assert "receiver's own clock" in flight_notices(files)[0]
    check_clocks(files, [])
    with pytest.raises(AirsideError, match=r"log\.sbs.*metars.*timezones\.flights"):
        check_clocks(files, ["metars"])
    flight(47).to_csv(tmp_path / "other.csv")
    with pytest.raises(AirsideError, match=r"log\.sbs.*other\.csv.*timezones\.flights"):
        read_flights(tmp_path)
