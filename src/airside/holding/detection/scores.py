"""Detected holdings against known ones."""

import numpy as np
import pandas as pd

_LEAST_OVERLAP = 0.5


def score_detections(found: pd.DataFrame, truth: pd.DataFrame, key: str = "icao24") -> dict[str, float]:
    """A pair matches if each covers most of the other. Durations are compared in total, and pair by pair."""
    columns = [key, "start", "stop", "kind"]
    pairs = found[columns].merge(truth[columns], on=key, suffixes=("", "_true"))
    ours, theirs = pairs["stop"] - pairs["start"], pairs["stop_true"] - pairs["start_true"]
    shared = np.minimum(pairs["stop"], pairs["stop_true"]) - np.maximum(pairs["start"], pairs["start_true"])
    matches = shared > _LEAST_OVERLAP * np.maximum(ours, theirs)
    is_orbit = pairs["kind_true"] == "orbit"
    return {
        "f1": 2 * matches.sum() / max(len(found) + len(truth), 1),
        "precision": matches.sum() / max(len(found), 1),
        "recall": matches.sum() / max(len(truth), 1),
        "orbit_recall": (matches & is_orbit).sum() / max((truth["kind"] == "orbit").sum(), 1),
        "same_kind": (pairs["kind"] == pairs["kind_true"])[matches].astype(float).mean(),
        "duration_ratio": (found["stop"] - found["start"]).sum() / (truth["stop"] - truth["start"]).sum(),
        "duration_error": (ours / theirs - 1)[matches].abs().mean(),
    }
