"""Let the functions on flights take and return traffic's `Traffic` or `Flight` as well as DataFrames."""

from collections.abc import Callable
from functools import wraps
from typing import Any, Concatenate, ParamSpec

import numpy as np
import pandas as pd

from airside.arrays import Floats, as_durations

Arguments = ParamSpec("Arguments")


def like_its_input(
    function: Callable[Concatenate[pd.DataFrame, Arguments], pd.DataFrame],
) -> Callable[Concatenate[Any, Arguments], Any]:
    @wraps(function)
    def wrapped(flights: Any, /, *args: Arguments.args, **kwargs: Arguments.kwargs) -> Any:
        if isinstance(flights, pd.DataFrame):
            return function(flights, *args, **kwargs)
        result = function(flights.data, *args, **kwargs)
        return type(flights)(result.astype(dict.fromkeys(result.select_dtypes("category"), object)))

    return wrapped


def unix_seconds(times: pd.Series) -> Floats:
    """Times with no zone are UTC. They are kept to the millisecond, which a float holds exactly enough."""
    stamps = times if times.dtype.kind == "M" else pd.to_datetime(times, utc=True, cache=False)
    milliseconds = stamps.to_numpy("datetime64[ms]")
    return np.where(np.isnat(milliseconds), np.nan, milliseconds.astype(np.int64) / 1000)


def as_times(seconds: Floats) -> pd.DatetimeIndex:
    return pd.DatetimeIndex(as_durations(seconds).view("datetime64[ns]"), tz="UTC")
