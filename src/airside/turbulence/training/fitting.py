"""Train on simulated sectors, and score on those of fields that training never saw."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, get_args

import pandas as pd

from airside.errors import AirsideError
from airside.turbulence.instrument import Instrument
from airside.turbulence.model import TurbulenceModel, calibrate_fits, training_settings
from airside.turbulence.paper.classifier import PaperClassifier
from airside.turbulence.settings import Method, Thresholds, TurbulenceSettings
from airside.turbulence.training.regressor import PooledEdrRegressor
from airside.turbulence.training.scores import edr_scores

_EXAMPLES = 1200
_MIN_SECTORS = 50


def check_enough(simulated: pd.DataFrame) -> None:
    """Refuse a simulation that left too little to learn from or to test on."""
    usable = simulated[simulated["pooled"].notna() & simulated["pulse_is_known"] & simulated["good_signal"]]
    fewest = usable["split"].value_counts().reindex(simulated["split"].unique(), fill_value=0)
    if fewest.min() < _MIN_SECTORS:
        raise AirsideError(
            f"The simulated {fewest.idxmin()} fields have only {fewest.min()} usable sectors, and {_MIN_SECTORS} are "
            "needed. Raise the numbers of fields under turbulence.simulation, or make turbulence.sectors smaller."
        )


def fit_regressor(simulated: pd.DataFrame, seed: int) -> PooledEdrRegressor:
    train, validation = (simulated[simulated["split"] == split] for split in ("train", "validation"))
    regressor = PooledEdrRegressor(random_state=seed).fit(train, train["true_edr"], train["field"])
    return regressor.calibrate(validation, validation["true_edr"])


def assemble_model(
    simulated: pd.DataFrame,
    regressor: PooledEdrRegressor,
    classifier: PaperClassifier,
    instruments: Sequence[Instrument],
    settings: TurbulenceSettings,
    paper_results: dict[str, Any],
) -> TurbulenceModel:
    """The model, carrying its own test results so that any later report can quote them."""
    validation, test = (simulated[simulated["split"] == split] for split in ("validation", "test"))
    model = TurbulenceModel(
        regressor, classifier, calibrate_fits(validation), tuple(instruments), training_settings(settings)
    )
    estimates = {method: model.estimate(test, method, settings.thresholds) for method in get_args(Method)}
    shown = test[test["good_signal"] & test["pulse_is_known"]]
    shown = shown.sample(min(_EXAMPLES, len(shown)), random_state=0)
    evaluation = {
        "simulated": True,
        "scores": score_methods(test, estimates, settings.thresholds),
        "by_instrument": [
            edr_scores(group, estimates["pooled"].loc[group.index], settings.thresholds)
            if group["good_signal"].any()
            else {}
            for _, group in test.groupby("instrument")
        ],
        "examples": {"true": shown["true_edr"].round(4).tolist()}
        | {method: table.loc[shown.index, "edr"].round(4).tolist() for method, table in estimates.items()},
        "paper": paper_results,
    }
    return replace(model, evaluation=evaluation)


def score_methods(
    test: pd.DataFrame, estimates: dict[str, pd.DataFrame], thresholds: Thresholds
) -> list[dict[str, Any]]:
    """A row of scores for each method, kind of field, and pulse known or withheld."""
    return [
        {"method": method, "kind": kind, "pulse": "known" if is_known else "withheld"}
        | edr_scores(group, table.loc[group.index], thresholds)
        for (kind, is_known), group in reversed(list(test.groupby(["kind", "pulse_is_known"])))
        if group["good_signal"].any()
        for method, table in estimates.items()
    ]
