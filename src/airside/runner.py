"""The default runner."""

import logging
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from typing import Any

from kedro.io import DataCatalog
from kedro.pipeline import Node, Pipeline
from kedro.runner import SequentialRunner
from kedro.runner.task import Task

from airside.errors import AirsideError, users_fault
from airside.parameters import PIPELINE_INPUTS

logger = logging.getLogger(__name__)


class InTurnRunner(SequentialRunner):
    """One pipeline after another, where Kedro's own order would mix them.

    Each of several gets a process, since TensorFlow gives back no memory until its process ends.
    """

    @property
    def _logger(self) -> logging.Logger:
        """Its lines on each node are Kedro's, and as quiet as the rest of those."""
        return logging.getLogger("kedro.runner")

    def _run(self, pipeline: Pipeline, catalog: Any, hook_manager: Any = None, run_id: str | None = None) -> None:
        by_name: dict[str, list[Node]] = {}
        for node in pipeline.nodes:
            by_name.setdefault((node.namespace or "").partition(".")[0], []).append(node)
        # Nodes of the user's own may depend on any pipeline.
        if len(by_name) == 1 or not set(by_name) <= set(PIPELINE_INPUTS):
            super()._run(pipeline, catalog, hook_manager, run_id)
            return
        for name in filter(by_name.__contains__, PIPELINE_INPUTS):
            logger.info("== %s", name.capitalize())
            datasets = {each: catalog.get(each) for each in Pipeline(by_name[name]).datasets() if each in catalog}
            with ProcessPoolExecutor(1, get_context("spawn")) as process:
                process.submit(_run_apart, by_name[name], datasets, run_id).result()


def _run_apart(nodes: list[Node], datasets: dict[str, Any], run_id: str | None) -> None:
    try:
        SequentialRunner().run(Pipeline(nodes), DataCatalog(datasets), Task._run_node_synchronization(), run_id)
    except Exception as error:
        # The chain of causes does not reach the parent process.
        if message := users_fault(error):
            raise AirsideError(message) from None
        raise
