"""Boosted trees that learn an airport's habits from its arrivals' features."""

import lightgbm
import numpy as np
import pandas as pd

from airside.arrays import Floats
from airside.prediction.landings.routes import CUSHION_S

FEATURES = [
    *("latitude", "longitude", "track", "groundspeed", "height_ft", "climb_fpm", "bearing_deg"),
    *("speeding_kt_a_minute", "turning_deg_a_minute", "turned_deg", "lost_s"),
    *("plain_s", "length_nm", "before_nm", "aside_nm", "off_route_deg", "steepness", "pace", "direction_probability"),
    *("first_s", "similar_stretch", "similar_time", "similar_spread", "unfamiliar", "recent_stretch"),
    *("faster_than_similar", "higher_than_similar"),
    *("leaders", "leaders_stretch", "leaders_surprise"),
    *("ahead", "lower", "inbound", "wait_s", "long_wait_s", "gap_s", "holding_ahead", "lost_ahead_s"),
]
_TREES = 200
# Random splits and Huber's loss, since there may be only a few dozen flights and some of them go around.
_SETTINGS = {
    "objective": "huber",
    "alpha": 0.08,
    "learning_rate": 0.05,
    "num_leaves": 31,
    "min_data_in_leaf": 10,
    "extra_trees": True,
    "feature_fraction": 0.4,
    "feature_pre_filter": False,
    "max_bin": 63,
    "boost_from_average": False,
    "deterministic": True,
    "force_col_wise": True,
    "num_threads": 1,
    "verbose": -1,
}


def fit_trees(arrivals: pd.DataFrame, missed: Floats, seed: int) -> lightgbm.Booster:
    importance = np.sqrt((arrivals["first_s"] + CUSHION_S) / 600)
    rows = lightgbm.Dataset(_matrix(arrivals), missed, weight=importance)
    return lightgbm.train(_SETTINGS | {"seed": seed}, rows, _TREES)


def by_trees(trees: lightgbm.Booster, arrivals: pd.DataFrame) -> Floats:
    return np.asarray(trees.predict(_matrix(arrivals), num_threads=1))


def _matrix(arrivals: pd.DataFrame) -> Floats:
    return arrivals[FEATURES].to_numpy(np.float32)
