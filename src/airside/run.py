"""One run, from the checks before its first node to the commit after its last."""

import logging
import os
from functools import cached_property
from pathlib import Path
from typing import Any

from kedro.pipeline import Pipeline

from airside import status, workers
from airside.datasets import InputDataset, ModelDataset, OutputDataset, PartsDataset, ReportDataset
from airside.errors import AirsideError
from airside.ledger import LEDGER, Entry, Ledger, changes, file_marks, named_places, upstream
from airside.parameters import PIPELINE_INPUTS
from airside.readers.sources import InputFiles
from airside.storage.models import MANIFEST
from airside.storage.record import RunContext
from airside.storage.transaction import Transaction, staged_path

logger = logging.getLogger(__name__)


class Run:
    def __init__(self, config: Any, options: dict[str, Any], pipeline: Pipeline, catalog: Any) -> None:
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
            self._trains = self._is_training()
            self._entries = self._check()
        except BaseException:
            self.abandon()
            raise
        for dataset in self._of(OutputDataset).values():
            dataset.is_staged = True
        catalog["run_context"] = RunContext(self._parameters, options["env"] or "base", self._trains)

    def _of(self, kind: type) -> dict[str, Any]:
        return {name: each for name, each in self._datasets.items() if isinstance(each, kind)}

    def _is_training(self) -> bool:
        """A partial run that makes no model still counts, if it carries on from a run that did."""
        if self._of(ModelDataset).keys() & self._pipeline.all_outputs():
            return True
        if status.is_applying(self._options["tags"]) or self._parameters["models"]:
            return False
        return not any(
            status.why_unfit(name, dataset, self._ledger, self._parameters, trains=True)
            for name, dataset in self._of(OutputDataset).items()
            if name in self._pipeline.inputs()
        )

    def _check(self) -> dict[str, Entry]:
        """Stop at any fault that can be known now. Returns what the ledger will say of each output."""
        if self._parameters["scheduler"]:
            os.environ[workers.SCHEDULER_VARIABLE] = self._parameters["scheduler"]
            workers.connect().close()
        for dataset in self._of(InputDataset).values():
            dataset.skip_damaged = self._parameters["skip_damaged_files"]
            dataset.timezones = self._parameters["timezones"]
            self._check_untouched(dataset.load().paths)
        if self._trains and self._parameters["models"]:
            logger.warning("'models' is read only with --tags=apply. This run trains its own.")
            for model in self._of(ModelDataset).values():
                model.shared_folder = None
        for name, dataset in self._of(OutputDataset).items():
            if name in self._pipeline.inputs():
                self._check_earlier(name, dataset)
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
        if isinstance(dataset, ModelDataset) and not self._trains:
            self._announce_model(name, dataset)
        elif why := status.why_unfit(name, dataset, self._ledger, self._parameters, self._trains):
            raise AirsideError(
                f"This run cannot build on {dataset.path}: {why}. Run the whole pipeline, "
                "with --only-missing-outputs to keep what is current."
            )

    def _announce_model(self, name: str, dataset: ModelDataset) -> None:
        logger.info("Using the model in %s", dataset.folder())
        if dataset.shared_folder or name not in self._ledger.entries:
            return
        inputs = PIPELINE_INPUTS[name.partition(".")[0]]
        then = self._ledger.entries[name].parameters
        then = {key: value for key, value in then.items() if key.partition(".")[0] not in inputs}
        if changed := changes(then, status.behind(name, self._parameters)):
            logger.warning(
                "  Since it was trained, %s. What shapes training needs a run without --tags=apply.", changed
            )

    @cached_property
    def _marks(self) -> dict[str, dict[str, list[int]]]:
        """Of the files that each input stands for. A colleague's model is an input too."""
        files = {name: each.load() for name, each in self._of(InputDataset).items()}
        for name, model in self._of(ModelDataset).items():
            if model.shared_folder:
                files[name] = InputFiles(paths=(model.folder() / MANIFEST,))
        return {name: file_marks(each) for name, each in files.items()}

    def _entry(self, name: str, runs: dict[str, str]) -> Entry:
        before, read = upstream(status.whole_pipeline(), name), upstream(self._pipeline, name)
        inputs = [each.load() for source, each in self._of(InputDataset).items() if source in before]
        files = {path: mark for source in self._marks.keys() & before for path, mark in self._marks[source].items()}
        has_model = bool(before & self._of(ModelDataset).keys())
        # Training sets `models` aside, so a later change to it outdates nothing.
        ignored = {"models": None} if self._trains else {}
        parameters = status.behind(name, self._parameters | ignored)
        return Entry(
            runs[name],
            self._options["env"],
            (self._options["runtime_params"] or {}) | ignored,
            {key: value for key, value in parameters.items() if has_model or key != "models"},
            files,
            {
                source: runs[source]
                for source in sorted((read & runs.keys() & self._datasets.keys()) - self._marks.keys())
            },
            named_places(inputs),
            self._trains if has_model or "run_context" in read else None,
            str(Path(self._config.conf_source).resolve()),
            [] if self._trains else sorted(read & self._of(ModelDataset).keys()),
        )

    def abandon(self) -> None:
        os.environ[workers.SCHEDULER_VARIABLE] = self._scheduler_before
        self._transaction.abandon()

    def finish(self) -> None:
        try:
            for name in self._of(PartsDataset).keys() & self._entries.keys():
                self._datasets[name].list_chunks()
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
            for line in report.last_lines():
                logger.info(line)
            logger.info("Report: %s", report.path / "report.html")
        if len(reports) > 1:
            logger.info("All reports: %s", self._out / status.REPORTS / "index.html")
