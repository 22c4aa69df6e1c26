"""The baselines and the similar flights, against geometry."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist

from airside.arrays import wrap_deg
from airside.flights import clean_flights
from airside.flights.geodesy import EARTH_RADIUS_M, unit_vectors
from airside.flights.tracks import TRACK, Tracks
from airside.prediction.ensemble.features import MIRRORS, network_inputs
from airside.prediction.ensemble.intent import Aims
from airside.prediction.moments import issue_times, observe, outcome
from airside.prediction.motion import after_motion, constant_turn, dead_reckoning, motion_between
from airside.prediction.predictor import is_familiar
from airside.prediction.similar.consulting import similar
from airside.prediction.similar.library import Library
from airside.prediction.similar.neighbours import Future
from airside.readers.flights.layouts import NUMBERS
from tests.support import NOON, flight, manoeuvre, metres_apart

HORIZONS = np.array([5.0, 60, 300])


def inputs_for(flights, moments, past):
    found = similar(
        Library.of(clean_flights(past)), moments, flights.iloc[moments.point], moments.issued_s, HORIZONS, 4
    )
    return network_inputs(moments, *found, Aims.of(flights, moments), HORIZONS)


@given(latitude=st.floats(-88, 88), longitude=st.sampled_from([-179.9, 5.0, 179.9]), track=st.floats(0, 360))
def test_dead_reckoning_follows_the_geodesic_anywhere(latitude, longitude, track):
    truth = flight(latitude, longitude, track, 300)
    start = truth[list(NUMBERS)].to_numpy()[:1].T

    motion = dead_reckoning(start, np.array([[300.0]]))

    end = after_motion(start, motion)
    assert metres_apart({"latitude": end[0].item(), "longitude": end[1].item()}, truth.iloc[-1]) < 10
    assert abs((end[4].item() - truth["track"].iloc[-1] + 180) % 360 - 180) < 0.05
    np.testing.assert_allclose(motion_between(start, end), motion, atol=1e-3)


def test_a_standard_rate_turn_reverses_in_a_minute_and_closes_in_two():
    start = np.array([[45.0], [5], [9000], [250], [0], [0]])

    motion = constant_turn(start, np.array([[60.0, 120]]), np.array([3.0]))

    diameter_m = 250 * 1852 / 3600 * 120 / np.pi
    np.testing.assert_allclose(motion[0, :, :2], [[0, diameter_m], [0, 0]], atol=1e-6)


def moments_of(points):
    flights = clean_flights(points)
    tracks = Tracks.of(flights)
    return flights, tracks, observe(tracks, *issue_times(tracks, 60, 130))


def test_no_horizon_is_scored_below_the_sampling_step_or_past_the_track():
    _, tracks, moments = moments_of(flight(step_s=10))

    known = np.isfinite(outcome(tracks, moments, HORIZONS)[..., 0]).sum(axis=0)

    assert (len(moments), known.tolist()) == (10, [0, 9, 5])


def test_only_flights_that_had_ended_are_similar_and_they_show_their_future():
    past = flight(icao24="past", altitude=35_000 + 50.0 * np.arange(121), vertical_rate=600.0)
    flights, _, moments = moments_of(flight(start=NOON + pd.Timedelta(minutes=7)))

    inputs = inputs_for(flights, moments, past)

    # The past flight ends at 12:10, and ours is predicted from 12:08.
    assert is_familiar(inputs).tolist()[:5] == [False, False, False, True, True]
    assert inputs.future[3, 0, 1, Future.HEIGHT_FT] * (15 + 4 * 60) == pytest.approx(600, abs=1)


def test_the_search_for_similar_flights_finds_what_comparing_every_point_finds():
    rng = np.random.default_rng(0)
    places = rng.uniform([44.95, 4.95, -40], [45.05, 5.05, 40], (60, 3))
    flights = [
        flight(north, east, track % 360, 120, speed_kt=200, icao24=f"{at:06x}")
        for at, (north, east, track) in enumerate(places)
    ]
    library, later_s = Library.of(clean_flights(pd.concat(flights))), np.full(20, 2e9)
    asked = np.c_[rng.uniform([44.98, 4.98], [45.02, 5.02], (20, 2)), np.tile([35_000, 200, 0, 0], (20, 1))]
    asked[:, 4] = rng.uniform(-30, 30, 20) % 360

    _, found, _ = library.nearest(asked, np.zeros(20, int), later_s, later_s, 5)

    apart_m = EARTH_RADIUS_M * cdist(unit_vectors(asked[:, 0], asked[:, 1]), library.states[:, :3])
    unlike = (apart_m / 3000) ** 2 + (wrap_deg(asked[:, 4:5] - library.states[:, TRACK]) / 15) ** 2
    assert found.tolist() == np.minimum.reduceat(unlike, library.bounds[:-1], axis=1).argsort()[:, :5].tolist()


def test_the_features_of_flights_seen_in_a_mirror_have_the_signs_that_their_tables_give():
    def features(side):
        """With the equator as the mirror."""
        legs = [(100, 0), (40, 1.0 * side, -600), (100, 0, -600), (30, -2.0 * side), (200, 0)]
        past = manoeuvre((20, 0.2 * side), *legs, place=(0.004 * side, 0), icao24="past", speed_kt=240, altitude=9500)
        ours = manoeuvre(*legs, place=(0, 0), start=NOON + pd.Timedelta(minutes=20), selected_altitude=7000.0)
        flights, _, moments = moments_of(ours.assign(selected_heading=ours["track"].shift(-3)))
        return inputs_for(flights, moments, past)

    for right, left, signs in zip(features(1), features(-1), MIRRORS, strict=True):
        np.testing.assert_allclose(left, right * signs, atol=1e-3)
        # A sign is tested only where its feature is not 0.
        is_untested = (np.abs(right).reshape(-1, len(signs)).max(axis=0) <= 0.01) & (signs < 0)
        # No two airports mirror each other, which leaves the four features of the destination.
        assert is_untested.sum() <= (4 if right.ndim == 2 else 0)
