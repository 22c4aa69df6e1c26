import errno
import gzip
import os
import re
import subprocess
import sys
import time
from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pyproj import Geod

from airside.errors import AirsideError
from airside.flights.geodesy import moved, offsets
from airside.pipelines.trajectory.storms import check_echo_tops
from airside.pipelines.turbulence.nodes import check_report_files
from airside.readers import read_echo_tops, read_flights
from airside.readers.flights import opening
from airside.readers.site import Site
from airside.readers.sources import InputFiles, MadeSample, find_files
from airside.turbulence.scans.files import measure_files
from airside.turbulence.settings import TurbulenceSettings
from airside.weather.metar import decode_metars
from airside.weather.simulator import write_storms
from tests.support import ROOT, digests, flight, small_table


def test_a_damaged_file_of_flights_stops_the_run_unless_such_files_are_skipped(holding, tmp_path):
    (tmp_path / "in" / "broken.parquet").write_bytes(b"PAR1 cut short")
    before = digests(tmp_path / "in")

    stopped, skipping = holding(), holding("--params=skip_damaged_files=true")

    assert (stopped.code, skipping.code) == (1, 0)
    assert "broken.parquet" in stopped.errors
    assert "skip_damaged_files=true" in stopped.errors
    assert "not read: broken.parquet (damaged)" in (tmp_path / "out/08_reporting/holding/report.html").read_text(
        encoding="utf-8"
    )
    assert digests(tmp_path / "in") == before


DAMAGE = {
    "is empty": lambda text: b"",
    "a web page": lambda text: b"<!DOCTYPE html><html>503</html>",
    "nothing readable": lambda text: np.random.default_rng(0).bytes(2000),
    "zero bytes": lambda text: text[: text.rindex(b"\n", 0, -5000) + 1] + bytes(5000),
    "cut short": lambda text: text[: text.rindex(b",") - 25],
}


@pytest.mark.parametrize("message", DAMAGE)
def test_what_a_failed_copy_leaves_is_never_passed_over_or_half_read(tmp_path, message):
    for name, table in (("flights", flight(seconds=6000)), ("scans", pd.concat([small_table()] * 8))):
        (folder := tmp_path / name).mkdir()
        table.to_csv(folder / "a.csv", index=False)
        (folder / "b.csv").write_bytes(DAMAGE[message]((folder / "a.csv").read_bytes()))

    with pytest.raises(AirsideError, match=rf"b\.csv .*{message}.*skip_damaged_files"):
        read_flights(tmp_path / "flights")
    with pytest.raises(AirsideError, match=rf"b\.csv .*{message}.*skip_damaged_files"):
        measure_files(find_files("scans", [f"{tmp_path}/scans"]), Site(), TurbulenceSettings())


def test_a_damaged_scan_is_skipped_and_named_when_asked(tmp_path):
    small_table().to_csv(tmp_path / "good.csv", index=False)
    (tmp_path / "bad.nc").write_bytes(b"CDF\1 cut short")
    paths = tuple(sorted(tmp_path.iterdir()))

    with pytest.raises(AirsideError, match=r"bad\.nc.*skip_damaged_files"):
        measure_files(InputFiles(paths=paths), Site(), TurbulenceSettings())
    measured = measure_files(InputFiles(paths=paths, skip_damaged=True), Site(), TurbulenceSettings())

    assert set(measured["scans"].to_pandas()["source"]) == {"good.csv"}
    assert measured["left_out"].to_pandas().set_index("source").at["bad.nc", "reason"].startswith("damaged")


@pytest.mark.parametrize("key", ["metars", "regulations", "aircraft"])
def test_a_damaged_side_file_stops_the_run_or_is_listed_and_changes_nothing(holding, airport, tmp_path, key):
    (folder := tmp_path / key).mkdir()
    sound = {
        "metars": "\n".join(airport.metars),
        "regulations": airport.regulations.to_csv(index=False),
        "aircraft": airport.points[["icao24"]].drop_duplicates().assign(typecode="A388").to_csv(index=False),
    }
    (folder / "sound.txt").write_text(sound[key])
    given, tables = f"--params={key}={folder}", tmp_path / "out" / "07_model_output"
    assert holding(given).code == 0
    before = digests(tables)
    (folder / "torn.gz").write_bytes(gzip.compress(sound[key].encode())[:40])

    stopped, skipping = holding(given), holding(given, "--params=skip_damaged_files=true")

    assert re.search(r"torn\.gz.*skip_damaged_files=true", stopped.errors)
    assert skipping.code == 0
    assert digests(tables) == before
    assert "not read: torn.gz (damaged)" in (tmp_path / "out/08_reporting/holding/report.html").read_text("utf-8")


def test_a_damaged_table_to_augment_is_left_out_but_a_wrong_label_is_no_damage(airside, points, tmp_path):
    (folder := tmp_path / "in").mkdir()
    table = points[["altitude", "track"]].head(300).assign(kind=["common"] * 260 + ["rare"] * 40)
    table.to_parquet(folder / "a.parquet")
    (folder / "b.parquet").write_bytes((folder / "a.parquet").read_bytes()[:500])
    given = ["--pipeline=augmentation", f"--params=table={folder},out={tmp_path}/out,augmentation.compare=[smote]"]

    assert "b.parquet" in airside(*given, "--params=label=kind").errors
    assert "Did you mean 'kind'" in airside(*given, "--params=label=kinds,skip_damaged_files=true").errors
    assert airside(*given, "--params=label=kind,skip_damaged_files=true").code == 0

    assert (~pd.read_parquet(tmp_path / "out/07_model_output/augmentation/augmented.parquet")["synthetic"]).sum() == 300
    assert "b.parquet (damaged)" in (tmp_path / "out/08_reporting/augmentation/report.html").read_text("utf-8")


def test_a_file_of_another_kind_among_echo_tops_is_told(tmp_path):
    write_storms(tmp_path, flights=5)
    (tmp_path / "radar.bin").write_bytes(b"a format of its own")

    tops = check_echo_tops(find_files("echo_tops", [f"{tmp_path}/*.nc", f"{tmp_path}/*.bin"]))

    assert list(tops.unread) == ["radar.bin"]


def test_damaged_echo_tops_and_pilot_reports_are_named_or_left_out(tmp_path):
    write_storms(tmp_path, flights=5)
    (tmp_path / "torn.nc").write_bytes((tmp_path / "echo_tops.nc").read_bytes()[:5000])
    (tmp_path / "good.csv").write_text("time,latitude,longitude,altitude,turbulence\n2024-06-23 12:00,45,5,900,MOD")
    (tmp_path / "torn.csv").write_text("time,latitude,longitude,altitude,turbulence\n2024-06-2x,45")
    tops, reports = (find_files("", [f"{tmp_path}/*.{suffix}"]) for suffix in ("nc", "csv"))

    with pytest.raises(AirsideError, match=r"torn\.nc.*skip_damaged_files"):
        read_echo_tops(tops)
    with pytest.raises(AirsideError, match=r"torn\.csv.*skip_damaged_files"):
        check_report_files(reports, None)
    tops = check_echo_tops(replace(tops, skip_damaged=True))
    reports = check_report_files(replace(reports, skip_damaged=True), None)

    assert [path.name for path in (*tops.paths, *reports.paths)] == ["echo_tops.nc", "good.csv"]
    assert [*tops.unread, *reports.unread] == ["torn.nc", "torn.csv"]


@pytest.mark.parametrize("writes", [0, 3, 8])
def test_a_full_disk_leaves_the_earlier_results_whole(holding, tmp_path, monkeypatch, writes):
    assert holding().code == 0
    before, write, left = digests(tmp_path / "out"), pq.ParquetWriter.write_table, iter(range(writes))

    def write_until_full(*arguments, **options):
        if next(left, None) is None:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
        write(*arguments, **options)

    monkeypatch.setattr(pq.ParquetWriter, "write_table", write_until_full)
    run = holding("--params=holding.detector=network")

    assert "No space left on device. Earlier results are unchanged." in run.errors
    assert digests(tmp_path / "out") == before


def test_a_killed_run_leaves_the_earlier_results_whole_and_the_next_one_repeats_them(holding, tmp_path):
    assert holding().code == 0
    before, tables = digests(tmp_path / "out"), tmp_path / "out" / "07_model_output"

    command = [sys.executable, "-m", "kedro", "run", *holding.arguments, "--params=holding.detector=network"]
    with subprocess.Popen(command, cwd=ROOT, stdout=subprocess.DEVNULL) as process:
        while process.poll() is None and not (tmp_path / "out/.airside/staging/07_model_output").exists():
            time.sleep(0.005)
        process.kill()

    assert process.returncode != 0
    assert digests(tmp_path / "out") == before
    assert holding().code == 0
    assert digests(tables).items() <= before.items()


def test_a_fault_in_the_second_of_two_pipelines_is_one_line_and_keeps_nothing(holding, tmp_path):
    run = holding("--pipelines=augmentation", f"--params=table={tmp_path}/in/day.csv,label=kind")

    assert run.errors.startswith("Error: ")
    assert "kind" in run.errors
    assert not (tmp_path / "out" / "07_model_output").exists()


def test_a_run_never_overwrites_its_own_input(airside, tmp_path):
    path = tmp_path / "07_model_output" / "augmentation" / "augmented.csv"
    path.parent.mkdir(parents=True)
    path.write_text("size,kind\n1,a\n")

    assert (
        "overwrite its own input"
        in airside("--pipeline=augmentation", f"--params=table={path},label=kind,out={tmp_path}").errors
    )


def test_markup_and_formulas_in_callsigns_and_types_stay_text(holding, points, tmp_path):
    points.assign(callsign="=1+1", typecode="<b>x").to_csv(tmp_path / "in" / "day.csv", index=False)

    assert holding().code == 0

    assert "&lt;B&gt;X" in (tmp_path / "out/08_reporting/holding/report.html").read_text(encoding="utf-8")
    assert set(pd.read_csv(tmp_path / "out/07_model_output/holding/holdings.csv")["callsign"]) == {"'=1+1"}


@pytest.mark.parametrize("name", ["day.csv", "day.parquet"])
def test_a_large_file_read_in_pieces_is_the_same(points, tmp_path, monkeypatch, name):
    (points.to_csv if name.endswith("csv") else points.to_parquet)(tmp_path / name, index=False)
    whole = read_flights(tmp_path / name)

    monkeypatch.setattr(opening, "_ROWS_A_PIECE", 700)

    pd.testing.assert_frame_equal(read_flights(tmp_path / name), whole, check_categorical=False)


@given(
    st.sampled_from([(",", "."), (";", ","), (";", "."), ("\t", ","), ("|", ".")]),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
    st.sampled_from(
        ["%Y-%m-%dT%H:%M:%SZ", "%d/%m/%Y %H:%M:%S", "%m/%d/%Y %I:%M:%S %p", "%d.%m.%Y %H:%M:%S", "%d %b %Y %H:%M:%S"]
    ),
    st.sampled_from([str.lower, str.upper, str.title]),
    st.sampled_from(["", "Vols de juin, été\n\n"]),
    st.sampled_from(["\n", "\r\n", "\n\n"]),
)
def test_flights_read_the_same_however_they_were_saved(tmp_path_factory, marks, encoding, dates, case, title, ending):
    clean, path = flight(seconds=60).round(5), tmp_path_factory.mktemp("saved") / "flights.csv"
    text = clean.rename(columns=case).to_csv(
        index=False, sep=marks[0], decimal=marks[1], date_format=dates, lineterminator=ending
    )
    path.write_bytes((title + text).encode(encoding))

    pd.testing.assert_frame_equal(read_flights(path)[clean.columns], clean, check_dtype=False, check_categorical=False)


@given(
    st.lists(
        st.one_of(
            st.text("0123456789/KTSMVBCGRAEW+- ", max_size=8), st.sampled_from(["BKN003", "1/2SM", "VV///", "TEMPO"])
        ),
        max_size=8,
    )
)
def test_any_text_decodes_to_possible_weather_or_to_none(groups):
    weather = decode_metars(["EGLL 011220Z " + " ".join(groups)]).iloc[0]

    assert not (weather < 0).any()
    assert not (weather[["visibility", "ceiling", "cover"]] > [9999, 3048, 10]).any()


@given(st.floats(-89, 89), st.floats(-180, 180), st.floats(-2e5, 2e5), st.floats(-2e5, 2e5))
def test_a_step_on_the_globe_is_measured_back_and_is_as_long_as_the_geodesic(latitude, longitude, east_m, north_m):
    start = np.array([latitude]), np.array([longitude])
    end = moved(*start, np.array([east_m]), np.array([north_m]))

    assert offsets(*start, *end).ravel() == pytest.approx([east_m, north_m], abs=0.01)
    assert Geod(ellps="WGS84").inv(longitude, latitude, end[1, 0], end[0, 0])[2] == pytest.approx(
        np.hypot(east_m, north_m), rel=1e-3, abs=0.01
    )


def test_the_sources_of_samples_do_not_depend_on_where_they_lie(tmp_path):
    specs = ["sample:quickstart", "sample:made"]

    labels = [
        list(find_files("flights", specs, {"made": MadeSample(lambda out=out: out / "a.csv", True)}).labels().values())
        for out in (tmp_path, ROOT / "zzz")
    ]

    assert labels == [sorted(specs)] * 2
