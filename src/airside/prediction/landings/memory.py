"""The states of flights that have ended, and the search for those most like a present one."""

from functools import partial

import numba
import numpy as np
import pandas as pd

from airside.airports.places import elevations_ft
from airside.arrays import Floats, Ints
from airside.flights.geodesy import directions, distances_m, surface_points_m
from airside.flights.units import M_PER_NM
from airside.parallel.threads import by_blocks
from airside.prediction.landings.routes import REACH_NM, Route
from airside.prediction.landings.states import NO_AIRPORT, UNSEEN

MOTION = ["seconds", "latitude", "longitude", "altitude", "groundspeed", "track", "climb_fpm"]
_SIMILAR_FLIGHTS = 16
# The sky is cut into cells, each of which remembers its latest states. That bounds both the memory and a search.
_CELL_M, _CELL_FT, _STATES_A_CELL = 40_000.0, 12_000.0, 300
_CELL_SIZES = np.array([_CELL_M, _CELL_M, _CELL_M, _CELL_FT])
_CELL_CODES = 1024 ** np.arange(4)
# Columns of the arrays that are searched.
_X, _Y, _Z, _ALTITUDE, _AHEAD_X, _AHEAD_Y, _AHEAD_Z, _SPEED, _CLIMB = range(9)
_MOST_UNLIKE = 16.0


def remembered(states: pd.DataFrame) -> pd.DataFrame:
    """Those whose end was seen, with their `airport` and `runway`, and the time `left_s` beside the `plain_s`."""
    states = states[states["ended_airport"] != UNSEEN]
    ended = states.filter(regex="^ended_").rename(columns=lambda name: name.removeprefix("ended_"))
    places = [table[name].to_numpy(float) for table in (states, ended) for name in ("latitude", "longitude")]
    is_arriving = distances_m(*places) < 1.2 * REACH_NM * M_PER_NM
    targets = ended.assign(elevation_ft=elevations_ft(ended["airport"].to_numpy()))
    return states[[*MOTION, "flight_id", "operator", "is_passing", "ended_s", "ended_mark"]].assign(
        airport=ended["airport"].where(is_arriving, NO_AIRPORT),
        runway=ended["runway"].fillna(""),
        bearing_deg=ended["bearing_deg"],
        left_s=ended["landing_s"] - states["seconds"],
        plain_s=Route.of(states, targets).seconds,
    )


def stacked(earlier: pd.DataFrame | None, later: pd.DataFrame) -> pd.DataFrame:
    """End to end. An empty table does not blur the other's types."""
    tables = [table for table in (earlier, later) if table is not None and len(table)]
    return pd.concat(tables or [later], ignore_index=True)


def joined(earlier: pd.DataFrame | None, states: pd.DataFrame) -> pd.DataFrame:
    """Each state once, by cell and then in the order in which they became known."""
    memory = stacked(earlier, states.assign(cell=_cells(_searched(states))))
    rows = np.flatnonzero(~memory.duplicated(["seconds", "latitude", "longitude"], keep="last"))
    order = np.lexsort([memory[name].to_numpy()[rows] for name in ("latitude", "seconds", "ended_s", "cell")])
    return memory.take(rows[order]).reset_index(drop=True)


def without_forgotten(memory: pd.DataFrame, now_s: float) -> pd.DataFrame:
    """Drops what no search from now on can reach."""
    newer = (memory["ended_s"] <= now_s)[::-1].groupby(memory["cell"]).cumsum()[::-1]
    return memory[newer <= _STATES_A_CELL].reset_index(drop=True)


def near_arrivals(memory: pd.DataFrame) -> pd.DataFrame:
    """The states in the cells that some arrival crossed. The others can change no estimate much."""
    return memory[memory["cell"].isin(memory["cell"][memory["airport"] != NO_AIRPORT])].reset_index(drop=True)


def similar_flights(
    memory: pd.DataFrame, states: pd.DataFrame, columns: list[str], within_s: float = np.inf
) -> pd.DataFrame:
    """These columns of rows of the memory, with the position of the `state`, `likeness` (1 at best) and `age_s`.

    A past flight is there at most once for a state, and only if it had ended by then, and at most `within_s` before.
    """
    queries, issued_s = _searched(states), states["issued_s"].to_numpy()
    flight = pd.factorize(memory["ended_mark"])[0]
    # Of the cells around a state, the sixteen that are nearest.
    corners = np.floor(queries[:, :4] / _CELL_SIZES - 0.5).astype(np.int64) @ _CELL_CODES
    steps = np.indices((2, 2, 2, 2)).reshape(4, -1).T @ _CELL_CODES
    past = np.ascontiguousarray(_searched(memory).T)
    known = past, memory["cell"].to_numpy(np.int64), memory["ended_s"].to_numpy(float), flight
    rows, unlike = by_blocks(partial(_search, *known, steps, within_s), queries, corners, issued_s)
    state, rank = np.nonzero(rows >= 0)
    # As categories, texts are quick to take and to compare.
    texts = {name: "category" for name in columns if not pd.api.types.is_numeric_dtype(memory[name])}
    found = memory[["seconds", *columns]].astype(texts).take(rows[state, rank]).reset_index(drop=True)
    return found.assign(
        state=state, likeness=np.exp(-unlike[state, rank] / 2), age_s=issued_s[state] - found["seconds"]
    )


def _searched(states: pd.DataFrame) -> Floats:
    _, latitude, longitude, altitude, speed_kt, track, climb_fpm = (states[name].to_numpy(float) for name in MOTION)
    ahead = directions(latitude, longitude, track).reshape(-1, 3)
    return np.column_stack([surface_points_m(latitude, longitude), altitude, ahead, speed_kt, climb_fpm])


def _cells(searched: Floats) -> Ints:
    return np.floor(searched[:, :4] / _CELL_SIZES).astype(np.int64) @ _CELL_CODES


@numba.njit(cache=True, nogil=True)
def _search(
    past: Floats,
    cell: Ints,
    ended_s: Floats,
    flight: Ints,
    steps: Ints,
    within_s: float,
    now: Floats,
    corners: Ints,
    issued_s: Floats,
) -> tuple[Ints, Floats]:
    rows = np.full((len(now), _SIMILAR_FLIGHTS), -1)
    unlike = np.full((len(now), _SIMILAR_FLIGHTS), _MOST_UNLIKE)
    distances = np.empty(_STATES_A_CELL)
    for query in range(len(now)):
        worst = 0
        for step in steps:
            first = np.searchsorted(cell, corners[query] + step)
            end = np.searchsorted(cell, corners[query] + step + 1)
            end = first + np.searchsorted(ended_s[first:end], issued_s[query], side="right")
            first += np.searchsorted(ended_s[first:end], issued_s[query] - within_s)
            first = max(first, end - _STATES_A_CELL)
            _unlikeness(now[query], past, first, distances[: end - first])
            for row in range(first, end):
                distance = distances[row - first]
                if distance >= unlike[query, worst]:
                    continue
                place = worst
                for rank in range(_SIMILAR_FLIGHTS):
                    if rows[query, rank] >= 0 and flight[rows[query, rank]] == flight[row]:
                        place = rank
                if distance < unlike[query, place]:
                    rows[query, place], unlike[query, place] = row, distance
                    worst = int(np.argmax(unlike[query]))
    return rows, unlike


@numba.njit(cache=True, nogil=True)
def _unlikeness(now: Floats, past: Floats, first: int, into: Floats) -> None:
    """A sum of squares for each past state from `first` on. Routes are wider higher up, and states a minute apart."""
    x, y, z, altitude, ahead_x, ahead_y, ahead_z, speed_kt, climb_fpm = now
    height_ft = max(altitude, 0.0)
    across_m = 1500 + 0.3 * min(height_ft, 25_000.0)
    per_across, per_along = across_m**-2, (across_m + 10 * speed_kt) ** -2
    per_altitude, per_speed = (1000 + 0.1 * height_ft) ** -2, (20 + 0.12 * speed_kt) ** -2
    for at in range(len(into)):
        row = np.uint64(first + at)  # unsigned, so that the loop needs no checks and runs in vectors
        off_x, off_y, off_z = past[_X, row] - x, past[_Y, row] - y, past[_Z, row] - z
        along_sq = (off_x * ahead_x + off_y * ahead_y + off_z * ahead_z) ** 2
        cosine = ahead_x * past[_AHEAD_X, row] + ahead_y * past[_AHEAD_Y, row] + ahead_z * past[_AHEAD_Z, row]
        into[at] = (
            (off_x**2 + off_y**2 + off_z**2 - along_sq) * per_across
            + along_sq * per_along
            + (1 - cosine) * (2 / 0.45**2)
            + (past[_ALTITUDE, row] - altitude) ** 2 * per_altitude
            + (past[_SPEED, row] - speed_kt) ** 2 * per_speed
            + (past[_CLIMB, row] - climb_fpm) ** 2 * (1 / 1500**2)
        )
