"""Real traffic as a feed, against the tables of a batch run on the same points."""

from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from airside import airports, conflict, flights, holding, prediction, readers
from airside.live import KEYS, LiveTraffic
from airside.live.traffic import feed
from airside.live.traffic.rehearsal import rehearsal_points

pytestmark = pytest.mark.full

STORED = Path(__file__).parents[1] / "stored"
START, MIDDLE, STOP = (pd.Timestamp(f"2021-10-07 {time}Z") for time in ("13:00:00", "13:06:04", "13:11:00"))
# A batch run names a DataFrame's source itself. The rest need all of a day's arrivals, or `reference_times`.
NOT_LIVE = ["source", "dataset", "period_id", "entry_sector", "untimed_because", "reference_s", "reference_basis"]
NOT_LIVE += ["additional_s", "cost_eur"]


def joined(*updates):
    names = {name for rows in updates for name in rows}
    return {name: pd.concat([rows[name] for rows in updates if name in rows]) for name in names}


def assert_same(ours, theirs, name):
    """But for the last digit that is written, since the networks add up in another order in another batch."""
    assert len(theirs), name
    assert list(ours) == list(theirs), name
    ours, theirs = (
        each.drop(columns=NOT_LIVE, errors="ignore").sort_values(KEYS[name], ignore_index=True)
        for each in (ours, theirs)
    )
    for column, values in theirs.items():
        step = 1e-4 if column in {"probability", "latitude", "longitude"} else 0.1
        pd.testing.assert_series_equal(
            ours[column], values, check_dtype=False, check_exact=False, rtol=0, atol=1.01 * step, obj=f"{name} {column}"
        )


@pytest.fixture(scope="module")
def points():
    paris = readers.read_flights("sample:quickstart")
    return paris[paris["timestamp"].between(START, STOP)]


@pytest.fixture(scope="module")
def models(tmp_path_factory):
    """The stored examples. The detector was trained beside other paths, which is no matter here."""
    detector, folder = conflict.ConflictModel.load(STORED / "conflict_3"), tmp_path_factory.mktemp("conflict")
    del detector.facts["paths_fingerprint"]
    detector.save(folder)
    others = {"trajectory": 5, "trajectory_landings": 1, "conflict_paths": 3}
    return {"conflict": folder} | {name: STORED / f"{name}_{number}" for name, number in others.items()}


@pytest.fixture(scope="module")
def opened(models, points):
    terminal = airports.find_movements(flights.clean_flights(points))["airport"].unique()
    return partial(LiveTraffic, models, terminal_airports=terminal)


@pytest.fixture(scope="module")
def at_once(opened, points):
    live = opened()
    return joined(live.update(points), live.finish()), live


def test_the_tables_are_those_of_a_batch_run(at_once, models, points):
    detector = models["conflict"], prediction.PathModel.load(models["conflict_paths"])
    events = conflict.find_events(points, *detector)
    batch = {
        "conflict.alerts": conflict.find_alerts(points, *detector),
        "conflict.events": events,
        "conflict.losses": conflict.find_losses(points, events=events),
        "trajectory.predictions": prediction.predict_trajectories(points, models["trajectory"]),
        "trajectory.landings": prediction.predict_landings(points, models["trajectory_landings"]),
        "holding.arrivals": holding.measure_arrivals(points),
    }
    for name, table in batch.items():
        assert_same(at_once[0][name], table, name)
    assert at_once[0]["conflict.new_alerts"]["timestamp"].tolist() == events["first_alert"].tolist()


def test_nothing_is_kept_of_flights_that_are_over(at_once, tmp_path):
    at_once[1].save(tmp_path)
    for part in ("flights", "inbox", "cleaner", "conflicts", "losses"):
        assert {len(pd.read_parquet(path)) for path in tmp_path.glob(f"{part}-*")} == {0}, part


def test_batches_repeats_lateness_wild_times_and_a_restart_change_nothing(at_once, opened, points, tmp_path):
    rng = np.random.default_rng(0)
    came = points["timestamp"] + pd.to_timedelta(rng.uniform(0, 2.5, len(points)), unit="s")
    cuts = np.sort(rng.integers(0, len(points), 25))
    batches = [points.take(rows) for rows in np.split(np.argsort(came.to_numpy("datetime64[ns]")), cuts)]
    live, updates = opened(wait_s=3), []
    for number, batch in enumerate(batches):
        if number == len(batches) * 2 // 3:
            live.save(tmp_path)
            live = opened(wait_s=3).restore(tmp_path)
        wild = batch[:1].assign(timestamp=batch["timestamp"][:1] + pd.Timedelta(days=(-400, 1)[number % 2]))
        updates.append(live.update(pd.concat([batch, batches[number - 1].tail(50 * (number > 0)), wild])))

    ours = joined(*updates, live.finish())

    assert ours.keys() == at_once[0].keys()
    for name, table in at_once[0].items():
        assert_same(ours[name], table, name)


def test_it_carries_on_from_a_batch_run(at_once, opened, points):
    is_early = points["timestamp"] <= MIDDLE
    live = opened(["conflict"]).start_after(flights.clean_flights(points[is_early]))
    seam = live.answered_until

    ours = joined(live.update(points[~is_early]), live.finish())

    assert seam == MIDDLE.floor("10s")
    alerts, events = at_once[0]["conflict.alerts"], at_once[0]["conflict.events"]
    assert_same(ours["conflict.alerts"], alerts[alerts["timestamp"] > seam], "conflict.alerts")
    assert_same(
        ours["conflict.events"], events.merge(ours["conflict.events"][KEYS["conflict.events"]]), "conflict.events"
    )
    assert (ours["conflict.events"]["last_alert"] > seam).sum() == (events["last_alert"] > seam).sum()


def test_a_real_holding_is_told_while_it_is_flown_and_ends_as_in_a_batch_run():
    flight = readers.read_flights("sample:belevingsvlucht")
    flight = flight[flight["timestamp"].between("2018-05-30 15:41Z", "2018-05-30 15:57Z")]
    batch, live = holding.find_holdings(flight), LiveTraffic(pipelines=["holding"])

    early = live.update(flight[flight["timestamp"] < batch["stop"].item()])
    picture = live.picture()
    ours = joined(early, live.update(flight[flight["timestamp"] >= batch["stop"].item()]), live.finish())

    assert len(early["holding.alerts"]) == len(ours["holding.alerts"]) == len(picture.holding) == 1
    # The entry is known as such only after the first lap.
    assert batch["start"].item() <= ours["holding.alerts"]["start"].item() < ours["holding.alerts"]["timestamp"].item()
    assert_same(ours["holding.holdings"], batch, "holding.holdings")


def test_a_flight_that_never_ends_keeps_only_its_last_hours(monkeypatch, tmp_path):
    monkeypatch.setattr(feed, "_LONGEST_S", 150.0)
    monkeypatch.setattr(feed, "_SHORTENED_TO_S", 60.0)
    orbit, live = rehearsal_points().query("callsign == 'ORBIT'"), LiveTraffic(pipelines=["holding"])

    live.update(orbit)
    live.save(tmp_path)

    kept = pd.read_parquet(next(tmp_path.glob("flights-*")))
    assert kept["timestamp"].max() - kept["timestamp"].min() < pd.Timedelta(seconds=210)
    assert kept["flight_id"].unique().tolist() == ["000003_20000101_000000"]
