"""What the pipelines share in wiring their nodes. Datasets go by their full names."""

import json
import warnings
from collections.abc import Callable, Iterable
from functools import partial, update_wrapper
from pathlib import Path
from typing import TYPE_CHECKING, Any

from kedro.pipeline import Node, Pipeline

from airside.readers.files.input_files import Origin
from airside.readers.scratch import scratch_path
from airside.readers.sources import InputFiles, as_input

if TYPE_CHECKING:
    from airside.storage.tables import Table

SEED = "params:seed"

# Kedro advises against dots that no namespace gave, but raw.flights and ingest.points are shared by name.
warnings.filterwarnings("ignore", "One or more dataset names contain")


def node(function: Callable, outputs: str | list[str] | dict[str, str], name: str = "", **inputs: str) -> Node:
    """`inputs` gives the dataset or parameter for each of the function's arguments."""
    return Node(function, inputs, outputs, name=name or function.__name__)


class _Bound(partial):
    """ParallelRunner would send a plain `partial` to its processes without the name."""


def bound(function: Callable, **arguments: Any) -> Callable:
    """The function with some keyword-only arguments fixed, for several nodes that differ only in those."""
    return update_wrapper(_Bound(function, **arguments), function)


def applying(namespace: str, nodes: Iterable[Node | Pipeline]) -> Pipeline:
    """Nodes that need no training."""
    return Pipeline(nodes, namespace=namespace, tags={"apply", "answer"}, prefix_datasets_with_namespace=False)


def training(namespace: str, nodes: Iterable[Node | Pipeline]) -> Pipeline:
    """Nodes that train and score the models that give the answer."""
    return Pipeline(nodes, namespace=namespace, tags="answer", prefix_datasets_with_namespace=False)


def paper(namespace: str, nodes: Iterable[Node | Pipeline]) -> Pipeline:
    """A paper's experiments. Where they have not been run, their saved outputs reach other nodes as None."""
    return Pipeline(nodes, namespace=namespace, tags="paper", prefix_datasets_with_namespace=False)


def reading(parameter: str, output: str, has_times: bool = True) -> Node:
    """The node that turns `raw.PARAMETER` into files, whatever dataset stands there."""
    inputs = {"given": f"raw.{parameter}", "skip_damaged": "params:skip_damaged_files"}
    inputs |= {"timezone": f"params:timezones.{parameter}"} if has_times else {}
    return node(bound(read_input, key=parameter), output, f"read_{parameter}", **inputs)


def read_input(given: Any, skip_damaged: bool, timezone: str | None = None, *, key: str) -> InputFiles:
    if isinstance(given, str):  # the content of a TextDataset
        (path := scratch_path(f"{key}.txt")).write_text(given, encoding="utf-8")
        given = InputFiles(f"raw.{key}", (path,), origins={path: Origin(f"raw.{key}")})
    return as_input(key, given, timezone=timezone, skip_damaged=skip_damaged)


def listing_runways(pipeline: str) -> list[Node]:
    """The nodes that give `PIPELINE.runways`: the user's, or else the packaged ones."""
    files = f"{pipeline}.runway_files"
    return [reading("runways", files, has_times=False), node(list_runways, f"{pipeline}.runways", files=files)]


def list_runways(files: InputFiles) -> "Table":
    from airside.airports.runways import runway_ends
    from airside.readers.runways import read_runways

    return runway_ends(read_runways(files))


def lead_figure(pipeline: str) -> Node:
    """The first figure of a pipeline's report as a dataset, which kedro-viz can show."""
    return node(pick_figure, f"{pipeline}.figure", report=f"{pipeline}.report")


def pick_figure(report: Path) -> bytes:
    name = json.loads((report / "metrics.json").read_bytes())["lead_figure"]
    return (report / name).read_bytes() if name else b""
