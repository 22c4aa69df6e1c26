"""Whether weather is like any that a model was trained on."""

import numpy as np
import pandas as pd
from scipy.spatial import KDTree

from airside.arrays import Bools, Floats
from airside.weather.metar import FEATURES, FLAGS

_NEIGHBOURS = 5
# Where most of an airport's month is strange, so is its climate: its ordinary days would read as bad weather too.
_FEWEST_PERIODS = 6


def climate_of(weather: Floats) -> Floats:
    """Each kind of weather that was seen, repeated as often as it was, up to the number of neighbours."""
    kinds, counts = np.unique(weather[np.isfinite(weather).all(axis=1)], axis=0, return_counts=True)
    return np.repeat(kinds, counts.clip(max=_NEIGHBOURS), axis=0)


def is_unlike(weather: Floats, months: list[pd.Series], climate: Floats, beyond: float) -> Bools:
    """For rows of complete weather. `months` are the keys of each row's airport and month, which may be empty."""
    is_far = KDTree(_in_steps(climate)).query(_in_steps(weather), k=[_NEIGHBOURS])[0][:, 0] > beyond
    by_month = pd.Series(is_far, months[0].index).groupby(months)
    is_strange = (by_month.transform("mean") > 0.5) & (by_month.transform("size") >= _FEWEST_PERIODS)
    return is_far | is_strange.to_numpy(bool)


def _in_steps(weather: Floats) -> Floats:
    """Scaled so that one is a difference which a pilot would notice."""
    column = dict(zip(FEATURES, weather.T, strict=True))
    return np.column_stack(
        [
            column["speed"] / 3,
            column["gust"] / 6,
            np.log(column["visibility"].clip(50)) / 0.5,
            np.log(column["ceiling"].clip(30)) / 0.8,
            column["cover"] / 4,
            *(1.5 * column[flag] for flag in FLAGS),
        ]
    )
