"""Runways for the movements that fit none in the table."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from airside.airports.fixes import nearest_fix
from airside.airports.landings import SHORT_FINAL_FT
from airside.airports.places import airports, from_airport_m
from airside.airports.runways import along_and_across
from airside.airports.takeoffs import TAKEOFF
from airside.arrays import Floats, wrap_deg

TABLE, TRACKS, IN_USE = "table", "tracks", "in use"
_SAME_COURSE_DEG = 8.0
_BETWEEN_PARALLELS_M = 150.0
_FEWEST = 3
_OVER_THE_RUNWAY_FT = 500.0
_SIDES = {1: [""], 2: ["L", "R"], 3: ["L", "C", "R"]}
_IN_USE_WITHIN = pd.Timedelta(minutes=30)


def with_all_runways(movements: pd.DataFrame, runways: pd.DataFrame) -> pd.DataFrame:
    """Fills `runway`, and adds `runway_basis`: `table`, `tracks` or `in use`.

    Several low tracks along one line show a runway that the table lacks. Any other movement is presumed to use the
    runway of the nearest one in time that goes its way. Failing that, one track seen down to the ground will do.
    """
    runways = runways[runways["airport"].isin(movements["airport"].dropna().unique())]
    basis = pd.Series(TABLE, movements.index, "string").where(movements["runway"].notna())
    movements = movements.assign(runway_basis=basis)
    highest_ft = np.where(movements["movement"] == TAKEOFF, _OVER_THE_RUNWAY_FT, SHORT_FINAL_FT)
    movements = _from_tracks(movements, runways, movements["height_ft"] < highest_ft, _FEWEST)
    in_use = _in_use(movements)
    movements = movements.assign(
        runway=movements["runway"].fillna(in_use), runway_basis=movements["runway_basis"].mask(in_use.notna(), IN_USE)
    )
    return _from_tracks(movements, runways, movements["height_ft"] < _OVER_THE_RUNWAY_FT, 1)


def _from_tracks(movements: pd.DataFrame, runways: pd.DataFrame, is_low: pd.Series, fewest: int) -> pd.DataFrame:
    """A star marks an inferred runway whose name another has."""
    movements = movements.copy()
    for airport, unlisted in movements[movements["runway"].isna() & is_low].groupby("airport"):
        taken = {name for table in (runways, movements) for name in table["runway"][table["airport"] == airport]}
        for name, members in _inferred(unlisted, airport, fewest):
            movements.loc[members, ["runway", "runway_basis"]] = f"{name}*" if name in taken else name, TRACKS
            taken.add(name)
    return movements


def _inferred(movements: pd.DataFrame, airport: str, fewest: int) -> Iterator[tuple[str, pd.Index]]:
    """The name and the movements of each runway, the busiest direction first."""
    place = airports().loc[airport]
    variation_deg = nearest_fix(place["latitude"], place["longitude"], "VOR")[1]["variation_deg"]
    while len(movements):
        track = movements["track"].to_numpy()
        degrees, counts = np.unique(track.round(), return_counts=True)
        support = (np.abs(wrap_deg(degrees[:, None] - degrees)) <= _SAME_COURSE_DEG / 2) @ counts
        usual_deg = degrees[support.argmax()]
        off_deg = wrap_deg(track - usual_deg)
        is_along = np.abs(off_deg) <= _SAME_COURSE_DEG
        along, movements = movements[is_along], movements[~is_along]
        if len(along) < fewest:
            continue
        bearing_deg = usual_deg + np.median(off_deg[is_along])
        right_m = along_and_across(from_airport_m(along, airport).T, bearing_deg)[1]
        lines_m = _centre_lines_m(right_m)
        line = np.abs(right_m[:, None] - lines_m).argmin(axis=1)
        number = (round((bearing_deg - variation_deg) / 10) - 1) % 36 + 1
        for position, side in enumerate(_SIDES[len(lines_m)]):
            yield f"{number:02d}{side}", along.index[line == position]


def _centre_lines_m(right_m: Floats) -> Floats:
    """The middles of the up to three largest bunches of offsets, from left to right."""
    ordered = np.sort(right_m)
    bunches = np.split(ordered, np.flatnonzero(np.diff(ordered) > _BETWEEN_PARALLELS_M) + 1)
    largest, *others = sorted(bunches, key=len, reverse=True)[: len(_SIDES)]
    return np.sort([np.median(bunch) for bunch in [largest, *(each for each in others if len(each) >= _FEWEST)]])


def _in_use(movements: pd.DataFrame) -> pd.Series:
    rows = movements.assign(departs=movements["movement"] == TAKEOFF, row=movements.index).sort_values("timestamp")
    is_known = rows["runway"].notna()
    nearest = pd.merge_asof(
        rows.loc[~is_known, ["row", "timestamp", "airport", "departs", "track"]],
        rows.loc[is_known, ["timestamp", "airport", "departs", "track", "runway"]],
        on="timestamp",
        by=["airport", "departs"],
        direction="nearest",
        tolerance=_IN_USE_WITHIN,
        suffixes=("", "_of_runway"),
    ).set_index("row")
    goes_its_way = np.abs(wrap_deg(nearest["track"] - nearest["track_of_runway"])) < 100
    return nearest["runway"].where(goes_its_way).reindex(movements.index)
