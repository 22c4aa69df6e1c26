"""How well a score ranks the conflicts among screened pairs."""

import numpy as np
from scipy.sparse import csc_array

from airside.arrays import Bools, Floats, Ints, ratio

_CURVE_POINTS = 60


class Ranking:
    """Pairs counted at each threshold that catches another conflict. Ties are judged together.

    Pairs of one `group`, numbered from 0, always weigh alike. So a bootstrap need not go through them all each time.
    """

    def __init__(self, score: Floats, conflict: Bools, group: Ints | None = None) -> None:
        group = np.zeros(len(score), int) if group is None else group
        thresholds = np.unique(-score[conflict])
        # The last step has the pairs that score under every conflict.
        step, shape = np.searchsorted(thresholds, -score), (len(thresholds) + 1, group.max(initial=0) + 1)
        self._conflicts, self._safe = (
            csc_array((np.ones(rows.sum()), (step[rows], group[rows])), shape) for rows in (conflict, ~conflict)
        )

    def counts(self, group_weight: Floats | None = None) -> tuple[Floats, Floats]:
        """The conflicts caught and the false alerts, from the highest threshold down."""
        weight = np.ones(self._safe.shape[1]) if group_weight is None else group_weight
        return np.cumsum(self._conflicts @ weight), np.cumsum(self._safe @ weight)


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
