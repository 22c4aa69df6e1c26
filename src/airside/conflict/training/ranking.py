"""How well a score ranks the conflicts among screened pairs."""

import numpy as np

from airside.arrays import Bools, Floats, ratio

_CURVE_POINTS = 60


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


def missed_at(caught: Floats, false: Floats, false_alerts: float) -> float:
    """The conflicts missed at the lowest threshold that raises no more than these false alerts."""
    allowed = np.searchsorted(false, false_alerts + 1e-6, side="right")
    return float(caught[-1] - (caught[allowed - 1] if allowed else 0))


def precision_curve(caught: Floats, false: Floats) -> list[list[float]]:
    """Recall and precision, at enough thresholds to draw."""
    at = np.searchsorted(caught, np.linspace(0.02, 0.999, _CURVE_POINTS) * caught[-1])
    return np.round([caught[at] / caught[-1], caught[at] / (caught + false)[at]], 4).tolist()
