"""A run works only on the scan files that are new, and gives the tables of a fresh run."""

from collections import defaultdict

import numpy as np
import pandas as pd
import pytest

from airside.storage import Memo
from airside.turbulence.results import edr
from airside.turbulence.scans import batches, constants, measuring, shelf
from airside.turbulence.scans.shelf import Part
from tests.turbulence.storm import RAYS, assert_same, batch_tables, write_files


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
@pytest.mark.parametrize("rays_each", [50, RAYS, 200])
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
