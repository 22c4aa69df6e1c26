"""A run works only on the scan files that are new, and gives the tables of a fresh run."""

from collections import defaultdict
from hashlib import sha256

import numpy as np
import pandas as pd
import pytest

from airside.errors import AirsideError
from airside.parallel import processes
from airside.readers.sources import as_input
from airside.storage import Memo
from airside.turbulence.results import edr
from airside.turbulence.scans import batches, constants, measuring, shelf
from airside.turbulence.scans.files import measure_files
from airside.turbulence.scans.shelf import Part
from tests.support import small_table, web_server
from tests.turbulence.storm import RAYS, SETTINGS, SITE, assert_same, batch_tables, write_files


@pytest.fixture
def calls(monkeypatch):
    """The first argument of each call that reads a file, measures a sweep, or estimates one."""
    seen = defaultdict(list)
    for module, name in ((shelf, "read_scan_file"), (measuring, "measure_sweep"), (edr, "sweep_features")):

        def counted(first, *others, name=name, function=getattr(module, name)):  # noqa: B008
            seen[name].append(first)
            return function(first, *others)

        monkeypatch.setattr(module, name, counted)
    return seen


def test_one_more_file_costs_only_the_last_sweeps_though_files_and_periods_cut_them(tmp_path, monkeypatch, calls):
    *_, last = paths = write_files(tmp_path / "in", rays_each=50)
    in_one_period = batch_tables(tmp_path / "in")
    monkeypatch.setattr(batches, "GATES_A_PERIOD", 10_000)
    memo, aside = Memo(tmp_path / "memo"), last.rename(tmp_path / "aside")
    batch_tables(tmp_path / "in", memo)
    aside.rename(last)
    calls.clear()

    found = batch_tables(tmp_path / "in", memo)

    assert {path.name for path in calls["read_scan_file"]} == {path.name for path in paths[-2:]}
    assert len(calls["measure_sweep"]) == len(calls["sweep_features"]) <= 2
    assert found["scans"]["rays"].tolist() == [RAYS] * 5
    assert_same(found, in_one_period)


@pytest.mark.full
@pytest.mark.parametrize("rays_each", [50, 200])
def test_a_file_that_goes_comes_late_or_changes_gives_a_fresh_runs_tables(tmp_path, monkeypatch, calls, rays_each):
    monkeypatch.setattr(batches, "GATES_A_PERIOD", 10_000)
    path, memo = write_files(tmp_path / "in", rays_each)[1], Memo(tmp_path / "memo")
    rows, whole = pd.read_parquet(path), batch_tables(tmp_path / "in", memo)

    for change in (path.unlink, lambda: rows.assign(radial_velocity=2 * rows["radial_velocity"]).to_parquet(path)):
        change()
        found = batch_tables(tmp_path / "in", memo)

        assert not found["edr"].equals(whole["edr"])
        assert_same(found, batch_tables(tmp_path / "in"))
    calls.clear()
    batch_tables(tmp_path / "in", memo)
    assert not calls


@pytest.mark.full
def test_processes_give_the_tables_of_threads_and_name_a_damaged_file(tmp_path, monkeypatch, calls):
    monkeypatch.setattr(batches, "GATES_A_PERIOD", 10_000)
    paths = write_files(tmp_path / "in", rays_each=100)
    in_threads = batch_tables(tmp_path / "in")
    monkeypatch.setattr(processes, "FEWEST_ITEMS", 1)
    monkeypatch.setattr(processes, "_MOST_PROCESSES", 1)
    monkeypatch.setattr(processes.multiprocessing, "parent_process", lambda: None)
    calls.clear()

    assert_same(batch_tables(tmp_path / "in"), in_threads)
    assert not calls
    paths[1].write_bytes(paths[1].read_bytes()[:5000])
    with pytest.raises(AirsideError, match=paths[1].name):
        batch_tables(tmp_path / "in")


def test_scans_behind_a_url_are_fetched_only_when_they_are_new(tmp_path, calls):
    (tmp_path / "in").mkdir()
    small_table().to_parquet(tmp_path / "in/a.parquet")

    with web_server(tmp_path / "in") as (url, _):
        files = as_input("scans", f"{url}/a.parquet")
        first, again = (measure_files(files, SITE, SETTINGS, Memo(tmp_path / "memo")) for _ in range(2))

    assert not files.paths[0].exists()
    assert len(calls["read_scan_file"]) == len(again["scans"].to_pandas()) == 1
    assert first["fetched"].to_pandas()["sha256"].item() == sha256((tmp_path / "in/a.parquet").read_bytes()).hexdigest()


def test_a_new_file_splits_at_most_its_own_period():
    starts = np.random.default_rng(0).integers(0, 10**15, 2000).tolist()
    parts = [Part(str(start), "", start, batches.GATES_A_PERIOD // 30) for start in starts]

    before, after = (set(map(tuple, batches.in_periods(each))) for each in (parts[:-1], parts))

    assert len(before - after) <= 1
    assert 15 < len(parts) / len(after) <= 30


def test_an_instrument_is_seldom_fitted_to_other_sweeps_as_days_are_added():
    times = pd.Series(pd.date_range("2024-01-01", periods=64 * 100, freq="864s", tz="UTC"))

    samples = [tuple(constants._lasting_sample(times[: 100 * days])) for days in range(1, 65)]

    assert len(set(samples)) == 7  # once for each doubling
    assert len(samples[-1]) == 60
    assert max(samples[-1]) > len(times) / 2
