"""The paper's samples: seven features of a pair (its equation 1), labelled by its ellipsoid, and normalised."""

import numpy as np
import pandas as pd

from airside.arrays import Floats, Ints
from airside.conflict.features.straight import Straight, straight_features
from airside.conflict.minima import Minima
from airside.conflict.pairs.geometry import UP
from airside.conflict.pairs.states import States
from airside.conflict.settings import Ellipsoid, Zone
from airside.conflict.training.shifting import Shifting, flight_numbers
from airside.flights.geodesy import directions
from airside.flights.units import M_PER_FT
from airside.learning.splits import TEST, TRAIN, VALIDATION

FEATURES = ["x_m", "y_m", "z_m", "vx_mps", "vy_mps", "vz_mps", "look_ahead_s"]
LABEL, CONFLICT, SAFE = "outcome", "conflict", "safe"
FEWEST_OF_A_CLASS = 20
_LOOK_AHEADS = 12
_SAFE_KEPT = 0.02


def draw_samples(sample: pd.DataFrame, ellipsoid: Ellipsoid, shifting: Shifting, seed: int) -> pd.DataFrame:
    """All conflicts and a `weight`ed sample of the other screened pairs, each with a look-ahead drawn at random.

    `straight` is the pair's margin in straight flight. The rows are in random order.
    """
    states, minima = States.of(sample), Minima(Zone(shape="ellipsoid", ellipsoid=ellipsoid))
    rng, flight, tables = np.random.default_rng(seed), flight_numbers(states), []
    for batch in shifting.batches(states, [minima], rng):
        span_s = shifting.look_ahead_s * rng.integers(1, _LOOK_AHEADS + 1, len(batch.pairs)) / _LOOK_AHEADS
        conflict = batch.lost_s <= span_s
        kept = conflict | (rng.random(len(conflict)) < _SAFE_KEPT)
        pairs, span_s, conflict = batch.pairs[kept], span_s[kept], conflict[kept]
        straight = np.zeros(len(pairs))
        for each in np.unique(span_s):
            its = span_s == each
            straight[its] = straight_features(states, pairs[its], batch.zones.of(pairs[its]), each)[
                :, Straight.STRAIGHT
            ]
        table = pd.DataFrame(_relative(states, pairs)).assign(look_ahead_s=span_s)
        table[LABEL], table["weight"] = np.where(conflict, CONFLICT, SAFE), np.where(conflict, 1, 1 / _SAFE_KEPT)
        table["flight_a"], table["flight_b"] = flight[pairs].T
        tables.append(table.assign(straight=straight, split=batch.split))
    return pd.concat(tables, ignore_index=True).sample(frac=1, random_state=seed, ignore_index=True)


def _relative(states: States, pairs: Ints) -> dict[str, Floats]:
    """The upper aircraft's place and velocity less the lower's: east, north and up."""
    a, b = pairs.T
    latitude, longitude = (states.table[name].to_numpy()[a] for name in ("latitude", "longitude"))
    east, north = (directions(latitude, longitude, np.full(len(pairs), bearing)) for bearing in (90.0, 0.0))
    gap, change = states.place[a] - states.place[b], states.rate[a] - states.rate[b]
    return {
        "x_m": (gap[:, :UP] * east).sum(axis=1),
        "y_m": (gap[:, :UP] * north).sum(axis=1),
        "z_m": gap[:, UP] * M_PER_FT,
        "vx_mps": (change[:, :UP] * east).sum(axis=1),
        "vy_mps": (change[:, :UP] * north).sum(axis=1),
        "vz_mps": change[:, UP] * M_PER_FT,
    }


def training_rows(samples: pd.DataFrame, rows_per_class: int) -> pd.DataFrame:
    """What SMOTE is given: at most this many training samples of each class."""
    training = samples[samples["split"] == TRAIN]
    return training.groupby(LABEL).head(rows_per_class)[[*FEATURES, LABEL]].reset_index(drop=True)


def normalise(samples: pd.DataFrame, augmented: pd.DataFrame, seed: int) -> pd.DataFrame:
    """The augmented training rows and the held-out samples, scaled by the range of the former (equation 2).

    `balanced` marks as many rows of each class in each split. It is empty if some split has too few of a class.
    """
    held_out = samples[samples["split"] != TRAIN].assign(synthetic=False)
    counts = pd.crosstab(samples["split"], samples[LABEL]) if len(samples) else pd.DataFrame()
    counts = counts.reindex(index=[TRAIN, VALIDATION, TEST], columns=[CONFLICT, SAFE], fill_value=0)
    if counts.to_numpy().min() < FEWEST_OF_A_CLASS:
        return held_out[:0].assign(balanced=True)
    training = augmented.sample(frac=1, random_state=seed).assign(split=TRAIN, weight=1.0, flight_a=-1, flight_b=-1)
    rows = pd.concat([training, held_out], ignore_index=True)
    low, high = training[FEATURES].min(), training[FEATURES].max()
    rows[FEATURES] = (rows[FEATURES] - low) / (high - low).replace(0, 1)
    classes = rows.groupby(["split", LABEL])
    rarer = classes[LABEL].transform("size").groupby(rows["split"]).transform("min")
    return rows.assign(balanced=classes.cumcount() < rarer)


def arrays_of(rows: pd.DataFrame) -> tuple[Floats, np.ndarray]:
    """The features, and whether each row is a conflict."""
    return rows[FEATURES].to_numpy(), (rows[LABEL] == CONFLICT).to_numpy()
