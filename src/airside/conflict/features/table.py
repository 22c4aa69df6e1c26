"""All the features of a pair, by name. Saved models read them in this order, so a change needs a new format."""

import numpy as np
import pandas as pd

from airside.arrays import Floats, Ints
from airside.conflict.features.motion import SIDES, Own, Together, motion_features
from airside.conflict.features.paths import OnPaths, path_features
from airside.conflict.features.straight import Straight
from airside.conflict.pairs.geometry import Minima
from airside.conflict.pairs.states import States

PATH_FEATURES = [each.name.lower() for each in OnPaths]
FEATURES = [
    *(each.name.lower() for each in (*Straight, *Together)),
    *(f"{side}_{each.name.lower()}" for side in SIDES for each in Own),
    *PATH_FEATURES,
]
# Over 99% of conflicts have a smaller steady margin. Beyond it, that margin alone gives the chance.
NEAR = 3.5


def feature_table(straight: Floats, states: States, pairs: Ints, minima: Minima, look_ahead_s: float) -> pd.DataFrame:
    """A row for each pair, from its `straight_features`, which callers have already used to pick the near pairs."""
    others = [features(states, pairs, minima, look_ahead_s) for features in (motion_features, path_features)]
    return pd.DataFrame(np.hstack([straight, *others]), columns=FEATURES, copy=False)


def without_paths(features: pd.DataFrame) -> pd.DataFrame:
    return features.assign(**dict.fromkeys(PATH_FEATURES, np.float32("nan")))
