"""A column of a user's table as UTC times."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC, tzinfo
from pathlib import Path
from typing import NoReturn
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from airside.errors import AirsideError
from airside.readers.spelling.zones import (
    LOCAL,
    TWO_MEANINGS,
    WINTER_NAMES,
    goes_by,
    iana_zone,
    named_zone,
)
from airside.readers.table import UserTable
from airside.readers.times.clock import Clock
from airside.readers.times.shown import as_shown, zone_of_column
from airside.readers.times.summer import both_readings, settled_by_order

_ZONE_STEP = pd.Timedelta(minutes=15)
_MOST_BEHIND, _MOST_AHEAD = pd.Timedelta(hours=-12), pd.Timedelta(hours=14)
_SAME_MINUTE = pd.Timedelta(minutes=1)
_OTHER_END = {"start": "end", "end": "start"}


@dataclass(frozen=True)
class Times:
    utc: pd.Series
    has_zone: bool  # the file itself gave one for every row, as Unix times do


def utc_times(table: UserTable, name: str, clock: Clock, by: pd.Series | None = None) -> pd.Series:
    """A column as UTC times. The zone is that of each value, or else the heading's, or else the clock's.

    When summer time ends, the order of the rows settles the repeated hour, or else their order within each of `by`.
    """
    return read_times(table, name, clock, by).utc


def read_times(table: UserTable, name: str, clock: Clock, by: pd.Series | None = None) -> Times:
    """The same, and whether the file gave the zone."""
    shown = as_shown(table, name, clock)
    _check_other_end(table, name, clock, shown)
    early, late = _readings(table, name, clock, shown)
    times = early if early is late or early.equals(late) else settled_by_order(early, late, by)
    if times.hasnans:
        table.refuse(
            name,
            times.isna(),
            "came twice, as summer time ended, and the order of the rows does not tell which this is. "
            "Write it with its offset, or in UTC.",
        )
    has_zone = not {"", LOCAL}.intersection(_zones_in(shown))
    return Times(pd.Series(times.array.tz_localize("UTC"), times.index, name=times.name, copy=False), has_zone)


def in_utc(wall: NDArray[np.datetime64], path: Path, clock: Clock, zone: str = "") -> NDArray[np.datetime64]:
    """The times of a file that is no table, from the zone that it names, or else the clock's. Gaps stay gaps."""
    is_utc = zone.upper() in {"UTC", "Z"} if zone else clock.timezone is None
    is_known = ~np.isnat(wall)
    if is_utc or not is_known.any():
        return wall
    cells = pd.DataFrame({"time": wall[is_known]}, np.flatnonzero(is_known) + 1)
    table = UserTable(path, cells, {"time": f"time ({zone})" if zone else "time"}, "record")
    times = wall.astype("datetime64[ns]")
    times[is_known] = utc_times(table, "time", clock).dt.tz_localize(None)
    return times


def own_times(
    table: UserTable,
    name: str,
    clock: Clock,
    stamp_of: Callable[[pd.Series], pd.Series],
    tolerance: pd.Timedelta = _SAME_MINUTE,
) -> pd.Series:
    """For records with a UTC stamp of their own beside the column: those stamps, if the two clocks agree.

    `stamp_of` gets the column's times, right to within a day, and completes the stamps from them. A record with no
    stamp keeps the column's time. A column of unknown zone may differ from the stamps by the offset of some zone.
    """
    shown = as_shown(table, name, clock)
    is_unknown = shown["zone"].isin(["", LOCAL]) & (clock.timezone is None)
    shown["zone"] = shown["zone"].astype(str).mask(is_unknown, "")
    early, late = (times.dt.tz_localize("UTC") for times in _readings(table, name, clock, shown))
    own = stamp_of(early).reindex(early.index)
    offset = (early - own).dt.round(_ZONE_STEP).clip(_MOST_BEHIND, _MOST_AHEAD).where(is_unknown, pd.Timedelta(0))
    # A zone has one offset for months, so one that a lone record has is a slip.
    is_shared = offset.map(offset.value_counts()).gt(1) | (offset.value_counts().max() == 1)
    gap = np.minimum((early - offset.where(is_shared, pd.Timedelta(0)) - own).abs(), (late - own).abs())
    if (disagrees := gap > tolerance).any():
        table.refuse(
            name,
            disagrees,
            f"disagrees with the record's own time, {own[disagrees].iloc[0]:%Y-%m-%d %H:%M} UTC. "
            f"Correct one of them, or check {clock.timezone_key}.",
        )
    return own.fillna(early - offset.ffill().bfill().fillna(pd.Timedelta(0)))


def _check_other_end(table: UserTable, name: str, clock: Clock, shown: pd.DataFrame) -> None:
    """If one end of a period is in another zone than UTC, an end with no zone is not likely to be in UTC."""
    if clock.timezone or _OTHER_END.get(name) not in table.cells or not (is_bare := shown["zone"] == "").any():
        return
    theirs = as_shown(table, _OTHER_END[name], clock)["zone"]
    for zone in theirs[is_bare].unique():
        if zone and named_zone(zone) != UTC:
            problem = f"has no zone, and the {_OTHER_END[name]} is in {zone}. Give it one, or set {clock.timezone_key}."
            table.refuse(name, is_bare & (theirs == zone), problem)


def _readings(table: UserTable, name: str, clock: Clock, shown: pd.DataFrame) -> tuple[pd.Series, pd.Series]:
    """The earlier and later UTC time that each row can mean. They differ only in a repeated hour."""

    def of_zone(zone_name: str, wall: pd.Series) -> tuple[pd.Series, pd.Series]:
        zone = _zone(table, name, clock, zone_name, wall)
        early, late = both_readings(wall, zone)
        if early.hasnans:
            problem = f"never was in {zone}: the clocks went forward past it. Check the zone, and {clock.timezone_key}."
            table.refuse(name, early.isna(), problem)
        return early, late

    zone_names = _zones_in(shown)
    if len(zone_names) == 1:
        return of_zone(zone_names[0], shown["wall"])
    early, late = shown["wall"].copy(), shown["wall"].copy()
    for zone_name in zone_names:
        rows = (shown["zone"] == zone_name).to_numpy()
        early[rows], late[rows] = (times.to_numpy() for times in of_zone(zone_name, shown["wall"][rows]))
    return early, late


def _zones_in(shown: pd.DataFrame) -> list[str]:
    zones = shown["zone"].astype("category", copy=False)
    return list(zones.cat.categories if len(zones.cat.categories) == 1 and len(zones) else zones.unique())


def _zone(table: UserTable, name: str, clock: Clock, zone_name: str, wall: pd.Series) -> tzinfo:
    """What a zone's name means for these times. The clock's zone settles a name that leaves it open."""

    def refuse(problem: str, wrong: pd.Series | None = None) -> NoReturn:
        cure = f"Write an offset such as UTC+2, or set {clock.timezone_key} to a zone such as Europe/Paris."
        table.refuse(name, wall.notna() if wrong is None else wrong, f"{problem}. {cure}")

    given, word = _given_zone(clock), zone_name.upper()
    if not zone_name:
        return given or UTC
    is_of_heading = zone_name == zone_of_column(table, name)
    if word in TWO_MEANINGS:
        meant = goes_by(given, word) if given else None
        if given is None or meant is None:
            refuse(f"is in {word}, which may be {TWO_MEANINGS[word]} time")
        return given if is_of_heading else meant
    zone = named_zone(zone_name)
    if zone is None:
        is_local = zone_name.lower() in {LOCAL, "lt", "l"}
        if given and (is_local or is_of_heading):
            return given
        if not is_local and not is_of_heading:
            table.refuse(name, wall.notna(), f"is in '{zone_name}', which is no known zone. Write one such as UTC+2.")
        refuse("is in local time" if is_local else f"is in '{zone_name}', which is no known zone")
    if word in WINTER_NAMES:
        is_summer = both_readings(wall, ZoneInfo(WINTER_NAMES[word]))[1] != both_readings(wall, zone)[1]
        if is_summer.any():
            return given or refuse(f"is in {word} in summer, when that may or may not mean summer time", is_summer)
    return zone


def _given_zone(clock: Clock) -> tzinfo | None:
    if clock.timezone is None:
        return None
    zone = iana_zone(clock.timezone) or named_zone(clock.timezone)
    if zone is None:
        raise AirsideError(f"{clock.timezone_key}: '{clock.timezone}' is no IANA zone, such as Europe/Paris.")
    return zone
