"""A relevance vector machine for classification, with scikit-learn's interface."""

from typing import Any, Self

import numpy as np
from scipy.special import expit, log_expit, softmax
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import check_random_state
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from airside.arrays import Bools, Floats, Ints
from airside.conflict.rvm.sparse_bayes import Fit, fit_sparse_logistic

KERNELS = ("rbf", "linear", "poly", "hybrid")
_ROWS_AT_ONCE = 12_000
_REFITS, _LEAST_SHARE = 3, 0.05
_CELLS_A_BATCH = 2**16


class RelevanceVectorClassifier(ClassifierMixin, BaseEstimator):
    """Sparse Bayesian logistic regression on kernel functions (Tipping 2001). More classes go one against the rest.

    Features are centred first. `gamma` is a number, "scale", "auto", or a number for each feature.
    The `hybrid` kernel is `mix` of rbf and the rest of poly.
    The relevance vectors are chosen among `candidates` rows.
    Beyond 12,000 rows it learns from weighted samples of the hard ones.

    Example:
        machine = RelevanceVectorClassifier(kernel="hybrid", gamma=1.0).fit(X, y)
        chances, vectors = machine.predict_proba(X), machine.relevance_vectors_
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
        targets = [1] if len(self.classes_) == 2 else range(len(self.classes_))
        fits = [self._fit_one(X, labels == each, X[rows]) for each in targets]
        weights = np.array([fit.weights for fit in fits])
        used = weights[:, 1:].any(axis=0)
        self.n_iter_ = max(fit.rounds for fit in fits)
        self.relevance_, self.relevance_vectors_ = rows[used], X[rows[used]]
        self.dual_coef_, self.intercept_ = weights[:, 1:][:, used], weights[:, 0]
        return self

    def decision_function(self, X: Any) -> Floats:
        """The log odds of the second class, or of each class against the rest."""
        check_is_fitted(self)
        X = validate_data(self, X, dtype=np.float64, reset=False)
        scores = self._weighted(X, self.relevance_vectors_, self.dual_coef_.T) + self.intercept_
        return scores[:, 0] if len(self.classes_) == 2 else scores

    def predict_proba(self, X: Any) -> Floats:
        scores = self.decision_function(X)
        return expit(np.c_[-scores, scores]) if scores.ndim == 1 else softmax(log_expit(scores), axis=1)

    def predict(self, X: Any) -> np.ndarray:
        scores = self.decision_function(X)
        return self.classes_[(scores > 0).astype(int) if scores.ndim == 1 else scores.argmax(axis=1)]

    def to_arrays(self) -> dict[str, Any]:
        """All that a fitted machine needs to answer, in a form that NumPy saves without pickling."""
        kernel = {name: getattr(self, name) for name in ("kernel", "degree", "coef0", "mix")}
        return kernel | {name: value for name, value in vars(self).items() if name.endswith("_")}

    @classmethod
    def from_arrays(cls, arrays: dict[str, np.ndarray]) -> Self:
        machine = cls()
        for name, value in arrays.items():
            setattr(machine, name, value[()])
        return machine

    def _fit_one(self, X: Floats, target: Bools, centres: Floats) -> Fit:
        """Of many rows, a sample serves: first of each class alike, then mostly those that the fit so far finds hard.

        Each row then counts for those that it was drawn in place of, as in local case-control sampling.
        """
        rng, is_large = check_random_state(self.random_state), len(X) > _ROWS_AT_ONCE
        importance, tried = 1 / np.bincount(target)[target.astype(int)], list[tuple[float, Fit]]()
        for _ in range(1 + _REFITS if is_large else 1):
            share = _shares(importance + _LEAST_SHARE * importance.mean()) if is_large else np.ones(len(X))
            drawn = rng.random_sample(len(X)) < share
            sample, design = X[drawn], np.ones((drawn.sum(), len(centres) + 1))
            for batch in _batches(len(sample), len(centres)):
                design[batch, 1:] = self._kernel(sample[batch], centres)
            if tried:
                start, counts, rounds = tried[-1][1], 1 / share[drawn], self.max_iter // (_REFITS + 1) + 1
            else:  # not of the hard rows, so it knows no more than its own size
                start, counts, rounds = None, drawn.mean() / share[drawn], self.max_iter
            fit = fit_sparse_logistic(design, target[drawn], counts, start, rounds, self.tol)
            used = np.flatnonzero(fit.weights[1:])
            odds_of_truth = (self._weighted(X, centres[used], fit.weights[1:][used]) + fit.weights[0]) * (
                2 * target - 1
            )
            importance = np.maximum(expit(-odds_of_truth), importance if tried else 0)
            tried.append((log_expit(odds_of_truth).sum(), fit))
        # A refit can go astray among the rows that its sample left out.
        return max(tried, key=lambda each: each[0])[1]

    def _weighted(self, X: Floats, centres: Floats, weights: Floats) -> Floats:
        return np.concatenate([self._kernel(X[batch], centres) @ weights for batch in _batches(len(X), len(centres))])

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
        order = check_random_state(self.random_state).permutation(len(labels))
        turn = np.zeros(len(labels), int)
        for label in range(labels.max() + 1):
            its = order[labels[order] == label]
            turn[its] = np.arange(len(its))
        return np.sort(np.argsort(turn, kind="stable")[: self.candidates])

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


def _shares(importance: Floats) -> Floats:
    """Chances in proportion to the importance, but at most one, that add up to about the size of a sample."""
    share = importance / importance.sum() * _ROWS_AT_ONCE
    for _ in range(10):
        share = (share * _ROWS_AT_ONCE / share.sum()).clip(max=1)
    return share


def _batches(rows: int, columns: int) -> list[slice]:
    """Small enough to stay in the processor's cache."""
    size = _CELLS_A_BATCH // max(columns, 1) + 1
    return [slice(first, first + size) for first in range(0, rows, size)]
