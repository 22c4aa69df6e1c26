"""Choose the thresholds: as low as they can be, with no more false alerts than either plain baseline raises."""

import numpy as np
import pandas as pd

from airside.conflict import rules
from airside.conflict.model import ConflictModel
from airside.conflict.thresholds import AT_THE_EDGE, UPPER_AIRSPACE_FT, Threshold
from airside.conflict.training.encounters import FEWEST_CONFLICTS

_CANDIDATES = np.arange(5, 96) / 100
# With fewer flights, a count of false alerts says little.
_FEWEST_FLIGHTS = 6
# A greater vertical minimum is rare in use, and its false alerts are of another kind, so it would mislead the count.
_USUAL_FT = 1000.0


def choose_thresholds(judged: pd.DataFrame, look_ahead_s: int, false_alert_share: float) -> tuple[Threshold, ...]:
    """One for each band of levels and each horizontal minimum that has enough conflicts among these near pairs.

    Each pair has its features, and its `chance` before the rules.
    """
    pairs = judged[(judged["entry_s"] > 0) & (judged["is_round"] == 0) & (judged["half_height_ft"] <= _USUAL_FT)]
    groups = pairs.groupby([pairs["upper_ft"] >= UPPER_AIRSPACE_FT, pairs["minimum_nm"].astype(float).round(2)])
    return tuple(
        Threshold(bool(is_upper), float(minimum_nm), _lowest_allowed(its, look_ahead_s, false_alert_share))
        for (is_upper, minimum_nm), its in groups
        if its["conflict"].sum() >= FEWEST_CONFLICTS
        and len(np.unique(its.loc[its["conflict"], ["flight_a", "flight_b"]])) >= _FEWEST_FLIGHTS
    )


def _lowest_allowed(pairs: pd.DataFrame, look_ahead_s: int, false_alert_share: float) -> float:
    safe = pairs[~pairs["conflict"]]
    geometry = ConflictModel(look_ahead_s=look_ahead_s)
    baselines = safe["straight"].to_numpy() < 1, geometry.near_probability(safe, AT_THE_EDGE) >= AT_THE_EDGE
    allowed = false_alert_share * min(alerts.sum() for alerts in baselines)
    chance, plain, apart = safe["chance"].to_numpy(), rules.is_plain(safe, look_ahead_s), rules.stays_apart(safe)
    false_alerts = np.array(
        [np.sum(rules.near_probability(chance, plain, apart, each) >= each) for each in _CANDIDATES]
    )
    # The rules alone may raise more than is allowed. Then no threshold helps, and even odds serve.
    return float(_CANDIDATES[false_alerts <= allowed][0]) if false_alerts[-1] <= allowed else AT_THE_EDGE
