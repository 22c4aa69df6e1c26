"""Tracks, METARs and regulations in; holdings and their fuel by cause out."""

from kedro.pipeline import Pipeline

from airside.pipelines import ingest
from airside.pipelines.holding import nodes
from airside.pipelines.ingest.pipeline import selecting, selecting_files
from airside.pipelines.wiring import SEED, applying, lead_figure, node, reading, training


def create_pipeline() -> Pipeline:
    to_apply = [
        selecting("holding", required=False),
        selecting_files("holding"),
        reading("aircraft", "holding.aircraft_files", has_times=False),
        reading("metars", "holding.metar_files"),
        reading("regulations", "holding.regulation_files"),
        reading("holding_table", "holding.table_files"),
        node(
            nodes.check_inputs,
            ["holding.inputs", "holding.airports"],
            flight_files="holding.flight_files",
            aircraft_files="holding.aircraft_files",
            metar_files="holding.metar_files",
            regulation_files="holding.regulation_files",
            table_files="holding.table_files",
            airport="params:airport",
            ingest="params:ingest",
        ),
        node(
            nodes.measure_flights,
            "holding.measured",
            ingested="holding.ingested",
            inputs="holding.inputs",
            airports="holding.airports",
            settings="params:holding",
        ),
        node(
            nodes.survey_flights,
            "holding.survey",
            measured="holding.measured",
            airports="holding.airports",
            settings="params:holding",
        ),
        node(
            nodes.list_periods,
            "holding.labelled_periods",
            survey="holding.survey",
            inputs="holding.inputs",
            settings="params:holding",
            ingest="params:ingest",
            context="run_context",
        ),
        node(
            nodes.attribute,
            "holding.attribution",
            periods="holding.labelled_periods",
            model="holding.model",
            settings="params:holding",
        ),
        node(
            nodes.publish_tables,
            ["holding.holdings", "holding.arrivals", "holding.periods"],
            survey="holding.survey",
            attribution="holding.attribution",
        ),
        node(
            nodes.write_report,
            "holding.report",
            inputs="holding.inputs",
            ingested="holding.ingested",
            survey="holding.survey",
            attribution="holding.attribution",
            model="holding.model",
            settings="params:holding",
            context="run_context",
        ),
        lead_figure("holding"),
    ]
    to_train = [
        node(
            nodes.train_causes,
            "holding.model",
            periods="holding.labelled_periods",
            settings="params:holding",
            seed=SEED,
        ),
    ]
    return ingest.create_pipeline() + applying("holding", to_apply) + training("holding", to_train)
