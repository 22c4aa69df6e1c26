"""Train the network with Keras, in a loop that XLA compiles once for all members of the ensemble."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import keras
import numpy as np
import tensorflow as tf

from airside.arrays import Floats, Ints
from airside.parallel.progress import track
from airside.parallel.threads import prefetched
from airside.prediction.ensemble.features import MIRRORS, Inputs
from airside.prediction.ensemble.network import Weights, forward, initial_weights
from airside.prediction.features import columns
from airside.prediction.motion import ACROSS, ALONG, HEIGHT, MIRROR, SPEED, TURN
from airside.prediction.similar.neighbours import Neighbour

_STEPS_A_CALL = 50
_BATCH = 128
_PEAK_RATE = 4e-3
_WEIGHT_DECAY = 0.1
# Weights of the other losses, beside the horizontal error's 1.
_VERTICAL_LOSS, _SPEED_AND_TURN_LOSS, _SPREAD_LOSS = 0.4, 0.1, 0.05
_FLIGHT_DROPOUT = 0.2
_FEATURE_NOISE = 0.03


class Trainer:
    """Fits one network after another, all with weights shaped as `like`. `loss` takes the weights and a batch."""

    def __init__(self, like: Weights, loss: Callable[..., Any], steps: int) -> None:
        self._calls = -(-steps // _STEPS_A_CALL)
        self._variables = variables = {name: keras.Variable(value) for name, value in like.items()}
        rate = keras.optimizers.schedules.CosineDecay(
            _PEAK_RATE / 20, steps * 0.95, 0.01, "rate", _PEAK_RATE, steps * 0.05
        )
        self._optimiser = optimiser = keras.optimizers.AdamW(rate, weight_decay=_WEIGHT_DECAY, global_clipnorm=2.0)
        optimiser.build(list(variables.values()))
        self._at_rest = [variable.numpy() for variable in optimiser.variables]

        @tf.function(jit_compile=True, autograph=False)
        def run(*batches: Any) -> None:
            def body(index: Any) -> tuple[Any]:
                with tf.GradientTape() as tape:
                    value = loss(variables, *(each[index] for each in batches))
                optimiser.apply(tape.gradient(value, list(variables.values())))
                return (index + 1,)

            tf.while_loop(lambda index: index < _STEPS_A_CALL, body, (0,))

        self._run = run

    def fit(
        self, first: Weights, chance: Floats, batches: Callable[[Ints], Sequence[Floats]], rng: np.random.Generator
    ) -> Weights:
        """Rows are drawn by their `chance`, as (step, row), and `batches` makes the loss's arguments of them."""
        for name, value in first.items():
            self._variables[name].assign(value)
        for variable, value in zip(self._optimiser.variables, self._at_rest, strict=True):
            variable.assign(value)
        rows = rng.choice(len(chance), (self._calls, _STEPS_A_CALL, _BATCH), p=chance / chance.sum())
        for arguments in prefetched(map(batches, rows)):
            self._run(*arguments)
        return {name: variable.numpy() for name, variable in self._variables.items()}


def fit_members(
    inputs: Inputs, target: Floats, weight: Floats, chances: Sequence[Floats], steps: int, rng: np.random.Generator
) -> list[Weights]:
    """One network for each array of chances with which to draw the moments.

    `target` is (moment, horizon, quantity). `weight` is (moment, horizon, 2), for position and altitude, and 0
    where there is no target.
    """
    fresh = partial(initial_weights, inputs.own.shape[1], target.shape[1], rng)
    trainer, batches = Trainer(fresh(), _loss, steps), partial(_varied, inputs, target, weight, rng=rng)
    return [trainer.fit(fresh(), chance, batches, rng) for chance in track(chances, "Networks")]


def _varied(inputs: Inputs, target: Floats, weight: Floats, rows: Ints, rng: np.random.Generator) -> list[Floats]:
    """Half of each batch in a mirror, and some past flights hidden, so that a few hundred flights go further."""
    own, present, future, target = (values[rows] for values in (*inputs, target))
    for values, signs in zip((own, present, future, target), (*MIRRORS, MIRROR), strict=True):
        values[:, ::2] *= signs
    present[..., Neighbour.FOUND] *= rng.random(present.shape[:-1], np.float32) > _FLIGHT_DROPOUT
    own += _FEATURE_NOISE * rng.standard_normal(own.shape, np.float32)
    return [own, present, future, target, weight[rows]]


def _loss(weights: Any, own: Any, present: Any, future: Any, target: Any, weight: Any) -> Any:
    """Mean distance, whose best guess is a geometric median, and a Laplace likelihood for the spreads."""
    motion, log_spread = forward(weights, Inputs(own, present, future), keras.ops)
    miss = motion - target
    errors = distances(miss)
    known = tf.cast(weight > 0, tf.float32)
    speed_and_turn = tf.abs(miss[..., columns(SPEED, TURN)])
    loss = weight * errors * [1.0, _VERTICAL_LOSS] + _SPEED_AND_TURN_LOSS * known * speed_and_turn
    return tf.reduce_mean(loss + known * spread_loss(log_spread, errors))


def distances(miss: Any) -> Any:
    """Horizontal and vertical, as (..., 2)."""
    horizontal = tf.sqrt(tf.reduce_sum(miss[..., columns(ALONG, ACROSS)] ** 2, -1) + 1e-5)
    return tf.stack([horizontal, tf.abs(miss[..., int(HEIGHT)])], -1)


def spread_loss(log_spread: Any, errors: Any) -> Any:
    likelihood = log_spread + (tf.stop_gradient(errors) + 0.01) * tf.exp(-tf.clip_by_value(log_spread, -5.0, 5.0))
    return _SPREAD_LOSS * likelihood
