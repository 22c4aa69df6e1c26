"""Train the network with Keras, in a loop that XLA compiles once for all members of the ensemble."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple

import keras
import numpy as np
import tensorflow as tf

from airside.arrays import Floats, Ints
from airside.parallel.progress import track
from airside.parallel.threads import prefetched
from airside.prediction.ensemble.features import MIRRORS, Inputs
from airside.prediction.ensemble.network import Answer, Weights, forward, initial_weights
from airside.prediction.features import columns
from airside.prediction.forks import PLACES
from airside.prediction.motion import ACROSS, ALONG, HEIGHT, MIRROR, SPEED, TURN
from airside.prediction.similar.neighbours import Neighbour

_STEPS_A_CALL = 50
_BATCH = 128
_PEAK_RATE = 4e-3
_WEIGHT_DECAY = 0.1
# Weights of the other losses, beside the horizontal error's 1.
_VERTICAL_LOSS, _SPEED_AND_TURN_LOSS, _SPREAD_LOSS = 0.4, 0.1, 0.05
_FORK_LOSS, _FORK_CHANCE_LOSS = 0.3, 0.02
# Four spreads at full weight would take the network's attention from the best estimate.
_SHARE_OF_SPREAD_LOSS = 0.25
# The paths that were not nearest learn a little too, so that none is lost for good.
_LOSERS_SHARE = 0.01
_FLIGHT_DROPOUT = 0.08
_FEATURE_NOISE = 0.02


class Targets(NamedTuple):
    """By (moment, horizon)."""

    departure: Any  # (..., quantity), in usual sizes
    weight: Any  # (..., 2), for position and altitude, and 0 where there is no target
    turn_rad: Any  # (..., 2): that of the fading turn, and its usual size
    fork_scale: Any  # (..., place): from usual sizes to the measure in which paths are compared


_TARGET_MIRRORS = Targets(MIRROR, 1, np.array([-1, 1], np.float32), 1)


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
    inputs: Inputs, targets: Targets, chances: Sequence[Floats], steps: int, rng: np.random.Generator
) -> list[Weights]:
    """One network for each array of chances with which to draw the moments."""
    shows_own, shows_flights = inputs.own.any(axis=0), inputs.present.any(axis=(0, 1))

    def fresh() -> Weights:
        weights = initial_weights(inputs.own.shape[1], inputs.future.shape[2], rng)
        # A feature that no training flight has must not act by its random weights once some flight has it.
        weights["own"][~shows_own] = 0
        weights["flight"][: len(Neighbour)][~shows_flights] = 0
        return weights

    trainer, batches = Trainer(fresh(), _loss, steps), partial(_varied, inputs, targets, rng=rng)
    return [trainer.fit(fresh(), chance, batches, rng) for chance in track(chances, "Networks")]


def _varied(inputs: Inputs, targets: Targets, rows: Ints, rng: np.random.Generator) -> list[Floats]:
    """Half of each batch in a mirror, and some past flights hidden, so that a few hundred flights go further."""
    batch = [values[rows] for values in (*inputs, *targets)]
    for values, signs in zip(batch, (*MIRRORS, *_TARGET_MIRRORS), strict=True):
        # Signs for a whole moment at once are much faster than for its short last axis.
        values[:, ::2] *= np.broadcast_to(signs, values.shape[2:]).astype(np.float32, order="C")
    own, present, *_ = batch
    present[..., Neighbour.FOUND] *= rng.random(present.shape[:-1], np.float32) > _FLIGHT_DROPOUT
    own += _FEATURE_NOISE * rng.standard_normal(own.shape, np.float32) * (own != 0)
    return batch


def _loss(weights: Any, *batch: Any) -> Any:
    """Mean distance, whose best guess is a geometric median, and a Laplace likelihood for the spreads."""
    inputs, targets = Inputs(*batch[: len(MIRRORS)]), Targets(*batch[len(MIRRORS) :])
    answer = forward(weights, inputs, keras.ops)
    miss = answer.departure - targets.departure
    errors = distances(miss)
    known = tf.cast(targets.weight[..., :1] > 0, tf.float32)
    speed_and_turn = tf.abs(miss[..., columns(SPEED, TURN)])
    loss = targets.weight * errors * [1.0, _VERTICAL_LOSS] + _SPEED_AND_TURN_LOSS * known * speed_and_turn

    turn = targets.turn_rad[..., 0] + targets.turn_rad[..., 1] * answer.departure[..., int(TURN)]
    along, across, sin, cos = miss[..., int(ALONG)], miss[..., int(ACROSS)], tf.sin(turn), tf.cos(turn)
    by_track = tf.abs(tf.stack([along * cos + across * sin, across * cos - along * sin], -1))
    spreads = known * spread_loss(answer.log_spread, tf.concat([errors, by_track], -1))
    return tf.reduce_mean(loss) + _SHARE_OF_SPREAD_LOSS * tf.reduce_mean(spreads) + _fork_loss(answer, miss, targets)


def _fork_loss(answer: Answer, miss: Any, targets: Targets) -> Any:
    """The nearest path's distance, and how well the chances foresaw which that would be (Rupprecht et al. 2017)."""
    scaled = (answer.forks + miss[:, None, :, :PLACES]) * targets.fork_scale[:, None]
    distance = tf.reduce_mean(tf.sqrt(tf.reduce_sum(scaled**2, -1) + 1e-6), -1)
    nearest = tf.one_hot(tf.argmin(distance, -1), distance.shape[-1])
    surprise = -_FORK_CHANCE_LOSS * nearest * tf.nn.log_softmax(answer.fork_scores)
    return tf.reduce_mean(tf.reduce_sum(_FORK_LOSS * (nearest + _LOSERS_SHARE) * distance + surprise, -1))


def distances(miss: Any) -> Any:
    """Horizontal and vertical, as (..., 2)."""
    horizontal = tf.sqrt(tf.reduce_sum(miss[..., columns(ALONG, ACROSS)] ** 2, -1) + 1e-5)
    return tf.stack([horizontal, tf.abs(miss[..., int(HEIGHT)])], -1)


def spread_loss(log_spread: Any, errors: Any) -> Any:
    within = tf.clip_by_value(log_spread, -5.0, 5.0)
    # The last term draws back a spread that has left those limits, which would otherwise fall without end.
    return _SPREAD_LOSS * (within + (tf.stop_gradient(errors) + 0.01) * tf.exp(-within) + (log_spread - within) ** 2)
