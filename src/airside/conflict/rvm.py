"""A relevance vector machine for classification, with scikit-learn's interface."""

from typing import Any, Self

import numpy as np
from scipy.special import expit, log_expit, softmax
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import check_random_state
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from airside.arrays import Floats, Ints
from airside.conflict.sparse_bayes import fit_sparse_logistic

KERNELS = ("rbf", "linear", "poly", "hybrid")
# The kernel matrix is held whole. For very many rows there are fewer candidates, down to the least.
_MOST_CELLS, _LEAST_CANDIDATES = 80_000_000, 200
_CELLS_A_BATCH = 2**16


class RelevanceVectorClassifier(ClassifierMixin, BaseEstimator):
    """Sparse Bayesian logistic regression on kernel functions (Tipping 2001). More classes go one against the rest.

    Features are centred first. `gamma` is a number, "scale", "auto", or a number for each feature.
    The `hybrid` kernel is `mix` of rbf and the rest of poly.
    The relevance vectors are chosen among `candidates` rows, so time and memory are linear in the rows.
    """

    def __init__(
        self,
        kernel: str = "rbf",
        gamma: Any = "scale",
        degree: int = 3,
        coef0: float = 1.0,
        mix: float = 0.8,
        candidates: int = 1000,
        max_iter: int = 60,
        tol: float = 0.02,
        random_state: Any = 0,
    ) -> None:
        self.kernel = kernel
        self.gamma = gamma
        self.degree = degree
        self.coef0 = coef0
        self.mix = mix
        self.candidates = candidates
        self.max_iter = max_iter
        self.tol = tol
        self.random_state = random_state

    def fit(self, X: Any, y: Any) -> Self:
        X, y = validate_data(self, X, y, dtype=np.float64)
        check_classification_targets(y)
        self.classes_, labels = np.unique(y, return_inverse=True)
        if len(self.classes_) < 2:
            raise ValueError("A classifier needs two classes or more, but y has only one class.")
        if self.kernel not in KERNELS or not 0 <= self.mix <= 1 or self.candidates < 1:
            raise ValueError(f"kernel must be one of {KERNELS}, mix from 0 to 1, and candidates at least 1.")
        self.mean_ = X.mean(axis=0)
        self.gamma_ = self._gamma(X - self.mean_)
        rows = self._candidate_rows(labels)
        design = np.ones((len(X), len(rows) + 1))
        for batch in _batches(len(X), len(rows)):
            design[batch, 1:] = self._kernel(X[batch], X[rows])
        targets = [1] if len(self.classes_) == 2 else range(len(self.classes_))
        fits = [fit_sparse_logistic(design, labels == each, self.max_iter, self.tol) for each in targets]
        weights = np.array([weights for weights, _ in fits])
        used = weights[:, 1:].any(axis=0)
        self.n_iter_ = max(rounds for _, rounds in fits)
        self.relevance_, self.relevance_vectors_ = rows[used], X[rows[used]]
        self.dual_coef_, self.intercept_ = weights[:, 1:][:, used], weights[:, 0]
        return self

    def decision_function(self, X: Any) -> Floats:
        """The log odds of the second class, or of each class against the rest."""
        check_is_fitted(self)
        X = validate_data(self, X, dtype=np.float64, reset=False)
        scores = np.tile(self.intercept_, (len(X), 1))
        for batch in _batches(len(X), len(self.relevance_vectors_)):
            scores[batch] += self._kernel(X[batch], self.relevance_vectors_) @ self.dual_coef_.T
        return scores[:, 0] if len(self.classes_) == 2 else scores

    def predict_proba(self, X: Any) -> Floats:
        scores = self.decision_function(X)
        return expit(np.c_[-scores, scores]) if scores.ndim == 1 else softmax(log_expit(scores), axis=1)

    def predict(self, X: Any) -> np.ndarray:
        scores = self.decision_function(X)
        return self.classes_[(scores > 0).astype(int) if scores.ndim == 1 else scores.argmax(axis=1)]

    def _gamma(self, X: Floats) -> Floats:
        named = {"scale": 1 / (X.shape[1] * (X.var() or 1.0)), "auto": 1 / X.shape[1]}
        gamma = np.asarray(named.get(self.gamma, -1.0) if isinstance(self.gamma, str) else self.gamma, float)
        if gamma.shape not in {(), X.shape[1:]} or not (gamma > 0).all():
            raise ValueError(
                f"gamma must be 'scale', 'auto', or positive: one number or {X.shape[1]}. Not {self.gamma!r}."
            )
        return gamma

    def _candidate_rows(self, labels: Ints) -> Ints:
        """As many of each class as there can be, since a rare class needs its own."""
        count = min(self.candidates, max(_MOST_CELLS // len(labels), _LEAST_CANDIDATES))
        order = check_random_state(self.random_state).permutation(len(labels))
        turn = np.zeros(len(labels), int)
        for label in range(labels.max() + 1):
            its = order[labels[order] == label]
            turn[its] = np.arange(len(its))
        return np.sort(np.argsort(turn, kind="stable")[:count])

    def _kernel(self, X: Floats, centres: Floats) -> Floats:
        # Far from the origin, kernels lose their digits, and their columns all look like the intercept.
        X, centres = X - self.mean_, centres - self.mean_
        if self.kernel == "linear":
            return X @ centres.T
        X, centres = X * np.sqrt(self.gamma_), centres * np.sqrt(self.gamma_)
        products = X @ centres.T
        if self.kernel == "poly":
            return (products + self.coef0) ** self.degree
        gaussian = np.exp(2 * products - (X * X).sum(axis=1)[:, None] - (centres * centres).sum(axis=1))
        if self.kernel == "rbf":
            return gaussian
        # Each side is scaled to one on the diagonal, or the polynomial would swamp the Gaussian.
        norms = [np.sqrt(np.abs((each * each).sum(axis=1) + self.coef0)).clip(1e-12) for each in (X, centres)]
        return self.mix * gaussian + (1 - self.mix) * ((products + self.coef0) / np.outer(*norms)) ** self.degree


def _batches(rows: int, columns: int) -> list[slice]:
    """Small enough to stay in the processor's cache."""
    size = _CELLS_A_BATCH // max(columns, 1) + 1
    return [slice(first, first + size) for first in range(0, rows, size)]
