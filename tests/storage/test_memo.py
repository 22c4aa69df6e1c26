import gc

import numpy as np
import pandas as pd
import pytest

from airside.storage import ChunkedTable, Memo, joined, loading, spooled, writing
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
@pytest.mark.parametrize("left_of", [lambda size: b"{", bytes], ids=["short", "zeros"])
def test_damaged_work_is_done_again(tmp_path, pattern, left_of):
    doubled(Memo(tmp_path), days(0))
    path = next(tmp_path.rglob(pattern))
    path.write_bytes(left_of(path.stat().st_size))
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


def test_a_table_is_the_same_whether_or_not_it_copies_from_the_earlier_one(tmp_path, monkeypatch):
    earlier, fresh, later = (tmp_path / f"{name}.parquet" for name in ("earlier", "fresh", "later"))
    writing.write_table(days(0, 20, 30), earlier, with_csv=True)
    earlier.with_suffix(".csv").write_text(earlier.with_suffix(".csv").read_text().replace("31", "99"))
    writing.write_table(days(0, 10, 20, 30), fresh, with_csv=True)
    spelt, spell = [], writing.csv_bytes
    monkeypatch.setattr(
        writing, "csv_bytes", lambda rows, **how: spelt.extend(rows["x"].to_pylist()) or spell(rows, **how)
    )
    writing.write_table(days(0, 10, 20, 30), later, with_csv=True, earlier=earlier)
    assert sorted(spelt) == [10, 11, 30, 31]
    assert later.read_bytes() == fresh.read_bytes()
    for table in (pd.read_parquet(later), pd.read_csv(later.with_suffix(".csv"))):
        assert table["x"].tolist() == [0, 1, 10, 11, 20, 21, 30, 31]


def test_parts_may_differ_in_their_types(tmp_path):
    parts = [
        {"name": [None], "kind": pd.Categorical(["a"])},
        {"name": ["=b"] * 200, "kind": pd.Categorical(map(str, range(200)))},
    ]
    table = spooled({"rows": pd.DataFrame(part)} for part in parts)["rows"]
    writing.write_table(table, tmp_path / "table.parquet", with_csv=True)
    assert pd.read_parquet(tmp_path / "table.parquet").iloc[[0, -1]].to_numpy().tolist() == [[None, "a"], ["=b", "199"]]
    assert pd.read_csv(tmp_path / "table.csv")["name"].iloc[-1] == "'=b"


def test_a_table_without_columns_is_written(tmp_path):
    writing.write_table([pd.DataFrame()], tmp_path / "table.parquet", with_csv=True)
    assert pd.read_parquet(tmp_path / "table.parquet").empty
