"""Bounds that follow the predictor's own record: in a wilder hour or airspace they widen, until they hold again."""

from collections import defaultdict
from functools import cached_property

import numpy as np
import pandas as pd

from airside.arrays import Floats
from airside.flights.frames import unix_seconds
from airside.learning.intervals import COVERAGE
from airside.prediction.motion import ALONG_TRACK, HORIZONTAL
from airside.prediction.predictor import LEAST_BOUNDS

# The columns of rows that hold their bounds, in the order of the misses. `bound_kind` is empty for bounds that stay.
BOUNDS, KIND = ["radius_m", "half_height_ft", "along_track_m", "cross_track_m"], "bound_kind"
_PERIOD_S = 300.0
# What a bound may be multiplied by. A miss is counted at the two nearest.
_FACTORS = np.geomspace(0.25, 4, 33)
# In outcomes: how many it takes to change a bound, what the bounds of training are worth, and how many are remembered.
_FEWEST, _TRAINING_WORTH, _REMEMBERED = 100, 300, 2000
# The share of outcomes that the bounds of training expect up to each factor, by Laplace's distribution.
_EXPECTED = 1 - (1 - COVERAGE) ** _FACTORS


class TrackRecord:
    """Misses as multiples of their bounds, counted by kind of case and by the period in which they became known.

    Counts add up in any order, so the factors do not depend on partitions. Note all misses before asking for any.
    """

    def __init__(self, horizons_s: Floats) -> None:
        self._horizons_s = horizons_s
        self._counts: dict[str, dict[int, Floats]] = defaultdict(dict)

    def note(self, kind: str, known_s: Floats, multiples: Floats) -> None:
        """`known_s` is (moment, horizon). `multiples` is (moment, horizon, bound), NaN where unknown."""
        moment, horizon, bound = np.nonzero(np.isfinite(multiples))
        periods, period = np.unique(known_s[moment, horizon] // _PERIOD_S, return_inverse=True)
        # Half a step is added, so that the counts up to a factor are those of the misses within it.
        steps = np.log(multiples[moment, horizon, bound].clip(1e-9) / _FACTORS[0]) / np.log(_FACTORS[1] / _FACTORS[0])
        place = (steps + 0.5).clip(0, len(_FACTORS))
        counts, below = np.zeros((len(periods), *multiples.shape[1:], len(_FACTORS) + 2), np.float32), place.astype(int)
        np.add.at(counts, (period, horizon, bound, below), 1 - place % 1)
        np.add.at(counts, (period, horizon, bound, below + 1), place % 1)
        for number, its in zip(periods.astype(int).tolist(), counts, strict=True):
            self._counts[kind][number] = self._counts[kind].get(number, 0) + its

    def rescaled(self, rows: pd.DataFrame) -> pd.DataFrame:
        """Rows with an `issued_at` and a `horizon_s`, their `BOUNDS` set by the periods that were over by then."""
        bounds, period = rows[BOUNDS].to_numpy(float, copy=True), unix_seconds(rows["issued_at"]) // _PERIOD_S
        horizon = np.searchsorted(self._horizons_s, rows["horizon_s"])
        for kind, its in rows.groupby(KIND).indices.items():
            if kind in self._history:
                periods, factors = self._history[kind]
                bounds[its] *= factors[np.searchsorted(periods, period[its]), horizon[its]]
        bounds[:, :ALONG_TRACK] = np.maximum(bounds[:, :ALONG_TRACK], LEAST_BOUNDS)
        bounds[:, ALONG_TRACK:] = np.minimum(bounds[:, ALONG_TRACK:], bounds[:, [HORIZONTAL]])
        return rows.drop(columns=KIND).assign(**dict(zip(BOUNDS, bounds.T, strict=True)))

    @cached_property
    def _history(self) -> dict[str, tuple[Floats, Floats]]:
        """By kind: the periods, and the factors before the first and after each, as (period, horizon, bound)."""
        history: dict[str, tuple[Floats, Floats]] = {}
        for kind, by_period in self._counts.items():
            periods, remembered = sorted(by_period), np.zeros(1)
            factors: list[Floats] = [np.ones((len(self._horizons_s), len(BOUNDS)))]
            for counts in map(by_period.__getitem__, periods):
                remembered = remembered * np.exp(-counts.sum(axis=-1, keepdims=True) / _REMEMBERED) + counts
                factors.append(_holding_factors(remembered))
            history[kind] = np.array(periods), np.array(factors)
        return history


def _holding_factors(counts: Floats) -> Floats:
    outcomes = counts.sum(axis=-1, keepdims=True)
    within = (counts.cumsum(axis=-1)[..., : len(_FACTORS)] + _TRAINING_WORTH * _EXPECTED) / (outcomes + _TRAINING_WORTH)
    factors = np.apply_along_axis(lambda shares: np.interp(COVERAGE, shares, _FACTORS), -1, within)
    return np.where(outcomes[..., 0] >= _FEWEST, factors, 1.0)
