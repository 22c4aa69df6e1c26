"""Intervals that cover what they claim, by calibration on held-out data."""

import numpy as np

from airside.arrays import Floats

COVERAGE = 0.9
FEWEST_TO_CALIBRATE = 50
_KNOTS = 10
_ERRORS_A_KNOT = 1500


def conformal_bounds(errors: Floats) -> tuple[float, float]:
    """The errors between which `COVERAGE` of new ones will lie, with as many beyond each end."""
    tail = (1 - COVERAGE) / 2
    low, high = np.nanquantile(errors, [tail, 1 - tail])
    return float(low), float(high)


def bounds_by_spread(errors: Floats, spreads: Floats) -> Floats:
    """Knots, as (spread or factor, knot), of the factor on it that covers `COVERAGE` of the errors at each spread.

    One factor for all would let many easy cases set the bounds of the few hard ones. NaN if there are too few errors.
    """
    known = np.isfinite(errors) & np.isfinite(spreads)
    if known.sum() < FEWEST_TO_CALIBRATE:
        return np.full((2, _KNOTS), np.nan)
    order = np.argsort(spreads[known])
    groups = np.array_split(order, np.clip(len(order) // _ERRORS_A_KNOT, 1, _KNOTS))
    spreads, factors = spreads[known], errors[known] / spreads[known]
    knots = [(np.median(spreads[group]), np.quantile(factors[group], COVERAGE)) for group in groups]
    return np.array(knots + knots[-1:] * (_KNOTS - len(knots))).T


def bound_at(spreads: Floats, knots: Floats) -> Floats:
    return spreads * np.interp(np.log(spreads), np.log(knots[0]), knots[1])
