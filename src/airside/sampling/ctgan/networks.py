"""The improved CTGAN's generator (the paper's equation 1) and critic (equation 2), and their compiled steps."""

import math
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import keras
import numpy as np
import tensorflow as tf
from scipy.linalg import block_diag

from airside.arrays import Floats, Ints
from airside.errors import AirsideError
from airside.parallel.progress import track
from airside.sampling.columns.coding import as_columns
from airside.sampling.ctgan.copula import RowNoise
from airside.sampling.ctgan.rows import CtganRows
from airside.sampling.settings import PACK

# From the paper's equations.
_UNITS = 256
_TEMPERATURE = 0.2
_LEAK = 0.2
# Its table of training parameters is missing, so these are from Xu et al. (2019).
NOISE = 128
_DROPOUT = 0.5
_PENALTY_WEIGHT = 10.0
_BETAS = (0.5, 0.9)

_WARM_UP_RATE = 5e-3
_OFFSET_WEIGHT = 10.0
_RAMP_STEPS = 500
_AVERAGED_SHARE = 0.2
_SETTLING_STEPS = 25
_ROWS_A_CALL = 8192
# XLA takes a second or two, and then saves about 2 ms a step.
_STEPS_THAT_REPAY_XLA = 800
_NO_SUCH_MODE = -1e4


class Networks:
    """Every number has the same count of slots for its modes, so that one softmax serves them all.

    All that is random is drawn from `rng` and passed to the steps, so a seed repeats a fit.
    """

    def __init__(self, rows: CtganRows, batch_size: int, offset_per_mode: bool, rng: np.random.Generator) -> None:
        self._rows, self._batch_size, self._rng = rows, batch_size, rng
        counts = np.array([len(mixture.means) for mixture in rows.mixtures], int)
        self._slots = int(counts.max(initial=1))
        self._unused = np.where(np.arange(self._slots)[:, None] < counts, 0, _NO_SUCH_MODE).astype(np.float32)
        self._offset_shape = (self._slots if offset_per_mode else 1, len(counts))
        self._widths = [
            math.prod(self._offset_shape),
            self._unused.size,
            *(len(each.levels) for each in rows.categories),
        ]
        self._level_vectors = block_diag(np.empty((0, 0)), *(each.levels for each in rows.categories))
        condition_width = rows.condition.shape[1]
        self.generator = self._generator(NOISE + condition_width, sum(self._widths))
        self.critic = self._critic(len(counts) + self._unused.size + self._level_vectors.shape[1] + condition_width)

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

    def _outputs(self, raw: Any) -> tuple[Any, Any, list[Any]]:
        """The offsets and the logits of the modes, both by row, slot and number; and the logits of each category."""
        offsets, modes, *categories = tf.split(raw, self._widths, axis=1)
        offsets = tf.tanh(tf.reshape(offsets, (raw.shape[0], *self._offset_shape)))
        return offsets, tf.reshape(modes, (raw.shape[0], *self._unused.shape)) + self._unused, categories

    def _one_hot(self, modes: Any) -> Any:
        return tf.one_hot(modes, self._slots, axis=1)

    def _with_gumbel_noise(self, raw: Any, uniform: Any) -> Any:
        gumbel = -tf.math.log(-tf.math.log(uniform + 1e-20))
        return raw + tf.pad(gumbel, [(0, 0), (self._widths[0], 0)])

    def _draws(self, condition: Floats) -> tuple[Floats, Floats]:
        """The generator's input, and uniform numbers for its Gumbel noise."""
        noise = self._rng.standard_normal((len(condition), NOISE), np.float32)
        return np.hstack([noise, condition]), self._rng.random((len(condition), sum(self._widths[1:])), np.float32)

    def _batches(self, steps: int, label: str) -> Iterator[Ints]:
        """Every row has the same chance, so classes and categories come at their actual frequency."""
        for _ in track(range(steps), label):
            yield self._rng.integers(len(self._rows.classes), size=self._batch_size)

    def warm_up(self, noise: RowNoise, steps: int) -> None:
        """Teach the generator to give each real row for its own noise."""
        # The rest of the noise would only drown that, so it starts with no weight and is left for the critic to shape.
        spare = slice(noise.width, NOISE)
        for layer in self.generator.layers:
            if isinstance(layer, keras.layers.Dense):
                kernel = layer.kernel.numpy()
                kernel[spare] = 0
                layer.kernel.assign(kernel)
        optimiser = keras.optimizers.Adam(keras.optimizers.schedules.CosineDecay(_WARM_UP_RATE, steps))
        optimiser.build(self.generator.trainable_variables)
        rows, step = self._rows, _compiled(partial(self._rebuilding_step, optimiser), steps)
        silence = np.zeros((self._batch_size, NOISE - noise.width), np.float32)
        # Rare classes are the ones to be made, so their rows weigh more.
        weights = (np.bincount(rows.classes)[rows.classes] ** -0.5).astype(np.float32)
        for drawn in self._batches(steps, "CTGAN, warming up"):
            inputs = np.hstack([noise.draw(drawn, rows.classes[drawn], self._rng), silence, rows.condition[drawn]])
            step(inputs, rows.offsets[drawn], rows.modes[drawn], rows.codes[drawn], weights[drawn, None])

    def _rebuilding_step(self, optimiser: Any, inputs: Any, offsets: Any, modes: Any, codes: Any, weights: Any) -> None:
        with tf.GradientTape() as tape:
            made_offsets, mode_logits, categories = self._outputs(self.generator(inputs, training=True))
            losses = [
                _OFFSET_WEIGHT * (_within(made_offsets, self._one_hot(modes)) - offsets) ** 2,
                _cross_entropy(mode_logits, modes),
                *(_cross_entropy(logits, codes[:, at])[:, None] for at, logits in enumerate(categories)),
            ]
            loss = tf.reduce_sum(weights * tf.concat(losses, 1))
        optimiser.apply(tape.gradient(loss, self.generator.trainable_variables))

    def train(self, steps: int, learning_rate: float, is_warm: bool) -> Floats:
        """The generator's and the critic's loss at each step."""
        # An untrained critic would undo the warm-up, so the generator then starts slowly.
        rate = keras.optimizers.schedules.PolynomialDecay(0.0 if is_warm else learning_rate, _RAMP_STEPS, learning_rate)
        # The generator circles its goal, so its weights are averaged over the last steps.
        momentum = 1 - 1 / max(_AVERAGED_SHARE * steps, 1)
        self._optimisers = (
            keras.optimizers.Adam(rate, *_BETAS, use_ema=True, ema_momentum=momentum),
            keras.optimizers.Adam(learning_rate, *_BETAS),
        )
        for optimiser, network in zip(self._optimisers, (self.generator, self.critic), strict=True):
            optimiser.build(network.trainable_variables)
        rows, step, packs, losses = self._rows, _compiled(self._step, steps), self._batch_size // PACK, []
        for drawn in self._batches(steps, "CTGAN, training"):
            real = (rows.offsets[drawn], rows.modes[drawn], rows.encoded(drawn))
            kept = (self._rng.random((4, packs, 2, _UNITS), np.float32) > _DROPOUT) / np.float32(1 - _DROPOUT)
            mix = self._rng.random((packs, 1), np.float32)
            losses.append(step(real, *self._draws(rows.condition[drawn]), mix, kept).numpy())
        if not np.isfinite(losses).all():
            raise AirsideError("The CTGAN's training diverged. Lower its learning rate.")
        self._optimisers[0].finalize_variable_values(self.generator.trainable_variables)
        return np.array(losses, float)

    def _packed(self, offsets: Any, modes: Any, *encoded: Any) -> Any:
        rows = tf.concat([offsets, tf.reshape(modes, (self._batch_size, self._unused.size)), *encoded], 1)
        return tf.reshape(rows, (self._batch_size // PACK, -1))

    def _made_packs(self, inputs: Any, uniform: Any) -> Any:
        raw = self._with_gumbel_noise(self.generator(inputs, training=True), uniform)
        offsets, modes, categories = self._outputs(raw)
        levels = tf.concat([inputs[:, :0], *(tf.nn.softmax(logits / _TEMPERATURE) for logits in categories)], 1)
        modes = tf.nn.softmax(modes / _TEMPERATURE, axis=1)
        encoded = levels @ self._level_vectors.astype(np.float32)
        return self._packed(_within(offsets, modes), modes, encoded, inputs[:, NOISE:])

    def _step(self, real: Any, inputs: Any, uniform: Any, mix: Any, kept: Any) -> Any:
        """One pass through the generator serves both updates, since the critic's does not change it."""
        offsets, modes, encoded = real
        real_packs = self._packed(offsets, self._one_hot(modes), encoded)
        with tf.GradientTape() as tape:
            made = self._made_packs(inputs, uniform)
            with tape.stop_recording():
                telling = self._train_critic(real_packs, tf.stop_gradient(made), mix, kept)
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

    def generate(self, condition: Floats) -> tuple[Floats, Ints, Ints]:
        """The offsets, modes and categories of a new row for each condition."""
        # The running statistics of the batch normalisation are not yet those of the averaged weights.
        for drawn in self._batches(_SETTLING_STEPS, "CTGAN, settling"):
            self.generator(self._draws(self._rows.condition[drawn])[0], training=True)
        parts = []
        for start in range(0, len(condition), _ROWS_A_CALL):
            inputs, uniform = self._draws(condition[start : start + _ROWS_A_CALL])
            offsets, modes, categories = self._outputs(self._with_gumbel_noise(self.generator(inputs), uniform))
            codes = as_columns([np.argmax(logits, axis=1) for logits in categories], len(inputs), int)
            modes = np.argmax(modes, axis=1)
            parts.append((np.asarray(_within(offsets, self._one_hot(modes)), float), modes, codes))
        offsets, modes, codes = map(np.vstack, zip(*parts, strict=True))
        return offsets, modes, codes


def _within(offsets: Any, modes: Any) -> Any:
    """The offset of the chosen mode. Each number's `modes` sum to 1, so an offset that they all share is itself."""
    return tf.reduce_sum(offsets * modes, axis=1)


def _cross_entropy(logits: Any, truth: Any) -> Any:
    return -tf.reduce_sum(tf.one_hot(truth, logits.shape[1], axis=1) * tf.nn.log_softmax(logits, axis=1), axis=1)


def _compiled(step: Callable, steps: int) -> Callable:
    return tf.function(step, jit_compile=steps >= _STEPS_THAT_REPAY_XLA, autograph=False)
