"""Train storm networks, all through one compiled loop."""

from functools import partial
from typing import Any

import keras
import numpy as np
import tensorflow as tf

from airside.arrays import Floats, Ints
from airside.prediction.ensemble.fitting import distances, spread_loss
from airside.prediction.ensemble.network import Weights
from airside.prediction.ensemble.trainer import Trainer
from airside.prediction.features import columns
from airside.prediction.motion import ALONG, MIRROR, SPEED, TURN
from airside.prediction.storms.features import StormInputs
from airside.prediction.storms.network import forward, initial_weights

_FEATURE_NOISE = 0.6
# Drawing noise afresh would take a fifth of the training, so each batch takes a random stretch of so much.
_NOISY_ROWS = 8192
_VERTICAL_LOSS, _SPEED_AND_TURN_LOSS = 0.4, 0.1


def storm_trainer(inputs: StormInputs, horizons: int, steps: int) -> Trainer:
    return Trainer(initial_weights(inputs, horizons, np.random.default_rng(0)), _loss, steps)


def fit_network(
    trainer: Trainer, inputs: StormInputs, target: Floats, chance: Floats, weight: Floats, rng: np.random.Generator
) -> Weights:
    """`target` is the unaided forecast's miss in usual sizes, NaN where unknown. `weight` multiplies a row's loss."""
    known = (np.isfinite(target[..., ALONG]) * weight[:, None]).astype(np.float32)
    noise = _FEATURE_NOISE * rng.standard_normal(_NOISY_ROWS * inputs.own.shape[-1], np.float32)
    batches = partial(_varied, inputs, np.nan_to_num(target).astype(np.float32), known, noise=noise, rng=rng)
    return trainer.fit(initial_weights(inputs, target.shape[1], rng), chance, batches, rng)


def _varied(
    inputs: StormInputs, target: Floats, weight: Floats, rows: Ints, noise: Floats, rng: np.random.Generator
) -> list[Floats]:
    """Half of each batch in a mirror, and noise enough that a network cannot learn its few storms by heart."""
    (own, ways), target = inputs.take(rows), target[rows]
    own[:, ::2], ways[:, ::2] = StormInputs(own[:, ::2], ways[:, ::2]).mirrored(target.shape[-2])
    target[:, ::2] *= MIRROR
    first = rng.integers(len(noise) - own.size)
    return [own + noise[first : first + own.size].reshape(own.shape), ways, target, weight[rows]]


def _loss(weights: Any, own: Any, ways: Any, target: Any, weight: Any) -> Any:
    """Mean distance. A squared loss would hedge against every detour, and worsen the many flights that make none."""
    correction, log_spread = forward(weights, StormInputs(own, ways), keras.ops)
    miss = correction - target
    errors = distances(miss)
    speed_and_turn = tf.abs(miss[..., columns(SPEED, TURN)])
    loss = errors * [1.0, _VERTICAL_LOSS] + _SPEED_AND_TURN_LOSS * speed_and_turn + spread_loss(log_spread, errors)
    return tf.reduce_mean(weight[..., None] * loss)
