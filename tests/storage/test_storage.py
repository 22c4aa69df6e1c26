import csv
import json
from pathlib import Path

import pandas as pd
import pytest

from airside.errors import AirsideError
from airside.storage import ChunkedTable, write_table
from airside.storage.models import read_model, write_model
from airside.storage.transaction import Transaction, list_as_written, staged_path


def stage(out, **files):
    transaction = Transaction(out)
    transaction.begin()
    folder = staged_path(out, out / "report")
    folder.mkdir()
    for name, text in files.items():
        (folder / name).write_text(text)
    list_as_written(folder)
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
        Transaction(tmp_path).begin()

    first.commit()
    assert visible(tmp_path) == {"a": "1"}


def test_a_commit_that_dies_halfway_is_finished_by_the_next_run(tmp_path, monkeypatch):
    stage(tmp_path, a="1", b="1", c="1").commit()
    second, move = stage(tmp_path, a="2", b="2"), Path.replace

    def move_once(source, target):
        move(source, target)
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):  # noqa: PT012
        patch.setattr(Path, "replace", move_once)
        second.commit()
    Transaction(tmp_path).begin()

    assert visible(tmp_path) == {"a": "2", "b": "2"}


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
