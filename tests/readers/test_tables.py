"""Tables as users save them give the same rays as a clean one, or a message that names the cause."""

import gzip

import numpy as np
import pandas as pd
import pytest

from airside.errors import AirsideError
from airside.readers import read_rays
from airside.readers.pilot_reports import read_pilot_reports
from airside.readers.scans.rays import NotAScan
from airside.readers.sources import find_files
from airside.readers.table import read_table
from tests.support import small_table

TABLE = small_table()
CLEAN = TABLE.to_csv(index=False)
HEADER, BODY = CLEAN.split("\n", 1)


def dated(layout):
    return TABLE.assign(time=TABLE["time"].dt.strftime(layout)).to_csv(index=False)


def read(tmp_path, content, name="scan.csv", **options):
    (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_rays(tmp_path / name, **options)


SAME_AS_CLEAN = {
    "semicolons and decimal commas": TABLE.to_csv(index=False, sep=";", decimal=","),
    "quoted decimal commas": TABLE.to_csv(index=False, decimal=","),
    "tabs": TABLE.to_csv(index=False, sep="\t"),
    "spaces": dated("%Y-%m-%dT%H:%M:%S.%f").replace(",", "  "),
    "upper case": HEADER.upper() + "\n" + BODY,
    "units in the header": "Time (UTC),Azimuth [deg],Elevation (°),Range (m),Radial Velocity (m/s),CNR,pulse_ns\n"
    + BODY,
    "title and blank rows": "Lidar export, June\n\n" + CLEAN.replace("\n", "\n\n,,,,,,\n", 5),
    "byte-order mark and CRLF": b"\xef\xbb\xbf" + CLEAN.replace("\n", "\r\n").encode(),
    "UTF-16": CLEAN.encode("utf-16"),
    "Windows code page": ("Météo à Genève\n" + CLEAN).encode("cp1252"),
    "trailing separators": CLEAN.replace("\n", ",\n"),
    "two files joined": CLEAN + CLEAN,
    "index column": TABLE.to_csv(),
    "shuffled rows": TABLE.sample(frac=1, random_state=0).to_csv(index=False),
    "thousands commas": TABLE.assign(range=TABLE["range"].map("{:,.0f}".format)).to_csv(index=False),
    "day first": dated("%d/%m/%Y %H:%M:%S.%f"),
    "month first": dated("%m/%d/%Y %I:%M:%S.%f %p"),
    "month by name": dated("%d-%b-%Y %H:%M:%S.%f"),
    "another zone": TABLE.assign(time=TABLE["time"].dt.tz_localize("UTC").dt.tz_convert("+08:00")).to_csv(index=False),
    "Unix seconds": TABLE.assign(time=TABLE["time"].astype("int64") / 1e9).to_csv(index=False),
    "Unix milliseconds": TABLE.assign(time=TABLE["time"].astype("int64") // 10**6).to_csv(index=False),
    "spreadsheet days": TABLE.assign(time=TABLE["time"].astype("int64") / 864e11 + 25569).to_csv(index=False),
    "Parquet": TABLE.to_parquet(),
    "Parquet with a time index": TABLE.set_index("time").to_parquet(),
}


@pytest.mark.parametrize("variant", SAME_AS_CLEAN)
def test_variant_gives_the_same_rays(variant, tmp_path):
    (rays,) = read(tmp_path, SAME_AS_CLEAN[variant])

    np.testing.assert_allclose(rays.velocity_mps.ravel(), TABLE["radial_velocity"])
    np.testing.assert_allclose(rays.cnr_db.ravel(), TABLE["cnr"])
    np.testing.assert_array_equal(rays.time, TABLE["time"].unique())
    np.testing.assert_array_equal(rays.range_m, TABLE["range"].unique())
    assert rays.pulse_ns == 200


def test_gzip_and_mapped_columns(tmp_path):
    content = gzip.compress(CLEAN.replace("radial_velocity", "RWS").encode())

    (rays,) = read(tmp_path, content, "scan.csv.gz", columns={"radial_velocity": "rws"})

    np.testing.assert_allclose(rays.velocity_mps.ravel(), TABLE["radial_velocity"])


def with_cell(column, value):
    table = TABLE.astype({column: object})
    table.loc[3, column] = value
    return table.to_csv(index=False)


REFUSED = {
    "no column for radial_velocity.*turbulence.reading.columns": CLEAN.replace("radial_velocity", "rws"),
    "line 5, column 'radial_velocity': 'fast' is not a number": with_cell("radial_velocity", "fast"),
    "line 7, column 'time': 'noon' is not a date": "Title\n\n" + with_cell("time", "noon"),
    "line 5, column 'azimuth': an empty cell": with_cell("azimuth", None),
    "line 5, column 'pulse_ns'.*outside 10 to 2000": with_cell("pulse_ns", 2e-7),
    "is not a date and time": dated("%H:%M:%S"),
    "day first or month first": dated("01/02/2024 %H:%M:%S.%f"),
    "header but no rows": HEADER,
    "line 182 has more cells": CLEAN + "2024-06-23 12:00:09,5,3,945,1,5,-8,200\n",
    "two columns named": CLEAN.replace("pulse_ns", "Range"),
    "'kg' is not a unit that converts to m": CLEAN.replace("range", "range (kg)"),
    "same time, angles and range": CLEAN + with_cell("radial_velocity", 9.9),
    "cannot be read": TABLE.to_parquet()[:900],
}


@pytest.mark.parametrize("message", REFUSED)
def test_fault_is_named_with_its_file(message, tmp_path):
    with pytest.raises(AirsideError, match=f"scan.csv.*{message}") as caught:
        read(tmp_path, REFUSED[message])

    assert not isinstance(caught.value, NotAScan)


@pytest.mark.parametrize(("day_first", "date"), [(True, "2024-02-01"), (False, "2024-01-02")])
def test_day_first_settles_an_ambiguous_date(day_first, date, tmp_path):
    (rays,) = read(tmp_path, dated("01/02/2024 %H:%M:%S.%f"), day_first=day_first)

    assert str(rays.time[0]).startswith(date)


def test_empty_velocity_stays_missing(tmp_path):
    (rays,) = read(tmp_path, with_cell("radial_velocity", None))

    assert np.flatnonzero(np.isnan(rays.velocity_mps)).tolist() == [3]


@pytest.mark.parametrize("name", ["20161128_scanner.txt", "20161128_system.txt", "Background_141222.txt"])
def test_side_files_are_not_scans(name, tmp_path):
    with pytest.raises(NotAScan, match="side file"):
        read(tmp_path, "1;2;3\n", name)


def test_unedited_mesonet_export(tmp_path):
    (tmp_path / "pireps.csv").write_text(
        "VALID,URGENT,AIRCRAFT,REPORT,ICING,TURBULENCE,ATRCC,PRODUCT_ID,FL,LAT,LON\n"
        "202403051432,F,B738,x,None,LGT OCNL MOD,ZLA,None,2500,34.2,-118.3\n"
        "202403051500,F,C172,x,None,NEG,ZLA,None,None,34.2,-118.3\n"
        "202403051501,F,C172,x,LGT RIME,None,ZLA,None,3000,34.2,-118.3\n"
    )

    reports = read_pilot_reports(find_files("pilot_reports", [str(tmp_path)]))

    assert reports["timestamp"][0] == pd.Timestamp("2024-03-05 14:32Z")
    assert reports["reported"].fillna("unknown").tolist() == ["moderate", "nil", "unknown"]
    assert reports["altitude"].isna().tolist() == [False, True, False]


def test_points_among_decimal_commas_mark_thousands(tmp_path):
    (tmp_path / "table.csv").write_text("height;speed\n7.000;36,51\n850;4,5\n")

    table = read_table(tmp_path / "table.csv", {"height": ["height"], "speed": ["speed"]}, ["height"], "")

    assert [table.numbers(name).tolist() for name in ("height", "speed")] == [[7000, 850], [36.51, 4.5]]
