"""The chapter of the validation that sets our run of the CTGAN-LSTM paper beside its own figures."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from airside.learning.splits import TRAIN
from airside.prediction.report.storms.charts import METHOD_NAMES
from airside.prediction.report.storms.paper_charts import AXIS_NAMES, ENCODING_NAMES, LINE_NAMES
from airside.prediction.report.storms.validation import rejections, with_interval
from airside.prediction.storms.paper import published
from airside.prediction.storms.paper.cubes import POINTS, WeatherCubes
from airside.prediction.storms.paper.flights import TAKEOFF
from airside.prediction.storms.paper.scores import DEAD_RECKONING, shown_run
from airside.reporting.page import Chapter, Grid, Section
from airside.reporting.style import Picture
from airside.reporting.words import counted, give_or_take, number

_TITLE = "The CTGAN-LSTM paper"
_LAYOUTS = {"latitude": ".3f", "longitude": ".3f", "altitude": ",.0f", "groundspeed": ".1f", "track": ".1f"}
_CAPTIONS = {
    "aligned_flights": "Figures 3 and 6. Severe flights, and their time after alignment.",
    "echo_top_filter": "Figure 4. The filter for severe weather, on points drawn more densely from severe flights.",
    "densities": "Figure 7. Single points of severe flights, and those that each sampler makes.",
    "ctgan_losses": "Figure 8. The CTGAN's losses after its warm-up.",
    "rmse_by_network": "Figure 9. RMSE against the share of severe windows, for each network.",
    "before_and_after": "Figure 10. One flight, and what was predicted for each time five minutes before.",
    "rmse_by_sampler": "Figure 11. RMSE against the share of severe windows, for each sampler.",
}


def paper_chapter(
    *,
    cubes: WeatherCubes,
    origins: pd.DataFrame,
    fidelity: pd.DataFrame,
    rmse: pd.DataFrame,
    mean_errors: pd.DataFrame,
    rejected: dict[str, dict[str, int]],
    figures: Mapping[str, bytes],
) -> Chapter:
    """It has no section if there were no echo tops."""
    if not cubes.parts:
        sections = [Section(_TITLE, [f"Its method is left out: {cubes.left_out}."])] if cubes.left_out else []
        return Chapter(sections, {"storm_paper": {"left_out": cubes.left_out}} if cubes.left_out else {})

    def pictures(*names: str) -> list[Picture]:
        return [Picture(name, _CAPTIONS[name], figures[name]) for name in names if figures[name]]

    takeoffs = int((origins["aligned_to"] == TAKEOFF).sum())
    made: list[Any] = [
        f"Of {counted(len(origins), 'flight')}, {takeoffs:,} are seen to take off, and count their time from then. The "
        "others count it from passing the waypoint. The paper's CNN turns each weather cube into three features. "
        "Cubes with like features are one kind of weather, and the kind, once encoded, is the CTGAN's condition.",
        *pictures("aligned_flights", "echo_top_filter"),
        _fidelity_grid(fidelity, int(cubes.is_severe(POINTS).sum())),
        *pictures("densities", "ctgan_losses"),
    ]
    predicted: list[Any] = [f"Its networks are left out: {cubes.left_out}."]
    if len(rmse):
        predicted = [
            _finding(cubes, rmse),
            _rmse_grid(rmse),
            *pictures("rmse_by_network", "rmse_by_sampler"),
            _mean_errors_grid(mean_errors, shown_run(rmse)),
            *pictures("before_and_after"),
            rejections(rejected),
        ]
    sections = [
        Section(f"{_TITLE}: making severe flights", made, cubes.simulated),
        Section(f"{_TITLE}: predicting with them", predicted, cubes.simulated),
    ]
    tables = {"fidelity": fidelity, "runs": rmse, "mean_errors": mean_errors}
    metrics = {name: table.to_dict("records") for name, table in tables.items()}
    return Chapter(sections, {"storm_paper": metrics | {"simulated": cubes.simulated, "synthetic": rejected}})


def paper_finding(rmse: pd.DataFrame) -> str:
    shown = shown_run(rmse)
    return (
        f"With severe windows raised to {shown['share_reached']:.1%} by {METHOD_NAMES[shown['sampler']]}, the RMSE of "
        f"{shown['network']} changes by {with_interval(*shown[['change', 'change_low', 'change_high']])} on average "
        f"over the five variables. The paper reports {number(published.MEAN_CHANGE, '+.0%')} at {published.SHARE:.0%}."
    )


def _finding(cubes: WeatherCubes, rmse: pd.DataFrame) -> str:
    test = cubes.test
    return (
        f"The networks predict five minutes ahead from {cubes.window} s of track and a weather cube. They learnt from "
        f"{len(cubes.parts[TRAIN]):,} windows, and were tested on {len(test):,} of "
        f"{counted(len(set(test.flight_id)), 'later severe flight')}. {paper_finding(rmse)} Brackets hold 90% "
        "intervals over flights. Each row is a single training, with the same number of steps; another seed would move "
        "it by more than its interval shows."
    )


def _fidelity_grid(fidelity: pd.DataFrame, points: int) -> Grid:
    rows = []
    for (sampler, encoding), runs in fidelity.groupby(["sampler", "encoding"], sort=False):
        is_published = encoding in {"leave_one_out", ""}
        row = {
            "Sampler": METHOD_NAMES[sampler],
            "Encoding of the weather": ENCODING_NAMES.get(encoding, "–"),
            "MMD": give_or_take(runs["mmd"].mean(), runs["mmd"].std(), ".3f"),
            "MED (km)": give_or_take(runs["med_m"].mean() / 1000, runs["med_m"].std() / 1000, ".1f"),
            "The paper's MMD": number(published.MMD.get(sampler) if is_published else None, "g"),
            "The paper's MED": number(published.MED.get(sampler) if is_published else None, "g"),
        }
        rows.append(row)
    caption = (
        f"Table 3. How far new points lie from {points:,} real points of severe flights, over "
        f"{counted(fidelity['repeat'].nunique(), 'seed')}. Repetition draws the real points again, so it shows what a "
        "faultless sampler scores. The paper gives no kernel and no unit, so only the order of its figures compares."
    )
    return Grid(caption, rows, text_columns=2)


def _rmse_grid(rmse: pd.DataFrame) -> Grid:
    rows = []
    for _, run in rmse.iterrows():
        if run["network"] == DEAD_RECKONING:
            row = {"Network": LINE_NAMES[DEAD_RECKONING], "Made by": "–"}
        else:
            row = {"Network": f"{run['network']}, {run['targets']}", "Made by": METHOD_NAMES[run["sampler"]]}
        row["Severe"] = number(run["share_reached"], ".1%")
        row |= {AXIS_NAMES[name]: number(run[name], layout) for name, layout in _LAYOUTS.items()}
        rows.append(row | {"Mean change": with_interval(*run[["change", "change_low", "change_high"]])})
    caption = (
        "Tables 4 to 7 and 9. RMSE five minutes ahead on severe flights. 'Published' networks give positions, as the "
        "paper's do, and 'relative' ones departures from dead reckoning."
    )
    return Grid(caption, rows, text_columns=2)


def _mean_errors_grid(errors: pd.DataFrame, shown: pd.Series) -> Grid:
    rows = [
        {"Flights": row["flights"], "Prediction": LINE_NAMES[row["line"]]}
        | {"Horizontal (m)": f"{row['horizontal_m']:,.0f}", "Vertical (ft)": f"{row['vertical_ft']:,.0f}"}
        for _, row in errors.iterrows()
    ]
    caption = (
        f"Table 8. Mean errors of {shown['network']} five minutes ahead, before and after severe windows are raised "
        f"to {shown['share_reached']:.1%}. The single flight is the one with most windows."
    )
    return Grid(caption, rows, text_columns=2)
