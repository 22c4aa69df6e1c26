"""All the features of a pair, by name. Saved models read them in this order, so a change needs a new format."""

import numpy as np
import pandas as pd

from airside.arrays import Floats, Ints
from airside.conflict.features.forks import OnForks, fork_features
from airside.conflict.features.motion import SIDES, Own, Together, motion_features
from airside.conflict.features.paths import OnPaths, path_features
from airside.conflict.features.selected import Selected, selected_features
from airside.conflict.features.straight import Straight
from airside.conflict.pairs.states import States
from airside.conflict.pairs.zones import Sizes
from airside.flights.units import M_PER_NM

PATH_FEATURES = [each.name.lower() for each in (*OnPaths, *OnForks)]
SELECTED_FEATURES = [each.name.lower() for each in Selected]
FEATURES = [
    *(each.name.lower() for each in (*Straight, *Together)),
    *(f"{side}_{each.name.lower()}" for side in SIDES for each in Own),
    *PATH_FEATURES,
    *SELECTED_FEATURES,
    *("minimum_nm", "half_height_ft", "is_round"),
]
# Beyond this steady margin, too few pairs conflict for any to be worth an alert, and the margin alone gives the chance.
NEAR = 2.0


def feature_table(straight: Floats, states: States, pairs: Ints, sizes: Sizes, look_ahead_s: float) -> pd.DataFrame:
    """A row for each pair, from its `straight_features`, which callers have already used to pick the near pairs."""
    others = [
        features(states, pairs, sizes, look_ahead_s)
        for features in (motion_features, path_features, fork_features, selected_features)
    ]
    zone = np.column_stack([sizes.radius_m / M_PER_NM, sizes.height_ft, np.full(len(pairs), sizes.is_round)])
    return pd.DataFrame(np.hstack([straight, *others, zone], dtype=np.float32), columns=FEATURES, copy=False)


def without_paths(features: pd.DataFrame) -> pd.DataFrame:
    return features.assign(**dict.fromkeys(PATH_FEATURES, np.float32("nan")))
