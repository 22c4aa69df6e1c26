"""What a detector delivers on the test flights at the thresholds in use, beside the strongest plain baseline.

Misses and false alerts are counted by pair and tick, and warnings by encounter. Standard errors come from a
bootstrap over the flights.
"""

from typing import Any

import numpy as np
import pandas as pd

from airside.arrays import Bools, Floats, Ints, ratio
from airside.conflict import rules
from airside.conflict.features.table import NEAR
from airside.conflict.model import GEOMETRY, STRAIGHT, ConflictModel
from airside.conflict.thresholds import AT_THE_EDGE
from airside.conflict.training.encounters import FEWEST_CONFLICTS
from airside.conflict.training.ranking import Ranking, average_precision, missed_at, precision_curve
from airside.conflict.training.warnings import Warnings
from airside.learning.bootstrap import group_weights
from airside.learning.calibration import reliability
from airside.parallel.threads import threaded

BASELINES = (STRAIGHT, GEOMETRY)
_RESAMPLES = 30
_RELIABILITY_EDGES = (0, 0.001, 0.01, 0.05, 0.15, 0.3, 0.5, 0.7, 0.9, 1)
_FEWEST_IN_A_BAND = 20
_OTHER_THRESHOLDS = (0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7)


def score_detector(
    held_out: pd.DataFrame, model: ConflictModel, threshold: float | None, every_s: int
) -> dict[str, dict[str, Any]]:
    """By data set, from `held_out_chances`. One with too few conflicts to score is left out.

    Without a `threshold`, each pair has the model's own.
    """
    held_out = held_out if threshold is None else held_out.assign(threshold=threshold)
    scorable = {
        str(dataset): pairs
        for dataset, pairs in held_out.groupby("dataset", observed=True)
        if (pairs["conflict"] & (pairs["entry_s"] > 0)).sum() >= FEWEST_CONFLICTS
    }
    return dict(zip(scorable, threaded(lambda pairs: _scores(pairs, model, every_s), scorable.values()), strict=True))


def _scores(every_pair: pd.DataFrame, model: ConflictModel, every_s: int) -> dict[str, Any]:
    # A pair that has lost separation already leaves nothing to predict.
    is_apart, with_lost = (every_pair["entry_s"] > 0).to_numpy(), _method_scores(every_pair)
    pairs, scores = every_pair[is_apart], {name: score[is_apart] for name, score in with_lost.items()}
    conflict, threshold, method = pairs["conflict"].to_numpy(), pairs["threshold"].to_numpy(), model.method
    # Each two flights that meet are a couple, with a number.
    couple, couples = pd.factorize(pairs["flight_a"].to_numpy(np.int64) * 2**32 + pairs["flight_b"].to_numpy())
    flights = np.column_stack(np.divmod(couples, 2**32))
    rankings = {name: Ranking(score, conflict, couple) for name, score in scores.items()}
    ours, alerts = _probability(pairs, method, threshold), _alerts(scores, threshold)
    drawn = _resampled(conflict, couple, flights, rankings, alerts | {"shipped": ours >= threshold})
    baseline = min(BASELINES, key=lambda name: (alerts[name] != conflict).sum())
    return {
        "flights": len(np.unique(flights)),
        "pairs": len(pairs),
        "conflicts": int(conflict.sum()),
        "conflict_rate": float(conflict.mean()),
        "mean_probability": float(ours.mean()),
        "baseline": baseline,
        "method": method,
        "median_threshold": float(np.median(threshold[conflict])),
        "against_baseline": _estimates(
            missed_ratio=drawn["shipped", "missed"] / drawn[baseline, "missed"],
            false_alert_ratio=drawn["shipped", "false_alerts"] / drawn[baseline, "false_alerts"],
        ),
        "by_encounter": _by_encounter(every_pair, with_lost, model, baseline, every_s),
        "at_threshold": {name: _counts(each, conflict) for name, each in alerts.items()},
        "by_threshold": [
            {"threshold": each, **_counts(_probability(pairs, method, each) >= each, conflict)}
            for each in _OTHER_THRESHOLDS
        ],
        "methods": {
            name: _ranking_scores(drawn, name, baseline) | {"curve": precision_curve(*ranking.counts())}
            for name, ranking in rankings.items()
        },
        "with_those_lost": {
            name: {"average_precision": _precision(with_lost[name], every_pair["conflict"].to_numpy())}
            for name in dict.fromkeys([*BASELINES, method])
        },
        "reliability": reliability(ours, conflict, _RELIABILITY_EDGES, _FEWEST_IN_A_BAND)[["stated", "observed"]]
        .to_numpy()
        .T.tolist(),
    }


def _alerts(scores: dict[str, Floats], threshold: Floats) -> dict[str, Bools]:
    baselines = {STRAIGHT: scores[STRAIGHT] > -1, GEOMETRY: scores[GEOMETRY] >= AT_THE_EDGE}
    return baselines | {name: scores[name] >= threshold for name in scores if name not in BASELINES}


def _by_encounter(
    pairs: pd.DataFrame, scores: dict[str, Floats], model: ConflictModel, baseline: str, every_s: int
) -> dict[str, dict[str, float]]:
    """For each method: its counts of encounters and its mean warning, and those as a multiple of the baseline's."""
    warnings, flights = Warnings(pairs, every_s, model.look_ahead_s), pairs[["flight_a", "flight_b"]].max().max() + 1
    flight_weights = np.vstack([np.ones(flights), group_weights(flights, _RESAMPLES, keep_all=True)])
    drawn = {}
    for name, alerts in _alerts(scores, pairs["threshold"].to_numpy()).items():
        rows = warnings.of(alerts)
        a, b = (rows.pop(side).to_numpy(int) for side in ("flight_a", "flight_b"))
        sums = pd.DataFrame((flight_weights[:, a] * flight_weights[:, b]) @ rows.to_numpy(), columns=rows.columns)
        drawn[name] = sums.drop(columns="warning_s").assign(mean_warning_s=sums["warning_s"] / sums["losses"])
    return {
        name: _estimates(**its, **(its / drawn[baseline]).drop(columns="losses").add_suffix("_ratio"))
        for name, its in drawn.items()
    }


def _probability(pairs: pd.DataFrame, method: str, threshold: Floats | float) -> Floats:
    chance = pairs[f"chance_{method}"].to_numpy(float)
    near = rules.near_probability(chance, pairs["is_plain"].to_numpy(), pairs["stays_apart"].to_numpy(), threshold)
    return np.where(pairs["steady"] < NEAR, near, rules.far_probability(chance, threshold))


def _method_scores(pairs: pd.DataFrame) -> dict[str, Floats]:
    """Higher is more likely a conflict."""
    methods = [name.removeprefix("chance_") for name in pairs if name.startswith("chance_")]
    return {STRAIGHT: -pairs["straight"].to_numpy()} | {
        name: _probability(pairs, name, AT_THE_EDGE if name == GEOMETRY else pairs["threshold"].to_numpy())
        for name in methods
    }


def _resampled(
    conflict: Bools, couple: Ints, flights: Ints, rankings: dict[str, Ranking], alerts: dict[str, Bools]
) -> pd.DataFrame:
    """Columns by (method, measure). The first row is of the pairs as they are, and each other of a resample."""
    errors = {(name, "missed"): couple[conflict & ~each] for name, each in alerts.items()}
    errors |= {(name, "false_alerts"): couple[each & ~conflict] for name, each in alerts.items()}

    def measures(flight_weight: Floats) -> pd.Series:
        weight = flight_weight[flights].prod(axis=1)
        found = {key: weight[couples].sum() for key, couples in errors.items()}
        for name, ranking in rankings.items():
            caught, false = ranking.counts(weight)
            found[name, "conflicts"], found[name, "average_precision"] = caught[-1], average_precision(caught, false)
            for baseline in BASELINES:
                found[name, f"missed_at_{baseline}"] = missed_at(caught, false, found[baseline, "false_alerts"])
        return pd.Series(found)

    count = flights.max() + 1
    return pd.DataFrame([measures(each) for each in (np.ones(count), *group_weights(count, _RESAMPLES, keep_all=True))])


def _ranking_scores(drawn: pd.DataFrame, name: str, baseline: str) -> dict[str, float]:
    """Misses are at as many false alerts as the straight line raises or, for the last, as the baseline does."""
    return _estimates(
        average_precision=drawn[name, "average_precision"],
        precision_gain=drawn[name, "average_precision"] - drawn[STRAIGHT, "average_precision"],
        missed_share=drawn[name, f"missed_at_{STRAIGHT}"] / drawn[name, "conflicts"],
        missed_ratio=drawn[name, f"missed_at_{STRAIGHT}"] / drawn[STRAIGHT, "missed"],
        missed_ratio_to_baseline=drawn[name, f"missed_at_{baseline}"] / drawn[baseline, "missed"],
    )


def _estimates(**measures: pd.Series) -> dict[str, float]:
    """Each measure and, as `<measure>_se`, its standard error. A ratio to no errors at all is NaN."""
    estimates = {}
    for name, values in measures.items():
        actual, *resampled = values.replace(np.inf, np.nan)
        estimates[name], estimates[f"{name}_se"] = float(actual), float(np.std(resampled))
    return estimates


def _counts(alerts: Bools, conflict: Bools) -> dict[str, float]:
    caught = (alerts & conflict).sum()
    return {
        "missed": int(conflict.sum() - caught),
        "false_alerts": int(alerts.sum() - caught),
        "recall": float(caught / conflict.sum()),
        "precision": float(ratio(caught, alerts.sum())),
    }


def _precision(score: Floats, conflict: Bools) -> float:
    return average_precision(*Ranking(score, conflict).counts())
