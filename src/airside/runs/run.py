"""One run, from the checks before its first node to the commit after its last."""

import json
import logging
import os
import shutil
from dataclasses import replace
from pathlib import Path
from typing import Any

from kedro.io import AbstractDataset, DatasetError
from kedro.pipeline import Pipeline

from airside import storage
from airside.datasets import InputDataset, ModelDataset, PageDataset, TableDataset
from airside.datasets.stand_ins import Absent, with_working_copies
from airside.datasets.stored import StoredDataset
from airside.errors import AirsideError
from airside.parallel import workers
from airside.readers.urls import without_secrets
from airside.runs.ledger import LEDGER, Entry, ledger_text, read_ledger
from airside.runs.plan import Plan
from airside.runs.recipes import APPLY, Recipes, pipeline_of, users_nodes
from airside.runs.status import REPORTS, mark_results
from airside.storage.record import RunContext
from airside.storage.transaction import Transaction

logger = logging.getLogger(__name__)


def _is_trained(dataset: Any) -> bool:
    try:
        return getattr(dataset.load(), "is_trained", True)
    except DatasetError:
        return False


class Run:
    """While it lasts, each output under `out` points into the transaction's staging folder."""

    def __init__(self, config: Any, options: dict[str, Any], pipeline: Pipeline, catalog: Any) -> None:
        self._config, self._options, self._catalog = config, options, catalog
        self._replaced: dict[str, Any] = {}
        self._paths: dict[str, Path] = {}
        self._scheduler_before = os.environ.get(workers.SCHEDULER_VARIABLE, "")
        self._transaction = Transaction(config.out_place())
        try:
            self._begin(pipeline)
        except BaseException:
            self.abandon()
            raise

    def _begin(self, pipeline: Pipeline) -> None:
        parameters = self._config.parameters
        if parameters["scheduler"]:
            os.environ[workers.SCHEDULER_VARIABLE] = parameters["scheduler"]
            workers.connect().close()
        self._ledger = read_ledger(self._transaction.read(LEDGER))
        # No file can tell what a pinned version holds, or what a user's node is about to write.
        unseen = {*(self._options["load_versions"] or ()), *users_nodes(pipeline).all_outputs()}
        self._recipes = recipes = Recipes(self._config, self._catalog, unseen)
        self.plan = plan = Plan(pipeline, self._options, recipes, self._ledger)
        self._entries = {name: self._entry(name) for name in plan.saved if name in recipes.producers}
        for name in sorted(plan.inputs):
            if isinstance(dataset := recipes.dataset(name), InputDataset):
                self._check_untouched(dataset.load().paths)
        if plan.trains and parameters["models"]:
            logger.warning("'models' is read only with --tags=apply. This run trains its own.")
        if plan.reused:
            logger.info("Reusing what is current of: %s.", ", ".join(dict.fromkeys(map(pipeline_of, plan.reused))))
        self._staged = {name: self._in_staging(name) for name in plan.saved if not recipes.is_users(name)}
        used = {*plan.saved, *plan.inputs.intersection(recipes.producers)}
        during = {name: self._staged.get(name) or recipes.dataset(name) for name in used}
        during = with_working_copies(during, self._config.out, self._transaction.staging)
        memo = storage.Memo(self._transaction.memo_folder, recipes.code)
        context = RunContext(without_secrets(parameters), self._options["env"] or "base", plan.trains, memo.folder)
        self._replace(during | dict.fromkeys(plan.absent, Absent()) | {"run_context": context, "memo": memo})

    def _entry(self, name: str) -> Entry:
        return Entry(
            **vars(self.plan.recipe(name)),
            run=self._options["run_id"],
            environment=self._options["env"],
            given=without_secrets(self._options["runtime_params"] or {}),
            conf=str(Path(self._config.conf_source).resolve()),
            folder=str(Path.cwd()),
            project=self._options["project_path"],
        )

    def _check_untouched(self, inputs: tuple[Path, ...]) -> None:
        datasets = [self._recipes.dataset(name) for name in self.plan.saved]
        written = [Path(each.filepath) for each in datasets if isinstance(each, StoredDataset)]
        written += [path.with_suffix(".csv") for path in written]
        for path in [path for path in map(Path.resolve, inputs) if path.is_relative_to(self._config.out)]:
            if any(path.is_relative_to(each) for each in written):
                raise AirsideError(f"This run would overwrite its own input, {path}. Choose another folder with out=.")

    def _in_staging(self, name: str) -> AbstractDataset:
        entry = dict(self._recipes.entry_of(name))
        entry.pop("credentials", None)
        entry.pop("models", None)
        self._paths[name] = self._transaction.staging / entry["filepath"].removeprefix(f"{self._config.out}/")
        staged = AbstractDataset.from_config(name, entry | {"filepath": self._paths[name].as_posix()})
        if isinstance(staged, TableDataset):
            staged.will_replace(self._recipes.dataset(name))
        return staged

    def _replace(self, datasets: dict[str, Any]) -> None:
        # Kedro warns of each replacement.
        logging.getLogger("kedro.io.data_catalog").disabled = True
        for name, dataset in datasets.items():
            if dataset is not self._catalog.get(name):
                self._replaced.setdefault(name, self._catalog.get(name))
                self._catalog[name] = dataset
        logging.getLogger("kedro.io.data_catalog").disabled = False

    def abandon(self) -> None:
        os.environ[workers.SCHEDULER_VARIABLE] = self._scheduler_before
        self._replace(self._replaced)
        self._transaction.abandon()

    def finish(self) -> None:
        try:
            self._keep_trained_models()
            self._keep_scores_of_0_3()
            for name, entry in self._entries.items():
                self._ledger[name] = replace(entry, size=self._recipes.size(name))
            self._transaction.write(LEDGER, ledger_text(self._ledger))
            self._add_to_history()
            outdated = mark_results(
                self._transaction, self._config, self._ledger, {self._options["run_id"]: self._recipes}
            )
            self._transaction.commit()
        finally:
            self.abandon()
        for name, why in outdated.items():
            if why:
                logger.warning("The %s results in this folder are out of date: %s.", name, why)
        self._log_answers()

    def _keep_trained_models(self) -> None:
        """Where training learnt nothing, an earlier model stays, with its scores and its paper's results."""
        for name, model in list(self._staged.items()):
            earlier = self._replaced[name]
            is_model = isinstance(model, ModelDataset) or name.endswith(".model")
            if (
                name in self._staged
                and is_model
                and earlier.exists()
                and not _is_trained(model)
                and _is_trained(earlier)
            ):
                logger.warning("Nothing was learnt, so the earlier %s stays. --tags=apply uses it.", name)
                for each in self._staying_with(name):
                    self._discard(each)

    def _staying_with(self, name: str) -> list[str]:
        """All of its pipeline's training. An optional model holds back only what the main one has no part in."""
        pipeline, whole = pipeline_of(name), self._recipes.whole
        names = {each for each in self._staged if pipeline_of(each) == pipeline}
        if getattr(self._staged[name], "optional", False):
            names &= {name, *whole.from_inputs(name).all_outputs()}
            names -= whole.from_inputs(f"{pipeline}.model").all_outputs()
        return [each for each in names if not self._recipes.is_tagged(each, APPLY)]

    def _keep_scores_of_0_3(self) -> None:
        """That release had the scores and the paper in the report, which is about to be replaced."""
        for name in [name for name in self._entries.keys() & self._ledger.keys() if name.endswith(".report")]:
            folder, earlier = f"{REPORTS}/{pipeline_of(name)}", self._ledger[name]
            page = (self._transaction.out / folder / "report.html").read() if not earlier.code else None
            if page and earlier.trained and not self._transaction.read(f"{folder}/validation.html"):
                self._transaction.write(f"{folder}/validation.html", page.decode())

    def _add_to_history(self) -> None:
        from airside.reporting.history import HISTORY, with_run

        read, history = self._transaction.read, f"{REPORTS}/{HISTORY}"
        for name in [pipeline_of(name) for name in self.plan.saved if name.endswith(".report")]:
            metrics, record = (json.loads(read(f"{REPORTS}/{name}/{file}.json") or "{}") for file in ("metrics", "run"))
            # A report of the user's own need not have these.
            if metrics.get("headline_metrics") and "finished_at" in record:
                self._transaction.write(history, with_run(read(history), name, metrics, record))

    def _discard(self, name: str) -> None:
        dataset, path = self._staged.pop(name), self._paths[name]
        self._entries.pop(name, None)
        self._replace({name: self._replaced[name]})
        if path.is_dir() and not isinstance(dataset, PageDataset):  # a page shares its folder
            shutil.rmtree(path)
            return
        for file in [each.key for each in dataset.files()] if isinstance(dataset, StoredDataset) else [path]:
            Path(file).unlink()

    def _log_answers(self) -> None:
        names = [pipeline_of(name) for name in [*self.plan.reused, *self.plan.saved] if name.endswith(".report")]
        reports = [self._transaction.out / REPORTS / name for name in names]
        for folder in reports:
            if metrics := json.loads((folder / "metrics.json").read() or "{}"):
                for line in [metrics["finding"], *metrics["notices"], f"Report: {folder / 'report.html'}"]:
                    logger.info(line)
        if len(reports) > 1:
            logger.info("All reports: %s", self._transaction.out / REPORTS / "index.html")
