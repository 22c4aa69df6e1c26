"""The paper's experiments: four classifiers, with and without augmentation, and the quality of the new rows."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import pandas as pd
from sklearn.dummy import DummyClassifier
from sklearn.ensemble import RandomForestClassifier
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler
from sklearn.svm import SVC

from airside.arrays import Floats
from airside.learning.search import SearchMethod, search
from airside.progress import track
from airside.sampling.quality import moment_errors
from airside.turbulence.classes import classify
from airside.turbulence.measuring.sweep import STRUCTURE_COLUMNS, paper_edr
from airside.turbulence.paper.classifier import LABEL, PaperClassifier, paper_features, paper_sample
from airside.turbulence.settings import Thresholds, TurbulenceSettings
from airside.turbulence.training.scores import class_scores

Fitter = Callable[[Floats, np.ndarray, dict[str, Any]], Any]
NO_AUGMENTATION = "none"
_SHAP_SECTORS = 500


def compare_classifiers(
    simulated: pd.DataFrame,
    augmented: pd.DataFrame,
    control: pd.DataFrame,
    measured: pd.DataFrame,
    settings: TurbulenceSettings,
    seed: int,
) -> tuple[PaperClassifier, dict[str, Any]]:
    """The paper's model, which is XGBoost with its settings on `augmented`, and how it and its rivals score.

    Grid searches are judged on validation fields; the paper judged them on its test set.
    `measured` holds sectors of the user's scans, on which each classifier is compared with the plain fit.
    """
    paper, thresholds = settings.paper, settings.thresholds
    train = paper_sample(simulated, "train", paper.training_sectors, settings, seed)
    validation = paper_sample(simulated, "validation", paper.comparison_sectors, settings, seed)
    test = paper_sample(simulated, "test", paper.test_sectors, settings, seed)
    measured_features, measured_class = (
        paper_features(measured),
        classify(measured["edr_paper_fit"], thresholds),
    )

    def scored(name: str, augmentation: str, rows: int, predict: Callable[[Floats], np.ndarray], **more: Any) -> dict:
        answers, field = predict(_lags(test)), test["field"].to_numpy()
        return {
            "classifier": name,
            "augmentation": augmentation,
            "training_rows": rows,
            "against_label": class_scores(test[LABEL].to_numpy(), answers, field),
            "against_truth": class_scores(test["true_class"].to_numpy(), answers, field),
            "agreement_on_scans": float((predict(measured_features) == measured_class).mean())
            if len(measured)
            else None,
            **more,
        }

    rows = [scored("Kolmogorov fit", NO_AUGMENTATION, 0, lambda lags: classify(paper_edr(lags), thresholds))]
    tables = [
        (NO_AUGMENTATION, train),
        (settings.augmentation.method, augmented),
        (settings.control_augmentation.method, control),
    ]
    published = []
    for augmentation, table in track(tables, "Training sets"):
        model = PaperClassifier.fit(_lags(table), table[LABEL].to_numpy(), paper.xgboost.model_dump(), seed)
        published.append(model)
        rows.append(scored("XGBoost, paper's settings", augmentation, len(table), model.predict))
        few = table.sample(min(paper.comparison_sectors, len(table)), random_state=seed)
        for name, (fit, grid) in _rivals(settings, seed).items():
            model, chosen = _searched(fit, grid, few, validation, paper.search_method, seed)
            rows.append(scored(name, augmentation, len(few), model.predict, chosen=chosen))
    on_truth = PaperClassifier.fit(_lags(train), train["true_class"].to_numpy(), paper.xgboost.model_dump(), seed)
    rows.append(scored("XGBoost, taught the true class", NO_AUGMENTATION, len(train), on_truth.predict))
    return published[1], {
        "classifiers": rows,
        "test_sectors": len(test),
        "true_mix": test["true_class"].value_counts(normalize=True).to_dict(),
        "measured_sectors": len(measured),
        "shap": published[1].mean_shap(_lags(test)[:_SHAP_SECTORS]).tolist(),
    }


def assess_new_rows(augmented: pd.DataFrame, thresholds: Thresholds) -> dict[str, Any]:
    """Whether the paper's fit gives each new row the class that was asked for, and the errors of their moments."""
    made = augmented[augmented["synthetic"]]
    refits = pd.Series(classify(paper_edr(_lags(made)), thresholds) == made[LABEL].to_numpy())
    return {
        "refit_share": float(refits.mean()),
        "refit_share_by_class": refits.groupby(made[LABEL].to_numpy()).mean().to_dict(),
        "moment_errors": moment_errors(augmented, LABEL).to_dict("records"),
    }


def _lags(table: pd.DataFrame) -> Floats:
    return table[STRUCTURE_COLUMNS].to_numpy(float)


def _rivals(settings: TurbulenceSettings, seed: int) -> dict[str, tuple[Fitter, dict[str, list]]]:
    def scaled(build: Callable[..., Any]) -> Fitter:
        def fit(features: Floats, labels: np.ndarray, options: dict[str, Any]) -> Any:
            model = build(**options) if len(set(labels)) > 1 else DummyClassifier()
            return make_pipeline(MinMaxScaler(), model).fit(features, labels)

        return fit

    def boosted(features: Floats, labels: np.ndarray, options: dict[str, Any]) -> PaperClassifier:
        return PaperClassifier.fit(features, labels, settings.paper.xgboost.model_dump() | options, seed)

    grids = settings.paper.grids
    return {
        "XGBoost, searched": (
            boosted,
            {"learning_rate": grids.xgboost_learning_rate, "max_depth": grids.xgboost_max_depth},
        ),
        "Random forest": (
            scaled(lambda **options: RandomForestClassifier(50, random_state=seed, n_jobs=-1, **options)),
            {"max_depth": grids.forest_max_depth},
        ),
        "SVM": (scaled(SVC), {"C": grids.svm_c}),
        "KNN": (scaled(KNeighborsClassifier), {"n_neighbors": grids.knn_neighbours}),
    }


def _searched(
    fit: Fitter,
    grid: Mapping[str, list],
    train: pd.DataFrame,
    validation: pd.DataFrame,
    method: SearchMethod,
    seed: int,
) -> tuple[Any, dict[str, Any]]:
    models = {}

    def error_rate(options: dict[str, Any]) -> float:
        model = models[str(options)] = fit(_lags(train), train[LABEL].to_numpy(), options)
        return float((model.predict(_lags(validation)) != validation[LABEL]).mean())

    best = search(error_rate, grid, method, population=4, generations=3, seed=seed).best
    return models[str(best)], best
