"""The chapter of validation.html on landings."""

import pandas as pd

from airside.prediction.landings.model import LandingModel
from airside.reporting.page import Chapter, Grid, Section
from airside.reporting.words import give_or_take, listed, number, short_name


def landing_chapter(scores: pd.DataFrame, model: LandingModel) -> Chapter:
    metrics = {"landing_scores": scores.to_dict("records"), "landings_trained_on": model.trained_on}
    sections = []
    for simulated, its in scores.groupby("simulated"):
        trained = [f"{count:,} at {airport}" for airport, count in model.trained_on.items()]
        method = (
            "Scored after the last training arrival had landed. As in use, each estimate also learns from the flights "
            "that had landed by then. Where a track stops short, it lands after the distance that is left, at 140 kt. "
            "The extra trees know position, altitude, speed and track. The plain route flies straight to the final of "
            "our runway, with no delay."
        )
        parts = [f"Training arrivals: {listed(trained)}." if trained and simulated == model.simulated else "", method]
        caption = "Mean absolute error of the landing time, in seconds. ± is a standard error over flights."
        grid = Grid(caption, [_row(row) for row in its.to_dict("records")], text_columns=2)
        sections.append(Section("Landings", [*filter(None, parts), grid], bool(simulated)))
    return Chapter(sections, metrics)


def _row(scores: dict) -> dict[str, str]:
    return {
        "Flights": short_name(scores["dataset"]),
        "Distance": scores["band"],
        "Arrivals": f"{scores['arrivals']:,}",
        "Airside": number(scores["airside_s"], ",.0f"),
        "Extra trees": number(scores["extra_trees_s"], ",.0f"),
        "Ratio": give_or_take(scores["ratio"], scores["ratio_se"]),
        "Plain route": number(scores["plain_s"], ",.0f"),
        "90% interval covers": number(scores["covers"]),
        "Its median width": number(scores["width_s"], ",.0f"),
        "Airport right": number(scores["airport_right"], ".0%"),
        "Runway right": number(scores["runway_right"], ".0%"),
    }
