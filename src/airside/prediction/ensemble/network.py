"""The network that weighs similar past flights against the aircraft's own motion.

It is written once, against the operations that NumPy and `keras.ops` share: Keras trains it, and NumPy
applies it without the seconds that importing TensorFlow takes.
"""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from airside.prediction.ensemble.features import Inputs
from airside.prediction.ensemble.intent import Cleared
from airside.prediction.features import columns
from airside.prediction.forks import MOST_PATHS, PLACES
from airside.prediction.motion import HEIGHT, HORIZONTAL, QUANTITIES
from airside.prediction.similar.neighbours import PLACE_GUESSES, Future, Neighbour

Weights = dict[str, np.ndarray]
SPREADS = 2  # horizontal and vertical
_FLIGHT_UNITS, _TRUNK_UNITS = 48, 128
# Each past flight gets scores at each horizon: two heads of attention, then gates. Those lead from its copied
# manoeuvre to each of its other guesses of the place in turn, and last to its very altitude and speed.
_FOR_POSITION, _FOR_HEIGHT_AND_SPEED, _JOINS = range(3)
SCORES = _JOINS + len(PLACE_GUESSES)
_READ = Future.SHARE_PAST_END + 1  # the columns of a future that describe it
_SUMMARY = QUANTITIES + 2  # the mean guess, and the scatter of its position along and across


_IS_HEIGHT = (np.arange(QUANTITIES) == HEIGHT).astype(np.float32)
_FORKS_START_APART = 0.3


class Answer(NamedTuple):
    """In usual sizes."""

    departure: Any  # (horizon, quantity, moment), from the fading turn
    log_spread: Any  # (horizon, 4, moment)
    forks: Any  # (path, horizon, place, moment), from `departure`
    fork_scores: Any  # (path, moment): logarithms of their chances, but for a constant


def initial_weights(own_features: int, horizons: int, rng: np.random.Generator) -> Weights:
    guesses = horizons * _READ
    shapes = {
        "own": (own_features, _TRUNK_UNITS),
        "own_to_flight": (_TRUNK_UNITS, _FLIGHT_UNITS),
        "flight": (len(Neighbour) + guesses, _FLIGHT_UNITS),
        "cleared": (horizons * len(Cleared), _TRUNK_UNITS),
        "first_look": (_FLIGHT_UNITS, 1),
        "consensus": (_FLIGHT_UNITS, _FLIGHT_UNITS),
        "second_look": (_FLIGHT_UNITS, _FLIGHT_UNITS),
        "attention": (_FLIGHT_UNITS, horizons * SCORES),
        "trunk": (_TRUNK_UNITS + _FLIGHT_UNITS + horizons * _SUMMARY, _TRUNK_UNITS),
        "deeper": (_TRUNK_UNITS, _TRUNK_UNITS),
        "out": (_TRUNK_UNITS, horizons * (2 * QUANTITIES + SPREADS)),
        "levelling": (_TRUNK_UNITS, horizons),
        "track_spread": (_TRUNK_UNITS, horizons * 2),
        "fork_attention": (_FLIGHT_UNITS, MOST_PATHS),
        "fork_trunk": (_TRUNK_UNITS, _TRUNK_UNITS),
        "fork_out": (_TRUNK_UNITS, MOST_PATHS * horizons * PLACES),
        "fork_trust": (_TRUNK_UNITS, MOST_PATHS),
        "fork_scores": (_TRUNK_UNITS, MOST_PATHS),
    }
    quiet = {"first_look", "attention", "out", "levelling", "track_spread", "fork_out", "fork_trust", "fork_scores"}
    weights = drawn_weights(shapes, quiet, rng)
    # At first, each guess of the place has about the same share.
    weights["attention_bias"].reshape(horizons, SCORES)[:, _JOINS + 1 :] = -1
    # Only the nearest path learns from an outcome, so each starts in another direction, and one straight on.
    directions = np.array([[0, 0, 0], [0, 1, 0], [0, -1, 0], [0, 0, 1], [0, 0, -1]], np.float32)
    weights["fork_out_bias"] += _FORKS_START_APART * np.tile(directions, horizons).ravel()
    return weights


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


def forward(weights: Mapping[str, Any], inputs: Inputs, ops: Any = np) -> Answer:
    """The inputs are `laid_out`."""
    own, present, future, cleared = inputs
    horizons, _, flights, moments = future.shape

    def dense(name: str, values: Any) -> Any:
        flat = ops.matmul(ops.transpose(weights[name]), ops.reshape(values, (values.shape[0], -1)))
        return ops.reshape(flat + weights[f"{name}_bias"][:, None], (flat.shape[0], *values.shape[1:]))

    def relu(values: Any) -> Any:
        return ops.maximum(values, 0.0)

    def soft(values: Any) -> Any:
        return values / ops.sqrt(1 + 0.25 * values * values)

    def sigmoid(values: Any) -> Any:
        return 0.5 + 0.5 * ops.tanh(0.5 * values)

    def shares(scores: Any) -> Any:
        """A softmax over the flights that were found, with a little left for none of them."""
        raised = ops.exp(ops.clip(scores, -15.0, 15.0)) * present[int(Neighbour.FOUND)]
        return raised / (ops.sum(raised, axis=-2, keepdims=True) + 0.01)

    unlike = present[int(Neighbour.UNLIKENESS)]
    state = relu(dense("own", own) + dense("cleared", soft(ops.reshape(cleared, (-1, moments)))))
    described = soft(ops.concatenate([present, ops.reshape(future[:, :_READ], (-1, flights, moments))]))
    each = relu(dense("flight", described) + dense("own_to_flight", state)[:, None])
    consensus = ops.sum(shares(dense("first_look", each) - 2 * unlike) * each, axis=-2)
    each = each + relu(dense("second_look", each) + dense("consensus", consensus)[:, None])

    scores = ops.reshape(dense("attention", each), (horizons, SCORES, flights, moments))
    attention = shares(scores[:, columns(_FOR_POSITION, _FOR_HEIGHT_AND_SPEED)] - 2 * unlike)
    for_position, for_height = attention[:, columns(_FOR_POSITION)], attention[:, columns(_FOR_HEIGHT_AND_SPEED)]
    gates = sigmoid(scores[:, _JOINS:])
    place, *others = (future[:, columns(*guess)] for guess in PLACE_GUESSES)
    for gate, other in enumerate(others):
        place = place + gates[:, columns(gate)] * (other - place)
    changes = future[:, columns(Future.HEIGHT_FT, Future.SPEED_KT)]
    changes = changes + gates[:, -1:] * (
        future[:, columns(Future.TO_ITS_ALTITUDE_FT, Future.TO_ITS_SPEED_KT)] - changes
    )
    mean_place = ops.sum(for_position * place, axis=-2)
    scatter = ops.sum(for_position * ops.abs(place - mean_place[:, :, None]), axis=-2)
    height_and_speed = ops.sum(for_height * changes, axis=-2)
    turn = ops.sum(for_position * future[:, columns(Future.TURN_DEG)], axis=-2)
    guess = ops.concatenate([mean_place, height_and_speed, turn], axis=1)

    summary = soft(ops.reshape(ops.concatenate([guess, scatter], axis=1), (-1, moments)))
    trunk = relu(dense("trunk", ops.concatenate([state, consensus, summary])))
    trunk = trunk + relu(dense("deeper", trunk))
    out = ops.reshape(dense("out", trunk), (horizons, -1, moments))
    trust = sigmoid(out[:, :QUANTITIES] + 1)
    correction, log_spread = out[:, QUANTITIES:-SPREADS], out[:, -SPREADS:]
    departure = trust * guess + correction
    obeys = sigmoid(dense("levelling", trunk))[:, None] * cleared[:, columns(Cleared.IS_KNOWN)]
    departure = departure + obeys * _IS_HEIGHT[:, None] * (cleared[:, columns(Cleared.HEIGHT_FT)] - departure)
    by_track = log_spread[:, columns(HORIZONTAL)] + ops.reshape(dense("track_spread", trunk), (horizons, 2, moments))

    # Each path attends to past flights of its own choice, and to the same ones at every horizon.
    followed = shares(dense("fork_attention", each) - unlike)
    places = ops.concatenate([place, changes[:, :1]], axis=1)
    guesses = ops.sum(followed[:, None, None] * places, axis=-2)
    branch = relu(dense("fork_trunk", trunk))
    forks = sigmoid(dense("fork_trust", branch) - 1)[:, None, None] * (guesses - departure[:, :PLACES])
    forks = forks + ops.reshape(dense("fork_out", branch), (MOST_PATHS, horizons, PLACES, moments))
    return Answer(departure, ops.concatenate([log_spread, by_track], axis=1), forks, dense("fork_scores", branch))
