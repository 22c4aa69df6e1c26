"""Training beside fastrvm, at 3,000 samples; then alone at 10,000 and 100,000; and prediction beside an SVC."""

import tracemalloc
from typing import Any

import numpy as np
import pandas as pd
from sklearn.metrics import average_precision_score, balanced_accuracy_score
from sklearn.svm import SVC

from airside.conflict import RelevanceVectorClassifier
from airside.conflict.paper.samples import FEATURES
from benchmarks._encounters import paper_rows
from benchmarks._timing import fastest

GAMMA = 10.0


def balanced(rows: pd.DataFrame, count: int) -> tuple[np.ndarray, np.ndarray]:
    drawn = rows.groupby("conflict").head(count // 2)
    assert len(drawn) == count
    return drawn[FEATURES].to_numpy(), drawn["conflict"].to_numpy(int)


def scores(model: Any, test: pd.DataFrame) -> dict[str, float]:
    chance = model.predict_proba(test[FEATURES].to_numpy())[:, 1]
    return {
        "balanced_accuracy": balanced_accuracy_score(test["conflict"], chance > 0.5),
        "average_precision": average_precision_score(test["conflict"], chance, sample_weight=test["weight"]),
    }


def run() -> dict[str, Any]:
    from fastrvm import RVC

    training, test = paper_rows()
    small, medium, large = (balanced(training, count) for count in (3000, 10_000, 100_000))
    ours_s, ours = fastest(lambda: RelevanceVectorClassifier(gamma=GAMMA).fit(*small))
    peer_s, peer = fastest(lambda: RVC(gamma=GAMMA, fit_intercept=True).fit(*small), 1)
    our_scores, peer_scores = scores(ours, test), scores(peer, test)
    assert our_scores["balanced_accuracy"] >= peer_scores["balanced_accuracy"] - 0.01, (our_scores, peer_scores)
    assert our_scores["average_precision"] >= peer_scores["average_precision"] - 0.02, (our_scores, peer_scores)
    medium_s, ours = fastest(lambda: RelevanceVectorClassifier(gamma=GAMMA).fit(*medium), 1)
    tracemalloc.start()
    large_s, _ = fastest(lambda: RelevanceVectorClassifier(gamma=GAMMA).fit(*large), 1)
    peak_mb = tracemalloc.get_traced_memory()[1] / 2**20
    tracemalloc.stop()
    svm, inputs = SVC(gamma=GAMMA).fit(*medium), test[FEATURES].to_numpy()[:20_000]
    return {
        "ours": our_scores,
        "peer": peer_scores,
        "seconds_at_10000": medium_s,
        "seconds_at_100000": large_s,
        "megabytes_at_100000": peak_mb,
        "prediction_ratio": fastest(lambda: svm.predict(inputs))[0] / fastest(lambda: ours.predict(inputs))[0],
        "ours_s": ours_s,
        "peer_s": peer_s,
        "ratio": peer_s / ours_s,
    }
