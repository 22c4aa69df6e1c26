"""One data set's part of the answer: a busy moment, the bounds of its predictions, and examples."""

from functools import partial

import numpy as np
import pandas as pd

from airside.airports.ground import with_ground
from airside.learning.splits import TEST
from airside.prediction.report.charts import example_maps, examples_of, traffic_map
from airside.prediction.report.digest import Digest
from airside.prediction.report.kept import kept_png
from airside.prediction.report.path_lines import as_one_line
from airside.prediction.report.wording import shown_horizon_s
from airside.reporting.page import Grid
from airside.reporting.style import BLUE, Picture
from airside.reporting.viewer import Case, Circle, Map, Marks, Track
from airside.reporting.words import number
from airside.storage.memo import Step

_EXAMPLES = 3
# More would hide the map: labels from north to south and from side to side, and circles.
_LABELS_ACROSS, _MOST_RINGED = np.array([7, 4]), 100


def bounds_table(bounds: pd.DataFrame, scores: pd.DataFrame) -> Grid:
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


def busiest_moment(name: str, digest: Digest, dataset: str, runways: pd.DataFrame, step: Step) -> Case:
    """Judged by the held-out flights, so that the picture shows what the model makes of traffic that is new to it."""
    flights = digest.predicted[digest.predicted["dataset"] == dataset]
    judged = flights[flights["split"] == TEST] if (flights["split"] == TEST).any() else flights
    first_at, last_at = (judged[name].sort_values() for name in ("first_at", "last_at"))
    moment = first_at.iloc[(first_at.searchsorted(first_at, "right") - last_at.searchsorted(first_at)).argmax()]
    flight_ids = flights["flight_id"][(flights["first_at"] <= moment) & (moment <= flights["last_at"])]
    rows = digest.lookup.rows("predictions", flight_ids).to_pandas()
    horizon_s, simulated = shown_horizon_s(rows["horizon_s"]), bool(flights["simulated"].iloc[0])
    shown = rows[(rows["issued_at"] == moment) & (rows["horizon_s"] <= horizon_s)].reset_index(drop=True)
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
    on_paper = Picture(name, f"{title}.", kept_png(step, shown, partial(traffic_map, shown, simulated)))
    return Case(title, [with_ground(Map.around(shown, layers), runways)], simulated=simulated, on_paper=on_paper)


def example_pictures(name: str, digest: Digest, dataset: str, simulated: bool, step: Step) -> list[Picture]:
    worst = digest.worst[digest.worst["dataset"] == dataset]
    if worst.empty:
        return []
    horizon_s = worst["horizon_s"].max()
    worst, typical = (
        table[(table["dataset"] == dataset) & (table["horizon_s"] == horizon_s)] for table in (worst, digest.typical)
    )
    typical = typical.loc[(typical["airside_m"] - typical["airside_m"].median()).abs().nsmallest(_EXAMPLES).index]
    chosen = pd.concat([typical.assign(kind="Typical"), worst.head(_EXAMPLES).assign(kind="Worst")])
    examples = examples_of(chosen, digest.lookup)
    png = kept_png(step, (examples, simulated), partial(example_maps, examples, simulated))
    return [Picture(name, f"Predictions of median and of greatest error at {horizon_s} s.", png)]
