"""What the pipelines share in wiring their nodes."""

from collections.abc import Callable

from kedro.pipeline import Node

SEED = "params:seed"


def node(function: Callable, inputs: list[str], outputs: str | list[str]) -> Node:
    return Node(function, inputs, outputs, name=function.__name__)
