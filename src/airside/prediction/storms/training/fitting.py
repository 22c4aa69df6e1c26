"""Train storm networks, all through one compiled loop."""

from functools import partial
from typing import Any

import keras
import numpy as np
import tensorflow as tf

from airside.arrays import Floats, Ints
from airside.prediction.ensemble.fitting import Trainer, distances, spread_loss
from airside.prediction.ensemble.network import Weights
from airside.prediction.motion import MIRROR
from airside.prediction.storms.features import StormInputs
from airside.prediction.storms.network import forward, initial_weights

_FEATURE_NOISE = 0.2


def storm_trainer(inputs: StormInputs, horizons: int, steps: int) -> Trainer:
    return Trainer(initial_weights(inputs, horizons, np.random.default_rng(0)), _loss, steps)


def fit_network(
    trainer: Trainer, inputs: StormInputs, target: Floats, chance: Floats, weight: Floats, rng: np.random.Generator
) -> Weights:
    """`target` is the unaided forecast's miss in usual sizes, NaN where unknown. `weight` multiplies a row's loss."""
    known = (np.isfinite(target[..., 0]) * weight[:, None]).astype(np.float32)
    batches = partial(_varied, inputs, np.nan_to_num(target).astype(np.float32), known, rng=rng)
    return trainer.fit(initial_weights(inputs, target.shape[1], rng), chance, batches, rng)


def _varied(inputs: StormInputs, target: Floats, weight: Floats, rows: Ints, rng: np.random.Generator) -> list[Floats]:
    """Half of each batch in a mirror, and noise enough that a network cannot learn its few storms by heart."""
    (own, ways), target = inputs.take(rows), target[rows]
    own[:, ::2], ways[:, ::2] = StormInputs(own[:, ::2], ways[:, ::2]).mirrored(target.shape[-2])
    target[:, ::2] *= MIRROR
    return [own + _FEATURE_NOISE * rng.standard_normal(own.shape, np.float32), ways, target, weight[rows]]


def _loss(weights: Any, own: Any, ways: Any, target: Any, weight: Any) -> Any:
    """Squared for small errors and linear for large ones, so that no single detour rules a batch."""
    correction, log_spread = forward(weights, StormInputs(own, ways), keras.ops)
    miss = correction - target
    errors = distances(miss)
    loss = (tf.sqrt(1 + errors**2) - 1) * [1.0, 0.4] + 0.1 * tf.abs(miss[..., 3:]) + spread_loss(log_spread, errors)
    return tf.reduce_mean(weight[..., None] * loss)
