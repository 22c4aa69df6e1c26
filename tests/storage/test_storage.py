import copy
import csv
import gc
import itertools
import json
from pathlib import Path

import pandas as pd
import pytest

from airside.errors import AirsideError
from airside.storage import ChunkedTable, spooled
from airside.storage.models import read_model, write_model
from airside.storage.places import LISTING, Place
from airside.storage.transaction import Transaction
from airside.storage.writing import write_table


def stage(out, **files):
    transaction = Transaction(Place.of(out))
    for name, text in {**files, LISTING: json.dumps(list(files))}.items():
        transaction.write(f"report/{name}", text)
    return transaction


def visible(out):
    return {path.name: path.read_text() for path in (out / "report").glob("[!.]*")}


def test_a_commit_replaces_the_last_runs_files_and_spares_the_users_own(tmp_path):
    stage(tmp_path, a="1", b="1").commit()
    (tmp_path / "report" / "notes").write_text("mine")

    second = stage(tmp_path, a="2")
    assert visible(tmp_path) == {"a": "1", "b": "1", "notes": "mine"}
    second.commit()

    assert visible(tmp_path) == {"a": "2", "notes": "mine"}


def test_an_abandoned_run_changes_nothing(tmp_path):
    stage(tmp_path, a="1").commit()

    stage(tmp_path, a="2", b="2").abandon()
    stage(tmp_path).abandon()

    assert visible(tmp_path) == {"a": "1"}


def test_a_second_run_into_the_same_folder_is_refused(tmp_path):
    first = stage(tmp_path, a="1")

    with pytest.raises(AirsideError, match="Another run is writing"):
        Transaction(Place.of(tmp_path))

    first.commit()
    assert visible(tmp_path) == {"a": "1"}


@pytest.mark.parametrize("moves", range(1, 8))
def test_a_commit_that_dies_halfway_is_finished_by_the_next_run(tmp_path, monkeypatch, moves):
    stage(tmp_path, a="1", b="1", c="1").commit()
    second, move = stage(tmp_path, a="2", b="2"), Path.replace
    left = iter(range(moves - 1))

    def move_until_killed(source, target):
        move(source, target)
        if next(left, None) is None:
            raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):  # noqa: PT012
        patch.setattr(Path, "replace", move_until_killed)
        second.commit()
    Transaction(Place.of(tmp_path))

    assert visible(tmp_path) == {"a": "2", "b": "2"}


@pytest.mark.parametrize("moves", range(9))
def test_a_commit_whose_move_fails_is_undone(tmp_path, monkeypatch, moves):
    stage(tmp_path, a="1", b="1", c="1").commit()
    second, move, calls = stage(tmp_path, a="2", b="2", d="2"), Path.replace, itertools.count()

    def fail_once(source, target):
        if next(calls) == moves:
            raise PermissionError
        move(source, target)

    with monkeypatch.context() as patch, pytest.raises(PermissionError):  # noqa: PT012
        patch.setattr(Path, "replace", fail_once)
        second.commit()
    Transaction(Place.of(tmp_path))

    assert visible(tmp_path) == {"a": "1", "b": "1", "c": "1"}


def test_text_stays_text_in_the_csv_and_unchanged_in_parquet(tmp_path):
    chunks = [pd.DataFrame({"name": [name], "value": [-1.5]}) for name in ("=1+1", "@x", "-2", "a=b")]

    write_table(chunks, tmp_path / "t.parquet", with_csv=True)

    with (tmp_path / "t.csv").open() as file:
        assert list(csv.reader(file))[1:] == [[name, "-1.5"] for name in ("'=1+1", "'@x", "'-2", "a=b")]
    assert [chunk["name"][0] for chunk in ChunkedTable.from_parquet([tmp_path / "t.parquet"])][:2] == [
        "=1+1",
        "@x",
    ]


def test_a_changed_or_newer_model_is_refused(tmp_path):
    write_model(tmp_path, 2, {"fact": 1}, {"trees": b"abc"})
    assert read_model(tmp_path, 2)[1] == {"trees": b"abc"}

    with pytest.raises(AirsideError, match="has format 2"):
        read_model(tmp_path, 1)
    (tmp_path / "trees").write_bytes(b"ab")
    with pytest.raises(AirsideError, match="trees is not the file"):
        read_model(tmp_path, 2)
    (tmp_path / "model.json").write_text(json.dumps([]))
    with pytest.raises(AirsideError, match="damaged"):
        read_model(tmp_path, 2)


def test_headings_and_categories_stay_text_in_the_csv(tmp_path):
    write_table([pd.DataFrame({"=a": pd.Categorical(["@b"])})], tmp_path / "table.parquet", with_csv=True)

    assert pd.read_csv(tmp_path / "table.csv").to_dict("list") == {"'=a": ["'@b"]}


def test_spooled_tables_outlive_their_original_when_copied():
    copied = copy.deepcopy(spooled({"table": pd.DataFrame({"a": [number]})} for number in range(3)))
    gc.collect()

    assert copied["table"].to_pandas()["a"].tolist() == [0, 1, 2]


@pytest.mark.filterwarnings("error")
def test_a_column_that_is_empty_in_one_chunk_keeps_the_type_of_the_others():
    typed = pd.DataFrame({"typecode": pd.Categorical(["A320"]), "never": [None], "altitude": [9000.0]})
    empty = pd.DataFrame({"typecode": [None], "never": [None], "altitude": [None]})

    whole = ChunkedTable(lambda: iter([empty, typed])).to_pandas()

    assert whole.dtypes.to_dict() == typed.dtypes.to_dict()
    assert whole.isna().to_numpy().tolist() == [[True, True, True], [False, True, False]]
