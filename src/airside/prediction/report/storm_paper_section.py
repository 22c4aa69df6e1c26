"""The section that sets our run of the CTGAN-LSTM paper beside its own figures."""

from typing import Any

import pandas as pd

from airside.prediction.report.storm_charts import (
    AXIS_NAMES,
    METHOD_NAMES,
    before_and_after,
    densities_and_losses,
    share_sweep,
)
from airside.prediction.report.storm_validation import rejections
from airside.prediction.storms.paper.experiments import PUBLISHED_FALL, PUBLISHED_ROWS
from airside.prediction.storms.paper.samples import VARIABLES
from airside.reporting.page import Grid, Section
from airside.reporting.style import Picture
from airside.reporting.words import counted, number

_TITLE = "The CTGAN-LSTM paper"
_LAYOUTS = dict(zip(VARIABLES, (".3f", ".3f", ",.0f", ".1f", ".1f"), strict=True))


def storm_paper_section(paper: dict[str, Any]) -> Section:
    if "left_out" in paper:
        return Section(_TITLE, [f"Its method is left out: {paper['left_out']}."])
    runs, simulated, example = pd.DataFrame(paper["runs"]), paper["simulated"], paper["example"]
    unaugmented = runs.groupby(["network", "targets"])[list(VARIABLES)].transform("first")
    runs["change"] = (runs[list(VARIABLES)] / unaugmented - 1).mean(axis=1).where(runs["sampler"] != "none")
    shown = runs[runs["share"] == paper["shown_share"]].iloc[0]
    table = [{"Network": "Dead reckoning", "Made by": "", "Severe": ""} | _errors(paper["dead_reckoning"])] + [
        {"Network": f"{row['network']}, {row['targets']}", "Made by": METHOD_NAMES[row["sampler"]]}
        | {"Severe": f"{row['share_reached']:.1%}"}
        | _errors(row)
        for _, row in runs.iterrows()
    ]
    parts: list[Any] = [
        f"The paper predicts five minutes ahead from a window of points and a cube of weather. Its networks were "
        f"trained for {counted(paper['epochs'], 'epoch')} on {paper['training_windows']:,} windows, and tested on "
        f"{paper['test_windows']:,} of {counted(paper['test_flights'], 'later severe flight')}. With severe windows "
        f"raised to {shown['share_reached']:.1%} by {METHOD_NAMES[shown['sampler']]}, the RMSE of {shown['network']} "
        f"changes by {number(shown['change'], '+.0%')} on average over the five variables. The paper reports "
        f"{number(-PUBLISHED_FALL['mean'], '+.0%')} at 13%. Each row is one training, so small differences are chance.",
        Grid("RMSE five minutes ahead on severe flights.", table, text_columns=2),
    ]
    if runs["share"].nunique() > 2:
        caption = "RMSE against the share of severe windows, for the first kind of target."
        parts.append(Picture("severe_shares", caption, share_sweep(runs, paper["dead_reckoning"], simulated)))
    rows = [
        {"Rows": METHOD_NAMES[name]}
        | {
            "MMD": f"{score['mmd']:.4f}",
            "MED": f"{score['med']:.4f}",
            "MMD to test flights": f"{score['held_out_mmd']:.4f}",
        }
        | {f"The paper's {key.upper()}": number(PUBLISHED_ROWS.get(name, {}).get(key), "g") for key in ("mmd", "med")}
        for name, score in paper["rows"]["scores"].items()
    ]
    parts += [
        Picture(
            "before_and_after",
            f"Flight {example['flight_id']}, and what {shown['network']} predicted for each time five minutes before.",
            before_and_after(example, simulated),
        ),
        rejections(paper["synthetic"]),
        Grid(
            f"{paper['rows']['rows']:,} single points of severe flights, made anew. Lower is nearer to the originals. "
            "The paper's kernel and scaling are unknown, so only the order of its figures compares.",
            rows,
        ),
        Picture("densities", "Those points, and the CTGAN's losses.", densities_and_losses(paper["rows"], simulated)),
    ]
    return Section(_TITLE, parts, simulated)


def _errors(row: Any) -> dict[str, str]:
    errors = {AXIS_NAMES[name]: number(row[name], layout) for name, layout in _LAYOUTS.items()}
    return errors | {"Mean change": number(row.get("change"), "+.0%")}
