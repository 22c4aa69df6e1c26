"""Augmentation of a labelled table: as a step of other pipelines, and as a pipeline of its own."""

from kedro.pipeline import Node, Pipeline

from airside.pipelines.augmentation import nodes
from airside.pipelines.wiring import SEED, node

_SETTINGS = "params:augmentation"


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
        node(nodes.plan_table, ["table_files", "label", _SETTINGS, SEED, "run_context"], "plan"),
        node(nodes.add_rows, ["table_files", "plan", "choice", _SETTINGS, SEED, "run_context"], ["augmented", "made"]),
        node(nodes.write_report, ["table_files", "plan", "choice", "made", "run_context"], "report"),
    ]
    training = [node(nodes.compare_samplers, ["table_files", "plan", _SETTINGS, SEED], "choice")]
    return Pipeline(
        Pipeline(applying, tags="apply") + Pipeline(training),
        namespace="augmentation",
        inputs="run_context",
        parameters={"seed", "augmentation"},
    )
