"""Train the model of causes, and score it beside the paper's method and the plain baselines."""

from typing import Any

import numpy as np
import pandas as pd
from sklearn import metrics
from sklearn.base import clone
from sklearn.calibration import calibration_curve
from sklearn.model_selection import train_test_split

from airside.arrays import Bools, Floats, Ints
from airside.holding.causes.classifier import CauseClassifier, weather_matrix
from airside.holding.causes.climate import climate_of
from airside.holding.causes.model import CauseModel
from airside.holding.causes.paper import LABELS, UNLABELLED, base_classifiers, describe, self_train
from airside.holding.settings import HoldingSettings, LearningSettings
from airside.progress import track


def split_periods(periods: pd.DataFrame, settings: LearningSettings) -> pd.Series:
    """`train` or `test` for the periods with holding and weather, if enough have a cause. Otherwise empty."""
    is_usable = periods["has_holding"] & np.isfinite(weather_matrix(periods)).all(axis=1)
    usable = periods[is_usable]
    split = pd.Series(pd.NA, periods.index, "string")
    if np.bincount(_labels(usable) + 1, minlength=3)[1:].min() >= settings.fewest_of_each_cause:
        split[is_usable] = np.where(_is_held_out(usable, settings, 0), "test", "train")
    return split


def train_causes(periods: pd.DataFrame, settings: HoldingSettings, seed: int) -> CauseModel:
    """From periods with their `split`. Where none is `train`, the model is empty, and says how many labels it had."""
    usable = periods[periods["split"].notna()]
    labelled = periods[periods["has_holding"] & np.isfinite(weather_matrix(periods)).all(axis=1)]["given"]
    facts: dict[str, Any] = {
        "labelled": {cause: int((labelled == cause).sum()) for cause in ("weather", "other")},
        "periods": len(usable),
        "sources": sorted(usable["source"].dropna().unique())[:5],
        "simulated": bool(usable["simulated"].any()),
    }
    if usable.empty:
        return CauseModel(facts)
    weather, given, learning = weather_matrix(usable), _labels(usable), settings.learning
    days = usable["start"].dt.floor("D").astype("int64").to_numpy() if _is_dated(usable) else None
    scores = []
    for number in reversed(range(1 if days is not None else learning.splits)):
        is_test = _is_held_out(usable, learning, number)
        is_known = ~is_test & (given != UNLABELLED)
        bases = base_classifiers(settings.paper, learning.split_seed)
        trained = {
            name: self_train(base, weather[~is_test], given[~is_test], settings.paper.threshold)
            for name, base in track(bases.items(), f"Split {number + 1}")
        }
        ours = CauseClassifier(learning.resamples * (number == 0), seed)
        ours.fit(weather[is_known], given[is_known], None if days is None else days[is_known])
        plain = clone(bases["lightgbm"]).fit(weather[is_known], given[is_known])
        is_scored = is_test & (given != UNLABELLED)
        chances = {
            name: model.predict_proba(weather[is_scored])[:, 1]
            for name, model in {"calibrated": ours, "plain": plain, **trained}.items()
        }
        chances["base_rate"] = np.full(is_scored.sum(), given[is_known].mean())
        scores += [
            {"split": number, "method": name, **_scores(given[is_scored], each)} for name, each in chances.items()
        ]
    # The loop ends on the first split, which is the one that the model and the pictures keep.
    facts |= {"scores": scores[::-1], "tested_on": int(is_scored.sum()), "tuned": ours.best_params_}
    facts["calibration_curves"] = {
        name: np.array(
            calibration_curve(given[is_scored], each, pos_label=1, n_bins=max(min(is_scored.sum() // 40, 10), 3))
        ).tolist()
        for name, each in chances.items()
    }
    facts["paper"] = describe(trained, weather, given, ~is_test, usable["fuel_kg"].to_numpy(float), settings.paper)
    climate, prior = climate_of(weather), float(given[is_known].mean())
    if learning.method == "paper":
        return CauseModel(
            facts, [trained["lightgbm"].estimator_.booster_], climate, prior, (1, 0), settings.paper.threshold
        )
    return CauseModel(facts, ours.boosters_, climate, prior, ours.calibration_)


def _labels(periods: pd.DataFrame) -> Ints:
    return periods["given"].fillna("unknown").map(LABELS).to_numpy(int)


def _is_dated(periods: pd.DataFrame) -> bool:
    return bool(periods["start"].notna().all())


def _is_held_out(periods: pd.DataFrame, settings: LearningSettings, number: int) -> Bools:
    """The latest days, if that leaves both causes on each side. Otherwise a stratified draw, as in the paper."""
    labels = _labels(periods)
    known = np.flatnonzero(labels != UNLABELLED)
    if _is_dated(periods):
        is_late = (
            periods["start"] >= periods["start"].iloc[known].quantile(1 - settings.test_share).floor("D")
        ).to_numpy()
        before, after = (np.bincount(labels[known][side[known]], minlength=2) for side in (~is_late, is_late))
        if before.min() >= settings.fewest_of_each_cause / 2 and after.min() > 0:
            return is_late
    size = settings.test_share if len(known) * settings.test_share >= 2 else 2
    held = train_test_split(known, test_size=size, stratify=labels[known], random_state=settings.split_seed + number)[1]
    return np.isin(np.arange(len(labels)), held)


def _scores(truth: Ints, chance: Floats) -> dict[str, float]:
    has_both, says_weather = len(set(truth)) > 1, chance > 0.5
    return {
        "accuracy": float(metrics.accuracy_score(truth, says_weather)),
        "precision": float(metrics.precision_score(truth, says_weather, zero_division=np.nan)),
        "recall": float(metrics.recall_score(truth, says_weather, zero_division=np.nan)),
        "auc": float(metrics.roc_auc_score(truth, chance)) if has_both else np.nan,
        "average_precision": float(metrics.average_precision_score(truth, chance)) if has_both else np.nan,
        "brier": float(np.mean((chance - truth) ** 2)),
        "brier_se": float(np.std((chance - truth) ** 2) / np.sqrt(len(truth))),
    }
