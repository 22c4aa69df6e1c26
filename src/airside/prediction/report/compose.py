"""Put the report together, opening with the answer."""

from typing import Any

import pandas as pd

from airside.flights.report import cleaning_metrics, cleaning_section
from airside.prediction.model import TrajectoryModel
from airside.prediction.report.charts import Example, error_against_horizon, error_by_phase, example_maps, examples_of
from airside.prediction.report.paper_section import paper_section
from airside.prediction.report.storm_paper_section import storm_paper_section
from airside.prediction.report.storm_section import storm_report
from airside.prediction.scoring import sample_errors, score_horizons
from airside.prediction.splits import main_flights
from airside.readers.echo_tops.frames import EchoTops
from airside.readers.sources import InputFiles
from airside.reporting.page import Grid, Report, Section
from airside.reporting.style import Picture
from airside.reporting.words import counted, give_or_take, number, short_name
from airside.storage.tables import ChunkedTable

_HEADLINE_HORIZON_S = 120
_MOST_DATASETS_DRAWN = 6


def compose_report(
    files: InputFiles,
    ingested: dict[str, ChunkedTable],
    flights: pd.DataFrame,
    predicted: dict[str, ChunkedTable],
    model: TrajectoryModel,
    record: dict[str, Any],
    tops: EchoTops | None = None,
) -> Report:
    counts, read = ingested["counts"].to_pandas(), ingested["files"].to_pandas()
    errors = sample_errors(predicted["errors"])
    scores = pd.DataFrame(score_horizons(errors))
    # Beside real flights, simulated ones stay out of every total.
    main, simulated = main_flights(flights), bool(flights["simulated"].all())
    made_up = flights["dataset"][flights["simulated"]].unique()
    scores = scores.assign(simulated=scores["dataset"].isin(made_up)) if len(scores) else scores
    rows = familiar = all_rows = 0
    for chunk in predicted["predictions"]:
        counts_in = chunk["simulated"] == simulated
        rows, familiar = rows + int(counts_in.sum()), familiar + int(chunk["familiar"][counts_in].sum())
        all_rows += len(chunk)
    storms = storm_report(flights, errors, ingested["points"], predicted["predictions"], model, tops)
    notes = ("Layout '" + read["layout"] + "': " + read["caveat"]).where(read["caveat"] != "")
    caveats = notes.groupby(read["dataset"]).agg(lambda texts: " ".join(texts.dropna().unique()))
    sections = [
        _dataset_section(count, table, errors[errors["dataset"] == dataset], caveats[dataset], ingested, predicted)
        for count, (dataset, table) in enumerate(_by_dataset(scores), start=1)
    ]
    cleaning = cleaning_section(counts, read)
    if made_up_rows := int(read["rows"][read["dataset"].isin(made_up)].sum()):
        cleaning = Section(
            cleaning.title, [f"{made_up_rows:,} of these rows are simulated.", *cleaning.parts], simulated
        )
    return Report(
        title="Trajectory prediction",
        headline=f"{_headline(scores, simulated, rows, len(main))} {storms.headline}".strip(),
        basis=f"{_basis(files, flights, model, familiar / max(rows, 1))} {storms.basis}".strip(),
        simulated=simulated,
        key_figures={
            "Flights": f"{len(main):,}",
            "Predictions": f"{rows:,}",
            "Flights scored": f"{main['flight_id'].isin(errors.get('flight_id', [])).sum():,}",
            "With similar past flights": f"{familiar / max(rows, 1):.0%}",
        }
        | ({"Simulated flights, apart": f"{len(flights) - len(main):,}"} if len(main) < len(flights) else {}),
        sections=[
            *sections,
            *storms.sections,
            paper_section(model.paper, caveats.get(model.paper.get("dataset"), "")),
            *([storm_paper_section(model.storm_paper)] if model.storm_paper else []),
            cleaning,
        ],
        metrics={
            "flights": len(flights),
            "simulated_flights": int(flights["simulated"].sum()),
            "predictions": all_rows,
            "scores": scores.to_dict("records"),
            "cleaning": cleaning_metrics(counts, read),
            "trained_on": model.trained_on,
            "paper": model.paper,
        }
        | storms.metrics,
        record=record,
        is_mixed=files.is_mixed,
    )


def _by_dataset(scores: pd.DataFrame) -> list[tuple[str, pd.DataFrame]]:
    """Real data sets first."""
    return [(dataset, table) for (_, dataset), table in scores.groupby(["simulated", "dataset"])] if len(scores) else []


def _shown_horizon(scores: pd.DataFrame) -> pd.Series:
    return scores.loc[(scores["horizon_s"] - _HEADLINE_HORIZON_S).abs().idxmin()]


def _headline(scores: pd.DataFrame, simulated: bool, rows: int, flights: int) -> str:
    shown = [_shown_horizon(table) for _, table in _by_dataset(scores) if table["simulated"].iloc[0] == simulated]
    if not shown:
        return f"{counted(rows, 'prediction')} for {counted(flights, 'flight')}. None held out has an outcome to score."
    return (
        f"On held-out {'simulated ' * simulated}flights, the mean position error is "
        + "; and ".join(
            f"{row['airside_m']:,.0f} m at {row['horizon_s']} s for {short_name(row['dataset'])}, "
            f"{number(row['position_ratio'])} of dead reckoning's"
            for row in shown
        )
        + "."
    )


def _basis(files: InputFiles, flights: pd.DataFrame, model: TrajectoryModel, familiar_share: float) -> str:
    trained = ", ".join(f"{counted(count, 'flight')} of {dataset}" for dataset, count in model.trained_on.items())
    main = main_flights(flights)
    kind, others = "simulated flight" if main["simulated"].all() else "real flight", len(flights) - len(main)
    names = ", ".join(main["dataset"].unique()) if others else files.name
    return (
        f"This rests on {counted(len(main), kind)} ({names}), "
        f"from {main['start'].min():%Y-%m-%d %H:%M} "
        f"to {main['stop'].max():%Y-%m-%d %H:%M} UTC. "
        + (f"Data: {files.credit}. " if files.credit else "")
        + (
            f"The model learnt from {trained}; only other flights are scored. "
            f"For {1 - familiar_share:.0%} of the predictions, "
            "no similar flight of those had ended by then. "
            "These let the present turn and climb fade out, with wide bounds"
            + (", before any correction for storms." if model.storms.predictor and not others else ".")
            if model.predictor.members
            else "With too few flights to learn from, each prediction lets the present turn and climb fade out."
        )
        + (f" {counted(others, 'simulated flight')} are scored apart, and teach that model nothing." if others else "")
    )


def _dataset_section(
    count: int,
    scores: pd.DataFrame,
    errors: pd.DataFrame,
    caveat: str,
    ingested: dict[str, ChunkedTable],
    predicted: dict[str, ChunkedTable],
) -> Section:
    horizon_s, simulated = _shown_horizon(scores)["horizon_s"], bool(scores["simulated"].iloc[0])
    worse = [
        f"{what} at {row['horizon_s']} s"
        for _, row in scores.iterrows()
        for what in ("position", "altitude")
        if row[f"{what}_ratio"] > 1.005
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
                for _, row in scores.iterrows()
            ],
        ),
        Grid(
            "Mean error of altitude in feet, of speed and of track. A constant turn differs only in track.",
            [
                {"Horizon": f"{row['horizon_s']} s"}
                | _compared(row, "ft", "altitude", "altitude_covers")
                | {
                    "Speed (kt): ours / reckoned": f"{row['airside_kt']:.1f} / {row['dead_reckoning_kt']:.1f}",
                    "Track (°): ours / reckoned / turning": " / ".join(
                        f"{row[f'{method}_deg']:.1f}" for method in ("airside", "dead_reckoning", "constant_turn")
                    ),
                }
                for _, row in scores.iterrows()
            ],
        ),
    ]
    if count <= _MOST_DATASETS_DRAWN:
        longest = errors[errors["horizon_s"] == errors["horizon_s"].max()]
        parts += [
            Picture(f"horizon_{count}", "Mean error against horizon.", error_against_horizon(scores, simulated)),
            Picture(
                f"phase_{count}",
                "Mean error by what the aircraft was doing at the time of issue, with the number of predictions.",
                error_by_phase(errors[errors["horizon_s"] == horizon_s], horizon_s, simulated),
            ),
            Picture(
                f"examples_{count}",
                f"Predictions of median and of greatest error at {longest['horizon_s'].iloc[0]} s.",
                example_maps(_examples(longest, ingested["points"], predicted["predictions"]), simulated),
            ),
        ]
    return Section(short_name(scores["dataset"].iloc[0]), parts, simulated)


def _compared(row: pd.Series, unit: str, name: str, covers: str) -> dict[str, str]:
    return {
        "Airside": f"{row[f'airside_{unit}']:,.0f}",
        "Dead reckoning": f"{row[f'dead_reckoning_{unit}']:,.0f}",
        "Ratio": give_or_take(row[f"{name}_ratio"], row[f"{name}_ratio_se"]),
        "90% bounds cover": number(row[covers]),
    }


def _examples(errors: pd.DataFrame, points: ChunkedTable, predictions: ChunkedTable) -> list[Example]:
    ranked = errors.assign(off_median=(errors["airside_m"] - errors["airside_m"].median()).abs())
    typical = ranked.sort_values("off_median").drop_duplicates("flight_id").head(3).assign(kind="Typical")
    worst = ranked.sort_values("airside_m", ascending=False).drop_duplicates("flight_id").head(3).assign(kind="Worst")
    return examples_of(pd.concat([typical, worst]), points, predictions)
