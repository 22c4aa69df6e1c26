"""The paper's support and relevance vector machines, and the searches for the latter's kernel."""

import time
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.svm import SVC

from airside.arrays import Bools, Floats
from airside.conflict.paper.samples import FEATURES, arrays_of
from airside.conflict.rvm.classifier import RelevanceVectorClassifier
from airside.conflict.settings import Search
from airside.learning.search import SearchMethod, Span, search
from airside.learning.splits import TRAIN, VALIDATION
from airside.storage.models import pack_arrays, read_model, unpack_arrays, write_model

FORMAT_VERSION = 1
# The kernel has a gamma for each kind of feature, since the zone is a thin slice of the range of heights.
_KIND = {
    "x_m": "position",
    "y_m": "position",
    "z_m": "height",
    "vx_mps": "velocity",
    "vy_mps": "velocity",
    "vz_mps": "climb",
    "look_ahead_s": "look_ahead",
}
SPACE = {kind: Span(0.1, 1000.0, log=True) for kind in _KIND.values()} | {"look_ahead": Span(0.01, 10.0, log=True)}
# A search fits each kernel roughly.
_ROUGHLY = {"candidates": 300, "max_iter": 25}
_ROWS_A_BATCH = 512


@dataclass(frozen=True)
class PaperMachine:
    """A fitted machine as arrays, which reads normalised samples. It has none if its step was left out."""

    arrays: dict[str, Any]

    @property
    def vectors(self) -> int:
        return len(self.arrays["support_vectors" if "support_vectors" in self.arrays else "relevance_vectors_"])

    def decision_function(self, X: Floats) -> Floats:
        """Positive for a conflict."""
        if "support_vectors" not in self.arrays:
            return RelevanceVectorClassifier.from_arrays(self.arrays).decision_function(X)
        vectors, weights, gamma = self.arrays["support_vectors"], self.arrays["weights"], float(self.arrays["gamma"])
        batches = np.array_split(X, len(X) // _ROWS_A_BATCH + 1)
        return np.concatenate([rbf_kernel(each, vectors, gamma) @ weights for each in batches]) + self.arrays["offset"]

    def predict(self, X: Floats) -> Bools:
        return self.decision_function(X) > 0

    def save(self, folder: Path) -> None:
        facts = {"vectors": self.vectors if self.arrays else 0}
        write_model(folder, FORMAT_VERSION, facts, {"machine.npz": pack_arrays(self.arrays)})

    @classmethod
    def load(cls, folder: str | Path) -> Self:
        _, files = read_model(Path(folder), FORMAT_VERSION, ("conflict.paper", "machine.npz"))
        return cls(unpack_arrays(files["machine.npz"]))


def train_svm(normalised: pd.DataFrame) -> PaperMachine:
    if normalised.empty:
        return PaperMachine({})
    X, y = arrays_of(normalised[normalised["split"] == TRAIN])
    gamma = 1 / (len(FEATURES) * X.var())  # scikit-learn's "scale", as the untuned RVM has
    svm = SVC(gamma=gamma).fit(X, y)
    return PaperMachine(
        {
            "support_vectors": svm.support_vectors_,
            "weights": svm.dual_coef_[0],
            "offset": svm.intercept_,
            "gamma": gamma,
        }
    )


def train_rvm(
    normalised: pd.DataFrame, seed: int, trials: pd.DataFrame | None = None, kernel: str = "rbf"
) -> PaperMachine:
    """Untuned, or with the best kernel among the `trials` of searches."""
    if normalised.empty or (trials is not None and trials.empty):
        return PaperMachine({})
    gamma = "scale" if trials is None else _gammas(trials.iloc[trials["loss"].argmin()].to_dict())
    machine = RelevanceVectorClassifier(kernel, gamma, random_state=seed)
    machine.fit(*arrays_of(normalised[normalised["split"] == TRAIN]))
    return PaperMachine({name: np.asarray(value) for name, value in machine.to_arrays().items()})


def no_trials() -> pd.DataFrame:
    return pd.DataFrame(columns=["trial", "generation", *SPACE, "loss", "best_loss", "search_s"], dtype=float)


def search_kernel(normalised: pd.DataFrame, method: SearchMethod, budget: Search, seed: int) -> pd.DataFrame:
    """A row for each kernel tried. Its `loss` is the error rate on the balanced validation samples.

    `search_s` is the processor time of the whole search.
    """
    training = arrays_of(normalised[normalised["split"] == TRAIN].head(budget.samples))
    X, y = arrays_of(normalised[(normalised["split"] == VALIDATION) & normalised["balanced"]])

    def error_rate(gammas: dict[str, float]) -> float:
        machine = RelevanceVectorClassifier(gamma=_gammas(gammas), random_state=seed).set_params(**_ROUGHLY)
        return float(np.mean(machine.fit(*training).predict(X) != y))

    started = time.process_time()
    found = search(error_rate, SPACE, method, budget.population, budget.generations, seed)
    return found.history().assign(search_s=time.process_time() - started)


def _gammas(by_kind: Mapping[Any, float]) -> Floats:
    return np.array([by_kind[_KIND[name]] for name in FEATURES])
