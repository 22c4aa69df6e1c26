"""What the report says of severe weather: which flights met it, and how their predictions allow for it."""

from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from airside.prediction.model import TrajectoryModel
from airside.prediction.report.charts import example_maps, examples_of
from airside.prediction.report.lookup import Lookup
from airside.prediction.scoring import sample_flights
from airside.prediction.storms.correction import StormCorrection
from airside.prediction.storms.training.scores import scores_by_weather
from airside.readers.echo_tops.frames import EchoTops
from airside.reporting.page import Section
from airside.reporting.style import Picture
from airside.reporting.words import counted
from airside.storage.tables import ChunkedTable
from airside.weather.severity import NO_DATA, SEVERE

_TITLE = "Severe weather"
_EXAMPLES_A_SIDE = 3


@dataclass(frozen=True)
class StormReport:
    """What the weather adds to each part of the report."""

    notices: list[str] = field(default_factory=list)
    sections: list[Section] = field(default_factory=list)
    metrics: dict[str, Any] = field(default_factory=dict)


def storm_report(
    flights: pd.DataFrame,
    all_errors: ChunkedTable,
    lookup: Lookup,
    model: TrajectoryModel,
    tops: EchoTops | None,
) -> StormReport:
    if tops is None:
        return StormReport(["This model can use echo tops, but none were given."] if model.storms.predictor else [])
    errors = sample_flights(all_errors)
    simulated = bool(flights["simulated"][flights["covered"]].all())
    met = flights["weather"][flights["simulated"] == simulated].value_counts()
    all_flights = counted(met.sum(), "simulated flight" if simulated else "flight")
    finding = f"Of {all_flights}, {met.get(SEVERE, 0):,} met severe weather."
    unknown = f" For {met[NO_DATA]:,}, too little of the weather is known to tell." if NO_DATA in met else ""
    parts: list[Any] = [
        f"Of {all_flights}, {met.get(SEVERE, 0):,} ({met.get(SEVERE, 0) / met.sum():.1%}) had severe weather ahead "
        f"for two minutes or more.{unknown} Where the weather is unknown, a prediction makes no allowance for it.",
        tops.notes,
    ]
    metrics = {"weather": {"simulated": simulated, "flights": met.to_dict(), "scores": scores_by_weather(errors)}}
    if reason := model.why_weather_is_unused(flights["dataset"][flights["covered"]].iloc[0]):
        notices = [finding, f"The echo tops change no prediction: {reason}."]
        return StormReport(notices, [Section(_TITLE, parts, simulated)], metrics)

    if len(chosen := _best_and_worst(errors)):
        caption = (
            "Held-out flights in severe weather, over the frame then known: the moments at which allowing for the "
            "storms helped most, and those at which it did most harm."
        )
        maps = example_maps(examples_of(chosen, lookup), simulated, tops)
        parts.append(Picture("storms", caption, maps))
    return StormReport([finding], [Section(_TITLE, [*parts, _basis(model.storms)], simulated)], metrics)


def _best_and_worst(errors: pd.DataFrame) -> pd.DataFrame:
    """Of the predictions for the longest horizon, at most one of each flight on either side."""
    if errors.empty:
        return errors
    in_storms = errors[(errors["flight_weather"] == SEVERE) & (errors["weather"] == SEVERE)]
    longest = in_storms[in_storms["horizon_s"] == in_storms["horizon_s"].max()]
    ranked = longest.assign(gain_m=longest["unaided_m"] - longest["airside_m"]).sort_values("gain_m")
    sides = {"Helped": ranked[ranked["gain_m"] > 0][::-1], "Harmed": ranked[ranked["gain_m"] < 0]}
    return pd.concat(
        rows.drop_duplicates("flight_id").head(_EXAMPLES_A_SIDE).assign(kind=kind) for kind, rows in sides.items()
    )


def _basis(storms: StormCorrection) -> str:
    flights = counted(storms.training_flights, "simulated flight" if storms.simulated else "flight")
    basis = f"The correction for storms learnt from {flights}, {storms.severe_training_flights:,} of them severe."
    if storms.predictor and storms.predictor.method == "no_weather":
        return f"{basis} It ignores the echo tops, which did not help on validation flights."
    return basis
