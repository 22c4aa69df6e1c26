"""The held-out estimates of landings against what happened, beside extra trees."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from airside.learning.bootstrap import resampled_ratios
from airside.learning.splits import TEST, TRAIN

NEAR_NM = 40.0
BANDS = ("within 40 NM", "40 to 100 NM")
_STATE = ["latitude", "longitude", "altitude", "groundspeed", "track"]
_MOST_ROWS = 20_000
_COLUMNS = ["dataset", "simulated", "band", "arrivals", "estimates", "airside_s", "plain_s", "extra_trees_s"]
_COLUMNS += ["ratio", "ratio_se", "covers", "width_s", "airport_right", "runway_right"]


def with_errors(estimates: pd.DataFrame) -> pd.DataFrame:
    """Those whose landing was then seen. `error_s` is positive where the estimate was too late."""
    seen = estimates[estimates["landed_at"] > estimates["issued_at"]]
    is_right_airport = (seen["airport"] == seen["true_airport"]).astype(bool)
    return seen.assign(
        band=np.where(seen["distance_nm"] <= NEAR_NM, *BANDS),
        left_s=(seen["landed_at"] - seen["issued_at"]).dt.total_seconds(),
        error_s=(seen["landing_at"] - seen["landed_at"]).dt.total_seconds(),
        width_s=(seen["landing_high"] - seen["landing_low"]).dt.total_seconds(),
        covers=seen["landed_at"].between(seen["landing_low"], seen["landing_high"]),
        airport_right=is_right_airport,
        runway_right=((seen["runway"] == seen["true_runway"]).astype(float) * is_right_airport),
    )


def score_landings(chunks: Iterable[pd.DataFrame], seed: int) -> pd.DataFrame:
    """A row for each data set and band of distance. The trees learn from the latest of the model's training time."""
    kept = None
    for chunk in map(with_errors, chunks):
        rows = chunk if kept is None or kept.empty else pd.concat([kept, chunk])
        kept = rows.groupby(["dataset", "split"]).tail(_MOST_ROWS)
    scores = []
    for (simulated, dataset), rows in () if kept is None else kept.groupby(["simulated", "dataset"]):
        training = rows[rows["split"] == TRAIN]
        held_out = rows[(rows["split"] == TEST) & ~(rows["issued_at"] <= training["issued_at"].max())]
        training = training[~training["flight_id"].isin(held_out["flight_id"])]
        held_out = held_out.assign(extra_trees_s=_by_extra_trees(training, held_out, seed))
        for band in filter(set(held_out["band"]).__contains__, BANDS):
            its = held_out[held_out["band"] == band]
            scores.append({"dataset": dataset, "simulated": simulated, "band": band} | _scores(its))
    return pd.DataFrame(scores, columns=_COLUMNS)


def _by_extra_trees(training: pd.DataFrame, held_out: pd.DataFrame, seed: int) -> np.ndarray:
    if training.empty or held_out.empty:
        return np.full(len(held_out), np.nan)
    from sklearn.ensemble import ExtraTreesRegressor

    trees = ExtraTreesRegressor(100, min_samples_leaf=2, random_state=seed)
    return trees.fit(training[_STATE], training["left_s"]).predict(held_out[_STATE])


def _scores(rows: pd.DataFrame) -> dict[str, Any]:
    misses = rows[["plain_s", "extra_trees_s"]].sub(rows["left_s"], axis=0).assign(airside_s=rows["error_s"]).abs()
    by_flight = misses.groupby(rows["flight_id"]).sum(min_count=1)
    return {
        "arrivals": len(by_flight),
        "estimates": len(rows),
        **misses.mean(),
        "ratio": misses["airside_s"].mean() / misses["extra_trees_s"].mean(),
        "ratio_se": resampled_ratios(by_flight["airside_s"].to_numpy(), by_flight["extra_trees_s"].to_numpy()).std(),
        "width_s": rows["width_s"].median(),
        **rows[["covers", "airport_right", "runway_right"]].astype(float).mean(),
    }
