"""The improved CTGAN, from the paper on 4D trajectory prediction in severe weather with CTGAN and LSTMs."""

from typing import Any

import numpy as np

from airside.arrays import Floats, Ints
from airside.errors import AirsideError
from airside.sampling.base import LearningSampler
from airside.sampling.coding import Coded, as_columns
from airside.sampling.encodings import encode_levels, encoding_target
from airside.sampling.modes import Modes
from airside.sampling.repetition import rows_in_turn
from airside.sampling.settings import PACK

_PRIOR_ROWS = 0.05


class Ctgan(LearningSampler):
    """A residual generator against a packed Wasserstein critic, with the class as the condition.

    Rows are drawn by their actual frequency. An epoch is one step for each `batch_size` rows, and at least one;
    `most_steps` cuts the training of a large table short. `encoding` is `leave_one_out`, `target` or `one_hot`.
    With `head_start`, the generator begins at each class's own shares of modes and categories, and its weights are
    averaged over the last steps; the paper has neither.
    After fitting, `losses_` has the generator's and the critic's loss at each step, and `steps_an_epoch_` says
    how many of those make an epoch.
    """

    def __init__(
        self,
        *,
        sampling_strategy: Any = "auto",
        epochs: int = 300,
        most_steps: int | None = None,
        batch_size: int = 500,
        learning_rate: float = 2e-4,
        encoding: str = "leave_one_out",
        head_start: bool = True,
        random_state: Any = None,
    ) -> None:
        super().__init__(sampling_strategy=sampling_strategy)
        self.epochs = epochs
        self.most_steps = most_steps
        self.batch_size = batch_size
        self.learning_rate = learning_rate
        self.encoding = encoding
        self.head_start = head_start
        self.random_state = random_state

    @property
    def min_class_rows(self) -> int:
        return 10

    def _make_rows(self, real: Coded, classes: Ints, asked: Ints) -> Coded:
        from airside.sampling.ctgan_networks import Networks

        if self.epochs < 1 or self.batch_size < PACK or self.batch_size % PACK:
            raise AirsideError(f"Ctgan needs at least 1 epoch, and a batch size that is a multiple of {PACK}.")
        rng = self._rng()
        mixtures = [Modes.of(values, classes) for values in real.numbers.T]
        split = [mixture.split(values, rng) for mixture, values in zip(mixtures, real.numbers.T, strict=True)]
        offsets = as_columns([offset for offset, _ in split], len(classes), np.float32)
        choices = [*(modes for _, modes in split), *real.codes.T]
        sizes = [*(len(mixture.means) for mixture in mixtures), *real.sizes]
        target = encoding_target(real, classes)
        condition = encode_levels(classes, target, self.encoding).rows.astype(np.float32)
        categories = [encode_levels(codes, target, self.encoding) for codes in real.codes.T]
        shares = [_class_shares(codes, size, classes) for codes, size in zip(choices, sizes, strict=True)]
        networks = Networks(
            [len(mixture.means) for mixture in mixtures],
            [each.levels for each in categories],
            condition.shape[1],
            np.log(np.hstack(shares)) * self.head_start,
            self.learning_rate,
            rng,
        )
        self.steps_an_epoch_ = max(len(classes) // self.batch_size, 1)
        steps = self.epochs * self.steps_an_epoch_
        self.losses_ = networks.train(
            networks.real_rows(offsets, choices[: len(mixtures)], [each.rows for each in categories]),
            condition,
            classes,
            min(steps, self.most_steps or steps),
            self.batch_size,
            averaged=self.head_start,
        )
        offsets, made = networks.generate(condition[rows_in_turn(classes, asked, rng)], asked)
        numbers = [mixture.join(offsets[:, at], made[:, at]) for at, mixture in enumerate(mixtures)]
        return Coded(as_columns(numbers, len(asked), float), made[:, len(mixtures) :], real.sizes)


def _class_shares(codes: Ints, size: int, classes: Ints) -> Floats:
    """A row for each class: the share of its rows that has each code. None is quite zero."""
    counts = np.full((classes.max() + 1, size), _PRIOR_ROWS)
    np.add.at(counts, (classes, codes), 1)
    return counts / counts.sum(axis=1, keepdims=True)
