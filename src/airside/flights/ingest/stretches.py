"""Where a track can be cut, so that each stretch of it is cleaned by itself and no flight is parted.

It is told from runs, which sum up one file's points of one track in one half hour, and so without the points.
"""

import numpy as np
import pandas as pd

from airside.arrays import Bools, Ints
from airside.flights.cleaning.screening import TAXIING_MPS
from airside.flights.frames import unix_seconds
from airside.flights.identity.aircraft import IDENTIFIERS, track_hashes
from airside.storage.labels import compact

# No shorter silence parts a track: a shared address is remembered for this long.
_SLOT_S = 1800
_SLOTS_A_DAY = 86_400 // _SLOT_S
_M_PER_DEGREE = 111_195.0
_HALF_THE_EARTH_M = 180 * _M_PER_DEGREE
_CARRIED_FORWARD_M = 25_000.0  # the most by which cleaning moves an old position
# A transponder is idle if for most of a half hour it stays in one place, or on the ground of one airport.
_IDLE_S, _ONE_PLACE_M, _ONE_AIRPORT_M = 1200.0, 100.0, 15_000.0
_SUMMED_UP = {
    "first_s": ("seconds", np.fmin),
    "last_s": ("seconds", np.fmax),
    "south": ("latitude", np.fmin),
    "north": ("latitude", np.fmax),
    "west": ("longitude", np.fmin),
    "east": ("longitude", np.fmax),
    "is_aloft": ("is_aloft", np.logical_or),
}


def in_runs(points: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The points in order of day, track, half hour and file, and a row for each run of them."""
    seconds = unix_seconds(points["timestamp"])
    slot = np.floor(np.nan_to_num(seconds, nan=-1.0) / _SLOT_S).astype(np.int64)
    (track, tracks), source = pd.factorize(track_hashes(points), sort=True), points["source"].cat
    day, slot_of_day = np.divmod(slot, _SLOTS_A_DAY)
    key = ((day * len(tracks) + track) * _SLOTS_A_DAY + slot_of_day) * len(source.categories) + source.codes.to_numpy()
    run = pd.factorize(key, sort=True)[0]
    order = np.argsort(run.astype(np.min_scalar_type(run.max())), kind="stable")  # small integers sort in one pass
    points, rows = points.take(order), np.bincount(run)
    firsts = np.cumsum(rows) - rows

    values = {name: points[name].to_numpy() for name in ("latitude", "longitude", "altitude", "onground")}
    values["is_aloft"] = ~values["onground"] & (np.abs(values["altitude"]) > 0)
    values["seconds"] = seconds[order]
    runs = compact(points[[*IDENTIFIERS, "dataset", "lacking"]].take(firsts).reset_index(drop=True))
    summed_up = {name: join.reduceat(values[of], firsts) for name, (of, join) in _SUMMED_UP.items()}
    return points, runs.assign(slot=slot[order[firsts]], first_row=firsts, rows=rows, **summed_up)


def stretch_days(runs: pd.DataFrame, tracks: Ints, new_flight_after_s: float) -> Ints:
    """For each run, the day on which its stretch began, counted from 1970. Points with no time are in day -1."""
    order = np.lexsort([runs["slot"].to_numpy(), tracks])
    track, slot = tracks[order], runs["slot"].to_numpy()[order]
    starts_slot = np.append(True, (track[1:] != track[:-1]) | (slot[1:] != slot[:-1]))
    firsts = np.flatnonzero(starts_slot)
    slots = {name: join.reduceat(runs[name].to_numpy()[order], firsts) for name, (_, join) in _SUMMED_UP.items()}
    track, slot, has_id = track[firsts], slot[firsts], runs["flight_id"].notna().to_numpy()[order[firsts]]

    is_cut = (track[1:] != track[:-1]) | (slot[:-1] < 0) | _is_cut(slots, has_id, max(new_flight_after_s, _SLOT_S))
    began = np.maximum.accumulate(np.where(np.append(True, is_cut), np.arange(len(firsts)), 0))
    days = np.empty(len(runs), np.int64)
    days[order] = (slot[began] // _SLOTS_A_DAY)[np.cumsum(starts_slot) - 1]
    return days


def _is_cut(slots: dict[str, np.ndarray], has_id: Bools, quiet_s: float) -> Bools:
    """Whether no flight can go on from each half hour of a track to its next."""
    silence_s = slots["first_s"][1:] - slots["last_s"][:-1]
    spans_deg = [
        np.maximum(slots[high][1:], slots[high][:-1]) - np.minimum(slots[low][1:], slots[low][:-1])
        for low, high in (("south", "north"), ("west", "east"))
    ]
    apart_m = np.fmin(_M_PER_DEGREE * np.hypot(*spans_deg), _HALF_THE_EARTH_M) + _CARRIED_FORWARD_M
    # A given id is believed across any silence through which its aircraft may have flown on.
    is_quiet = (silence_s > quiet_s) & (~has_id[1:] | (apart_m < TAXIING_MPS * silence_s))

    across_m = _M_PER_DEGREE * np.hypot(slots["north"] - slots["south"], slots["east"] - slots["west"])
    stays = ~(across_m > np.where(slots["is_aloft"], _ONE_PLACE_M, _ONE_AIRPORT_M))
    is_idle = stays & (slots["last_s"] - slots["first_s"] >= _IDLE_S)
    return is_quiet | (is_idle[1:] & is_idle[:-1])
