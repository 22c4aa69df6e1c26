"""Train the detector. Its method, calibration and thresholds come from cross-validation over the flights.

Nothing here knows the minima in use.
"""

from dataclasses import dataclass, replace
from itertools import product

import numpy as np
import pandas as pd

from airside.arrays import Floats
from airside.conflict.features.table import NEAR, PATH_FEATURES, SELECTED_FEATURES
from airside.conflict.model import GEOMETRY, ConflictModel
from airside.conflict.scorers import SCORERS, Machine, Trees
from airside.conflict.training.encounters import FEWEST_CONFLICTS
from airside.conflict.training.ranking import Ranking, average_precision
from airside.conflict.training.thresholds import choose_thresholds
from airside.learning.calibration import calibrated, platt_scaling
from airside.parallel.threads import threaded

# With fewer in conflict in each half, a model learns those few flights by heart.
_FEWEST_IN_A_HALF = 18
# That takes about so many in all, since some test and some meet no other.
FLIGHTS_NEEDED = 60
# So that the model also serves where there is no predicted path, or no selected altitude.
_WITHHELD = 0.15
_FLIGHTS = ["flight_a", "flight_b"]


@dataclass(frozen=True, kw_only=True)
class Trainer:
    look_ahead_s: int
    trees: int
    rvm_samples: int
    seed: int

    def train(
        self, encounters: pd.DataFrame, features: pd.DataFrame, method: str, false_alert_share: float
    ) -> ConflictModel:
        """By the named method or, for `best`, that of highest average precision. With too few encounters, geometry.

        Each half of the flights is judged by a model of the other half. The model itself then learns from them all.
        """
        model = ConflictModel(look_ahead_s=self.look_ahead_s, facts={"method": GEOMETRY, "validation": {}})
        pairs = features.join(encounters[["conflict", *_FLIGHTS]])
        halves = [pairs[(pairs[_FLIGHTS] % 2 == half).all(axis=1)] for half in (0, 1)]
        if not all(map(_is_enough, halves)):
            return model
        judged = pd.concat(halves)
        turns = {"all": (pairs, judged), "first": (halves[1], halves[0]), "second": (halves[0], halves[1])}
        keys = list(product(SCORERS, turns))
        fits = dict(
            zip(keys, threaded(self._fit_and_judge, [(name, *turns[turn]) for name, turn in keys]), strict=True)
        )
        scores = {name: np.r_[fits[name, "first"][1], fits[name, "second"][1]] for name in SCORERS}
        precisions = {GEOMETRY: _precision(model.near_chance(judged), judged)}
        precisions |= {name: _precision(score, judged) for name, score in scores.items()}
        chosen = max(precisions, key=precisions.__getitem__) if method == "best" else method
        model = replace(model, facts={"method": chosen, "validation": precisions})
        if chosen == GEOMETRY:
            return model
        (scorer, own_scores), calibration = fits[chosen, "all"], platt_scaling(scores[chosen], judged["conflict"])
        # A scorer of half the flights raises more false alerts than this one will on new flights. This one raises
        # fewer on the flights that it knows. So both are counted.
        twice = pd.concat(judged.assign(chance=calibrated(each, calibration)) for each in (scores[chosen], own_scores))
        return replace(
            model,
            scorer=scorer,
            calibration=calibration,
            far=_far_scaling(encounters) or model.far,
            thresholds=choose_thresholds(twice, self.look_ahead_s, false_alert_share),
        )

    def _fit_and_judge(self, turn: tuple[str, pd.DataFrame, pd.DataFrame]) -> tuple[Trees | Machine, Floats]:
        method, learnt, judged = turn
        scorer = self._fit(method, learnt)
        return scorer, scorer.log_odds(judged)

    def _fit(self, method: str, pairs: pd.DataFrame) -> Trees | Machine:
        rng, pairs = np.random.default_rng(self.seed), pairs.copy()
        for names in (PATH_FEATURES, SELECTED_FEATURES):
            pairs.loc[rng.random(len(pairs)) < _WITHHELD, names] = np.nan
        if SCORERS[method] is Trees:
            return Trees.fit(pairs, self.trees, self.seed)
        return Machine.fit(pairs, self.rvm_samples, self.seed)


def _is_enough(pairs: pd.DataFrame) -> bool:
    conflicts = pairs.loc[pairs["conflict"], _FLIGHTS]
    fewest_of_a_class = min(len(conflicts), len(pairs) - len(conflicts))
    return len(np.unique(conflicts)) >= _FEWEST_IN_A_HALF and fewest_of_a_class >= FEWEST_CONFLICTS


def _precision(score: Floats, pairs: pd.DataFrame) -> float:
    """A pair that has lost separation already leaves nothing to predict."""
    is_apart = (pairs["entry_s"] > 0).to_numpy()
    return average_precision(*Ranking(score[is_apart], pairs["conflict"].to_numpy()[is_apart]).counts())


def _far_scaling(encounters: pd.DataFrame) -> tuple[float, float] | None:
    far = encounters[encounters["steady"] >= NEAR]
    if min(far["conflict"].sum(), (~far["conflict"]).sum()) < FEWEST_CONFLICTS:
        return None
    return platt_scaling(np.log(far["steady"]), far["conflict"], far["weight"])
