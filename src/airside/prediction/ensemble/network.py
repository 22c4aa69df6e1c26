"""The network that weighs similar past flights against the aircraft's own motion.

It is written once, against the operations that NumPy and `keras.ops` share: Keras trains it, and NumPy
applies it without the seconds that importing TensorFlow takes.
"""

from collections.abc import Mapping
from functools import partial
from typing import Any

import numpy as np

from airside.prediction.ensemble.features import Inputs
from airside.prediction.features import columns
from airside.prediction.motion import QUANTITIES
from airside.prediction.similar.neighbours import Future, Neighbour

Weights = dict[str, np.ndarray]
SPREADS = 2  # horizontal and vertical
_FLIGHT_UNITS, _TRUNK_UNITS = 48, 128
# Each past flight gets scores at each horizon: two heads of attention, and whether the aircraft will join its path.
_FOR_POSITION, _FOR_HEIGHT_AND_SPEED, _JOINS = range(3)
_SCORES = 3
_JOINED = columns(Future.JOINED_ALONG_M, Future.JOINED_ACROSS_M)
_COPIED = columns(Future.COPIED_ALONG_M, Future.COPIED_ACROSS_M)
_SUMMARY = QUANTITIES + 2  # the mean guess, and the scatter of its position along and across


def initial_weights(own_features: int, horizons: int, rng: np.random.Generator) -> Weights:
    guesses = horizons * len(Future)
    shapes = {
        "own": (own_features, _TRUNK_UNITS),
        "own_to_flight": (_TRUNK_UNITS, _FLIGHT_UNITS),
        "flight": (len(Neighbour) + guesses, _FLIGHT_UNITS),
        "first_look": (_FLIGHT_UNITS, 1),
        "consensus": (_FLIGHT_UNITS, _FLIGHT_UNITS),
        "second_look": (_FLIGHT_UNITS, _FLIGHT_UNITS),
        "attention": (_FLIGHT_UNITS, horizons * _SCORES),
        "trunk": (_TRUNK_UNITS + _FLIGHT_UNITS + horizons * _SUMMARY, _TRUNK_UNITS),
        "deeper": (_TRUNK_UNITS, _TRUNK_UNITS),
        "out": (_TRUNK_UNITS, horizons * (2 * QUANTITIES + SPREADS)),
    }
    return drawn_weights(shapes, {"first_look", "attention", "out"}, rng)


def drawn_weights(shapes: Mapping[str, tuple[int, int]], quiet: set[str], rng: np.random.Generator) -> Weights:
    """For dense layers of these (inputs, outputs). The `quiet` ones start near zero."""
    weights = {}
    for name, (inputs, outputs) in shapes.items():
        gain = 0.1 if name in quiet else 1.0
        weights[name] = (gain * rng.standard_normal((inputs, outputs)) / np.sqrt(inputs)).astype(np.float32)
        weights[f"{name}_bias"] = np.zeros(outputs, np.float32)
    return weights


def dense_layer(weights: Mapping[str, Any], ops: Any, name: str, values: Any) -> Any:
    flat = ops.matmul(ops.reshape(values, (-1, values.shape[-1])), weights[name]) + weights[f"{name}_bias"]
    return ops.reshape(flat, (-1, *values.shape[1:-1], flat.shape[-1]))


def forward(weights: Mapping[str, Any], inputs: Inputs, ops: Any = np) -> tuple[Any, Any]:
    """The departure from the fading turn, as (moment, horizon, quantity), and the logarithms of its two spreads."""
    own, present, future = inputs
    _, flights, horizons, _ = future.shape
    dense = partial(dense_layer, weights, ops)

    def relu(values: Any) -> Any:
        return ops.maximum(values, 0.0)

    def soft(values: Any) -> Any:
        return values / ops.sqrt(1 + 0.25 * values * values)

    def sigmoid(values: Any) -> Any:
        return 1 / (1 + ops.exp(-ops.clip(values, -15.0, 15.0)))

    def shares(scores: Any, found: Any) -> Any:
        """A softmax over the flights that were found, with a little left for none of them."""
        raised = ops.exp(ops.clip(scores, -15.0, 15.0)) * found
        return raised / (ops.sum(raised, axis=1, keepdims=True) + 0.01)

    found, unlike = present[..., columns(Neighbour.FOUND)], present[..., columns(Neighbour.UNLIKENESS)]
    state = relu(dense("own", own))
    described = soft(ops.concatenate([present, ops.reshape(future, (-1, flights, horizons * len(Future)))], axis=-1))
    each = relu(dense("flight", described) + dense("own_to_flight", state)[:, None])
    consensus = ops.sum(shares(dense("first_look", each) - 2 * unlike, found) * each, axis=1)
    each = each + relu(dense("second_look", each) + dense("consensus", consensus)[:, None])

    scores = ops.reshape(dense("attention", each), (-1, flights, horizons, _SCORES))
    heads = scores[..., columns(_FOR_POSITION, _FOR_HEIGHT_AND_SPEED)]
    attention = shares(heads - 2 * unlike[..., None], found[..., None])
    for_position, for_height = attention[..., columns(_FOR_POSITION)], attention[..., columns(_FOR_HEIGHT_AND_SPEED)]
    joins = sigmoid(scores[..., columns(_JOINS)])
    place = joins * future[..., _JOINED] + (1 - joins) * future[..., _COPIED]
    mean_place = ops.sum(for_position * place, axis=1)
    scatter = ops.sum(for_position * ops.abs(place - mean_place[:, None]), axis=1)
    height_and_speed = ops.sum(for_height * future[..., columns(Future.HEIGHT_FT, Future.SPEED_KT)], axis=1)
    turn = ops.sum(for_position * future[..., columns(Future.TURN_DEG)], axis=1)
    guess = ops.concatenate([mean_place, height_and_speed, turn], axis=-1)

    summary = soft(ops.reshape(ops.concatenate([guess, scatter], axis=-1), (-1, horizons * _SUMMARY)))
    trunk = relu(dense("trunk", ops.concatenate([state, consensus, summary], axis=-1)))
    trunk = trunk + relu(dense("deeper", trunk))
    out = ops.reshape(dense("out", trunk), (-1, horizons, 2 * QUANTITIES + SPREADS))
    trust = sigmoid(out[..., :QUANTITIES] + 1)
    correction, log_spread = out[..., QUANTITIES:-SPREADS], out[..., -SPREADS:]
    return trust * guess + correction, log_spread
