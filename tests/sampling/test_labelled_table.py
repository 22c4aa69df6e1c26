"""Any table, as users save it."""

import gzip

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from airside.errors import AirsideError
from airside.readers import labelled_table
from airside.readers.sources import find_files

PLAIN = """agent,hex,sex,gust (kt),n,ok,seen,Kind
007,3944e1,M,1.5,1,true,2024-02-13 10:00,none
12,400100,F,,NA,FALSE,2024-02-01 11:30,NA
13,4001e2,,2e-3,3,true,,severe
"""
EXPECTED = pd.DataFrame(
    {
        "agent": ["007", "12", "13"],
        "hex": ["3944e1", "400100", "4001e2"],
        "sex": ["M", "F", np.nan],
        "gust (kt)": [1.5, np.nan, 0.002],
        "n": pd.array([1, None, 3], "Int64"),
        "ok": [True, False, True],
        "seen": pd.to_datetime(["2024-02-13 10:00", "2024-02-01 11:30", None], utc=True),
        "Kind": ["none", "NA", "severe"],
    }
)
EUROPEAN = PLAIN.replace(",", ";").replace("1.5", "1,5")


def read(folder, *contents, label="kind", **options):
    for number, content in enumerate(contents):
        (folder / f"{number}.csv").write_bytes(content if isinstance(content, bytes) else content.encode())
    return labelled_table.read_labelled_table(find_files("table", [str(folder)]), label, **options)


@pytest.mark.parametrize(
    "content",
    [
        PLAIN,
        EUROPEAN,
        EUROPEAN.replace("2024-02-13", "13.02.2024").replace("2024-02-01", "01.02.2024"),
        PLAIN.replace("2024-02-13", "13 Feb 2024").replace("2024-02-01", "1 Feb 2024"),
        "Reports by kind for May, from the tower\n\n" + PLAIN.replace("\n12", "\n\n12") + "\n\n",
        "Label;kind;;;;;;\n;;;;;;;\n" + EUROPEAN + ";;;;;;;\n",
        PLAIN.replace("\n", ",\r\n").encode("utf-8-sig"),
        PLAIN.replace(",", "\t").encode("utf-16"),
        PLAIN.replace(",", " , "),
        PLAIN.replace("\n13", "\n" + PLAIN.splitlines()[0] + "\n13"),
        gzip.compress(PLAIN.encode()),
    ],
    ids=range(11),
)
def test_every_way_of_saving_gives_the_same_table(tmp_path, content):
    table = read(tmp_path, content)

    pd.testing.assert_frame_equal(table.rows, EXPECTED)
    assert table.label == "Kind"


def test_files_are_stacked_and_a_column_that_is_text_in_one_is_text_in_all(tmp_path):
    table = read(tmp_path, "code,n,kind\n10,1,a\n", "kind;n;code\nb;;007\n", "code,n,kind\n8,2.5,c\n")

    assert table.rows["code"].tolist() == ["10", "007", "8"]
    np.testing.assert_array_equal(table.rows["n"], [1, np.nan, 2.5])
    assert table.sources.tolist() == ["0.csv", "1.csv", "2.csv"]


def test_codes_of_digits_are_text_if_they_are_listed_or_well_known(tmp_path):
    rows = read(tmp_path, "ICAO24,stand,gate,y\n400100,12,13,1\n", label="Y", text_columns=["Stand"]).rows

    assert rows.iloc[0].tolist() == ["400100", "12", 13, 1]


def test_whole_numbers_with_a_mark_between_thousands_stay_whole(tmp_path):
    rows = read(tmp_path, "feet;gust;kind\n35 000;0,5;a\n900;1,25;b\n").rows

    assert (rows["feet"].dtype, rows["feet"].tolist()) == ("int64", [35_000, 900])


def test_parquet_keeps_its_types_even_with_gaps(tmp_path):
    columns = {"n": [2**62 + 1, None], "ok": [True, None], "code": ["007", "1.5"], "kind": ["a", "b"]}
    pq.write_table(pa.table(columns), tmp_path / "table.parquet")

    rows = read(tmp_path).rows

    assert rows.dtypes.astype(str).tolist() == ["Int64", "boolean", "object", "object"]
    assert rows.iloc[0].tolist() == [2**62 + 1, True, "007", "a"]


@pytest.mark.parametrize(
    ("contents", "message"),
    [
        (["Title\nspeed;knid\n1,5;a\n2,5;b\n"], "no column 'kind'. Did you mean 'knid'. Its columns are: speed, knid"),
        ([""], "is empty"),
        (["speed,kind\n"], "header but no rows"),
        (["a,a,kind\n1,2,x\n"], "two columns named 'a'"),
        (["a,kind\n1,x\n1,5,y\n2,x\n"], "line 3 has more cells"),
        (["a,kind\n" + "1.5,x\n" * 30 + "1.5O,x\n"], "line 32, column 'a': '1.5O' is not a number"),
        (["a;kind\n1,200;x\n"], "decimal comma or a thousands comma"),
        (["a;b;kind\n1.200;0,5;x\n"], "decimal point or a thousands point"),
        (["day,kind\n01/02/2024,x\n"], "augmentation.day_first"),
        (["day,kind\n2024-02-30,x\n"], "line 2, column 'day'"),
        (["a,kind\n1,x\n", "b,kind\n1,x\n"], "has the columns a, b"),
        ([",".join(f"c{at}" for at in range(200)) + ",kind\n" + "1," * 200 + "x\n"], "more than 200 columns"),
    ],
)
def test_bad_input_gets_one_message(tmp_path, contents, message):
    with pytest.raises(AirsideError, match=message):
        read(tmp_path, *contents)


def test_a_class_typed_in_several_ways_is_one_class_and_a_true_minus_is_a_minus(tmp_path):
    text = "n,kind\n−1,severe\n2,severe\n3,Severe\n4,severe.\n5,a\n6,A\n"

    rows, as_typed = (read(tmp_path, text, text_columns=names).rows for names in ([], ["kind"]))

    assert rows["kind"].tolist() == ["severe"] * 4 + ["a", "A"]
    assert (rows["n"][0], rows["n"].dtype) == (-1, np.int64)
    assert as_typed["kind"].nunique() == 5


@pytest.mark.parametrize("shift", range(9))
def test_accents_survive_wherever_the_head_of_a_long_file_ends(tmp_path, shift):
    text = f"{'n' * (shift + 1)},kind\n" + "1,sévère\n" * 7000

    assert set(read(tmp_path, text).rows["kind"]) == {"sévère"}
