"""Synthetic windows: whole segments of flight, each with weather that fits it.

A sampler makes rows, so each real window becomes one: the principal components of its path and of its weather.
A new row borrows the place and the real echo tops of the nearest real window, and moves that window's path to its own.
"""

import gc
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from scipy.spatial.distance import cdist
from sklearn.decomposition import PCA
from sklearn.metrics import pairwise_distances_argmin_min

from airside import sampling
from airside.arrays import Floats, Ints
from airside.prediction.ensemble.features import usual_size
from airside.prediction.moments import LAGS_S
from airside.prediction.motion import unexplained
from airside.prediction.storms.features import BEARINGS_DEG, ways_ahead
from airside.prediction.storms.settings import SamplerName
from airside.prediction.storms.windows.drawing import FUTURE_S, Windows
from airside.prediction.storms.windows.limits import Limits

_PATH_COMPONENTS, _WEATHER_COMPONENTS = 8, 4
_FEWEST_ROWS = 20
_MOST_ROWS_COMPARED = 2000
# A row may lie as far from any real window as this share of real windows lie from those of other flights.
_AS_FAR_AS = 0.95
_SPARE = 1.5
# Half the usual, since severe windows are few.
_CTGAN_BATCH = 250


@dataclass(frozen=True)
class Synthetic:
    windows: Windows
    donor: Ints  # the real window that each borrows from
    counts: dict[str, int]  # made, and of those unflyable or else unmatched


def sampler_named(name: SamplerName, totals: dict[Any, int], epochs: int, seed: int) -> Any:
    if name == "smote":
        return sampling.Smote(sampling_strategy=totals, random_state=seed)
    return sampling.Ctgan(sampling_strategy=totals, epochs=epochs, batch_size=_CTGAN_BATCH, random_state=seed)


def synthesise(
    real: Windows, limits: Limits, layer_ft: float, wanted: int, sampler: SamplerName, epochs: int, seed: int
) -> Synthetic:
    """Up to `wanted` windows like these. The sampler's condition is the side on which the storms lie."""
    ways = ways_ahead(real.views_ft, real.moments.numbers[:, 2], layer_ft)
    side = pd.Series(np.sign(ways.sum(axis=2) @ BEARINGS_DEG).astype(int))[np.isfinite(real.at(FUTURE_S[-1:])[:, 0, 0])]
    side = side[side.map(side.value_counts()) >= _FEWEST_ROWS]
    whole = side.index.to_numpy()
    if len(set(real.flight_id[whole])) < 2 or wanted < 1:
        return Synthetic(real.take(whole[:0]), whole[:0], {"made": 0, "unflyable": 0, "unmatched": 0})
    real, size = real.take(whole), usual_size(np.abs(real.elapsed_s[whole]))
    departure = np.nan_to_num(unexplained(real.moments.start, real.path, -real.elapsed_s) / size)
    path_code, components = _coded(departure, _PATH_COMPONENTS)
    rows = np.hstack([path_code, _coded(ways[whole], _WEATHER_COMPONENTS)[0]])

    totals = np.ceil(side.value_counts() * (1 + _SPARE * wanted / len(side))).astype(int).to_dict()
    made = sampler_named(sampler, totals, epochs, seed).fit_resample(rows, side.to_numpy())[0][len(rows) :]
    gc.collect()  # a fitted network and its compiled graphs hold each other, and much memory
    made = np.random.default_rng(seed).permutation(made)
    donor, distance = pairwise_distances_argmin_min(made, rows)
    shift = (made[:, :_PATH_COMPONENTS] - path_code[donor]) @ components
    windows = real.take(donor)
    windows = replace(windows, path=windows.path + shift.reshape(windows.path.shape) * size[donor])
    is_flyable, is_matched = limits.allow(windows), distance <= _usual_distance(rows, real.flight_id)
    kept = np.flatnonzero(is_flyable & is_matched)[:wanted]
    windows = replace(windows, moments=replace(windows.moments, past=windows.at(-LAGS_S))).take(kept)
    counts = {
        "made": len(made),
        "unflyable": int((~is_flyable).sum()),
        "unmatched": int((is_flyable & ~is_matched).sum()),
    }
    return Synthetic(windows, whole[donor[kept]], counts)


def _coded(values: Floats, count: int) -> tuple[Floats, Floats]:
    """A code of total variance 1 for each row, and the components that turn a change of code into one of values."""
    flat = values.reshape(len(values), -1).astype(float)
    with np.errstate(invalid="ignore"):  # where nothing varies, the share explained is 0 / 0
        pca = PCA(count, svd_solver="covariance_eigh").fit(flat)
    spread = np.sqrt(pca.explained_variance_.sum()) or 1.0
    return pca.transform(flat) / spread, pca.components_ * spread


def _usual_distance(rows: Floats, flight_id: np.ndarray) -> float:
    flight, some = pd.factorize(flight_id)[0], slice(None, None, len(rows) // _MOST_ROWS_COMPARED + 1)
    distances = np.where(flight[some, None] == flight, np.inf, cdist(rows[some], rows))
    return float(np.quantile(distances.min(axis=1), _AS_FAR_AS))
