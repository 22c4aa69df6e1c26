import errno
import hashlib
import os
import subprocess
import sys
import time

import numpy as np
import pandas as pd
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pyproj import Geod

from airside.errors import AirsideError
from airside.flights.geodesy import moved, offsets
from airside.holding.simulator import simulate_airport
from airside.readers import InputFiles, Site, read_flights
from airside.readers.flights import files as flight_files
from airside.turbulence import measure_files
from airside.turbulence.settings import TurbulenceSettings
from airside.weather.metar import decode_metars
from tests.support import ROOT, flight, small_table


def digests(folder):
    files = [path for path in folder.rglob("*") if path.is_file() and ".airside" not in path.parts]
    return {path: hashlib.sha256(path.read_bytes()).hexdigest() for path in files}


@pytest.fixture(scope="module")
def points():
    return simulate_airport(days=1, seed=2).points.head(3000)


@pytest.fixture
def holding(airside, points, tmp_path):
    """Runs the holding pipeline, which is the quickest, on tmp_path/in, with tmp_path/conf."""
    for name in ("in", "conf/local"):
        (tmp_path / name).mkdir(parents=True)
    points.to_csv(tmp_path / "in" / "day.csv", index=False)
    arguments = [
        "--pipeline=holding",
        f"--conf-source={tmp_path}/conf",
        f"--params=flights={tmp_path}/in,out={tmp_path}/out",
    ]

    def run(*more):
        return airside(*arguments, *more)

    run.arguments = arguments
    return run


def test_a_damaged_file_of_flights_stops_the_run_unless_such_files_are_skipped(holding, tmp_path):
    (tmp_path / "in" / "broken.parquet").write_bytes(b"PAR1 cut short")
    before = digests(tmp_path / "in")

    stopped, skipping = holding(), holding("--params=skip_damaged_files=true")

    assert (stopped.code, skipping.code) == (1, 0)
    assert "broken.parquet" in stopped.errors
    assert "skip_damaged_files=true" in stopped.errors
    assert "broken.parquet" in (tmp_path / "out/08_reporting/holding/report.html").read_text(encoding="utf-8")
    assert digests(tmp_path / "in") == before


def test_a_damaged_scan_is_skipped_and_named_when_asked(tmp_path):
    small_table().to_csv(tmp_path / "good.csv", index=False)
    (tmp_path / "bad.nc").write_bytes(b"CDF\1 cut short")
    paths = tuple(sorted(tmp_path.iterdir()))

    with pytest.raises(AirsideError, match=r"bad\.nc.*skip_damaged_files"):
        list(measure_files(InputFiles(paths=paths), Site(), TurbulenceSettings()))
    measured, last = measure_files(InputFiles(paths=paths, skip_damaged=True), Site(), TurbulenceSettings())

    assert set(measured["scans"]["source"]) == {"good.csv"}
    assert last["left_out"].set_index("source").at["bad.nc", "reason"].startswith("damaged")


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


def test_after_a_parameter_edit_no_result_passes_for_current(holding, tmp_path):
    report, marker = (
        tmp_path / "out/08_reporting/holding/report.html",
        tmp_path / "out/07_model_output/holding/OUT_OF_DATE.txt",
    )
    assert holding().code == holding("--status").code == 0
    assert not marker.exists()

    (tmp_path / "conf/local/parameters.yml").write_text("holding: {detector: network}")
    assert holding("--status").code == 0

    for path in (report, marker, report.parents[1] / "index.html"):
        assert "holding.detector was combined and is now network" in path.read_text(encoding="utf-8")
    assert "out of date" in holding("--nodes=holding.survey_flights,holding.check_inputs").errors
    assert holding().code == 0
    assert not marker.exists()
    assert "Out of date" not in report.read_text(encoding="utf-8")


def test_a_partial_run_or_a_changed_input_outdates_the_results(holding, points, tmp_path):
    holding()
    assert "holding.ingested was made again since" in holding("--to-nodes=holding.ingest_flights").log

    holding()
    points[:2000].to_csv(tmp_path / "in" / "day.csv", index=False)
    holding("--status")
    assert "day.csv has changed" in (tmp_path / "out/07_model_output/holding/OUT_OF_DATE.txt").read_text(
        encoding="utf-8"
    )


def test_a_file_that_comes_or_goes_outdates_the_results_and_our_own_files_are_no_input(holding, points, tmp_path):
    marker, more = tmp_path / "out/07_model_output/holding/OUT_OF_DATE.txt", tmp_path / "in" / "more.csv"
    assert holding().code == holding(f"--params=out={tmp_path}/in/results").code == holding("--status").code == 0
    assert not marker.exists()

    points[:500].assign(icao24="aaaaaa").to_csv(more, index=False)
    holding("--status")
    assert "more.csv is new" in marker.read_text(encoding="utf-8")

    assert holding().code == 0
    more.unlink()
    holding("--status")
    assert "more.csv has gone" in marker.read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("option", "message"),
    [
        ("--from-nodes=holding.attribute", "which no run saves"),
        ("--to-nodes=holding.atribute", "Did you mean 'holding.attribute'"),
        ("--to-outputs=holding.period", "Did you mean 'holding.periods'"),
        ("--runner=Paralel", "Did you mean 'ParallelRunner'"),
    ],
)
def test_options_that_cannot_work_get_one_line(holding, option, message):
    assert message in holding(option).errors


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

    monkeypatch.setattr(flight_files, "_ROWS_A_PIECE", 700)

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
