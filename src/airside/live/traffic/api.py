"""Predictions, alerts and holdings from a feed of positions, as it comes."""

from collections.abc import Collection, Iterable, Mapping
from functools import cached_property
from pathlib import Path
from typing import Any, Self, Unpack

import numpy as np
import pandas as pd

from airside.errors import AirsideError
from airside.flights.cleaning.screening import MIN_SEGMENT_S
from airside.flights.frames import as_times
from airside.live.traffic.inbox import QUIET_S, as_points
from airside.live.traffic.opening import PIPELINES, Options, Setup
from airside.live.traffic.picture import Picture, aircraft_at
from airside.live.traffic.rehearsal import rehearsal_points
from airside.live.traffic.saving import load_state, save_state
from airside.live.traffic.stage import Tables

_PAIR = ["flight_id_a", "flight_id_b"]
# The columns that tell a row of each table from its others.
KEYS = {
    "trajectory.predictions": ["flight_id", "issued_at", "horizon_s"],
    "trajectory.paths": ["flight_id", "issued_at", "path", "horizon_s"],
    "trajectory.landings": ["flight_id", "issued_at"],
    "conflict.alerts": [*_PAIR, "timestamp"],
    "conflict.new_alerts": [*_PAIR, "timestamp"],
    "conflict.events": [*_PAIR, "first_alert"],
    "conflict.losses": [*_PAIR, "start"],
    "holding.alerts": ["flight_id", "start"],
    "holding.holdings": ["flight_id", "start"],
    "holding.arrivals": ["flight_id", "entered"],
}


class LiveTraffic:
    """Takes batches of points, and gives the new rows of the pipelines' tables, by the code of a batch run.

    Args:
        models: The folder `06_models` of a run, or a dict of the folders `trajectory`, `trajectory_landings`,
            `conflict`, `conflict_paths` and `holding`. Without any, alerts are by geometry, as in `find_alerts`.
        pipelines: Any of `trajectory`, which needs its model, `conflict` and `holding`.
        wait_s: How far the points must have passed a tick before it is answered. Raise it for a feed whose points
            come out of order: those that come after their tick serve only the later ones.
        **options: `trajectory`, `conflict`, `holding` and `cleaning` are the settings classes. `airport`, `airspace`,
            `runways`, `aircraft`, `reference_times`, `metars` and `regulations` are the inputs of those names.
            `terminal_airports` are the ICAO codes that have a terminal area's minimum from the start; any other gets
            it once it is seen to have traffic.

    Example:
        >>> live = LiveTraffic("data/06_models", ["conflict"], terminal_airports=["LFPG", "LFPO"])
        >>> for points in batches:
        ...     print(live.update(points).get("conflict.new_alerts"))
    """

    def __init__(
        self,
        models: str | Path | Mapping[str, str | Path] | None = None,
        pipelines: Collection[str] = PIPELINES,
        *,
        wait_s: float = 0.5,
        **options: Unpack[Options],
    ) -> None:
        if not 0 <= wait_s < np.inf:
            raise AirsideError(f"wait_s must be 0 s or more, not {wait_s}.")
        self._setup, self._wait_s = Setup(models, pipelines, options), wait_s
        self._feed = self._setup.feed()

    def update(self, points: Any = None, now: Any = None) -> Tables:
        """Take more points, and answer the ticks that are then due.

        Args:
            points: As `read_flights` gives or takes them, such as a DataFrame or a `Traffic`, in any order.
            now: The time of the feed's clock (UTC) up to which it is complete. Without it, the points tell the time,
                and a few with wild timestamps do not. Give it when the feed is quiet, or is a snapshot.

        Returns:
            The new rows, under the names in `KEYS`, of the tables that have any. They are final, and have the columns
            of a batch run's. `conflict.new_alerts` are those of `conflict.alerts` that begin an encounter, and
            `holding.alerts` has a row for each holding as soon as it is recognised.
        """
        inbox = self._feed.inbox
        if points is not None:
            inbox.put(as_points(points), self._feed.answered_s)
        inbox.follow(now_s := _seconds(now))
        return _with_rows(self._feed.advance(inbox.reached_s - self._wait_s if now_s is None else now_s))

    def finish(self) -> Tables:
        """The input has ended: answer its last ticks, and give the rows of all that is still under way."""
        return _with_rows(self._feed.finish())

    @property
    def answered_until(self) -> pd.Timestamp | None:
        """No tick up to this time will be answered again."""
        return _time(self._feed.answered_s)

    def picture(self, now: Any = None) -> Picture:
        """The present moment. With `now`, a time of the feed's clock, it tells whether the feed has gone quiet."""
        feed, (heard_from_s, heard_until_s) = self._feed, self._feed.inbox.heard_s
        now_s = max(_seconds(now) or -np.inf, feed.inbox.reached_s, feed.answered_s)
        aircraft = aircraft_at(feed.flights, feed.answered_s)
        if now_s - heard_until_s <= QUIET_S:
            has_data = len(aircraft) > 0 or feed.answered_s - heard_from_s > MIN_SEGMENT_S
        else:
            has_data = len(aircraft_at(feed.flights, now_s)) > 0

        def present(stage: str, table: str) -> pd.DataFrame:
            if stage not in feed.stages:
                return pd.DataFrame()
            if (rows := feed.stages[stage].latest) is None:
                return self._empty[table].copy()
            return rows.reset_index(drop=True) if has_data else rows[:0]

        return Picture(
            time=_time(now_s),
            last_data=_time(heard_until_s),
            has_data=bool(has_data),
            aircraft=aircraft if has_data else aircraft[:0],
            alerts=present("conflicts", "conflict.new_alerts"),
            holding=present("circling", "holding.alerts"),
            predictions=present("predictions", "trajectory.predictions"),
            landings=present("landings", "trajectory.landings"),
            counts=dict(feed.inbox.counts),
        )

    def warm_up(self) -> None:
        """Load all that the first ticks would, so that they are as quick as the others."""
        self.empty_tables()

    def empty_tables(self) -> Tables:
        """Each table that `update` may give, with its columns and no rows."""
        return {name: table.copy() for name, table in self._empty.items()}

    @cached_property
    def _empty(self) -> Tables:
        feed = self._setup.feed()
        feed.inbox.put(as_points(rehearsal_points()), -np.inf)
        tables = feed.finish()
        return {name: tables[name][:0].reset_index(drop=True) for name in KEYS if name in tables}

    def use_causes(self, metars: Any = None, regulations: Any = None) -> None:
        """Give the causes of holding from these files or tables from now on, in place of the earlier ones."""
        self._setup.use_causes(metars, regulations)

    def start_after(self, cleaned: pd.DataFrame, terminal_airports: Iterable[str] = ()) -> Self:
        """Carry on from where a batch run ended, before any `update`.

        Args:
            cleaned: The last hours of its cleaned points, as `clean_flights` gives them. These flights keep their ids.
            terminal_airports: The airports of its movements.

        The ticks after `answered_until` are answered anew, and for landings those from 10 s before it.
        So are the events, losses, holdings and arrivals that were under way: each such row replaces the batch run's
        that has the same `KEYS`.
        """
        self._feed = self._setup.feed(terminal_airports)
        if len(cleaned):
            self._feed.start_after(cleaned)
        return self

    def save(self, folder: str | Path) -> None:
        """Write all that it remembers into an empty folder, as Parquet and JSON."""
        save_state(Path(folder), self._feed.state())

    def restore(self, folder: str | Path) -> Self:
        """Carry on from a `save` by an object with the same arguments. The same later points give the same rows."""
        state, feed = load_state(Path(folder)), self._setup.feed()
        if missing := feed.stages.keys() - state.keys():
            raise AirsideError(f"The state in {folder} has no {min(missing)}: it was saved for other pipelines.")
        feed.restore(state)
        self._feed = feed
        return self


def _with_rows(tables: Tables) -> Tables:
    return {name: tables[name] for name in KEYS if len(tables.get(name, ()))}


def _seconds(time: Any) -> float | None:
    if time is None:
        return None
    if isinstance(time, int | float) or pd.isna(stamp := pd.to_datetime(time, utc=True, errors="coerce")):
        raise AirsideError(f"now must be a time, such as pd.Timestamp.now('UTC'), not {time!r}.")
    return stamp.timestamp()


def _time(seconds: float) -> pd.Timestamp | None:
    return as_times(np.array([seconds]))[0] if np.isfinite(seconds) else None
