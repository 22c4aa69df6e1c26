"""Flights and echo tops in, predictions out."""

from kedro.pipeline import Pipeline

from airside.pipelines import predictor
from airside.pipelines.ingest.pipeline import selecting, selecting_files
from airside.pipelines.trajectory import nodes
from airside.pipelines.wiring import SEED, applying, lead_figure, node, reading, training


def create_pipeline() -> Pipeline:
    to_apply = [
        selecting("trajectory"),
        selecting_files("trajectory"),
        reading("echo_tops", "trajectory.echo_top_files"),
        node(nodes.check_echo_tops, "trajectory.sound_echo_top_files", files="trajectory.echo_top_files"),
        node(
            nodes.list_flights,
            "trajectory.listed",
            ingested="trajectory.ingested",
            settings="params:trajectory",
            files="trajectory.flight_files",
        ),
        node(
            nodes.survey_weather,
            "trajectory.flights",
            ingested="trajectory.ingested",
            listed="trajectory.listed",
            echo_tops="trajectory.sound_echo_top_files",
            settings="params:trajectory",
            ingest="params:ingest",
        ),
        node(
            nodes.predict,
            "trajectory.predicted",
            ingested="trajectory.ingested",
            listed="trajectory.flights",
            model="trajectory.model",
            settings="params:trajectory",
            ingest="params:ingest",
            context="run_context",
            echo_tops="trajectory.sound_echo_top_files",
        ),
        node(nodes.publish_predictions, "trajectory.predictions", predicted="trajectory.predicted"),
        node(
            nodes.write_report,
            "trajectory.report",
            files="trajectory.flight_files",
            ingested="trajectory.ingested",
            listed="trajectory.flights",
            predicted="trajectory.predicted",
            model="trajectory.model",
            context="run_context",
            echo_tops="trajectory.sound_echo_top_files",
            settings="params:trajectory",
        ),
        lead_figure("trajectory"),
    ]
    to_train = [
        node(
            nodes.run_paper,
            "trajectory.paper_results",
            ingested="trajectory.ingested",
            listed="trajectory.flights",
            settings="params:trajectory",
            seed=SEED,
        ),
        node(
            nodes.train_apart,
            "trajectory.apart",
            ingested="trajectory.ingested",
            listed="trajectory.flights",
            settings="params:trajectory",
            ingest="params:ingest",
            seed=SEED,
        ),
        node(
            nodes.train_storm_paper,
            "trajectory.storm_paper",
            ingested="trajectory.ingested",
            listed="trajectory.flights",
            echo_tops="trajectory.sound_echo_top_files",
            settings="params:trajectory",
            ingest="params:ingest",
            seed=SEED,
        ),
        node(
            nodes.train_for_storms,
            "trajectory.storms",
            ingested="trajectory.ingested",
            listed="trajectory.flights",
            echo_tops="trajectory.sound_echo_top_files",
            shared="predictor.model",
            apart="trajectory.apart",
            settings="params:trajectory",
            ingest="params:ingest",
            seed=SEED,
        ),
        node(
            nodes.bundle_model,
            "trajectory.model",
            shared="predictor.model",
            paper="trajectory.paper_results",
            apart="trajectory.apart",
            storms="trajectory.storms",
            storm_paper="trajectory.storm_paper",
        ),
    ]
    return predictor.create_pipeline() + applying("trajectory", to_apply) + training("trajectory", to_train)
