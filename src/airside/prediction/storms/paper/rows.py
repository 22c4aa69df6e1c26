"""The paper's check of its samplers: single track points of severe flights, made anew and set beside the real ones."""

from typing import Any, get_args

import numpy as np
from scipy.ndimage import gaussian_filter1d

from airside import sampling
from airside.arrays import Bools, Floats
from airside.prediction.storms.paper.samples import VARIABLES
from airside.prediction.storms.settings import SamplerName
from airside.prediction.storms.windows.drawing import Windows
from airside.prediction.storms.windows.synthesis import sampler_named

COLUMNS = ("time", *VARIABLES)
_BINS = 60
_MOST_LOSSES = 100
_NORMAL_ROWS_TO_A_SEVERE_ONE = 2


def track_points(windows: Windows) -> Floats:
    return np.column_stack([windows.flown_s, windows.moments.numbers[:, : len(VARIABLES)]])


def compare_rows(rows: Floats, is_severe: Bools, held_out: Floats, epochs: int, seed: int) -> dict[str, Any]:
    """Each sampler makes as many severe rows as there are. The weather is the condition."""
    real, normal = rows[is_severe], np.random.default_rng(seed).permutation(rows[~is_severe])
    rows = np.vstack([real, normal[: _NORMAL_ROWS_TO_A_SEVERE_ONE * len(real)]])
    labels = (np.arange(len(rows)) < len(real)).astype(int)
    samplers = {name: sampler_named(name, {1: 2 * len(real)}, epochs, seed) for name in get_args(SamplerName)}
    made = {name: sampler.fit_resample(rows, labels)[0][len(rows) :] for name, sampler in samplers.items()}
    by_epoch = samplers["ctgan"].losses_.reshape(epochs, -1, 2).mean(axis=1)
    shown = np.arange(0, epochs, epochs // _MOST_LOSSES + 1)
    return {
        "rows": len(real),
        "scores": {
            name: {
                "mmd": sampling.mmd(real, each),
                "med": sampling.med(real, each),
                "held_out_mmd": sampling.mmd(held_out, each),
            }
            for name, each in ({"real": real} | made).items()
        },
        "densities": {name: _densities({"real": real} | made, at) for at, name in enumerate(COLUMNS)},
        "losses": {
            "epoch": (shown + 1).tolist(),
            "generator": by_epoch[shown, 0].tolist(),
            "critic": by_epoch[shown, 1].tolist(),
        },
    }


def _densities(tables: dict[str, Floats], column: int) -> dict[str, list[float]]:
    edges = np.histogram_bin_edges(np.concatenate([each[:, column] for each in tables.values()]), _BINS)
    curves = {
        name: gaussian_filter1d(np.histogram(each[:, column], edges, density=True)[0], 1.5).tolist()
        for name, each in tables.items()
    }
    return {"at": ((edges[1:] + edges[:-1]) / 2).tolist(), **curves}
