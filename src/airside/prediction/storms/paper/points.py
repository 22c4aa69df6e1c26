"""The paper's check of its samplers: single points of severe flights, made anew and set beside the real ones."""

from collections.abc import Sequence
from importlib import import_module
from itertools import product

import numpy as np
import pandas as pd

from airside import sampling
from airside.arrays import Floats, Ints
from airside.flights.geodesy import surface_points_m, unit_vectors
from airside.flights.units import M_PER_FT
from airside.parallel.threads import threaded
from airside.prediction.storms.paper.cubes import COLUMNS, POINTS, features_of
from airside.prediction.storms.windows.kinds import weather_kinds
from airside.prediction.storms.windows.synthesis import CTGAN_BATCH
from airside.sampling.quality import mmd

RUN = ["sampler", "encoding", "repeat"]
# The kind of the points of normal flights, which the CTGAN learns from but is not asked to make.
_NORMAL = -1
_FEWEST_MADE = 2000
_AVERAGE_POINTS = 10


def with_weather_kinds(points: pd.DataFrame, cube_features: pd.DataFrame, seed: int) -> pd.DataFrame:
    """The points, with the `weather_kind` of their cubes."""
    kinds, is_severe = np.full(len(points), _NORMAL), points["severe_flight"].to_numpy()
    kinds[is_severe] = weather_kinds(features_of(cube_features, POINTS)[is_severe], seed)
    return points.assign(weather_kind=kinds)


def ctgan_points(
    points: pd.DataFrame, encodings: Sequence[str], epochs: int, repeats: int, seed: int
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """New severe points by each encoding of the weather, and the losses of each epoch.

    Each kind of weather is asked for at its actual frequency.
    """
    import_module("airside.sampling.ctgan.networks")  # TensorFlow is not safe to import in two threads at once
    kinds, ctgan = points["weather_kind"].to_numpy(), sampling.Ctgan

    def fitted(turn: tuple[str, int]) -> tuple[pd.DataFrame, pd.DataFrame]:
        encoding, repeat = turn
        sampler = ctgan(
            sampling_strategy=_totals(kinds[kinds != _NORMAL]),
            epochs=epochs,
            batch_size=CTGAN_BATCH,
            encoding=encoding,
            random_state=seed + repeat,
        )
        rows, labels = sampler.fit_resample(points[COLUMNS].to_numpy(), kinds)
        run = {"sampler": "ctgan", "encoding": encoding, "repeat": repeat}
        made = _as_table(rows[len(points) :], run).assign(weather_kind=labels[len(points) :])
        generator, critic = sampler.losses_.reshape(epochs, sampler.steps_an_epoch_, -1).mean(axis=1).T
        return made, pd.DataFrame(run | {"epoch": np.arange(epochs) + 1, "generator": generator, "critic": critic})

    made, losses = zip(*threaded(fitted, product(encodings, range(repeats))), strict=True)
    return pd.concat(made, ignore_index=True), pd.concat(losses, ignore_index=True)


def smote_points(points: pd.DataFrame, repeats: int, seed: int) -> pd.DataFrame:
    """As many by SMOTE, with the paper's five neighbours. It knows no weather."""
    real = points[points["severe_flight"]][COLUMNS].to_numpy()
    one_class, made = np.zeros(len(real), int), []
    for repeat in range(repeats):
        sampler = sampling.Smote(sampling_strategy=_totals(one_class), k_neighbors=5, random_state=seed + repeat)
        rows = sampler.fit_resample(real, one_class)[0][len(real) :]
        made.append(_as_table(rows, {"sampler": "smote", "encoding": "", "repeat": repeat}))
    return pd.concat(made, ignore_index=True)


def _totals(kinds: Ints) -> dict[int, int]:
    """The rows that each kind is to have, real and new."""
    growth = 1 + max(_FEWEST_MADE / len(kinds), 1)
    return {kind: round(growth * count) for kind, count in pd.Series(kinds).value_counts().items()}


def _as_table(rows: Floats, run: dict[str, object]) -> pd.DataFrame:
    return pd.DataFrame(run | dict(zip(COLUMNS, rows.T, strict=True)))


def score_points(points: pd.DataFrame, made: Sequence[pd.DataFrame], seed: int) -> pd.DataFrame:
    """The paper's Table 3 and section 4.3.3, a row for each run.

    The real points drawn again with replacement, as `repetition`, show what a faultless sampler would score.
    """
    real = points[points["severe_flight"]]
    runs = {run: rows for table in made for run, rows in table.groupby(RUN, sort=False)}
    for repeat in made[0]["repeat"].unique():
        count = max(len(real), _FEWEST_MADE)
        runs["repetition", "", repeat] = real.sample(count, replace=True, random_state=seed + repeat)
    scores = [
        dict(zip(RUN, run, strict=True))
        | {"mmd": mmd(real[COLUMNS], rows[COLUMNS]), "med_m": cartesian_med_m(real, rows)}
        for run, rows in runs.items()
    ]
    return pd.DataFrame(scores)


def cartesian_med_m(real: pd.DataFrame, made: pd.DataFrame) -> float:
    """The paper's equation 5: the mean distance between the average trajectories of two sets of points.

    An average trajectory is the mean Earth-centred position in each of ten spans of aligned time, which hold equal
    numbers of the real points. Spans with no made point are passed over.
    """
    edges_s = np.quantile(real["aligned_s"], np.arange(1, _AVERAGE_POINTS) / _AVERAGE_POINTS)
    real_m, made_m = (
        pd.DataFrame(_cartesian_m(each)).groupby(np.searchsorted(edges_s, each["aligned_s"])).mean()
        for each in (real, made)
    )
    return float(np.linalg.norm((real_m - made_m).dropna(), axis=1).mean())


def _cartesian_m(points: pd.DataFrame) -> Floats:
    latitude, longitude, altitude_ft = (points[name].to_numpy(float) for name in ("latitude", "longitude", "altitude"))
    return surface_points_m(latitude, longitude) + unit_vectors(latitude, longitude) * altitude_ft[:, None] * M_PER_FT
