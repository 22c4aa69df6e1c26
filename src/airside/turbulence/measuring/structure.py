"""The velocity structure function of each sector, and the two classic fits of EDR to it."""

import numba
import numpy as np

from airside.arrays import Floats, Ints, ratio
from airside.turbulence.measuring.sectors import LAGS, SectorGrid
from airside.turbulence.measuring.spectrum import KOLMOGOROV_C


def structure_functions(velocity_mps: Floats, grid: SectorGrid) -> Floats:
    """D at ten lags, as (azimuth, range, lag), over the pairs of gates inside each sector: the paper's equation 8."""
    lags = grid.lag_gates * np.arange(1, LAGS + 1)
    return mean_squared_differences(
        np.ascontiguousarray(velocity_mps), grid.ray_weights, grid.first_gate, grid.gates, lags
    )


@numba.njit(cache=True, nogil=True)
def mean_squared_differences(velocity: Floats, row_weights: Floats, starts: Ints, length: int, lags: Ints) -> Floats:
    """The mean of (v[i + lag] - v[i])², as (weighting of the rows, window along them, lag). NaN is skipped."""
    result = np.full((len(row_weights), len(starts), len(lags)), np.nan)
    total, pairs = np.empty((2, len(lags), velocity.shape[1]))
    for group, weights in enumerate(row_weights):
        total[:], pairs[:] = 0.0, 0.0
        for row in np.flatnonzero(weights):
            weight = weights[row]
            for index, lag in enumerate(lags):
                here, ahead, lag_total, lag_pairs = (
                    velocity[row],
                    velocity[row, lag:],
                    total[index],
                    pairs[index],
                )
                for at in range(len(ahead)):
                    square = (ahead[at] - here[at]) ** 2
                    lag_total[at] += weight * square if square >= 0 else 0.0
                    lag_pairs[at] += weight if square >= 0 else 0.0
        for window, start in enumerate(starts):
            for index, lag in enumerate(lags):
                window_total = window_pairs = 0.0
                for at in range(start, start + length - lag):
                    window_total += total[index, at]
                    window_pairs += pairs[index, at]
                if window_pairs:
                    result[group, window, index] = window_total / window_pairs
    return result


def kolmogorov_edr(structure: Floats, lag_m: Floats) -> Floats:
    """Least-squares fit of D = C ε^⅔ s^⅔, the paper's equation 9, over the lags that are not NaN."""
    shape = KOLMOGOROV_C * lag_m ** (2 / 3)
    return np.sqrt(ratio(np.nan_to_num(structure) @ shape, np.isfinite(structure) @ shape**2).clip(0))


def von_karman_edr(structure: Floats, expected: Floats, lag_gates: Floats) -> Floats:
    """Fit of EDR and outer scale to a structure function, corrected for the pulse and the gate.

    `structure` is (azimuth, range, lag), and `expected` is (outer scale, range, lag) for an EDR of 1.
    Errors are relative, and short lags weigh most, since they have the most independent pairs
    (Frehlich et al. 1998; Banakh and Smalikho 1997).
    """
    weights = np.isfinite(structure) / lag_gates**2
    known, inverse = np.nan_to_num(structure), 1 / expected.transpose(1, 2, 0)
    # As (range, azimuth, outer scale): the weighted means of what was seen over what is expected, and of its square.
    level, square = (
        ratio((weights * known**power).transpose(1, 0, 2) @ inverse**power, weights.sum(axis=-1).T[..., None]).T
        for power in (1, 2)
    )
    misfit = (square - level**2) / np.maximum(level**2, 1e-20)
    best = misfit.argmin(axis=0)
    return np.sqrt(np.take_along_axis(level, best[None], axis=0)[0].clip(0))
