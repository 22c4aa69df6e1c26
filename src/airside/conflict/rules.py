"""Rules that hold whatever a model says: plain conflicts are alerted, and aircraft that keep their levels are not."""

import numpy as np
import pandas as pd

from airside.arrays import Bools, Floats
from airside.conflict.features.motion import SIDES
from airside.conflict.features.straight import LEVEL_FPM

# A plain conflict is alerted this far ahead: a minute, and time for the next ticks.
_LEVEL_S, _CLIMBING_S, _IMMINENT_S = 90.0, 72.0, 20.0
_STRAIGHT_DEG, _STEADY_FT = 8.0, 300.0
_KEPT_LEVEL_FPM, _NOISY_LEVEL_FPM = 120.0, 400.0


def is_plain(features: pd.DataFrame, look_ahead_s: float) -> Bools:
    """Straight and steadily into the zone, or about to enter it in any way."""
    is_steady = _both_under(features, "wander_deg", _STRAIGHT_DEG) & _both_under(features, "wander_ft", _STEADY_FT)
    is_level = _both_under(features, "climb_fpm", LEVEL_FPM)
    within_s = np.select([is_steady & is_level, is_steady], [_LEVEL_S, _CLIMBING_S], _IMMINENT_S)
    return features["entry_s"].to_numpy() <= np.minimum(within_s, look_ahead_s)


def keeps_levels(features: pd.DataFrame) -> Bools:
    """Two aircraft that have kept to levels apart are separated, until one of them leaves its level."""
    were_level = _both_under(features, "slow_climb", _KEPT_LEVEL_FPM)
    return were_level & _both_under(features, "climb_fpm", _NOISY_LEVEL_FPM) & (features["above"].to_numpy() >= 1)


def near_probability(chance: Floats, plain: Bools, on_levels: Bools, threshold: float) -> Floats:
    """The model's chance, moved just across the threshold where a rule disagrees with it."""
    raised = np.where(plain, chance.clip(min=min(threshold + 1e-3, 1.0)), chance)
    return np.where(on_levels, raised.clip(max=0.98 * threshold), raised)


def far_probability(chance: Floats, threshold: float) -> Floats:
    """A far pair is never alerted."""
    return chance.clip(max=threshold / 2)


def _both_under(features: pd.DataFrame, name: str, limit: float) -> Bools:
    upper, lower = (np.abs(features[f"{side}_{name}"].to_numpy()) for side in SIDES)
    return np.maximum(upper, lower) < limit
