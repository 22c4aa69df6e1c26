"""Flights in, alerts and events out."""

from kedro.pipeline import Pipeline

from airside.pipelines import ingest
from airside.pipelines.augmentation.pipeline import augmenting
from airside.pipelines.conflict import nodes
from airside.pipelines.ingest.pipeline import selecting, selecting_files
from airside.pipelines.wiring import SEED, applying, lead_figure, node, training


def create_pipeline() -> Pipeline:
    to_apply = [
        selecting("conflict"),
        selecting_files("conflict"),
        node(
            nodes.list_flights,
            "conflict.flights",
            files="conflict.flight_files",
            ingested="conflict.ingested",
            settings="params:conflict",
        ),
        node(
            nodes.describe_states,
            "conflict.states",
            ingested="conflict.ingested",
            paths="conflict.path_model",
            settings="params:conflict",
            ingest="params:ingest",
        ),
        node(
            nodes.replay,
            "conflict.replayed",
            states="conflict.states",
            model="conflict.model",
            paths="conflict.path_model",
            settings="params:conflict",
        ),
        node(
            nodes.publish_tables,
            ["conflict.alerts", "conflict.events"],
            replayed="conflict.replayed",
            listed="conflict.flights",
            context="run_context",
        ),
        node(
            nodes.write_report,
            "conflict.report",
            files="conflict.flight_files",
            ingested="conflict.ingested",
            listed="conflict.flights",
            replayed="conflict.replayed",
            events="conflict.events",
            model="conflict.model",
            settings="params:conflict",
            context="run_context",
        ),
        lead_figure("conflict"),
    ]
    to_train = [
        node(
            nodes.train_paths,
            "conflict.path_model",
            ingested="conflict.ingested",
            listed="conflict.flights",
            settings="params:conflict",
            ingest="params:ingest",
            seed=SEED,
        ),
        node(
            nodes.shift_flights,
            ["conflict.encounters", "conflict.paper_pairs", "conflict.trained_on"],
            states="conflict.states",
            listed="conflict.flights",
            settings="params:conflict",
            seed=SEED,
        ),
        node(
            nodes.choose_paper_rows,
            ["conflict.paper_rows", "conflict.label"],
            table="conflict.paper_pairs",
            settings="params:conflict",
        ),
        node(
            nodes.run_paper,
            "conflict.paper_results",
            table="conflict.paper_pairs",
            augmented="conflict.augmented",
            facts="conflict.augmentation_facts",
            settings="params:conflict",
            seed=SEED,
        ),
        node(
            nodes.train_detector,
            "conflict.model",
            encounters="conflict.encounters",
            trained_on="conflict.trained_on",
            paper="conflict.paper_results",
            paths="conflict.path_model",
            settings="params:conflict",
            seed=SEED,
        ),
    ]
    return (
        ingest.create_pipeline()
        + applying("conflict", to_apply)
        + training("conflict", to_train)
        + training(
            "conflict",
            [
                augmenting(
                    "augmentation",
                    "conflict.paper_rows",
                    "conflict.label",
                    "conflict.augmentation",
                    "conflict.augmented",
                    "conflict.augmentation_facts",
                )
            ],
        )
    )
