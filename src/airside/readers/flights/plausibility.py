"""Refuse a file whose values contradict their units, and say which unit would fit."""

from pathlib import Path

import numpy as np
import pandas as pd

from airside.arrays import Floats, wrap_deg
from airside.errors import AirsideError
from airside.flights.geodesy import offsets
from airside.flights.units import MPS_PER_KT
from airside.readers.flights.layouts import Units
from airside.readers.flights.points import TO_OUR_UNIT

_MOST_ROWS = 100_000
_FEWEST_PAIRS = 30
_PAIR_SECONDS = (15, 150)
_AGREES_WITHIN = 1.3


def check_units(points: pd.DataFrame, units: Units, path: Path, layout: str) -> None:
    """Speeds, tracks and climb rates are set against what the positions and altitudes do between near points."""

    def refuse(problem: str, cure: str) -> None:
        raise AirsideError(f"{path}: {problem}. {cure}, in a layout under ingest.layouts (it was read as '{layout}').")

    latitude = points["latitude"].dropna()
    if len(latitude) and (latitude.abs() > 90).mean() > 0.5:
        refuse(f"latitudes reach {latitude.abs().max():g}", "Give degrees, or swap latitude and longitude")
    if points[["flight_id", "icao24", "callsign"]].isna().all(axis=None) and _jumps_about(points):
        refuse("it seems to hold several aircraft, but no column tells them apart", "Map icao24, flight_id or callsign")
    first, second = _pairs(points)
    if len(first) < _FEWEST_PAIRS:
        return
    seconds = (second["timestamp"] - first["timestamp"]).dt.total_seconds().to_numpy()
    east, north = offsets(*(table[name].to_numpy() for table in (first, second) for name in ("latitude", "longitude")))
    speed_kt = np.hypot(east, north) / seconds / MPS_PER_KT
    said = {name: (first[name] + second[name]).to_numpy() / 2 for name in TO_OUR_UNIT}
    flying = (speed_kt > 80) & (speed_kt < 800)
    if _median(speed_kt) > 900:
        refuse(f"the positions move at {_median(speed_kt):,.0f} kt", "Check the columns of time, position and aircraft")
    if _median((speed_kt / said["groundspeed"].clip(1))[(said["groundspeed"] > 80) & (speed_kt > 0)]) < 0.05:
        refuse("the positions hardly move at the stated speed, as if in radians", "Give degrees")
    off_track = np.abs(wrap_deg(np.degrees(np.arctan2(east, north)) - first["track"].to_numpy()))
    if _median(off_track[flying]) > 35:
        refuse(
            f"the track is typically {_median(off_track[flying]):.0f}° from the direction of movement",
            "It may be in radians, or latitude and longitude may be swapped: check the columns",
        )
    # Nothing civil does 430 kt for long under 14,000 ft, nor flies above 65,000 ft.
    fast = flying & (speed_kt > 430)
    fast_altitude = _median(said["altitude"][fast]) if fast.sum() > 0.15 * flying.sum() else np.nan
    if fast_altitude < 14_000 or _median(said["altitude"][flying]) > 65_000:
        likely = "FL" if fast_altitude < 600 else "m" if fast_altitude < 14_000 else "ft"
        typical = fast_altitude if fast_altitude < 14_000 else _median(said["altitude"][flying])
        refuse(f"cruising aircraft are at {typical:,.0f} ft", f"Altitude is probably in {likely}: say so")
    climb_fpm = (second["altitude"] - first["altitude"]).to_numpy() / seconds * 60
    climbing = flying & (np.abs(climb_fpm) > 400) & (said["vertical_rate"] != 0)
    for name, stated, seen in (
        ("groundspeed", said["groundspeed"][flying], speed_kt[flying]),
        ("vertical_rate", said["vertical_rate"][climbing], climb_fpm[climbing]),
    ):
        share = _median(stated / seen)
        if share < 1 / _AGREES_WITHIN or share > _AGREES_WITHIN:
            factors, given = TO_OUR_UNIT[name], getattr(units, name)
            likely = min(factors, key=lambda unit: abs(np.log(abs(share) * factors[unit] / factors[given] + 1e-9)))
            cure = (
                f"It is probably in {likely}, not {given}" if likely != given else "Altitude's unit is probably wrong"
            )
            refuse(f"{name} is {share:.2g} times what the positions show", f"{cure}: say so")


def _jumps_about(points: pd.DataFrame) -> bool:
    points = points.dropna(subset=["latitude", "longitude"]).sort_values("timestamp", kind="stable")
    position = points[["latitude", "longitude"]].to_numpy().T
    jump_m = np.hypot(*offsets(position[0, :-1], position[1, :-1], position[0, 1:], position[1, 1:]))
    reach_m = 1000 * (points["timestamp"].diff().dt.total_seconds().to_numpy()[1:] + 2)
    return len(jump_m) >= _FEWEST_PAIRS and (jump_m > reach_m).mean() > 0.3


def _median(values: Floats) -> float:
    values = values[np.isfinite(values)]
    return float(np.median(values)) if len(values) >= _FEWEST_PAIRS else np.nan


def _pairs(points: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Points of one aircraft in the air, each with the next that is far enough off in time to show its motion."""
    usable = np.flatnonzero(
        np.isfinite(points["latitude"] + points["longitude"] + points["altitude"]) & ~points["onground"]
    )
    aircraft = points.groupby(["flight_id", "icao24", "callsign"], observed=True, dropna=False).ngroup().to_numpy()
    key = aircraft * 2**33 + points["timestamp"].to_numpy("datetime64[s]").astype(np.int64)
    order = usable[np.argsort(key[usable], kind="stable")]
    key, starts = key[order], np.arange(0, len(order), max(len(order) // _MOST_ROWS, 1))
    later = np.searchsorted(key, key[starts] + _PAIR_SECONDS[0]).clip(max=len(key) - 1)
    apart = key[later] - key[starts]
    near = (apart >= _PAIR_SECONDS[0]) & (apart <= _PAIR_SECONDS[1])
    first, second = (points.take(order[each[near]]).reset_index(drop=True) for each in (starts, later))
    return first, second
