"""The improved CTGAN's generator (the paper's equation 1) and critic (equation 2), and their compiled step."""

from collections.abc import Sequence
from typing import Any

import keras
import numpy as np
import tensorflow as tf
from scipy.linalg import block_diag

from airside.arrays import Floats, Ints
from airside.errors import AirsideError
from airside.progress import track
from airside.sampling.settings import PACK

# From the paper's equations.
_UNITS = 256
_TEMPERATURE = 0.2
_LEAK = 0.2
# Its table of training parameters is missing, so these are from Xu et al. (2019).
_NOISE = 128
_DROPOUT = 0.5
_PENALTY_WEIGHT = 10.0
_BETAS = (0.5, 0.9)

_AVERAGED_SHARE = 0.1
_ROWS_A_CALL = 8192
_NO_SUCH_MODE = -1e4


class Networks:
    """A row is each number's offset, then each number's mode, then each category.

    Every number has the same count of slots for modes, so that one softmax serves them all.
    `log_shares` has a row for each class, and is added to the generator's logits.
    """

    def __init__(
        self,
        mode_counts: Sequence[int],
        level_vectors: Sequence[Floats],
        condition_width: int,
        log_shares: Floats,
        learning_rate: float,
        rng: np.random.Generator,
    ) -> None:
        self._rng, self._learning_rate = rng, learning_rate
        self._numbers, self._slots = len(mode_counts), max(mode_counts, default=1)
        self._sizes = [len(vectors) for vectors in level_vectors]
        self._level_vectors = block_diag(np.empty((0, 0)), *level_vectors).astype(np.float32)
        slots = [slot * self._numbers + at for at, count in enumerate(mode_counts) for slot in range(count)]
        mode_width = self._slots * self._numbers
        self._priors = np.full((len(log_shares), mode_width + sum(self._sizes)), _NO_SUCH_MODE, np.float32)
        self._priors[:, [*slots, *range(mode_width, self._priors.shape[1])]] = log_shares
        self.generator = self._generator(_NOISE + condition_width, self._numbers + self._priors.shape[1])
        self.critic = self._critic(self._numbers + mode_width + self._level_vectors.shape[1] + condition_width)

    def _dense(self, units: int) -> Any:
        start = keras.initializers.VarianceScaling(1 / 3, "fan_in", "uniform", int(self._rng.integers(2**31)))
        return keras.layers.Dense(units, kernel_initializer=start)

    def _generator(self, inputs: int, outputs: int) -> Any:
        hidden = first = keras.Input((inputs,))
        for _ in range(2):
            normalised = keras.layers.BatchNormalization(momentum=0.9)(self._dense(_UNITS)(hidden))
            hidden = keras.layers.Concatenate()([hidden, keras.layers.ReLU()(normalised)])
        return keras.Model(first, self._dense(outputs)(hidden))

    def _critic(self, row_width: int) -> Any:
        """Its second input says which units the dropout keeps."""
        packs, kept = keras.Input((PACK * row_width,)), keras.Input((2, _UNITS))
        hidden = packs
        for layer in range(2):
            hidden = keras.layers.LeakyReLU(_LEAK)(self._dense(_UNITS)(hidden)) * kept[:, layer]
        return keras.Model([packs, kept], self._dense(1)(hidden))

    def real_rows(self, offsets: Floats, modes: Sequence[Ints], categories: Sequence[Floats]) -> Floats:
        """Real rows as the critic sees them."""
        chosen = np.zeros((len(offsets), self._slots, self._numbers), np.float32)
        for at, mode in enumerate(modes):
            chosen[np.arange(len(offsets)), mode, at] = 1
        return np.hstack([offsets, chosen.reshape(len(offsets), -1), *categories], dtype=np.float32)

    def _draws(self, condition: Floats, classes: Ints) -> tuple[Floats, Floats, Floats]:
        """The generator's input, and the priors and uniform draws for its Gumbel softmax."""
        noise = self._rng.standard_normal((len(classes), _NOISE), np.float32)
        priors = self._priors[classes]
        return np.hstack([noise, condition]), priors, self._rng.random(priors.shape, np.float32)

    def _outputs(self, inputs: Any, priors: Any, uniform: Any, training: bool) -> tuple[Any, Any, list[Any]]:
        """The offsets, then the logits with Gumbel noise: of the modes (row, slot, number) and of each category."""
        raw = self.generator(inputs, training=training)
        logits = raw[:, self._numbers :] + priors - tf.math.log(-tf.math.log(uniform + 1e-20))
        modes, *categories = tf.split(logits, [self._slots * self._numbers, *self._sizes], axis=1)
        return (
            tf.tanh(raw[:, : self._numbers]),
            tf.reshape(modes, (raw.shape[0], self._slots, self._numbers)),
            categories,
        )

    def _made_rows(self, inputs: Any, priors: Any, uniform: Any) -> Any:
        offsets, modes, categories = self._outputs(inputs, priors, uniform, training=True)
        parts = [offsets, tf.reshape(tf.nn.softmax(modes / _TEMPERATURE, axis=1), (offsets.shape[0], -1))]
        if categories:
            levels = tf.concat([tf.nn.softmax(logits / _TEMPERATURE) for logits in categories], 1)
            parts.append(levels @ self._level_vectors)
        return tf.concat([*parts, inputs[:, _NOISE:]], 1)

    def train(
        self, rows: Floats, condition: Floats, classes: Ints, steps: int, batch_size: int, averaged: bool
    ) -> Floats:
        """The generator's and the critic's loss at each step."""
        momentum = 1 - 1 / max(_AVERAGED_SHARE * steps, 1)
        self._optimisers = (
            keras.optimizers.Adam(self._learning_rate, *_BETAS, use_ema=averaged, ema_momentum=momentum),
            keras.optimizers.Adam(self._learning_rate, *_BETAS),
        )
        for optimiser, network in zip(self._optimisers, (self.generator, self.critic), strict=True):
            optimiser.build(network.trainable_variables)
        step = tf.function(self._step, jit_compile=True, autograph=False)
        packs, losses = batch_size // PACK, []
        for _ in track(range(steps), "CTGAN steps"):
            drawn = self._rng.integers(len(rows), size=batch_size)
            kept = (self._rng.random((4, packs, 2, _UNITS), np.float32) > _DROPOUT) / np.float32(1 - _DROPOUT)
            real, mix = np.hstack([rows[drawn], condition[drawn]]), self._rng.random((packs, 1), np.float32)
            losses.append(step(real, mix, kept, *self._draws(condition[drawn], classes[drawn])).numpy())
        if not np.isfinite(losses).all():
            raise AirsideError("The CTGAN's training diverged. Lower its learning rate.")
        self._optimisers[0].finalize_variable_values(self.generator.trainable_variables)
        return np.array(losses, float)

    def _step(self, real: Any, mix: Any, kept: Any, *draws: Any) -> Any:
        """One pass through the generator serves both updates, since the critic's does not change it."""
        with tf.GradientTape() as tape:
            made = tf.reshape(self._made_rows(*draws), (mix.shape[0], -1))
            with tape.stop_recording():
                telling = self._train_critic(tf.reshape(real, made.shape), tf.stop_gradient(made), mix, kept)
            fooling = -tf.reduce_mean(self.critic([made, kept[3]]))
        self._optimisers[0].apply(tape.gradient(fooling, self.generator.trainable_variables))
        return tf.stack([fooling, telling])

    def _train_critic(self, real: Any, made: Any, mix: Any, kept: Any) -> Any:
        """The Wasserstein loss, with the gradient penalty of Gulrajani et al. (2017) between the two packs."""
        between = mix * real + (1 - mix) * made
        with tf.GradientTape() as tape:
            with tf.GradientTape() as inner:
                inner.watch(between)
                on_between = self.critic([between, kept[2]])
            slopes = tf.sqrt(tf.reduce_sum(inner.gradient(on_between, between) ** 2, axis=1) + 1e-12)
            both = self.critic([tf.concat([real, made], 0), tf.concat([kept[0], kept[1]], 0)])
            on_real, on_made = tf.split(both, 2)
            distance = tf.reduce_mean(on_made - on_real)
            loss = distance + _PENALTY_WEIGHT * tf.reduce_mean((slopes - 1) ** 2)
        self._optimisers[1].apply(tape.gradient(loss, self.critic.trainable_variables))
        return distance

    def generate(self, condition: Floats, classes: Ints) -> tuple[Floats, Ints]:
        """The offsets of a row of each given class, and its choice of each mode and category."""
        offsets, choices = [], []
        for start in range(0, len(classes), _ROWS_A_CALL):
            part = slice(start, start + _ROWS_A_CALL)
            offset, modes, categories = self._outputs(*self._draws(condition[part], classes[part]), training=False)
            offsets.append(np.asarray(offset, float))
            choices.append(np.column_stack([np.argmax(logits, axis=1) for logits in (modes, *categories)]))
        return np.vstack(offsets), np.vstack(choices)
