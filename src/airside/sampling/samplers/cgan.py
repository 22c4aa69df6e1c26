"""The conditional GAN of "A Machine Learning-Based Model for Flight Turbulence Identification Using LiDAR Data"."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from sklearn.preprocessing import MinMaxScaler

from airside.arrays import Ints
from airside.sampling.columns.coding import Coded
from airside.sampling.samplers.base import LearningSampler

_BLUR = 0.4


class ConditionalGan(LearningSampler):
    """A generator and a discriminator that both see the class, and a classifier that holds the generator to it.

    With `log_scale`, features are compressed by an inverse hyperbolic sine before min-max scaling, so that
    a long tail does not squeeze most rows into a corner. The paper's own settings are
    `learning_rate=2e-4, discriminator_units=(8, 4), class_loss_weight=0, log_scale=False`.
    After fitting, `losses_` has the generator's and the discriminator's loss at each step, and `weights_` the
    networks, with the scaling of their features.
    """

    def __init__(
        self,
        *,
        sampling_strategy: Any = "auto",
        steps: int = 5000,
        batch_size: int = 32,
        learning_rate: float = 1e-3,
        generator_units: Sequence[int] = (40, 20),
        discriminator_units: Sequence[int] = (64, 32),
        class_loss_weight: float = 0.03,
        log_scale: bool = True,
        random_state: Any = None,
    ) -> None:
        super().__init__(sampling_strategy=sampling_strategy)
        self.steps = steps
        self.batch_size = batch_size
        self.learning_rate = learning_rate
        self.generator_units = generator_units
        self.discriminator_units = discriminator_units
        self.class_loss_weight = class_loss_weight
        self.log_scale = log_scale
        self.random_state = random_state

    @property
    def min_class_rows(self) -> int:
        return 10

    def _make_rows(self, real: Coded, classes: Ints, asked: Ints) -> Coded:
        from airside.sampling.samplers.cgan_networks import Networks

        rng, numbers, levels = self._rng(), real.numbers, real.one_hot()
        knee = np.quantile(np.abs(numbers), 0.25, axis=0) + 1e-3 * numbers.std(axis=0) + 1e-12
        # A sigmoid never gives 0 or 1, by which the discriminator would know every real row.
        levels = np.abs(levels - rng.uniform(0, _BLUR, levels.shape))
        scaler = MinMaxScaler()
        scaled = scaler.fit_transform(np.hstack([np.arcsinh(numbers / knee) if self.log_scale else numbers, levels]))
        networks = Networks(
            scaled.shape[1],
            int(classes.max()) + 1,
            self.generator_units,
            self.discriminator_units,
            self.learning_rate,
            self.class_loss_weight,
            rng,
        )
        self.losses_ = networks.train(scaled, classes, self.steps, self.batch_size)
        numbers, levels = np.hsplit(scaler.inverse_transform(networks.generate(asked)), [numbers.shape[1]])
        self.weights_ = networks.weights() | {"knee": knee, "lowest": scaler.data_min_, "extent": 1 / scaler.scale_}
        return real.like(np.sinh(numbers) * knee if self.log_scale else numbers, levels)
