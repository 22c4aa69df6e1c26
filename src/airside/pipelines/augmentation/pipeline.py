"""Augmentation of a labelled table: as a step of other pipelines, and as a pipeline of its own."""

from kedro.pipeline import Node, Pipeline

from airside.pipelines.augmentation import nodes
from airside.pipelines.wiring import SEED, node

_SETTINGS = "params:augmentation"
_FILES = "sound_table_files"


def create_pipeline(namespace: str, table: str, label: str, settings: str, augmented: str, facts: str) -> Pipeline:
    """The arguments after `namespace` name the caller's datasets and parameters."""
    step = Node(
        nodes.augment, ["table", "label", "params:settings", "params:seed"], ["augmented", "facts"], name="augment"
    )
    return Pipeline(
        [step],
        namespace=namespace,
        inputs={"table": table, "label": label},
        outputs={"augmented": augmented, "facts": facts},
        parameters={"settings": settings, "seed": "seed"},
    )


def create_table_pipeline() -> Pipeline:
    """A user's table in, and out again with new rows. The nodes tagged `apply` take the saved choice of sampler."""
    applying = [
        node(nodes.check_table_files, ["table_files", "label"], _FILES),
        node(nodes.plan_table, [_FILES, "label", _SETTINGS, SEED, "run_context"], "plan"),
        node(nodes.add_rows, [_FILES, "plan", "choice", _SETTINGS, SEED, "run_context"], ["augmented", "made"]),
        node(nodes.write_report, [_FILES, "plan", "choice", "made", "run_context"], "report"),
    ]
    training = [node(nodes.compare_samplers, [_FILES, "plan", _SETTINGS, SEED], "choice")]
    return Pipeline(
        Pipeline(applying, tags="apply") + Pipeline(training),
        namespace="augmentation",
        inputs="run_context",
        parameters={"seed", "augmentation"},
    )
