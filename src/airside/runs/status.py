"""Say which results under `out` are out of date: in the index, on their reports and beside their tables."""

import re
from contextlib import chdir
from pathlib import Path
from typing import Any

from kedro.io import DataCatalog

from airside.datasets import ModelDataset, PageDataset
from airside.errors import AirsideError, users_fault
from airside.project.config import AirsideConfigLoader
from airside.runs.ledger import LEDGER, Entry, read_ledger
from airside.runs.recipes import APPLY, Recipes, pipeline_of
from airside.storage.transaction import Transaction

REPORTS, TABLES, MARKER = "08_reporting", "07_model_output", "OUT_OF_DATE.txt"
_WATCHED = "WATCHED.txt"


def _grown(pipeline: str, ledger: dict[str, Entry]) -> list[str]:
    """The tables to which a watch has added since the last run."""
    names = [name.partition(".")[2] for name, entry in ledger.items() if entry.watch and pipeline_of(name) == pipeline]
    return sorted(set(names) - {"report"})


def why_outdated(pipeline: str, out: str, ledger: dict[str, Entry], by_run: dict[str, Recipes]) -> str:
    """A pipeline's results are judged by what its last command would use today. Empty if they are current.

    So one run's --params leave the results of the other pipelines be. `by_run` keeps each command's recipes.
    """
    entries = {name: entry for name, entry in ledger.items() if pipeline_of(name) == pipeline}
    if not entries:
        return "there is no record of what they were made with"
    if grown := _grown(pipeline, ledger):
        return f"a watch keeps only some of them on the present ({', '.join(grown)}), and the others need a run"
    last = max(entries.values(), key=lambda entry: entry.run)
    try:
        with chdir(next(each for each in (last.folder, Path(last.conf).parent, ".") if each and Path(each).is_dir())):
            if last.run not in by_run:
                config = AirsideConfigLoader(last.conf or "conf", last.environment, last.given | {"out": out})
                config.project_path = Path(last.project)
                catalog = DataCatalog.from_config(config["catalog"], config["credentials"])
                unseen = {name for each in ledger.values() if each.run == last.run for name in each.unchecked}
                by_run[last.run] = Recipes(config, catalog, unseen)
            recipes = by_run[last.run]
            whys = (
                _why_outdated(name, entry, recipes, last)
                for name, entry in entries.items()
                if name in recipes.producers
            )
            return next(filter(None, whys), "")
    except Exception as error:
        if (message := users_fault(error)) is None:
            raise
        return re.split(r"\. | \(looked", message)[0]


def _why_outdated(name: str, entry: Entry, recipes: Recipes, last: Entry) -> str:
    """Intermediate tables may be deleted, and a model that is merely applied may be of any age."""
    place = str(recipes.entry_of(name).get("filepath"))
    if not recipes.entry_of(name) or re.match(rf"{re.escape(recipes.config.out)}/0[2-5]_", place):
        return ""
    if recipes.is_tagged(name, APPLY):
        if {entry.trained, last.trained} == {True, False}:
            return f"{name} was made {'without' if entry.trained else 'with'} --tags=apply, unlike the last results"
        now = recipes.of(name, entry.trained is not False, entry.without)
        return recipes.damage(name, entry) or entry.change_to(now)
    dataset = recipes.dataset(name)
    is_own_model = isinstance(dataset, ModelDataset) and not dataset.models
    return recipes.damage(name, entry) if is_own_model or isinstance(dataset, PageDataset) else ""


def mark_results(
    transaction: Transaction, config: Any, ledger: dict[str, Entry], by_run: dict[str, Recipes]
) -> dict[str, str]:
    """Returns why each pipeline's results are out of date, if they are."""
    from airside.reporting.index import index_page, with_notice

    names = sorted(config.parameters["default_inputs"])
    pages = {name: page for name in names if (page := transaction.read(f"{REPORTS}/{name}/report.html"))}
    with_results = pages.keys() | {pipeline_of(name) for name in ledger} - {"predictor"}
    outdated = {name: why_outdated(name, config.out, ledger, by_run) for name in names if name in with_results}
    for name, why in outdated.items():
        if name in pages:
            transaction.write(f"{REPORTS}/{name}/report.html", with_notice(pages[name].decode(), why))
        grown = ", ".join(_grown(name, ledger))
        notes = {
            MARKER: f"These tables are out of date: {why}.\n" if why and not grown else "",
            _WATCHED: grown and f"A watch adds to {grown} while it is on. The other files are from the last run.\n",
        }
        for file, note in notes.items():
            if note:
                transaction.write(f"{TABLES}/{name}/{file}", note)
            else:
                transaction.remove(f"{TABLES}/{name}/{file}")
    if pages:
        index = index_page(pages, lambda name: transaction.read(f"{REPORTS}/{name}"), outdated)
        transaction.write(f"{REPORTS}/index.html", index)
    return outdated


def check_results(config: Any) -> list[str]:
    """The same outside a run, as a line for each pipeline."""
    out = config.out_place()
    if not (out / LEDGER).is_file() and not (out / REPORTS / "index.html").is_file():
        raise AirsideError(f"There are no results in {out}. Name their folder with --params out=FOLDER.")
    with Transaction(out) as transaction:
        ledger = read_ledger(transaction.read(LEDGER))
        outdated = mark_results(transaction, config, ledger, {})
    lines = []
    for name, why in outdated.items():
        unchecked = sorted(
            {source for each in ledger if pipeline_of(each) == name for source in ledger[each].unchecked}
        )
        state = f"not known, as a change in {' or '.join(unchecked)} cannot be seen" if unchecked else "current"
        partly = "partly " if _grown(name, ledger) else ""
        lines.append(f"{name}: {partly}out of date, as {why}." if why else f"{name}: {state}.")
    return lines
