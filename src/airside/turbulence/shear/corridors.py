"""The line that an aircraft follows through a runway, as a LiDAR sees it."""

from dataclasses import dataclass

import numpy as np

from airside.arrays import Bools, Floats, wrap_deg
from airside.readers.scans.rays import Rays
from airside.readers.site import Site, opposite_end
from airside.turbulence.results.approaches import path_height_m
from airside.turbulence.scans.ground import beam_height_m, bearings
from airside.turbulence.settings import Approaches, Shear

ARRIVAL, DEPARTURE = "arrival", "departure"
STEP_M = 50.0
# The wind this far beyond each end is measured too, so that the ends are averaged like the rest.
_MARGIN_M = 600.0
# A beam this many times too high or low cannot clear the path, but an outflow that it finds reaches the path too.
_SEARCHED_TOLERANCES = 2.0


@dataclass(frozen=True)
class Corridor:
    """Some points of a runway's line."""

    name: str
    is_on: Bools
    is_airborne: Bools
    is_in_beam: Bools  # the beam runs along it, near its height
    is_searched: Bools  # for a ramp


@dataclass(frozen=True)
class RunwayLine:
    """The extended centre line of one runway end, in the direction of flight."""

    runway: str
    heading_deg: float
    length_m: float  # of the runway
    threshold_m: Floats  # east and north of the LiDAR
    past_m: Floats  # how far each point is past the threshold: negative on final

    def east_north_m(self, right_m: Floats) -> Floats:
        """As (east or north, point, offset to the right)."""
        sine, cosine = np.sin(np.radians(self.heading_deg)), np.cos(np.radians(self.heading_deg))
        past_m = self.past_m[:, None]
        offset_m = np.stack([past_m * sine + right_m * cosine, past_m * cosine - right_m * sine])
        return self.threshold_m[:, None, None] + offset_m

    @property
    def is_runway(self) -> Bools:
        return (self.past_m >= 0) & (self.past_m <= self.length_m)


def runway_line(runway: str, site: Site, sweep: Rays, approaches: Approaches, settings: Shear) -> RunwayLine:
    assert sweep.latitude is not None and sweep.longitude is not None  # noqa: PT018
    ends = [site.runway_ends[runway], site.runway_ends[opposite_end(runway)]]
    bearing_deg, distance_m = bearings(
        sweep.latitude, sweep.longitude, *np.array([(end.latitude, end.longitude) for end in ends]).T
    )
    near_m, far_m = (distance_m * np.array([np.sin(np.radians(bearing_deg)), np.cos(np.radians(bearing_deg))])).T
    length_m = float(np.hypot(*(far_m - near_m)))
    first, last = -approaches.length_m - _MARGIN_M, length_m + settings.departure_length_m + _MARGIN_M
    past_m = STEP_M * np.arange(np.floor(first / STEP_M), np.ceil(last / STEP_M) + 1)
    return RunwayLine(runway, float(np.degrees(np.arctan2(*(far_m - near_m)))), length_m, near_m, past_m)


def askew_deg(azimuth_deg: Floats, heading_deg: float) -> Floats:
    """The angle between a beam and a line, from 0° to 90°."""
    return np.abs(wrap_deg(2 * (azimuth_deg - heading_deg))) / 2


def corridors(line: RunwayLine, site: Site, sweep: Rays, approaches: Approaches, settings: Shear) -> list[Corridor]:
    """The arrival, from the start of final to the runway's far end, and the departure, which climbs from there."""
    east_m, north_m = line.east_north_m(np.zeros(1))[..., 0]
    elevation_deg = float(np.median(sweep.elevation_deg))
    beam_m = beam_height_m(np.hypot(east_m, north_m) / np.cos(np.radians(elevation_deg)), elevation_deg)
    threshold_altitude_m = site.runway_ends[line.runway].altitude_m
    if threshold_altitude_m is not None and sweep.altitude_m is not None:
        beam_m = beam_m + sweep.altitude_m - threshold_altitude_m
    beyond_m = line.past_m - line.length_m
    is_final = (line.past_m < 0) & (line.past_m >= -approaches.length_m)
    is_climb = (beyond_m > 0) & (beyond_m <= settings.departure_length_m)
    path_m = np.select(
        [is_final, is_climb],
        [path_height_m(-line.past_m, approaches), beyond_m * np.tan(np.radians(settings.climb_deg))],
    )
    off_path = np.abs(beam_m - path_m) / approaches.height_tolerance_m
    is_along = askew_deg(np.degrees(np.arctan2(east_m, north_m)), line.heading_deg) <= settings.most_askew_deg
    is_along &= abs(elevation_deg) <= settings.most_elevation_deg
    found = []
    for name, is_airborne in ((ARRIVAL, is_final), (DEPARTURE, is_climb)):
        is_on = is_airborne | line.is_runway
        is_in_beam = is_on & is_along & (off_path <= 1)
        is_nearly = is_airborne & is_along & (off_path <= _SEARCHED_TOLERANCES) & (is_in_beam & is_airborne).any()
        found.append(Corridor(name, is_on, is_airborne, is_in_beam, is_in_beam | is_nearly))
    return found
