"""Around each run: check inputs first, hold the output folder, say what is happening, and end with the answer."""

import logging
from typing import Any

from kedro.framework.hooks import hook_impl
from kedro.pipeline import Node, Pipeline

logger = logging.getLogger(__name__)


class RunHooks:
    def __init__(self) -> None:
        self._context: Any = None
        self._run: Any = None

    @hook_impl
    def after_context_created(self, context: Any) -> None:
        self._context = context

    @hook_impl
    def before_pipeline_run(self, run_params: dict[str, Any], pipeline: Pipeline, catalog: Any) -> None:
        from airside.run import Run

        self._run = None
        self._run = Run(self._context.config_loader, run_params, pipeline, catalog)

    @hook_impl
    def before_node_run(self, node: Node) -> None:
        """The first line of a node's docstring is its line in the log."""
        if node.func.__doc__:
            logger.info(node.func.__doc__.splitlines()[0].rstrip("."))

    @hook_impl
    def on_pipeline_error(self) -> None:
        if self._run:
            self._run.abandon()

    @hook_impl
    def after_pipeline_run(self) -> None:
        self._run.finish()
