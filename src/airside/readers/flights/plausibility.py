"""Refuse a file whose values fit another unit clearly better than their own, and say which."""

from collections.abc import Iterator, Mapping
from pathlib import Path

import numpy as np

from airside.arrays import Columns, Floats, rows_of, wrap_deg
from airside.errors import AirsideError
from airside.readers.flights.layouts import OUR_UNITS
from airside.readers.flights.motion import IDENTITIES, Motion, steps_m
from airside.readers.spelling.units import factor, size

_FEWEST_PAIRS = 30
_FEWEST_LEVELS = 6
# No airliner climbs so fast, even with its feet read as metres.
_SPIKE_FT_PER_MIN = 25_000
# The units that each column is often in.
_RIVALS = {
    "altitude": ("ft", "m", "FL"),
    "groundspeed": ("kt", "m/s", "km/h", "mph"),
    "vertical_rate": ("ft/min", "m/s", "ft/s"),
}
# Noise and lag put a right unit out by a little. A rival must take away all but this share of the error.
_CLEARLY_BETTER = 0.25
_TRANSPONDER_STEP_M = 25 * size("ft", "m")

Fault = tuple[str, str]  # the problem and its cure


def check_units(points: Columns, units: Mapping[str, str], path: Path, layout: str) -> None:
    """`units` are those in which the columns were read."""
    for problem, cure in _faults(points, units):
        raise AirsideError(f"{path}: {problem}. {cure}, in a layout under ingest.layouts (it was read as '{layout}').")


def _faults(points: Columns, units: Mapping[str, str]) -> Iterator[Fault]:
    latitude = points["latitude"]
    if (beyond := np.count_nonzero(np.abs(latitude) > 90)) and beyond > np.isfinite(latitude).sum() / 2:
        yield f"latitudes reach {_largest(latitude):g}", "Give degrees, or swap latitude and longitude"
    if all(points[name].max(initial=-1) < 0 for name in IDENTITIES) and _jumps_about(points):
        yield "it seems to hold several aircraft, but no column tells them apart", "Map icao24, flight_id or callsign"
    motion = Motion.of(points)
    if len(motion.seconds) >= _FEWEST_PAIRS:
        yield from _position_faults(motion)
        yield from _speed_faults(motion, units)
        yield from _altitude_faults(motion, units)
        yield from _climb_faults(motion, units)


def _position_faults(motion: Motion) -> Iterator[Fault]:
    first, speed_kt, said_kt = motion.first, motion.speed_kt, motion.said("groundspeed")
    # Where a few aircraft share an address, many pairs are of two of them.
    if _quantile(speed_kt, 0.2) > 900:
        yield f"the positions move at {_median(speed_kt):,.0f} kt", "Check the columns of time, position and aircraft"
    could_be_radians = _largest(first["latitude"]) <= np.pi / 2 and _largest(first["longitude"]) <= 2 * np.pi
    if could_be_radians and _median((speed_kt / said_kt.clip(1))[(said_kt > 80) & (speed_kt > 0)]) < 0.05:
        yield "the positions hardly move at the stated speed, as if in radians", "Give degrees"

    def off_deg(track: Floats, latitude: str, longitude: str) -> float:
        moving = np.degrees(np.arctan2(*steps_m(first, motion.second, latitude, longitude)))
        return _median(np.abs(wrap_deg(moving - track))[motion.is_flying])

    track = first["track"] + motion.turn_deg / 2
    if _largest(first["track"]) > 0 and (off := off_deg(track, "latitude", "longitude")) > 35:
        problem = f"the track is typically {off:.0f}° from the direction of movement"
        if _largest(first["track"]) < 7 and off_deg(np.degrees(track), "latitude", "longitude") < off / 3:
            yield problem, "It is probably in radians: say so"
        if _largest(first["longitude"]) <= 90 and off_deg(track, "longitude", "latitude") < off / 3:
            yield problem, "Latitude and longitude are probably swapped: name them the other way round"


def _speed_faults(motion: Motion, units: Mapping[str, str]) -> Iterator[Fault]:
    # In a turn, the straight line between two points is shorter than what was flown.
    usable = motion.is_flying & ~(np.abs(motion.turn_deg) > 20)
    share = _median(motion.said("groundspeed")[usable] / motion.speed_kt[usable])
    likely = _rival("groundspeed", units, 1 / share if share > 0 else np.nan)
    # Miles and knots are too near to tell apart in a slow aircraft's noise, or without knowing where it turns.
    is_exact = _median(motion.speed_kt[usable & np.isfinite(motion.turn_deg)]) > 150
    if likely and (is_exact or not 1 / 1.4 < share < 1.4):
        problem = f"groundspeed is {share:.2g} times what the positions show"
        yield problem, f"It is probably in {likely}, not {units['groundspeed']}: say so"


def _altitude_faults(motion: Motion, units: Mapping[str, str]) -> Iterator[Fault]:
    altitude, speed_kt = motion.said("altitude")[motion.is_flying], motion.speed_kt[motion.is_flying]
    # Nothing civil does 180 kt without ever reaching 600 ft, or 430 kt for long under 14,000 ft, or flies at 65,000 ft.
    if np.isfinite(typical := _median(altitude[speed_kt > 180])) and 0 < _quantile(altitude, 0.99) < 600:
        problem = f"aircraft do {_median(speed_kt[speed_kt > 180]):.0f} kt at {typical:,.0f} ft, and never climb"
        yield problem, f"Altitude is probably in {'FL' if _quantile(altitude, 0.99) > 20 else 'km'}: say so"
    if (speed_kt > 430).sum() > 0.15 * len(speed_kt) and (typical := _median(altitude[speed_kt > 430])) < 14_000:
        yield f"cruising aircraft are at {typical:,.0f} ft", "Altitude is probably in m: say so"
    if (typical := _median(altitude)) > 65_000:
        yield f"cruising aircraft are at {typical:,.0f} ft", "Altitude is probably in ft: say so"
    steps = np.union1d(motion.first["altitude"], motion.second["altitude"]) / _TRANSPONDER_STEP_M
    if (
        units["altitude"] == "ft"
        and (np.abs(steps - steps.round()) < 0.07).mean() > 0.95
        and len(np.unique(steps.round())) >= _FEWEST_LEVELS
    ):
        yield "the altitudes go in steps of 7.62, which is a transponder's 25 ft", "Altitude is probably in m: say so"


def _climb_faults(motion: Motion, units: Mapping[str, str]) -> Iterator[Fault]:
    said = motion.said("vertical_rate")
    seen = (motion.second["altitude"] - motion.first["altitude"]) / motion.seconds * 60
    usable = motion.is_flying & np.isfinite(said) & (said != 0) & (seen != 0) & (np.abs(seen) < _SPIKE_FT_PER_MIN)
    said, seen = said[usable], seen[usable]
    if len(said) < _FEWEST_PAIRS:
        return
    of_extremes = _quantile(np.abs(said), 0.95) / _quantile(np.abs(seen), 0.95)
    # No lag makes a rate so small, as long as it follows the altitudes at all.
    if of_extremes < 1 / 40 and _quantile(np.abs(said), 0.99) < 40 and (said * seen > 0).mean() > 0.6:
        unit = "m/s" if of_extremes < 1 / 110 else "ft/s"
        if units["vertical_rate"] == OUR_UNITS["vertical_rate"]:
            problem = f"vertical_rate is {of_extremes:.2g} times what the altitudes show"
            yield problem, f"It is probably in {unit}, not {units['vertical_rate']}: say so"
    is_steep = np.maximum(np.abs(said), np.abs(seen)) > 400
    if is_steep.sum() < _FEWEST_PAIRS:
        return
    # A rate that lags spoils the first measure and wild values the second, so both must point to the same unit.
    shares = abs(_median(said[is_steep] / seen[is_steep])), of_extremes
    for name, subject, power in (("vertical_rate", "It", -1), ("altitude", "Altitude", 1)):
        likely, again = (_rival(name, units, share**power) for share in shares)
        if likely and likely == again:
            problem = f"vertical_rate is {shares[0]:.2g} times what the altitudes show"
            yield problem, f"{subject} is probably in {likely}, not {units[name]}: say so"


def _rival(name: str, units: Mapping[str, str], needed: float) -> str | None:
    """The unit that multiplies a column by about what is `needed`, if one clearly does."""
    given = factor(units[name], OUR_UNITS[name]) or 1.0
    errors = {unit: abs(np.log(size(unit, OUR_UNITS[name]) / given / needed)) for unit in _RIVALS[name]}
    best = min(errors, key=lambda unit: errors[unit])
    return best if errors[best] < min(_CLEARLY_BETTER * abs(np.log(needed)), np.log(1.5)) else None


def _jumps_about(points: Columns) -> bool:
    placed = np.flatnonzero(np.isfinite(points["latitude"] + points["longitude"]))
    order = placed[np.argsort(points["timestamp"][placed], kind="stable")]
    jump_m = np.hypot(*steps_m(rows_of(points, order[:-1]), rows_of(points, order[1:])))
    reach_m = 1000 * (np.diff(points["timestamp"][order]) / np.timedelta64(1, "s") + 2)
    return len(jump_m) >= _FEWEST_PAIRS and (jump_m > reach_m).mean() > 0.3


def _largest(values: Floats) -> float:
    return np.fmax.reduce(np.abs(values))


def _quantile(values: Floats, share: float) -> float:
    """The nearest of the values. On a small file's few, NumPy's own takes ten times as long."""
    return np.sort(values)[round(share * (len(values) - 1))]


def _median(values: Floats) -> float:
    values = values[np.isfinite(values)]
    return _quantile(values, 0.5) if len(values) >= _FEWEST_PAIRS else np.nan
