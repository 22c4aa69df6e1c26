"""Around each run, from `kedro run` and from a `KedroSession` alike: plan it, say what is happening, and commit it."""

import logging
from typing import Any

from kedro.framework.hooks import hook_impl
from kedro.pipeline import Node, Pipeline

from airside import storage
from airside.runs.recipes import pipeline_of
from airside.runs.run import Run
from airside.storage.record import RunContext

logger = logging.getLogger(__name__)


class RunHooks:
    _run: Run | None = None

    @hook_impl
    def after_context_created(self, context: Any) -> None:
        self._config = context.config_loader
        self._config.project_path = context.project_path

    @hook_impl
    def after_catalog_created(self, catalog: Any) -> None:
        catalog["run_context"] = RunContext(self._config.parameters, self._config.env or "base", trains=True)
        catalog["memo"] = storage.Memo()

    @hook_impl(tryfirst=True)
    def before_pipeline_run(self, run_params: dict[str, Any], pipeline: Pipeline, catalog: Any) -> None:
        self.on_pipeline_error()  # Kedro calls no hook for a run that is interrupted
        self._run = Run(self._config, run_params, pipeline, catalog)
        self._outputs = pipeline.outputs()
        # Kedro has no hook that chooses nodes, so the pipeline that it is about to run becomes the planned one.
        pipeline.__dict__ = vars(Pipeline(self._run.plan.nodes))

    @hook_impl
    def before_node_run(self, node: Node) -> None:
        """The first line of a node's docstring is its line in the log."""
        if text := getattr(node.func, "func", node.func).__doc__:
            logger.info("%s: %s", pipeline_of(node.name).capitalize(), text.splitlines()[0].rstrip("."))

    @hook_impl
    def on_pipeline_error(self) -> None:
        run, self._run = self._run, None
        if run:
            run.abandon()

    @hook_impl(tryfirst=True)
    def after_pipeline_run(self, run_result: dict[str, Any], catalog: Any) -> None:
        run, self._run = self._run, None
        if run:
            run.finish()
        # The result is that of the pipeline that was asked for, with its datasets in their final places.
        run_result.clear()
        run_result.update({name: catalog[name] for name in self._outputs if name in catalog})
