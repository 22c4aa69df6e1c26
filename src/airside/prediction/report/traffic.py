"""One data set's part of the answer: a busy moment, the bounds of its predictions, and examples."""

import numpy as np
import pandas as pd

from airside.airports.ground import with_ground
from airside.learning.splits import TEST
from airside.prediction.report.charts import Example, example_maps, examples_of, traffic_map
from airside.prediction.report.path_lines import as_one_line
from airside.prediction.report.wording import shown_horizon_s
from airside.reporting.page import Grid
from airside.reporting.style import BLUE, Picture
from airside.reporting.viewer import Case, Circle, Map, Marks, Track
from airside.reporting.words import number
from airside.storage.tables import ChunkedTable

_EXAMPLES = 3
# More would hide the map: labels from north to south and from side to side, and circles.
_LABELS_ACROSS, _MOST_RINGED = np.array([7, 4]), 100


def bounds_table(predictions: pd.DataFrame, scores: pd.DataFrame) -> Grid:
    bounds = predictions.assign(half_height_ft=predictions["altitude_high"] - predictions["altitude"])
    bounds = bounds.groupby("horizon_s")[["radius_m", "half_height_ft"]].median()
    table = bounds.join(scores.set_index("horizon_s").reindex(columns=["airside_m", "airside_ft", "radius_covers"]))
    return Grid(
        "How far to trust a prediction. Errors are of held-out flights, where the track shows what happened.",
        [
            {
                "Horizon": f"{horizon_s} s",
                "Median 90% radius (m)": number(row["radius_m"], ",.0f"),
                "Median altitude bounds (± ft)": number(row["half_height_ft"], ",.0f"),
                "Mean position error (m)": number(row["airside_m"], ",.0f"),
                "Mean altitude error (ft)": number(row["airside_ft"], ",.0f"),
                "Within the radius": number(row["radius_covers"], ".0%"),
            }
            for horizon_s, row in table.iterrows()
        ],
    )


def busiest_moment(
    name: str, sample: pd.DataFrame, flight_ids: pd.Series, predictions: ChunkedTable, runways: pd.DataFrame
) -> Case:
    """Judged by the held-out flights, so that the picture shows what the model makes of traffic that is new to it."""
    in_the_air = sample.groupby("issued_at")["split"].value_counts().unstack(fill_value=0)
    moment = in_the_air.get(TEST, in_the_air.sum(axis=1)).idxmax()
    rows = predictions.map(lambda chunk: chunk[(chunk["issued_at"] == moment) & chunk["flight_id"].isin(flight_ids)])
    horizon_s, simulated = shown_horizon_s(sample["horizon_s"]), bool(sample["simulated"].iloc[0])
    shown = rows.to_pandas().query("horizon_s <= @horizon_s")
    first, last = (shown.drop_duplicates("flight_id", keep=end) for end in ("first", "last"))
    places = first[["latitude", "longitude"]]
    is_crowded = (_LABELS_ACROSS * places / (places.max() - places.min()).clip(lower=0.1)).round().duplicated()
    labels = first["callsign"].fillna(first["flight_id"]).mask(is_crowded, "")
    rings = [
        Circle(f"90% bounds at {horizon_s} s", radius_m, last.iloc[[at]], BLUE)
        for at, radius_m in enumerate(last["radius_m"] if len(last) <= _MOST_RINGED else [])
    ]
    layers = [
        Track("predicted path", as_one_line(shown, len(first)), BLUE),
        *rings,
        Marks(f"aircraft, {first['horizon_s'].iloc[0]} s ahead", first.assign(label=labels), size=6),
    ]
    title = f"What was predicted at a busy moment, {moment:%Y-%m-%d %H:%M} UTC, up to {horizon_s} s ahead"
    on_paper = Picture(name, f"{title}.", traffic_map(shown, simulated))
    return Case(title, [with_ground(Map.around(shown, layers), runways)], simulated=simulated, on_paper=on_paper)


def example_pictures(
    name: str, errors: pd.DataFrame, points: ChunkedTable, predictions: ChunkedTable, simulated: bool
) -> list[Picture]:
    if errors.empty:
        return []
    horizon_s = errors["horizon_s"].max()
    examples = _examples(errors[errors["horizon_s"] == horizon_s], points, predictions)
    caption = f"Predictions of median and of greatest error at {horizon_s} s."
    return [Picture(name, caption, example_maps(examples, simulated))]


def _examples(errors: pd.DataFrame, points: ChunkedTable, predictions: ChunkedTable) -> list[Example]:
    ranked = errors.assign(off_median=(errors["airside_m"] - errors["airside_m"].median()).abs())
    typical = ranked.sort_values("off_median").drop_duplicates("flight_id").head(_EXAMPLES)
    worst = ranked.sort_values("airside_m", ascending=False).drop_duplicates("flight_id").head(_EXAMPLES)
    return examples_of(pd.concat([typical.assign(kind="Typical"), worst.assign(kind="Worst")]), points, predictions)
