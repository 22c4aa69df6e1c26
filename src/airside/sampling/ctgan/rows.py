"""A table in the form that the improved CTGAN learns and makes."""

from dataclasses import dataclass

import numpy as np

from airside.arrays import Floats, Ints
from airside.sampling.columns.coding import Coded, as_columns
from airside.sampling.ctgan.encodings import Encoded, encode_levels, encoding_target
from airside.sampling.ctgan.modes import Modes


@dataclass(frozen=True)
class CtganRows:
    """Each number is an offset within a mode. Each category, and the class, has an encoding."""

    mixtures: list[Modes]
    offsets: Floats
    modes: Ints
    codes: Ints
    categories: list[Encoded]
    classes: Ints
    condition: Floats

    @classmethod
    def of(cls, real: Coded, classes: Ints, encoding: str, rng: np.random.Generator) -> "CtganRows":
        mixtures = [Modes.of(values, classes) for values in real.numbers.T]
        split = [mixture.split(values, rng) for mixture, values in zip(mixtures, real.numbers.T, strict=True)]
        target = encoding_target(real, classes)
        return cls(
            mixtures,
            as_columns([offsets for offsets, _ in split], len(classes), np.float32),
            as_columns([modes for _, modes in split], len(classes), np.int32),
            real.codes.astype(np.int32),
            [encode_levels(codes, target, encoding) for codes in real.codes.T],
            classes,
            encode_levels(classes, target, encoding).rows.astype(np.float32),
        )

    def encoded(self, rows: Ints) -> Floats:
        """The categories and the condition of these rows, as the critic sees them."""
        return np.hstack([*(each.rows[rows] for each in self.categories), self.condition[rows]], dtype=np.float32)

    def numbers(self, offsets: Floats, modes: Ints) -> Floats:
        columns = [mixture.join(offsets[:, at], modes[:, at]) for at, mixture in enumerate(self.mixtures)]
        return as_columns(columns, len(offsets), float)
