"""validation.html: the held-out scores beside the baselines, and the chapters on storms and on the papers."""

from collections.abc import Sequence
from typing import Any

import pandas as pd

from airside.prediction.model import TrajectoryModel
from airside.prediction.report.charts import error_against_horizon, error_by_phase
from airside.prediction.report.wording import MOST_DATASETS_DRAWN, accuracy_sentence, basis_of, caveats, shown_horizon_s
from airside.prediction.scoring import METHODS, path_chances
from airside.readers.sources import InputFiles
from airside.reporting.page import Chapter, Grid, Report, Section
from airside.reporting.style import Picture
from airside.reporting.words import counted, give_or_take, number, short_name

# A ratio below this rounds to 1.00.
_WORSE_FROM = 1.005


def validation_report(
    *,
    files: InputFiles,
    flights: pd.DataFrame,
    read: pd.DataFrame,
    errors: pd.DataFrame,
    scores: pd.DataFrame,
    model: TrajectoryModel,
    chapters: Sequence[Chapter],
) -> Report:
    simulated = bool(flights["simulated"].all())
    sections = [
        _dataset_section(count, table, errors[errors["dataset"] == dataset], caveats(read).get(dataset, ""))
        for count, ((_, dataset), table) in enumerate(scores.groupby(["simulated", "dataset"]), start=1)
    ]
    metrics = {"scores": scores.to_dict("records"), "trained_on": model.trained_on}
    for chapter in chapters:
        sections += chapter.sections
        metrics |= chapter.metrics
    scored = flights[flights["flight_id"].isin(errors["flight_id"]) & (flights["simulated"] == simulated)]
    return Report(
        title="Trajectory prediction: validation",
        headline=accuracy_sentence(scores, simulated),
        basis=basis_of(files, flights, model),
        simulated=simulated,
        key_figures={"Training flights": f"{sum(model.trained_on.values()):,}", "Flights scored": f"{len(scored):,}"},
        sections=sections,
        metrics=metrics,
        is_mixed=flights["simulated"].nunique() > 1,
        page="validation",
    )


def _dataset_section(count: int, scores: pd.DataFrame, errors: pd.DataFrame, caveat: str) -> Section:
    horizon_s, simulated = shown_horizon_s(scores["horizon_s"]), bool(scores["simulated"].iloc[0])
    rows = scores.to_dict("records")
    worse = [
        f"{what} at {row['horizon_s']} s"
        for row in rows
        for what in ("position", "altitude")
        if row[f"{what}_ratio"] > _WORSE_FROM
    ]
    parts: list[Any] = [
        f"Scored on {counted(errors['flight_id'].nunique(), 'held-out flight')}, where the track reaches the horizon. "
        "A horizon shorter than the time between points is not scored. "
        + (f"The model does worse than dead reckoning for {', '.join(worse)}. " if worse else "")
        + caveat,
        Grid(
            "Mean horizontal error, in metres. ± is a standard error over flights.",
            [
                {"Horizon": f"{row['horizon_s']} s", "Predictions": f"{row['predictions']:,}"}
                | _compared(row, "m", "position", "radius_covers")
                | {"Constant turn rate": f"{row['constant_turn_m']:,.0f}"}
                | {"Fading turn": f"{row['fading_turn_m']:,.0f}"}
                for row in rows
            ],
        ),
        Grid(
            "Mean error of altitude in feet, of speed and of track. A constant turn differs only in track.",
            [
                {"Horizon": f"{row['horizon_s']} s"}
                | _compared(row, "ft", "altitude", "altitude_covers")
                | {
                    "Fading climb": f"{row['fading_turn_ft']:,.0f}",
                    "Speed (kt): ours / reckoned": f"{row['airside_kt']:.1f} / {row['dead_reckoning_kt']:.1f}",
                    "Track (°): ours / reckoned / constant / fading": " / ".join(
                        f"{row[f'{method}_deg']:.1f}" for method in METHODS
                    ),
                }
                for row in rows
            ],
        ),
        Grid(
            "90% bounds along and across the predicted track: their median half-widths in metres, and what they cover. "
            "The nearest path is the one, of up to five, that stayed closest to the flight.",
            [
                {
                    "Horizon": f"{row['horizon_s']} s",
                    "Radius": f"{row['median_radius_m']:,.0f}",
                    "Along track": f"{row['median_along_track_m']:,.0f}",
                    "Along covers": number(row["along_track_covers"]),
                    "Cross track": f"{row['median_cross_track_m']:,.0f}",
                    "Cross covers": number(row["cross_track_covers"]),
                    "Mean error of the nearest path": f"{row['nearest_path_m']:,.0f}",
                }
                for row in rows
            ],
        ),
    ]
    if bands := path_chances(errors).to_dict("records"):
        parts.append(
            Grid(
                "Whether the paths' probabilities come true, in bands of probability.",
                [
                    {
                        "Stated probability": number(band["stated"]),
                        "Share that were nearest": number(band["observed"]),
                        "Paths": f"{band['rows']:,}",
                    }
                    for band in bands
                ],
            )
        )
    if count <= MOST_DATASETS_DRAWN:
        parts += [
            Picture(f"horizon_{count}", "Mean error against horizon.", error_against_horizon(scores, simulated)),
            Picture(
                f"phase_{count}",
                "Mean error by what the aircraft was doing at the time of issue, with the number of predictions.",
                error_by_phase(errors[errors["horizon_s"] == horizon_s], horizon_s, simulated),
            ),
        ]
    return Section(short_name(scores["dataset"].iloc[0]), parts, simulated)


def _compared(row: dict[str, Any], unit: str, name: str, covers: str) -> dict[str, str]:
    return {
        "Airside": f"{row[f'airside_{unit}']:,.0f}",
        "Dead reckoning": f"{row[f'dead_reckoning_{unit}']:,.0f}",
        "Ratio": give_or_take(row[f"{name}_ratio"], row[f"{name}_ratio_se"]),
        "90% bounds cover": number(row[covers]),
    }
