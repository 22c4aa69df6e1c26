"""How well scores rank the conflicts among screened pairs, beside straight-line closest approach."""

from typing import Any

import numpy as np
import pandas as pd

from airside.arrays import Bools, Floats, ratio
from airside.threads import threaded

BASELINE = "straight"
_RESAMPLES = 30
_CURVE_POINTS = 60
_RELIABILITY_EDGES = (0, 0.001, 0.01, 0.05, 0.15, 0.3, 0.5, 0.7, 0.9, 1.001)


class Ranking:
    """Pairs in order of falling score. Ties are judged together."""

    def __init__(self, score: Floats, conflict: Bools) -> None:
        self._order = np.argsort(-score, kind="stable")
        self._conflict = conflict[self._order]
        self._ends = np.flatnonzero(np.diff(score[self._order], append=-np.inf))

    def counts(self, weight: Floats) -> tuple[Floats, Floats]:
        """The conflicts caught and the false alerts, at each threshold."""
        weight = weight[self._order]
        caught = np.cumsum(weight * self._conflict, dtype=float)[self._ends]
        return caught, np.cumsum(weight, dtype=float)[self._ends] - caught


def average_precision(caught: Floats, false: Floats) -> float:
    return float(ratio(np.diff(caught, prepend=0) @ np.nan_to_num(ratio(caught, caught + false)), caught[-1]))


def compare(pairs: pd.DataFrame, scores: dict[str, Floats], resamples: int = _RESAMPLES) -> dict[str, dict[str, Any]]:
    """For each score: its average precision, and the conflicts that it misses at the baseline's false alerts.

    Standard errors come from giving the flights random weights.
    """
    conflict, weight = pairs["conflict"].to_numpy(), pairs["weight"].to_numpy(float)
    margin, (a, b) = pairs[BASELINE].to_numpy(), pairs[["flight_a", "flight_b"]].to_numpy().T
    rankings = {name: Ranking(score, conflict) for name, score in ({BASELINE: -margin} | scores).items()}

    def measures(weight: Floats) -> Floats:
        false_alerts, missed = weight @ ((margin < 1) & ~conflict), weight @ ((margin >= 1) & conflict)
        rows = []
        for caught, false in (ranking.counts(weight) for ranking in rankings.values()):
            found = np.append(0, caught)[np.searchsorted(false, false_alerts + 1e-6, side="right")]
            rows.append(
                [average_precision(caught, false), ratio(caught[-1] - found, missed), 1 - ratio(found, caught[-1])]
            )
        return np.c_[rows, np.array(rows)[:, 0] - rows[0][0]]

    rng, names = np.random.default_rng(0), ("average_precision", "missed_ratio", "missed_share", "precision_gain")
    lots = rng.exponential(size=(resamples, max(a.max(), b.max()) + 1))
    errors = (
        np.std(list(threaded(lambda each: measures(weight * each[a] * each[b]), lots)), axis=0)
        if resamples
        else np.full((len(rankings), 4), np.nan)
    )
    return {
        name: dict(zip(names, values.tolist(), strict=True))
        | {f"{each}_se": error for each, error in zip(names, spread.tolist(), strict=True)}
        | {"curve": _curve(*ranking.counts(weight))}
        for (name, ranking), values, spread in zip(rankings.items(), measures(weight), errors, strict=True)
    }


def _curve(caught: Floats, false: Floats) -> list[list[float]]:
    at = np.searchsorted(caught, np.linspace(0.02, 0.999, _CURVE_POINTS) * caught[-1])
    return np.round([caught[at] / caught[-1], caught[at] / (caught + false)[at]], 4).tolist()


def reliability(pairs: pd.DataFrame, probability: Floats) -> list[list[float]]:
    """For bands of stated chance that hold enough pairs: the mean chance, and the share that were conflicts."""
    bands = pd.DataFrame({"said": probability, "was": pairs["conflict"].to_numpy()}).groupby(
        np.digitize(probability, _RELIABILITY_EDGES)
    )
    return bands.mean()[bands.size() >= 20].to_numpy().T.tolist()
