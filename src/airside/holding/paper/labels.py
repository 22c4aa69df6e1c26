"""The paper's first steps: its table, the self-training of each model, and their held-out chances."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import lightgbm
import numpy as np
import pandas as pd

from airside.arrays import Floats
from airside.holding.causes.classifier import log_odds, weather_matrix
from airside.holding.causes.scores import table_of_chances
from airside.holding.causes.self_training import self_train
from airside.holding.causes.training import LABELS, UNLABELLED, held_out_sets, labels_of
from airside.holding.settings import LearningSettings, PaperSettings
from airside.learning.splits import TRAIN
from airside.parallel.progress import track
from airside.weather.metar import FEATURES

MODELS = ("lightgbm", "tree")
_CAUSES = {label: cause for cause, label in LABELS.items()}


@dataclass(frozen=True)
class SelfTrained:
    """One of the two models, or neither where nothing was learnt."""

    booster: lightgbm.Booster | None = None
    tree: dict[str, list] | None = None  # its nodes, as shap takes them

    @classmethod
    def of(cls, classifier: Any) -> Self:
        if isinstance(classifier, lightgbm.LGBMClassifier):
            return cls(booster=classifier.booster_)
        nodes = classifier.tree_
        arrays = {
            "children_left": nodes.children_left,
            "children_right": nodes.children_right,
            "children_default": nodes.children_right,
            "features": nodes.feature,
            "thresholds": nodes.threshold,
            "values": nodes.value[:, :, LABELS["weather"]],
            "node_sample_weight": nodes.weighted_n_node_samples,
        }
        return cls(tree={name: values.tolist() for name, values in arrays.items()})

    def shapley_values(self, weather: Floats) -> Floats:
        """As (period, feature): in log odds for LightGBM, and in chances for the tree."""
        if self.booster:
            return log_odds(self.booster, weather, pred_contrib=True)[:, :-1]
        if not self.tree:
            return np.zeros_like(weather)
        import shap

        nodes = {name: np.array(values) for name, values in self.tree.items()}
        # scikit-learn compares features in single precision.
        return shap.TreeExplainer({"trees": [nodes]}).shap_values(weather.astype(np.float32).astype(float))

    def save(self, folder: Path) -> None:
        content = {"lightgbm": self.booster.model_to_string() if self.booster else None, "tree": self.tree}
        (folder / "trees.json").write_text(json.dumps(content), encoding="utf-8")

    @classmethod
    def load(cls, folder: Path) -> Self:
        content = json.loads((folder / "trees.json").read_bytes())
        return cls(lightgbm.Booster(model_str=content["lightgbm"]) if content["lightgbm"] else None, content["tree"])


def paper_table(periods: pd.DataFrame) -> pd.DataFrame:
    """The periods with holding and weather, and their split. It has no rows if too few were regulated."""
    usable = periods[periods["split"].notna()].reset_index(drop=True)
    weather = pd.DataFrame(weather_matrix(usable), columns=list(FEATURES))
    return usable[["period_id", "given", "split"]].join([weather, usable[["fuel_kg", "start", "simulated"]]])


def label_periods(
    name: str, table: pd.DataFrame, settings: PaperSettings, seed: int
) -> tuple[SelfTrained, pd.DataFrame]:
    """The model, and the table with each period's `label`, the `iteration` that gave it, and the final `chance`.

    Held-out periods keep the label of their regulation, as in the paper's Table 2. A period with none has iteration -1.
    """
    if table.empty:
        return SelfTrained(), table.assign(label="", iteration=0, chance=0.0)
    weather, labels, is_train = weather_matrix(table), labels_of(table).copy(), (table["split"] == TRAIN).to_numpy(bool)
    trained = self_train(name, weather[is_train], labels[is_train], settings, seed)
    iteration = np.where(labels == UNLABELLED, -1, 0)
    labels[is_train], iteration[is_train] = trained.transduction_, trained.labeled_iter_
    chance = trained.predict_proba(weather)[:, LABELS["weather"]]
    labelled = table.assign(label=pd.Series(labels).map(_CAUSES), iteration=iteration, chance=chance)
    return SelfTrained.of(trained.estimator_), labelled


def held_out_chances(
    labelled: dict[str, pd.DataFrame], learning: LearningSettings, paper: PaperSettings
) -> pd.DataFrame:
    """Each model's chances for the held-out periods of each split. The first split is the one that was `labelled`."""
    table, parts = labelled[MODELS[0]], []
    weather, labels = weather_matrix(table), labels_of(table)
    for number, is_test in enumerate(track(held_out_sets(table, learning), "Splits")):
        scored = is_test & (labels != UNLABELLED)
        for name in MODELS:
            if number == 0:
                chance = labelled[name]["chance"].to_numpy()[scored]
            else:
                trained = self_train(name, weather[~is_test], labels[~is_test], paper, learning.split_seed)
                chance = trained.predict_proba(weather[scored])[:, LABELS["weather"]]
            parts.append((number, name, labels[scored], chance))
    return table_of_chances(parts)
