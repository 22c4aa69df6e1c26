"""The section that sets our run of the paper's experiments beside its own figures."""

from typing import Any

from airside.prediction.paper.experiments import AXES, HEADLINE, PUBLISHED
from airside.prediction.report.charts import attention_weights, search_convergence, split_ratios
from airside.reporting.page import Grid, Section
from airside.reporting.style import Picture
from airside.reporting.words import number

_TITLE = "The dual-attention paper"
_TARGETS = {"paper": "the paper's own figures", "published": "ours, as published", "relative": "ours, relative targets"}
_UNITS = {"latitude": ("Lat. (°)", ".5f"), "longitude": ("Long. (°)", ".5f"), "altitude": ("Alt. (m)", ".1f")}


def paper_rows(paper: dict[str, Any]) -> list[dict[str, str]]:
    """Its Table 3, with dead reckoning and our networks."""
    runs = [("Dead reckoning", "ours", paper["dead_reckoning"])]
    for row in paper["networks"]:
        if row["targets"] == "published":
            runs.append((row["network"], _TARGETS["paper"], PUBLISHED[row["network"]]))
        runs.append((row["network"], _TARGETS[row["targets"]], row))
    return [
        {"Network": name, "Run": run}
        | {
            f"{kind.upper()} {heading}": number(
                errors[f"{kind}_{axis}"], ".3f" if run == _TARGETS["paper"] and layout == ".5f" else layout
            )
            for kind in ("rmse", "mae")
            for axis, (heading, layout) in _UNITS.items()
        }
        for name, run, errors in runs
    ]


def paper_log_lines(paper: dict[str, Any]) -> list[str]:
    if "left_out" in paper:
        return [f"The paper's method is left out: {paper['left_out']}."]
    return aligned(paper_rows(paper))


def aligned(rows: list[dict[str, str]]) -> list[str]:
    """A table as lines for the log."""
    widths = [max(len(name), *(len(row[name]) for row in rows)) for name in rows[0]]
    lines = [list(rows[0]), *(list(row.values()) for row in rows)]
    return ["  ".join(cell.ljust(width) for cell, width in zip(line, widths, strict=True)).rstrip() for line in lines]


def paper_section(paper: dict[str, Any], caveat: str) -> Section:
    if "left_out" in paper:
        return Section(_TITLE, paper_log_lines(paper))
    best = {
        targets: min(row["distance_m"] for row in paper["networks"] if row["targets"] == targets)
        for targets in ("published", "relative")
    }
    parts: list[Any] = [
        f"The paper predicts one step of {paper['step_s']:g} s from a window of splined points. Its networks were "
        f"trained for {paper['epochs']} epochs on {paper['training_windows']:,} windows of {paper['dataset']}, "
        f"and tested on {paper['test_windows']:,} of later flights. "
        "As published, they give scaled absolute positions, and the best "
        f"misses by {best['published']:,.0f} m on average. With relative targets, which are departures from dead "
        f"reckoning, it misses by {best['relative']:,.0f} m. Dead reckoning misses by "
        f"{paper['dead_reckoning']['distance_m']:,.0f} m.",
        f"A spline looks ahead, so these errors flatter every method, and do not compare with those above. {caveat}",
        Grid(
            "Errors for each axis. The paper's own figures are from other flights.", paper_rows(paper), text_columns=2
        ),
        Grid(
            "Improvement ratios: how much of the second network's RMSE the first removes.",
            [
                {"Comparison": f"{row['network']} against {row['baseline']}", "Run": _TARGETS[row["targets"]]}
                | {axis.capitalize(): number(row[axis], "+.0%") for axis in AXES}
                for row in paper["improvements"]
            ],
            text_columns=2,
        ),
    ]
    if searched := paper["search"]:
        caption = (
            f"The {searched['method']} search, on short trainings of {HEADLINE}. "
            "Trained in full, its best candidate missed "
            f"by {searched['found_m']:,.0f} m on validation flights, and the hyperparameters in conf/ by "
            f"{searched['given_m']:,.0f} m. The better of the two was used."
        )
        parts.append(Picture("search", caption, search_convergence(searched["losses"])))
    if attending := [row for row in paper["networks"] if row["network"] == HEADLINE]:
        parts.append(
            Picture("attention", f"Mean attention of {HEADLINE} on test windows.", attention_weights(attending))
        )
    if paper["split_ratios"]:
        caption = f"{HEADLINE} as published. Each split tests on other flights, so the points differ by chance too."
        parts.append(Picture("split_ratios", caption, split_ratios(paper["split_ratios"])))
    return Section(_TITLE, parts, paper.get("simulated", False))
