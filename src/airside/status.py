"""Say which results under `out` are out of date: in the index, on their reports and beside their tables."""

from collections.abc import Collection
from functools import cache, partial
from pathlib import Path
from typing import Any

from kedro.pipeline import Pipeline

from airside.config import AirsideConfigLoader, chosen_inputs
from airside.datasets import OutputDataset
from airside.errors import AirsideError
from airside.ledger import LEDGER, Entry, Ledger, parameters_behind
from airside.parameters import PIPELINE_INPUTS
from airside.pipeline_registry import register_pipelines
from airside.reporting.index import index_page, with_notice
from airside.storage.transaction import Transaction, staged_path

REPORTS, TABLES, MARKER = "08_reporting", "07_model_output", "OUT_OF_DATE.txt"


@cache
def whole_pipeline() -> Pipeline:
    return register_pipelines()["__default__"]


def behind(dataset: str, parameters: dict[str, Any]) -> dict[str, Any]:
    return parameters_behind(dataset, whole_pipeline(), parameters, chosen_inputs(parameters))


def is_applying(tags: Collection[str] | None) -> bool:
    return set(tags or []) == {"apply"}


def why_unfit(name: str, dataset: OutputDataset, ledger: Ledger, parameters: dict[str, Any], trains: bool) -> str:
    """Why a run with these parameters cannot build on a dataset. Empty if it can."""
    if not dataset.exists():
        return "it is missing"
    if trains and name in ledger.entries and ledger.entries[name].trained is False:
        return "it was made with --tags=apply"
    return ledger.why_outdated(name, lambda _: behind(name, parameters | ({"models": None} if trains else {})))


def why_outdated(pipeline: str, ledger: Ledger, conf_source: str) -> str:
    """Of a pipeline's report and tables, each judged by what its own command would use today.

    So one run's --params leave the results of the others be.
    """
    by_run: dict[str, dict[str, Any]] = {}

    def now(dataset: str, entry: Entry) -> dict[str, Any]:
        if entry.run not in by_run:
            config = AirsideConfigLoader(conf_source, entry.environment, entry.given, base_env="base")
            by_run[entry.run] = config["parameters"]
        return behind(dataset, by_run[entry.run])

    results = whole_pipeline().only_nodes_with_tags("apply").all_outputs() - {f"{pipeline}.figure"}
    made = [name for name in reversed(ledger.entries) if name in results and name.startswith(f"{pipeline}.")]
    try:
        whys = (ledger.why_outdated(name, partial(now, name)) for name in made or [f"{pipeline}.report"])
        return next(filter(None, whys), "")
    except AirsideError:
        return "its parameters are no longer valid"


def mark_results(out: Path, ledger: Ledger, conf_source: str) -> dict[str, str]:
    """Within a transaction on `out`. Returns why each pipeline's results are out of date, if they are."""

    def newest(path: Path) -> Path:
        return staged_path(out, path) if staged_path(out, path).exists() else path

    def stage(path: Path, text: str) -> None:
        staged_path(out, path).parent.mkdir(parents=True, exist_ok=True)
        staged_path(out, path).write_text(text, encoding="utf-8")

    folders = {name: newest(out / REPORTS / name / "metrics.json").parent for name in PIPELINE_INPUTS}
    folders = {
        name: folder
        for name, folder in folders.items()
        if all((folder / each).exists() for each in ("metrics.json", "run.json", "report.html"))
    }
    made = {dataset.partition(".")[0] for dataset in ledger.entries} | folders.keys()
    outdated = {name: why_outdated(name, ledger, conf_source) for name in PIPELINE_INPUTS if name in made}
    for name, folder in folders.items():
        page = (folder / "report.html").read_text(encoding="utf-8")
        if (noticed := with_notice(page, outdated[name])) != page:
            stage(out / REPORTS / name / "report.html", noticed)
    for name, why in outdated.items():
        if why:
            stage(out / TABLES / name / MARKER, f"These tables are out of date: {why}.\n")
    if folders:
        stage(out / REPORTS / "index.html", index_page(folders, outdated))
    return outdated


def unmark_current(out: Path, outdated: dict[str, str]) -> None:
    """After the commit, so that a crash leaves a marker too many and never one too few."""
    for name in [name for name, why in outdated.items() if not why]:
        (out / TABLES / name / MARKER).unlink(missing_ok=True)


def check_results(out: Path, conf_source: str) -> dict[str, str]:
    """The same, outside a run."""
    if not (out / REPORTS).exists() and not (out / LEDGER).exists():
        raise AirsideError(f"There are no results in {out}. Name their folder with --params out=FOLDER.")
    transaction = Transaction(out)
    transaction.begin()
    try:
        outdated = mark_results(out, Ledger.read(out), conf_source)
    except BaseException:
        transaction.abandon()
        raise
    transaction.commit()
    unmark_current(out, outdated)
    return outdated
