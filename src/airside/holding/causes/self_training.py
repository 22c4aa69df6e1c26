"""The paper's way to learn causes: self-training of a decision tree or of monotone LightGBM."""

import warnings

from lightgbm import LGBMClassifier
from sklearn.semi_supervised import SelfTrainingClassifier
from sklearn.tree import DecisionTreeClassifier

from airside.arrays import Floats, Ints
from airside.holding.causes.classifier import MONOTONE
from airside.holding.settings import PaperSettings


def base_classifier(name: str, settings: PaperSettings, seed: int = 0) -> LGBMClassifier | DecisionTreeClassifier:
    """`name` is `lightgbm` or `tree`. The seed only breaks a tree's ties."""
    depth, rows = settings.max_depth, settings.min_samples_leaf
    if name == "tree":
        return DecisionTreeClassifier(criterion="log_loss", max_depth=depth, min_samples_leaf=rows, random_state=seed)
    return LGBMClassifier(
        n_estimators=settings.trees, num_leaves=settings.leaves, max_depth=depth, min_child_samples=rows, **MONOTONE
    )


def self_train(
    name: str, weather: Floats, labels: Ints, settings: PaperSettings, seed: int = 0
) -> SelfTrainingClassifier:
    """Label the rows that the classifier is sure of, and train again, until it is sure of no more."""
    classifier = SelfTrainingClassifier(base_classifier(name, settings, seed), settings.threshold, max_iter=None)
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "y contains no unlabeled")
        return classifier.fit(weather, labels)
