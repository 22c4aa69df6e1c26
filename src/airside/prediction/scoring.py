"""The errors of predictions and of the baselines, and their scores."""

from typing import Any

import numpy as np
import pandas as pd

from airside.arrays import Floats, ratio, wrap_deg
from airside.flights.frames import as_times
from airside.learning.bootstrap import resampled_ratios
from airside.learning.calibration import reliability
from airside.prediction.forks import PLACES, nearest_path
from airside.prediction.moments import Moments
from airside.prediction.motion import (
    ACROSS,
    ALONG,
    SPEED,
    TURN,
    State,
    constant_turn,
    dead_reckoning,
    fading_turn,
    track_misses,
)
from airside.prediction.predictor import LEVEL_FPM, Forecast, misses
from airside.prediction.similar.library import label_codes
from airside.storage.tables import ChunkedTable

METHODS = ("airside", "dead_reckoning", "constant_turn", "fading_turn")
PHASES = ("climb", "level", "descent", "turning")
_TURNING_DPS = 0.5
_CHANCE_BANDS, _FEWEST_A_BAND = (0, 0.1, 0.2, 0.3, 0.5, 0.7, 1), 30
_MOST_ROWS = 1_000_000
_OF_METHODS = f"^({'|'.join(METHODS)})_"
_MEANS, _MEDIANS = ["nearest_path_m", "nearest_path_ft", "familiar"], ["radius_m", "along_track_m", "cross_track_m"]
_COVERS = {
    "radius_covers": ("airside_m", "radius_m"),
    "altitude_covers": ("airside_ft", "half_height_ft"),
    "along_track_covers": ("along_route_m", "along_track_m"),
    "cross_track_covers": ("across_route_m", "cross_track_m"),
}
# Medians are right to about half of this share.
_BIN_WIDTH, _BINS = 0.01, 10_000


def error_rows(
    flights: pd.DataFrame, moments: Moments, forecast: Forecast, truth: Floats, horizons_s: Floats
) -> pd.DataFrame:
    """A row for each moment and horizon, with NaN errors where the outcome is not known."""
    ahead_s = moments.ahead_s(horizons_s)
    answers = (
        forecast.motion,
        dead_reckoning(moments.start, ahead_s),
        constant_turn(moments.start, ahead_s, moments.turn_rate_dps),
        fading_turn(moments.start, ahead_s, moments.steady_turn_rate_dps),
    )
    climb = moments.numbers[:, State.CLIMB]
    is_turning = np.abs(moments.turn_rate_dps) > _TURNING_DPS
    phase = np.select([is_turning, climb > LEVEL_FPM, climb < -LEVEL_FPM], ["turning", "climb", "descent"], "level")
    each = np.repeat(np.arange(len(moments)), len(horizons_s))
    rows = flights[["flight_id", "dataset"]].iloc[moments.point[each]].reset_index(drop=True).astype("string")
    columns: dict[str, Any] = {
        "issued_at": as_times(moments.issued_s[each]),
        "horizon_s": np.tile(horizons_s.astype(int), len(moments)),
        "phase": phase[each],
        "familiar": forecast.familiar[each],
    }
    for method, motion in zip(METHODS, answers, strict=True):
        miss = (motion - truth).reshape(len(each), -1)
        columns[f"{method}_m"], columns[f"{method}_ft"] = misses(motion, truth).reshape(-1, 2).T
        columns[f"{method}_along_m"] = np.abs(miss[:, ALONG])
        columns[f"{method}_across_m"] = np.abs(miss[:, ACROSS])
        columns[f"{method}_kt"] = np.abs(miss[:, SPEED])
        columns[f"{method}_deg"] = np.abs(wrap_deg(miss[:, TURN]))
    columns["radius_m"], columns["half_height_ft"] = forecast.bounds.reshape(-1, 2).T
    columns["along_track_m"], columns["cross_track_m"] = forecast.track_bounds_m.reshape(-1, 2).T
    columns["along_route_m"], columns["across_route_m"] = track_misses(forecast.motion, truth).reshape(-1, 2).T
    # One path is the nearest for all horizons.
    nearest = nearest_path(forecast.paths, forecast.chances, truth, horizons_s)
    its_misses = misses(forecast.paths[np.arange(len(moments)), nearest], truth[..., :PLACES])
    columns["nearest_path_m"], columns["nearest_path_ft"] = its_misses.reshape(-1, 2).T
    columns["nearest_path"] = nearest[each]
    columns |= {f"chance_{path}": chances[each] for path, chances in enumerate(forecast.chances.T.astype(np.float32))}
    return rows.assign(**columns)


def path_chances(errors: pd.DataFrame) -> pd.DataFrame:
    """For bands of stated probability: how often such a path was the nearest. Each moment counts once."""
    moments = errors.drop_duplicates(["flight_id", "issued_at"])
    chances = moments.filter(regex="^chance_").to_numpy()
    is_nearest = moments["nearest_path"].to_numpy()[:, None] == np.arange(chances.shape[1])
    is_fork = (chances > 0) & (chances < 1)
    return reliability(chances[is_fork], is_nearest[is_fork], _CHANCE_BANDS, _FEWEST_A_BAND)


def sample_flights(table: ChunkedTable) -> pd.DataFrame:
    """All rows, or if they are too many to hold, those of flights drawn by the hash of their id."""
    one_in = sum(map(len, table)) // _MOST_ROWS + 1
    return table.map(lambda chunk: chunk[label_codes(chunk["flight_id"]) % one_in == 0]).to_pandas()


def score_horizons(errors: pd.DataFrame, flights: pd.DataFrame) -> pd.DataFrame:
    """For each data set and horizon: mean errors, their share of dead reckoning's, and what the bounds cover."""
    return scores_of_sums(**error_sums(errors), flights=flights)


def error_sums(errors: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """All that the scores need, in a form in which partitions can be put end to end."""
    covers = {name: errors[miss] <= errors[bound] for name, (miss, bound) in _COVERS.items()}
    numbers = errors[[*_MEANS, *errors.filter(regex=_OF_METHODS)]].assign(predictions=1, **covers).astype(float)
    sums = numbers.groupby([errors["dataset"], errors["horizon_s"], errors["flight_id"]]).sum()
    return {"sums": sums.reset_index(), "counts": counted_values(errors, _MEDIANS, by=["dataset", "horizon_s"])}


def scores_of_sums(sums: pd.DataFrame, counts: pd.DataFrame, flights: pd.DataFrame) -> pd.DataFrame:
    scores, middles = [], medians(counts, by=["dataset", "horizon_s"])
    for (dataset, horizon_s), by_flight in sums.sort_values("flight_id").groupby(["dataset", "horizon_s"]):
        count = int(by_flight["predictions"].sum())
        score = {"dataset": dataset, "horizon_s": horizon_s, "flights": len(by_flight), "predictions": count}
        for name, unit in (("position", "m"), ("altitude", "ft")):
            ours, theirs = by_flight[f"airside_{unit}"].to_numpy(), by_flight[f"dead_reckoning_{unit}"].to_numpy()
            score[f"{name}_ratio"] = float(ratio(ours.sum(), theirs.sum()))
            score[f"{name}_ratio_se"] = float(np.std(resampled_ratios(ours, theirs)))
        means = by_flight.select_dtypes(float).sum() / count
        middle = middles.loc[(dataset, horizon_s)][_MEDIANS].add_prefix("median_")
        scores.append({**score, **means[list(_COVERS)], **middle, **means[_MEANS], **means.filter(regex=_OF_METHODS)})
    table = pd.DataFrame(scores) if scores else pd.DataFrame(columns=["dataset", "horizon_s"])
    return table.assign(simulated=table["dataset"].isin(flights["dataset"][flights["simulated"]]))


def counted_values(rows: pd.DataFrame, names: list[str], by: list[str]) -> pd.DataFrame:
    """The `count` and the `sum` of each column's values in narrow bins. Unlike medians, these can be added up."""
    group = rows.groupby(by).ngroup().to_numpy()
    groups, tables = rows[by].take(np.unique(group, return_index=True)[1]), []
    for name in names:
        values = rows[name].to_numpy(float)
        bins = (np.log1p(values.clip(0)) / _BIN_WIDTH).astype(int)
        found, its = np.unique(group * _BINS + bins, return_inverse=True)
        counted = {"bin": found % _BINS, "count": np.bincount(its), "sum": np.bincount(its, values)}
        tables.append(groups.take(found // _BINS).assign(name=pd.Categorical([name] * len(found), names), **counted))
    return pd.concat(tables, ignore_index=True)


def medians(counts: pd.DataFrame, by: list[str]) -> pd.DataFrame:
    """From `counted_values`, a column for each. It is the mean of the bin that holds the median."""
    bins = counts.groupby([*by, "name", "bin"], observed=True)[["count", "sum"]].sum()
    each = bins.groupby([*by, "name"], observed=True)["count"]
    middle = bins[each.cumsum() >= each.transform("sum") / 2].groupby([*by, "name"], observed=True).first()
    return (middle["sum"] / middle["count"]).unstack("name").rename(columns=str)
