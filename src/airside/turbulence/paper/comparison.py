"""The paper's four classifiers, trained with and without augmentation.

Each step gives a table of answers: a row for each classifier, training set and judged sector.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from sklearn.dummy import DummyClassifier
from sklearn.ensemble import RandomForestClassifier
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler
from sklearn.svm import SVC
from xgboost import config_context

from airside.arrays import Floats
from airside.learning.search import SearchMethod, search
from airside.learning.splits import TRAIN, VALIDATION
from airside.parallel.threads import threaded
from airside.turbulence.classes import classify
from airside.turbulence.measuring.sweep import STRUCTURE_COLUMNS, paper_edr
from airside.turbulence.paper.classifier import PaperClassifier
from airside.turbulence.paper.labelling import LABEL, training_table
from airside.turbulence.settings import Boosting, Thresholds

PLAIN, AUGMENTED, CONTROL = "plain", "augmented", "control"  # the training sets
FIT, XGBOOST, TAUGHT_TRUTH = "Kolmogorov fit", "XGBoost, paper's settings", "XGBoost, taught the true class"
SEARCHED_XGBOOST, FOREST, SVM, KNN = "XGBoost, searched", "Random forest", "SVM", "KNN"
_FOREST_TREES = 50

Fitter = Callable[[Floats, np.ndarray, dict[str, Any]], Any]


def lags_of(table: pd.DataFrame) -> Floats:
    return table[STRUCTURE_COLUMNS].to_numpy(float)


def training_sets(sectors: pd.DataFrame, augmented: pd.DataFrame, control: pd.DataFrame) -> dict[str, pd.DataFrame]:
    return {PLAIN: training_table(sectors), AUGMENTED: augmented, CONTROL: control}


def train_xgboost(table: pd.DataFrame, xgboost: Boosting, thresholds: Thresholds, seed: int) -> PaperClassifier:
    """The paper's model, where `table` is the augmented one."""
    classifier = PaperClassifier.fit(lags_of(table), table[LABEL].to_numpy(), xgboost.model_dump(), seed)
    return replace(classifier, thresholds=thresholds.model_dump(exclude_none=True))


def compare_training_sets(
    papers_model: PaperClassifier,
    sectors: pd.DataFrame,
    tables: Mapping[str, pd.DataFrame],
    xgboost: Boosting,
    thresholds: Thresholds,
    seed: int,
) -> pd.DataFrame:
    """Answers of the paper's XGBoost on each training set, of the fit itself, and of XGBoost taught the truth."""
    answers = [_answers(lambda lags: classify(paper_edr(lags), thresholds), sectors, FIT, PLAIN, 0)]
    train = sectors[sectors["split"] == TRAIN]
    cases = [(XGBOOST, name, table) for name, table in tables.items()]
    cases.append((TAUGHT_TRUTH, PLAIN, train.assign(**{LABEL: train["true_class"]})))

    def answer(case: tuple[str, str, pd.DataFrame]) -> pd.DataFrame:
        classifier, name, table = case
        with config_context(nthread=1):
            model = papers_model if name == AUGMENTED else train_xgboost(table, xgboost, thresholds, seed)
            return _answers(model.predict, sectors, classifier, name, len(table))

    answers += threaded(answer, cases)
    return pd.concat(answers, ignore_index=True)


def search_classifier(
    classifier: str,
    grid: Mapping[str, Sequence],
    sectors: pd.DataFrame,
    tables: Mapping[str, pd.DataFrame],
    *,
    method: SearchMethod,
    most_rows: int,
    seed: int,
    xgboost: Boosting | None = None,
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The trials of a search on each training set, and the winners' answers. `xgboost` is for its search alone.

    Candidates are judged on validation fields; the paper judged them on its test set.
    """
    fit = _fitter(classifier, xgboost, seed)
    validation = sectors[sectors["split"] == VALIDATION]

    def tune(name: str) -> tuple[pd.DataFrame, pd.DataFrame]:
        train = tables[name].sample(min(most_rows, len(tables[name])), random_state=seed)
        with config_context(nthread=1):
            model, history = _searched(fit, grid, train, validation, method, seed)
            return history.assign(training_set=name), _answers(model.predict, sectors, classifier, name, len(train))

    # The other searches may draw from one random stream for the whole process.
    trials, answers = zip(*(threaded if method == "grid" else map)(tune, tables), strict=True)
    return pd.concat(trials, ignore_index=True), pd.concat(answers, ignore_index=True)


def _fitter(classifier: str, xgboost: Boosting | None, seed: int) -> Fitter:
    def fit(features: Floats, labels: np.ndarray, options: dict[str, Any]) -> Any:
        if classifier == SEARCHED_XGBOOST:
            return PaperClassifier.fit(features, labels, (xgboost or Boosting()).model_dump() | options, seed)
        forest = RandomForestClassifier(_FOREST_TREES, random_state=seed)
        model = {FOREST: forest, SVM: SVC(), KNN: KNeighborsClassifier()}[classifier].set_params(**options)
        return make_pipeline(MinMaxScaler(), model if len(set(labels)) > 1 else DummyClassifier()).fit(features, labels)

    return fit


def _searched(
    fit: Fitter,
    grid: Mapping[str, Sequence],
    train: pd.DataFrame,
    validation: pd.DataFrame,
    method: SearchMethod,
    seed: int,
) -> tuple[Any, pd.DataFrame]:
    models = {}

    def error_rate(options: dict[str, Any]) -> float:
        model = models[str(options)] = fit(lags_of(train), train[LABEL].to_numpy(), options)
        return float((model.predict(lags_of(validation)) != validation[LABEL]).mean())

    result = search(error_rate, grid, method, population=4, generations=3, seed=seed)
    return models[str(result.best)], result.history()


def _answers(
    predict: Callable[[Floats], np.ndarray], sectors: pd.DataFrame, classifier: str, training_set: str, rows: int
) -> pd.DataFrame:
    judged = sectors[~sectors["split"].isin([TRAIN, VALIDATION])]
    return pd.DataFrame(
        {
            "classifier": classifier,
            "training_set": training_set,
            "training_rows": rows,
            "sector": judged.index,
            "answer": predict(lags_of(judged)),
        }
    )
