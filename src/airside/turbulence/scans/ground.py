"""Put sectors on the ground."""

from dataclasses import replace

import numpy as np
from pyproj import Geod

from airside.arrays import Floats
from airside.flights.geodesy import EARTH_RADIUS_M
from airside.readers.scans.rays import Rays
from airside.readers.site import Site

WGS84 = Geod(ellps="WGS84")


def at_site(rays: Rays, site: Site) -> Rays:
    """Turn azimuths to true north, unless the file has done so, and take the site's position over the file's."""
    if not rays.azimuth_is_corrected:
        rays = replace(rays, azimuth_deg=(rays.azimuth_deg + site.azimuth_offset_deg) % 360)
    if site.latitude is not None:
        rays = replace(rays, latitude=site.latitude, longitude=site.longitude)
    return rays if site.altitude_m is None else replace(rays, altitude_m=site.altitude_m)


def beam_height_m(range_m: Floats, elevation_deg: Floats | float) -> Floats:
    """Height above the LiDAR's level, which the Earth curves away from."""
    elevation = np.radians(elevation_deg)
    return range_m * np.sin(elevation) + (range_m * np.cos(elevation)) ** 2 / (2 * EARTH_RADIUS_M)


def positions(
    latitude: float | None, longitude: float | None, azimuth_deg: Floats, ground_range_m: Floats
) -> tuple[Floats, Floats]:
    """Latitude and longitude at these true bearings and distances. NaN if the origin is unknown."""
    if latitude is None or longitude is None:
        return np.full(len(azimuth_deg), np.nan), np.full(len(azimuth_deg), np.nan)
    ones = np.ones(len(azimuth_deg))
    east, north, _ = WGS84.fwd(longitude * ones, latitude * ones, azimuth_deg, ground_range_m)
    return north, east


def bearings(latitude: float, longitude: float, to_latitude: Floats, to_longitude: Floats) -> tuple[Floats, Floats]:
    """True bearing and distance in metres from one point to many."""
    ones = np.ones(len(to_latitude))
    bearing_deg, _, distance_m = WGS84.inv(longitude * ones, latitude * ones, to_longitude, to_latitude)
    return np.asarray(bearing_deg) % 360, np.asarray(distance_m)
