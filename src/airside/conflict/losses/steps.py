"""Pairs of aircraft over steps so short that both fly straight, where distances have exact answers.

A moment within a step is a share of it, from 0 to 1.
"""

from dataclasses import dataclass, fields
from typing import Self

import numpy as np

from airside.arrays import Bools, Floats

# Levels exactly a minimum apart must not be brought within it by rounding.
_ROUNDING_FT = 1e-3
_TINY = 1e-18


@dataclass(frozen=True)
class Steps:
    """The offset of one aircraft from the other at the start of each step, and its change by the end."""

    gap_m: Floats  # (step, axis)
    change_m: Floats
    gap_ft: Floats
    change_ft: Floats

    def take(self, which: Bools) -> Self:
        return type(self)(*(getattr(self, each.name)[which] for each in fields(self)))

    def horizontal_m(self, share: Floats) -> Floats:
        return np.linalg.norm(self.gap_m + self.change_m * share[..., None], axis=-1)

    def vertical_ft(self, share: Floats) -> Floats:
        return np.abs(self.gap_ft + self.change_ft * share)

    def within(self, radius_m: Floats | float, height_ft: Floats | float, is_round: bool = False) -> Floats:
        """When each step enters the zone and when it leaves. The second is not the greater if it stays outside."""
        across, up = self._squares(radius_m, height_ft - _ROUNDING_FT)
        inside = [across + up] if is_round else [across, up]
        spans = np.array([_negative_between(a, half_b, c - 1) for a, half_b, c in inside])
        return np.array([spans[:, 0].max(axis=0).clip(min=0), spans[:, 1].min(axis=0).clip(max=1)])

    def turning_points(self, radius_m: Floats, height_ft: Floats) -> Floats:
        """The moments at which a distance, or a share of the zone that is kept, can be least. As (moment, step)."""
        across, up = self._squares(radius_m, height_ft)
        least = [-half_b / np.maximum(a, _TINY) for a, half_b, _ in (across, up, across + up)]
        # A cylinder's share is the greater of two convex curves, so it may also be least where they cross.
        return np.array([*least, *_negative_between(*((across - up) * np.where(across[0] < up[0], -1, 1)))])

    def _squares(self, radius_m: Floats | float, height_ft: Floats | float) -> tuple[Floats, Floats]:
        """The squares of the two distances in units of the zone, as a, b/2 and c of a·t² + b·t + c."""
        across = [np.vecdot(self.change_m, self.change_m), np.vecdot(self.gap_m, self.change_m)]
        across.append(np.vecdot(self.gap_m, self.gap_m))
        up = [self.change_ft**2, self.gap_ft * self.change_ft, self.gap_ft**2]
        return np.array(across) / radius_m**2, np.array(up) / height_ft**2


def _negative_between(a: Floats, half_b: Floats, c: Floats) -> tuple[Floats, Floats]:
    """For a ≥ 0. The two are in the wrong order where a·t² + 2·half_b·t + c is never negative."""
    square = half_b**2 - a * c
    has_roots, root, a = (a > _TINY) & (square > 0), np.sqrt(square.clip(0)), np.maximum(a, _TINY)
    otherwise = np.where(c < 0, -np.inf, np.inf)
    return np.where(has_roots, (-half_b - root) / a, otherwise), np.where(has_roots, (root - half_b) / a, -otherwise)
