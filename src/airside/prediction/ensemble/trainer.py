"""AdamW in a loop that XLA compiles once for all networks of one shape, however many train at a time."""

from collections.abc import Callable, Sequence
from functools import cache
from math import prod
from typing import Any

import numpy as np
import tensorflow as tf

from airside.arrays import Floats, Ints
from airside.prediction.ensemble.network import Weights

BATCH = 128
_STEPS_A_CALL = 10
_PEAK_RATE, _WEIGHT_DECAY, _LONGEST_GRADIENT = 4e-3, 0.1, 2.0
_WARMING = 0.05  # the share of the steps over which the rate rises, before it falls along a cosine
_MEAN_KEEPS, _SQUARE_KEEPS = 0.9, 0.999

Shapes = tuple[tuple[str, tuple[int, ...]], ...]


class Trainer:
    """Fits networks whose weights are shaped as `like`, in any thread. `loss` takes the weights and a batch."""

    def __init__(self, like: Weights, loss: Callable[..., Any], steps: int) -> None:
        self._shapes = tuple((name, values.shape) for name, values in like.items())
        self._run = _compiled(loss, self._shapes)
        step = np.arange(-(-steps // _STEPS_A_CALL) * _STEPS_A_CALL, dtype=np.float32)
        warmed, cooled = (step / steps / _WARMING).clip(max=1), ((step / steps - _WARMING) / (1 - _WARMING)).clip(0, 1)
        rate = _PEAK_RATE * (0.05 + 0.95 * warmed) * (0.01 + 0.99 * np.cos(np.pi / 2 * cooled) ** 2)
        # Adam's averages start at 0, which its rate makes up for.
        unbiased = rate * np.sqrt(1 - _SQUARE_KEEPS ** (step + 1)) / (1 - _MEAN_KEEPS ** (step + 1))
        self._rates = np.stack([rate, unbiased], axis=-1).reshape(-1, _STEPS_A_CALL, 2)

    def fit(
        self, first: Weights, chance: Floats, batches: Callable[[Ints], Sequence[Floats]], rng: np.random.Generator
    ) -> Weights:
        """Rows are drawn by their `chance`, as (step, row), and `batches` makes the loss's arguments of them."""
        flat = np.concatenate([first[name].ravel() for name, _ in self._shapes])
        state = [tf.constant(each) for each in (flat, 0 * flat, 0 * flat)]
        rows = rng.choice(len(chance), (*self._rates.shape[:2], BATCH), p=chance / chance.sum())
        for rates, its_rows in zip(self._rates, rows, strict=True):
            state = self._run(*state, rates, *batches(its_rows))
        return {name: values.numpy() for name, values in _named(state[0], self._shapes).items()}


def _named(flat: Any, shapes: Shapes) -> dict[str, Any]:
    parts = tf.split(flat, [prod(shape) for _, shape in shapes])
    return {name: tf.reshape(part, shape) for (name, shape), part in zip(shapes, parts, strict=True)}


@cache
def _compiled(loss: Callable[..., Any], shapes: Shapes) -> Any:
    """Keras's own optimisers hold one network's state in variables, so each thread would need its own compilation."""

    @tf.function(jit_compile=True, autograph=False)
    def run(weights: Any, mean: Any, square: Any, rates: Any, *batches: Any) -> Any:
        def step(index: Any, weights: Any, mean: Any, square: Any) -> Any:
            with tf.GradientTape() as tape:
                tape.watch(weights)
                value = loss(_named(weights, shapes), *(each[index] for each in batches))
            gradient = tf.clip_by_norm(tape.gradient(value, weights), _LONGEST_GRADIENT)
            mean += (1 - _MEAN_KEEPS) * (gradient - mean)
            square += (1 - _SQUARE_KEEPS) * (gradient * gradient - square)
            weights -= rates[index, 0] * _WEIGHT_DECAY * weights + rates[index, 1] * mean / (tf.sqrt(square) + 1e-7)
            return index + 1, weights, mean, square

        return tf.while_loop(lambda index, *_: index < _STEPS_A_CALL, step, (0, weights, mean, square))[1:]

    return run
