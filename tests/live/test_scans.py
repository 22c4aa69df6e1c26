"""Scans answered as they come."""

from dataclasses import replace

import pandas as pd
import pytest

from airside.errors import AirsideError
from airside.live import LiveScans
from tests.support import sweep_of
from tests.turbulence.outflows import with_microburst
from tests.turbulence.storm import RAYS, SETTINGS, SITE, START, assert_same, batch_tables, model, sweeps, write_files


def started(with_model=True):
    return LiveScans(model() if with_model else None, site=SITE, settings=SETTINGS)


def gathered(updates):
    """The tables as a caller keeps them."""
    tables = {}
    for rows in updates:
        void = rows["turbulence.replaced"]["scan_id"] if "turbulence.replaced" in rows else []
        tables = {name: table[~table["scan_id"].isin(void)] for name, table in tables.items()}
        for key, new in rows.items():
            if (name := key.removeprefix("turbulence.")) not in ("replaced", "left_out", "new_alerts"):
                tables[name] = pd.concat([tables[name], new]) if len(tables.get(name, [])) else new
    return tables


@pytest.mark.parametrize("rays_each", [100, pytest.param(RAYS, marks=pytest.mark.full)])
def test_the_tables_are_a_batch_runs_though_files_cut_sweeps_and_the_object_is_restored(tmp_path, rays_each):
    live, updates = started(), []
    for number, path in enumerate(write_files(tmp_path / "in", rays_each)):
        updates.append(live.update(path))
        assert live.update(path) == {}
        if number == 1:
            live.save(tmp_path / "saved")
            live = started().restore(tmp_path / "saved")

    expected = batch_tables(tmp_path / "in")
    assert_same(gathered(updates), expected)
    assert any("turbulence.replaced" in rows for rows in updates) == (rays_each != RAYS)
    for name, table in expected.items():
        assert list(live.empty_tables()[f"turbulence.{name}"]) == list(table)


def test_an_alert_is_told_when_it_begins_or_worsens_and_silence_is_no_data():
    live, told, states = started(with_model=False), [], []
    assert not live.picture().has_data
    for sweep in sweeps():
        alerts = live.update(sweep).get("turbulence.new_alerts", pd.DataFrame(columns=["runway", "level"]))
        told.append(alerts.loc[alerts["runway"] == "09", "level"].tolist())
        states.append(live.picture().runways.set_index("runway").at["09", "arrival_alert"])

    assert told == [[], ["wind_shear"], ["microburst"], [], []]
    assert states == ["none", "wind_shear", "microburst", "microburst", "none"]
    later = live.picture(START + pd.Timedelta(minutes=9))
    assert (later.has_data, later.headline) == (False, "No data: the last scan was at 12:02 UTC on 1 Jun 2024.")
    assert set(later.runways[["arrival_alert", "departure_alert", "turbulence"]].stack()) == {"no_data"}


def test_a_blind_sweep_or_a_late_one_does_not_lift_an_alert():
    live, (calm, _, burst, blind, _) = started(with_model=False), sweeps()

    for sweep in (burst, replace(blind, cnr_db=blind.cnr_db - 60), calm):
        live.update(sweep)

    assert live.picture().headline.startswith("Microburst (3")


def test_scans_that_the_model_does_not_cover_still_alert_and_say_why_they_have_no_edr():
    coarse = sweep_of(gate_spacing_m=100, gate_length_m=100)

    rows = started().update(with_microburst(coarse, 40))

    assert "turbulence.edr" not in rows
    assert "gate spacing 100 m against 30 m" in rows["turbulence.left_out"]["reason"].item()
    assert "microburst" in set(rows["turbulence.new_alerts"]["level"])


@pytest.mark.full
def test_a_file_that_is_half_written_then_grows_and_is_copied_counts_once(tmp_path):
    (path,) = write_files(tmp_path / "in", rays_each=5 * RAYS)
    live, content, rows = started(), path.read_bytes(), pd.read_parquet(path)
    path.write_bytes(content[:5000])
    with pytest.raises(AirsideError, match=path.name):
        live.update(path)

    updates = []
    for share in (0.3, 0.7, 1.0):
        rows.head(int(share * len(rows))).to_parquet(path)
        updates.append(live.update(path))
    rows.to_parquet(tmp_path / "copy.parquet")
    updates.append(live.update(tmp_path / "copy.parquet"))

    assert [len(each.get("turbulence.scans", [])) for each in updates] == [2, 3, 2, 0]
    assert_same(gathered(updates), batch_tables(tmp_path / "in"))
