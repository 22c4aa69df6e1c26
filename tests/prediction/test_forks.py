"""Forks, a library that grows, intent and the ground, on flights whose outcome is known by construction."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from pyproj import Geod

from airside.airports import runway_ends
from airside.flights import clean_flights
from airside.flights.settings import IngestSettings
from airside.flights.tracks import Tracks
from airside.prediction import PathModel, TrajectoryModel, predict_paths, predict_trajectories
from airside.prediction.ensemble.hindsight import with_hindsight
from airside.prediction.ensemble.intent import Aims
from airside.prediction.forks import merged
from airside.prediction.moments import observe
from airside.prediction.similar.growing import GrowingLibrary
from airside.prediction.track_record import BOUNDS, KIND, TrackRecord, counted
from tests.prediction.junction import LATER, through_fork
from tests.support import NOON, ROOT, flight, manoeuvre, metres_apart

STORED = ROOT / "tests" / "stored"
ELSEWHERE = (40.0, -40.0)


@pytest.fixture(scope="module")
def model():
    return TrajectoryModel.load(STORED / "trajectory_4")


@pytest.fixture(scope="module")
def latest():
    return TrajectoryModel.load(STORED / "trajectory_5")


def before_the_fork(table, start=LATER):
    return table[(table["issued_at"] == start + pd.Timedelta(minutes=3)) & (table["horizon_s"] == 300)]


def test_a_fork_gets_both_branches_with_the_shares_that_took_them(model):
    paths = predict_paths(through_fork(1), model)

    ends = before_the_fork(paths)
    for side, share in ((1, 0.7), (-1, 0.3)):
        flown = through_fork(side).iloc[[480 // 5] * len(ends)]
        assert ends["probability"][metres_apart(ends, flown) < 4000].sum() == pytest.approx(share, abs=0.15)
    moments = paths.groupby(["issued_at", "horizon_s"])["probability"]
    assert moments.sum().to_numpy() == pytest.approx(1)
    assert moments.is_monotonic_decreasing.all()


@pytest.mark.parametrize(
    ("trajectory", "paths"), [("trajectory_4", "conflict_paths_2"), ("trajectory_5", "conflict_paths_3")]
)
def test_the_conflict_detector_gets_the_same_forks(trajectory, paths):
    model = TrajectoryModel.load(STORED / trajectory)
    flights = clean_flights(through_fork(1))
    at_s = np.array([LATER.timestamp() + 180])

    _, places, chances = PathModel.load(STORED / paths).forks(flights, Tracks.of(flights), np.zeros(1, int), at_s)

    ends = before_the_fork(model.predict_paths(flights))
    assert chances[chances > 0] == pytest.approx(ends["probability"].to_numpy(), abs=1e-3)
    assert places[0, : len(ends), -1, 0] == pytest.approx(ends["latitude"].to_numpy(), abs=1e-5)


def test_paths_that_coincide_become_one_and_keep_their_chance():
    across_m = np.array([0.0, 5000, 10, -5000, 5010, 20, 4990])
    paths = np.zeros((1, 7, 1, 3))
    paths[0, :, 0, 1] = across_m

    pooled, chances = merged(paths, np.array([[0.1, 0.2, 0.1, 0.1, 0.2, 0.1, 0.2]]), np.array([120.0]))

    assert chances[0] == pytest.approx([0.6, 0.3, 0.1, 0, 0], abs=1e-6)
    assert pooled[0, :3, 0, 1] == pytest.approx([5000, 10, -5000], abs=0.1)


def stream(count, every_min=15):
    """Each turns left, in airspace that the model has never seen."""
    starts = [LATER + pd.Timedelta(minutes=every_min * number) for number in range(count)]
    return pd.concat(through_fork(-1, number, start, ELSEWHERE) for number, start in enumerate(starts)), starts


def test_a_new_route_is_learnt_from_the_flights_that_have_ended(model):
    points, starts = stream(8)

    predictions = predict_trajectories(points, model)

    both = pd.concat(before_the_fork(predictions, starts[at]) for at in (0, -1))
    first_m, last_m = metres_apart(both, points.iloc[[480 // 5] * 2])
    assert both["familiar"].tolist() == [False, True]
    assert last_m < 8000 < 15_000 < first_m
    assert set(predictions["split"]) == {"test"}


def test_a_new_fork_gets_its_branches_from_the_flights_that_have_ended(model):
    sides = [-1, -1, 1, -1, -1, 1, -1, -1, 1, -1, -1]
    starts = [LATER + pd.Timedelta(minutes=15 * number) for number in range(len(sides))]
    points = pd.concat(through_fork(side, at, starts[at], ELSEWHERE) for at, side in enumerate(sides))

    ends = before_the_fork(model.predict_paths(points), starts[-1])

    for side, share in ((-1, 0.7), (1, 0.3)):
        flown = through_fork(side, place=ELSEWHERE).iloc[[480 // 5] * len(ends)]
        assert ends["probability"][metres_apart(ends, flown) < 4000].sum() == pytest.approx(share, abs=0.15)


def test_a_flight_joins_only_once_its_silence_shows_that_it_has_ended(model):
    # The first ends at 12:09:55, and could go on until 130 s later.
    points, _ = stream(2, every_min=8)

    second = model.predict(points).query("icao24 == '000001' and horizon_s == 60")

    assert second["issued_at"][second["familiar"]].min() == LATER + pd.Timedelta(minutes=13)


def test_an_aircraft_follows_the_one_ahead_as_far_as_that_has_flown(latest):
    # The second is 150 s behind. The first has turned by the later of these moments, but not by the earlier.
    points, starts = stream(2, every_min=2.5)
    at_s = [starts[1] + pd.Timedelta(seconds=seconds) for seconds in (30, 210)]

    second = latest.predict(points).query("icao24 == '000001' and horizon_s == 120").set_index("issued_at")
    alone = latest.predict(points.query("icao24 == '000001'")).query("horizon_s == 120").set_index("issued_at")

    flown = points.query("icao24 == '000001'").set_index("timestamp").loc[[at_s[1] + pd.Timedelta(seconds=120)]]
    assert second["familiar"][at_s].all()
    assert not alone["familiar"].any()
    led_m, alone_m = metres_apart(pd.concat(each.loc[at_s[1:]] for each in (second, alone)), pd.concat([flown] * 2))
    assert led_m < 0.5 * alone_m
    early = latest.predict(points[points["timestamp"] <= at_s[0]]).query("icao24 == '000001' and horizon_s == 120")
    pd.testing.assert_frame_equal(early.set_index("issued_at").loc[at_s[:1]], second.loc[at_s[:1]], rtol=1e-7, atol=0.2)


@pytest.mark.parametrize(("altitude", "selected_ft", "until_s"), [(9000, 13_000, 120), (29_000, 33_000, 300)])
def test_a_climb_ends_at_the_selected_altitude(model, altitude, selected_ft, until_s):
    points = manoeuvre((115, 0, 2000), place=ELSEWHERE, altitude=altitude).assign(selected_altitude=selected_ft)

    predictions = model.predict(points)

    assert predictions["altitude"][predictions["horizon_s"] <= until_s].max() == pytest.approx(selected_ft, abs=1)


@pytest.mark.full
@pytest.mark.parametrize("table", [predict_trajectories, predict_paths])
def test_neither_partitions_nor_later_flights_change_a_prediction(latest, table):
    # The library turns over every two flights, and they overlap in time.
    forgetful = replace(latest, predictor=replace(latest.predictor, recent_points=240))
    points, cut = stream(14, every_min=1.5)[0], LATER + pd.Timedelta(minutes=25, seconds=2)

    def by_then(points, **options):
        rows = table(points, forgetful, **options).query("issued_at <= @cut", local_dict={"cut": cut})
        return rows.sort_values(["flight_id", "issued_at"], kind="stable", ignore_index=True)

    whole = by_then(points)

    for other in (
        by_then(points[points["timestamp"] <= cut]),
        by_then(points, ingest=IngestSettings(partition_points=1000)),
    ):
        pd.testing.assert_frame_equal(other, whole, rtol=1e-5, atol=0.2)
        assert metres_apart(other, whole).max() < 1


def test_the_library_keeps_the_training_flights_and_only_the_latest_others(model):
    points, starts = stream(12)
    learnt = model.predictor.library

    growing = GrowingLibrary(learnt, 240, 130)
    growing.add(clean_flights(points))
    library = growing.at(starts[-1].timestamp() + 3600)

    assert library.began_s[len(learnt.flight) :].tolist() == [start.timestamp() for start in starts[-4:]]


def test_bounds_grow_to_hold_misses_that_are_known_and_only_for_their_own_kind():
    misses, record = np.random.default_rng(0).uniform(0, 2, (20_000, 4)), TrackRecord(np.array([60.0]))
    kinds, known_s = pd.Categorical(["wild"] * len(misses)), np.full(len(misses), NOON.timestamp() + 10)
    record.note(counted(kinds, known_s, np.zeros(len(misses), int), misses))
    asked = {"issued_at": NOON + pd.to_timedelta([4, 5, 5], "min"), "horizon_s": 60, KIND: ["wild", "wild", "calm"]}

    rows = record.rescaled(pd.DataFrame(asked | dict.fromkeys(BOUNDS, 100.0)))

    # Nine tenths of the misses are within 1.8 bounds.
    np.testing.assert_allclose(rows[BOUNDS].T, np.tile([100, 180, 100], (4, 1)), rtol=0.02)


def test_hindsight_selects_the_level_that_a_climb_ends_at_or_a_step_on_the_way():
    legs = (120, 0), (300, 0, 1200), (120, 0)
    points = pd.concat(manoeuvre(*legs, icao24=f"{at:06x}", callsign=f"T{at}", place=(at, 0)) for at in range(20))

    shown = with_hindsight(clean_flights(points), np.random.default_rng(0)).dropna(subset="selected_altitude")

    seconds, selected = (shown["timestamp"] - NOON).dt.total_seconds(), shown["selected_altitude"]
    assert (set(selected[seconds < 80]), set(selected[seconds > 400])) == ({9000}, {15_000})
    climbing = seconds.between(120, 400)
    assert selected[climbing].between(shown["altitude"][climbing], 15_000).all()
    assert selected[climbing].nunique() > 2


@pytest.mark.parametrize(
    ("climb_fpm", "speed_kt", "selected_ft", "since_s", "counts"),
    [
        pytest.param(1200, 300, 25_000, 0, True, id="on its way"),
        pytest.param(1200, 300, 7000, 0, False, id="left behind"),
        pytest.param(0, 300, 4000, 0, False, id="never begun"),
        pytest.param(0, 300, 4000, 160, True, id="just selected"),
        pytest.param(-700, 140, 9000, 0, True, id="missed approach"),
    ],
)
def test_a_selected_altitude_counts_until_it_goes_unheeded(climb_fpm, speed_kt, selected_ft, since_s, counts):
    points = clean_flights(manoeuvre((240, 0, climb_fpm), speed_kt=speed_kt))
    is_selected = points["timestamp"] >= NOON + pd.Timedelta(seconds=since_s)
    points["selected_altitude"] = np.where(is_selected, selected_ft, 9000)

    aims = Aims.of(points, observe(Tracks.of(points), np.zeros(1, int), np.array([NOON.timestamp() + 180])))

    assert (aims.altitude_ft[0] == selected_ft) == counts


def on_final(airport, runway, ground_ft, start=NOON, rolls=False, **columns):
    """Down a three-degree slope at 140 kt, to 2 km from the threshold or to a roll along the runway."""
    end = runway_ends().set_index(["airport", "runway"]).loc[airport, runway]
    past_m = np.r_[np.arange(-14_000, -2000, 360.0)]
    if rolls:
        past_m = np.r_[np.arange(-14_000, 400, 360.0), 700, 1000, 1250, 1450, 1610, 1750]
    ones = np.ones(len(past_m))
    east, north, _ = Geod(ellps="WGS84").fwd(
        end["longitude"] * ones, end["latitude"] * ones, end["bearing_deg"] * ones, past_m
    )
    altitude = ground_ft + 0.172 * (300 - past_m).clip(0)
    points = {
        "timestamp": start + pd.to_timedelta(5 * np.arange(len(past_m)), "s"),
        "latitude": north,
        "longitude": east,
        "altitude": altitude,
        "groundspeed": np.gradient(past_m) / 5 * 3600 / 1852,
        "track": end["bearing_deg"],
        "vertical_rate": np.gradient(altitude) * 12,
    }
    return pd.DataFrame(points | {"icao24": "4ca001"} | columns), end


@pytest.mark.parametrize(("airport", "runway", "elevation_ft"), [("EIDW", "28L", 242), ("KDEN", "35L", 5434)])
def test_an_arrival_stops_on_its_runway_and_never_under_it(model, airport, runway, elevation_ft):
    points, end = on_final(airport, runway, elevation_ft)

    predictions, paths = model.predict(points), model.predict_paths(points)

    assert min(predictions["altitude"].min(), paths["altitude"].min()) == pytest.approx(elevation_ft, abs=5)
    last = predictions.iloc[-1]
    assert (last["landed"], last["groundspeed"]) == (True, 0)
    *_, rolled_m = Geod(ellps="WGS84").inv(end["longitude"], end["latitude"], last["longitude"], last["latitude"])
    assert 1000 < rolled_m <= end["length_m"]
    assert not predictions["landed"].iloc[:3].any()


@pytest.mark.parametrize(("offset_ft", "rolls"), [(-500, True), (600, True), (900, False)])
def test_earlier_landings_show_the_pressure_altitude_of_the_ground(model, offset_ft, rolls):
    starts = [NOON + pd.Timedelta(minutes=10 * at) for at in range(4)]
    landings = [
        on_final("EIDW", "28L", 242 + offset_ft, start, rolls, icao24=f"4ca00{at}")[0]
        for at, start in enumerate(starts)
    ]

    last = model.predict(pd.concat(landings)).query("icao24 == '4ca003'")

    assert last["altitude"].min() == pytest.approx(242 + offset_ft, abs=5 if rolls else 30)
    assert last["landed"].any()


@pytest.mark.parametrize("rolls", [True, False])
def test_the_first_arrivals_of_a_day_of_low_pressure_stay_above_the_runway(model, rolls):
    # At 980 hPa, the runway is at a pressure altitude of 1,142 ft.
    first, _ = on_final("EIDW", "28L", 1142, NOON, rolls)
    second, _ = on_final("EIDW", "28L", 1142, NOON + pd.Timedelta(minutes=10), rolls, icao24="4ca002")

    by_aircraft = model.predict(pd.concat([first, second])).groupby("icao24")

    assert by_aircraft["altitude"].min().to_numpy() == pytest.approx([1142, 1142], abs=60)
    assert by_aircraft["landed"].any().all()


def test_a_flight_high_above_a_runway_does_not_land_on_it(model):
    points, _ = on_final("EIDW", "28L", 4000)

    assert not model.predict(pd.concat([points, flight()]))["landed"].any()
