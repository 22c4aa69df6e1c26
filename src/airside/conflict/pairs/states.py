"""Each aircraft at each tick of the clock: what was known then, and apart from that, where it really went."""

from dataclasses import dataclass, replace
from enum import IntEnum
from functools import cached_property
from typing import Protocol, Self

import numpy as np
import pandas as pd

from airside.arrays import Bools, Floats, Ints, wrap_deg
from airside.conflict.pairs.geometry import UP
from airside.conflict.pairs.runways import is_on_ground
from airside.flights.geodesy import directions, surface_points_m
from airside.flights.identity import aircraft_hashes
from airside.flights.tracks import ALWAYS, Between, Tracks
from airside.flights.units import MPS_PER_KT

_LAGS_S = (10.0, 30.0, 60.0)
_FINEST_S = 2.5
_LABELS = ("flight_id", "icao24", "callsign", "source", "dataset")
_PLACE = ("x", "y", "z", "ft")
# Columns that a trajectory predictor adds for each horizon, as `ahead_<seconds>_<quantity>`.
AHEAD = ("latitude", "longitude", "altitude", "radius_m", "half_height_ft")
# And for each possible path, `ahead_fork_<number>_<seconds>_<quantity>` and `ahead_fork_<number>_chance`.
_ON_A_FORK = AHEAD[:3]


class Trend(IntEnum):
    """Columns that describe an aircraft's last minute. In lower case, they name columns of the table of states."""

    TURN_DPS = 0  # over 10 s, to the right
    SLOW_TURN_DPS = 1  # over 30 s
    SPEEDING_KT = 2  # gained each second, over 30 s
    RECENT_CLIMB_FPM = 3  # over 10 s
    SLOW_CLIMB_FPM = 4  # over 60 s
    WANDER_DEG = 5  # how far the minute departs from straight flight
    WANDER_FT = 6  # and from a steady climb


class PathSource(Protocol):
    """A trajectory predictor, as `airside.prediction.PathModel` is one."""

    @property
    def horizons_s(self) -> list[int]: ...

    @property
    def fingerprint(self) -> str: ...

    def forks(
        self, flights: pd.DataFrame, tracks: Tracks, segment: Ints, seconds: Floats
    ) -> tuple[Floats, Floats, Floats]:
        """The best path as (moment, horizon, `AHEAD`), the possible ones as (moment, path, horizon, place), and their
        probabilities as (moment, path). NaN where it has none.
        """


@dataclass(frozen=True)
class Ticks:
    """Segments of cleaned flights at ticks of the clock. Its tables have a row for each."""

    flights: pd.DataFrame
    tracks: Tracks
    every_s: int
    segment: Ints
    seconds: Floats

    @classmethod
    def of(cls, flights: pd.DataFrame, every_s: int, max_gap_s: float, between: Between = ALWAYS) -> Self:
        tracks = Tracks.of(flights)
        segment, seconds = tracks.ticks(every_s, beyond_s=max_gap_s, between=between)
        kept = tracks.is_known(segment, seconds) | (seconds <= tracks.stop_s[segment])
        return cls(flights, tracks, every_s, segment[kept], seconds[kept])

    def take(self, rows: Ints) -> Self:
        return replace(self, segment=self.segment[rows], seconds=self.seconds[rows])

    def rows_of(self, flight_ids: np.ndarray, seconds: Floats) -> Ints:
        """Where these flights are at these ticks. At a break in a track, the earlier segment counts while fresh."""
        flight, names = pd.factorize(self.flights["flight_id"].take(self.tracks.bounds[:-1]).to_numpy(object))
        is_stale = ~self.tracks.is_known(self.segment, self.seconds)
        ours = flight[self.segment] * 2**40 + np.round(self.seconds).astype(np.int64)
        wanted = pd.Index(names).get_indexer(pd.Index(flight_ids)) * 2**40 + np.round(seconds).astype(np.int64)
        order = np.lexsort([is_stale, ours])
        return order[np.searchsorted(ours[order], wanted)]

    def known(self) -> pd.DataFrame:
        """What was known at the tick."""
        flights, tracks, segment, seconds = self.flights, self.tracks, self.segment, self.seconds
        point = tracks.last_point(segment, seconds)
        seen_s, last = tracks.seconds[point], flights.take(point).reset_index(drop=True)
        labels = last[[name for name in (*_LABELS, "segment") if name in flights]]
        latitude, longitude, altitude, speed, track, climb = now = tracks.at(segment, seen_s)
        is_down = is_on_ground(latitude, longitude, altitude, speed, climb, seconds - seen_s)
        trends = _trends(tracks, segment, seen_s, now)
        return labels.assign(
            aircraft=aircraft_hashes(labels).view(np.int64),
            tick=np.round(seconds / self.every_s).astype(np.int64),
            age_s=seconds - seen_s,
            is_known=tracks.is_known(segment, seconds) & ~is_down,
            latitude=latitude,
            longitude=longitude,
            altitude=altitude,
            groundspeed=speed,
            track=track,
            vertical_rate=climb,
            selected_altitude=last.reindex(columns=["selected_altitude"]).to_numpy(np.float32)[:, 0],
            **{trend.name.lower(): values.astype(np.float32) for trend, values in trends.items()},
        )

    def predicted(self, path_model: PathSource | None) -> pd.DataFrame:
        """The `ahead_` columns, if there is a predictor."""
        if not path_model or not path_model.horizons_s:
            return pd.DataFrame(index=range(len(self.segment)))
        predicted = path_model.forks(self.flights, self.tracks, self.segment, self.seconds)
        return _path_columns(path_model.horizons_s, *predicted)

    def flown(self) -> pd.DataFrame:
        """The `flown_` columns: where it really went until the next tick."""
        steps = int(np.ceil(self.every_s / _FINEST_S))
        columns: dict[str, Floats] = {}
        for step in range(steps):
            latitude, longitude, altitude, *_ = self.tracks.at(self.segment, self.seconds + step * self.every_s / steps)
            flown = np.c_[surface_points_m(latitude, longitude), altitude].astype(np.float32)
            columns |= {f"flown_{step}_{axis}": values for axis, values in zip(_PLACE, flown.T, strict=True)}
        return pd.DataFrame(columns)


def state_table(
    flights: pd.DataFrame, every_s: int, max_gap_s: float, path_model: PathSource | None = None
) -> pd.DataFrame:
    """A row for each cleaned flight and tick. Only the `flown_` columns look beyond the tick."""
    ticks = Ticks.of(flights, every_s, max_gap_s)
    table = ticks.known()
    known = np.flatnonzero(table["is_known"])
    return table.join(ticks.take(known).predicted(path_model).set_axis(known)).join(ticks.flown())


def _path_columns(horizons_s: list[int], best: Floats, forks: Floats, chances: Floats) -> pd.DataFrame:
    numbers = range(chances.shape[1])
    names = [
        *(f"ahead_{horizon}_{name}" for horizon in horizons_s for name in AHEAD),
        *(f"ahead_fork_{each}_{horizon}_{name}" for each in numbers for horizon in horizons_s for name in _ON_A_FORK),
        *(f"ahead_fork_{each}_chance" for each in numbers),
    ]
    flat = [each.reshape(len(each), np.prod(each.shape[1:])) for each in (best, forks, chances)]
    return pd.DataFrame(np.hstack(flat, dtype=np.float32), columns=names)


def _trends(tracks: Tracks, segment: Ints, seen_s: Floats, now: Floats) -> dict[Trend, Floats]:
    latitude, longitude, altitude, speed, track, climb = now
    # Early in a segment, the past reaches back only to its start.
    back_s = np.minimum(np.array(_LAGS_S)[:, None], seen_s - tracks.start_s[segment]).clip(1e-3)
    past = np.stack([tracks.at(segment, seen_s - each) for each in back_s], axis=1)
    _, past_longitude, past_altitude, past_speed, past_track, _ = past
    # The track of straight flight changes as the meridians close in.
    converged = wrap_deg(longitude - past_longitude) * np.sin(np.radians(latitude))
    turned, risen = wrap_deg(track - past_track - converged), altitude - past_altitude
    turn_10_s, turn_30_s, _ = turned / back_s
    _, speeding_30_s, _ = (speed - past_speed) / back_s
    climb_10_s, _, climb_60_s = 60 * risen / back_s
    return {
        Trend.TURN_DPS: turn_10_s,
        Trend.SLOW_TURN_DPS: turn_30_s,
        Trend.SPEEDING_KT: speeding_30_s,
        Trend.RECENT_CLIMB_FPM: climb_10_s,
        Trend.SLOW_CLIMB_FPM: climb_60_s,
        Trend.WANDER_DEG: np.abs(turned).max(axis=0),
        Trend.WANDER_FT: np.abs(risen - climb * back_s / 60).max(axis=0),
    }


@dataclass(frozen=True)
class States:
    """A table of states as arrays, with each aircraft carried on from its last point to the tick."""

    table: pd.DataFrame
    tick: Ints
    aircraft: Ints
    is_known: Bools
    place: Floats  # (state, 4), as in `geometry`
    rate: Floats  # of the place, each second
    right: Floats  # (state, 3): the unit vector to the right of the track
    trends: Floats  # (state, `Trend`)
    selected_ft: Floats  # the altitude set on the autopilot. NaN if it is not heard.
    horizons_s: Floats
    ahead: Floats  # (state, horizon, 6): the predicted place, and its 90% radius and half-height. NaN if there is none.

    @classmethod
    def of(cls, table: pd.DataFrame) -> Self:
        """From `state_table`, or from a snapshot with traffic's columns and one row for each aircraft."""

        def column(name: str, otherwise: float = np.nan) -> Floats:
            return table[name].to_numpy(float) if name in table else np.full(len(table), otherwise)

        latitude, longitude, track = column("latitude"), column("longitude"), column("track")
        level_mps = directions(latitude, longitude, track) * (column("groundspeed") * MPS_PER_KT)[:, None]
        rate = np.c_[level_mps, column("vertical_rate") / 60]
        place = np.c_[surface_points_m(latitude, longitude), column("altitude")] + rate * column("age_s", 0)[:, None]
        horizons = sorted(int(name.split("_")[1]) for name in table.filter(regex=r"^ahead_\d+_latitude$"))
        ahead = np.empty((len(table), len(horizons), 6))
        for at, horizon in enumerate(horizons):
            north, east, *others = (column(f"ahead_{horizon}_{name}") for name in AHEAD)
            ahead[:, at] = np.column_stack([surface_points_m(north, east), *others])
        # A snapshot has no past, so its flight is taken as steady.
        trends = np.column_stack([column(trend.name.lower(), 0.0) for trend in Trend])
        if Trend.SLOW_CLIMB_FPM.name.lower() not in table:
            trends[:, Trend.RECENT_CLIMB_FPM] = trends[:, Trend.SLOW_CLIMB_FPM] = column("vertical_rate")
        return cls(
            table,
            column("tick", 0).astype(np.int64),
            table["aircraft"].to_numpy() if "aircraft" in table else np.arange(len(table)),
            column("is_known", 1).astype(bool),
            place,
            rate,
            directions(latitude, longitude, track + 90),
            trends,
            column("selected_altitude"),
            np.array(horizons, float),
            ahead,
        )

    def forks(self, rows: Ints) -> tuple[Floats, Floats]:
        """These states' possible paths, as (row, path, horizon, place), and their probabilities."""
        columns = self.table.filter(regex="^ahead_fork_").take(rows)
        chances = columns.filter(like="_chance").to_numpy(float)
        latitude, longitude, altitude = (columns.filter(like=name).to_numpy(float).ravel() for name in _ON_A_FORK)
        places = np.c_[surface_points_m(latitude, longitude), altitude]
        return places.reshape(*chances.shape, len(self.horizons_s), len(_PLACE)), chances

    @cached_property
    def flown(self) -> tuple[Floats, Ints]:
        """The places really flown, as (sample, 4) with a few samples a state, and for each state its last one."""
        table = self.table
        flown = table.filter(like="flown_").to_numpy(np.float64).reshape(-1, 4)
        steps = len(flown) // max(len(table), 1)
        segment = pd.factorize(table["flight_id"])[0].astype(np.int64) * 2**31 + table["segment"].to_numpy()
        is_last = np.append((np.diff(segment) != 0) | (np.diff(self.tick) != 1), True)[: len(table)]
        run = np.cumsum(is_last) - is_last
        samples = (
            np.where(np.isfinite(flown[:, UP]), np.arange(len(flown)), -1)
            .reshape(len(table), steps)
            .max(axis=1, initial=-1)
        )
        last = pd.Series(samples).groupby(run).transform("max").to_numpy()
        return flown, np.maximum(last, np.arange(len(table)) * steps - 1)
