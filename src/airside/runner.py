"""The default runner."""

import gc
import logging
from typing import Any

from kedro.pipeline import Node, Pipeline
from kedro.runner import SequentialRunner

from airside.parameters import PIPELINE_INPUTS

logger = logging.getLogger(__name__)


class InTurnRunner(SequentialRunner):
    """One pipeline after another. Kedro's own order mixes them, in the log and in memory."""

    @property
    def _logger(self) -> logging.Logger:
        """Its lines on each node are Kedro's, and as quiet as the rest of those."""
        return logging.getLogger("kedro.runner")

    def _run(self, pipeline: Pipeline, catalog: Any, hook_manager: Any = None, run_id: str | None = None) -> None:
        by_name: dict[str, list[Node]] = {name: [] for name in PIPELINE_INPUTS}
        for node in pipeline.nodes:
            by_name.setdefault((node.namespace or "").partition(".")[0], []).append(node)
        by_name = {name: nodes for name, nodes in by_name.items() if nodes}
        if not set(by_name) <= set(PIPELINE_INPUTS):  # nodes of the user's own may depend on any
            by_name = {"": pipeline.nodes}
        for name, nodes in by_name.items():
            if len(by_name) > 1:
                logger.info("== %s", name.capitalize())
            super()._run(Pipeline(nodes), catalog, hook_manager, run_id)
            gc.collect()
