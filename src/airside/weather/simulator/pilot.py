"""A pilot who flies as planned, but takes the smallest detour that keeps a chosen margin from the storms ahead."""

from typing import NamedTuple

import numba
import numpy as np

from airside.arrays import Floats
from airside.flights.aircraft.performance import GRAVITY_MPS2
from airside.flights.geodesy import turn_deg
from airside.weather.simulator.cells import cell_at, radius_above

_STRAIGHT_THROUGH = 0.1
_DETOURS_DEG = np.arange(-70.0, 71.0, 5.0)
# Against a degree of detour: a degree of change from the heading held, and a kilometre lost from the margin.
_RELUCTANCE, _COST_A_KM = 0.5, 15.0
# A turn is eased out over this time.
_ROLL_OUT_S = 3.0
# The turn back onto the plan begins before its point is reached.
_TURNS_EARLY_S = 10


class Habits(NamedTuple):
    margin_m: float  # kept from tops that are too high to overfly
    looks_m: float  # how far ahead a storm is acted on; 0 for a pilot who flies straight through
    overflies_by_ft: float
    bank_deg: float
    cleared_every_s: int  # a new heading needs the controller
    rejoins_after_s: int  # how far along the plan lies the point to which a detour is cleared back


class Plan(NamedTuple):
    """A flight under a clear sky, at each second."""

    x_m: Floats
    y_m: Floats
    bearing: Floats
    speed_mps: Floats
    altitude_ft: Floats


class Steered(NamedTuple):
    """What was flown, at each second."""

    x_m: Floats
    y_m: Floats
    bearing: Floats
    abeam_s: Floats  # the second of the plan that the flight has reached


def draw_habits(rng: np.random.Generator) -> Habits:
    """Margins are 3 to 13 NM, and detours start 35 to 60 NM out."""
    return Habits(
        margin_m=rng.uniform(5000, 25_000),
        looks_m=rng.uniform(65_000, 110_000) if rng.random() >= _STRAIGHT_THROUGH else 0.0,
        overflies_by_ft=rng.uniform(2000, 7000),
        bank_deg=rng.uniform(15, 25),
        cleared_every_s=int(rng.integers(20, 91)),
        rejoins_after_s=int(rng.integers(300, 901)),
    )


@numba.njit(cache=True, nogil=True)
def steer(plan: Plan, cells: Floats, start_s: float, habits: Habits) -> Steered:
    """The flight keeps to its plan until a storm is in the way. Once past, it flies direct to a point of the plan."""
    seconds = len(plan.x_m)
    flown = Steered(np.empty(seconds), np.empty(seconds), np.empty(seconds), np.empty(seconds))
    abeam, off_x_m, off_y_m, off_deg = 0, 0.0, 0.0, 0.0
    is_avoiding, held, rejoins_at = False, 0.0, 0
    for now in range(seconds):
        x, y, planned = plan.x_m[abeam] + off_x_m, plan.y_m[abeam] + off_y_m, plan.bearing[abeam]
        flown.x_m[now], flown.y_m[now], flown.bearing[now], flown.abeam_s[now] = x, y, planned + off_deg, abeam
        if is_avoiding:
            rejoins_at = abeam + habits.rejoins_after_s
        direct = _bearing_to(plan, rejoins_at, x, y) if abeam < rejoins_at - _TURNS_EARLY_S else planned
        if not is_avoiding:
            held = direct
        if now % habits.cleared_every_s == 0 and habits.looks_m > 0:
            detour = _best_detour(cells, start_s + now, x, y, plan.altitude_ft[abeam], direct, held, habits)
            held, is_avoiding = direct + detour, detour != 0

        speed_mps = plan.speed_mps[abeam]
        fastest_dps = np.degrees(GRAVITY_MPS2 * np.tan(np.radians(habits.bank_deg)) / speed_mps)
        off_deg += min(max((turn_deg(planned, held) - off_deg) / _ROLL_OUT_S, -fastest_dps), fastest_dps)
        flown_rad, planned_rad = np.radians(planned + off_deg), np.radians(planned)
        off_x_m += speed_mps * np.sin(flown_rad)
        off_y_m += speed_mps * np.cos(flown_rad)
        # On a detour the flight falls behind its plan, which then waits for it.
        if off_x_m * np.sin(planned_rad) + off_y_m * np.cos(planned_rad) > 0:
            abeam += 1
            off_x_m -= speed_mps * np.sin(planned_rad)
            off_y_m -= speed_mps * np.cos(planned_rad)
    return flown


@numba.njit(cache=True, nogil=True)
def _bearing_to(plan: Plan, second: int, x: float, y: float) -> float:
    """From a place to where the plan is at that second. Past its end, it goes straight on, as beyond a sector."""
    last = min(second, len(plan.x_m) - 1)
    beyond_m, onward = (second - last) * plan.speed_mps[last], np.radians(plan.bearing[last])
    east_m, north_m = plan.x_m[last] + beyond_m * np.sin(onward) - x, plan.y_m[last] + beyond_m * np.cos(onward) - y
    return np.degrees(np.arctan2(east_m, north_m))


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
