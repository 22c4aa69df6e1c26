"""What the altitudes that the crews have selected would bring."""

from enum import IntEnum

import numpy as np

from airside.arrays import Floats, Ints
from airside.conflict.features.straight import LEVEL_FPM
from airside.conflict.pairs.geometry import UP
from airside.conflict.pairs.states import States
from airside.conflict.pairs.zones import Sizes

# Altitudes and selections are both rounded, and the reported climb lags a level-off by some seconds.
_OVERSHOOT_FT = 50.0


class Selected(IntEnum):
    """Columns that describe a pair by its selected altitudes."""

    UPPER_TO_SELECTED_FT = 0
    LOWER_TO_SELECTED_FT = 1
    CLEARED_ABOVE = 2  # the least vertical distance, in zones, if each keeps between its altitude and its selection


def selected_features(states: States, pairs: Ints, sizes: Sizes, look_ahead_s: float) -> Floats:
    """As (pair, `Selected`). NaN where no selection is heard."""
    altitude, climb_fps = states.place[:, UP][pairs], states.rate[:, UP][pairs]
    to_selected_ft = states.selected_ft[pairs] - altitude
    steady_ft = np.where(np.abs(climb_fps) * 60 < LEVEL_FPM, 0, climb_fps * look_ahead_s)
    # A selection bounds only a climb or descent towards it. Past it, as in a level bust, the present rate goes on.
    unbounded_ft = np.where(to_selected_ft * np.sign(steady_ft) > -_OVERSHOOT_FT, 0, steady_ft)
    lowest = altitude + np.fmin(unbounded_ft, to_selected_ft).clip(max=0)
    highest = altitude + np.fmax(unbounded_ft, to_selected_ft).clip(min=0)
    above = np.where(np.isnan(to_selected_ft).all(axis=1), np.nan, (lowest[:, 0] - highest[:, 1]) / sizes.height_ft)
    return np.column_stack([to_selected_ft, above])
