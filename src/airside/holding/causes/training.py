"""Split the periods, and train the model of causes."""

from typing import Any

import numpy as np
import pandas as pd

from airside.arrays import Bools, Ints
from airside.holding.causes.classifier import CauseClassifier, weather_matrix
from airside.holding.causes.climate import climate_of
from airside.holding.causes.model import CauseModel
from airside.holding.causes.self_training import self_train
from airside.holding.causes.severity import Severity
from airside.holding.settings import LearningSettings, PaperSettings
from airside.learning.bootstrap import group_weights
from airside.learning.splits import TEST, TRAIN, in_latest_days, stratified_draw

# As scikit-learn's self-training has them.
LABELS = {"weather": 1, "other": 0, "unknown": -1}
UNLABELLED = LABELS["unknown"]


def split_periods(periods: pd.DataFrame, settings: LearningSettings) -> pd.Series:
    """`train` or `test` for the periods with holding and weather, if enough have a cause. Otherwise empty."""
    is_usable = periods["has_holding"] & _has_weather(periods)
    split = pd.Series(pd.NA, periods.index, "string")
    if min(_counts(periods[is_usable]).values()) >= settings.fewest_of_each_cause:
        split[is_usable] = np.where(_is_held_out(periods[is_usable], settings, 0), TEST, TRAIN)
    return split


def held_out_sets(periods: pd.DataFrame, settings: LearningSettings) -> list[Bools]:
    """For periods that have a `split`: which are held out in each split to be scored. The first is the model's own."""
    if periods.empty:
        return []
    more = range(1, settings.splits if days_of(periods) is None else 1)
    return [(periods["split"] == TEST).to_numpy(bool), *(_is_held_out(periods, settings, number) for number in more)]


def train_causes(periods: pd.DataFrame, resamples: int, seed: int, paper: PaperSettings | None = None) -> CauseModel:
    """From periods with their `split`. Where none is `train`, the model is empty, and says how many labels it had.

    With `paper`, the model is the paper's self-trained LightGBM.
    """
    usable = periods[periods["split"].notna()]
    facts: dict[str, Any] = {
        "labelled": _counts(periods[periods["has_holding"] & _has_weather(periods)]),
        "periods": len(usable),
        "sources": sorted(usable["source"].dropna().unique())[:5],
        "simulated": bool(usable["simulated"].any()),
    }
    if usable.empty:
        return CauseModel(facts)
    training = usable[usable["split"] == TRAIN]
    known = training[training["given"].notna()]
    climate, prior = climate_of(weather_matrix(usable)), float(labels_of(known).mean())
    if paper:
        trained = self_train("lightgbm", weather_matrix(training), labels_of(training), paper)
        return CauseModel(facts, [trained.estimator_.booster_], climate, prior, threshold=paper.threshold)
    classifier = CauseClassifier(resamples, seed).fit(weather_matrix(known), labels_of(known), days_of(known))
    severity = _severity(periods, classifier, known.index, seed)
    facts["tuned"] = classifier.best_params_
    return CauseModel(facts, classifier.boosters_, climate, prior, classifier.calibration_, severity=severity)


def labels_of(periods: pd.DataFrame) -> Ints:
    return periods["given"].fillna("unknown").map(LABELS).to_numpy(int)


def days_of(periods: pd.DataFrame) -> Ints | None:
    """A number for each period's day. None unless all have a date."""
    return pd.factorize(periods["start"].dt.floor("D"))[0] if periods["start"].notna().all() else None


def _severity(periods: pd.DataFrame, classifier: CauseClassifier, trained_on: pd.Index, seed: int) -> Severity:
    """From all periods with a cause and weather. Those without holding count too, as they have additional time."""
    labelled = periods[periods["given"].notna() & _has_weather(periods)]
    log_odds = pd.Series(classifier.decision_function(weather_matrix(labelled)), labelled.index)
    log_odds[trained_on] = classifier.out_of_fold_log_odds_
    groups = classifier.groups_for(labels_of(labelled), days_of(labelled))
    resampled = group_weights(groups.max() + 1, classifier.resamples, seed, keep_all=True)[:, groups]
    weights = np.vstack([np.ones(len(labelled)), resampled])
    return Severity.fit(labelled, log_odds.to_numpy(), labels_of(labelled) == LABELS["weather"], weights)


def _has_weather(periods: pd.DataFrame) -> Bools:
    return np.asarray(np.isfinite(weather_matrix(periods)).all(axis=1))


def _counts(periods: pd.DataFrame) -> dict[str, int]:
    return {cause: int((periods["given"] == cause).sum()) for cause in ("weather", "other")}


def _is_held_out(periods: pd.DataFrame, settings: LearningSettings, number: int) -> Bools:
    """The latest days, if that leaves both causes on each side. Otherwise a stratified draw, as in the paper."""
    is_known = periods["given"].notna().to_numpy()
    if days_of(periods) is not None:
        is_late = in_latest_days(periods["start"], settings.test_share, is_known)
        before, after = (min(_counts(periods[side]).values()) for side in (~is_late, is_late))
        if before >= settings.fewest_of_each_cause / 2 and after > 0:
            return is_late
    size = settings.test_share if is_known.sum() * settings.test_share >= 2 else 2
    is_held_out = np.zeros(len(periods), bool)
    is_held_out[is_known] = stratified_draw(labels_of(periods)[is_known], size, settings.split_seed + number)
    return is_held_out
