"""A table that has grown must equal one that was written whole."""

import sys

import numpy as np
import pandas as pd
import pyarrow.parquet as pq
import pytest

from airside.storage.growing import table as growing
from airside.storage.growing.table import GrowingTable
from airside.storage.writing import write_table
from tests.support import NOON


def rows(first, stop):
    numbers = np.arange(first, stop)
    return pd.DataFrame(
        {
            "key": numbers,
            "timestamp": NOON + pd.to_timedelta(numbers, "s"),
            "callsign": pd.array([f'=A"{number}\n' for number in numbers], "string"),
            "edr": np.where(numbers % 3, numbers / 7, np.nan),
        }
    )


@pytest.fixture
def table(tmp_path, monkeypatch):
    monkeypatch.setattr(growing, "_ROWS_A_GROUP", 10)
    write_table([rows(0, 30), rows(30, 35)], tmp_path / "t.parquet", with_csv=True)
    return GrowingTable(tmp_path / "t.parquet", tmp_path / "twins", with_csv=True)


def publish(table):
    for file in table.draft():
        file.swap()


def assert_holds(folder, expected):
    write_table([expected], folder / "whole.parquet", with_csv=True)
    pd.testing.assert_frame_equal(pd.read_parquet(folder / "t.parquet"), expected.reset_index(drop=True))
    assert (folder / "t.csv").read_bytes() == (folder / "whole.csv").read_bytes()


def test_each_version_equals_the_table_written_whole(table, tmp_path):
    for stop in range(40, 125, 5):
        table.add(rows(stop - 5, stop)[["edr", "callsign", "timestamp", "key"]].assign(extra=1))
        publish(table)
        assert_holds(tmp_path, rows(0, stop))

    assert pq.read_metadata(tmp_path / "t.parquet").num_row_groups == 10
    assert list(pd.read_parquet(tmp_path / "t.parquet", filters=[("key", "==", 77)])["key"]) == [77]


@pytest.mark.parametrize("key", [3, 33, 41])
def test_a_row_is_replaced_wherever_it_lies(table, tmp_path, key):
    table.add(rows(35, 45))
    publish(table)
    table.remove_labelled("callsign", set(rows(key, key + 1)["callsign"]))
    table.add(rows(key, key + 1).assign(edr=9.0))
    publish(table)

    assert_holds(tmp_path, pd.concat([rows(0, 45).drop(key), rows(key, key + 1).assign(edr=9.0)]))


def test_a_slow_reader_keeps_the_version_that_it_opened(table, tmp_path):
    before = {suffix: (tmp_path / f"t.{suffix}").read_bytes() for suffix in ("parquet", "csv")}
    with (tmp_path / "t.parquet").open("rb") as parquet, (tmp_path / "t.csv").open("rb") as csv:
        for first in range(35, 39):
            table.add(rows(first, first + 1))
            publish(table)

        assert {"parquet": parquet.read(), "csv": csv.read()} == before
    assert_holds(tmp_path, rows(0, 39))


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere the file is copied")
def test_growing_does_not_copy_the_table(table, tmp_path):
    files = []
    for first in range(35, 41):
        table.add(rows(first, first + 1))
        publish(table)
        files.append((tmp_path / "t.parquet").stat().st_ino)
        # A mark that only this very file has, since a new one may get the number of a deleted one.
        if first < 37:
            (tmp_path / "t.parquet").chmod(0o640)
        assert (tmp_path / "t.parquet").stat().st_mode & 0o777 == 0o640

    assert len(set(files)) == 2


def test_a_table_that_starts_empty_takes_its_types_from_its_first_values(tmp_path):
    table = GrowingTable(tmp_path / "t.parquet", tmp_path / "twins", with_csv=True)
    table.add(pd.DataFrame(columns=rows(0, 0).columns))
    publish(table)
    assert list(pd.read_csv(tmp_path / "t.csv")) == list(pd.read_parquet(tmp_path / "t.parquet")) == list(rows(0, 0))

    table.add(rows(0, 3))
    publish(table)
    assert_holds(tmp_path, rows(0, 3))
