"""The storm network: it scores each way ahead by the same rule, and corrects the unaided forecast towards the best.

Sharing that rule among the ways is what lets a hundred stormy flights teach it. As in `prediction.network`,
Keras trains it and NumPy applies it.
"""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np

from airside.arrays import Floats
from airside.parallel.threads import by_blocks
from airside.prediction.ensemble.network import SPREADS, Weights, dense_layer, drawn_weights
from airside.prediction.motion import MIRROR, QUANTITIES
from airside.prediction.storms.features import BEARINGS_DEG, StormInputs

_OWN_UNITS, _WAY_UNITS, _TRUNK_UNITS, _HEADS = 48, 24, 64, 4
_ANGLE = np.radians(BEARINGS_DEG).astype(np.float32)
_PLACE = 2 * np.stack([_ANGLE, np.abs(_ANGLE)], axis=-1)
# What flying each way does to the distance along and across, and to the track.
_EFFECT = 8 * np.stack([np.cos(_ANGLE) - 1, np.sin(_ANGLE), _ANGLE], axis=-1)
_CHOSEN = _HEADS * _EFFECT.shape[1]


def initial_weights(inputs: StormInputs, horizons: int, rng: np.random.Generator) -> Weights:
    shapes = {
        "own": (inputs.own.shape[-1], _OWN_UNITS),
        "way": (inputs.ways.shape[-1], _WAY_UNITS),
        "place": (_PLACE.shape[1], _WAY_UNITS),
        "own_to_way": (_OWN_UNITS, _WAY_UNITS),
        "score": (_WAY_UNITS, _HEADS),
        "leaning": (_OWN_UNITS, len(_ANGLE)),
        "trunk": (_OWN_UNITS + _CHOSEN + 2 * _WAY_UNITS, _TRUNK_UNITS),
        "deeper": (_TRUNK_UNITS, _TRUNK_UNITS),
        "out": (_TRUNK_UNITS + _CHOSEN, horizons * (QUANTITIES + SPREADS)),
    }
    return drawn_weights(shapes, {"score", "leaning", "out"}, rng)


def forward(weights: Mapping[str, Any], inputs: StormInputs, ops: Any = np) -> tuple[Any, Any]:
    """The correction in usual sizes, as (moment, horizon, quantity), and the logarithms of its two spreads."""
    dense = partial(dense_layer, weights, ops)
    state = ops.maximum(dense("own", inputs.own), 0.0)
    ways = ops.maximum(dense("way", inputs.ways) + dense("place", _PLACE) + dense("own_to_way", state)[:, None], 0.0)
    liking = ops.exp(ops.clip(3 * (dense("score", ways) + dense("leaning", state)[..., None]), -15.0, 15.0))
    shares = ops.transpose(liking / ops.sum(liking, axis=1, keepdims=True), (0, 2, 1))
    chosen = ops.reshape(ops.matmul(shares, _EFFECT), (-1, _CHOSEN))
    summary = ops.concatenate([state, chosen, ops.max(ways, axis=1), ways[:, len(_ANGLE) // 2]], axis=-1)
    trunk = ops.maximum(dense("trunk", summary), 0.0)
    trunk = trunk + ops.maximum(dense("deeper", trunk), 0.0)
    out = dense("out", ops.concatenate([trunk, chosen], axis=-1))
    out = ops.reshape(out, (-1, out.shape[-1] // (QUANTITIES + SPREADS), QUANTITIES + SPREADS))
    return out[..., :QUANTITIES], out[..., QUANTITIES:]


def ensemble(members: Sequence[Weights], inputs: StormInputs, horizons: int) -> tuple[Floats, Floats]:
    """The mean correction and spread of every network, as it is and in a mirror."""
    correction, spread = by_blocks(lambda *block: _mean_answer(members, StormInputs(*block), horizons), *inputs)
    return correction, spread


def _mean_answer(members: Sequence[Weights], inputs: StormInputs, horizons: int) -> tuple[Floats, Floats]:
    seen = [(inputs, 1), (inputs.mirrored(horizons), MIRROR)]
    answers = [(*forward(weights, each), signs) for weights in members for each, signs in seen]
    correction = np.mean([motion * signs for motion, _, signs in answers], axis=0)
    return correction, np.exp(np.mean([log_spread for _, log_spread, _ in answers], axis=0).clip(-5, 5))
