"""Views and cubes, against pyproj's geodesics and the paper's thresholds."""

import numpy as np
import pandas as pd
import pytest
from pyproj import Geod

from airside.readers.echo_tops.files import read_echo_tops
from airside.weather.cubes import as_cubes, views_ahead
from airside.weather.settings import CubeSettings
from airside.weather.severity import severity_of_flights, severity_of_views
from tests.weather.made import NOON_S, storm, tops_file


def view_from(tops, track=0.0, seconds=NOON_S, latitude=45.0, longitude=5.0):
    return views_ahead(tops, *np.array([[seconds], [latitude], [longitude], [track]]), 4000.0)[0]


@pytest.mark.parametrize("track", [0.0, 77.0, 200.0, 315.0])
def test_a_storm_ahead_and_to_the_right_is_there_on_any_track(tmp_path, track):
    longitude, latitude, _ = Geod(ellps="WGS84").fwd(5, 45, track + np.degrees(np.arctan2(3, 10)), np.hypot(1e5, 3e4))
    tops = read_echo_tops(tops_file(tmp_path / "a.nc", storm(latitude, longitude, 12)))

    view = view_from(tops, track)

    centre_km = [4 * np.average(cells + 0.5, weights=view) for cells in np.indices(view.shape)]
    assert centre_km == pytest.approx([100, 64 + 30], abs=1)


def test_a_later_frame_is_never_seen(tmp_path):
    tops = read_echo_tops(tops_file(tmp_path / "a.nc", np.array([1000.0, 2000])[:, None, None], [0, 5]))

    seen = [view_from(tops, seconds=NOON_S + later_s).max() for later_s in (-1, 0, 299, 300, 5000)]

    np.testing.assert_array_equal(seen, [np.nan, 1000, 1000, 2000, np.nan])


def test_what_lies_off_the_grid_is_unknown(tmp_path):
    tops = read_echo_tops(tops_file(tmp_path / "a.nc", 0.0))

    at_the_edge, far_off = view_from(tops, latitude=47.4), view_from(tops, latitude=-45.0, longitude=-175.0)

    # The grid ends 0.58° or 64 km to the north.
    assert (at_the_edge[:15] == 0).all()
    assert np.isnan(at_the_edge[17:]).all()
    assert np.isnan(far_off).all()
    assert severity_of_views(np.stack([at_the_edge, far_off]), CubeSettings()).tolist() == ["no_data"] * 2


def test_a_cube_holds_the_tops_above_three_layers():
    views = np.full((3, 32, 32), np.array([38_000, 0, np.nan])[:, None, None])

    cubes = as_cubes(views, np.array([35_000.0, 2000, 35_000]), 5000)

    assert cubes.shape == (3, 32, 32, 3)
    np.testing.assert_array_equal(cubes[:, 7, 9], [[8000, 3000, 0], [0, 0, 0], [np.nan] * 3])


@pytest.mark.parametrize(
    ("top_ft", "cells", "rest", "expected"),
    [
        (25_000, 82, 0, "severe"),  # a mean of 2,002 ft
        (25_000, 81, 0, "normal"),
        (24_000, 1024, 0, "normal"),
        (25_000, 82, np.nan, "severe"),
        (25_000, 81, np.nan, "no_data"),
    ],
)
def test_severe_takes_both_thresholds(top_ft, cells, rest, expected):
    view = np.where(np.arange(1024) < cells, top_ft, rest).reshape(1, 32, 32)

    assert severity_of_views(view, CubeSettings()).tolist() == [expected]


def test_a_flight_is_severe_after_two_minutes_and_normal_only_if_it_was_seen():
    views = {"a": ["severe"] * 2 + ["no_data"] * 8, "b": ["severe"] + ["normal"] * 9, "c": ["normal", "no_data"]}
    severity = pd.Series(views).explode()

    by_flight = severity_of_flights(severity.index.to_series(), severity, 60)

    assert by_flight.to_dict() == {"a": "severe", "b": "normal", "c": "no_data"}
