"""The saved conflict model, and the chance of conflict that it gives a pair."""

import json
from collections.abc import Callable
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd

from airside.arrays import Floats, Ints
from airside.conflict import rules
from airside.conflict.features.straight import Straight, straight_features
from airside.conflict.features.table import NEAR, feature_table
from airside.conflict.minima import Minima
from airside.conflict.pairs.screening import screen
from airside.conflict.pairs.states import PathSource, States
from airside.conflict.pairs.zones import Zones
from airside.conflict.scorers import SCORERS, Machine, Trees
from airside.conflict.settings import ConflictSettings, Envelope, Zone
from airside.conflict.thresholds import Threshold, thresholds_at
from airside.errors import AirsideError
from airside.flights.units import M_PER_NM
from airside.learning.calibration import calibrated
from airside.readers.flights.layouts import NUMBERS
from airside.storage.fingerprints import fingerprint
from airside.storage.models import read_model, write_model

# Formats 1 and 2 serve one zone, and have no thresholds. Format 1 also held the test scores and the paper's results.
FORMAT_VERSION = 3
# The plain baselines: closest approach at the present velocities, and a model that has learnt nothing.
STRAIGHT, GEOMETRY = "straight", "steady"
# With nothing learnt, the odds are even at the zone's edge and fall off this steeply.
_UNTRAINED_STEEPNESS = 10.0
_DEFAULTS = ConflictSettings()


@dataclass(frozen=True)
class Scored:
    """Screened pairs with their chance. Only the `near` ones, whose features these are, can be alerted."""

    pairs: Ints
    probability: Floats
    threshold: Floats
    straight: Floats  # the margin in straight flight
    near: Ints
    features: pd.DataFrame


@dataclass(frozen=True)
class ConflictModel:
    """A conflict detector for one look-ahead and any minima. `ConflictModel()` is untrained, and judges by geometry.

    Example:
        model = ConflictModel.load("data/06_models/conflict")
        alerts = model.predict("my/adsb", paths=PathModel.load("data/06_models/conflict_paths"))
    """

    zone: Zone | None = None  # the only one that it serves, if it is so bound
    look_ahead_s: int = _DEFAULTS.look_ahead_s
    scorer: Trees | Machine | None = None  # none, if there were too few encounters to learn from
    calibration: tuple[float, float] = (1.0, 0.0)  # slope and offset on the scorer's log odds
    far: tuple[float, float] = (-_UNTRAINED_STEEPNESS, 0.0)  # the same on the log of the margin, for the far pairs
    thresholds: tuple[Threshold, ...] = ()  # with none, it alerts at even odds
    facts: dict[str, Any] = field(default_factory=dict)  # of its training

    @property
    def is_trained(self) -> bool:
        return self.scorer is not None

    @property
    def wants_paths(self) -> bool:
        return self.is_trained and self.facts.get("with_paths", True)

    @property
    def method(self) -> str:
        return next((name for name, kind in SCORERS.items() if isinstance(self.scorer, kind)), GEOMETRY)

    @property
    def fingerprint(self) -> str:
        return fingerprint(vars(self) | {"scorer": self.scorer and self.scorer.to_bytes()})

    def predict(self, flights: Any, paths: PathSource | None = None, **options: Any) -> pd.DataFrame:
        """The alerts on these flights, as `find_alerts` gives them, and with its options."""
        from airside.conflict.alerts.finding import find_alerts

        return find_alerts(flights, self, paths, **options)

    def detect(self, snapshot: pd.DataFrame, threshold: float | None = None, zone: Zone | None = None) -> pd.DataFrame:
        """The pairs at risk at one moment: the index labels `a` and `b` of each, and its `probability`.

        The snapshot has a row for each aircraft, with `latitude`, `longitude` and `track` in degrees, `altitude` in
        feet, `groundspeed` in knots and `vertical_rate` in feet a minute. It may have `selected_altitude`.
        A snapshot does not show which airports have traffic, so a terminal area's minimum needs a `zone`.
        """
        names = list(NUMBERS)
        if not set(names) <= set(snapshot) or not np.isfinite(snapshot[names].to_numpy(float)).all():
            raise AirsideError(f"Every aircraft of a snapshot needs its {', '.join(names)}.")
        zones = Zones(States.of(snapshot), self.minima_in_use(Minima(zone or _DEFAULTS.zone)), self.look_ahead_s)
        scored = self.score(zones, _DEFAULTS.envelope, threshold)
        alerts = scored.probability >= scored.threshold
        a, b = (snapshot.index[rows] for rows in np.sort(scored.pairs[alerts], axis=1).T)
        return pd.DataFrame({"a": a, "b": b, "probability": scored.probability[alerts]})

    def minima_in_use(self, minima: Minima) -> Minima:
        return Minima(self.zone) if self.zone else minima

    def check(self, zone: Zone, look_ahead_s: int) -> None:
        """Refuse a look-ahead other than its own and, if it is bound to a zone, any other that the user states."""
        cure = "Set it to the model's, or train for yours: run on enough flights, without --tags=apply."
        if look_ahead_s != self.look_ahead_s:
            raise AirsideError(
                f"The saved model looks {self.look_ahead_s} s ahead, but conflict.look_ahead_s is "
                f"{look_ahead_s} s. {cure}"
            )
        ours, theirs, unstated = (each.model_dump() for each in (self.zone or zone, zone, _DEFAULTS.zone))
        if differences := [
            f"conflict.zone.{key} is {theirs[key]}, not {ours[key]}"
            for key in ours
            if theirs[key] not in (unstated[key], ours[key])
        ]:
            raise AirsideError(f"The saved model was trained for another zone: {'; '.join(differences)}. {cure}")

    def check_paths(self, paths: PathSource) -> None:
        """Geometry can use any paths, and models of release 0.2 do not name theirs."""
        if self.is_trained and self.facts.get("paths_fingerprint", paths.fingerprint) != paths.fingerprint:
            raise AirsideError(
                "The saved detector was trained with another conflict_paths model than the one beside it. "
                "Copy both from one run, or run the whole pipeline."
            )

    def score(
        self,
        zones: Zones,
        envelope: Envelope,
        threshold: float | None,
        rows: Ints | None = None,
        with_paths: Callable[[Ints], States] | None = None,
    ) -> Scored:
        """Paths cost most, and only near pairs need them. So `with_paths` is asked for just those of the states."""
        states, pairs = zones.states, screen(zones, envelope, rows)
        sizes = zones.of(pairs)
        straight = straight_features(states, pairs, sizes, self.look_ahead_s)
        near = np.flatnonzero(straight[:, Straight.STEADY] < NEAR)
        near_pairs, near_sizes = pairs[near], zones.of(pairs[near])
        if with_paths:
            used, among_used = np.unique(near_pairs, return_inverse=True)
            states, near_pairs = with_paths(used), among_used.reshape(-1, 2)
        features = feature_table(straight[near], states, near_pairs, near_sizes, self.look_ahead_s)
        thresholds = self.thresholds_for(straight[:, Straight.UPPER_FT], sizes.radius_m, threshold)
        probability = rules.far_probability(self.far_chance(straight[:, Straight.STEADY]), thresholds)
        probability[near] = self.near_probability(features, thresholds[near])
        return Scored(pairs, probability, thresholds, straight[:, Straight.STRAIGHT], near, features)

    def thresholds_for(self, upper_ft: Floats, radius_m: Floats, given: float | None) -> Floats:
        """For each pair: the one that the user has `given`, or else the model's own."""
        if given is not None:
            return np.full(len(upper_ft), given)
        return thresholds_at(self.thresholds, upper_ft, radius_m / M_PER_NM)

    def near_probability(self, features: pd.DataFrame, threshold: Floats | float) -> Floats:
        plain, apart = rules.is_plain(features, self.look_ahead_s), rules.stays_apart(features)
        return rules.near_probability(self.near_chance(features), plain, apart, threshold)

    def near_chance(self, features: pd.DataFrame) -> Floats:
        """The chance of conflict before the rules, so it does not depend on the threshold."""
        if self.scorer is None or features.empty:
            # The offset puts the zone's very edge outside it.
            return calibrated(_log_margin(features["steady"].to_numpy()), (-_UNTRAINED_STEEPNESS, -1e-6))
        return calibrated(self.scorer.log_odds(features), self.calibration)

    def far_chance(self, steady_margin: Floats) -> Floats:
        return calibrated(_log_margin(steady_margin), self.far)

    def save(self, folder: Path) -> None:
        files = {"scores.json": json.dumps(self.facts).encode()}
        if self.scorer:
            files[self.scorer.FILE] = self.scorer.to_bytes()
        facts = {
            "zone": self.zone and self.zone.model_dump(),
            "look_ahead_s": self.look_ahead_s,
            "method": self.method if self.is_trained else None,
            "calibration": self.calibration,
            "far": self.far,
            "thresholds": [asdict(each) for each in self.thresholds],
            "trained_on": self.facts.get("trained_on"),
        }
        write_model(folder, FORMAT_VERSION, facts, files)

    @classmethod
    def load(cls, folder: str | Path) -> Self:
        """Open the model that a run saved in `06_models/conflict`."""
        facts, files = read_model(Path(folder), FORMAT_VERSION, ("conflict", "scores.json"))
        kind = SCORERS[facts["method"]] if facts["method"] else None
        return cls(
            zone=facts["zone"] and Zone(**facts["zone"]),
            look_ahead_s=facts["look_ahead_s"],
            scorer=kind.from_bytes(files[kind.FILE]) if kind else None,
            calibration=tuple(facts["calibration"]),
            far=tuple(facts["far"]),
            thresholds=tuple(Threshold(**each) for each in facts.get("thresholds", [])),
            facts=json.loads(files["scores.json"]),
        )


def _log_margin(margin: Floats) -> Floats:
    return np.log(margin.astype(float).clip(1e-3))
