import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pyproj import Geod

from airside.conflict.minima import Minima
from airside.conflict.pairs.geometry import closest, entry_time
from airside.conflict.pairs.outcomes import Outcome, outcomes
from airside.conflict.pairs.screening import screen
from airside.conflict.pairs.states import States, state_table
from airside.conflict.pairs.zones import Zones
from airside.conflict.settings import Envelope, Zone
from airside.flights import clean_flights
from airside.readers import read_flights
from tests.support import NOON, flight

MINIMA = Minima()
vectors = st.tuples(*[st.floats(-4, 4).map(lambda value: round(value, 3))] * 4)


@given(vectors, vectors, st.booleans())
def test_closest_approach_and_entry_agree_with_stepping_through_time(gap, rate, is_round):
    times = np.linspace(0, 2, 4001)
    path = np.array(gap) + times[:, None] * rate
    level, upright = np.linalg.norm(path[:, :3], axis=1), np.abs(path[:, 3])
    distance = np.hypot(level, upright) if is_round else np.maximum(level, upright)

    assert closest(gap, rate, 2.0, is_round)[0] == pytest.approx(distance.min(), abs=0.003)
    if distance.min() < 0.99:
        assert entry_time(gap, rate, is_round) == pytest.approx(times[(distance < 1).argmax()], abs=0.001)


@pytest.mark.parametrize("place", [(0, 180), (60, 10), (89.8, 0), (-45, -70)])
def test_screening_keeps_the_pairs_in_reach_by_geodesic_distance_anywhere(place):
    rng, count = np.random.default_rng(1), 150
    east, north, _ = Geod(ellps="WGS84").fwd(
        [place[1]] * count, [place[0]] * count, rng.uniform(0, 360, count), rng.uniform(0, 2e5, count)
    )
    snapshot = pd.DataFrame({"latitude": north, "longitude": east, "altitude": 30_000.0, "vertical_rate": 0.0})
    snapshot = snapshot.assign(groundspeed=rng.uniform(150, 600, count), track=rng.uniform(0, 360, count))
    a, b = np.triu_indices(count, 1)
    one, other = snapshot.iloc[a], snapshot.iloc[b]
    apart_nm = (
        Geod(ellps="WGS84").inv(one["longitude"], one["latitude"], other["longitude"], other["latitude"])[2] / 1852
    )
    spare_nm = 5 + (one["groundspeed"].array + other["groundspeed"].array) / 30 - apart_nm

    kept = set(map(frozenset, screen(Zones(States.of(snapshot), MINIMA, 120), Envelope(speed_gain_kt=0)).tolist()))

    is_kept = np.array([frozenset(pair) in kept for pair in zip(a, b, strict=True)])
    assert is_kept[spare_nm > 0].all()
    assert not is_kept[spare_nm < -0.01].any()


def test_screening_drops_no_conflict_of_real_flights_shifted_in_time():
    states = States.of(state_table(clean_flights(read_flights("sample:quickstart")), 10, 130))
    tick = states.tick % 400
    rows = pd.DataFrame({"tick": tick, "row": np.arange(len(tick)), "aircraft": states.aircraft})[states.is_known]
    every = (
        rows.merge(rows, on="tick").query("row_x < row_y and aircraft_x != aircraft_y")[["row_x", "row_y"]].to_numpy()
    )
    conflicts = every[np.isfinite(outcomes(Zones(states, MINIMA, 120), every, 10, loss_only=True)[:, Outcome.LOST_S])]

    kept = np.sort(screen(Zones(states, MINIMA, 120), Envelope(), tick=tick), axis=1)

    dropped = conflicts[~np.isin(conflicts @ [2**20, 1], kept @ [2**20, 1])]
    # Shifting can lay one flight on another, and that is one aircraft seen twice.
    assert (np.linalg.norm(np.diff(states.place[dropped, :3], axis=1), axis=2) < 750).all()
    assert len(conflicts) > 1000
    assert len(kept) < len(every) / 2


def test_a_loss_between_two_samples_is_a_conflict():
    ellipsoid = Minima(Zone(shape="ellipsoid"))
    # They meet at 135 s, and their points of 120 s and 180 s are 7 and 21 km apart.
    pair = [flight(0, 0, 90, step_s=60), flight(0, 2 * 135 * 231.5 / 111_319.5, 270, step_s=60, icao24="bbbbbb")]
    states = States.of(state_table(clean_flights(pd.concat(pair)), 10, 130))
    at_a_minute = np.flatnonzero(states.tick == (NOON.timestamp() + 60) // 10)[None]

    assert outcomes(Zones(states, ellipsoid, 120), at_a_minute, 10)[0, Outcome.LOST_S] == pytest.approx(
        75 - 1000 / 463, abs=0.1
    )
