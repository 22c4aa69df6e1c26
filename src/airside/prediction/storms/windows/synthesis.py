"""Synthetic windows: whole segments of flight, each with weather that fits it.

A sampler makes rows, so each real window becomes one: the principal components of its path and of its weather.
A new row borrows the place and the real echo tops of the nearest real window, and moves that window's path to its own.
"""

import gc
import json
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy.spatial.distance import cdist
from sklearn.decomposition import PCA
from sklearn.metrics import pairwise_distances_argmin_min

from airside.arrays import Floats, Ints
from airside.prediction.ensemble.features import usual_size
from airside.prediction.moments import LAGS_S
from airside.prediction.motion import unexplained
from airside.prediction.storms.settings import SamplerName
from airside.prediction.storms.windows.drawing import FUTURE_S, Windows
from airside.prediction.storms.windows.kinds import FEWEST_OF_A_KIND, weather_kinds
from airside.prediction.storms.windows.limits import Limits
from airside.sampling import Ctgan, Smote

_PATH_COMPONENTS, _WEATHER_COMPONENTS = 8, 4
_MOST_ROWS_COMPARED = 2000
# A row may lie as far from any real window as this share of real windows lie from those of other flights.
_AS_FAR_AS = 0.95
_SPARE = 1.5
# Half the usual, since severe windows are few.
CTGAN_BATCH = 250


@dataclass(frozen=True)
class Synthetic:
    windows: Windows | None = None
    donor: Ints = field(default_factory=lambda: np.empty(0, int))  # the real window that each borrows from
    counts: dict[str, int] = field(default_factory=dict)  # made, and of those unflyable or else unmatched

    def save(self, folder: Path) -> None:
        if self.windows:
            self.windows.write(folder / "windows.npz")
        facts = {"donor": self.donor.tolist(), "counts": self.counts}
        (folder / "synthetic.json").write_text(json.dumps(facts), encoding="utf-8")

    @classmethod
    def load(cls, folder: Path) -> Self:
        facts = json.loads((folder / "synthetic.json").read_bytes())
        windows = Windows.read(folder / "windows.npz") if facts["donor"] else None
        return cls(windows, np.array(facts["donor"], int), facts["counts"])


def repeat(real: Windows, wanted: int, seed: int) -> Synthetic:
    """The plain control: copies, of each window once before any is copied again."""
    donor = np.resize(np.random.default_rng(seed).permutation(len(real)), wanted)
    return Synthetic(real.take(donor), donor)


def synthesise(
    real: Windows, weather: Floats, limits: Limits, wanted: int, sampler: SamplerName, epochs: int, seed: int
) -> Synthetic:
    """Up to `wanted` windows like these. `weather` has features of each one's cube, whose kind is the condition."""
    whole = np.flatnonzero(np.isfinite(real.at(FUTURE_S[-1:])).all(axis=(1, 2)))
    if len(whole) < FEWEST_OF_A_KIND or len(set(real.flight_id[whole])) < 2 or wanted < 1:
        return Synthetic(counts={"made": 0, "unflyable": 0, "unmatched": 0})
    real, size = real.take(whole), usual_size(np.abs(real.elapsed_s[whole]))
    departure = np.nan_to_num(unexplained(real.moments.start, real.path, -real.elapsed_s) / size)
    path_code, components = _coded(departure, _PATH_COMPONENTS)
    weather_code, _ = _coded(weather[whole], _WEATHER_COMPONENTS)
    rows, kinds = np.hstack([path_code, weather_code]), weather_kinds(weather_code, seed)

    totals = np.ceil(pd.Series(kinds).value_counts() * (1 + _SPARE * wanted / len(kinds))).astype(int).to_dict()
    made = _sampler_named(sampler, totals, epochs, seed).fit_resample(rows, kinds)[0][len(rows) :]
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


def _sampler_named(name: SamplerName, totals: dict[int, int], epochs: int, seed: int) -> Any:
    if name == "smote":
        return Smote(sampling_strategy=totals, random_state=seed)
    return Ctgan(sampling_strategy=totals, epochs=epochs, batch_size=CTGAN_BATCH, random_state=seed)


def _coded(values: Floats, count: int) -> tuple[Floats, Floats]:
    """A code of total variance 1 for each row, and the components that turn a change of code into one of values."""
    flat = values.reshape(len(values), -1).astype(float)
    with np.errstate(invalid="ignore"):  # where nothing varies, the share explained is 0 / 0
        pca = PCA(min(count, flat.shape[1]), svd_solver="covariance_eigh").fit(flat)
    spread = np.sqrt(pca.explained_variance_.sum()) or 1.0
    return pca.transform(flat) / spread, pca.components_ * spread


def _usual_distance(rows: Floats, flight_id: np.ndarray) -> float:
    flight, some = pd.factorize(flight_id)[0], slice(None, None, len(rows) // _MOST_ROWS_COMPARED + 1)
    distances = np.where(flight[some, None] == flight, np.inf, cdist(rows[some], rows))
    return float(np.quantile(distances.min(axis=1), _AS_FAR_AS))
