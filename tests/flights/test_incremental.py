"""However the points are divided among files, and whenever those arrive, the tables are a fresh run's."""

import errno
import hashlib
import os
import shutil
import zipfile
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from airside.errors import AirsideError
from airside.flights import clean_flights
from airside.flights.ingest import cleaning, ingest_tables, reading
from airside.flights.settings import IngestSettings
from airside.readers.flights.files import read_flights
from airside.readers.sources import as_input, list_files
from airside.storage.memo import Memo
from tests.support import flight, web_server

MIDNIGHT = pd.Timestamp("2024-06-24 00:00Z")
DAYS = 4
FLIGHTS_A_DAY = 6


def at(day, hours=0.0):
    return MIDNIGHT + pd.Timedelta(days=day, hours=hours)


def parked(start, hours, **labels):
    return flight(50, start=start, seconds=hours * 3600, step_s=120, speed_kt=0, altitude=np.nan, **labels)


@cache
def traffic():
    """Round the clock, with flights across each midnight and two transponders that never go quiet."""
    parts = [parked(at(0), DAYS * 24 - 0.1, icao24="beac01", callsign="TRUCK")]
    for day in range(DAYS):
        steps = {"step_s": 20, "seconds": 1200}
        overnight = flight(41, start=at(day, -0.1), icao24="aaaaa1", callsign="NIGHT", **steps)
        twice = flight(42, start=at(day, -0.2), icao24="aaaaa2", callsign="TWICE", **steps)
        ocean = flight(
            43, -60, start=at(day, -2), seconds=5 * 3600, step_s=60, icao24=f"bbbbb{day}", flight_id=f"O{day}"
        )
        shuttle = flight(50, start=at(day), icao24="ccccc1", callsign="SHUTTLE", altitude=9000.0, speed_kt=250, **steps)
        parts += [
            overnight,
            twice,
            twice[40:].assign(icao24="~00ff01"),
            pd.concat([ocean[:20], ocean[-20:]]).assign(callsign="OCEAN"),
            shuttle,
            parked(at(day, 0.4), 23.5, icao24="ccccc1", callsign="SHUTTLE"),
            flight(44, start=at(day, 12), icao24="aaaaa1", callsign="NOON", **steps),
            flight(46, start=at(day, 9), icao24="ddddd1", callsign="DAILY", flight_id="SAME", **steps),
        ]
    return pd.concat(parts).sort_values("timestamp", kind="stable", ignore_index=True)


def divided(way, random):
    points = traffic()
    keys = {
        "day": points["timestamp"].dt.strftime("%d"),
        "aircraft": points["icao24"],
        "time": np.searchsorted(np.sort(random.integers(len(points), size=6)), points.index),
        "lot": random.integers(4, size=len(points)),
    }
    return {f"{name}.parquet": rows for name, rows in points.groupby(keys[way])}


def tables_of(where, memo=None, **settings):
    tables = ingest_tables(as_input("flights", where), IngestSettings(**settings), memo)
    parts = {
        label: path.read_bytes() for label, path in zip(tables["points"].labels, tables["points"].paths, strict=True)
    }
    return {name: table.to_pandas() for name, table in tables.items()}, parts


def assert_as_fresh(folder, memo, **settings):
    (tables, parts), (fresh, fresh_parts) = tables_of(folder, memo, **settings), tables_of(folder, **settings)
    for name, table in fresh.items():
        pd.testing.assert_frame_equal(tables[name], table)
    assert parts == fresh_parts
    return tables


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "in").mkdir()
    return tmp_path / "in"


@pytest.fixture
def memo(tmp_path):
    return Memo(tmp_path / "memo")


@pytest.fixture
def work(monkeypatch):
    """The files that are read and the rows that are cleaned, where each file and day is taken to be large."""
    done = {"files": [], "rows": []}
    read_batch, clean_recordings = reading.read_batch, cleaning.clean_recordings

    def read(batch, *others):
        done["files"] += [file.source for file in batch]
        return read_batch(batch, *others)

    def clean(points, *others):
        done["rows"].append(len(points))
        return clean_recordings(points, *others)

    monkeypatch.setattr(reading, "read_batch", read)
    monkeypatch.setattr(cleaning, "clean_recordings", clean)
    monkeypatch.setattr(reading, "_ALONE_BYTES", 1)
    monkeypatch.setattr(cleaning, "_FEWEST_ROWS", 1)
    monkeypatch.setattr(cleaning, "_ROWS_AN_OPENING", 1)
    return done


@pytest.mark.full
@pytest.mark.parametrize(("seed", "way"), list(enumerate(["day", "aircraft", "time", "lot"])))
def test_any_division_and_order_of_arrival_gives_a_fresh_runs_tables(folder, memo, monkeypatch, seed, way):
    random = np.random.default_rng(seed)
    monkeypatch.setattr(reading, "_BYTES_A_BATCH", 200_000)
    monkeypatch.setattr(cleaning, "_FEWEST_ROWS", 2000)
    monkeypatch.setattr(cleaning, "_ROWS_AN_OPENING", 1)
    files = divided(way, random)
    changed, gone, *others = random.permutation(list(files))

    for name in [changed, gone, *others[:1]]:
        files[name][:: 1 + (name == changed)].to_parquet(folder / name)
    assert_as_fresh(folder, memo, partition_points=4000)
    (folder / gone).unlink()
    for name in [changed, *others[1:]]:
        files[name].to_parquet(folder / name)
    assert_as_fresh(folder, memo, partition_points=4000)
    files[gone].to_parquet(folder / gone)
    tables = tables_of(folder, memo, partition_points=4000)[0]

    # Cleaning all the points in one piece cuts no track anywhere.
    whole = clean_flights(read_flights(folder))
    assert len(tables["flights"]) == DAYS * FLIGHTS_A_DAY
    pd.testing.assert_frame_equal(
        *(each.astype(object).where(each.notna(), None) for each in (tables["points"], whole))
    )


def test_one_more_day_reads_its_file_alone_and_leaves_the_earlier_days_files_untouched(folder, memo, work):
    *earlier, (name, last) = divided("day", np.random.default_rng(0)).items()
    for each, rows in earlier:
        rows.to_parquet(folder / each)
    before = ingest_tables(as_input("flights", folder), IngestSettings(), memo)["points"].paths
    inodes = [(path.stat().st_ino, path.stat().st_mtime_ns) for path in before[:2]]
    work.update(files=[], rows=[])

    last.to_parquet(folder / name)
    after = ingest_tables(as_input("flights", folder), IngestSettings(), memo)

    assert work["files"] == [name]
    assert len(last) <= sum(work["rows"]) <= 2.1 * len(last)  # with the day before, whose last flights go on
    assert [(path.stat().st_ino, path.stat().st_mtime_ns) for path in after["points"].paths[:2]] == inodes
    assert after["flights"].to_pandas()["callsign"].value_counts().tolist() == [DAYS] * FLIGHTS_A_DAY


def test_a_file_is_known_by_its_content_whatever_its_time(folder, memo, work):
    flight(callsign="OLD1").to_csv(path := folder / "a.csv")
    tables_of(folder, memo)
    os.utime(path, (1000, 1000))
    listed = list_files("flights", str(folder))
    tables_of(folder, memo)
    assert work["files"] == ["a.csv"]

    flight(callsign="NEW1").to_csv(path)
    os.utime(path, (1000, 1000))  # as cp -p does

    if os.name != "nt":  # where a file has no time of its last change
        assert list_files("flights", str(folder)) != listed
        assert tables_of(folder, memo)[0]["flights"]["callsign"].tolist() == ["NEW1"]


def test_a_file_that_is_downloaded_again_while_it_is_read_is_not_remembered_as_short(folder, memo, monkeypatch):
    flight().to_csv(folder / "a.csv")
    read_batch = reading.read_batch

    def read_in_mid_download(*arguments):
        flight()[:60].to_csv(folder / "a.csv")
        yield from read_batch(*arguments)
        flight().to_csv(folder / "a.csv")

    with monkeypatch.context() as patch:
        patch.setattr(reading, "read_batch", read_in_mid_download)
        assert len(tables_of(folder, memo)[0]["points"]) == 60

    assert len(tables_of(folder, memo)[0]["points"]) == 121


@pytest.mark.parametrize("code", [errno.EIO, errno.ETIMEDOUT])
def test_a_passing_fault_of_the_disk_stops_the_run_and_is_not_remembered_as_damage(folder, memo, monkeypatch, code):
    for day in range(2):
        flight(start=at(day)).to_csv(folder / f"{day}.csv")
    files, opened = as_input("flights", folder, skip_damaged=True), Path.open

    def failing(path, *arguments, **options):
        if path.name == "1.csv":
            raise OSError(code, os.strerror(code))
        return opened(path, *arguments, **options)

    with monkeypatch.context() as patch:
        patch.setattr(Path, "open", failing)
        with pytest.raises(AirsideError, match=r"1\.csv cannot be read just now"):
            ingest_tables(files, IngestSettings(), memo)

    assert len(ingest_tables(files, IngestSettings(), memo)["flights"].to_pandas()) == 2


def test_of_two_points_at_one_time_that_of_the_first_file_by_name_is_kept_whichever_came_first(folder, memo):
    for changed_s, (name, altitude) in enumerate({"b.parquet": 35_025.0, "a.parquet": 35_000.0}.items()):
        flight(altitude=altitude).to_parquet(folder / name)
        os.utime(folder / name, (changed_s, changed_s))
        points = tables_of(folder, memo)[0]["points"]

        assert set(points["altitude"]) == {altitude}


@pytest.mark.full
def test_a_list_of_flights_that_comes_later_labels_the_points_without_their_being_read_again(folder, memo, work):
    flight(flight_id="1").drop(columns=["icao24", "callsign"]).to_parquet(folder / "points.parquet")
    assert tables_of(folder, memo)[0]["flights"]["icao24"].isna().all()

    (folder / "list.csv").write_text("flight_id,aircraft_address,callsign,aircraft_type\n1,4ca123,RYR1,B738\n")
    flights = tables_of(folder, memo)[0]["flights"]

    assert flights[["icao24", "typecode"]].to_numpy().tolist() == [["4ca123", "B738"]]
    assert work["files"] == ["points.parquet", "list.csv"]


@pytest.mark.full
def test_of_an_archive_that_grew_only_the_new_member_is_read(folder, memo, work):
    for day in range(2):
        with zipfile.ZipFile(folder / "all.zip", "a") as archive:
            archive.writestr(f"{day}.csv", flight(start=at(day)).to_csv())
        assert len(tables_of(folder, memo)[0]["flights"]) == day + 1

    assert work["files"] == ["all.zip/0.csv", "all.zip/1.csv"]


@pytest.mark.full
def test_a_url_is_fetched_once_and_its_copy_counts_once(folder, memo, work):
    flight().to_csv(folder / "a.csv")
    shutil.copy(folder / "a.csv", folder / "a_again.csv")
    with web_server(folder) as (url, fetched):
        tables_of(f"{url}/*.csv", memo)
        flight(start=at(1)).to_csv(folder / "b.csv")
        files, counts = map(tables_of(f"{url}/*.csv", memo)[0].get, ["files", "counts"])
        noted = as_input("flights", f"{url}/*.csv").with_checksums(files.set_index("source")["sha256"])

    assert sorted(name for name in fetched if name.endswith(".csv")) == ["/a.csv", "/a_again.csv", "/b.csv"]
    assert files["rows"].tolist() == [121, 0, 121]
    assert counts["points"].sum() == 242
    assert noted.copies == {f"{url}/a_again.csv": f"{url}/a.csv"}
    assert noted.checksums[noted.paths[1]] == hashlib.sha256((folder / "b.csv").read_bytes()).hexdigest()


def test_a_url_that_cannot_be_fetched_stops_the_run_and_is_not_taken_for_a_damaged_file(folder):
    flight().to_csv(folder / "a.csv")
    with web_server(folder) as (url, _):
        files = as_input("flights", f"{url}/a.csv", skip_damaged=True)
        (folder / "a.csv").unlink()

        with pytest.raises(AirsideError, match=rf"{url}/a.csv cannot be read .* needs access"):
            ingest_tables(files, IngestSettings())


@pytest.mark.full
def test_tables_in_memory_are_known_by_their_content(memo, work):
    for altitude in (30_000.0, 31_000.0):
        tables = tables_of({"a": flight(), "b": flight(start=at(1), altitude=altitude)}, memo)[0]
        assert set(tables["points"]["altitude"]) == {35_000, altitude}

    assert sorted(work["files"]) == ["a", "b", "b"]


@pytest.mark.full
def test_what_is_missing_or_cut_short_in_the_memo_is_made_again(folder, memo):
    flight().to_parquet(folder / "a.parquet")
    tables_of(folder, memo)

    for path in memo.folder.glob("*/*/*.arrow"):
        path.write_bytes(path.read_bytes()[:100])
    shutil.rmtree(memo.folder / "ingest.merged")

    assert_as_fresh(folder, memo)
