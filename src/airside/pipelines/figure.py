"""The last step of every pipeline: its report's first figure as a dataset, which kedro-viz can show."""

import json
from pathlib import Path

from kedro.pipeline import Pipeline

from airside.pipelines.wiring import node


def pick_figure(report: Path) -> bytes:
    name = json.loads((report / "metrics.json").read_bytes())["lead_figure"]
    return (report / name).read_bytes() if name else b""


def create_pipeline(namespace: str) -> Pipeline:
    return Pipeline([node(pick_figure, ["report"], "figure")], namespace=namespace, tags="apply")
