"""Bounds that follow the predictor's own record: in a wilder hour or airspace they widen, until they hold again."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial

import numba
import numpy as np
import pandas as pd

from airside.arrays import Floats, Ints
from airside.flights.frames import unix_seconds
from airside.learning.intervals import COVERAGE
from airside.prediction.motion import ALONG_TRACK, HORIZONTAL
from airside.prediction.predictor import LEAST_BOUNDS

# The columns of rows that hold their bounds, in the order of the misses. `bound_kind` is empty for bounds that stay.
BOUNDS, KIND = ["radius_m", "half_height_ft", "along_track_m", "cross_track_m"], "bound_kind"
_PERIOD_S, _NEVER_S = 300.0, 1e18
# What a bound may be multiplied by. A miss is counted at the two nearest.
_FACTORS = np.geomspace(1 / 16, 16, 65)
_BINS = len(_FACTORS) + 2
# In outcomes: how many it takes to change a bound, what the bounds of training are worth, and how many are remembered.
_FEWEST, _TRAINING_WORTH, _REMEMBERED = 50, 100, 2000
# The share of outcomes that the bounds of training expect up to each factor, by Laplace's distribution.
_EXPECTED = 1 - (1 - COVERAGE) ** _FACTORS


@dataclass(frozen=True)
class Factors:
    """By kind: periods, and what multiplies a bound before the first and after each, as (period, horizon, bound)."""

    horizons_s: Floats
    by_kind: dict[str, tuple[Ints, Floats]]

    def rescaled(self, rows: pd.DataFrame) -> pd.DataFrame:
        """Rows with an `issued_at` and a `horizon_s`, their `BOUNDS` set by the periods that were over by then."""
        bounds, period = rows[BOUNDS].to_numpy(float, copy=True), unix_seconds(rows["issued_at"]) // _PERIOD_S
        horizon = np.searchsorted(self.horizons_s, rows["horizon_s"])
        for kind, its in rows.groupby(KIND, observed=True).indices.items():
            if kind in self.by_kind:
                periods, factors = self.by_kind[kind]
                bounds[its] *= factors[np.searchsorted(periods, period[its]), horizon[its]]
        bounds[:, :ALONG_TRACK] = np.maximum(bounds[:, :ALONG_TRACK], LEAST_BOUNDS)
        bounds[:, ALONG_TRACK:] = np.minimum(bounds[:, ALONG_TRACK:], bounds[:, [HORIZONTAL]])
        return rows.drop(columns=KIND).assign(**dict(zip(BOUNDS, bounds.T, strict=True)))


def counted(kinds: pd.Categorical, known_s: Floats, horizon: Ints, multiples: Floats) -> pd.DataFrame:
    """Misses as a `TrackRecord` notes them. `multiples` of the bounds are (miss, bound), and NaN where unknown."""
    miss, bound = np.nonzero(np.isfinite(multiples))
    # Half a step is added, so that the counts up to a factor are those of the misses within it.
    steps = np.log(multiples[miss, bound].clip(1e-9) / _FACTORS[0]) / np.log(_FACTORS[1] / _FACTORS[0])
    place = (steps + 0.5).clip(0, len(_FACTORS))
    cell = (horizon[miss] * len(BOUNDS) + bound) * _BINS + place.astype(int)
    cells = cell.max(initial=0) + 2
    groups, group = np.unique(
        (known_s // _PERIOD_S).astype(int) * len(kinds.categories) + kinds.codes, return_inverse=True
    )
    at = group[miss] * cells + cell
    counts = np.bincount(np.r_[at, at + 1], np.r_[1 - place % 1, place % 1])
    group, cell = np.divmod(used := np.flatnonzero(counts), cells)
    period, kind = np.divmod(groups[group], max(len(kinds.categories), 1))
    return pd.DataFrame(
        {"kind": kinds.from_codes(kind, kinds.categories), "period": period, "cell": cell, "count": counts[used]}
    )


class TrackRecord:
    """Misses as multiples of their bounds, counted by kind of case and by the period in which they became known.

    Counts add up in any order, so the factors do not depend on partitions.
    """

    def __init__(self, horizons_s: Floats, state: Mapping[str, pd.DataFrame] | None = None) -> None:
        self._horizons_s = horizons_s
        shape = len(horizons_s) * len(BOUNDS), _BINS
        self._remembered: dict[str, Floats] = defaultdict(partial(np.zeros, shape))  # of the settled periods
        self._open: dict[str, Floats] = defaultdict(partial(np.zeros, (0, 3)))  # rows of period, cell and count
        if state:
            self._remembered |= {str(kind): its.to_numpy().reshape(shape) for kind, its in state["settled"].items()}
            self.note(state["open"])

    def note(self, misses: pd.DataFrame) -> None:
        """Take a table that was `counted`."""
        counts = misses[["period", "cell", "count"]].to_numpy(float)
        for kind, its in misses.groupby("kind", observed=True).indices.items():
            rows = np.vstack([self._open[str(kind)], counts[its]])
            self._open[str(kind)] = rows[np.argsort(rows[:, 0], kind="stable")]

    def settle(self, until_s: float) -> None:
        """Every miss that was known before this time has been noted, and no earlier bound will be asked for."""
        for kind, rows in self._open.items():
            end = np.searchsorted(rows[:, 0], until_s // _PERIOD_S)
            self._remembered[kind], self._open[kind] = _folded(self._remembered[kind], rows[:end])[0], rows[end:]

    def factors(self, first_s: float = 0.0, last_s: float = _NEVER_S) -> Factors:
        """For the bounds that are issued between these times."""
        by_kind = {}
        for kind in sorted({*self._open, *self._remembered}):
            rows = self._open[kind][: np.searchsorted(self._open[kind][:, 0], last_s // _PERIOD_S)]
            periods, factors = np.unique(rows[:, 0]), _folded(self._remembered[kind], rows)[1]
            first = np.searchsorted(periods, first_s // _PERIOD_S)
            if (factors[first:] != 1).any():
                by_kind[kind] = (
                    periods[first:].astype(int),
                    factors[first:].reshape(-1, len(self._horizons_s), len(BOUNDS)),
                )
        return Factors(self._horizons_s, by_kind)

    def rescaled(self, rows: pd.DataFrame) -> pd.DataFrame:
        return self.factors().rescaled(rows)

    def state(self) -> dict[str, pd.DataFrame]:
        rows = pd.DataFrame(np.vstack([np.zeros((0, 3)), *self._open.values()]), columns=["period", "cell", "count"])
        kinds = pd.array(np.repeat(np.array(list(self._open), str), list(map(len, self._open.values()))), "string")
        settled = pd.DataFrame({kind: counts.ravel() for kind, counts in self._remembered.items()})
        return {"settled": settled, "open": rows.assign(kind=kinds)}


@numba.njit(cache=True, nogil=True)
def _folded(before: Floats, rows: Floats) -> tuple[Floats, Floats]:
    """What is remembered after these periods' counts, and the factors before the first period and after each."""
    ends = np.flatnonzero(np.diff(np.append(rows[:, 0], np.inf))) + 1
    remembered, counts = before.copy(), np.zeros(before.shape)
    factors, first = np.ones((len(ends) + 1, len(before))), 0
    for period in range(len(factors)):
        counts[:] = 0.0
        for row in range(first, ends[period - 1] if period else 0):
            counts[int(rows[row, 1]) // _BINS, int(rows[row, 1]) % _BINS] += rows[row, 2]
            first = row + 1
        for bound in range(len(before)):
            fading = np.exp(-counts[bound].sum() / _REMEMBERED)
            for each in range(_BINS):
                remembered[bound, each] = remembered[bound, each] * fading + counts[bound, each]
            factors[period, bound] = _holding_factor(remembered[bound])
    return remembered, factors


@numba.njit(cache=True, nogil=True)
def _holding_factor(counts: Floats) -> float:
    outcomes, within, earlier_share = counts.sum(), 0.0, 0.0
    if outcomes < _FEWEST:
        return 1.0
    for at, factor in enumerate(_FACTORS):
        within += counts[at]
        share = (within + _TRAINING_WORTH * _EXPECTED[at]) / (outcomes + _TRAINING_WORTH)
        if share >= COVERAGE:
            return factor - (factor - _FACTORS[max(at - 1, 0)]) * (share - COVERAGE) / (share - earlier_share)
        earlier_share = share
    return _FACTORS[-1]
