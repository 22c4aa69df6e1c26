"""The paper's experiment: seven features, its ellipsoid, an SVM, and an RVM whose kernel is tuned by three searches."""

import time
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import expit
from sklearn.metrics import average_precision_score, balanced_accuracy_score, confusion_matrix
from sklearn.preprocessing import MinMaxScaler
from sklearn.svm import SVC

from airside.arrays import Floats, Ints
from airside.conflict.features import GEOMETRY, geometry_features
from airside.conflict.geometry import Minima
from airside.conflict.rvm import RelevanceVectorClassifier
from airside.conflict.samples import TEST, TRAIN, VALIDATION, labelled_batches
from airside.conflict.settings import ConflictSettings, PaperSettings, Zone
from airside.conflict.states import States
from airside.flights.geodesy import directions
from airside.flights.units import M_PER_FT
from airside.learning.calibration import platt_scaling
from airside.learning.search import Span, search

FEATURES = ["x_m", "y_m", "z_m", "vx_mps", "vy_mps", "vz_mps", "look_ahead_s"]
LABEL = "outcome"
# The kernel has a width for each kind of feature, since the zone is a thin slice of the range of heights.
_WIDTHS = {"position": [0, 1], "height": [2], "velocity": [3, 4], "climb": [5], "look_ahead": [6]}
_SPACE = {name: Span(0.1, 1000.0, log=True) for name in _WIDTHS} | {"look_ahead": Span(0.01, 10.0, log=True)}
_LOOK_AHEADS = 12
_SAFE_KEPT = 0.02
_FEWEST_CONFLICTS = 20
_SEARCH_CANDIDATES = 300


def paper_table(states: States, settings: ConflictSettings, seed: int) -> pd.DataFrame:
    """All conflicts and a `weight`ed sample of the other screened pairs, each with a look-ahead drawn at random."""
    minima, rng, tables = (
        Minima.of(Zone(shape="ellipsoid", ellipsoid=settings.zone.ellipsoid)),
        np.random.default_rng(seed),
        [],
    )
    for batch in labelled_batches(states, minima, settings, rng):
        span_s = settings.look_ahead_s * rng.integers(1, _LOOK_AHEADS + 1, len(batch.pairs)) / _LOOK_AHEADS
        conflict = batch.lost_s <= span_s
        kept = conflict | (rng.random(len(conflict)) < _SAFE_KEPT)
        pairs, span_s, straight = batch.pairs[kept], span_s[kept], np.zeros(kept.sum())
        for each in np.unique(span_s):
            straight[span_s == each] = geometry_features(states, pairs[span_s == each], minima, each)[
                :, GEOMETRY.index("straight")
            ]
        table = pd.DataFrame(np.c_[_relative(states, pairs), span_s], columns=FEATURES)
        table[LABEL], table["weight"] = (
            np.where(conflict[kept], "conflict", "safe"),
            np.where(conflict[kept], 1, 1 / _SAFE_KEPT),
        )
        tables.append(table.assign(straight=straight, split=batch.split))
    return pd.concat(tables, ignore_index=True).sample(frac=1, random_state=seed, ignore_index=True)


def _relative(states: States, pairs: Ints) -> Floats:
    latitude, longitude = (states.table[name].to_numpy()[pairs[:, 0]] for name in ("latitude", "longitude"))
    east, north = (directions(latitude, longitude, np.full(len(pairs), bearing)) for bearing in (90.0, 0.0))
    gaps = [each[pairs[:, 0]] - each[pairs[:, 1]] for each in (states.place, states.rate)]
    return np.column_stack(
        [
            part
            for gap in gaps
            for part in ((gap[:, :3] * east).sum(axis=1), (gap[:, :3] * north).sum(axis=1), gap[:, 3] * M_PER_FT)
        ]
    )


def rows_to_augment(table: pd.DataFrame, rows_per_class: int) -> pd.DataFrame:
    return table[table["split"] == TRAIN].groupby(LABEL).head(rows_per_class)[[*FEATURES, LABEL]].reset_index(drop=True)


def run_paper(table: pd.DataFrame, augmented: pd.DataFrame, settings: PaperSettings, seed: int) -> dict[str, Any]:
    """Each method's scores on as many test conflicts as safe pairs. Empty if there are too few conflicts."""
    counts = table.groupby(["split", LABEL]).size()
    if len(counts) < 6 or counts.min() < _FEWEST_CONFLICTS:
        return {}
    augmented = augmented.sample(frac=1, random_state=seed)
    scaler = MinMaxScaler().fit(augmented[FEATURES])
    X, y = scaler.transform(augmented[FEATURES]), (augmented[LABEL] == "conflict").to_numpy()
    validation, test = (table[table["split"] == split] for split in (VALIDATION, TEST))
    checks = _balanced(validation)

    def tuned(widths: dict[str, float], **options: Any) -> RelevanceVectorClassifier:
        gamma = np.concatenate([np.full(len(columns), widths[name]) for name, columns in _WIDTHS.items()])
        return RelevanceVectorClassifier(gamma=gamma, random_state=seed, **options)

    def error(widths: dict[str, float]) -> float:
        machine = tuned(widths, candidates=_SEARCH_CANDIDATES, max_iter=25).fit(
            X[: settings.search.samples], y[: settings.search.samples]
        )
        return 1 - balanced_accuracy_score(
            checks[LABEL] == "conflict", machine.predict(scaler.transform(checks[FEATURES]))
        )

    models: dict[str, Any] = {"svm": SVC(), "rvm": RelevanceVectorClassifier(random_state=seed)}
    searches: dict[str, dict[str, Any]] = {}
    for method in settings.searches:
        started = time.perf_counter()
        found = search(error, _SPACE, method, settings.search.population, settings.search.generations, seed)
        searches[method] = {"search_s": time.perf_counter() - started, "errors": found.losses, "gamma": found.best}
        models[method] = tuned(found.best)
    if searches:
        best = min(searches.values(), key=lambda each: min(each["errors"]))
        models["hybrid"] = tuned(best["gamma"], kernel="hybrid")
    results = {"straight": _scores(test, 1 - test["straight"].to_numpy())}
    for name, model in models.items():
        model.fit(X, y)
        inputs, started = scaler.transform(test[FEATURES]), time.perf_counter()
        scores = model.decision_function(inputs)
        timing = {"prediction_us": 1e6 * (time.perf_counter() - started) / len(test)}
        # SMOTE taught even odds. The validation pairs, at their real weights, bring back the rate.
        slope, offset = platt_scaling(
            model.decision_function(scaler.transform(validation[FEATURES])),
            validation[LABEL] == "conflict",
            validation["weight"],
        )
        results[name] = _scores(test, scores) | timing | searches.get(name, {})
        results[name]["vectors"] = len(model.support_ if name == "svm" else model.relevance_)
        results[name]["mean_probability"] = float(np.average(expit(slope * scores + offset), weights=test["weight"]))
    return {
        "methods": results,
        "training_samples": len(X),
        "real_conflicts": int((y & ~augmented["synthetic"]).sum()),
        "conflict_rate": float(np.average(test[LABEL] == "conflict", weights=test["weight"])),
    }


def _balanced(rows: pd.DataFrame) -> pd.DataFrame:
    return rows.groupby(LABEL).head(rows[LABEL].value_counts().min())


def _scores(test: pd.DataFrame, scores: Floats) -> dict[str, Any]:
    conflict, balanced = test[LABEL] == "conflict", test.index.isin(_balanced(test).index)
    (safe, false), (missed, caught) = confusion = confusion_matrix(conflict[balanced], scores[balanced] > 0).tolist()
    return {
        "accuracy": (safe + caught) / int(balanced.sum()),
        "missed": missed / (missed + caught),
        "false_alarms": false / (safe + false),
        "confusion": confusion,
        "average_precision": float(average_precision_score(conflict, scores, sample_weight=test["weight"])),
    }
