"""Augmentation of a labelled table: as a pipeline of its own, and as a step of the others."""

from kedro.pipeline import Pipeline

from airside.pipelines.augmentation import nodes
from airside.pipelines.wiring import SEED, applying, lead_figure, node, reading, training


def create_pipeline() -> Pipeline:
    to_apply = [
        reading("table", "augmentation.table_files"),
        node(
            nodes.check_table_files,
            "augmentation.sound_table_files",
            files="augmentation.table_files",
            label="params:chosen_inputs.augmentation.label",
        ),
        node(
            nodes.plan_table,
            "augmentation.plan",
            files="augmentation.sound_table_files",
            label="params:chosen_inputs.augmentation.label",
            settings="params:augmentation",
            seed=SEED,
            context="run_context",
        ),
        node(
            nodes.add_rows,
            ["augmentation.augmented", "augmentation.made"],
            files="augmentation.sound_table_files",
            plan="augmentation.plan",
            choice="augmentation.choice",
            settings="params:augmentation",
            seed=SEED,
            context="run_context",
        ),
        node(
            nodes.write_report,
            "augmentation.report",
            files="augmentation.sound_table_files",
            plan="augmentation.plan",
            choice="augmentation.choice",
            made="augmentation.made",
            context="run_context",
        ),
        lead_figure("augmentation"),
    ]
    to_train = [
        node(
            nodes.compare_samplers,
            "augmentation.choice",
            files="augmentation.sound_table_files",
            plan="augmentation.plan",
            settings="params:augmentation",
            seed=SEED,
        ),
    ]
    return applying("augmentation", to_apply) + training("augmentation", to_train)


def augmenting(namespace: str, table: str, label: str, settings: str, augmented: str, facts: str) -> Pipeline:
    """The step for another pipeline, whose datasets and block of parameters the arguments after `namespace` name."""
    step = node(nodes.augment, [augmented, facts], table=table, label=label, settings=f"params:{settings}", seed=SEED)
    return Pipeline([step], namespace=namespace, prefix_datasets_with_namespace=False)
