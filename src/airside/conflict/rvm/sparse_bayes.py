"""Sparse Bayesian logistic regression, by the sequential method of Tipping and Faul (2003).

Each weight has a Gaussian prior whose variance is chosen to maximise the evidence; most come out as zero. The usual
method makes a new Laplace approximation after every change of one variance. Here one approximation serves a round of
changes, each of which is then only an update of rank one.
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy.linalg import cho_factor, cho_solve
from scipy.special import expit, log_expit

from airside.arrays import Bools, Floats, Ints

_CHANGES_A_ROUND = 60
# The approximation holds only near the present fit, and a new basis function moves that most.
_ADDITIONS_A_ROUND = 6
# A basis function that the others explain but for this share would only cancel against them.
_LEAST_NOVELTY = 1e-7
# Where the classes can be told apart exactly, the evidence would let a weight grow for ever.
_MOST_LOG_ODDS = 300.0
_PATIENCE = 6


@dataclass(frozen=True)
class Fit:
    weights: Floats  # of the design's columns
    variance: Floats  # of each one's prior
    rounds: int = 0


def fit_sparse_logistic(
    design: Floats, target: Bools, counts: Floats, start: Fit | None, max_rounds: int, tol: float
) -> Fit:
    """Each row stands for `counts` of them. It stops when no change gains `tol` of log evidence."""
    largest = (_MOST_LOG_ODDS / np.maximum(design.max(axis=0), -design.min(axis=0)).clip(1e-12)) ** 2
    best = start or Fit(np.zeros(design.shape[1]), np.eye(1, design.shape[1])[0])
    weights, variance, best_evidence, best_round = best.weights, best.variance.copy(), -np.inf, 0
    for rounds in range(1, max_rounds + 1):
        active = np.flatnonzero(variance)
        basis = design[:, active]
        mode, covariance, evidence = _posterior(basis, target, counts, variance[active], weights[active])
        weights = np.zeros(len(weights))
        weights[active] = mode
        if evidence > best_evidence:
            best_round = rounds if evidence > best_evidence + tol else best_round
            best, best_evidence = Fit(weights, variance.copy()), evidence
        if rounds - best_round >= _PATIENCE:
            break
        if not _change_variances(design, target, counts, variance, largest, active, basis, mode, covariance, tol):
            break
    return replace(best, rounds=rounds)


def _posterior(
    basis: Floats, target: Bools, counts: Floats, variance: Floats, start: Floats
) -> tuple[Floats, Floats, float]:
    """Laplace's approximation: the mode by Newton's method, its covariance, and the log evidence."""
    sign = np.where(target, 1.0, -1.0)

    def log_joint(weights: Floats) -> float:
        return counts @ log_expit(sign * (basis @ weights)) - (weights**2 / variance).sum() / 2

    # Dropping a basis function can leave the old weights far out, where Newton's steps crawl.
    mode = max(start, np.zeros(len(start)), key=log_joint)
    height = log_joint(mode)
    for _ in range(50):
        chance = expit(basis @ mode)
        slope = basis.T @ (counts * (target - chance)) - mode / variance
        scaled = basis * np.sqrt(counts * chance * (1 - chance))[:, None]
        factor = cho_factor(scaled.T @ scaled + np.diag(1 / variance), check_finite=False)
        step = cho_solve(factor, slope, check_finite=False)
        if slope @ step < 1e-3:
            break
        while (higher := log_joint(mode + step)) < height and np.abs(step).max() > 1e-12:
            step /= 2
        mode, height = mode + step, higher
    evidence = height - np.log(np.diag(factor[0])).sum() - np.log(variance).sum() / 2
    return mode, cho_solve(factor, np.eye(len(mode)), check_finite=False), evidence


def _change_variances(
    design: Floats,
    target: Bools,
    counts: Floats,
    variance: Floats,
    largest: Floats,
    active: Ints,
    basis: Floats,
    mode: Floats,
    covariance: Floats,
    tol: float,
) -> bool:
    """One round, in place. `sparsity` and `quality` are Tipping's S and Q. Returns whether anything changed."""
    chance = expit(basis @ mode)
    curvature = counts * chance * (1 - chance)
    products = design.T @ np.c_[counts * (target - chance), basis * curvature[:, None]]
    quality, overlap = products[:, 0].copy(), products[:, 1:]
    own = np.einsum("ij,ij,i->j", design, design, curvature)
    explained = overlap @ covariance
    sparsity = own - (explained * overlap).sum(axis=1)
    # For those in use, these forms lose no digits.
    sparsity[active] = (1 - np.diag(covariance) / variance[active]) / variance[active]
    quality[active] = mode / variance[active]
    # Columns of the matrix whose diagonal is the sparsity, as at the start of the round.
    known = dict(zip(active, (explained / variance[active]).T, strict=True))
    columns, factors, additions = np.zeros((_CHANGES_A_ROUND, len(own))), np.zeros(_CHANGES_A_ROUND), 0
    for change in range(_CHANGES_A_ROUND):
        # As they would be without each function itself.
        without = (1 - sparsity * variance).clip(1e-12)
        alone, fit = (sparsity / without).clip(1e-100), (quality / without) ** 2
        wanted = ((fit - alone).clip(0) / alone**2).clip(max=largest)
        gain = _evidence(wanted, alone, fit) - _evidence(variance, alone, fit)
        gain[(variance == 0) & ((sparsity <= _LEAST_NOVELTY * own) | (additions >= _ADDITIONS_A_ROUND))] = 0
        at = int(gain.argmax())
        if gain[at] <= tol or (wanted[at] == 0 and np.count_nonzero(variance) == 1):
            return change > 0
        if at not in known:
            known[at] = (design[:, at] * curvature) @ design - explained @ overlap[at]
        additions += variance[at] == 0
        difference = wanted[at] - variance[at]
        columns[change] = known[at] - (factors[:change] * columns[:change, at]) @ columns[:change]
        factors[change] = difference / (1 + difference * sparsity[at])
        sparsity -= factors[change] * columns[change] ** 2
        quality -= factors[change] * columns[change] * quality[at]
        variance[at] = wanted[at]
    return True


def _evidence(variance: Floats, sparsity: Floats, quality_squared: Floats) -> Floats:
    """The part of the log evidence that depends on one variance."""
    return (quality_squared * variance / (1 + variance * sparsity) - np.log1p(variance * sparsity)) / 2
