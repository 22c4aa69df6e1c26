"""The improved CTGAN, from the paper on 4D trajectory prediction in severe weather with CTGAN and LSTMs."""

from typing import Any

from airside.arrays import Ints
from airside.errors import AirsideError
from airside.sampling.columns.coding import Coded
from airside.sampling.ctgan.copula import row_noise
from airside.sampling.ctgan.rows import CtganRows
from airside.sampling.samplers.base import LearningSampler
from airside.sampling.samplers.repetition import rows_in_turn
from airside.sampling.settings import PACK


class Ctgan(LearningSampler):
    """A residual generator against a packed Wasserstein critic, with the class as the condition.

    Rows are drawn by their actual frequency. An epoch is one step for each `batch_size` rows, and at least one;
    `most_steps` cuts the training of a large table short. `encoding` is `leave_one_out`, `target` or `one_hot`.

    Two things are not in the paper. For `warm_up_steps` before it meets the critic, the generator learns to rebuild
    real rows from the noise that a Gaussian copula assigns to them. With `offset_per_mode`, it gives an offset for
    each mode of a number, since one offset for all of them has to hedge, and bunches values at the modes' centres.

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
        warm_up_steps: int = 300,
        offset_per_mode: bool = True,
        random_state: Any = None,
    ) -> None:
        super().__init__(sampling_strategy=sampling_strategy)
        self.epochs = epochs
        self.most_steps = most_steps
        self.batch_size = batch_size
        self.learning_rate = learning_rate
        self.encoding = encoding
        self.warm_up_steps = warm_up_steps
        self.offset_per_mode = offset_per_mode
        self.random_state = random_state

    @property
    def min_class_rows(self) -> int:
        return 10

    def _make_rows(self, real: Coded, classes: Ints, asked: Ints) -> Coded:
        from airside.sampling.ctgan.networks import NOISE, Networks

        if self.epochs < 1 or self.batch_size < PACK or self.batch_size % PACK:
            raise AirsideError(f"Ctgan needs at least 1 epoch, and a batch size that is a multiple of {PACK}.")
        rng = self._rng()
        rows = CtganRows.of(real, classes, self.encoding, rng)
        networks = Networks(rows, self.batch_size, self.offset_per_mode, rng)
        if self.warm_up_steps:
            networks.warm_up(row_noise(real, classes, NOISE, rng), self.warm_up_steps)
        self.steps_an_epoch_ = max(len(classes) // self.batch_size, 1)
        steps = self.epochs * self.steps_an_epoch_
        self.losses_ = networks.train(min(steps, self.most_steps or steps), self.learning_rate, self.warm_up_steps > 0)
        offsets, modes, codes = networks.generate(rows.condition[rows_in_turn(classes, asked, rng)])
        return Coded(rows.numbers(offsets, modes), codes, real.sizes)
