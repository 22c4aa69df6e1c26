"""From raw points to recordings: journeys as one id saw them, airborne, in order, without spikes, cut at every gap."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from airside.arrays import Bools, Floats, Ints, ranges
from airside.errors import AirsideError
from airside.flights.cleaning.fates import count_fates, track_fates
from airside.flights.cleaning.following import follow_tracks
from airside.flights.cleaning.hovering import may_hover
from airside.flights.cleaning.intent import selections
from airside.flights.cleaning.screening import (
    CLIMB,
    LATITUDE,
    LONGITUDE,
    MIN_SEGMENT_S,
    SPEED,
    TRACK,
    Point,
    screen_reports,
)
from airside.flights.frames import as_times, unix_seconds
from airside.flights.identity.aircraft import aircraft_hashes, namesakes, track_hashes
from airside.flights.identity.feeds import out_of_step
from airside.flights.listing import summarise
from airside.flights.settings import Cleaning
from airside.flights.units import MPS_PER_KT
from airside.readers.flights.layouts import LABELS, NUMBERS

# Recordings, and so flights, are in this order however the input was divided.
ORDER = ["start", "aircraft", "south", "west", "flight_id"]
_USED_UP = ("onground", "position_age_s", "max_gap_s", "given_id", "fms_altitude")


@dataclass(frozen=True)
class Recordings:
    points: pd.DataFrame  # one recording after another; `flight_id` is still the user's
    listed: pd.DataFrame  # a row for each recording
    counts: pd.DataFrame
    tracks: pd.DataFrame  # the fates of each


def clean_recordings(
    points: pd.DataFrame, settings: Cleaning, simulated_datasets: Sequence[str] = (), stretches: Ints | None = None
) -> Recordings:
    """No verdict here rests on a later point, but for that on a segment's first 20 s.

    Points with different numbers in `stretches` are cleaned apart, as if by different calls.
    """
    labels, seconds = _labels(points), unix_seconds(points["timestamp"])
    tracks, has_id = track_hashes(labels, simulated_datasets), labels["flight_id"].notna().to_numpy()
    track_of = pd.factorize(tracks if stretches is None else tracks + stretches.astype(np.uint64))[0]
    order = _by_group_and_time(track_of, np.nan_to_num(seconds, nan=-1.0))
    track_of, seconds = track_of[order], seconds[order]
    numbers = np.empty((len(NUMBERS), len(order)))
    for name, row in zip(NUMBERS, numbers, strict=True):
        _numbers(points, name).take(order, out=row, mode="clip")  # which alone needs no buffer
    namesake = namesakes(track_of, seconds, numbers, labels["callsign"].cat.codes.to_numpy(np.int64)[order])
    if namesake.any():
        tracks[order] += namesake.astype(np.uint64)
        track_of = track_of * (namesake.max() + 1) + namesake
        again = np.argsort(track_of, kind="stable")
        order, track_of, seconds, numbers = order[again], track_of[again], seconds[again], numbers.take(again, axis=1)

    age_s, on_ground = _numbers(points, "position_age_s")[order], _numbers(points, "onground")[order] > 0
    max_gap_s = np.fmax(_numbers(points, "max_gap_s")[order], settings.max_gap_s)
    is_second = np.zeros(len(order), bool)
    if "source" in labels and (sources := len(labels["source"].cat.categories)) > 1:
        source = labels["source"].cat.codes.to_numpy(np.int64)[order] + 1
        is_second = out_of_step(track_of, seconds, numbers, source, sources + 1)
    verdict, vectors, is_taxiing = screen_reports(
        track_of,
        is_second,
        seconds,
        numbers,
        on_ground,
        may_hover(numbers, on_ground, settings.min_speed_kt),
        age_s,
        settings.max_position_age_s,
        settings.min_speed_kt * MPS_PER_KT,
    )
    starts_flight, starts_segment, derived = follow_tracks(
        track_of,
        seconds,
        numbers,
        vectors,
        age_s,
        verdict,
        is_taxiing,
        has_id[order],
        max_gap_s,
        settings.new_flight_after_s,
    )
    kept = np.flatnonzero(verdict == Point.KEPT)
    filled = {name: _filled(labels[name], order[kept], starts_flight[kept]) for name in labels}
    is_long = _in_long_segment(kept, starts_segment[kept], seconds, numbers)
    verdict[kept[~is_long]] = Point.FRAGMENT

    journey = np.cumsum(starts_flight[kept])[is_long]
    kept, firsts = kept[is_long], np.flatnonzero(np.diff(journey, prepend=0))
    filled_labels = pd.DataFrame({name: column[is_long] for name, column in filled.items()}, copy=False)
    listed = summarise(filled_labels, seconds[kept], firsts).assign(
        aircraft=aircraft_hashes(labels.take(order[kept[firsts]]), simulated_datasets),
        track=tracks[order[kept[firsts]]],
        first_label=_first_labels(filled_labels.take(firsts)),
        max_gap_s=np.maximum.reduceat(max_gap_s[kept], firsts),
        **_extent(numbers[LATITUDE, kept], numbers[LONGITUDE, kept], firsts),
    )
    listed = listed.assign(simulated=listed["dataset"].isin(simulated_datasets).to_numpy(bool)).sort_values(ORDER)
    recording, rows = ranges(firsts[listed.index], listed["points"].to_numpy())
    segment = np.cumsum(starts_segment[kept])

    used = kept[rows]
    cleaned = {name: column.array.take(rows) for name, column in filled_labels.items()}
    cleaned["segment"] = (segment[rows] - segment[firsts[listed.index]][recording]).astype(np.int32)
    cleaned["timestamp"] = as_times(seconds[used])
    cleaned |= {name: row[used] for name, row in zip(NUMBERS, numbers, strict=True)}
    cleaned |= {name: selected[used] for name, selected in selections(points, order, track_of, seconds).items()}
    others = points[[name for name in points if name not in {*cleaned, *_USED_UP}]]
    cleaned |= others.take(order[used]).reset_index(drop=True).items()
    begins = np.flatnonzero(np.diff(track_of, prepend=-1))
    return Recordings(
        pd.DataFrame(cleaned, copy=False),
        listed.reset_index(drop=True),
        count_fates(labels, order, verdict, derived),
        track_fates(labels, order, track_of, verdict).assign(track=tracks[order[begins]], first_s=seconds[begins]),
    )


def _labels(points: pd.DataFrame) -> pd.DataFrame:
    missing = [name for name in ("timestamp", "latitude", "longitude", "altitude") if name not in points]
    if missing:
        raise AirsideError(f"Flights need the columns {', '.join(missing)}, in traffic's names and units.")
    if pd.api.types.is_numeric_dtype(points["timestamp"]):
        raise AirsideError("timestamp must hold times. Convert Unix seconds with pd.to_datetime(..., unit='s').")
    blank = pd.Categorical.from_codes(np.full(len(points), -1, np.int8), [])
    names = [name for name in (*LABELS, "source", "dataset") if name in points or name in LABELS]
    labels = pd.DataFrame({name: pd.Categorical(points[name]) if name in points else blank for name in names})
    addresses = labels["icao24"].cat.categories.astype(str)
    if (addresses != addresses.str.lower()).any():
        labels["icao24"] = pd.Categorical(labels["icao24"].map(lambda address: address.lower(), na_action="ignore"))
    return labels


def _numbers(points: pd.DataFrame, name: str) -> Floats:
    if name not in points:
        return np.full(len(points), np.nan)
    column = points[name]
    return column.to_numpy() if column.dtype == float else column.to_numpy(float, na_value=np.nan)


def _by_group_and_time(group: Ints, seconds: Floats) -> Ints:
    # Small integers sort in one pass, and most files are in order of time within an aircraft already.
    order = np.argsort(group.astype(np.min_scalar_type(group.max(initial=0))), kind="stable")
    if ((np.diff(seconds[order]) < 0) & (np.diff(group[order]) == 0)).any():
        by_time = np.argsort(seconds, kind="stable")
        order = by_time[np.argsort(group[by_time], kind="stable")]
    return order


def _in_long_segment(kept: Ints, starts_segment: Bools, seconds: Floats, numbers: Floats) -> Bools:
    """Which kept points are in a segment long enough to trust. Each segment's first gets its velocity, in place."""
    firsts = np.flatnonzero(starts_segment)
    # A segment's first point has no past to derive a velocity from, so it borrows the second's.
    for row in (SPEED, TRACK, CLIMB):
        blank = firsts[np.isnan(numbers[row, kept[firsts]])]
        numbers[row, kept[blank]] = numbers[row, kept[(blank + 1).clip(max=len(kept) - 1)]]
    lengths = np.diff(firsts, append=len(kept))
    return np.repeat(seconds[kept[firsts + lengths - 1]] - seconds[kept[firsts]] >= MIN_SEGMENT_S, lengths)


def _filled(labels: pd.Series, rows: Ints, starts_flight: Bools) -> pd.Categorical:
    """Each point's label, or else the last that its flight had."""
    codes = labels.cat.codes.to_numpy()[rows]
    if len(labels.cat.categories) and (codes < 0).any():
        codes = codes[np.maximum.accumulate(np.where((codes >= 0) | starts_flight, np.arange(len(codes)), 0))]
    return pd.Categorical.from_codes(codes, labels.cat.categories.astype(str), validate=False)


def _first_labels(firsts: pd.DataFrame) -> pd.api.extensions.ExtensionArray:
    """What to call a flight that has no id, which needs nothing from its later points."""
    who = np.full(len(firsts), "flight", object)
    for name in [name for name in ("source", "callsign", "icao24") if name in firsts]:
        who = np.where(firsts[name].notna(), firsts[name].to_numpy(object), who)
    return pd.array(who, "string")


def _extent(latitude: Floats, longitude: Floats, firsts: Ints) -> dict[str, Floats]:
    return {
        "south": np.minimum.reduceat(latitude, firsts),
        "north": np.maximum.reduceat(latitude, firsts),
        "west": np.minimum.reduceat(longitude, firsts),
        "east": np.maximum.reduceat(longitude, firsts),
    }
