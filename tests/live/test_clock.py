"""The time that a feed's points tell, and what a few aircraft on known paths give."""

import numpy as np
import pandas as pd
import pytest

from airside.errors import AirsideError
from airside.live import LiveTraffic
from airside.live.traffic.inbox import Inbox, as_points

NOON = pd.Timestamp("2024-05-01 12:00Z")


def at(seconds):
    return NOON + pd.to_timedelta(seconds, unit="s")


def head_on(seconds):
    """Two aircraft at 360 kt along a meridian at sea, which are 30 NM apart at noon and so 5 NM apart after 125 s."""
    seconds = np.asarray(seconds, float)
    sides = [
        pd.DataFrame({"timestamp": at(seconds), "latitude": 45 + sign * (seconds / 10 - 15) / 60, "track": track})
        .assign(icao24=icao24)
        for icao24, sign, track in (("aaaaaa", 1, 0.0), ("bbbbbb", -1, 180.0))
    ]  # fmt: skip
    steady = {"longitude": -20.0, "altitude": 35_000.0, "groundspeed": 360.0, "vertical_rate": 0.0, "max_gap_s": 0.0}
    return pd.concat(sides, ignore_index=True).assign(**steady, source="feed", dataset="feed")


def reached(*batches):
    inbox = Inbox(130.0)
    for batch in batches:
        inbox.put(as_points(batch), -np.inf)
        inbox.follow()
    return inbox.reached_s - NOON.timestamp()


@pytest.mark.parametrize("wrong_s", [100, 3600, 3e9, -1.7e9])
def test_one_wild_timestamp_does_not_move_the_clock(wrong_s):
    stray = head_on([wrong_s])[:1]
    assert reached(head_on(range(30)), stray, head_on([30, 31])) == 31
    assert reached(pd.concat([stray, head_on(range(30))])) == 29


@pytest.mark.parametrize("wrong_s", [3600, -86_400])
def test_nor_does_an_aircraft_whose_clock_is_always_wrong(wrong_s):
    spans = [np.arange(first, first + 30) for first in range(0, 120, 30)]
    batches = [pd.concat([head_on(span), head_on(span + wrong_s)[:30].assign(icao24="cccccc")]) for span in spans]
    assert reached(*batches) == 119


def test_the_clock_follows_a_feed_that_comes_back_after_hours():
    later = [head_on([7200 + second]) for second in range(25)]
    assert reached(head_on(range(30)), *later) == 7224
    assert reached(head_on([*range(30), *range(7200, 7230)])) == 7229


def test_a_conflict_is_alerted_within_the_look_ahead_and_a_quiet_feed_is_no_data():
    live = LiveTraffic(pipelines=["conflict"])
    assert not live.picture().has_data

    rows = live.update(head_on(range(-30, 32)))

    # The loss at 125 s comes within the 120 s of look-ahead at 5 s.
    assert rows["conflict.alerts"]["timestamp"].tolist() == [at(10), at(20), at(30)]
    assert rows["conflict.alerts"]["time_to_conflict_s"].tolist() == pytest.approx([115, 105, 95], abs=0.5)
    assert rows["conflict.new_alerts"]["timestamp"].tolist() == [at(10)]
    now, later = live.picture(), live.picture(at(60))
    assert now.has_data
    assert (len(now.aircraft), now.alerts["first_alert"].tolist()) == (2, [at(10)])
    assert not later.has_data
    assert (len(later.aircraft), len(later.alerts), later.last_data) == (0, 0, at(31))

    # Nor do the first points after the silence show a clear sky: they are too few to answer from.
    live.update(now=at(200))
    live.update(head_on(range(201, 212)))
    assert not live.picture().has_data


def test_faults_are_named(tmp_path):
    with pytest.raises(AirsideError, match="no trajectory model"):
        LiveTraffic(tmp_path)
    with pytest.raises(AirsideError, match="pipelines must be"):
        LiveTraffic(pipelines=["turbulence"])
    with pytest.raises(AirsideError, match="no whole state"):
        LiveTraffic(pipelines=["conflict"]).restore(tmp_path)
    with pytest.raises(AirsideError, match="now must be a time"):
        LiveTraffic(pipelines=["conflict"]).update(now=1714564800)
