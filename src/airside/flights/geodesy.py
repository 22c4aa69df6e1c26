"""Positions as unit vectors from the Earth's centre, which have no trouble at the poles or the antimeridian.

Steps between near points use the WGS 84 radii of curvature, so they are true metres at any latitude.
The compiled functions take one point; `offsets` and `moved` take arrays.
"""

import numba
import numpy as np

from airside.arrays import Floats

EARTH_RADIUS_M = 6_371_000.0
_SEMI_MAJOR_M = 6_378_137.0
_ECCENTRICITY_SQ = 0.00669437999014
Vector = tuple[float, float, float]


@numba.njit(cache=True, nogil=True, inline="always")
def unit_vector(latitude: float, longitude: float) -> Vector:
    phi, lam = np.radians(latitude), np.radians(longitude)
    return np.cos(phi) * np.cos(lam), np.cos(phi) * np.sin(lam), np.sin(phi)


@numba.njit(cache=True, nogil=True, inline="always")
def degrees_of(x: float, y: float, z: float) -> tuple[float, float]:
    """Latitude and longitude of a vector of any length."""
    return np.degrees(np.arctan2(z, np.sqrt(x * x + y * y))), np.degrees(np.arctan2(y, x))


@numba.njit(cache=True, nogil=True, inline="always")
def _radii_m(sin_latitude: float) -> tuple[float, float]:
    """Of curvature towards the east and towards the north."""
    shrink = 1 - _ECCENTRICITY_SQ * sin_latitude**2
    east = _SEMI_MAJOR_M / np.sqrt(shrink)
    return east, east * (1 - _ECCENTRICITY_SQ) / shrink


@numba.njit(cache=True, nogil=True, inline="always")
def east_north_m(origin: Vector, point: Vector) -> tuple[float, float]:
    """Where a point lies on the plane that touches the Earth at the origin."""
    x, y, z = origin
    cos_latitude = max(np.sqrt(x * x + y * y), 1e-12)
    east = (x * point[1] - y * point[0]) / cos_latitude
    north = cos_latitude * point[2] - z * (x * point[0] + y * point[1]) / cos_latitude
    # The far side of the Earth would otherwise fold back onto the origin.
    if x * point[0] + y * point[1] + z * point[2] < 0:
        return 2 * EARTH_RADIUS_M, 0.0
    east_radius_m, north_radius_m = _radii_m(z)
    return east * east_radius_m, north * north_radius_m


@numba.njit(cache=True, nogil=True, inline="always")
def displaced(origin: Vector, east_m: float, north_m: float) -> Vector:
    """The inverse of `east_north_m`. A straight line on the plane is a great circle."""
    x, y, z = origin
    cos_latitude = max(np.sqrt(x * x + y * y), 1e-12)
    east_radius_m, north_radius_m = _radii_m(z)
    east, north = east_m / east_radius_m, north_m / north_radius_m
    up = np.sqrt(max(1 - east**2 - north**2, 0.0))
    return (
        up * x - (east * y + north * z * x) / cos_latitude,
        up * y + (east * x - north * z * y) / cos_latitude,
        up * z + north * cos_latitude,
    )


@numba.njit(cache=True, nogil=True, inline="always")
def turn_deg(from_deg: float, to_deg: float) -> float:
    """The shorter turn, positive to the right."""
    turn = to_deg - from_deg
    return turn - 360 * np.floor((turn + 180) / 360)  # several times quicker than the remainder


@numba.njit(cache=True, nogil=True)
def offsets(latitude: Floats, longitude: Floats, to_latitude: Floats, to_longitude: Floats) -> Floats:
    """Metres from each point to another, as (east or north, point)."""
    result = np.empty((2, len(latitude)))
    for at in range(len(latitude)):
        origin, point = unit_vector(latitude[at], longitude[at]), unit_vector(to_latitude[at], to_longitude[at])
        result[0, at], result[1, at] = east_north_m(origin, point)
    return result


@numba.njit(cache=True, nogil=True)
def moved(latitude: Floats, longitude: Floats, east_m: Floats, north_m: Floats) -> Floats:
    """The points so many metres away, as (latitude or longitude, point)."""
    result = np.empty((2, len(latitude)))
    for at in range(len(latitude)):
        x, y, z = displaced(unit_vector(latitude[at], longitude[at]), east_m[at], north_m[at])
        result[0, at], result[1, at] = degrees_of(x, y, z)
    return result


@numba.njit(cache=True, nogil=True)
def unit_vectors(latitude: Floats, longitude: Floats) -> Floats:
    """As (point, axis)."""
    vectors = np.empty((len(latitude), 3))
    for at in range(len(latitude)):
        vectors[at, 0], vectors[at, 1], vectors[at, 2] = unit_vector(latitude[at], longitude[at])
    return vectors


def distances_m(latitude: Floats, longitude: Floats, to_latitude: Floats, to_longitude: Floats) -> Floats:
    """Along the great circle, for points that may be far apart."""
    chords = np.linalg.norm(unit_vectors(latitude, longitude) - unit_vectors(to_latitude, to_longitude), axis=1)
    return 2 * EARTH_RADIUS_M * np.arcsin((chords / 2).clip(max=1))


@numba.njit(cache=True, nogil=True)
def surface_points_m(latitude: Floats, longitude: Floats) -> Floats:
    """On the WGS 84 ellipsoid, from the Earth's centre, as (point, axis)."""
    points = unit_vectors(latitude, longitude)
    for at in range(len(points)):
        radius_m = _radii_m(points[at, 2])[0]
        for axis in range(3):
            points[at, axis] *= radius_m
        points[at, 2] *= 1 - _ECCENTRICITY_SQ
    return points


def surface_degrees(points_m: Floats) -> tuple[Floats, Floats]:
    """The inverse of `surface_points_m`."""
    x, y, z = points_m.T
    return np.degrees(np.arctan2(z, (1 - _ECCENTRICITY_SQ) * np.hypot(x, y))), np.degrees(np.arctan2(y, x))


def directions(latitude: Floats, longitude: Floats, bearing_deg: Floats) -> Floats:
    """Level unit vectors in the frame of `surface_points_m`."""
    phi, lam, bearing = np.radians([latitude, longitude, bearing_deg])
    east, north = np.sin(bearing), np.cos(bearing)
    inward = north * np.sin(phi)
    return np.column_stack(
        [-east * np.sin(lam) - inward * np.cos(lam), east * np.cos(lam) - inward * np.sin(lam), north * np.cos(phi)]
    )
