"""Tracks, METARs and regulations in; holding and additional time, their fuel and their causes out."""

from kedro.pipeline import Node, Pipeline

from airside.pipelines import ingest
from airside.pipelines.holding import answer, causes, nodes, paper
from airside.pipelines.holding.inputs import input_nodes
from airside.pipelines.wiring import applying, lead_figure, node

_TABLES = ("holdings", "arrivals", "periods", "days", "reference_times")


def create_pipeline() -> Pipeline:
    to_apply = [*input_nodes(), *_measuring(), *_answering()]
    return ingest.create_pipeline() + applying("holding", to_apply) + causes.create_pipeline() + paper.create_pipeline()


def _measuring() -> list[Node]:
    return [
        node(
            nodes.measure_flights,
            "holding.measured",
            ingested="holding.ingested",
            files="holding.flight_files",
            runways="holding.runways",
            airports="holding.airports",
            detector="params:holding.detector",
            max_distance_nm="params:holding.max_distance_nm",
            radius_nm="params:holding.terminal_area.radius_nm",
            memo="memo",
        ),
        node(
            nodes.survey_flights,
            ["holding.stacked_holdings", "holding.landings"],
            measured="holding.measured",
            runways="holding.runways",
            airports="holding.airports",
        ),
        node(
            nodes.compute_additional_time,
            ["holding.timed_arrivals", "holding.references"],
            arrivals="holding.landings",
            measured="holding.measured",
            files="holding.reference_files",
            settings="params:holding.terminal_area",
        ),
        node(
            nodes.compute_fuel,
            "holding.fuelled",
            holdings="holding.stacked_holdings",
            arrivals="holding.timed_arrivals",
            measured="holding.measured",
            ingested="holding.ingested",
            inputs="holding.inputs",
            settings="params:holding.fuel",
        ),
        node(
            nodes.list_periods,
            "holding.labelled_periods",
            fuelled="holding.fuelled",
            ingested="holding.ingested",
            inputs="holding.inputs",
            max_age_min="params:holding.weather.max_age_min",
            metar_month="params:holding.weather.metar_month",
            day_first="params:ingest.day_first",
            fewest_of_each_cause="params:holding.learning.fewest_of_each_cause",
            test_share="params:holding.learning.test_share",
            split_seed="params:holding.learning.split_seed",
            context="run_context",
        ),
    ]


def _answering() -> list[Node]:
    return [
        node(
            nodes.attribute,
            "holding.attribution",
            periods="holding.labelled_periods",
            model="holding.model",
            unlike_beyond="params:holding.weather.unlike_beyond",
        ),
        node(
            nodes.publish_tables,
            {name: f"holding.{name}" for name in _TABLES},
            fuelled="holding.fuelled",
            references="holding.references",
            attribution="holding.attribution",
            prices="params:holding.prices",
        ),
        node(
            answer.outline_holdings,
            "holding.holdings_geojson",
            holdings="holding.holdings",
            measured="holding.measured",
        ),
        node(
            answer.list_flight_cases,
            "holding.flight_cases",
            arrivals="holding.arrivals",
            holdings="holding.holdings",
            periods="holding.periods",
            points="ingest.points",
            flights="ingest.flights",
            runways="holding.runways",
            radius_nm="params:holding.terminal_area.radius_nm",
        ),
        node(
            answer.write_report,
            "holding.report",
            inputs="holding.inputs",
            airports="holding.airports",
            ingested="holding.ingested",
            measured="holding.measured",
            fuelled="holding.fuelled",
            references="holding.references",
            cases="holding.flight_cases",
            runways="holding.runways",
            attribution="holding.attribution",
            model="holding.model",
            scores="holding.scores",
            settings="params:holding",
            context="run_context",
        ),
        lead_figure("holding"),
    ]
