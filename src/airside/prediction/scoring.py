"""Predictions for all flights, and their errors on the flights that the model did not learn from."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import pandas as pd

from airside.arrays import Floats, ratio, wrap_deg
from airside.errors import AirsideError
from airside.flights.frames import as_times
from airside.flights.settings import Cleaning
from airside.flights.tracks import Tracks
from airside.learning.bootstrap import resampled_ratios
from airside.prediction.moments import Moments, outcome
from airside.prediction.motion import ACROSS, ALONG, SPEED, TURN, State, constant_turn, dead_reckoning
from airside.prediction.predictor import LEVEL_FPM, Forecast, TrajectoryPredictor, batches, misses, prediction_rows
from airside.prediction.similar.library import label_codes
from airside.prediction.splits import TEST, TRAIN
from airside.prediction.storms.forecasting import Weather
from airside.storage.tables import ChunkedTable
from airside.weather.severity import NO_DATA

METHODS = ("airside", "dead_reckoning", "constant_turn")
PHASES = ("climb", "level", "descent", "turning")
_TURNING_DPS = 0.5
_MOST_SCORED_ROWS = 1_000_000


def predict_all(
    points: ChunkedTable,
    flights: pd.DataFrame,
    predictor: TrajectoryPredictor,
    every_s: float,
    cleaning: Cleaning,
    has_trained: bool,
    apart: Mapping[str, TrajectoryPredictor] | None = None,
    weather: Weather | None = None,
) -> Iterator[dict[str, pd.DataFrame]]:
    """Chunks of the tables `predictions` and `errors`.

    In the run that trained the predictor, `split` is that of `flights`. Later, those in its library are `train`.
    The data sets in `apart` have predictors of their own. With `weather`, the flights must have been surveyed.
    """
    apart, has_any = apart or {}, False
    is_covered = flights["covered"] if weather else pd.Series(False, flights.index)
    kinds = [flights["dataset"].where(flights["dataset"].isin(apart), ""), is_covered]
    for (dataset, sees_weather), listed in flights.groupby(kinds):
        base, by_id = apart.get(dataset, predictor), listed.set_index("flight_id")
        is_train = listed["split"] == TRAIN if has_trained else base.library.holds(listed)
        by_id["split"] = np.where(is_train, TRAIN, TEST)
        for chunk in points:
            chunk = chunk[chunk["flight_id"].isin(by_id.index)]
            tracks = Tracks.of(chunk)
            for moments in filter(len, batches(tracks, every_s, cleaning, by_time=sees_weather)):
                forecast = unaided = base.forecast(chunk, moments)
                severity = np.full(len(moments), NO_DATA)
                if weather and sees_weather:
                    forecast, severity = weather.forecast(chunk, tracks, moments, base, unaided)
                rows = prediction_rows(chunk, moments, forecast, base.horizons_s)
                known = by_id.loc[rows["flight_id"]].reset_index()
                rows = rows.assign(simulated=known["simulated"], split=known["split"])
                errors = error_rows(chunk, tracks, moments, forecast, base.horizons_s)
                if weather:
                    rows["weather"] = errors["weather"] = np.repeat(severity, len(base.horizons_s))
                    errors["flight_weather"] = known["weather"]
                    errors["unaided_m"] = misses(unaided.motion, outcome(tracks, moments, base.horizons_s))[
                        ..., 0
                    ].ravel()
                has_any = True
                yield {"predictions": rows, "errors": errors[(rows["split"] == TEST) & errors["airside_m"].notna()]}
    if not has_any:
        raise AirsideError(
            f"flights: no flight is in the air at a multiple of {every_s:g} s with 20 s of track behind it, so nothing "
            "can be predicted. Give longer tracks, or lower trajectory.issue_every_s."
        )


def error_rows(
    flights: pd.DataFrame, tracks: Tracks, moments: Moments, forecast: Forecast, horizons_s: Floats
) -> pd.DataFrame:
    """A row for each moment and horizon, with NaN errors where the outcome is not known."""
    truth, ahead_s = outcome(tracks, moments, horizons_s), moments.ahead_s(horizons_s)
    answers = (
        forecast.motion,
        dead_reckoning(moments.start, ahead_s),
        constant_turn(moments.start, ahead_s, moments.turn_rate_dps),
    )
    climb = moments.numbers[:, State.CLIMB]
    phase = np.select(
        [np.abs(moments.turn_rate_dps) > _TURNING_DPS, climb > LEVEL_FPM, climb < -LEVEL_FPM], [3, 0, 2], 1
    )
    each = np.repeat(np.arange(len(moments)), len(horizons_s))
    rows = flights[["flight_id", "dataset"]].iloc[moments.point[each]].reset_index(drop=True).astype("string")
    columns: dict[str, Any] = {
        "issued_at": as_times(moments.issued_s[each]),
        "horizon_s": np.tile(horizons_s.astype(int), len(moments)),
        "phase": np.array(PHASES)[phase[each]],
        "familiar": forecast.familiar[each],
    }
    for method, motion in zip(METHODS, answers, strict=True):
        miss = motion - truth
        columns[f"{method}_m"], columns[f"{method}_ft"] = misses(motion, truth).reshape(-1, 2).T
        columns[f"{method}_along_m"], columns[f"{method}_across_m"] = (
            np.abs(miss[..., [ALONG, ACROSS]]).reshape(-1, 2).T
        )
        columns[f"{method}_kt"], columns[f"{method}_deg"] = np.abs(
            [miss[..., SPEED], wrap_deg(miss[..., TURN])]
        ).reshape(2, -1)
    columns["radius_m"], columns["half_height_ft"] = forecast.bounds.reshape(-1, 2).T
    return rows.assign(**columns)


def sample_errors(errors: ChunkedTable) -> pd.DataFrame:
    """All errors, or if they are too many to hold, those of flights drawn by the hash of their id."""
    one_in = sum(map(len, errors)) // _MOST_SCORED_ROWS + 1
    return errors.map(lambda chunk: chunk[label_codes(chunk["flight_id"]) % one_in == 0]).to_pandas()


def score_horizons(errors: pd.DataFrame) -> list[dict[str, Any]]:
    """For each data set and horizon: mean errors, their share of dead reckoning's, and what the bounds cover."""
    scores = []
    for (dataset, horizon_s), rows in errors.groupby(["dataset", "horizon_s"]) if len(errors) else []:
        numbers = rows.filter(regex=f"^({'|'.join(METHODS)})_")
        by_flight = numbers.groupby(rows["flight_id"]).sum()
        score = {"dataset": dataset, "horizon_s": horizon_s, "flights": len(by_flight), "predictions": len(rows)}
        for name, unit in (("position", "m"), ("altitude", "ft")):
            ours, theirs = by_flight[f"airside_{unit}"].to_numpy(), by_flight[f"dead_reckoning_{unit}"].to_numpy()
            score[f"{name}_ratio"] = float(ratio(ours.sum(), theirs.sum()))
            score[f"{name}_ratio_se"] = float(np.std(resampled_ratios(ours, theirs)))
        scores.append(
            score
            | {
                "radius_covers": (rows["airside_m"] <= rows["radius_m"]).mean(),
                "altitude_covers": (rows["airside_ft"] <= rows["half_height_ft"]).mean(),
                "familiar": rows["familiar"].mean(),
                **numbers.mean(),
            }
        )
    return scores
