import gc

import numpy as np
import pandas as pd
import pytest

from airside.storage import ChunkedTable, Memo, joined, loading, spooled
from airside.storage.fingerprints import fingerprint


def days(*values):
    return spooled({"points": pd.DataFrame({"x": [value, value + 1]})} for value in values)["points"]


def doubled(memo, table, factor=2):
    """The result, and the first value of each chunk that had to be computed."""
    computed = []

    def double(rows):
        computed.append(rows["x"].iloc[0])
        return {"doubled": rows * factor}

    with memo.step("doubling", factor) as step:
        result = joined(step.each(loading(double), table.chunks()))["doubled"]
    return result.to_pandas()["x"].tolist(), computed


def test_only_new_and_changed_chunks_are_computed(tmp_path):
    assert doubled(Memo(tmp_path), days(0, 20)) == ([0, 2, 40, 42], [0, 20])
    assert doubled(Memo(tmp_path), days(0, 10, 20, 10)) == ([0, 2, 20, 22, 40, 42, 20, 22], [10])
    assert doubled(Memo(tmp_path), days(0, 10), factor=3) == ([0, 3, 30, 33], [0, 10])
    assert doubled(Memo(tmp_path, code="new"), days(0, 10), factor=3)[1] == [0, 10]


def test_nothing_stays_of_a_chunk_that_has_gone(tmp_path):
    doubled(Memo(tmp_path), days(0, 10))
    doubled(Memo(tmp_path), days(10))
    assert [pd.read_parquet(path)["x"].tolist() for path in tmp_path.rglob("*.parquet")] == [[20, 22]]


@pytest.mark.parametrize("pattern", ["*.parquet", "*.json"])
def test_damaged_work_is_done_again(tmp_path, pattern):
    doubled(Memo(tmp_path), days(0))
    next(tmp_path.rglob(pattern)).write_bytes(b"{")
    assert doubled(Memo(tmp_path), days(0)) == ([0, 2], [0])


def test_without_a_folder_work_lasts_as_long_as_its_tables():
    with Memo().step("copying") as step:
        table = joined(step.each(loading(lambda rows: {"same": rows}), days(0).chunks()))["same"]
    del step
    gc.collect()
    path = table.paths[0]
    assert table.to_pandas()["x"].tolist() == [0, 1]
    del table
    gc.collect()
    assert not path.exists()


def test_chunks_in_memory_are_told_apart_by_their_rows(tmp_path):
    for value, computed in [(1, [1]), (1, []), (2, [2])]:
        assert doubled(Memo(tmp_path), ChunkedTable.of(pd.DataFrame({"x": [value]}))) == ([2 * value], computed)


def test_different_things_have_different_fingerprints():
    table = pd.DataFrame({"a": [1, 2]})
    things = [1, 1.0, "1", None, [1], [[1]], ["a", "b"], ["ab"], [["a"], "b"], {"a": 1}, {"a": 2}, np.zeros(2)]
    things += [np.zeros((2, 1)), table, table[::-1], table.rename(columns={"a": "b"}), table.astype(float)]
    assert len(set(map(fingerprint, things))) == len(things)
