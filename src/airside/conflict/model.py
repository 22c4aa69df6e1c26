"""The saved conflict model, and the chance of conflict that it gives a pair."""

import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import expit

from airside.arrays import Bools, Floats, Ints
from airside.conflict.features import FEATURES, GEOMETRY, LEVEL_FPM, NEAR, further_features, geometry_features
from airside.conflict.geometry import Minima
from airside.conflict.scorers import SCORERS, Machine, Trees
from airside.conflict.screening import screen
from airside.conflict.settings import ConflictSettings, Envelope, Zone
from airside.conflict.states import States
from airside.errors import AirsideError
from airside.readers.flights.layouts import NUMBERS
from airside.storage.models import read_model, write_model

FORMAT_VERSION = 1
# A plain conflict is alerted this far ahead, whatever the model says: a minute, and time for the next ticks.
_LEVEL_S, _CLIMBING_S, _IMMINENT_S = 90.0, 72.0, 20.0
_STRAIGHT_DEG, _STEADY_FT = 8.0, 300.0
_KEPT_LEVEL_FPM, _NOISY_LEVEL_FPM = 120.0, 400.0
# With nothing learnt, the odds are even at the zone's edge and fall off this steeply.
_UNTRAINED_STEEPNESS = 10.0


def feature(features: Floats, name: str) -> Floats:
    return features[:, FEATURES.index(name)]


def _both_under(features: Floats, name: str, limit: float) -> Bools:
    return np.maximum(*(np.abs(feature(features, f"{which}_{name}")) for which in ("upper", "lower"))) < limit


@dataclass(frozen=True)
class Scored:
    """Screened pairs with their chance. Only the `near` ones, whose features these are, can be alerted."""

    pairs: Ints
    probability: Floats
    straight: Floats  # the baseline
    near: Ints
    features: Floats


@dataclass(frozen=True)
class ConflictModel:
    zone: Zone = field(default_factory=Zone)
    look_ahead_s: int = 120
    scorer: Trees | Machine | None = None  # none, if there were too few encounters to learn from
    calibration: tuple[float, float] = (1.0, 0.0)  # slope and offset on the scorer's log odds
    far: tuple[float, float] = (-_UNTRAINED_STEEPNESS, 0.0)  # the same on the log of the margin, for the far pairs
    facts: dict[str, Any] = field(default_factory=dict)

    def check(self, settings: ConflictSettings) -> None:
        cure = "Set it to the model's, or run without --tags=apply to train for yours."
        if settings.look_ahead_s != self.look_ahead_s:
            raise AirsideError(
                f"The saved model looks {self.look_ahead_s} s ahead, but conflict.look_ahead_s is "
                f"{settings.look_ahead_s} s. {cure}"
            )
        ours, theirs = self.zone.model_dump(), settings.zone.model_dump()
        if differences := [
            f"conflict.zone.{key} is {theirs[key]}, not {ours[key]}" for key in ours if ours[key] != theirs[key]
        ]:
            raise AirsideError(f"The saved model was trained for another zone: {'; '.join(differences)}. {cure}")

    def check_paths(self, fingerprint: str) -> None:
        """Models of release 0.2 do not name their paths."""
        if self.facts.get("paths_fingerprint", fingerprint) != fingerprint:
            raise AirsideError(
                "The saved detector was trained with another conflict_paths model than the one beside it. "
                "Copy both from one run, or run the whole pipeline."
            )

    def detect(self, snapshot: pd.DataFrame, threshold: float = 0.5) -> pd.DataFrame:
        """The pairs at risk among aircraft at one moment, in traffic's columns: their labels and `probability`."""
        names = list(NUMBERS)
        if not set(names) <= set(snapshot) or not np.isfinite(snapshot[names].to_numpy(float)).all():
            raise AirsideError(f"Every aircraft of a snapshot needs its {', '.join(names)}.")
        scored = self.score(States.of(snapshot), Envelope(), threshold)
        alerts = scored.probability >= threshold
        a, b = (snapshot.index[rows] for rows in np.sort(scored.pairs[alerts], axis=1).T)
        return pd.DataFrame({"a": a, "b": b, "probability": scored.probability[alerts]})

    def score(self, states: States, envelope: Envelope, threshold: float, rows: Ints | None = None) -> Scored:
        minima, span_s = Minima.of(self.zone), float(self.look_ahead_s)
        pairs = screen(states, minima, span_s, envelope, rows)
        geometry = geometry_features(states, pairs, minima, span_s)
        near = np.flatnonzero(geometry[:, GEOMETRY.index("steady")] < NEAR)
        features = np.hstack([geometry[near], further_features(states, pairs[near], minima, span_s)])
        probability = self.far_probability(feature(geometry, "steady"), threshold)
        probability[near] = self.near_probability(features, threshold)
        return Scored(pairs, probability, feature(geometry, "straight"), near, features)

    def far_probability(self, margin: Floats, threshold: float) -> Floats:
        return expit(self.far[0] * np.log(margin.astype(float).clip(1e-3)) + self.far[1]).clip(max=threshold / 2)

    def near_probability(self, features: Floats, threshold: float) -> Floats:
        if self.scorer is None or not len(features):
            log_odds = -_UNTRAINED_STEEPNESS * np.log(feature(features, "steady").astype(float).clip(1e-3)) - 1e-6
        else:
            log_odds = self.calibration[0] * self.scorer.log_odds(features) + self.calibration[1]
        probability = np.maximum(expit(log_odds), (threshold + 1e-3) * self._is_plain(features)).clip(max=1)
        # Two aircraft that have kept to levels apart are separated, until one of them leaves its level.
        keep_levels = _both_under(features, "slow_climb", _KEPT_LEVEL_FPM) & _both_under(
            features, "climb_fpm", _NOISY_LEVEL_FPM
        )
        return np.where(
            keep_levels & (feature(features, "above") >= 1), probability.clip(max=0.98 * threshold), probability
        )

    def _is_plain(self, features: Floats) -> Bools:
        """Straight and steadily into the zone, or about to enter it in any way."""
        is_steady = _both_under(features, "wander_deg", _STRAIGHT_DEG) & _both_under(features, "wander_ft", _STEADY_FT)
        within_s = np.where(
            is_steady, np.where(_both_under(features, "climb_fpm", LEVEL_FPM), _LEVEL_S, _CLIMBING_S), _IMMINENT_S
        )
        return feature(features, "entry_s") <= np.minimum(within_s, self.look_ahead_s)

    def save(self, folder: Path) -> None:
        method = next((name for name, kind in SCORERS.items() if isinstance(self.scorer, kind)), None)
        files = {"scores.json": json.dumps(self.facts).encode()}
        if self.scorer:
            files["trees.txt" if method == "trees" else "rvm.npz"] = self.scorer.to_bytes()
        facts = {"zone": self.zone.model_dump(), "look_ahead_s": self.look_ahead_s, "method": method}
        facts |= {"calibration": self.calibration, "far": self.far, "trained_on": self.facts.get("trained_on")}
        write_model(folder, FORMAT_VERSION, facts, files)

    @classmethod
    def load(cls, folder: str | Path) -> "ConflictModel":
        facts, files = read_model(Path(folder), FORMAT_VERSION, ("conflict", "scores.json"))
        method = facts["method"]
        scorer = SCORERS[method].from_bytes(files.get("trees.txt") or files["rvm.npz"]) if method else None
        calibration, far = tuple(facts["calibration"]), tuple(facts["far"])
        return cls(
            Zone(**facts["zone"]), facts["look_ahead_s"], scorer, calibration, far, json.loads(files["scores.json"])
        )
