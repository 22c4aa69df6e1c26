"""Zones, words, packings and copies that turn up beside the usual ones."""

import io
import tarfile
import zipfile

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

from airside.errors import AirsideError
from airside.flights import clean_flights
from airside.flights.ingest import ingest_tables
from airside.flights.settings import IngestSettings
from airside.readers import read_flights, read_metars, read_rays
from airside.readers.flights.layouts import shipped_layouts
from airside.readers.pilot_reports import read_pilot_reports
from airside.readers.regulations import read_regulations, read_regulations_file
from airside.readers.sources import as_input, without_damaged
from airside.reporting.record import unread_notice
from airside.weather.metar import decode_metars
from tests.support import NOON, flight, real

SIX = pd.Timestamp("2024-02-01 06:00", tz="UTC")
HEADER = "airport,start_time,end_time,reason"
BARE = "EGLL,2024-02-01 07:00,2024-02-01 09:00,W"


@pytest.fixture
def saved(tmp_path):
    def save(text, name="a.csv"):
        (tmp_path / name).write_text(text, encoding="utf-8")
        return tmp_path / name

    return save


@pytest.mark.parametrize(
    "text",
    [
        f"All times are in UTC+1.\n{HEADER}\n{BARE}",
        f"# Time zone: Europe/Paris\n{HEADER}\n{BARE}",
        f"{HEADER},timezone\n{BARE},CET",
        f"{HEADER},utc_offset\n{BARE},1",
        f"{HEADER},tz\n{BARE},+01:00",
        f"{HEADER},timezone\nEGLL,2024-02-01 06:00Z,2024-02-01 08:00Z,W,CET",
        f"Printed on 2024-03-01 09:00 CET\n{HEADER}\nEGLL,2024-02-01 06:00,2024-02-01 08:00,W",
        f"date,{HEADER}\n2024-02-01,EGLL,06:00,08:00,W",
        f"{HEADER}\nEGLL,2024020106,2024020108,W",
        f"{HEADER}\nEGLL,2024-02-01_06-00-00Z,2024-02-01 03:00 UTC–5,W",
    ],
)
def test_a_zone_or_a_date_counts_wherever_it_stands(saved, text):
    (row,) = read_regulations(saved(text)).itertuples()

    assert (row.start, row.end) == (SIX, SIX + pd.Timedelta(hours=2))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (f"All times local\n{HEADER}\n{BARE}", "local time"),
        (f"airport,start_time (CET),end_time,reason\n{BARE}", "end_time.*no zone.*CET"),
        (f"{HEADER}\n{BARE}\nEGLL,2024-02-02 07:00,2024-02-02 09:00 CET,W", "line 3.*no zone.*CET"),
        (f"{HEADER}\nEGLL,1.70677E+09,1.70678E+09,W", "spreadsheet rounded"),
        (f"{HEADER}\nEGLL,2024-02-01 07-05,2024-02-01 19:00,W", "not a date"),
    ],
)
def test_times_that_are_left_open_are_refused(saved, text, cause):
    with pytest.raises(AirsideError, match=cause):
        read_regulations(saved(text))


@pytest.mark.parametrize("name", ["a.csv", "a.parquet", "a.json", "a.xlsx"])
def test_flights_with_a_column_of_offsets(tmp_path, name):
    points, path = flight(), tmp_path / name
    local = points["timestamp"].dt.tz_convert("Asia/Hong_Kong").dt.strftime("%Y-%m-%d %H:%M:%S")
    writer = {"a.xlsx": "to_excel"}.get(name, f"to_{path.suffix[1:]}")
    getattr(points.assign(timestamp=local, utc_offset=8), writer)(path)

    assert read_flights(path)["timestamp"].tolist() == points["timestamp"].tolist()


@pytest.mark.parametrize(
    "reason",
    [
        "Capacity rather than weather",
        "Staffing, isn't weather",
        "Capacity excl. weather",
        "Capacity w/o weather",
        "Weather - none",
        "weather=false",
        "Volcanic ash",
    ],
)
def test_reasons_that_are_not_weather(reason):
    table = pd.DataFrame({"airport": "EGLL", "start": SIX, "end": SIX, "reason": [reason]})

    assert read_regulations(table)["cause"].tolist() == ["other"]


@pytest.mark.parametrize("text", ["LGT, wasn't severe", "SEV FCST BUT LGT", "light, less than moderate"])
def test_turbulence_that_was_not_met(text):
    table = pd.DataFrame({"time": SIX, "lat": 50, "lon": 1, "altitude": 3000, "turbulence": [text]})

    assert read_pilot_reports(table)["reported"].tolist() == ["light"]


@pytest.mark.parametrize(
    ("groups", "thunderstorms", "ceiling_m"),
    [("TSRABKN020 10/08", 1, 610), ("FEW020 TEMP0 3000 TSRA BKN005", 0, 3048), ("FEW010\nBKN020CB 10/08", 0, 610)],
)
def test_metars_that_are_run_together_or_wrapped(saved, groups, thunderstorms, ceiling_m):
    reports = read_metars(saved(f"METAR EGLL 011150Z 24010KT 9999 {groups}=\n", "metar.202402"))

    assert decode_metars(reports)[["thunderstorms", "ceiling"]].to_numpy().tolist() == [[thunderstorms, ceiling_m]]


@pytest.mark.parametrize("has_lines", [False, True])
def test_json_with_a_comment(saved, has_lines):
    text = "// exported by hand\n" + flight().to_json(orient="records", lines=has_lines)

    assert len(read_flights(saved(text, "a.json"))) == len(flight())


def test_a_zstandard_tar_and_a_zip_with_no_suffix(tmp_path):
    flight().to_csv(tmp_path / "a.csv")
    with tarfile.open(fileobj=(packed := io.BytesIO()), mode="w") as archive:
        archive.add(tmp_path / "a.csv", "a.csv")
    (tmp_path / "a.tar.zst").write_bytes(pa.compress(packed.getvalue(), "zstd", asbytes=True))
    with zipfile.ZipFile(tmp_path / "download", "w") as archive:
        archive.write(tmp_path / "a.csv", "a.csv")

    assert len(read_flights(tmp_path / "a.tar.zst")) == len(read_flights(tmp_path / "download")) == len(flight())


def test_a_partitioned_data_set_keeps_its_addresses(tmp_path):
    pd.concat([flight(icao24="400abc"), flight(46, icao24="060019")]).to_parquet(tmp_path, partition_cols=["icao24"])

    assert set(read_flights(tmp_path)["icao24"]) == {"400abc", "060019"}


def workbook(path, table):
    with pd.ExcelWriter(path) as writer:
        table.to_excel(writer, sheet_name="May", index=False)
        table.add_prefix("x").to_excel(writer, sheet_name="June", index=False)
        pd.DataFrame({"Note": ["Made by the tower"]}).to_excel(writer, sheet_name="Notes", index=False)
    return path


def test_a_sheet_of_data_that_was_not_read_is_in_the_notices(tmp_path):
    path = workbook(tmp_path / "a.xlsx", pd.read_csv(io.StringIO(f"{HEADER}\n{BARE}")))

    files = without_damaged(as_input("regulations", path), lambda each: read_regulations_file(each, None))

    assert unread_notice("regulations", files.unread).startswith("1 sheet given as regulations was not read: 'June'")


def test_ingest_tells_of_a_sheet_and_of_a_point_with_no_time(tmp_path):
    points = flight()
    times = points["timestamp"].dt.tz_localize(None).mask(points.index == 50)
    files = as_input("flights", workbook(tmp_path / "a.xlsx", points.assign(timestamp=times)))

    tables = ingest_tables(files, IngestSettings(layouts=shipped_layouts()))
    end = {name: table.to_pandas() for name, table in tables.items()}

    assert end["flights"]["points"].tolist() == [len(points) - 1]
    assert end["counts"].set_index("fate").at["no_time_or_position", "points"] == 1
    assert list(files.with_skipped(end["files"]["source"], end["files"]["skipped"]).unread) == ["'June' in a.xlsx"]


def test_two_unnamed_aircraft_with_one_address_are_not_refused():
    points = pd.concat([flight(), flight(48, altitude=20_000.0)]).drop(columns="callsign")

    assert clean_flights(read_flights(points))["flight_id"].nunique() == 2


@pytest.mark.parametrize(("above_ft", "flights"), [(400, 1), (1000, 2)])
def test_a_copy_with_the_same_callsign_may_have_another_datum(above_ft, flights):
    copy = flight().drop(columns="icao24")

    points = read_flights([flight(), copy.assign(altitude=copy["altitude"] + above_ft)])

    assert clean_flights(points)["flight_id"].nunique() == flights


def test_a_track_of_zeros_and_a_speed_in_nautical_miles_an_hour():
    points = flight()

    read = read_flights(points.assign(track=0.0).rename(columns={"groundspeed": "groundspeed (NM/h)"}))

    assert read["groundspeed"].tolist() == points["groundspeed"].tolist()


def gates():
    ray, gate = (each.ravel() for each in np.indices((20, 15)))
    velocity = np.random.default_rng(0).normal(5, 1, len(ray))
    table = {"time": NOON + pd.to_timedelta(ray, "s"), "azimuth": 2.0 * ray, "elevation": 3.0}
    return pd.DataFrame(table | {"range": 100.0 + 50 * gate, "radial_velocity": velocity})


def test_ranges_in_kilometres_need_their_unit():
    with pytest.raises(AirsideError, match="not in metres"):
        read_rays(gates().assign(range=gates()["range"] / 1000))


def test_a_scan_and_its_copy_of_the_other_sign_count_once():
    (rays,) = read_rays([gates(), gates().assign(radial_velocity=-gates()["radial_velocity"])])

    assert rays.velocity_mps.ravel() == pytest.approx(gates()["radial_velocity"])


@pytest.mark.parametrize(
    "names", [{}, {"Doppler": "radial_velocity", "Ray time": "time", "Az": "azimuth", "El": "elevation"}]
)
def test_an_export_of_a_galion_file_has_the_same_blind_gates(names):
    (path,) = real("lidar/perdigao_galion").glob("*.scn")
    export = pd.read_csv(path, sep="\t", skiprows=5).rename(columns=names)

    (own,), (exported,) = (read_rays(each, gate_length_m=30) for each in (path, export))

    np.testing.assert_array_equal(exported.velocity_mps, own.velocity_mps)
