"""Make one flight of its recordings, and give each flight a name of its own."""

import numpy as np
import pandas as pd

from airside.arrays import Bools, Floats, Ints
from airside.flights.cleaning.screening import ALTITUDE, MIN_SEGMENT_S
from airside.flights.frames import unix_seconds
from airside.flights.geodesy import offsets
from airside.flights.identity.likeness import follows
from airside.flights.identity.matching import has_icao_address
from airside.readers.flights.layouts import NUMBERS
from airside.storage.labels import compact

_SILENT_S = 30.0
_LATEST_COPY_S = 900.0
_SAME_PLACE_M, _SAME_ALTITUDE_FT = 5000.0, 1000.0
_SHARED_LABELS = ("given_id", "icao24", "callsign", "typecode", "origin", "destination")


def flight_names(firsts: pd.DataFrame) -> pd.Series:
    """For flights in order of start: the user's id, or the aircraft and its first time. No later flight changes one."""
    stamps = pd.Series(np.datetime_as_string(firsts["start"].to_numpy("datetime64[s]")), firsts.index, "string")
    stamps = "_" + stamps.str.replace("[-:]", "", regex=True).str.replace("T", "_")
    given = firsts["flight_id"]
    names = given.mask(given.duplicated(), given + stamps).fillna(firsts["first_label"] + stamps)
    while (is_taken := names.duplicated()).any():
        names = names.mask(is_taken, names + "_" + (names.groupby(names).cumcount() + 1).astype("string"))
    return names


def merge_recordings(points: pd.DataFrame, listed: pd.DataFrame) -> tuple[pd.DataFrame, pd.Series]:
    """The flights, and for each data set how many points were recorded twice.

    `listed` has a row for each recording in `points`, in their order, with its `leader`, `rank` and `name`.
    """
    sizes = listed["points"].to_numpy()
    recording = np.repeat(np.arange(len(listed)), sizes)
    names = pd.Categorical(listed["name"].to_numpy(object))
    flights = points.assign(flight_id=names.take(recording))
    flights.insert(1, "given_id", points["flight_id"])
    is_merged = listed["leader"].duplicated(keep=False).to_numpy()
    if not is_merged.any():
        return compact(flights), pd.Series(dtype=np.int64)

    seconds, numbers = unix_seconds(points["timestamp"]), points[list(NUMBERS)].to_numpy(float).T
    segment = points["segment"].to_numpy().copy()
    first_rows, is_used = np.cumsum(sizes) - sizes, ~is_merged[recording]
    piece = recording * 2**31 + segment
    members = listed.reset_index(drop=True)[is_merged].sort_values("rank", kind="stable")
    for _, its in members.groupby("leader", sort=False):
        rows, *others = (np.arange(first_rows[each], first_rows[each] + sizes[each]) for each in its.index)
        max_gap_s = its["max_gap_s"].max()
        for other in others:
            rows = _filled_in(rows, other, seconds, numbers, piece, max_gap_s)
        is_used[rows], segment[rows] = True, np.cumsum(_starts_segment(rows, seconds, numbers, piece, max_gap_s)) - 1
    flights = _with_shared_labels(flights.assign(segment=segment), listed, recording)
    used = np.flatnonzero(is_used)
    order = used[np.lexsort([seconds[used], listed["leader"].to_numpy()[recording[used]]])]
    datasets = points["dataset"].astype(object) if "dataset" in points else pd.Series("", points.index)
    return compact(flights.take(order).reset_index(drop=True)), datasets[~is_used].value_counts()


def _filled_in(rows: Ints, other: Ints, seconds: Floats, numbers: Floats, piece: Ints, max_gap_s: float) -> Ints:
    """The rows in use, with those of another recording wherever they have fallen silent.

    Two recordings are never quite in step, so they do not take turns from point to point.
    """
    last = np.searchsorted(seconds[rows], seconds[other], side="right") - 1
    last_s = seconds[rows[last.clip(0)]]
    step_s = (last_s - seconds[rows[(last - 1).clip(0)]]).clip(max=max_gap_s / 2)
    step_s[last == 0] = max_gap_s / 2
    is_silent = (seconds[other] - last_s > np.maximum(_SILENT_S, 1.5 * step_s)) | (last_s < seconds[other[0]])
    added = [rows]
    for before in np.unique(last[is_silent & (last >= 0)]):
        stretch, end = other[is_silent & (last == before)], int(rows[before])
        if stretch[0] == other[0] and seconds[stretch[-1]] - seconds[stretch[0]] < MIN_SEGMENT_S:
            continue  # it began between two points of the one in use
        if not follows(seconds[end], numbers[:, end], seconds[stretch[0]], numbers[:, stretch[0]]):
            stretch = _not_yet_flown(stretch, end, seconds, numbers)
            if not len(stretch) or seconds[stretch[-1]] - seconds[stretch[0]] < MIN_SEGMENT_S:
                continue
        added.append(stretch)
    rows = np.concatenate(added)
    rows = rows[np.argsort(seconds[rows], kind="stable")]
    # A segment that was entered near its end may be too short to trust.
    firsts = np.flatnonzero(_starts_segment(rows, seconds, numbers, piece, max_gap_s))
    lengths = np.diff(firsts, append=len(rows))
    return rows[np.repeat(seconds[rows[firsts + lengths - 1]] - seconds[rows[firsts]] >= MIN_SEGMENT_S, lengths)]


def _not_yet_flown(stretch: Ints, end: int, seconds: Floats, numbers: Floats) -> Ints:
    """A recording that runs late would fly the last minutes again, up to where the one in use ended."""
    soon = stretch[seconds[stretch] - seconds[end] < _LATEST_COPY_S]
    ends = np.full(len(soon), end)
    apart_m = np.hypot(*offsets(numbers[0, ends], numbers[1, ends], numbers[0, soon], numbers[1, soon]))
    apart = np.hypot(apart_m / _SAME_PLACE_M, (numbers[ALTITUDE, soon] - numbers[ALTITUDE, end]) / _SAME_ALTITUDE_FT)
    return stretch[apart.argmin() + 1 :] if apart.min(initial=np.inf) < 1 else stretch


def _starts_segment(rows: Ints, seconds: Floats, numbers: Floats, piece: Ints, max_gap_s: float) -> Bools:
    starts = np.diff(piece[rows], prepend=-1) != 0
    for at in np.flatnonzero(np.diff(piece[rows] // 2**31)) + 1:
        before, after = rows[at - 1], rows[at]
        starts[at] = seconds[after] - seconds[before] > max_gap_s or not follows(
            seconds[before], numbers[:, before], seconds[after], numbers[:, after]
        )
    return starts


def _with_shared_labels(flights: pd.DataFrame, listed: pd.DataFrame, recording: Ints) -> pd.DataFrame:
    """A flight has its leader's labels, and from its other recordings those that the leader lacks."""
    labels = listed.assign(given_id=listed["flight_id"], icao24=listed["icao24"].where(has_icao_address(listed)))
    ranked = labels.sort_values("rank", kind="stable").groupby("leader")
    is_merged, leads = listed["leader"].duplicated(keep=False), listed["leader"] == listed.index
    for name in [name for name in (*_SHARED_LABELS, "dataset") if name in flights]:
        shared = ranked[name].transform("first").reindex(listed.index)
        replaced = is_merged & shared.notna() & (~leads | labels[name].isna() | (name == "dataset"))
        column = flights[name].cat
        codes = np.where(replaced, column.categories.get_indexer(shared.fillna("").to_numpy(object)), -1)[recording]
        flights[name] = pd.Categorical.from_codes(np.where(codes >= 0, codes, column.codes), column.categories)
    return flights
