"""How the improved CTGAN's networks see a category: one-hot, or by the mean of a target over its rows."""

from dataclasses import dataclass

import numpy as np
from sklearn.preprocessing import scale

from airside.arrays import Floats, Ints
from airside.errors import AirsideError
from airside.sampling.columns.coding import Coded

ENCODINGS = ("leave_one_out", "target", "one_hot")
_TARGET_WIDTH = 8
_MOST_WIDTH = 4


@dataclass(frozen=True)
class Encoded:
    levels: Floats  # the vector of each level
    rows: Floats  # the vector of each real row


def encoding_target(real: Coded, classes: Ints) -> Floats:
    """The table's leading principal components. The paper names no target, and the class cannot encode itself."""
    points = np.hstack([real.numbers, real.one_hot(), np.eye(classes.max() + 1)[classes]])
    points = scale(points)
    return points @ np.linalg.eigh(points.T @ points)[1][:, -_TARGET_WIDTH:]


def encode_levels(codes: Ints, target: Floats, encoding: str) -> Encoded:
    """`target` gives a level the mean target of its rows. `leave_one_out` gives a row the mean of the others."""
    if encoding not in ENCODINGS:
        raise AirsideError(f"There is no encoding '{encoding}'. Use one of {', '.join(ENCODINGS)}.")
    counts = np.bincount(codes)
    if encoding == "one_hot" or len(counts) == 1:
        return Encoded(np.eye(len(counts)), np.eye(len(counts))[codes])
    means = np.column_stack([np.bincount(codes, column) for column in target.T]) / counts[:, None]
    rows = means[codes]
    if encoding == "leave_one_out":
        rows = rows + (rows - target) / np.maximum(counts - 1, 1)[codes, None]
    # Only the few directions in which the levels differ are kept, each with a spread of 1 over the levels.
    centre = means.mean(axis=0)
    _, spreads, directions = np.linalg.svd((means - centre) / np.sqrt(len(counts)), full_matrices=False)
    width = int(np.clip((spreads > 1e-6).sum(), 1, _MOST_WIDTH))
    projection = directions[:width].T / np.maximum(spreads[:width], 1e-6)
    return Encoded((means - centre) @ projection, (rows - centre) @ projection)
