"""The seven networks of the paper's ablation, from one builder."""

import random
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from threading import Lock
from typing import Any

import keras
import numpy as np
import tensorflow as tf
from keras import layers

from airside.arrays import Floats, Ints
from airside.prediction.settings import Hyperparameters, NetworkName
from airside.prediction.storms.settings import StormNetworkName

FEATURE_ATTENTION, TEMPORAL_ATTENTION = "feature_attention", "temporal_attention"
# A short window trains faster without a loop in the graph. A long one would take too long to trace.
_LONGEST_UNROLLED = 10
_BUILDING = Lock()


def build_network(
    name: NetworkName | StormNetworkName, window: int, features: int, outputs: int, sizes: Hyperparameters
) -> keras.Model:
    """Its Table 2, less the parts that the name leaves out. T is temporal attention, F feature attention, DA both."""
    parts = set(name.split("-"))
    inputs = values = keras.Input((window, features))
    convolutions = [
        (sizes.filters_1, sizes.kernel_1, sizes.stride_1),
        (sizes.filters_2, sizes.kernel_2, sizes.stride_2),
    ]
    for filters, kernel, stride in convolutions if "CNN" in parts else []:
        # Unpadded, the paper's layers would leave one of its six steps, and nothing for attention to choose from.
        values = layers.Conv1D(filters, kernel, stride, padding="same", activation="relu")(values)
        values = layers.MaxPooling1D(2, 1, padding="same")(values)
    if parts & {"F", "DA"}:
        weights = layers.Softmax(name=FEATURE_ATTENTION)(layers.Dense(values.shape[-1], "tanh")(values))
        values = values * weights
    attends_in_time = bool(parts & {"T", "DA", "Attention"})
    for units, keeps_steps in ((sizes.units_1, True), (sizes.units_2, attends_in_time)):
        recurrent = layers.LSTM(units, return_sequences=keeps_steps, unroll=window <= _LONGEST_UNROLLED)
        values = layers.Bidirectional(recurrent)(values) if "BiLSTM" in parts else recurrent(values)
        values = layers.Dropout(sizes.dropout)(values)
    if attends_in_time:
        # A positive bias keeps the one ReLU unit from starting dead.
        scores = layers.Dense(1, "relu", bias_initializer=keras.initializers.Constant(1.0))(values)
        values = keras.ops.sum(values * layers.Softmax(axis=1, name=TEMPORAL_ATTENTION)(scores), axis=1)
    return keras.Model(inputs, layers.Dense(outputs)(values))


@contextmanager
def seeded(seed: int) -> Iterator[None]:
    """A network that is built in here trains the same, whatever other threads do.

    Keras seeds each layer from Python's generator. Its own `set_random_seed` would also undo the other threads' graphs.
    """
    with _BUILDING:
        tf.get_logger().setLevel("ERROR")  # each network is traced once, which TensorFlow takes for a mistake
        random.seed(seed)
        yield


def squared_error(outputs: Any, wanted: Any) -> Any:
    return tf.reduce_mean((outputs - wanted) ** 2)


def fit(
    network: keras.Model,
    inputs: Any,
    labels: Floats,
    loss: Callable,
    rate: Any,
    epochs: int,
    batch_size: int,
    seed: int,
    after_epoch: Callable[[float], None] | None = None,
) -> None:
    """By Adam. `inputs` is an array, or a list of them. `after_epoch` is told each epoch's mean loss."""
    optimiser = keras.optimizers.Adam(rate)
    optimiser.build(network.trainable_variables)

    @tf.function(autograph=False)
    def step(batch: Any, wanted: Any) -> Any:
        with tf.GradientTape() as tape:
            value = loss(network(batch, training=True), wanted)
        optimiser.apply(tape.gradient(value, network.trainable_variables))
        return value

    rng, size = np.random.default_rng(seed), min(batch_size, len(labels))
    for _ in range(epochs):
        batches = rng.permutation(len(labels))[: len(labels) // size * size].reshape(-1, size)
        losses = [step(_taken(inputs, rows), labels[rows]) for rows in batches]
        if after_epoch:
            after_epoch(float(np.mean(losses)))


def _taken(inputs: Any, rows: Ints) -> Any:
    return keras.tree.map_structure(lambda values: values[rows], inputs)


def outputs_of(network: keras.Model, inputs: Any) -> Floats:
    count = len(keras.tree.flatten(inputs)[0])
    batches = np.array_split(np.arange(count), count // 8192 + 1)
    return np.concatenate([np.asarray(network(_taken(inputs, rows))) for rows in batches])


def mean_attention(network: keras.Model, inputs: Floats) -> dict[str, list]:
    """The mean weights of the attention layers that the network has, by step and, for features, by channel."""
    layers_used = [layer for layer in network.layers if layer.name in {FEATURE_ATTENTION, TEMPORAL_ATTENTION}]
    return {
        layer.name: outputs_of(keras.Model(network.input, layer.output), inputs[:2000]).mean(axis=0).tolist()
        for layer in layers_used
    }
