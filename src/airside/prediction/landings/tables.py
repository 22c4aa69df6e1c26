"""From listed flights to the table of landings. The nodes and the Python API share this."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from airside.airports.places import airports
from airside.airports.runways import runway_ends
from airside.arrays import Floats, Ints
from airside.flights.frames import as_times
from airside.flights.ingest import ingest_flights
from airside.flights.settings import IngestSettings
from airside.learning.splits import TEST, TRAIN
from airside.prediction.landings import experience
from airside.prediction.landings.model import LandingModel
from airside.prediction.landings.routes import CUSHION_S
from airside.prediction.landings.stream import Watch
from airside.prediction.landings.training import train_landings
from airside.prediction.landings.trees import by_trees
from airside.prediction.settings import TrajectorySettings
from airside.prediction.splits import main_flights, split_flights
from airside.readers.sources import as_input

_TIME, _TEXT = "datetime64[ns, UTC]", "string"
LANDINGS = {
    **dict.fromkeys(["flight_id", "callsign"], _TEXT),
    "issued_at": _TIME,
    **dict.fromkeys(["airport", "runway"], _TEXT),
    **dict.fromkeys(["landing_at", "landing_low", "landing_high"], _TIME),
    **dict.fromkeys(["distance_nm", "airport_probability", "runway_probability"], "float64"),
    "ahead": "int64",
    **dict.fromkeys(["is_holding", "simulated"], "bool"),
    "split": _TEXT,
}
# Beside them for the scores and the report: what the baselines take, and what happened.
_DETAILS = {
    **dict.fromkeys(["latitude", "longitude", "altitude", "groundspeed", "track", "plain_s"], "float64"),
    **dict.fromkeys(["dataset", "true_airport", "true_runway"], _TEXT),
    "landed_at": _TIME,
}


def predict_landings(
    flights: Any,
    model: LandingModel | str | Path | None = None,
    *,
    runways: pd.DataFrame | None = None,
    settings: TrajectorySettings = TrajectorySettings(),  # noqa: B008 (frozen)
    ingest: IngestSettings = IngestSettings(),  # noqa: B008
    seed: int = 0,
) -> pd.DataFrame:
    """Where and when each arrival will land: the table `trajectory/landings`, as the pipeline writes it.

    Args:
        flights: A DataFrame, a `Traffic`, or a path, glob or sample, or a list of them.
        model: A saved model or its folder. Without one, a model is first trained on the earlier arrivals.
            `LandingModel()` trains nothing, and learns only from each flight as it lands.
        runways: The result of `runway_ends`. By default, the packaged runways.
        settings: The parameters under `trajectory`, of which training uses `test_share` and `training_points`.
        ingest: How to read and clean the flights.
        seed: Of the training.

    Returns:
        A row for each arrival and minute (`issued_at`, UTC) within 100 NM, with its `airport`, `runway` and
        `landing_at`, and the 90% interval from `landing_low` to `landing_high`. docs/landings.md has the other columns.

    Example:
        >>> landings = predict_landings("sample:quickstart", "data/06_models/trajectory_landings")
        >>> landings.query("airport == 'LFPO' and issued_at == '2021-10-07 14:30Z'").sort_values("landing_at")
    """
    *partitions, _ = ingest_flights(as_input("flights", flights), ingest)
    points, runways = [each["points"] for each in partitions], runway_ends() if runways is None else runways
    listed = split_flights(pd.concat(each["flights"] for each in partitions), settings.test_share)
    if model is None:
        model = train_landings(points, main_flights(listed), runways, settings.predictor.training_points, seed)
    elif not isinstance(model, LandingModel):
        model = LandingModel.load(model)
    chunks = list(estimate_all(points, listed, model, runways))
    return published(pd.concat(chunks[1:] or chunks, ignore_index=True))


def published(details: pd.DataFrame) -> pd.DataFrame:
    return details[list(LANDINGS)]


def estimate_all(
    points: Iterable[pd.DataFrame], flights: pd.DataFrame, model: LandingModel, runways: pd.DataFrame
) -> Iterator[pd.DataFrame]:
    """Chunks of `LANDINGS` with their details, of which the first is empty. Simulated flights keep to themselves."""
    yield pd.DataFrame({name: pd.Series(dtype=kind) for name, kind in (LANDINGS | _DETAILS).items()})
    for simulated, listed in flights.groupby("simulated"):
        its_model = model if model.simulated == simulated else LandingModel()
        known, datasets = its_model.lessons, listed.set_index("flight_id")["dataset"]
        for arrivals in Watch(runways, its_model.memory).arrivals(points, listed):
            estimates, known = _estimates(arrivals, its_model, known)
            rows = _rows(arrivals, estimates).assign(
                simulated=simulated,
                split=np.where(its_model.is_of_training(arrivals), TRAIN, TEST),
                dataset=arrivals["flight_id"].map(datasets),
            )
            yield rows[[*LANDINGS, *_DETAILS]].astype(LANDINGS | _DETAILS)


def _estimates(arrivals: pd.DataFrame, model: LandingModel, known: pd.DataFrame | None) -> tuple[Floats, pd.DataFrame]:
    """The corrections for the estimate and its two bounds, as (row, 3), and the lessons that later ones can use."""
    lessons = experience.lessons_of(arrivals)
    correction = experience.corrections(lessons, experience.joined(known, lessons))
    if model.trees:
        correction += model.trust(arrivals) * (by_trees(model.trees, arrivals) - correction)
    known = experience.joined(known, lessons.assign(error=lessons["missed"] - correction))
    estimates = np.column_stack([correction, correction[:, None] + experience.bounds(lessons, known)])
    return estimates, experience.without_forgotten(known, arrivals["issued_s"].max())


def _rows(arrivals: pd.DataFrame, corrections: Floats) -> pd.DataFrame:
    seconds, first_s, issued_s = (arrivals[name].to_numpy()[:, None] for name in ("seconds", "first_s", "issued_s"))
    times_s = np.maximum(
        seconds + (first_s + CUSHION_S) * np.exp(corrections) - CUSHION_S, issued_s + np.array([1, 0, 2])
    )
    landing_at, landing_low, landing_high = (as_times(each) for each in times_s.round().T)
    return arrivals.assign(
        issued_at=as_times(issued_s[:, 0]),
        airport=_codes(arrivals["airport"].to_numpy()),
        landing_at=landing_at,
        landing_low=landing_low,
        landing_high=landing_high,
        plain_s=(seconds - issued_s)[:, 0] + arrivals["plain_s"],
        true_airport=_codes(arrivals["true_airport"].to_numpy()),
        landed_at=pd.to_datetime(arrivals["true_landing_s"].round(), unit="s", utc=True),
    ).round({"distance_nm": 1, "airport_probability": 3, "runway_probability": 3})


def _codes(rows: Ints) -> np.ndarray:
    return airports().index[rows].where(rows >= 0).to_numpy()
