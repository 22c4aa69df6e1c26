"""Alerts on the traffic as it was flown, a span of time after another."""

import logging
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from airside.arrays import Bools, Floats, Ints, ranges
from airside.conflict.alerts.events import merge_encounters
from airside.conflict.minima import Minima
from airside.conflict.model import GEOMETRY, STRAIGHT, ConflictModel, Scored
from airside.conflict.pairs.geometry import UP
from airside.conflict.pairs.outcomes import Outcome, outcomes
from airside.conflict.pairs.runways import is_near_runway
from airside.conflict.pairs.states import PathSource, States, Ticks
from airside.conflict.pairs.zones import Zones
from airside.conflict.settings import Envelope
from airside.conflict.thresholds import AT_THE_EDGE
from airside.flights.frames import as_times, unix_seconds
from airside.flights.geodesy import surface_degrees
from airside.flights.timeline import Span, Timeline
from airside.flights.tracks import Between
from airside.flights.units import M_PER_FT
from airside.storage.memo import Memo, joined
from airside.storage.tables import ChunkedTable

logger = logging.getLogger(__name__)

_SECONDS_FLOWN_A_SPAN = 600_000
# Pairs grow with the square of the traffic, so busy airspace is screened a few ticks at a time.
_CROWDING_A_BATCH = 20_000_000
# A predictor looks so far back from an aircraft's last point, and so many points.
_PAST_S, _PAST_POINTS = 300.0, 4
_PAIR = ["flight_id_a", "flight_id_b"]
_OURS = "ours"


@dataclass(frozen=True, kw_only=True)
class Replay:
    """`flights` are cleaned points, which reach `look_back_s` before the first tick that is asked for."""

    model: ConflictModel
    paths: PathSource | None
    minima: Minima
    envelope: Envelope
    threshold: float | None  # none, for the model's own
    every_s: int
    max_gap_s: float

    @property
    def look_back_s(self) -> float:
        """The last point may itself be a gap and a half old."""
        return 1.5 * self.max_gap_s + max(_PAST_S + self.max_gap_s, _PAST_POINTS * self.max_gap_s)

    def of(self, points: ChunkedTable, memo: Memo, size_each: int = _SECONDS_FLOWN_A_SPAN) -> dict[str, ChunkedTable]:
        """For each span of time: its `alerts`, the `encounters` that they form, the `baseline`s' and the `hours`."""
        if self.model.zone:
            logger.warning(
                "This saved model alerts only by the zone that it was trained for. %s Train again for a model that "
                "serves the minima at each place.",
                " ".join(Minima(self.model.zone).assumed()),
            )
        # Each span reaches a look-ahead past its end, so that it knows what came of its alerts.
        after_s = self.model.look_ahead_s + 2 * self.every_s + self.max_gap_s
        spans = Timeline.of(points, memo, "conflict.minutes").spans(size_each, self.look_back_s, after_s)
        with memo.step("conflict.replayed", self) as step:
            return joined(step.each(self._replayed, spans, are_small=True))

    def alerts(self, flights: pd.DataFrame, between: Between) -> pd.DataFrame:
        """A row for each alerted pair at each tick in this time, with what was known then."""
        return _only(_OURS, self._judged(Ticks.of(flights, self.every_s, self.max_gap_s, between))[0])

    def with_outcomes(self, alerts: pd.DataFrame, flights: pd.DataFrame) -> pd.DataFrame:
        """With what came of each, from flights that go on for a look-ahead and a gap, or as long as they were seen."""
        return self._with_outcomes(alerts, Ticks.of(flights, self.every_s, self.max_gap_s))

    def _replayed(self, span: Span) -> dict[str, pd.DataFrame]:
        ticks = Ticks.of(span.load(), self.every_s, self.max_gap_s)
        after_s, until_s = span.between
        rows, hours = self._judged(ticks.take(np.flatnonzero((ticks.seconds > after_s) & (ticks.seconds <= until_s))))
        rows = self._with_outcomes(rows, ticks)
        alerts = _only(_OURS, rows)
        baselines = [merge_encounters(_only(name, rows)).assign(method=name) for name in (STRAIGHT, GEOMETRY)]
        return {
            "alerts": alerts,
            "encounters": merge_encounters(alerts),
            "baseline": pd.concat(baselines, ignore_index=True).astype({"method": "string"}),
            "hours": hours,
        }

    def _judged(self, ticks: Ticks) -> tuple[pd.DataFrame, pd.DataFrame]:
        """The pairs that the model or a baseline alerts, with a column for each that says which. Then the hours."""
        states, geometry = States.of(ticks.known()), ConflictModel(look_ahead_s=self.model.look_ahead_s)
        zones, (is_near, has_path) = self._zones(states), np.zeros((2, len(states.tick)), bool)

        def with_paths(rows: Ints) -> States:
            table = states.table.take(rows).reset_index(drop=True)
            near = States.of(table.join(ticks.take(rows).predicted(self.paths)))
            is_near[rows], has_path[rows] = True, np.isfinite(near.ahead).any(axis=(1, 2))
            return near

        found = []
        for rows in _batches(states):
            scored = self.model.score(zones, self.envelope, self.threshold, rows, with_paths)
            alerted = {
                _OURS: (scored.probability >= scored.threshold)[scored.near],
                STRAIGHT: scored.straight[scored.near] < 1,
                GEOMETRY: geometry.near_probability(scored.features, AT_THE_EDGE) >= AT_THE_EDGE,
            }
            by_any = np.any(list(alerted.values()), axis=0)
            by_which = {name: its[by_any] for name, its in alerted.items()}
            found.append(self._rows(zones, scored, by_any).assign(**by_which))
        counts = pd.DataFrame({"flight_hours": states.is_known, "near": is_near, "with_paths": has_path})
        hours = counts.groupby(states.table["dataset"], observed=True).sum() * self.every_s / 3600
        alerts = pd.concat(found).sort_values(["timestamp", *_PAIR], ignore_index=True)
        return alerts, hours.reset_index().astype({"dataset": "string"})

    def _zones(self, states: States) -> Zones:
        return Zones(states, self.model.minima_in_use(self.minima), self.model.look_ahead_s)

    def _rows(self, zones: Zones, scored: Scored, is_alerted: Bools) -> pd.DataFrame:
        """A row for each of these near pairs: who they are, and what was predicted."""
        states, look_ahead_s = zones.states, float(self.model.look_ahead_s)
        pairs = scored.pairs[scored.near[is_alerted]]
        names = states.table["flight_id"].take(pairs.ravel()).to_numpy(str).reshape(-1, 2)
        pairs = np.take_along_axis(pairs, np.argsort(names, axis=1, kind="stable"), axis=1)
        a, b = (states.table.take(rows).reset_index(drop=True) for rows in pairs.T)
        labels = {
            f"{name}_{side}": each[name]
            for name in ("flight_id", "callsign", "icao24")
            for side, each in (("a", a), ("b", b))
        }
        radius_m, height_ft, _ = zones.of(pairs)
        return (
            pd.DataFrame(labels | {name: a[name] for name in ("source", "dataset")})
            .astype("string")
            .assign(
                timestamp=as_times(a["tick"].to_numpy(float) * self.every_s),
                probability=scored.probability[scored.near[is_alerted]].round(4),
                threshold=scored.threshold[scored.near[is_alerted]],
                **_predicted(scored.features[is_alerted].astype(float), radius_m, height_ft, look_ahead_s),
                near_runway=_is_near_runway(a) & _is_near_runway(b),
            )
        )

    def _with_outcomes(self, alerts: pd.DataFrame, ticks: Ticks) -> pd.DataFrame:
        seconds = unix_seconds(alerts["timestamp"])
        alerted = ticks.rows_of(alerts[_PAIR].to_numpy(object).ravel(), seconds.repeat(2))
        # Only the ticks that follow an alert are looked at.
        _, following = ranges(alerted, np.full(len(alerted), self.model.look_ahead_s // self.every_s + 3))
        used = np.unique(following[following < len(ticks.seconds)])
        ticks, pairs = ticks.take(used), np.searchsorted(used, alerted).reshape(-1, 2)
        zones = self._zones(States.of(ticks.known().join(ticks.flown())))
        return alerts.assign(**_as_flown(zones.states, pairs, seconds, outcomes(zones, pairs, self.every_s)))


def _only(method: str, rows: pd.DataFrame) -> pd.DataFrame:
    return rows[rows[method]].drop(columns=[_OURS, STRAIGHT, GEOMETRY]).reset_index(drop=True)


def _batches(states: States) -> list[Ints]:
    rows = np.argsort(states.tick, kind="stable")
    _, tick_of, at_once = np.unique(states.tick[rows], return_inverse=True, return_counts=True)
    batch = (np.cumsum(at_once.astype(float) ** 2) // _CROWDING_A_BATCH)[tick_of]
    return np.split(rows, np.flatnonzero(np.diff(batch)) + 1)


def _predicted(features: pd.DataFrame, radius_m: Floats, height_ft: Floats, look_ahead_s: float) -> dict[str, Floats]:
    """On the predicted paths, or else in straight flight."""
    above = features[["above_from", "above_until"]]
    least_above = above.abs().min(axis=1).where(above.prod(axis=1) > 0, 0)
    closest_s = features["path_s"].fillna(features["steady_s"])
    columns = {
        "time_to_conflict_s": features["entry_s"].where(features["entry_s"] <= look_ahead_s, closest_s).round(1),
        "min_horizontal_m": (features["path_miss"].fillna(features["miss"]) * radius_m).round(),
        "min_vertical_m": (features["path_above"].fillna(least_above).abs() * height_ft * M_PER_FT).round(),
    }
    return {name: column.to_numpy(float) for name, column in columns.items()}


def _as_flown(states: States, pairs: Ints, seconds: Floats, came: Floats) -> dict[str, Any]:
    lost_s, closest_s = came[:, Outcome.LOST_S], came[:, Outcome.CLOSEST_S]
    # Midway between the two when they were closest, or else now.
    middle = (states.place[pairs] + states.rate[pairs] * np.nan_to_num(closest_s)[:, None, None]).mean(axis=1)
    latitude, longitude = surface_degrees(middle[:, :UP])
    return {
        "lost_at": as_times(np.where(np.isfinite(lost_s), seconds + lost_s, np.nan).round(1)),
        "seen_s": came[:, Outcome.SEEN_S],
        "closest_at": as_times((seconds + closest_s).round()),
        "margin": came[:, Outcome.MARGIN].round(3),
        "closeness": came[:, Outcome.CLOSENESS],
        "closest_horizontal_m": came[:, Outcome.HORIZONTAL_M].round(),
        "closest_vertical_m": (came[:, Outcome.VERTICAL_FT] * M_PER_FT).round(),
        "latitude": latitude.round(4),
        "longitude": longitude.round(4),
        "altitude": middle[:, UP].round(),
    }


def _is_near_runway(states: pd.DataFrame) -> Bools:
    columns = ("latitude", "longitude", "altitude", "track", "vertical_rate")
    return is_near_runway(*(states[name].to_numpy() for name in columns))
