"""Rules that hold whatever a model says: plain conflicts are alerted, and aircraft on levels apart are not."""

import numpy as np
import pandas as pd

from airside.arrays import Bools, Floats
from airside.conflict.features.motion import SIDES
from airside.conflict.features.straight import LEVEL_FPM

# A plain conflict is alerted this far ahead: a minute, and time for the next ticks.
_LEVEL_S, _CLIMBING_S, _IMMINENT_S = 90.0, 72.0, 20.0
# A selected altitude holds an alert back no later than this: more than a tick, and less than a usual level-off needs.
_LEVEL_BUST_S = 15.0
_STRAIGHT_DEG, _STEADY_FT = 8.0, 300.0
_KEPT_LEVEL_FPM, _NOISY_LEVEL_FPM = 120.0, 400.0


def is_plain(features: pd.DataFrame, look_ahead_s: float) -> Bools:
    """Straight and steadily into the zone, or about to enter it in any way."""
    is_steady = _both_under(features, "wander_deg", _STRAIGHT_DEG) & _both_under(features, "wander_ft", _STEADY_FT)
    is_level = _both_under(features, "climb_fpm", LEVEL_FPM)
    within_s = np.select([is_steady & is_level, is_steady], [_LEVEL_S, _CLIMBING_S], _IMMINENT_S)
    return features["entry_s"].to_numpy() <= np.minimum(within_s, look_ahead_s)


def stays_apart(features: pd.DataFrame) -> Bools:
    """Two aircraft that have kept to levels apart, or that have selected levels apart and can still stop at them.

    Having kept a level is no assurance where a selection, or most of the predicted paths, lead out of it into the zone.
    """
    were_level = _both_under(features, "slow_climb", _KEPT_LEVEL_FPM)
    keep_levels = (
        were_level & _both_under(features, "climb_fpm", _NOISY_LEVEL_FPM) & (features["above"].to_numpy() >= 1)
    )
    cleared_above = features["cleared_above"].to_numpy()
    is_cleared_apart = (cleared_above >= 1) & (features["entry_s"].to_numpy() > _LEVEL_BUST_S)
    will_leave = (cleared_above < 1) | (features["fork_share"].to_numpy() > 0.5)
    return is_cleared_apart | (keep_levels & ~will_leave)


def near_probability(chance: Floats, plain: Bools, apart: Bools, threshold: Floats | float) -> Floats:
    """The model's chance, moved just across the threshold where a rule disagrees with it."""
    raised = np.where(plain, chance.clip(min=np.minimum(threshold + 1e-3, 1.0)), chance)
    return np.where(apart, raised.clip(max=0.98 * threshold), raised)


def far_probability(chance: Floats, threshold: Floats | float) -> Floats:
    """A far pair is never alerted."""
    return chance.clip(max=threshold / 2)


def _both_under(features: pd.DataFrame, name: str, limit: float) -> Bools:
    upper, lower = (np.abs(features[f"{side}_{name}"].to_numpy()) for side in SIDES)
    return np.maximum(upper, lower) < limit
