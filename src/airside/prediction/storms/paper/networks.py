"""The paper's CNN encoder of cubes, its four recurrent networks, and its loss."""

import math
from typing import Any

import keras
import numpy as np
import tensorflow as tf
from keras import layers

from airside.arrays import Floats
from airside.prediction.paper.networks import build_network, fit, seeded
from airside.prediction.settings import Hyperparameters
from airside.prediction.storms.settings import StormNetworkName

# Its section 3.1.2, as (filters, kernel, stride), and its equations 6 and 7.
_CONVOLUTIONS = ((1, 6, 1), (2, 3, 2), (4, 1, 2))
_DENSE_UNITS = (15, 3)
_DROPOUT = 0.01
_DIVERGENCE_WEIGHT, _VELOCITY_WEIGHT = 0.1, 0.3
# Its table of settings is missing.
_BATCH, _RATE = 128, 5e-3
# It does not say how the encoder learns before the CTGAN needs it.
_ENCODER_STEPS, _DECODER_UNITS, _COARSE_CELLS = 150, 32, 8


def cube_encoder(shape: tuple[int, ...]) -> keras.Model:
    """A plain ReLU could silence its single first filter for good, so the activation leaks."""
    parts = [layers.Conv2D(*sizes, activation="leaky_relu") for sizes in _CONVOLUTIONS] + [layers.Flatten()]
    for units in _DENSE_UNITS:
        parts += [layers.Dense(units, "leaky_relu"), layers.Dropout(_DROPOUT)]
    return keras.Sequential([keras.Input(shape), *parts])


class _EncodedOnce(layers.Layer):
    """Nine cubes in ten are empty, and convolving those would take most of the training. So one stands for all."""

    def __init__(self, encoder: keras.Model) -> None:
        super().__init__()
        self.encoder = encoder

    def call(self, cubes: Any, training: bool = False) -> Any:
        has_echoes = tf.reduce_any(cubes != 0, [1, 2, 3])
        codes = self.encoder(tf.concat([tf.zeros_like(cubes[:1]), cubes[has_echoes]], 0), training=training)
        return tf.gather(codes, tf.where(has_echoes, tf.cumsum(tf.cast(has_echoes, tf.int32)), 0))

    def compute_output_shape(self, input_shape: tuple[int, ...]) -> tuple[int, ...]:
        return input_shape[0], _DENSE_UNITS[-1]


def storm_network(
    name: StormNetworkName, inputs: list[Floats], label_shape: tuple[int, ...], units: int
) -> keras.Model:
    """The code of the cube joins each point of the window."""
    points, cube = (keras.Input(each.shape[1:]) for each in inputs)
    window = points.shape[1]
    code = _EncodedOnce(cube_encoder(cube.shape[1:]))(cube)
    joined = layers.Concatenate()([points, layers.RepeatVector(window)(code)])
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


def trained_network(
    name: StormNetworkName, inputs: list[Floats], labels: Floats, real: int, epochs: int, units: int, seed: int
) -> keras.Model:
    """It learns for as many steps as the `real` windows alone would take, so augmentation gains nothing by more."""
    with seeded(seed):
        network = storm_network(name, inputs, labels.shape[1:], units)
    fit(network, inputs, labels, three_term_loss, _falling_rate(epochs, real), epochs, _BATCH, seed)
    return network


def trained_encoder(cubes: Floats, seed: int) -> keras.Model:
    """The encoder alone, for the CTGAN's condition. It learns features from which a coarse cube can be rebuilt."""
    coarse = np.asarray(keras.ops.average_pool(cubes, _COARSE_CELLS)).mean(axis=-1).reshape(len(cubes), -1)
    coarse /= coarse.std() or 1.0
    with seeded(seed):
        encoder = cube_encoder(cubes.shape[1:])
        decoder = [layers.Dense(_DECODER_UNITS, "leaky_relu"), layers.Dense(coarse.shape[1])]
        rebuilder = keras.Sequential([encoder, *decoder])
    epochs = math.ceil(_ENCODER_STEPS / max(len(cubes) // _BATCH, 1))
    fit(
        rebuilder,
        cubes,
        coarse,
        keras.losses.MeanSquaredError(),
        _falling_rate(epochs, len(cubes)),
        epochs,
        _BATCH,
        seed,
    )
    return encoder


def _falling_rate(epochs: int, rows: int) -> Any:
    """It reaches 0 after so many passes over so many rows, and stays there."""
    return keras.optimizers.schedules.CosineDecay(_RATE, epochs * max(rows // _BATCH, 1))
