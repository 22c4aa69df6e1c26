"""One run, from the checks before its first node to the commit after its last."""

import logging
import os
from pathlib import Path
from typing import Any

from kedro.framework.project import pipelines
from kedro.pipeline import Pipeline

from airside import status, workers
from airside.datasets import InputDataset, ModelDataset, OutputDataset, ReportDataset
from airside.errors import AirsideError
from airside.ledger import LEDGER, Entry, Ledger, changes, file_marks, named_places, upstream
from airside.parameters import PIPELINE_INPUTS
from airside.storage.record import RunContext
from airside.storage.transaction import Transaction, staged_path

logger = logging.getLogger(__name__)


class Run:
    def __init__(self, config: Any, options: dict[str, Any], pipeline: Pipeline, catalog: Any) -> None:
        if options.get("only_missing_outputs"):
            raise AirsideError("--only-missing-outputs would keep results of other parameters or inputs. Leave it out.")
        self._config, self._options, self._pipeline = config, options, pipeline
        self._parameters = config["parameters"]
        self._out = Path(self._parameters["out"]).expanduser().resolve()
        self._datasets = {name: catalog.get(name) for name in sorted(pipeline.datasets()) if name in catalog}
        self._transaction, self._scheduler_before = (
            Transaction(self._out),
            os.environ.get(workers.SCHEDULER_VARIABLE, ""),
        )
        self._transaction.begin()
        try:
            self._ledger = Ledger.read(self._out)
            self._entries = self._check()
        except BaseException:
            self.abandon()
            raise
        for dataset in self._of(OutputDataset).values():
            dataset.is_staged = True
        trains = any(name in pipeline.all_outputs() for name in self._of(ModelDataset))
        catalog["run_context"] = RunContext(self._parameters, options["env"] or "base", trains)

    def _of(self, kind: type) -> dict[str, Any]:
        return {name: each for name, each in self._datasets.items() if isinstance(each, kind)}

    def _check(self) -> dict[str, Entry]:
        """Stop at any fault that can be known now. Returns what the ledger will say of each output."""
        in_memory = sorted(
            name
            for name in self._pipeline.inputs() - {*self._datasets, "run_context"}
            if not name.startswith("params:")
        )
        if in_memory:
            raise AirsideError(
                f"These nodes need {', '.join(in_memory)}, which no run saves. Run the whole pipeline, or use "
                "--tags=apply or --to-nodes."
            )
        if self._parameters["scheduler"]:
            os.environ[workers.SCHEDULER_VARIABLE] = self._parameters["scheduler"]
            workers.connect().close()
        for dataset in self._of(InputDataset).values():
            dataset.skip_damaged = self._parameters["skip_damaged_files"]
            self._check_untouched(dataset.load().paths)
        for name, dataset in self._of(OutputDataset).items():
            if name in self._pipeline.inputs():
                self._check_earlier(name, dataset)
            elif isinstance(dataset, ModelDataset) and dataset.shared_folder:
                logger.warning("'models' is read only with --tags=apply. This run trains its own.")
        made = [name for name in self._of(OutputDataset) if name in self._pipeline.all_outputs()]
        runs = {name: entry.run for name, entry in self._ledger.entries.items()} | dict.fromkeys(
            made, self._options["run_id"]
        )
        return {name: self._entry(name, runs) for name in made}

    def _check_untouched(self, inputs: tuple[Path, ...]) -> None:
        written = [each.path for name, each in self._of(OutputDataset).items() if name in self._pipeline.all_outputs()]
        written += [path.with_suffix(".csv") for path in written]
        for path in [path for path in map(Path.resolve, inputs) if path.is_relative_to(self._out)]:
            if any(path.is_relative_to(each) for each in written):
                raise AirsideError(f"This run would overwrite its own input, {path}. Choose another folder with out=.")

    def _check_earlier(self, name: str, dataset: OutputDataset) -> None:
        now = status.behind(name, self._parameters)
        if isinstance(dataset, ModelDataset):
            logger.info("Using the model in %s", dataset.folder())
            entry = None if dataset.shared_folder else self._ledger.entries.get(name)
            inputs = PIPELINE_INPUTS[name.partition(".")[0]]
            then = (
                {key: value for key, value in entry.parameters.items() if key.partition(".")[0] not in inputs}
                if entry
                else {}
            )
            if changed := changes(then, now):
                logger.warning(
                    "  Since it was trained, %s. What shapes training needs a run without --tags=apply.", changed
                )
        elif not dataset.exists():
            raise AirsideError(f"{dataset.path} is missing. Run the whole pipeline first.")
        elif why := self._ledger.why_outdated(name, lambda _: now):
            raise AirsideError(f"{dataset.path} is out of date: {why}. Run the whole pipeline.")

    def _entry(self, name: str, runs: dict[str, str]) -> Entry:
        before = upstream(pipelines["__default__"], name)
        inputs = [each.load() for source, each in self._of(InputDataset).items() if source in before]
        # A colleague's model is not the one under `out`.
        sources = {
            source: runs[source]
            for source in sorted(upstream(self._pipeline, name))
            if source in runs.keys() & self._datasets.keys()
            and not getattr(self._datasets[source], "shared_folder", None)
        }
        environment, given = self._options["env"], self._options["runtime_params"] or {}
        return Entry(
            runs[name],
            environment,
            given,
            status.behind(name, self._parameters),
            file_marks(inputs),
            sources,
            named_places(inputs),
        )

    def abandon(self) -> None:
        os.environ[workers.SCHEDULER_VARIABLE] = self._scheduler_before
        self._transaction.abandon()

    def finish(self) -> None:
        try:
            self._ledger.entries |= self._entries
            self._ledger.write(staged_path(self._out, self._out / LEDGER))
            outdated = status.mark_results(self._out, self._ledger, self._config.conf_source)
        except BaseException:
            self.abandon()
            raise
        os.environ[workers.SCHEDULER_VARIABLE] = self._scheduler_before
        self._transaction.commit()
        status.unmark_current(self._out, outdated)
        for dataset in self._of(OutputDataset).values():
            dataset.is_staged = False
        for name, why in outdated.items():
            if why:
                logger.warning("The %s results in this folder are out of date: %s.", name, why)
        reports = self._of(ReportDataset).values()
        for report in reports:
            logger.info(report.headline())
            logger.info("Report: %s", report.path / "report.html")
        if len(reports) > 1:
            logger.info("All reports: %s", self._out / status.REPORTS / "index.html")
