"""Augmentation of a labelled table, for other pipelines to use under a namespace of their own."""

from kedro.pipeline import Node, Pipeline

from airside.pipelines.augmentation.nodes import augment


def create_pipeline(namespace: str, table: str, label: str, settings: str, augmented: str, facts: str) -> Pipeline:
    """The arguments after `namespace` name the caller's datasets and parameters."""
    node = Node(augment, ["table", "label", "params:settings", "params:seed"], ["augmented", "facts"], name="augment")
    return Pipeline(
        [node],
        namespace=namespace,
        inputs={"table": table, "label": label},
        outputs={"augmented": augmented, "facts": facts},
        parameters={"settings": settings, "seed": "seed"},
    )
