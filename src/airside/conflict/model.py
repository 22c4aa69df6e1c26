"""The saved conflict model, and the chance of conflict that it gives a pair."""

import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd

from airside.arrays import Floats, Ints
from airside.conflict import rules
from airside.conflict.features.straight import Straight, straight_features
from airside.conflict.features.table import NEAR, feature_table
from airside.conflict.pairs.geometry import Minima
from airside.conflict.pairs.screening import screen
from airside.conflict.pairs.states import PathSource, States
from airside.conflict.scorers import SCORERS, Machine, Trees
from airside.conflict.settings import ConflictSettings, Envelope, Zone
from airside.errors import AirsideError
from airside.learning.calibration import calibrated
from airside.readers.flights.layouts import NUMBERS
from airside.storage.models import read_model, write_model

# Format 1 also held the test scores and the paper's results.
FORMAT_VERSION = 2
# The plain baselines: closest approach at the present velocities, and a model that has learnt nothing.
STRAIGHT, GEOMETRY = "straight", "steady"
# Geometry's chance is even at the zone's edge. As a baseline it alerts there, whatever the user's threshold.
AT_THE_EDGE = 0.5
# With nothing learnt, the odds are even at the zone's edge and fall off this steeply.
_UNTRAINED_STEEPNESS = 10.0
_DEFAULTS = ConflictSettings()


@dataclass(frozen=True)
class Scored:
    """Screened pairs with their chance. Only the `near` ones, whose features these are, can be alerted."""

    pairs: Ints
    probability: Floats
    straight: Floats  # the margin in straight flight
    near: Ints
    features: pd.DataFrame


@dataclass(frozen=True)
class ConflictModel:
    """A conflict detector for one zone and look-ahead. `ConflictModel()` is untrained, and judges by geometry.

    Example:
        model = ConflictModel.load("data/06_models/conflict")
        alerts = model.predict("my/adsb", paths=PathModel.load("data/06_models/conflict_paths"))
    """

    zone: Zone = _DEFAULTS.zone
    look_ahead_s: int = _DEFAULTS.look_ahead_s
    scorer: Trees | Machine | None = None  # none, if there were too few encounters to learn from
    calibration: tuple[float, float] = (1.0, 0.0)  # slope and offset on the scorer's log odds
    far: tuple[float, float] = (-_UNTRAINED_STEEPNESS, 0.0)  # the same on the log of the margin, for the far pairs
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

    def predict(self, flights: Any, paths: PathSource | None = None, **options: Any) -> pd.DataFrame:
        """The alerts on these flights, as `find_alerts` gives them, and with its options."""
        from airside.conflict.alerts.finding import find_alerts

        return find_alerts(flights, self, paths, **options)

    def detect(self, snapshot: pd.DataFrame, threshold: float = _DEFAULTS.threshold) -> pd.DataFrame:
        """The pairs at risk at one moment: the index labels `a` and `b` of each, and its `probability`.

        The snapshot has a row for each aircraft, with `latitude`, `longitude` and `track` in degrees, `altitude` in
        feet, `groundspeed` in knots and `vertical_rate` in feet a minute.
        """
        names = list(NUMBERS)
        if not set(names) <= set(snapshot) or not np.isfinite(snapshot[names].to_numpy(float)).all():
            raise AirsideError(f"Every aircraft of a snapshot needs its {', '.join(names)}.")
        scored = self.score(States.of(snapshot), _DEFAULTS.envelope, threshold)
        alerts = scored.probability >= threshold
        a, b = (snapshot.index[rows] for rows in np.sort(scored.pairs[alerts], axis=1).T)
        return pd.DataFrame({"a": a, "b": b, "probability": scored.probability[alerts]})

    def check(self, zone: Zone, look_ahead_s: int) -> None:
        cure = "Set it to the model's, or train for yours: run on enough flights, without --tags=apply."
        if look_ahead_s != self.look_ahead_s:
            raise AirsideError(
                f"The saved model looks {self.look_ahead_s} s ahead, but conflict.look_ahead_s is "
                f"{look_ahead_s} s. {cure}"
            )
        ours, theirs = self.zone.model_dump(), zone.model_dump()
        if differences := [
            f"conflict.zone.{key} is {theirs[key]}, not {ours[key]}"
            for key in ours
            if theirs[key] not in (None, ours[key])
        ]:
            raise AirsideError(f"The saved model was trained for another zone: {'; '.join(differences)}. {cure}")

    def check_paths(self, paths: PathSource) -> None:
        """Geometry can use any paths, and models of release 0.2 do not name theirs."""
        if self.is_trained and self.facts.get("paths_fingerprint", paths.fingerprint) != paths.fingerprint:
            raise AirsideError(
                "The saved detector was trained with another conflict_paths model than the one beside it. "
                "Copy both from one run, or run the whole pipeline."
            )

    def score(self, states: States, envelope: Envelope, threshold: float, rows: Ints | None = None) -> Scored:
        minima = Minima.of(self.zone)
        pairs = screen(states, minima, self.look_ahead_s, envelope, rows)
        straight = straight_features(states, pairs, minima, self.look_ahead_s)
        near = np.flatnonzero(straight[:, Straight.STEADY] < NEAR)
        features = feature_table(straight[near], states, pairs[near], minima, self.look_ahead_s)
        probability = rules.far_probability(self.far_chance(straight[:, Straight.STEADY]), threshold)
        probability[near] = self.near_probability(features, threshold)
        return Scored(pairs, probability, straight[:, Straight.STRAIGHT], near, features)

    def near_probability(self, features: pd.DataFrame, threshold: float) -> Floats:
        plain, on_levels = rules.is_plain(features, self.look_ahead_s), rules.keeps_levels(features)
        return rules.near_probability(self.near_chance(features), plain, on_levels, threshold)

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
            "zone": self.zone.model_dump(),
            "look_ahead_s": self.look_ahead_s,
            "method": self.method if self.is_trained else None,
            "calibration": self.calibration,
            "far": self.far,
            "trained_on": self.facts.get("trained_on"),
        }
        write_model(folder, FORMAT_VERSION, facts, files)

    @classmethod
    def load(cls, folder: str | Path) -> Self:
        """Open the model that a run saved in `06_models/conflict`."""
        facts, files = read_model(Path(folder), FORMAT_VERSION, ("conflict", "scores.json"))
        kind = SCORERS[facts["method"]] if facts["method"] else None
        return cls(
            zone=Zone(**facts["zone"]),
            look_ahead_s=facts["look_ahead_s"],
            scorer=kind.from_bytes(files[kind.FILE]) if kind else None,
            calibration=tuple(facts["calibration"]),
            far=tuple(facts["far"]),
            facts=json.loads(files["scores.json"]),
        )


def _log_margin(margin: Floats) -> Floats:
    return np.log(margin.astype(float).clip(1e-3))
