"""Which recordings are of one flight.

Two ICAO addresses are two aircraft, however close. Recordings are matched where they share an address, or where one
has none that ICAO assigned. This takes hindsight, so merging leaves the points of the earlier recording as they are.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numba
import numpy as np
import pandas as pd

from airside.arrays import Bools, Floats, Ints
from airside.flights.cleaning.screening import ALTITUDE, CLIMB, FASTEST_MPS, MIN_SEGMENT_S, TAXIING_MPS, TURNAROUND_S
from airside.flights.frames import unix_seconds
from airside.flights.geodesy import surface_points_m
from airside.flights.identity.likeness import Path, compare, follows, is_copy, is_rebuilt_twice
from airside.readers.flights.layouts import NUMBERS

# Two reconstructions of one flight can be minutes out of step.
_SAME_PLACE_M = 25_000.0
_NEAR_DEG = 0.4
_SAMPLES = 9
_LONGEST_SILENCE_S = 1800.0
_LOW_FT = 5000.0


@dataclass(frozen=True)
class Batch:
    """Pairs of recordings that may be one flight, as positions in `listed`, with those recordings' points."""

    pairs: Ints
    listed: pd.DataFrame
    points: pd.DataFrame


def has_icao_address(listed: pd.DataFrame) -> Bools:
    """readsb marks with ~ the addresses that a radar or a receiver made up."""
    return ~listed["icao24"].str.startswith("~").to_numpy(bool, na_value=True)


def candidates(listed: pd.DataFrame, firsts: Sequence[int] = (0,)) -> Iterator[tuple[Ints, Ints]]:
    """Recordings, and the pairs among them that their labels, times and extents allow to be one flight.

    They come in batches by the later one of each pair, which begin at `firsts`.
    """
    times = np.stack([unix_seconds(listed[name]) for name in ("start", "stop")])
    world = listed["dataset"].where(listed["simulated"])
    labels = np.stack(
        [pd.factorize(each)[0] for each in (world, listed["track"], listed["icao24"], listed["callsign"])]
    )
    extent, is_icao = listed[["south", "north", "west", "east"]].to_numpy(float).T.copy(), has_icao_address(listed)
    earliest = np.searchsorted(np.maximum.accumulate(times[1]), times[0] - _LONGEST_SILENCE_S)
    for first, end in zip(firsts, [*firsts[1:], len(listed)], strict=False):
        if len(pairs := _possible_pairs(int(first), int(end), earliest, times, labels, is_icao, extent)):
            recordings, positions = np.unique(pairs, return_inverse=True)
            yield recordings, positions.reshape(-1, 2)


@numba.njit(cache=True, nogil=True)
def _possible_pairs(
    first: int, end: int, earliest: Ints, times: Floats, labels: Ints, is_icao: Bools, extent: Floats
) -> Ints:
    world, track, address, callsign = labels[0], labels[1], labels[2], labels[3]
    south, north, west, east = extent[0], extent[1], extent[2], extent[3]
    pairs = []
    for later in range(first, end):
        for earlier in range(earliest[later], later):
            silence_s = times[0, later] - times[1, earlier]
            if silence_s > _LONGEST_SILENCE_S or world[earlier] != world[later] or track[earlier] == track[later]:
                continue
            if address[later] < 0 or address[earlier] != address[later]:
                is_namesake = callsign[later] >= 0 and callsign[earlier] == callsign[later]
                if silence_s > TURNAROUND_S or (is_icao[earlier] and is_icao[later] and not is_namesake):
                    continue
                across_deg = max(west[earlier], west[later]) - min(east[earlier], east[later])
                across_deg = min(across_deg, 360 - max(east[earlier], east[later]) + min(west[earlier], west[later]))
                up_deg = max(south[earlier], south[later]) - min(north[earlier], north[later])
                if max(up_deg, across_deg * np.cos(np.radians(south[later]))) > _NEAR_DEG:
                    continue
            pairs.append(earlier)
            pairs.append(later)
    return np.array(pairs, np.int64).reshape(-1, 2)


def _stay_near(pairs: Ints, bounds: Ints, seconds: Floats, places_m: Floats) -> Bools:
    """A quick look at a few of the moments that each pair shares, or else at the step from one to the other."""
    earlier, later = pairs.T
    span_s = np.ptp(seconds) + 1
    keys = np.repeat(np.arange(len(bounds) - 1), np.diff(bounds)) * span_s + seconds - seconds.min()

    def last_point(recording: Ints, at: Ints) -> Ints:
        found = np.searchsorted(keys, recording * span_s + seconds[at] - seconds.min(), side="right") - 1
        return np.maximum(found, bounds[recording])

    shared, near = last_point(later, bounds[earlier + 1] - 1) - bounds[later], np.zeros(len(pairs))
    for sample in range(_SAMPLES):
        at = bounds[later] + sample * shared // _SAMPLES
        before = last_point(earlier, at)
        reach_m = _SAME_PLACE_M + FASTEST_MPS * np.abs(seconds[at] - seconds[before])
        near += np.linalg.norm(places_m[at] - places_m[before], axis=1) <= reach_m
    return near > _SAMPLES / 2


def find_links(batch: Batch) -> list[tuple[int, int]]:
    """The pairs that are one flight, by the index of `listed`."""
    seconds, numbers = unix_seconds(batch.points["timestamp"]), batch.points[list(NUMBERS)].to_numpy(float).T.copy()
    places_m, bounds = surface_points_m(numbers[0], numbers[1]), np.append(0, batch.listed["points"].cumsum())
    listed = batch.listed.assign(is_icao=has_icao_address(batch.listed))
    labels = listed[["icao24", "callsign", "flight_id", "source"]].fillna("").join(listed["is_icao"]).to_dict("records")

    def path(recording: int) -> Path:
        rows = slice(bounds[recording], bounds[recording + 1])
        return Path(seconds[rows], numbers[:, rows], places_m[rows])

    return [
        (listed.index[earlier], listed.index[later])
        for earlier, later in batch.pairs[_stay_near(batch.pairs, bounds, seconds, places_m)]
        if _is_one_flight(path(earlier), path(later), labels[earlier], labels[later])
    ]


def _is_one_flight(earlier: Path, later: Path, its: dict[str, str], others: dict[str, str]) -> bool:
    names = ("icao24", "callsign", "flight_id", "source")
    same = {name for name in names if its[name] and its[name] == others[name]}
    differing = {name for name in names if its[name] and others[name]} - same
    coarse, fine = sorted([earlier, later], key=lambda path: -path.usual_step_s)
    seen = compare(coarse, fine)
    if len(seen.seconds) < 2 or np.ptp(seen.seconds) < MIN_SEGMENT_S / 2:
        return _takes_over(earlier, later, same, differing)
    if "icao24" in same and "callsign" not in differing:
        return bool(np.median(seen.apart_m) < _SAME_PLACE_M)
    if its["is_icao"] and others["is_icao"] and "icao24" in differing:
        return False
    if "callsign" in same:
        return is_copy(coarse, fine, most_lag_s=60.0, aside_m=1000.0, datum_ft=500.0)
    # Where one feed tells two tracks apart in the same way, only the very same positions prove it wrong.
    are_told_apart = "callsign" in differing or ("source" not in differing and its["is_icao"] == others["is_icao"])
    if are_told_apart:
        is_same = is_copy(coarse, fine, most_lag_s=0.2, aside_m=10.0)
    else:
        is_same = is_copy(coarse, fine, most_lag_s=15.0, aside_m=40.0)
    return is_same or ("callsign" not in differing and is_rebuilt_twice(coarse, fine))


def _takes_over(earlier: Path, later: Path, same: set[str], differing: set[str]) -> bool:
    """Whether the later recording carries on where the earlier fell silent, as when an id changes or is garbled."""
    last = max(int(np.searchsorted(earlier.seconds, later.seconds[0])) - 1, 0)
    before, after, silence_s = earlier.numbers[:, last], later.numbers[:, 0], later.seconds[0] - earlier.seconds[last]
    apart_m = float(np.linalg.norm(later.places_m[0] - earlier.places_m[last]))
    if "icao24" in same and "callsign" not in differing:
        if silence_s <= TURNAROUND_S:
            return apart_m <= _SAME_PLACE_M + FASTEST_MPS * silence_s
        return TAXIING_MPS < apart_m / silence_s < FASTEST_MPS and min(before[ALTITUDE], after[ALTITUDE]) > _LOW_FT
    is_prompt = silence_s <= 5 + 1.5 * max(earlier.usual_step_s, later.usual_step_s)
    # A departure can appear just where and when an arrival vanished.
    climbs_alike = abs(after[CLIMB] - before[CLIMB]) < 1500
    is_likely = bool(same - {"source"}) or (climbs_alike and not {"flight_id", "icao24"} <= differing)
    return is_prompt and is_likely and follows(earlier.seconds[last], before, later.seconds[0], after)


def leaders(listed: pd.DataFrame, links: list[tuple[int, int]]) -> tuple[Ints, Floats]:
    """For each recording, the one that leads its flight, and its rank among that flight's recordings."""
    is_icao, addresses = has_icao_address(listed), listed["icao24"].to_numpy(object)
    # Nothing is predicted in a recording's first moments, so within them the better label can lead.
    unlabelled = 2 * ~is_icao + listed["callsign"].isna().to_numpy()
    rank = unix_seconds(listed["start"]) + MIN_SEGMENT_S / 4 * unlabelled
    leader = np.arange(len(listed))
    known: dict[int, set[str]] = {}

    def leader_of(recording: int) -> int:
        while leader[recording] != recording:
            recording = leader[recording]
        return recording

    for pair in sorted(links, key=lambda pair: (not is_icao[list(pair)].all(), pair[::-1])):
        first, second = sorted(map(leader_of, pair), key=lambda each: (rank[each], each))
        found = [known.get(each, {addresses[each]} if is_icao[each] else set()) for each in (first, second)]
        # A track with no address may fit both aircraft of a formation, and must not join them.
        if is_icao[list(pair)].all() or not all(found) or found[0] & found[1]:
            leader[second], known[first] = first, found[0] | found[1]
    while (leader[leader] != leader).any():
        leader = leader[leader]
    return leader, rank
