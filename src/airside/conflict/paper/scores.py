"""The paper's Table 1, on held-out flights and beside straight-line geometry."""

import time
from collections.abc import Mapping

import numpy as np
import pandas as pd
from sklearn.metrics import average_precision_score

from airside.arrays import Floats, ratio
from airside.conflict.model import STRAIGHT
from airside.conflict.paper.machines import PaperMachine
from airside.conflict.paper.samples import CONFLICT, LABEL, arrays_of
from airside.learning.bootstrap import group_weights
from airside.learning.calibration import calibrated, platt_scaling
from airside.learning.splits import TEST, TRAIN, VALIDATION

PAIRS_SHOWN = 100  # the paper tests on this many
WIDENED = "widened"
_WIDER_LIMITS = np.geomspace(1, 20, 60)


def score_machines(
    normalised: pd.DataFrame, machines: Mapping[str, PaperMachine], searches: Mapping[str, pd.DataFrame]
) -> pd.DataFrame:
    """A row for each `method`. All but `average_precision` and `mean_probability` are on balanced samples."""
    if normalised.empty:
        return pd.DataFrame({"method": pd.Series(dtype="string")})
    training, validation, test = (normalised[normalised["split"] == each] for each in (TRAIN, VALIDATION, TEST))
    seen_X, seen_y = arrays_of(_hundred(training[~training["synthetic"]]))
    (validation_X, validation_y), (test_X, _) = arrays_of(validation), arrays_of(test)
    rows = [
        {"method": name, **_scores(test, limit - test["straight"].to_numpy())}
        for name, limit in _margin_limits(normalised).items()
    ]
    for name, machine in machines.items():
        if not machine.arrays:
            continue
        started = time.process_time()
        scores = machine.decision_function(test_X)
        prediction_us = 1e6 * (time.process_time() - started) / len(test)
        # SMOTE taught even odds. The validation pairs, at their real weights, bring back the rate.
        scaling = platt_scaling(machine.decision_function(validation_X), validation_y, validation["weight"])
        rows.append(
            {
                "method": name,
                **_scores(test, scores),
                "training_accuracy": np.mean(machine.predict(seen_X) == seen_y),
                "mean_probability": np.average(calibrated(scores, scaling), weights=test["weight"]),
                "vectors": machine.vectors,
                "prediction_us": prediction_us,
                "search_s": searches[name]["search_s"].max() if name in searches else np.nan,
            }
        )
    return pd.DataFrame(rows).astype({"method": "string"})


def single_predictions(normalised: pd.DataFrame, machines: Mapping[str, PaperMachine]) -> pd.DataFrame:
    """A hundred test pairs, the safe ones first: whether each was a `conflict`, and what each method said."""
    shown = _hundred(normalised[normalised["split"] == TEST]).sort_values(LABEL, ascending=False, kind="stable")
    X, conflict = arrays_of(shown)
    said = {name: machine.predict(X) for name, machine in machines.items() if machine.arrays}
    geometry = {name: shown["straight"].to_numpy() < limit for name, limit in _margin_limits(normalised).items()}
    return pd.DataFrame({"pair": np.arange(len(shown)) + 1, CONFLICT: conflict, **geometry, **said})


def _margin_limits(normalised: pd.DataFrame) -> dict[str, float]:
    """Under which margin each baseline alerts. Even odds favour a wider zone, so one is tuned as the machines are."""
    validation = normalised[(normalised["split"] == VALIDATION) & normalised["balanced"]]
    margin, conflict = validation["straight"].to_numpy(), (validation[LABEL] == CONFLICT).to_numpy()
    right = [np.sum((margin < limit) == conflict) for limit in _WIDER_LIMITS]
    return {STRAIGHT: 1.0, WIDENED: float(_WIDER_LIMITS[np.argmax(right)])}


def _hundred(rows: pd.DataFrame) -> pd.DataFrame:
    return rows.groupby(LABEL).head(PAIRS_SHOWN // 2)


def _scores(test: pd.DataFrame, scores: Floats) -> dict[str, float]:
    conflict, balanced = (test[LABEL] == CONFLICT).to_numpy(), test["balanced"].to_numpy()
    was, said = conflict[balanced], scores[balanced] > 0
    a, b = test.loc[balanced, ["flight_a", "flight_b"]].to_numpy().T
    flight_weights = group_weights(max(a.max(), b.max()) + 1)
    weights = flight_weights[:, a] * flight_weights[:, b]
    return {
        "accuracy": np.mean(was == said),
        "accuracy_se": np.nanstd(ratio(weights @ (was == said), weights.sum(axis=1))),
        "true_safe": np.sum(~was & ~said),
        "false_alarms": np.sum(~was & said),
        "missed": np.sum(was & ~said),
        "caught": np.sum(was & said),
        "average_precision": average_precision_score(conflict, scores, sample_weight=test["weight"]),
    }
