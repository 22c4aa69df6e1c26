"""Tables of features: each column of a network's input has a name, a scale and a sign in a mirror."""

from enum import IntEnum
from typing import Self

import numpy as np

from airside.arrays import Floats

KEEPS, FLIPS = 1, -1


class Features(IntEnum):
    """Members are written as `NAME = scale, sign`, and count from 0, so that they index the columns.

    A network sees the value divided by its scale. A feature that tells right from left `FLIPS` in a mirror.
    Saved networks depend on the order and on the scales.
    """

    scale: float
    sign: int

    def __new__(cls, scale: float, sign: int) -> Self:
        column = len(cls.__members__)
        member = int.__new__(cls, column)
        member._value_, member.scale, member.sign = column, scale, sign
        return member

    @classmethod
    def scales(cls) -> Floats:
        return np.array([feature.scale for feature in cls], float)

    @classmethod
    def mirror(cls) -> Floats:
        """What to multiply the columns by, to see the same flight with right and left swapped."""
        return np.array([feature.sign for feature in cls], np.float32)


def squash(values: Floats) -> Floats:
    """Keeps small differences visible beside rare large ones."""
    return np.arcsinh(2 * values) / 2


def columns(first: int, last: int | None = None) -> slice:
    """From one feature to another, both included. Unlike an index, it keeps the axis."""
    return slice(int(first), int(first if last is None else last) + 1)
