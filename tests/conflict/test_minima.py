import json

import numpy as np
import pytest

from airside.conflict.minima import Minima
from airside.conflict.settings import Zone
from airside.errors import AirsideError
from airside.readers.airspace import read_airspace

HEATHROW = 51.4706, -0.4619


def at(minima, north_nm=0.0, altitude=10_000.0):
    place = HEATHROW[0] + north_nm / 60, HEATHROW[1], altitude
    return tuple(float(each[0]) for each in minima.at(*np.array([place], float).T))


def airspace(tmp_path, *volumes):
    """Each volume is the half-width in degrees of a square around Heathrow, and its properties."""
    corners = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1), (-1, -1)])
    features = [
        {
            "geometry": {"type": "Polygon", "coordinates": [(HEATHROW[::-1] + corners * half).tolist()]},
            "properties": its,
        }
        for half, its in volumes
    ]
    (path := tmp_path / "airspace.geojson").write_text(json.dumps({"features": features}), encoding="utf-8")
    return read_airspace(path)


@pytest.mark.parametrize(
    ("north_nm", "altitude", "expected"),
    [(39, 19_000, (3, 1000)), (41, 19_000, (5, 1000)), (0, 20_000, (5, 1000)), (0, 43_000, (5, 2000))],
)
def test_the_standard_minima_go_by_place_and_level(north_nm, altitude, expected):
    assert at(Minima(airports=("EGLL",)), north_nm, altitude) == expected


def test_an_airport_without_traffic_has_no_terminal_area():
    assert at(Minima(airports=("LFPG",))) == (5, 1000)


@pytest.mark.parametrize(
    ("levels", "minimum_ft"), [((400, 410), 1000), ((410, 420), 2000), ((430, 440), 2000), ((400, 415), 1000)]
)
def test_a_pair_needs_2000_ft_only_above_fl410(levels, minimum_ft):
    a, b = (np.array([[0.0], [0.0], [100.0 * level]]) for level in levels)

    assert Minima().between(a, b)[1].tolist() == [minimum_ft]


def test_a_stated_minimum_applies_everywhere():
    minima = Minima(Zone(radius_nm=5, height_ft=1000), ("EGLL",))

    assert at(minima) == at(minima, altitude=45_000) == (5, 1000)
    assert "5 NM everywhere" in " ".join(minima.assumed())


def test_polygons_go_first_and_the_smallest_of_them(tmp_path):
    small, large = {"minimum_nm": 2.5, "ceiling_ft": "FL60"}, {"minimum_nm": 10, "minimum_ft": 2000, "floor_ft": 3000}
    minima = Minima(airports=("EGLL",), airspace=airspace(tmp_path, (0.2, small), (1, large)))

    assert [at(minima, 0, 5000), at(minima, 0, 6000), at(minima, 20, 2000)] == [(2.5, 2000), (10, 2000), (3, 1000)]
    assert minima.largest == (10, 2000)


@pytest.mark.parametrize(
    ("properties", "cause"),
    [
        ({}, "gives no minimum"),
        ({"minimum_nm": "wide"}, "no number"),
        ({"minimum_nm": 5556}, "at most 30"),
        ({"minimum_nm": 3, "ceiling": 9000}, "no ceiling_ft"),
        ({"minimum_nm": 3, "floor_ft": 9000, "ceiling_ft": 5000}, "above its ceiling"),
    ],
)
def test_a_faulty_polygon_is_refused_by_file_and_cause(tmp_path, properties, cause):
    with pytest.raises(AirsideError, match=rf"airspace\.geojson.*{cause}"):
        airspace(tmp_path, (1, properties))


@pytest.mark.parametrize(("west", "east", "expected"), [(175, -175, [10, 10, 5]), (-180, 180, [10, 10, 10])])
def test_a_polygon_goes_the_short_way_across_the_antimeridian(tmp_path, west, east, expected):
    ring = [[west, 0], [east, 0], [east, 20], [west, 20], [west, 0]]
    feature = {"geometry": {"type": "Polygon", "coordinates": [ring]}, "properties": {"minimum_nm": 10}}
    (path := tmp_path / "airspace.geojson").write_text(json.dumps(feature), encoding="utf-8")

    nm, _ = Minima(airspace=read_airspace(path)).at(np.full(3, 10.0), np.array([179.0, -179, 0]), np.full(3, 30_000.0))

    assert nm.tolist() == expected
