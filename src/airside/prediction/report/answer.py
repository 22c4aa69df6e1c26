"""report.html: where the aircraft will be and when they will land, and how far to trust that."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from airside.airports.names import city_near, city_of, is_one_place
from airside.flights.report import cleaning_metrics, cleaning_sections
from airside.prediction.landings.model import LandingModel
from airside.prediction.model import TrajectoryModel
from airside.prediction.report.arrivals import arrivals_section
from airside.prediction.report.digest import Digest
from airside.prediction.report.kept import with_kept_pictures
from airside.prediction.report.opening import Opening
from airside.prediction.report.storms.section import storm_report
from airside.prediction.report.traffic import bounds_table, busiest_moment, example_pictures
from airside.prediction.report.wording import MOST_DATASETS_DRAWN, basis_of, caveats
from airside.prediction.splits import main_flights
from airside.readers.echo_tops.frames import EchoTops
from airside.readers.sources import InputFiles
from airside.reporting.page import Report, Section
from airside.reporting.viewer import Cases
from airside.reporting.words import counted, listed, short_name
from airside.storage.memo import Step
from airside.storage.tables import ChunkedTable

_TABLES = {
    "trajectory/predictions.csv": "the best estimate for each flight, moment and horizon",
    "trajectory/paths.csv": "up to five possible paths for each of those moments",
    "trajectory/landings.csv": "each arrival's airport, runway and landing time, minute by minute",
}
_SCORES = {
    "trajectory/scores.csv": "the errors of positions on held-out flights",
    "trajectory/landing_scores.csv": "the errors of landing times on held-out flights",
}
# Below this share, unfamiliar traffic is not worth a notice.
_UNFAMILIAR = 0.1
_BOUND_THERE = 0.1


def answer_report(
    *,
    files: InputFiles,
    ingested: Mapping[str, ChunkedTable],
    runways: pd.DataFrame,
    flights: pd.DataFrame,
    errors: ChunkedTable,
    digest: Digest,
    prediction_cases: Cases,
    arrival_cases: Cases,
    model: TrajectoryModel,
    landing_model: LandingModel | None,
    record: dict[str, Any],
    tops: EchoTops | None,
    geojson_flights: int,
    pictures: Step,
) -> Report:
    """Simulated flights stay out of real totals."""
    counts, read = ingested["counts"].to_pandas(), ingested["files"].to_pandas()
    scores, by_airport, predicted = digest.scores, digest.landing_totals, digest.predicted
    main, simulated = main_flights(flights), bool(flights["simulated"].all())
    storms = storm_report(flights, errors, digest.lookup, model, tops)

    places, sections = {}, {False: list[Section](), True: list[Section]()}
    for count, ((is_simulated, dataset), its) in enumerate(predicted.groupby(["simulated", "dataset"]), start=1):
        places[dataset] = "" if is_simulated else _place(its, arrival_cases.rows)
        trust = bounds_table(digest.bounds.loc[dataset], scores[scores["dataset"] == dataset])
        parts: list[Any] = [caveats(read).get(dataset, ""), trust]
        if count <= MOST_DATASETS_DRAWN:
            parts.insert(0, busiest_moment(f"traffic_{count}", digest, dataset, runways, pictures))
            parts += example_pictures(f"examples_{count}", digest, dataset, is_simulated, pictures)
        title = f"Around {places[dataset]} ({short_name(dataset)})" if places[dataset] else short_name(dataset)
        sections[is_simulated].append(Section(title, [part for part in parts if part], is_simulated))
    for is_simulated, its_sections in sections.items():
        if len((cases := prediction_cases.where(prediction_cases.rows["simulated"] == is_simulated)).rows):
            tables, columns = ["points", "predictions", "paths"], ["name", "issued_at", "horizon_s"]
            cases = with_kept_pictures(pictures, cases, digest.lookup, tables, columns)
            its_sections.append(Section("Predictions against what was flown", [cases], is_simulated))
        if len((cases := arrival_cases.where(arrival_cases.rows["simulated"] == is_simulated)).rows):
            cases = with_kept_pictures(pictures, cases, digest.lookup, ["points", "details"], ["name"])
            its_sections.append(arrivals_section(cases, by_airport, is_simulated))

    arrivals = arrival_cases.rows[arrival_cases.rows["simulated"] == simulated]
    opening = Opening.of(main, scores, by_airport, places, int(model.predictor.horizons_s.max()))
    familiar, issued = predicted[predicted["simulated"] == simulated][["familiar", "predictions"]].sum()
    familiar_share = familiar / issued if issued else 1.0
    notices = [*_on_paths(model, familiar_share), *_on_landings(arrivals, landing_model)]
    return Report(
        title="Trajectory prediction",
        headline=opening.headline(),
        basis=basis_of(files, main, model),
        simulated=simulated,
        key_figures=opening.tiles(),
        sections=[
            *sections[False],
            *sections[True],
            *storms.sections,
            *cleaning_sections(counts, read, files.simulated_datasets),
        ],
        metrics={
            "flights": len(flights),
            "simulated_flights": int(flights["simulated"].sum()),
            "predictions": int(predicted["predictions"].sum()),
            "arrivals": len(arrivals),
            "scores": scores.to_dict("records"),
            "cleaning": cleaning_metrics(counts, read),
            "trained_on": model.trained_on,
        }
        | storms.metrics,
        record=record,
        is_mixed=len(main) < len(flights),
        headline_metrics=opening.headline_metrics(),
        notices=[*notices, *_on_simulated(len(flights) - len(main)), *storms.notices],
        tables=_TABLES | _geojson(len(flights), geojson_flights) | (_SCORES if record["mode"] != "apply" else {}),
    )


def _geojson(flights: int, most: int) -> dict[str, str]:
    which = f", for the latest {most:,} of {flights:,} flights" if flights > most else ""
    return {"trajectory/paths.geojson": f"the possible paths as lines{which}"}


def _place(predictions: pd.DataFrame, arrivals: pd.DataFrame) -> str:
    """The city to which many of these flights are bound, or else one in their midst. Empty if they range widely."""
    if not is_one_place(predictions):
        return ""
    flight_ids = predictions["flight_id"]
    bound_for = arrivals["airport"][arrivals["flight_id"].isin(flight_ids)].value_counts()
    is_bound_there = len(bound_for) and bound_for.iloc[0] > _BOUND_THERE * len(flight_ids)
    return city_of(bound_for.index[0]) if is_bound_there else city_near(predictions)


def _on_paths(model: TrajectoryModel, familiar_share: float) -> list[str]:
    if not model.is_trained:
        return ["There were too few flights to learn from, so these predictions only carry on each aircraft's motion."]
    notices = []
    if not model.predictor.has_forks:
        notices.append("The model is from an earlier release, and gives one path for each prediction. Train it again.")
    if 1 - familiar_share >= _UNFAMILIAR:
        notices.append(
            f"For {1 - familiar_share:.0%} of the predictions no similar flight had ended yet; their bounds are wider."
        )
    return notices


def _on_landings(arrivals: pd.DataFrame, model: LandingModel | None) -> list[str]:
    if arrivals.empty:
        return ["No flight was found to be within 100 NM of landing, so there are no landing times."]
    notices = []
    new = [code for code in arrivals["airport"].value_counts().index if not model or code not in model.trained_on]
    if model is None:
        notices.append("There is no saved model of landings; their times rest on the flights that had just landed.")
    elif new:
        notices.append(f"The model has not learnt {listed(new)}; landing times there improve as flights land.")
    if unseen := int(arrivals["landed_at"].isna().sum()):
        notices.append(f"For {unseen:,} of {counted(len(arrivals), 'expected arrival')}, the data shows no landing.")
    return notices


def _on_simulated(others: int) -> list[str]:
    return [f"{others:,} simulated flights are shown apart, and count in no figure above."] if others else []
