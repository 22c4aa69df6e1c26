from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from airside.flights import clean_flights
from airside.flights.point_arrays import Points
from airside.holding import detect_holdings
from airside.holding.detection.network import judge_windows
from airside.holding.detection.scores import score_detections
from airside.holding.simulator import simulate_airport
from airside.readers import read_flights
from tests.support import NOON, manoeuvre, real

STRAIGHT, LEG, HALF = (400, 0), (60, 0), (60, 3)
LAP = [HALF, LEG, HALF, LEG]
SCHIPHOL = (52.3086, 4.7639)


def spans(found):
    return np.array([(found[edge] - NOON).dt.total_seconds() for edge in ("start", "stop")]).T


@pytest.mark.parametrize("step_s", [1, 5, 20, 60])
@pytest.mark.parametrize("hand", [1, -1])
def test_a_racetrack_runs_from_its_first_turn_to_its_last(step_s, hand):
    laps = [(seconds, hand * rate) for seconds, rate in LAP * 3]

    found = detect_holdings(manoeuvre(STRAIGHT, *laps, STRAIGHT, step_s=step_s))

    assert found["kind"].tolist() == ["pattern"]
    assert spans(found)[0] == pytest.approx([400, 400 + 3 * 240 - 60], abs=max(8, step_s / 2))


@pytest.mark.parametrize("step_s", [1, 10, 60])
@pytest.mark.parametrize("wind_kt", [(0, 0), (35, -30)])
@pytest.mark.parametrize("place", [(50, -20), (0, 179.55)])
def test_an_orbit_is_found_in_wind_and_across_the_antimeridian(step_s, wind_kt, place):
    found = detect_holdings(manoeuvre(STRAIGHT, (180, 2), STRAIGHT, step_s=step_s, wind_kt=wind_kt, place=place))

    assert found["kind"].tolist() == ["orbit"]
    assert np.diff(spans(found))[0] == pytest.approx(180, rel=0.1)


# Each starts over the fix and ends over it, heading as the laps do there. The radius of turn is 19 s of flying.
ENTRIES = {
    "teardrop": [(10, -3), (66, 0), (70, 3), (76, 0)],
    "parallel": [(70, 0), (70, -3), (70, 0)],
}


@pytest.mark.parametrize("step_s", [1, 10, 60])
@pytest.mark.parametrize("entry", ENTRIES)
def test_an_entry_counts_from_the_fix(entry, step_s):
    found = detect_holdings(manoeuvre(STRAIGHT, *ENTRIES[entry], *LAP * 2, STRAIGHT, step_s=step_s))

    entry_s = sum(seconds for seconds, _ in ENTRIES[entry])
    assert spans(found) == pytest.approx(np.array([[400, 400 + entry_s + 2 * 240 - 60]]), abs=max(15, step_s / 2))


@pytest.mark.parametrize("step_s", [1, 10, 60])
@pytest.mark.parametrize("laps", [1, 2])
@pytest.mark.parametrize("leg_s", [200, 300])
def test_long_legs_in_a_gale_count_in_full(leg_s, laps, step_s):
    # Timed so that a wind of 55 kt along the legs brings each lap back to the fix.
    outbound_s, inbound_s = round(leg_s + 0.25 * (leg_s + 60)), round(leg_s - 0.25 * (leg_s + 60))
    legs = [HALF, (outbound_s, 0), HALF, (inbound_s, 0)] * laps

    found = detect_holdings(manoeuvre(STRAIGHT, *legs, STRAIGHT, step_s=step_s, wind_kt=(55, 0)))

    stop_s = 400 + laps * (2 * leg_s + 120) - inbound_s
    assert spans(found) == pytest.approx(np.array([[400, stop_s]]), abs=max(15, step_s / 2))


@pytest.mark.parametrize("step_s", [5, 60])
@pytest.mark.parametrize(
    ("speed_kt", "turn_s", "altitude"),
    [(100, 60, 4000), (220, 150, 9000), (420, 200, 35_000)],
    ids=["light", "shallow", "high"],
)
def test_one_lap_is_found_at_any_speed_and_bank(speed_kt, turn_s, altitude, step_s):
    lap = [(turn_s, 180 / turn_s), (90, 0)] * 2

    found = detect_holdings(manoeuvre(STRAIGHT, *lap, STRAIGHT, speed_kt=speed_kt, altitude=altitude, step_s=step_s))

    assert spans(found) == pytest.approx(np.array([[400, 490 + 2 * turn_s]]), abs=max(10, step_s / 2))


CIRCUIT = [
    (40, 0, 900),
    (30, -3, 800),
    (20, 0),
    (30, -3),
    (130, 0),
    (30, -3, -500),
    (20, 0, -500),
    (30, -3, -500),
    (60, 0, -330),
    (30, 0),
]
NOT_HOLDINGS = {
    "through north": manoeuvre((200, 0), (32, -3), (10, 1.2), STRAIGHT),
    "procedure turn": manoeuvre(STRAIGHT, (15, 3), (75, 0), (60, -3), (45, 0), (15, -3), STRAIGHT),
    "80/260 turn": manoeuvre(STRAIGHT, (27, 3), (87, -3), STRAIGHT),
    "dog-legs": manoeuvre(STRAIGHT, HALF, (120, 0), (60, -3), (120, 0), HALF, STRAIGHT),
    "box of vectors": manoeuvre(STRAIGHT, *[(30, 3), (80, 0)] * 4, STRAIGHT),
    "triangle of vectors": manoeuvre(STRAIGHT, *[(40, 3), (100, 0)] * 3, STRAIGHT),
    "the long way round": manoeuvre(STRAIGHT, (90, 3), STRAIGHT),
    "spiral climb": manoeuvre(STRAIGHT, (360, 2, 1500), STRAIGHT),
    "touch and go": manoeuvre(*CIRCUIT * 4, speed_kt=110, altitude=0, place=SCHIPHOL),
    "join overhead and land": manoeuvre(
        (200, 0),
        HALF,
        (150, 0, -600),
        (60, 3, -700),
        (150, 0, -700),
        speed_kt=160,
        altitude=4000,
        place=(52.3086, 4.52),
    ),
    "taxiing fast": manoeuvre(STRAIGHT, *LAP * 2, STRAIGHT, speed_kt=50, altitude=0, place=(52.3086, 4.62)),
    "frozen": manoeuvre(STRAIGHT, *LAP * 2, STRAIGHT).assign(latitude=50.0, longitude=-20.0),
}


@pytest.mark.parametrize("name", NOT_HOLDINGS)
def test_other_turning_is_no_holding(name):
    assert detect_holdings(NOT_HOLDINGS[name]).empty


def test_forty_hours_in_a_racetrack_are_one_holding_of_600_laps():
    (holding,) = detect_holdings(manoeuvre(STRAIGHT, *LAP * 600, STRAIGHT)).itertuples()

    # The slow first seconds of each turn are not counted.
    assert holding.laps == pytest.approx(600, rel=0.02)
    assert (holding.stop - holding.start).total_seconds() == pytest.approx(600 * 240 - 60, abs=10)


def test_orbits_one_way_and_then_the_other_are_one_holding():
    assert spans(detect_holdings(manoeuvre(STRAIGHT, (150, 2.4), (150, -2.4), STRAIGHT))) == pytest.approx(
        np.array([[400, 700]]), abs=10
    )


def test_one_lap_at_the_approach_fix_is_a_holding():
    legs = [(200, 0), HALF, (60, 0, -500), HALF, (110, 0), (210, 0, -700)]

    assert len(detect_holdings(manoeuvre(*legs, speed_kt=160, altitude=3000, place=(52.3086, 4.195)))) == 1


def test_jumps_in_the_positions_at_toulouse_are_no_orbits():
    assert detect_holdings(read_flights(real("adsb/toulouse_arrivals"))).empty


def test_a_gap_in_reception_does_not_split_a_holding_but_a_leg_between_stacks_does():
    points = manoeuvre(STRAIGHT, *LAP * 5, STRAIGHT, *LAP, STRAIGHT)

    found = detect_holdings(points.drop(index=range(170, 215)))

    assert spans(found) == pytest.approx(np.array([[400, 1540], [2000, 2180]]), abs=10)


@pytest.mark.parametrize("step_s", [pytest.param(1, marks=pytest.mark.full), 10, 60])
def test_simulated_holdings_are_found_with_their_durations(step_s):
    airport = simulate_airport(days=8, step_s=step_s)

    scores = score_detections(detect_holdings(airport.points), airport.holdings)

    assert scores["f1"] >= 0.97
    assert scores["orbit_recall"] >= 0.95
    assert scores["duration_error"] <= 0.05
    assert scores["duration_ratio"] == pytest.approx(1, abs=0.05)


def test_the_batched_network_flags_the_windows_that_traffics_own_does():
    from traffic.algorithms.navigation.holding_pattern import MLHoldingDetection
    from traffic.core import Flight

    flights = clean_flights(simulate_airport(days=1, step_s=5, seed=3).points.head(8000))
    points, theirs = Points.of(flights), MLHoldingDetection()
    first, last, ours = judge_windows(points.seconds, points.track, points.bounds)
    columns = flights[["timestamp", "track"]]
    # A step as long as the window makes traffic judge that one window alone.
    theirs.step = "6 min"
    flags = [
        next(theirs.apply(Flight(columns[begin : end + 1])), False) is not False
        for begin, end in zip(first, last, strict=True)
    ]
    starts = [window.start for window in Flight(columns[: points.bounds[1]]).sliding_windows("6 min", "2 min")]

    assert sum(flags) > 15
    assert (ours == flags).mean() >= 0.99
    assert flights["timestamp"][first[:5]].tolist() == starts[:5]


def test_real_flights_of_the_traffic_wheel():
    found, windows = (detect_holdings(read_flights("sample:belevingsvlucht"), each) for each in ("combined", "network"))
    en_route = clean_flights(read_flights("sample:switzerland"))

    assert len(found) == len(windows) == 1
    # Its teardrop entry starts over the fix, before the network's first window.
    assert found["start"][0] < windows["start"][0] < found["stop"][0] < windows["stop"][0]
    assert detect_holdings(en_route)["flight_id"].nunique() <= 0.01 * en_route["flight_id"].nunique()


def test_hong_kong_holds_in_its_stacks_and_never_on_the_ground():
    points = read_flights(real("adsb/hongkong_arrivals"))

    found = detect_holdings(points)

    during = found.merge(points.astype({"icao24": "string"}), on="icao24").query("start <= timestamp <= stop")
    assert 50 <= found["flight_id"].nunique() <= 56  # 54 turn a full circle in all, by the data's notes
    assert ((found["stop"] - found["start"]).dt.total_seconds() / found["laps"] > 450).sum() >= 6  # legs of 20 NM
    assert during["altitude"].min() > 3000


def test_heathrow_matches_the_model_labelled_intervals():
    labels = pd.read_csv(Path(__file__).with_name("heathrow_holdings.csv"), comment="#", index_col="callsign")

    found = detect_holdings(read_flights(real("adsb/heathrow"))).set_index("callsign")

    assert sorted(found.index) == sorted(labels.index)
    off_s = pd.concat(
        [found[edge] - pd.to_datetime("2017-08-02 " + labels[edge], utc=True) for edge in ("start", "stop")], axis=1
    )
    # A jump in BAW82's recorded position makes its holding run on into the vectors.
    # BAW485's label takes in the last inbound leg, as far as the small turn by which it leaves.
    assert set(off_s.index[off_s.abs().max(axis=1) > pd.Timedelta(seconds=40)]) <= {"BAW82", "BAW485"}
    assert found["kind"].to_dict() == labels["kind"].to_dict()
