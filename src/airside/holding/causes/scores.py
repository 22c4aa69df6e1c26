"""The model of causes on held-out periods, beside the plain baselines."""

import numpy as np
import pandas as pd
from sklearn import metrics

from airside.arrays import Floats, Ints
from airside.holding.causes.classifier import CauseClassifier, weather_matrix
from airside.holding.causes.model import CauseModel
from airside.holding.causes.self_training import base_classifier
from airside.holding.causes.training import UNLABELLED, days_of, held_out_sets, labels_of
from airside.holding.settings import LearningSettings, PaperSettings
from airside.parallel.progress import track

_COLUMNS = {"split": int, "method": "string", "is_weather": int, "chance": float}


def held_out_chances(
    periods: pd.DataFrame, model: CauseModel, learning: LearningSettings, paper: PaperSettings, seed: int
) -> pd.DataFrame:
    """Each method's chance of weather for the held-out periods of each split."""
    usable, parts = periods[periods["split"].notna()], []
    weather, labels = weather_matrix(usable), labels_of(usable)
    for number, is_test in enumerate(track(held_out_sets(usable, learning), "Splits")):
        known, scored = ~is_test & (labels != UNLABELLED), is_test & (labels != UNLABELLED)
        if number == 0 and learning.method == "calibrated":
            ours = model.chances(weather[scored])[0]
        else:
            classifier = CauseClassifier(0, seed).fit(weather[known], labels[known], days_of(usable[known]))
            ours = classifier.predict_proba(weather[scored])[:, 1]
        plain = base_classifier("lightgbm", paper).fit(weather[known], labels[known])
        parts += [
            (number, "calibrated", labels[scored], ours),
            (number, "plain", labels[scored], np.asarray(plain.predict_proba(weather[scored]))[:, 1]),
            (number, "base_rate", labels[scored], np.full(scored.sum(), labels[known].mean())),
        ]
    return table_of_chances(parts)


def table_of_chances(parts: list[tuple[int, str, Ints, Floats]]) -> pd.DataFrame:
    """A row for each period, from each split and method's labels and chances."""
    return pd.DataFrame(parts, columns=list(_COLUMNS)).explode(["is_weather", "chance"], True).astype(_COLUMNS)


def scores_of(chances: pd.DataFrame) -> pd.DataFrame:
    """A row for each split and method. `precision` and `recall` are weather's."""
    rows = [
        {"split": number, "method": method} | _scores(its["is_weather"].to_numpy(), its["chance"].to_numpy())
        for (number, method), its in chances.groupby(["split", "method"], sort=False)
    ]
    return pd.DataFrame(rows) if rows else chances[["split", "method"]]


def _scores(truth: Ints, chance: Floats) -> dict[str, float]:
    has_both, says_weather = len(set(truth)) > 1, (chance > 0.5).astype(int)
    precision, recall, _, _ = metrics.precision_recall_fscore_support(
        truth, says_weather, labels=[1, 0], zero_division=np.nan
    )
    return {
        "periods": len(truth),
        "accuracy": np.mean(truth == says_weather),
        "precision": precision[0],
        "recall": recall[0],
        "precision_other": precision[1],
        "recall_other": recall[1],
        "auc": metrics.roc_auc_score(truth, chance) if has_both else np.nan,
        "average_precision": metrics.average_precision_score(truth, chance) if has_both else np.nan,
        "brier": np.mean((chance - truth) ** 2),
        "brier_se": np.std((chance - truth) ** 2) / np.sqrt(len(truth)),
    }
