"""Around each run: check inputs first, hold the output folder, say what is happening, and end with the answer."""

import logging
from typing import Any

from kedro.framework.hooks import hook_impl
from kedro.pipeline import Node, Pipeline

from airside.errors import AirsideError

logger = logging.getLogger(__name__)


class RunHooks:
    def __init__(self) -> None:
        self._context: Any = None
        self._transaction: Any = None
        self._datasets: dict[str, Any] = {}

    @hook_impl
    def after_context_created(self, context: Any) -> None:
        self._context = context

    @hook_impl
    def before_pipeline_run(self, run_params: dict[str, Any], pipeline: Pipeline, catalog: Any) -> None:
        from airside.datasets import InputDataset, ModelDataset, OutputDataset
        from airside.storage.record import RunContext
        from airside.storage.transaction import Transaction

        if run_params.get("only_missing_outputs"):
            raise AirsideError("--only-missing-outputs would keep results of other parameters or inputs. Leave it out.")
        datasets = {name: catalog.get(name) for name in sorted(pipeline.datasets()) if name in catalog}
        self._datasets = {name: each for name, each in datasets.items() if isinstance(each, OutputDataset)}
        self._transaction = Transaction(next(iter(self._datasets.values())).out) if self._datasets else None
        if self._transaction:
            self._transaction.begin()
        try:
            trains = False
            for name, dataset in datasets.items():
                if isinstance(dataset, InputDataset):
                    dataset.load()
                elif isinstance(dataset, ModelDataset) and name in pipeline.inputs():
                    logger.info("Using the model in %s", dataset.folder())
                elif isinstance(dataset, ModelDataset):
                    trains = True
                    if dataset.shared_folder:
                        logger.warning("'models' is read only with --tags=apply. This run trains its own.")
                elif name in pipeline.inputs() and isinstance(dataset, OutputDataset) and not dataset.exists():
                    raise AirsideError(f"{dataset.path} is missing. Run the whole pipeline first.")
        except BaseException:
            self.on_pipeline_error()
            raise
        for dataset in self._datasets.values():
            dataset.is_staged = True
        catalog["run_context"] = RunContext(
            self._context.config_loader["parameters"], run_params["env"] or "base", trains
        )

    @hook_impl
    def before_node_run(self, node: Node) -> None:
        """The first line of a node's docstring is its line in the log."""
        if node.func.__doc__:
            logger.info(node.func.__doc__.splitlines()[0].rstrip("."))

    @hook_impl
    def on_pipeline_error(self) -> None:
        if self._transaction:
            self._transaction.abandon()

    @hook_impl
    def after_pipeline_run(self) -> None:
        from airside.datasets import ReportDataset

        if self._transaction:
            self._transaction.commit()
        for dataset in self._datasets.values():
            dataset.is_staged = False
            if isinstance(dataset, ReportDataset):
                logger.info(dataset.headline())
                logger.info("Report: %s", dataset.path / "report.html")
