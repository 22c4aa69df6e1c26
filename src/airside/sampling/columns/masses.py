"""Point masses: values that many rows share exactly, such as no rain or a visibility of 9999."""

import numpy as np

from airside.arrays import Floats, Ints

_LEAST_SHARE = 0.04
_LEAST_ROWS = 5


def point_masses(values: Floats, classes: Ints) -> Floats:
    """The values that a notable share of the whole column has, or of any one class."""
    masses = []
    for part in (values, *(values[classes == each] for each in np.unique(classes))):
        distinct, counts = np.unique(part, return_counts=True)
        masses.append(distinct[counts >= max(_LEAST_ROWS, _LEAST_SHARE * len(part))])
    return np.unique(np.concatenate(masses))


def spread_like(made: Floats, real: Floats, masses: Floats, rng: np.random.Generator) -> Floats:
    """The made values, moved to the real ones' quantiles. Their order stays, and so their ties to other columns.

    No value falls between a mass and the real value next to it: a gust is either none or a real gust.
    """
    shuffled = rng.permutation(len(made))  # so that ties fall at random
    ranks = np.empty(len(made))
    ranks[shuffled[made[shuffled].argsort(kind="stable")]] = np.arange(len(made))
    real = np.sort(real)
    position = ((ranks + rng.random(len(made))) / len(made) * len(real) - 0.5).clip(0, len(real) - 1)
    below, above = real[np.floor(position).astype(int)], real[np.ceil(position).astype(int)]
    is_beside_mass = np.isin(below, masses) | np.isin(above, masses)
    return np.where(is_beside_mass, real[position.round().astype(int)], below + position % 1 * (above - below))
