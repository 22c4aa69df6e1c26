"""The paper's CNN encoder of cubes, its four recurrent networks, and its loss."""

from typing import Any

import keras
import tensorflow as tf
from keras import layers

from airside.arrays import Floats
from airside.prediction.paper.networks import build_network, fit, outputs_of, start_afresh
from airside.prediction.settings import Hyperparameters
from airside.prediction.storms.settings import StormNetworkName, StormPaperSettings

# Its section 3.1.2, as (filters, kernel, stride), and its equations 6 and 7.
_CONVOLUTIONS = ((1, 6, 1), (2, 3, 2), (4, 1, 2))
_DENSE_UNITS = (15, 3)
_DROPOUT = 0.01
_DIVERGENCE_WEIGHT, _VELOCITY_WEIGHT = 0.1, 0.3
# Its table of settings is missing.
_BATCH, _RATE = 128, 5e-3


def cube_encoder(shape: tuple[int, ...]) -> keras.Model:
    """A plain ReLU could silence its single first filter for good, so the activation leaks."""
    parts = [layers.Conv2D(*sizes, activation="leaky_relu") for sizes in _CONVOLUTIONS] + [layers.Flatten()]
    for units in _DENSE_UNITS:
        parts += [layers.Dense(units, "leaky_relu"), layers.Dropout(_DROPOUT)]
    return keras.Sequential([keras.Input(shape), *parts])


def storm_network(
    name: StormNetworkName, inputs: list[Floats], label_shape: tuple[int, ...], units: int
) -> keras.Model:
    """The code of the cube joins each point of the window."""
    points, cube = (keras.Input(each.shape[1:]) for each in inputs)
    window = points.shape[1]
    joined = layers.Concatenate()([points, layers.RepeatVector(window)(cube_encoder(cube.shape[1:])(cube))])
    sizes = Hyperparameters(filters_1=units, filters_2=units, units_1=units, units_2=units, dropout=_DROPOUT)
    recurrent = build_network(name, window, joined.shape[-1], label_shape[0] * label_shape[1], sizes)
    return keras.Model([points, cube], layers.Reshape(label_shape)(recurrent(joined)))


def three_term_loss(predicted: Any, truth: Any) -> Any:
    """Both are (window, time, variable). The divergence is between normal distributions fitted over the batch."""
    miss = predicted - truth
    (mean, variance), (true_mean, true_variance) = (tf.nn.moments(each, [0]) for each in (predicted, truth))
    variance, true_variance = variance + 1e-3, true_variance + 1e-3
    divergence = (tf.math.log(true_variance / variance) + (variance + (mean - true_mean) ** 2) / true_variance - 1) / 2
    velocity = tf.reduce_sum(tf.abs(miss[:, 1:] - miss[:, :-1]), [1, 2]) / miss.shape[1]
    return (
        tf.reduce_mean(tf.reduce_sum(miss**2, -1))
        + _DIVERGENCE_WEIGHT * tf.reduce_mean(tf.reduce_sum(divergence, -1))
        + _VELOCITY_WEIGHT * tf.reduce_mean(velocity)
    )


def trained_outputs(
    name: StormNetworkName,
    inputs: list[Floats],
    labels: Floats,
    tested: list[Floats],
    plan: StormPaperSettings,
    seed: int,
) -> Floats:
    start_afresh(seed)
    network = storm_network(name, inputs, labels.shape[1:], plan.units)
    rate = keras.optimizers.schedules.CosineDecay(_RATE, plan.epochs * max(len(labels) // _BATCH, 1))
    fit(network, inputs, labels, three_term_loss, rate, plan.epochs, _BATCH, seed)
    return outputs_of(network, tested)
