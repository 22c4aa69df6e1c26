"""One table gives the same numbers in every format and unit."""

import bz2
import gzip
import io
import lzma
import subprocess
import sys

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

from airside.errors import AirsideError
from airside.readers.spelling.units import factor
from airside.readers.table import read_table
from airside.readers.times import Clock, utc_times

TIMES = pd.date_range("2024-02-01 23:59:58", periods=4, freq="s")
TABLE = pd.DataFrame({"time": TIMES, "name": ["a", "b, c", "400123", "d"], "height": [1.5, np.nan, 300, 4000.25]})
CSV = TABLE.to_csv(index=False).encode()
NAMED = {name: [name] for name in TABLE}
BY_POSITION = {"time": [1], "name": [2], "height": [3]}


def workbook(*sheets, **options):
    content = io.BytesIO()
    with pd.ExcelWriter(content, engine="openpyxl") as writer:
        for number, sheet in enumerate(sheets):
            sheet.to_excel(writer, sheet_name=f"S{number}", **{"index": False} | options)
    return content.getvalue()


def feather(table):
    content = io.BytesIO()
    table.to_feather(content)
    return content.getvalue()


def read(tmp_path, name, content, spellings=NAMED):
    (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_table(tmp_path / name, spellings, list(spellings), "", ["time", "name"])


def assert_is_the_table(table):
    assert utc_times(table, "time", Clock()).tolist() == TIMES.tz_localize("UTC").tolist()
    assert table.cells["name"].astype(str).tolist() == TABLE["name"].tolist()
    np.testing.assert_allclose(table.numbers("height", unit="m"), TABLE["height"])


INDEXED = TABLE.set_index("time").rename_axis(None)
FORMATS = {
    "a.csv.gz": lambda: gzip.compress(CSV),
    "a.csv.bz2": lambda: bz2.compress(CSV),
    "a.csv.xz": lambda: lzma.compress(CSV),
    "a.csv.zst": lambda: pa.compress(CSV, "zstd", asbytes=True),
    "a.parquet.gz": lambda: gzip.compress(TABLE.to_parquet()),
    "a.feather": lambda: feather(TABLE),
    "a.jsonl": lambda: TABLE.to_json(orient="records", lines=True),
    "a.jsonl.xz": lambda: lzma.compress(TABLE.to_json(orient="records", lines=True, date_format="iso").encode()),
    "utf16.jsonl": lambda: TABLE.to_json(orient="records", lines=True).replace("\n", "\r\n").encode("utf-16"),
    **{
        f"{shape}.json": lambda shape=shape: TABLE.to_json(orient=shape, indent=1)
        for shape in ("records", "columns", "index", "split", "table")
    },
    "a.xlsx": lambda: workbook(TABLE),
    "titles.xlsx": lambda: workbook(TABLE, startrow=3, startcol=2),
    "sheets.xlsx": lambda: workbook(TABLE[:1], TABLE[1:]),
    "index.xlsx": lambda: workbook(INDEXED, index=True),
    "text.xls": lambda: TABLE.to_csv(index=False, sep="\t"),
    "index.csv": TABLE.to_csv,
    "time_index.csv": INDEXED.to_csv,
    "time_index.parquet": INDEXED.to_parquet,
    "single_quotes.csv": lambda: TABLE.to_csv(index=False, quotechar="'", quoting=2),
    "suffixes.csv": lambda: TABLE.assign(height=TABLE["height"] / 0.3048).to_csv(
        index=False, header=["time_utc", "name", "height_ft"]
    ),
    "two_clocks.csv": lambda: (
        TABLE.assign(local=TIMES + pd.Timedelta("8h"))
        .iloc[:, ::-1]
        .to_csv(index=False, header=["Time (local)", "height", "name", "Time (UTC)"])
    ),
}


@pytest.mark.parametrize("name", FORMATS)
def test_format_gives_the_same_table(name, tmp_path):
    assert_is_the_table(read(tmp_path, name, FORMATS[name]()))


POSITIONAL = {
    "bare.csv": lambda: TABLE.to_csv(index=False, header=False),
    "titled.csv": lambda: "Run 7\n\n" + TABLE.to_csv(index=False, header=False, sep=";", decimal=","),
    "header.csv": lambda: TABLE.assign(height=TABLE["height"] / 1e3).to_csv(index=False, header=["t", "n", "h (km)"]),
    "numbered.csv": lambda: TABLE.to_csv(index=False, header=[0, 1, 2]),
    "bare.xlsx": lambda: workbook(TABLE, header=False),
    "bare.json": lambda: TABLE.to_json(orient="values"),
}


@pytest.mark.parametrize("name", POSITIONAL)
def test_columns_by_position(name, tmp_path):
    assert_is_the_table(read(tmp_path, name, POSITIONAL[name](), BY_POSITION))


def test_numbers_pasted_into_a_workbook_as_text(tmp_path):
    pasted = pd.DataFrame({"height": ["7.000", "850", 1.125], "speed": ["36,51", "4,5", "1"]})

    table = read(tmp_path, "a.xlsx", workbook(pasted), {name: [name] for name in pasted})

    assert [table.numbers(name).tolist() for name in pasted] == [[7000, 850, 1.125], [36.51, 4.5, 1]]


def test_a_sheet_of_notes_is_named(tmp_path, caplog):
    assert_is_the_table(read(tmp_path, "a.xlsx", workbook(pd.DataFrame({"Notes": ["From the tower"]}), TABLE)))
    assert "sheet 'S0' of a.xlsx" in caplog.text


REFUSED = {
    "sheet 'S1', has no column for height": ("a.xlsx", lambda: workbook(TABLE, TABLE.drop(columns="height"))),
    "sheet 'S1' has values but no header": (
        "a.xlsx",
        lambda: workbook(TABLE, TABLE.set_axis(TABLE.iloc[0].tolist(), axis=1)),
    ),
    "sheets that differ": ("a.xlsx", lambda: workbook(TABLE, TABLE.rename(columns={"height": "height (ft)"}))),
    "row 2 of sheet 'S1', column 'height'": ("a.xlsx", lambda: workbook(TABLE, TABLE.assign(height="high"))),
    "cannot be read as a workbook": ("a.xlsx", lambda: workbook(TABLE)[:900]),
    "line 4 is not readable JSON": ("a.jsonl", lambda: TABLE.to_json(orient="records", lines=True)[:-9]),
    "cannot be read: Compressed": ("a.csv.xz", lambda: lzma.compress(CSV)[:-20]),
    "cannot be read: Trunc": ("a.csv.zst", lambda: pa.compress(CSV, "zstd", asbytes=True)[:-9]),
    "cannot be read": ("a.feather", lambda: feather(TABLE)[:-20]),
    **{
        f"'{unit}' is not a unit that converts to m": (
            "a.csv",
            lambda unit=unit: CSV.decode().replace("ht", f"ht ({unit})"),
        )
        for unit in ("kt", "blocks", "geometric", "ft AGL", "%")
    },
}


@pytest.mark.parametrize("cause", REFUSED)
def test_refusal_names_the_file_and_the_cause(cause, tmp_path):
    name, content = REFUSED[cause]

    with pytest.raises(AirsideError, match=f"{name}.*{cause}"):
        read(tmp_path, name, content()).numbers("height", unit="m")


@pytest.mark.parametrize(
    ("heading", "unit", "expected"),
    [
        ("x (ft)", "m", 0.3048),
        ("x [metres]", "ft", 3.28084),
        ("x (ft, AMSL)", "m", 0.3048),
        ("x (barometric)", "ft", 1),
        ("x (baro) [m]", "ft", 3.28084),
        ("x（ft）", "m", 0.3048),
        ("x (FL)", "ft", 100),
        ("x (x100 ft)", "ft", 100),
        ("x (1000 ft)", "ft", 1000),
        ("x (NM)", "m", 1852),
        ("x (SM)", "m", 1609.344),
        ("X (KM)", "m", 1000),
        ("x_m", "ft", 3.28084),
        ("xFt", "m", 0.3048),
        ("x (mph)", "kt", 0.868976),
        ("x_kts", "m/s", 0.514444),
        ("x (kn)", "m/s", 0.514444),
        ("x_ms", "kt", 1.943844),
        ("x (km/h)", "m/s", 1 / 3.6),
        ("x (cm s-1)", "m/s", 0.01),
        ("x (meters per second)", "kt", 1.943844),
        ("x (fpm)", "m/s", 0.00508),
        ("x (radians)", "deg", 57.29578),
        ("x (°N)", "deg", 1),
        ("x (degrees_east)", "deg", 1),
        ("x (lbs)", "kg", 0.45359237),
        ("x (t)", "kg", 1000),
        ("x (µs)", "ns", 1000),
        ("x (dB)", "dB", 1),
    ],
)
def test_unit_in_a_heading(heading, unit, expected, tmp_path):
    table = read(tmp_path, "a.csv", f'name;"{heading}"\na;1\n', {"name": ["name"], "x": ["x"]})

    assert table.numbers("x", unit=unit) == pytest.approx([expected], rel=1e-6)


def test_the_heading_comes_before_the_assumed_unit(tmp_path):
    table = read(tmp_path, "a.csv", "low,top (ft)\n3048,10\n", {"low": ["low"], "top": ["top"]})

    assert [table.numbers(name, unit="ft", assumed="m")[0] for name in ("low", "top")] == pytest.approx([10_000, 10])


@pytest.mark.parametrize(("stated", "wanted"), [("%", "deg"), ("percent", "deg"), ("linear", "dB"), ("9^9^9", "m")])
def test_what_is_no_unit_of_that_kind(stated, wanted):
    assert factor(stated, wanted) is None


@pytest.mark.full
def test_usual_units_do_not_load_pint():
    code = (
        "import sys; from airside.readers.spelling.units import factor;"
        "factor('m/s', 'kt'); sys.exit('pint' in sys.modules)"
    )

    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
