"""Points that wait for their tick, and the time up to which the feed is taken to be complete."""

from typing import Any

import numpy as np
import pandas as pd

from airside.arrays import Bools, Floats, Ints
from airside.flights.frames import as_times, unix_seconds
from airside.flights.identity.aircraft import IDENTIFIERS
from airside.live.traffic.stage import appended
from airside.readers import read_flights
from airside.readers.flights.layouts import LABELS, NUMBERS, SELECTED_UNITS

# After so long without a position, the feed is quiet. No prediction is made from an older one either.
QUIET_S = 15.0
_TEXTS = (*LABELS, "source", "dataset")
_FLOATS = (*NUMBERS, *SELECTED_UNITS, "onground", "position_age_s", "max_gap_s")
# A timeline is no stray if it has so many points over so long. Nothing could be answered from less.
_FEWEST_POINTS, _SHORTEST_S = 3, 20.0
# Among so many aircraft or more, the one whose clock runs furthest ahead does not set the time.
_A_CROWD = 4
# A later point is of no use, and one that has waited so long for its time has a wild timestamp.
_LATEST_S, _LONGEST_WAIT_S = 120.0, 600.0
# A caller who tells the time may hand over a day's points at once.
_FARTHEST_AHEAD_S = 86_400.0


def as_points(given: Any) -> pd.DataFrame:
    """With the same columns whatever was given, and each point's `seconds` and `aircraft`."""
    table = given if isinstance(given, pd.DataFrame) else getattr(given, "data", None)
    # What has not come from the readers passes through them, as in a batch run.
    if table is None or (len(table) and not {"dataset", "max_gap_s", *NUMBERS} <= set(table)):
        table = read_flights(given)
    blank = pd.Series(np.nan, table.index)
    columns: dict[str, np.ndarray] = {"seconds": unix_seconds(table.get("timestamp", blank))}
    columns |= {name: table.get(name, blank).to_numpy(float, na_value=np.nan) for name in _FLOATS}
    columns |= {name: table.get(name, blank).to_numpy(object) for name in _TEXTS}
    who = columns[IDENTIFIERS[0]]
    for name in IDENTIFIERS[1:]:
        who = np.where(pd.isna(who), columns[name], who)
    return pd.DataFrame(columns | {"aircraft": pd.util.hash_array(who).view(np.int64)})


def for_cleaning(points: pd.DataFrame) -> pd.DataFrame:
    """Labels are quicker to join as text, and to clean as categories."""
    labels = {}
    for name in _TEXTS:
        codes, names = pd.factorize(points[name].to_numpy())
        labels[name] = pd.Categorical.from_codes(codes, pd.Index(names, object), validate=False)
    return points.assign(timestamp=as_times(points["seconds"].to_numpy()), **labels)


class Inbox:
    """Holds points until they are taken. `reached_s` follows their timestamps, but not the wild ones."""

    def __init__(self, jump_s: float) -> None:
        # Points further apart than this are on two timelines, until one of them proves to be the feed's.
        self.jump_s = jump_s
        self.waiting = as_points(pd.DataFrame()).assign(came_s=np.nan)
        self.reached_s = -np.inf
        # How far the next timeline had come when the present one was last heard.
        self.rival_s = -np.inf
        # The first and last time of the positions that have lately come without a break.
        self.heard_s = [np.inf, -np.inf]
        self.counts = {"points": 0, "late": 0, "wild": 0}

    def put(self, points: pd.DataFrame, answered_s: float) -> None:
        seconds = points["seconds"].to_numpy()
        is_usable = seconds > answered_s - _LATEST_S
        self.counts["points"] += len(points)
        self.counts["late"] += int((seconds <= answered_s).sum())
        self.counts["wild"] += int(np.isnan(seconds).sum())
        if is_usable.any():
            self.waiting = appended(self.waiting, points[is_usable].assign(came_s=np.nan))
            self.waiting = self.waiting.sort_values("seconds", kind="stable", ignore_index=True)

    def follow(self, now_s: float | None = None, is_last: bool = False) -> None:
        """Move `reached_s` on to `now_s`, or else by the points that were put since. After the last, none will come."""
        seconds, is_new = self.waiting["seconds"].to_numpy(), self.waiting["came_s"].isna().to_numpy()
        is_placed = self.waiting["latitude"].notna().to_numpy()
        self.reached_s = self._time_of_the_feed_s(is_new, is_last) if now_s is None else max(self.reached_s, now_s)
        heard_s = seconds[(seconds > self.heard_s[1]) & (seconds <= self.reached_s) & is_placed]
        if len(heard_s):
            resumed_s = heard_s[np.diff(heard_s, prepend=self.heard_s[1]) > QUIET_S]
            self.heard_s = [float(resumed_s[-1]) if len(resumed_s) else self.heard_s[0], float(heard_s[-1])]
        came_s = np.where(is_new, max(self.reached_s, 0), self.waiting["came_s"])
        ahead_s = self.jump_s if now_s is None else _FARTHEST_AHEAD_S
        is_wild = (self.reached_s - came_s > _LONGEST_WAIT_S) & (seconds > self.reached_s + ahead_s)
        self.counts["wild"] += int(is_wild.sum())
        self.waiting = self.waiting.assign(came_s=came_s)[~is_wild]

    def _time_of_the_feed_s(self, is_new: Bools, is_last: bool) -> float:
        seconds, aircraft = self.waiting["seconds"].to_numpy(), self.waiting["aircraft"].to_numpy()
        reached_s = self.reached_s
        jumps = np.flatnonzero(np.diff(seconds.clip(reached_s), prepend=reached_s) > self.jump_s)
        present, *later = np.split(np.arange(len(seconds)), jumps)
        for rows in later:
            ours, theirs = (len(np.unique(aircraft[each])) for each in (present, rows))
            if len(rows) < _FEWEST_POINTS or np.ptp(seconds[rows]) < _SHORTEST_S:
                continue
            is_heard = is_new[present].any() and not is_last
            has_outlasted = not is_heard and seconds[rows[-1]] - self.rival_s >= _SHORTEST_S
            # One batch may hold the traffic on both sides of a break.
            is_as_busy = is_new[rows].all() and theirs >= max(ours / 2, 2)
            if not (has_outlasted or is_as_busy):
                self.rival_s = float(seconds[rows[-1]]) if is_heard else self.rival_s
                break
            reached_s, self.rival_s, present = float(seconds[rows[0]]), -np.inf, rows
        if not len(present):
            return reached_s
        if is_last:
            return max(reached_s, float(seconds[present[-1]]))
        # A point that is alone and far ahead waits for another to bear it out.
        if seconds[present[-1]] - seconds[present[:-1]].max(initial=reached_s) > QUIET_S:
            present = present[:-1]
        return max(reached_s, _latest_s(seconds[present], aircraft[present])) if len(present) else reached_s

    @property
    def first_s(self) -> float:
        return float(self.waiting["seconds"].iloc[0]) if len(self.waiting) else np.inf

    def take(self, until_s: float) -> pd.DataFrame:
        count = np.searchsorted(self.waiting["seconds"].to_numpy(), until_s, "right")
        taken, self.waiting = self.waiting[:count], self.waiting[count:]
        return taken.drop(columns="came_s")


def _latest_s(seconds: Floats, aircraft: Ints) -> float:
    """Of points in order of time."""
    recent = np.searchsorted(seconds, seconds[-1] - QUIET_S)
    _, from_the_end = np.unique(aircraft[recent:][::-1], return_index=True)
    return float(seconds[-1 - np.sort(from_the_end)[int(len(from_the_end) >= _A_CROWD)]])
