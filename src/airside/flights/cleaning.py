"""From raw points to flights: airborne, in order, without spikes, and cut at every gap."""

import numpy as np
import pandas as pd

from airside.arrays import Bools, Floats, Ints
from airside.errors import AirsideError
from airside.flights.frames import as_times, like_its_input, unix_seconds
from airside.flights.identity import aircraft_hashes, merged_recordings, second_recordings
from airside.flights.screening import CLIMB, SPEED, TRACK, Point, follow_tracks, screen_reports
from airside.flights.settings import Cleaning
from airside.flights.units import MPS_PER_KT
from airside.readers.flights.layouts import LABELS, NUMBERS

# A shorter segment may be a spike that had nothing before it to be judged by. Dropping it takes hindsight,
# so whatever predicts must wait this long before it trusts a segment.
MIN_SEGMENT_S = 20.0
DERIVED = ("groundspeed", "track", "vertical_rate")


@like_its_input
def clean_flights(points: pd.DataFrame, settings: Cleaning = Cleaning()) -> pd.DataFrame:  # noqa: B008 (frozen)
    """One flight after another, each with a `flight_id`. `segment` counts the gaps so far within a flight."""
    return clean_with_counts(points, settings)[0]


def clean_with_counts(
    points: pd.DataFrame,
    settings: Cleaning = Cleaning(),  # noqa: B008 (frozen)
) -> tuple[pd.DataFrame, dict[str, int]]:
    """The flights, and how many points had each fate and how many velocities were derived."""
    missing = [name for name in ("timestamp", "latitude", "longitude", "altitude") if name not in points]
    if missing:
        raise AirsideError(f"Flights need the columns {', '.join(missing)}, in traffic's names and units.")
    if pd.api.types.is_numeric_dtype(points["timestamp"]):
        raise AirsideError("timestamp must hold times. Convert Unix seconds with pd.to_datetime(..., unit='s').")
    label_names = [name for name in (*LABELS, "source", "dataset") if name in points or name in LABELS]
    labels = pd.DataFrame({name: pd.Categorical(_column(points, name)) for name in label_names})
    addresses = labels["icao24"].cat.categories.astype(str)
    if (addresses != addresses.str.lower()).any():
        labels["icao24"] = pd.Categorical(labels["icao24"].map(lambda address: address.lower(), na_action="ignore"))
    seconds = unix_seconds(points["timestamp"])
    order, track_of, is_second, flight_code = _in_tracks(points, labels, seconds)
    seconds, age_s = seconds[order], _numbers(points, "position_age_s")[order]
    numbers = np.stack([_numbers(points, name)[order] for name in NUMBERS])
    on_ground = _numbers(points, "onground")[order] > 0

    verdict, vectors = screen_reports(
        track_of,
        is_second,
        seconds,
        numbers,
        on_ground,
        age_s,
        settings.max_position_age_s,
        settings.min_speed_kt * MPS_PER_KT,
    )
    starts_flight, starts_segment, derived = follow_tracks(
        track_of, seconds, numbers, vectors, age_s, verdict, settings.max_gap_s, settings.new_flight_after_s
    )
    kept = np.flatnonzero(verdict == Point.KEPT)
    # A flight_id that the user gave is kept whole, whatever pauses it has.
    is_new_track = np.diff(track_of[kept], prepend=-1) != 0
    starts_flight = np.where(flight_code[kept] >= 0, is_new_track, starts_flight[kept])
    flight, segment = np.cumsum(starts_flight) - 1, np.cumsum(starts_segment[kept]) - 1
    first_of_flight, first_of_segment = np.flatnonzero(starts_flight), np.flatnonzero(starts_segment[kept])
    # A segment's first point has no past to derive a velocity from, so it borrows the second's.
    for row in (SPEED, TRACK, CLIMB):
        blank = first_of_segment[np.isnan(numbers[row, kept[first_of_segment]])]
        numbers[row, kept[blank]] = numbers[row, kept[(blank + 1).clip(max=len(kept) - 1)]]
    last_of_segment = np.append(first_of_segment[1:], len(kept))[: len(first_of_segment)] - 1
    is_long = (seconds[kept[last_of_segment]] - seconds[kept[first_of_segment]] >= MIN_SEGMENT_S)[segment]
    verdict[kept[~is_long]] = Point.FRAGMENT

    labels = pd.DataFrame({name: _filled(labels[name], order[kept], starts_flight) for name in label_names})
    names = _flight_names(
        labels.iloc[first_of_flight], flight_code[kept[first_of_flight]], seconds[kept[first_of_flight]]
    )
    name_of_segment = pd.Series(names.codes[flight[first_of_segment]])
    number = name_of_segment.groupby(name_of_segment).cumcount().to_numpy(np.int32)
    flights = labels.assign(flight_id=names.take(flight), segment=number[segment])[is_long].reset_index(drop=True)
    flights["timestamp"] = as_times(seconds[kept[is_long]])
    flights[list(NUMBERS)] = numbers[:, kept[is_long]].T
    others = [name for name in points if name not in {*flights, "onground", "position_age_s"}]
    flights[others] = points[others].take(order[kept[is_long]]).reset_index(drop=True)
    counts = {
        fate.name.lower(): int(count)
        for fate, count in zip(Point, np.bincount(verdict, minlength=len(Point)), strict=True)
    }
    return flights, counts | {f"derived_{name}": int(count) for name, count in zip(DERIVED, derived, strict=True)}


def _column(points: pd.DataFrame, name: str) -> pd.Series:
    return points[name] if name in points else pd.Series(pd.Categorical.from_codes(np.full(len(points), -1), []))


def _numbers(points: pd.DataFrame, name: str) -> Floats:
    return points[name].to_numpy(float, na_value=np.nan) if name in points else np.full(len(points), np.nan)


def _in_tracks(points: pd.DataFrame, labels: pd.DataFrame, seconds: Floats) -> tuple[Ints, Ints, Bools, Ints]:
    """The order by track and time; then each point's track, whether it was recorded twice, and its flight_id's code."""
    seconds = np.nan_to_num(seconds, nan=-1.0)
    aircraft = pd.factorize(aircraft_hashes(labels), sort=True)[0]
    order = _by_group_and_time(aircraft, seconds)
    aircraft, recording = aircraft[order], labels["flight_id"].cat.codes.to_numpy(np.int64)[order]
    if recording.max(initial=-1) < 0:
        return order, aircraft, np.zeros(len(order), bool), recording
    placed = (
        aircraft,
        recording,
        seconds[order],
        _numbers(points, "latitude")[order],
        _numbers(points, "longitude")[order],
    )
    flight = np.append(merged_recordings(*placed), -1)[recording]
    # An id that two aircraft share, as when each day counts from 1, is two tracks.
    track_of = pd.factorize(aircraft * (recording.max() + 2) + flight + 1)[0]
    again = _by_group_and_time(track_of, seconds[order])
    return order[again], track_of[again], second_recordings(*placed)[again], flight[again]


def _by_group_and_time(group: Ints, seconds: Floats) -> Ints:
    # Small integers sort in one pass, and most files are in order of time within an aircraft already.
    order = np.argsort(group.astype(np.min_scalar_type(group.max(initial=0))), kind="stable")
    if ((np.diff(seconds[order]) < 0) & (np.diff(group[order]) == 0)).any():
        by_time = np.argsort(seconds, kind="stable")
        order = by_time[np.argsort(group[by_time], kind="stable")]
    return order


def _filled(labels: pd.Series, rows: Ints, starts_flight: Bools) -> pd.Categorical:
    """Each point's label, or else the last that its flight had."""
    codes = labels.cat.codes.to_numpy()[rows]
    if len(labels.cat.categories) and (codes < 0).any():
        codes = codes[np.maximum.accumulate(np.where((codes >= 0) | starts_flight, np.arange(len(codes)), 0))]
    return pd.Categorical.from_codes(codes, labels.cat.categories.astype(str), validate=False)


def _flight_names(firsts: pd.DataFrame, given: Ints, seconds: Floats) -> pd.Categorical:
    """The user's flight_id, or the aircraft and its first time, which need nothing from later points."""
    who = pd.Series("flight", firsts.index, object)
    for name in [name for name in ("source", "callsign", "icao24") if name in firsts]:
        who = who.mask(firsts[name].notna(), firsts[name].astype(object))
    made = who.to_numpy(object) + as_times(seconds).strftime("_%Y%m%d_%H%M%S").to_numpy(object)
    theirs = np.append(firsts["flight_id"].cat.categories.to_numpy(object), "")[given]
    return pd.Categorical(np.where(given >= 0, theirs, made))
