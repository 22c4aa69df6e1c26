"""How like real rows the new ones are, and whether they are so like the training rows as to be copies."""

from typing import Any

import numpy as np
import pandas as pd
from scipy.ndimage import gaussian_filter1d
from sklearn.neighbors import NearestNeighbors

from airside.arrays import Floats
from airside.learning.splits import TEST, TRAIN, VALIDATION
from airside.sampling.columns.coding import TableCoder
from airside.sampling.quality import med, mmd
from airside.sampling.tables.plan import Plan

QUANTILES = (0.05, 0.25, 0.5, 0.75, 0.95)
_MOST_ROWS = 2000
_SAME = 1e-5  # standard deviations
_MOST_PANELS = 12
_MOST_LEVELS_DRAWN = 8
_BINS = 80
_SMOOTHING_BINS = 2


class Inspector:
    """Measures new rows class by class, as points of `TableCoder`. Identifiers take no part."""

    def __init__(self, plan: Plan) -> None:
        self._training, self._held_out = plan.part(TRAIN), plan.part(VALIDATION, TEST)
        self._coder = TableCoder(self._training[0])
        self.kinds = dict(zip(self._training[0], self._coder.kinds, strict=True))

    def _points(self, rows: tuple[pd.DataFrame, pd.Series], name: str, most: int | None = _MOST_ROWS) -> Floats:
        features = rows[0][rows[1] == name]
        return self._coder.points(features.sample(frac=1, random_state=0)[:most])

    def measure(self, made: tuple[pd.DataFrame, pd.Series]) -> list[dict[str, Any]]:
        """For each class. MMD and MED are against its held-out rows or, where it has none, its training rows."""
        measures = []
        for name in made[1].unique():
            new, held_out = self._points(made, name), self._points(self._held_out, name)
            training = self._points(self._training, name, None)
            nearest = NearestNeighbors(n_neighbors=1).fit(training)
            distances = nearest.kneighbors(new)[0]
            real = held_out if len(held_out) else training
            # Real rows that the sampler never saw show how near a row may fairly come.
            fair = nearest.kneighbors(held_out if len(held_out) else None)[0] if len(real) > 1 else np.zeros(1)
            measures.append(
                {
                    "class": name,
                    "held_out": len(held_out) > 0,
                    "mmd": mmd(real, new, standardise=False),
                    "med": med(real, new),
                    "copies": float(np.mean(distances < _SAME)),
                    "nearness": float(np.median(distances) / np.median(fair)) if np.median(fair) > _SAME else np.nan,
                    "distances": np.quantile(distances, QUANTILES).tolist(),
                    "real_distances": np.quantile(fair, QUANTILES).tolist(),
                }
            )
        return measures

    def densities(self, name: str, made: tuple[pd.DataFrame, pd.Series] | None = None) -> list[dict[str, Any]]:
        """A curve or a set of bars for each of the first columns, in one class of the new or the training rows."""
        real = self._training[0][self._training[1] == name]
        rows = real if made is None else made[0][made[1] == name]
        panels = []
        for column in [column for column, kind in self.kinds.items() if kind not in {"identifier", "constant"}]:
            if self.kinds[column] == "category":
                shares = level_shares(real[column], rows[column])
                panels.append({"column": column, "levels": shares.index.tolist(), "y": shares.tolist()})
            elif real[column].nunique() > 1:
                panels.append({"column": column, **density(real[column], rows[column], self.kinds[column] == "time")})
        return panels[:_MOST_PANELS]


def as_text(column: pd.Series) -> pd.Series:
    return column.astype(str).where(column.notna(), "(empty)")


def level_shares(real: pd.Series, shown: pd.Series) -> pd.Series:
    """The share of the rows shown that have each of the commonest real values."""
    levels = as_text(real).value_counts().index[:_MOST_LEVELS_DRAWN]
    return as_text(shown).value_counts(normalize=True).reindex(levels, fill_value=0)


def as_numbers(column: pd.Series, real: pd.Series, is_time: bool) -> pd.Series:
    """The known values. Times are hours from the first real one."""
    known = column.dropna()
    return (pd.to_timedelta(known - real.dropna().min()).dt.total_seconds() / 3600 if is_time else known).astype(float)


def density(real: pd.Series, shown: pd.Series, is_time: bool) -> dict[str, Any]:
    """A kernel density, over all but the far tails of the real values."""
    real_values, values = (as_numbers(column, real, is_time) for column in (real, shown))
    low, high = real_values.quantile([0.005, 0.995])
    margin = 0.1 * ((high - low) or real_values.std())
    counts, edges = np.histogram(values, _BINS, (low - margin, high + margin))
    smooth = gaussian_filter1d(counts / max(len(values), 1) / np.diff(edges), _SMOOTHING_BINS)
    return {"is_time": is_time, "x": ((edges[1:] + edges[:-1]) / 2).tolist(), "y": smooth.tolist()}
