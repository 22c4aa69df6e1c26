"""The paper's method: self-training of a decision tree and of monotone LightGBM, then clusters of Shapley values."""

import warnings
from typing import Any

import numpy as np
import pandas as pd
from lightgbm import LGBMClassifier
from sklearn.decomposition import PCA
from sklearn.semi_supervised import SelfTrainingClassifier
from sklearn.tree import DecisionTreeClassifier

from airside.arrays import Floats, Ints
from airside.holding.causes.classifier import MONOTONE, log_odds
from airside.holding.causes.events import cluster
from airside.holding.settings import PaperSettings

UNLABELLED = -1
LABELS = {"weather": 1, "other": 0, "unknown": UNLABELLED}
_ROWS_KEPT = 600


def base_classifiers(settings: PaperSettings, seed: int) -> dict[str, Any]:
    depth, rows = settings.max_depth, settings.min_samples_leaf
    return {
        "lightgbm": LGBMClassifier(
            n_estimators=settings.trees, num_leaves=settings.leaves, max_depth=depth, min_child_samples=rows, **MONOTONE
        ),
        "tree": DecisionTreeClassifier(criterion="log_loss", max_depth=depth, min_samples_leaf=rows, random_state=seed),
    }


def self_train(classifier: Any, weather: Floats, labels: Ints, threshold: float) -> SelfTrainingClassifier:
    """Label the rows that the classifier is sure of, and train again, until it is sure of no more."""
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "y contains no unlabeled")
        return SelfTrainingClassifier(classifier, threshold=threshold, max_iter=None).fit(weather, labels)


def describe(
    trained: dict[str, SelfTrainingClassifier],
    weather: Floats,
    given: Ints,
    is_train: np.ndarray,
    fuel_kg: Floats,
    settings: PaperSettings,
) -> dict[str, Any]:
    """What the paper shows of each model, as plain lists. The held-out rows count with their given labels."""
    results: dict[str, Any] = {}
    clusters = pd.DataFrame(index=range(len(given)))
    rng = np.random.default_rng(0)
    for name, model in trained.items():
        labels, when = given.copy(), np.where(given == UNLABELLED, -1, 0)
        labels[is_train], when[is_train] = model.transduction_, model.labeled_iter_
        rows = np.flatnonzero(labels == 1)
        shapley = _shapley_values(model.estimator_, weather[rows])
        members, names = cluster(shapley, settings.clusters, settings.birch_threshold)
        clusters.loc[rows, name] = np.array(names, object)[members]
        with np.errstate(invalid="ignore"):  # a model that never splits has no variance
            projection = PCA(2).fit(shapley)
        kept = rng.permutation(len(rows))[:_ROWS_KEPT]
        total_kg = np.nansum(fuel_kg) or np.nan
        results[name] = {
            "period_shares": {cause: (labels == label).mean() for cause, label in LABELS.items()},
            "fuel_shares": {cause: np.nansum(fuel_kg[labels == label]) / total_kg for cause, label in LABELS.items()},
            "by_iteration": {
                cause: [((labels == LABELS[cause]) & (when <= step)).mean() for step in range(when.max() + 1)]
                for cause in ("weather", "other")
            },
            "clusters": {
                each: {
                    "periods": int((members == at).sum()),
                    "fuel_share": np.nansum(fuel_kg[rows[members == at]]) / total_kg,
                }
                for at, each in enumerate(names)
            },
            "explained_variance": float(projection.explained_variance_ratio_.sum()),
            "sample": {
                "weather": weather[rows[kept]].tolist(),
                "shapley": shapley[kept].round(3).tolist(),
                "components": projection.transform(shapley[kept]).round(3).tolist(),
                "cluster": [names[each] for each in members[kept]],
            },
        }
    flows = clusters.dropna().value_counts()
    return {"models": results, "flows": [[*pair, int(count)] for pair, count in flows.items()]}


def _shapley_values(classifier: Any, weather: Floats) -> Floats:
    if isinstance(classifier, LGBMClassifier):
        return log_odds(classifier.booster_, weather, pred_contrib=True)[:, :-1]
    import shap

    return shap.TreeExplainer(classifier).shap_values(weather)[..., 1]
