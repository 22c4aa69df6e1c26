"""Each arrival's way in: its entry into the terminal area, its path from there, and its level flight in the descent."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from airside.airports.places import elevations_ft, positions
from airside.arrays import Bools, Floats, Ints, ranges
from airside.flights.frames import as_times, unix_seconds
from airside.flights.geodesy import offsets
from airside.flights.point_arrays import Points
from airside.flights.units import M_PER_NM, MPS_PER_KT

# A track may begin this far inside the terminal area, as a share of its radius. The rest is flown at its speed.
_LATE_START = 0.1
_LONGEST_SILENCE_S = 130.0
# Longer than any lap that could be flown out of a receiver's or an extract's range.
_LOST_S, _SAME_LEVEL_FT = 900.0, 500.0
_ROUTE_STEP_S = 20.0
# Before and after a holding, the turns into it and out of it take about this long.
_BESIDE_HOLD_S = 60.0
# The PRU's level flight in descent: from 200 NM to 1,800 ft above the field, within 300 ft/min for 20 s.
_DESCENT_FROM_M, _DESCENT_TO_FT, _LEVEL_FPM, _LEVEL_S = 200 * M_PER_NM, 1800.0, 300.0, 20.0
# Level flight for so long, at this share of the top's altitude or above, is still cruise.
_CRUISE_SHARE, _CRUISE_S = 0.9, 300.0


@dataclass(frozen=True)
class Inbound:
    """The points of arrivals up to their landings, with each arrival as a flight of its own."""

    points: Points
    arrival: Ints  # of each point
    east_m: Floats  # from the airport
    north_m: Floats

    @classmethod
    def of(cls, points: Points, legs: pd.DataFrame) -> Self:
        counts = (legs["end"] - legs["first"] + 1).to_numpy()
        arrival, at = ranges(legs["first"].to_numpy(), counts)
        own = points.take(at, np.append(0, np.cumsum(counts)))
        east_m, north_m = offsets(*positions(legs["row"].to_numpy()[arrival]), own.latitude, own.longitude)
        return cls(own, arrival, east_m, north_m)

    def first(self, is_wanted: Bools) -> Ints:
        """Each arrival's first such point, or else its last point."""
        found = self.points.bounds[1:] - 1
        np.minimum.at(found, self.arrival[is_wanted], np.flatnonzero(is_wanted))
        return found


def time_arrivals(
    inbound: Inbound, legs: pd.DataFrame, holdings: pd.DataFrame, radius_m: float, reach_m: float
) -> pd.DataFrame:
    """The times of legs that have an airport, and the time of their touchdown in `landed_s` if they land."""
    own, away_m = inbound.points, np.hypot(inbound.east_m, inbound.north_m)
    entered_s = _entered_s(own, away_m, _entries(inbound, away_m, radius_m), radius_m)
    landed_s, arrival = legs["landed_s"].to_numpy(), np.arange(len(legs))
    east_m, north_m = (own.between(each, arrival, entered_s) for each in (inbound.east_m, inbound.north_m))

    of_holding = legs.index.get_indexer(holdings["leg"])
    start_s, stop_s = unix_seconds(holdings["start"]), unix_seconds(holdings["stop"])
    inside_s = (stop_s - np.fmax(start_s, entered_s[of_holding])).clip(0)
    held_from_s = np.full(len(legs), np.inf)
    np.minimum.at(held_from_s, of_holding, start_s)
    return legs.assign(
        near_from=as_times(np.fmin(own.seconds[inbound.first(away_m <= reach_m)], landed_s)),
        entered=as_times(entered_s.round()),
        arrived=as_times(np.where(np.isnan(landed_s), own.seconds[own.bounds[1:] - 1], landed_s).round()),
        landed=~np.isnan(landed_s),
        entry_bearing_deg=np.degrees(np.arctan2(east_m, north_m)).round() % 360,
        seen_from_nm=(np.maximum.reduceat(away_m, own.bounds[:-1]) / M_PER_NM).round(),
        fastest_kt=np.maximum.reduceat(own.groundspeed, own.bounds[:-1]),
        inner_holding_s=np.bincount(of_holding, inside_s, len(legs)).round().astype(float),
        level_s=_level_s(inbound, away_m, elevations_ft(legs["row"].to_numpy()), held_from_s),
    )


def routes_flown(inbound: Inbound, arrivals: pd.DataFrame, holdings: pd.DataFrame) -> pd.DataFrame:
    """Where each arrival was, every 20 s from its entry to its landing. `arrival` is its position in the table."""
    own, entered_s, landed_s = inbound.points, unix_seconds(arrivals["entered"]), arrivals["landed_s"].to_numpy()
    seen_s = np.minimum(landed_s, own.seconds[own.bounds[1:] - 1]) - entered_s
    arrival, step = ranges(np.zeros(len(arrivals), int), np.nan_to_num(seen_s // _ROUTE_STEP_S + 1).clip(0).astype(int))
    seconds = np.maximum(entered_s[arrival] + step * _ROUTE_STEP_S, own.seconds[own.bounds[arrival]])
    columns = {
        "east_m": inbound.east_m,
        "north_m": inbound.north_m,
        "altitude": own.altitude,
        "groundspeed": own.groundspeed,
        "track": np.unwrap(own.track, period=360),
    }
    routes = pd.DataFrame({name: own.between(values, arrival, seconds) for name, values in columns.items()})
    routes = routes.assign(track=routes["track"] % 360, since_entry_s=seconds - entered_s[arrival])
    spans = pd.DataFrame({name: unix_seconds(holdings[name]) for name in ("start", "stop")})
    spans["arrival"] = arrivals.index.get_indexer(holdings["leg"])
    pairs = pd.DataFrame({"arrival": arrival, "seconds": seconds}).reset_index().merge(spans, on="arrival")
    in_hold = pairs["index"][pairs["seconds"].between(pairs["start"] - _BESIDE_HOLD_S, pairs["stop"] + _BESIDE_HOLD_S)]
    return routes.round(1).astype(np.float32).assign(arrival=arrival, is_in_hold=routes.index.isin(in_hold))


def _entries(inbound: Inbound, away_m: Floats, radius_m: float) -> Ints:
    """Each arrival's first point inside, not counting a false start.

    A track that is lost for long, and then comes in from the edge again no lower than before, had not begun its
    approach. Such a scrap is another flight's, or was made up by interpolating over the silence.
    """
    own, is_inside = inbound.points, away_m <= radius_m
    first = inbound.first(is_inside)[inbound.arrival]
    at = np.arange(len(first))
    is_new_start = (at > first) & (np.diff(own.seconds, prepend=0) > _LOST_S)
    is_new_start &= (away_m >= (1 - _LATE_START) * radius_m) & (own.altitude >= own.altitude[first] - _SAME_LEVEL_FT)
    start = own.bounds[:-1].copy()
    np.maximum.at(start, inbound.arrival[is_new_start], at[is_new_start])
    return inbound.first(is_inside & (at >= start[inbound.arrival]))


def _entered_s(own: Points, away_m: Floats, entry: Ints, radius_m: float) -> Floats:
    """NaN where the crossing is not seen."""
    before, short_m = (entry - 1).clip(0), radius_m - away_m[entry]
    silent_s = np.where(entry > own.bounds[:-1], own.seconds[entry] - own.seconds[before], np.inf)
    is_bracketed = silent_s <= _LONGEST_SILENCE_S
    share = short_m / (away_m[before] - away_m[entry]).clip(1)
    flying_s = short_m / (own.groundspeed[entry].clip(100) * MPS_PER_KT)
    since_s = np.where(is_bracketed, share * silent_s.clip(max=_LONGEST_SILENCE_S), np.minimum(flying_s, silent_s))
    is_seen = (short_m >= 0) & (is_bracketed | (short_m <= _LATE_START * radius_m))
    return np.where(is_seen, own.seconds[entry] - since_s, np.nan)


def _level_s(inbound: Inbound, away_m: Floats, elevation_ft: Floats, held_from_s: Floats) -> Floats:
    """From the top of descent, or from an earlier holding. A track that begins lower counts from its beginning."""
    own, arrival, count = inbound.points, inbound.arrival, len(elevation_ft)
    step_s, at = np.diff(own.seconds, prepend=0), np.arange(len(own.seconds))
    step_s[own.bounds[:-1]] = 0
    # Altitudes come in steps of 25 or 100 ft, so the rate is taken over some seconds.
    middle_s, span_s = own.seconds - step_s / 2, np.maximum(step_s, _LEVEL_S)
    before_ft, after_ft = (own.between(own.altitude, arrival, middle_s + side * span_s / 2) for side in (-1, 1))
    is_level = (np.abs(after_ft - before_ft) < _LEVEL_FPM * span_s / 60) & (step_s > 0) & (step_s <= _LONGEST_SILENCE_S)
    is_near = at >= inbound.first(away_m <= _DESCENT_FROM_M)[arrival]
    run = np.cumsum(~(is_level & is_near))
    run_s = np.bincount(run, step_s * (is_level & is_near))[run]

    top_ft = np.full(count, -np.inf)
    np.maximum.at(top_ft, arrival[is_near], own.altitude[is_near])
    is_cruise = own.altitude >= top_ft[arrival] - 200
    is_cruise |= (own.altitude >= _CRUISE_SHARE * top_ft[arrival]) & (run_s > _CRUISE_S)
    top = np.zeros(count, int)
    np.maximum.at(top, arrival[is_cruise & is_near], at[is_cruise & is_near])
    is_descent = (at > top[arrival]) | (own.seconds > held_from_s[arrival])
    is_counted = is_level & is_descent & (run_s >= _LEVEL_S) & (own.altitude > elevation_ft[arrival] + _DESCENT_TO_FT)
    return np.bincount(arrival, step_s * is_counted, count).round().astype(float)
