"""Train the ensemble's networks with Keras's operations on TensorFlow: their batches, and their loss."""

from collections.abc import Sequence
from functools import partial
from typing import Any, NamedTuple

import keras
import numpy as np
import tensorflow as tf

from airside.arrays import Floats, Ints
from airside.parallel.progress import track
from airside.parallel.threads import threaded
from airside.prediction.ensemble.features import Inputs
from airside.prediction.ensemble.layout import laid_out, moments_last
from airside.prediction.ensemble.network import Answer, Weights, forward, initial_weights
from airside.prediction.ensemble.trainer import BATCH, Trainer
from airside.prediction.features import columns
from airside.prediction.forks import PLACES
from airside.prediction.motion import ACROSS, ALONG, HEIGHT, MIRROR, SPEED, TURN
from airside.prediction.similar.neighbours import Neighbour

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


_TARGET_MIRRORS = Targets(MIRROR, 1, np.array([-1, 1]), 1)
# Every other moment of a batch is seen in a mirror.
_IS_MIRRORED = np.arange(BATCH) % 2 == 0


def fit_members(
    inputs: Inputs, targets: Targets, chances: Sequence[Floats], steps: int, rng: np.random.Generator
) -> list[Weights]:
    """One network for each array of chances with which to draw the moments."""
    shows_own, shows_flights = inputs.own.any(axis=0), inputs.present.any(axis=(0, 1))

    def fresh(rng: np.random.Generator) -> Weights:
        weights = initial_weights(inputs.own.shape[1], inputs.future.shape[2], rng)
        # A feature that no training flight has must not act by its random weights once some flight has it.
        weights["own"][~shows_own] = 0
        weights["flight"][: len(Neighbour)][~shows_flights] = 0
        return weights

    def fit(number: int) -> Weights:
        its = rngs[number]
        return trainer.fit(fresh(its), chances[number], partial(_varied, inputs, targets, rng=its), its)

    trainer, rngs = Trainer(fresh(rng), _loss, steps), rng.spawn(len(chances))
    fitted = threaded(fit, range(len(chances)))
    return [weights for _, weights in zip(track(chances, "Networks"), fitted, strict=True)]


def _varied(inputs: Inputs, targets: Targets, rows: Ints, rng: np.random.Generator) -> list[Floats]:
    """With some past flights hidden and a little noise, so that a few hundred flights go further."""
    batch = own, present, *_ = laid_out(inputs, rows, _IS_MIRRORED)
    present[:, Neighbour.FOUND] *= rng.random(present[:, 0].shape, np.float32) > _FLIGHT_DROPOUT
    own += _FEATURE_NOISE * rng.standard_normal(own.shape, np.float32) * (own != 0)
    wanted = zip(targets, _TARGET_MIRRORS, strict=True)
    return [*batch, *(moments_last(values, signs, rows, _IS_MIRRORED) for values, signs in wanted)]


def _loss(weights: Any, *batch: Any) -> Any:
    """Mean distance, whose best guess is a geometric median, and a Laplace likelihood for the spreads."""
    inputs, targets = Inputs(*batch[: len(Inputs._fields)]), Targets(*batch[len(Inputs._fields) :])
    answer = forward(weights, inputs, keras.ops)
    miss = answer.departure - targets.departure
    errors = distances(miss, axis=1)
    known = tf.cast(targets.weight[:, :1] > 0, tf.float32)
    speed_and_turn = tf.abs(miss[:, columns(SPEED, TURN)])
    loss = targets.weight * errors * [[1.0], [_VERTICAL_LOSS]] + _SPEED_AND_TURN_LOSS * known * speed_and_turn

    turn = targets.turn_rad[:, 0] + targets.turn_rad[:, 1] * answer.departure[:, int(TURN)]
    along, across, sin, cos = miss[:, int(ALONG)], miss[:, int(ACROSS)], tf.sin(turn), tf.cos(turn)
    by_track = tf.abs(tf.stack([along * cos + across * sin, across * cos - along * sin], 1))
    spreads = known * spread_loss(answer.log_spread, tf.concat([errors, by_track], 1))
    return tf.reduce_mean(loss) + _SHARE_OF_SPREAD_LOSS * tf.reduce_mean(spreads) + _fork_loss(answer, miss, targets)


def _fork_loss(answer: Answer, miss: Any, targets: Targets) -> Any:
    """The nearest path's distance, and how well the chances foresaw which that would be (Rupprecht et al. 2017)."""
    scaled = (answer.forks + miss[:, :PLACES]) * targets.fork_scale
    distance = tf.reduce_mean(tf.sqrt(tf.reduce_sum(scaled**2, 2) + 1e-6), 1)
    nearest = tf.one_hot(tf.argmin(distance, 0), distance.shape[0], axis=0)
    surprise = -_FORK_CHANCE_LOSS * nearest * tf.nn.log_softmax(answer.fork_scores, 0)
    return tf.reduce_mean(tf.reduce_sum(_FORK_LOSS * (nearest + _LOSERS_SHARE) * distance + surprise, 0))


def distances(miss: Any, axis: int = -1) -> Any:
    """Horizontal and vertical, in the place of the quantities along that axis."""
    quantities = tf.unstack(miss, axis=axis)
    horizontal = tf.sqrt(quantities[ALONG] ** 2 + quantities[ACROSS] ** 2 + 1e-5)
    return tf.stack([horizontal, tf.abs(quantities[HEIGHT])], axis)


def spread_loss(log_spread: Any, errors: Any) -> Any:
    within = tf.clip_by_value(log_spread, -5.0, 5.0)
    # The last term draws back a spread that has left those limits, which would otherwise fall without end.
    return _SPREAD_LOSS * (within + (tf.stop_gradient(errors) + 0.01) * tf.exp(-within) + (log_spread - within) ** 2)
