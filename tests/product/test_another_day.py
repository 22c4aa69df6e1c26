"""With saved models, trajectory and conflict work only on the days that something new bears on."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from airside.airports.runways import runway_ends
from airside.conflict import ConflictModel
from airside.conflict.alerts.finding import alerts_table, events_table
from airside.conflict.alerts.replay import Replay
from airside.conflict.losses import search
from airside.conflict.losses.finding import movements_of
from airside.conflict.losses.rates import loss_rates
from airside.conflict.losses.register import Register
from airside.conflict.minima import Minima
from airside.conflict.report.cases import event_cases, with_kept_pictures
from airside.conflict.report.playback import Playback
from airside.conflict.settings import Envelope, LossSettings, Zone
from airside.flights.ingest import ingest_tables
from airside.flights.settings import IngestSettings
from airside.prediction import PathModel, TrajectoryModel, partitions
from airside.readers.echo_tops.frames import EchoTops, FileFrames, Lattice
from airside.readers.sources import as_input
from airside.storage import Memo
from tests.prediction.junction import LATER, through_fork
from tests.support import ROOT, flight

STORED = ROOT / "tests" / "stored"
DAYS = 4


def midnight(day):
    return LATER.normalize() + pd.Timedelta(days=day)


def traffic_from(day):
    """Eight flights through the fork at noon. At the end of the day one more, and two that meet at midnight."""
    noon, late = midnight(day) + pd.Timedelta(hours=12), midnight(day + 1) - pd.Timedelta(minutes=4)
    starts = [*(noon + pd.Timedelta(minutes=2 * at) for at in range(8)), late]
    sides = np.random.default_rng(day).uniform(-1, 1, len(starts))
    forks = [
        through_fork(side, at, start, (50 + at / 90, -20.0))
        for at, (side, start) in enumerate(zip(sides, starts, strict=True))
    ]
    # Each flies 30 NM in those four minutes.
    pair = [
        flight(0, longitude, track, 480, start=late, icao24=name, callsign=name)
        for longitude, track, name in ((-30.499, 90, "aaaaaa"), (-29.501, 270, "bbbbbb"))
    ]
    return pd.concat([*forks, *pair])


@pytest.fixture(scope="module")
def files():
    """By name, cut at each midnight."""
    points = pd.concat(map(traffic_from, range(DAYS)))
    points = points[points["timestamp"] < midnight(DAYS)]
    return {f"{at}.parquet": its for at, (_, its) in enumerate(points.groupby(points["timestamp"].dt.date))}


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "in").mkdir()
    return tmp_path / "in"


def trajectory(ingested, memo, most_points=1500):
    model = TrajectoryModel.load(STORED / "trajectory_5")
    # The library turns over more than once a day.
    model = replace(model, predictor=replace(model.predictor, recent_points=most_points))
    tables = partitions.predict_all(ingested["points"], ingested["flights"].to_pandas(), model, 20, memo=memo)
    return {name: table.to_pandas() for name, table in tables.items()}


def conflict(ingested, memo, minima=Minima()):  # noqa: B008
    points, flights, runways = ingested["points"], ingested["flights"].to_pandas(), runway_ends()
    replay = Replay(
        model=ConflictModel.load(STORED / "conflict_3"),
        paths=PathModel.load(STORED / "conflict_paths_2"),
        minima=minima,
        envelope=Envelope(),
        threshold=None,
        every_s=10,
        max_gap_s=flights["max_gap_s"].max(),
    )
    replayed, register = replay.of(points, memo), Register(minima, runways, LossSettings(), memo=memo)
    losses = register.of(points, flights, movements_of(points, runways, memo))
    alerts, events = alerts_table(replayed, flights), events_table(replayed, flights)
    playback = Playback(points, alerts, minima, runways)
    with memo.step("pictures", minima) as step:
        pictures = with_kept_pictures(
            step, event_cases(events.query("icao24_a == 'aaaaaa'"), playback), playback
        ).packed
    return {
        "alerts": alerts.to_pandas(),
        "events": events,
        "losses": losses,
        "rates": loss_rates(losses, points, minima, runways, memo),
        "pictures": pd.Series(pictures, dtype=object).to_frame(),
    }


def answers(pipeline, folder, memo, **options):
    return pipeline(ingest_tables(as_input("flights", folder), IngestSettings(), memo), memo, **options)


def assert_equal(tables, fresh):
    for name, table in fresh.items():
        pd.testing.assert_frame_equal(tables[name], table, check_exact=True, obj=name)


def write(folder, files, *numbers):
    for number in numbers:
        files[f"{number}.parquet"].to_parquet(folder / f"{number}.parquet")


@pytest.mark.full
@pytest.mark.parametrize("pipeline", [trajectory, conflict])
def test_the_tables_are_a_fresh_run_s_when_a_file_comes_late_changes_or_goes(pipeline, files, folder, tmp_path):
    memo, faster = Memo(tmp_path / "memo"), files["1.parquet"].eval("groundspeed = groundspeed + 20")
    write(folder, files, 0, 2, 3)
    seen = [answers(pipeline, folder, memo)]

    for change in (
        lambda: write(folder, files, 1),
        lambda: faster.to_parquet(folder / "1.parquet"),
        (folder / "0.parquet").unlink,
    ):
        change()
        seen.append(answers(pipeline, folder, memo))
        assert_equal(seen[-1], answers(pipeline, folder, Memo()))
        assert any(not table.equals(seen[-2][name]) for name, table in seen[-1].items())


@pytest.mark.full
def test_a_new_day_is_predicted_with_the_day_whose_flights_it_carries_on(files, folder, tmp_path, monkeypatch):
    memo, issued, issue = Memo(tmp_path / "memo"), [], partitions.issue
    write(folder, files, 0, 1, 2)
    answers(trajectory, folder, memo)
    write(folder, files, 3)

    def noted(flights, *arguments, **options):
        issued.append(flights["timestamp"].min().normalize())
        return issue(flights, *arguments, **options)

    monkeypatch.setattr(partitions, "issue", noted)
    tables = answers(trajectory, folder, memo)

    assert sorted(issued) == [midnight(2), midnight(3)]
    assert_equal(tables, answers(trajectory, folder, Memo()))


def test_an_encounter_between_the_old_and_the_new_comes_out_once(files, folder, tmp_path, monkeypatch):
    memo, searched, losses_among = Memo(tmp_path / "memo"), [], search.losses_among
    write(folder, files, 0, 1, 2)
    answers(conflict, folder, memo)
    write(folder, files, 3)

    def noted(points, minima):
        searched.append(points["timestamp"].min())
        return losses_among(points, minima)

    monkeypatch.setattr(search, "losses_among", noted)
    tables = answers(conflict, folder, memo)

    # Closing at 900 kt, they are within 5 NM for 20 s on either side of midnight. The last pair is cut off there.
    losses, events = (tables[name].query("icao24_a == 'aaaaaa'").head(DAYS - 1) for name in ("losses", "events"))
    assert [time.round("min") for time in losses["worst_at"]] == [midnight(day) for day in range(1, DAYS)]
    assert losses["duration_s"].tolist() == pytest.approx([40] * (DAYS - 1), abs=0.5)
    assert events["alerts"].nunique() == events["warning_time_s"].nunique() == 1
    assert (events["last_alert"] > losses["worst_at"].array).all()
    assert min(searched) > midnight(0) + pd.Timedelta(hours=23)
    assert_equal(tables, answers(conflict, folder, Memo()))


@pytest.mark.full
def test_what_was_kept_under_other_minima_is_not_used(files, folder, tmp_path):
    write(folder, files, 0, 1)
    answers(conflict, folder, memo := Memo(tmp_path / "memo"))

    tables = answers(conflict, folder, memo, minima=Minima(Zone(radius_nm=3)))

    assert tables["losses"].query("icao24_a == 'aaaaaa'")["duration_s"].iloc[0] == pytest.approx(24, abs=0.5)
    assert not tables["events"].equals(answers(conflict, folder, memo)["events"])


def test_a_day_is_known_by_the_radar_frames_that_it_can_see(tmp_path):
    def frames(name, issued_s, content):
        (tmp_path / name).write_text(content)
        return FileFrames(tmp_path / name, Lattice("EPSG:4326", (0, 0), (1, 1), (2, 2)), issued_s, iter, "")

    def seen(*files):
        return EchoTops(files).fingerprint_between(1000, 3000)

    early, late = np.arange(0.0, 3600, 300), np.arange(3600.0, 7200, 300)

    assert seen(frames("a", early, "calm")) == seen(frames("b", early, "calm"), frames("c", late, "storm"))
    assert seen(frames("a", early, "calm")) != seen(frames("d", early, "storm"))
    assert seen(frames("a", early, "calm")) != seen(frames("a", early[:8], "calm"))
