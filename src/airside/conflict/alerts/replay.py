"""Alerts on the traffic as it was flown, a span of time after another."""

import logging
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from airside.arrays import Bools, Floats, Ints
from airside.conflict.alerts.events import merge_encounters
from airside.conflict.minima import Minima
from airside.conflict.model import GEOMETRY, STRAIGHT, ConflictModel, Scored
from airside.conflict.pairs.geometry import UP
from airside.conflict.pairs.outcomes import Outcome, outcomes
from airside.conflict.pairs.runways import is_near_runway
from airside.conflict.pairs.states import States
from airside.conflict.pairs.zones import Zones
from airside.conflict.settings import Envelope
from airside.conflict.thresholds import AT_THE_EDGE
from airside.flights.frames import as_times
from airside.flights.geodesy import surface_degrees
from airside.flights.units import M_PER_FT
from airside.parallel.workers import mapped
from airside.storage.regroup import Part, regroup

logger = logging.getLogger(__name__)

_STATES_A_PART = 100_000
# Pairs grow with the square of the traffic, so busy airspace is screened a few ticks at a time.
_CROWDING_A_BATCH = 20_000_000


@dataclass(frozen=True, kw_only=True)
class Replay:
    model: ConflictModel
    minima: Minima
    envelope: Envelope
    threshold: float | None  # none, for the model's own
    every_s: int

    def of(
        self, states: Iterable[pd.DataFrame], states_each: int = _STATES_A_PART
    ) -> Iterator[dict[str, pd.DataFrame]]:
        """For each span of time: its `alerts`, the `encounters` that they form, the `baseline`s' and the `hours`."""
        if self.model.zone:
            logger.warning(
                "This saved model alerts only by the zone that it was trained for. %s Train again for a model that "
                "serves the minima at each place.",
                " ".join(Minima(self.model.zone).assumed()),
            )
        # Each part reaches a look-ahead past its end, so that it knows what came of its alerts.
        margin = self.model.look_ahead_s // self.every_s + 2
        return mapped(self._part, regroup(states, lambda table: table["tick"].to_numpy(), states_each, margin))

    def _part(self, part: Part) -> dict[str, pd.DataFrame]:
        states, geometry = States.of(part.rows), ConflictModel(look_ahead_s=self.model.look_ahead_s)
        zones = Zones(states, self.model.minima_in_use(self.minima), self.model.look_ahead_s)
        own = np.flatnonzero(states.tick <= part.last_key)
        ours, theirs = [], {STRAIGHT: list[pd.DataFrame](), GEOMETRY: list[pd.DataFrame]()}
        for rows in _batches(states, own):
            scored = self.model.score(zones, self.envelope, self.threshold, rows)
            ours.append(self._alerts(zones, scored, (scored.probability >= scored.threshold)[scored.near]))
            theirs[STRAIGHT].append(self._alerts(zones, scored, scored.straight[scored.near] < 1))
            by_geometry = geometry.near_probability(scored.features, AT_THE_EDGE) >= AT_THE_EDGE
            theirs[GEOMETRY].append(self._alerts(zones, scored, by_geometry))
        alerts = pd.concat(ours).sort_values(["timestamp", "flight_id_a", "flight_id_b"], ignore_index=True)
        baselines = [
            merge_encounters(pd.concat(tables, ignore_index=True)).assign(method=name)
            for name, tables in theirs.items()
        ]
        has_path = np.isfinite(states.ahead).any(axis=(1, 2))
        ticks = pd.DataFrame({"flight_hours": states.is_known, "with_paths": has_path}).iloc[own]
        hours = ticks.groupby(part.rows["dataset"].iloc[own].astype("string")).sum() * self.every_s / 3600
        return {
            "alerts": alerts,
            "encounters": merge_encounters(alerts),
            "baseline": pd.concat(baselines, ignore_index=True).astype({"method": "string"}),
            "hours": hours.reset_index(),
        }

    def _alerts(self, zones: Zones, scored: Scored, is_alerted: Bools) -> pd.DataFrame:
        """A row for each of these near pairs: who they are, what was predicted, and what came of it."""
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
        seconds = a["tick"].to_numpy(float) * self.every_s
        radius_m, height_ft, _ = zones.of(pairs)
        came = outcomes(zones, pairs, self.every_s)
        return (
            pd.DataFrame(labels | {name: a[name] for name in ("source", "dataset")})
            .astype("string")
            .assign(
                timestamp=as_times(seconds),
                probability=scored.probability[scored.near[is_alerted]].round(4),
                threshold=scored.threshold[scored.near[is_alerted]],
                **_predicted(scored.features[is_alerted].astype(float), radius_m, height_ft, look_ahead_s),
                near_runway=_is_near_runway(a) & _is_near_runway(b),
                **_as_flown(states, pairs, seconds, came),
            )
        )


def _batches(states: States, rows: Ints) -> list[Ints]:
    rows = rows[np.argsort(states.tick[rows], kind="stable")]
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
