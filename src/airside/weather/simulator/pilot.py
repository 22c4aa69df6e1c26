"""A pilot who follows a route, and takes the smallest detour that keeps a chosen margin from the storms ahead."""

from typing import NamedTuple

import numba
import numpy as np

from airside.arrays import Floats
from airside.flights.geodesy import turn_deg
from airside.flights.performance import GRAVITY_MPS2
from airside.weather.simulator.cells import cell_at, radius_above

_STRAIGHT_THROUGH = 0.1
_DECIDES_EVERY_S = 20
_DETOURS_DEG = np.arange(-70.0, 71.0, 5.0)
# Against a degree of detour: a degree of change from the heading held, and a kilometre lost from the margin.
_RELUCTANCE, _COST_A_KM = 0.5, 15.0
_WAYPOINT_PASSED_M = 4000.0
# Off the route, a pilot asks for a waypoint at least this far on.
_REJOINS_AFTER_M = 50_000.0


class Habits(NamedTuple):
    margin_m: float  # kept from tops that are too high to overfly
    looks_m: float  # how far ahead a storm is acted on; 0 for a pilot who flies straight through
    overflies_by_ft: float
    bank_deg: float


def draw_habits(rng: np.random.Generator) -> Habits:
    """Margins are 3 to 13 NM, and detours start 35 to 60 NM out."""
    looks_m = rng.uniform(65_000, 110_000) * (rng.random() >= _STRAIGHT_THROUGH)
    return Habits(rng.uniform(5000, 25_000), looks_m, rng.uniform(2000, 7000), rng.uniform(15, 25))


@numba.njit(cache=True, nogil=True)
def steer(
    route_m: Floats, cells: Floats, start_s: float, speed_mps: float, altitude_ft: Floats, habits: Habits
) -> Floats:
    """The bearing on the plane and the x, as (either, second), until the last waypoint of (waypoint, x or y) is abeam.

    The route's last leg is taken to go on beyond that waypoint, as a flight does beyond a sector.
    """
    fastest_dps = np.degrees(GRAVITY_MPS2 * np.tan(np.radians(habits.bank_deg)) / speed_mps)
    onward = (route_m[-1] - route_m[-2]) / np.hypot(route_m[-1, 0] - route_m[-2, 0], route_m[-1, 1] - route_m[-2, 1])
    waypoints = np.vstack((route_m, (route_m[-1] + 3 * _REJOINS_AFTER_M * onward).reshape(1, 2)))
    x, y, goal, is_avoiding = route_m[0, 0], route_m[0, 1], 1, False
    bearing = wanted = np.degrees(np.arctan2(waypoints[1, 0] - x, waypoints[1, 1] - y))
    flown = np.empty((2, len(altitude_ft)))
    for second in range(len(altitude_ft)):
        flown[0, second], flown[1, second] = bearing, x
        if goal == len(route_m) and (x - route_m[-1, 0]) * onward[0] + (y - route_m[-1, 1]) * onward[1] > 0:
            return flown[:, :second]
        near_m = _REJOINS_AFTER_M if is_avoiding else _WAYPOINT_PASSED_M
        while goal < len(route_m) and _is_passed(waypoints, goal, x, y, near_m):
            goal += 1
        direct = np.degrees(np.arctan2(waypoints[goal, 0] - x, waypoints[goal, 1] - y))
        if second % _DECIDES_EVERY_S == 0 and habits.looks_m > 0:
            detour = _best_detour(cells, start_s + second, x, y, altitude_ft[second], direct, wanted, habits)
            wanted, is_avoiding = direct + detour, detour != 0
        if not is_avoiding:
            wanted = direct
        bearing += min(max(turn_deg(bearing, wanted) / 3, -fastest_dps), fastest_dps)
        x, y = x + speed_mps * np.sin(np.radians(bearing)), y + speed_mps * np.cos(np.radians(bearing))
    return flown


@numba.njit(cache=True, nogil=True)
def _is_passed(waypoints: Floats, goal: int, x: float, y: float, near_m: float) -> bool:
    leg_x, leg_y = waypoints[goal, 0] - waypoints[goal - 1, 0], waypoints[goal, 1] - waypoints[goal - 1, 1]
    return (waypoints[goal, 0] - x) * leg_x + (waypoints[goal, 1] - y) * leg_y < near_m * np.hypot(leg_x, leg_y)


@numba.njit(cache=True, nogil=True)
def _best_detour(
    cells: Floats, now_s: float, x: float, y: float, altitude_ft: float, direct: float, held: float, habits: Habits
) -> float:
    """Degrees off the direct way. The pilot's own radar shows the storms as they are now."""
    lost_m = np.zeros(len(_DETOURS_DEG))
    sin, cos = np.sin(np.radians(direct + _DETOURS_DEG)), np.cos(np.radians(direct + _DETOURS_DEG))
    for cell in cells:
        cell_x, cell_y, radius_m, top_ft = cell_at(cell, now_s)
        core_m = radius_above(radius_m, top_ft, altitude_ft - habits.overflies_by_ft)
        range_m = np.hypot(cell_x - x, cell_y - y)
        if core_m > 0 and range_m - core_m < habits.looks_m:
            along_m = np.maximum((cell_x - x) * sin + (cell_y - y) * cos, 0)
            miss_m = np.sqrt(np.maximum(range_m**2 - along_m**2, 0))
            # Already within the margin, the best that can be done is to come no nearer.
            lost_m = np.maximum(lost_m, min(core_m + habits.margin_m, range_m) - miss_m)
    change = np.abs((direct + _DETOURS_DEG - held + 180) % 360 - 180)
    return _DETOURS_DEG[np.argmin(np.abs(_DETOURS_DEG) + _RELUCTANCE * change + _COST_A_KM * lost_m / 1000)]
