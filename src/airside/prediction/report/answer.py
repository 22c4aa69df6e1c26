"""report.html: where the aircraft will be, and how far to trust that."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from airside.flights.report import cleaning_metrics, cleaning_section
from airside.learning.splits import TEST
from airside.prediction.model import TrajectoryModel
from airside.prediction.report.charts import Example, example_maps, examples_of, traffic_map
from airside.prediction.report.storm_section import storm_report
from airside.prediction.report.wording import MOST_DATASETS_DRAWN, accuracy_sentence, basis_of, caveats, shown_horizon_s
from airside.prediction.scoring import sample_flights, score_horizons
from airside.prediction.splits import main_flights
from airside.readers.echo_tops.frames import EchoTops
from airside.readers.sources import InputFiles
from airside.reporting.page import Grid, Report, Section
from airside.reporting.style import Picture
from airside.reporting.words import counted, number, short_name
from airside.storage.tables import ChunkedTable

_EXAMPLES = 3


def answer_report(
    *,
    files: InputFiles,
    points: ChunkedTable,
    flights: pd.DataFrame,
    counts: pd.DataFrame,
    read: pd.DataFrame,
    predicted: Mapping[str, ChunkedTable],
    model: TrajectoryModel,
    record: dict[str, Any],
    tops: EchoTops | None,
) -> Report:
    """`counts` and `read` tell what became of the rows and the files. Simulated flights stay out of real totals."""
    errors, predictions = sample_flights(predicted["errors"]), predicted["predictions"]
    scores, sample = score_horizons(errors, flights), sample_flights(predictions)
    main, simulated = main_flights(flights), bool(flights["simulated"].all())
    totals = pd.concat(chunk.groupby("simulated")["familiar"].agg(["size", "sum"]) for chunk in predictions)
    rows, familiar = totals[totals.index == simulated].sum()
    familiar_share = familiar / max(rows, 1)
    storms = storm_report(flights, errors, points, predictions, model, tops)

    sample = sample.join(flights.set_index("flight_id")["dataset"], on="flight_id")
    sections = []
    for count, ((is_simulated, dataset), its) in enumerate(sample.groupby(["simulated", "dataset"]), start=1):
        its_errors, its_ids = errors[errors["dataset"] == dataset], flights["flight_id"][flights["dataset"] == dataset]
        parts: list[Any] = [caveats(read).get(dataset, ""), _bounds_table(its, scores[scores["dataset"] == dataset])]
        if count <= MOST_DATASETS_DRAWN:
            parts.insert(0, _busiest_moment(f"traffic_{count}", its, its_ids, predictions, is_simulated))
            parts += _example_pictures(f"examples_{count}", its_errors, points, predictions, is_simulated)
        sections.append(Section(short_name(dataset), [part for part in parts if part], is_simulated))
    cleaning = cleaning_section(counts, read)
    if made_up_rows := int(read["rows"][read["dataset"].isin(flights["dataset"][flights["simulated"]])].sum()):
        cleaning = Section(
            cleaning.title, [f"{made_up_rows:,} of these rows are simulated.", *cleaning.parts], simulated
        )

    key_figures = {
        "Flights": f"{len(main):,}",
        "Predictions": f"{rows:,}",
        "Flights scored": f"{main['flight_id'].isin(errors['flight_id']).sum():,}",
        "With similar past flights": f"{familiar_share:.0%}",
    }
    if len(main) < len(flights):
        key_figures["Simulated flights, besides"] = f"{len(flights) - len(main):,}"
    headline = [
        f"{counted(rows, 'prediction')} for {counted(len(main), 'simulated flight' if simulated else 'flight')}, "
        f"up to {model.predictor.horizons_s.max():.0f} s ahead.",
        accuracy_sentence(scores, simulated),
        storms.headline,
    ]
    basis = [basis_of(files, flights, model), _unfamiliar_sentence(model, familiar_share), storms.basis]
    return Report(
        title="Trajectory prediction",
        headline=" ".join(filter(None, headline)),
        basis=" ".join(filter(None, basis)),
        simulated=simulated,
        key_figures=key_figures,
        sections=[*sections, *storms.sections, cleaning],
        metrics={
            "flights": len(flights),
            "simulated_flights": int(flights["simulated"].sum()),
            "predictions": int(totals["size"].sum()),
            "scores": scores.to_dict("records"),
            "cleaning": cleaning_metrics(counts, read),
            "trained_on": model.trained_on,
        }
        | storms.metrics,
        record=record,
        is_mixed=len(main) < len(flights),
    )


def _unfamiliar_sentence(model: TrajectoryModel, familiar_share: float) -> str:
    if not model.is_trained:
        return ""
    return (
        f"For {1 - familiar_share:.0%} of the predictions, no similar training flight had ended by then. "
        "These let the present turn and climb fade out, and have wide bounds."
    )


def _bounds_table(predictions: pd.DataFrame, scores: pd.DataFrame) -> Grid:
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


def _busiest_moment(
    name: str, sample: pd.DataFrame, flight_ids: pd.Series, predictions: ChunkedTable, simulated: bool
) -> Picture:
    """Judged by the held-out flights, so that the picture shows what the model makes of traffic that is new to it."""
    in_the_air = sample.groupby("issued_at")["split"].value_counts().unstack(fill_value=0)
    moment = in_the_air.get(TEST, in_the_air.sum(axis=1)).idxmax()
    rows = predictions.map(lambda chunk: chunk[(chunk["issued_at"] == moment) & chunk["flight_id"].isin(flight_ids)])
    shown, horizon_s = rows.to_pandas(), shown_horizon_s(sample["horizon_s"])
    caption = f"What was predicted at a busy moment, {moment:%Y-%m-%d %H:%M} UTC, up to {horizon_s} s ahead."
    return Picture(name, caption, traffic_map(shown[shown["horizon_s"] <= horizon_s], simulated))


def _example_pictures(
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
