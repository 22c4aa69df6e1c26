"""Made-up encounters, judged by the stored model, which learnt around Paris, and by geometry alone."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from pyproj import Geod

from airside.conflict import ConflictModel
from airside.conflict.alerts.events import event_rows
from airside.conflict.alerts.replay import Replay
from airside.conflict.minima import Minima
from airside.conflict.settings import Envelope, Zone
from airside.flights import clean_flights
from airside.storage import ChunkedTable, Memo
from tests.support import NOON, ROOT, flight, manoeuvre

STORED = ConflictModel.load(ROOT / "tests" / "stored" / "conflict_3")
OF_ONE_ZONE = ConflictModel.load(ROOT / "tests" / "stored" / "conflict_1")
models = pytest.mark.parametrize("model", [STORED, ConflictModel()], ids=["trained", "geometry"])


def replayed(flights, model=STORED, size_each=10**6, minima=Minima()):  # noqa: B008
    replay = Replay(
        model=model, paths=None, minima=minima, envelope=Envelope(), threshold=None, every_s=10, max_gap_s=130
    )
    cleaned = clean_flights(pd.concat(flights).assign(source="test", dataset="test"))
    tables = replay.of(ChunkedTable.of(cleaned), Memo(), size_each)
    return tables["alerts"].to_pandas(), event_rows(tables["encounters"].to_pandas())


def meeting(
    place=(45, 5), tracks=(90, 270), altitudes=(35_000, 35_000), speed_kt=450, ids=("aaaaaa", "bbbbbb"), **options
):
    """Two flights that pass over the place at 300 s."""
    starts = [Geod(ellps="WGS84").fwd(place[1], place[0], track + 180, speed_kt * 1852 / 12) for track in tracks]
    return [
        flight(
            north, east, back % 360, 480, speed_kt=speed_kt, altitude=altitude, icao24=name, callsign=name, **options
        )
        for (east, north, back), altitude, name in zip(starts, altitudes, ids, strict=True)
    ]


@models
def test_head_on_across_the_antimeridian(model):
    _, events = replayed(
        [flight(0, 179.75, 90, 240), flight(0, -179.75, 270, 240, icao24="bbbbbb", callsign="B")], model
    )

    assert events["separation_lost"].tolist() == [True]
    assert (events["lost_at"][0] - NOON).total_seconds() == pytest.approx(100, abs=2)
    assert events["warning_time_s"][0] >= 60
    assert abs(events["longitude"][0]) == pytest.approx(180, abs=0.01)
    assert events["closest_horizontal_m"][0] < 20


@models
@pytest.mark.parametrize(("altitudes", "count"), [((34_000, 35_000), 0), ((34_025, 34_975), 0), ((34_000, 34_600), 1)])
def test_adjacent_levels_are_separated_whichever_aircraft_is_which(model, altitudes, count):
    (alerts, events), (swapped, _) = (
        replayed(meeting(altitudes=altitudes, ids=ids), model) for ids in (("aaaaaa", "bbbbbb"), ("bbbbbb", "aaaaaa"))
    )

    assert len(events) == count
    pd.testing.assert_frame_equal(alerts, swapped)
    assert alerts["min_vertical_m"].tolist() == pytest.approx([600 * 0.3048] * len(alerts), abs=1)


@pytest.mark.parametrize("seed", range(12))
def test_a_plain_conflict_is_alerted_a_minute_ahead_even_by_a_model_that_never_alerts(seed):
    rng = np.random.default_rng(seed)
    track, altitude = rng.uniform(0, 360), rng.uniform(3000, 45_000)
    place, tracks = (rng.uniform(-80, 80), rng.uniform(-180, 180)), (track, track + rng.choice([60, 90, 135, 180]))
    flights = meeting(
        place,
        tracks,
        (altitude, altitude + rng.uniform(0, 600)),
        rng.uniform(180, 520),
        step_s=rng.choice([1, 5, 10, 30]),
    )

    _, events = replayed(flights, replace(STORED, calibration=(0.0, -20.0)))

    assert len(events) == 1
    assert events["warning_time_s"][0] >= 60


def test_a_steady_descent_through_the_others_level_is_alerted_a_minute_ahead():
    level, descending = meeting(tracks=(90, 200))
    descending = descending.assign(altitude=35_000 - 25 * (np.arange(len(descending)) * 5 - 300), vertical_rate=-1500.0)

    _, events = replayed([level, descending], replace(STORED, calibration=(0.0, -20.0)))

    assert events["warning_time_s"].tolist() >= [60]


def test_level_traffic_a_thousand_feet_apart_raises_nothing_even_by_a_model_that_always_alerts():
    assert replayed(meeting(altitudes=(2000, 3000), speed_kt=200), replace(STORED, calibration=(0.0, 20.0)))[0].empty


def test_an_aircraft_that_has_landed_is_not_carried_on():
    landing = manoeuvre((181, 0, -700), step_s=60, speed_kt=140, altitude=2300, place=(52.3086, 4.55))
    overhead = flight(52.3086, 4.55, 90, 400, speed_kt=110, altitude=500, icao24="bbbbbb")

    alerts, _ = replayed([landing, overhead])

    assert NOON + pd.Timedelta(seconds=170) < alerts["timestamp"].max() <= NOON + pd.Timedelta(seconds=200)


def test_alerts_use_only_the_past():
    flights, cut = meeting(tracks=(90, 200)), NOON + pd.Timedelta(seconds=200)
    known = ["timestamp", "probability", "time_to_conflict_s", "min_horizontal_m", "min_vertical_m"]

    (whole, _), (early, events) = replayed(flights), replayed([each[each["timestamp"] <= cut] for each in flights])

    assert (early["timestamp"] <= cut).sum() >= 2
    pd.testing.assert_frame_equal(*(alerts[alerts["timestamp"] <= cut][known] for alerts in (whole, early)))
    assert events["separation_lost"].isna().all()  # the tracks end first, which is not "no conflict"


def test_an_encounter_across_partitions_comes_out_once_and_whole():
    for whole, cut in zip(replayed(meeting()), replayed(meeting(), size_each=80), strict=True):
        assert len(whole)
        pd.testing.assert_frame_equal(whole, cut)


@models
def test_one_aircraft_seen_twice_and_aircraft_on_the_ground_raise_nothing(model):
    one = flight()
    ghost = one.assign(icao24="bbbbbb", callsign="GHOST", timestamp=one["timestamp"] + pd.Timedelta(seconds=1))
    rolls = [
        flight(52.31, 4.75 + offset, 0, 50, 1, speed_kt=90, altitude=150, icao24=name)
        for offset, name in ((0, "cccccc"), (0.02, "dddddd"))
    ]

    assert replayed([one, ghost, *rolls], model)[0].empty


def abreast(nm, altitudes, place=(0, 0)):
    """Two flights eastwards, side by side."""
    north, east = place
    return [
        flight(north, east, 90, 60, altitude=altitudes[0]),
        flight(north + nm / 60, east, 90, 60, altitude=altitudes[1], icao24="bbbbbb"),
    ]


@pytest.mark.parametrize(
    ("minima", "flights", "count"),
    [
        (Minima(Zone(lower=[{"below_ft": 19_500, "radius_nm": 3}])), abreast(4, (10_000, 10_000)), 0),
        (Minima(Zone(lower=[{"below_ft": 19_500, "radius_nm": 3}])), abreast(4, (25_000, 25_000)), 1),
        (Minima(airports=("EHAM",)), abreast(4, (10_000, 10_000), (52.4, 4.6)), 0),
        (Minima(airports=("EHAM",)), abreast(4, (10_000, 10_000), (54.0, 4.6)), 1),
        (Minima(), abreast(1, (43_000, 44_000)), 1),
        (Minima(), abreast(1, (40_000, 41_000)), 0),
        (Minima(Zone(radius_nm=10)), abreast(8, (35_000, 35_000)), 1),
    ],
)
def test_one_model_alerts_by_the_minima_at_the_place(minima, flights, count):
    assert replayed(flights, minima=minima)[1]["separation_lost"].tolist() == [True] * count


def test_an_older_model_brings_its_own_zone(caplog):
    _, events = replayed(abreast(4, (10_000, 10_000), (52.4, 4.6)), OF_ONE_ZONE, minima=Minima(airports=("EHAM",)))

    assert len(events) == 1
    assert "5 NM everywhere" in caplog.text


def climbing_towards(selected_ft, stops_at_ft, climb_fpm):
    """Head-on to a flight at FL350. Unchecked, it would pass FL340 half a minute before they meet."""
    level, climbing = meeting(step_s=2)
    unchecked = 34_000 + climb_fpm / 60 * (np.arange(len(climbing)) * 2 - 275)
    # An autopilot captures a level at about 0.05 g, which is 1.6 ft/s².
    capture_s = climb_fpm / 60 / 1.6
    late_s = ((unchecked - stops_at_ft) / (climb_fpm / 60) + capture_s / 2).clip(0, capture_s)
    altitude = np.where(late_s > 0, stops_at_ft - 0.8 * (capture_s - late_s) ** 2, unchecked)
    rate_fpm = climb_fpm * (1 - late_s / capture_s)
    return [level, climbing.assign(altitude=altitude, vertical_rate=rate_fpm, selected_altitude=selected_ft)]


@models
def test_a_climb_that_stops_at_its_selected_level_raises_nothing(model):
    heard, unheard = (replayed(climbing_towards(selected, 34_000, 1200), model)[1] for selected in (34_000, np.nan))

    assert heard.empty
    assert unheard["separation_lost"].tolist() == [False]


@pytest.mark.parametrize("climb_fpm", [800, 1500, 3000])
def test_a_selected_level_does_not_hide_a_level_bust(climb_fpm):
    _, events = replayed(climbing_towards(34_000, 35_000, climb_fpm), replace(STORED, calibration=(0.0, -20.0)))

    assert events["separation_lost"].tolist() == [True]
    assert events["warning_time_s"][0] >= 5


def test_a_level_flight_that_selects_the_others_level_may_be_alerted_before_it_moves():
    upper, lower = meeting(altitudes=(35_000, 34_000))

    alerts, _ = replayed([upper.assign(selected_altitude=30_000), lower], replace(STORED, calibration=(0.0, 20.0)))

    assert len(alerts)


def test_parallel_approaches_are_set_apart():
    finals = [
        manoeuvre((200, 0, -750), speed_kt=145, altitude=3000, place=(latitude, 2.29), icao24=name)
        for latitude, name in ((49.02, "aaaaaa"), (48.995, "bbbbbb"))
    ]

    assert replayed(finals)[1]["near_runway"].tolist() == [True]


def test_a_snapshot_gives_its_pairs_at_risk():
    snapshot = pd.concat([each.iloc[[45]] for each in (*meeting(), flight(10, 10))]).set_axis(["east", "west", "far"])

    assert STORED.detect(snapshot)[["a", "b"]].values.tolist() == [["east", "west"]]
