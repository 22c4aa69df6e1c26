"""Any case of a report, drawn again from the saved results by the nodes that drew the report's own."""

import logging
from collections.abc import Collection
from contextlib import chdir
from functools import cache, reduce
from pathlib import Path
from typing import TYPE_CHECKING, Any

from kedro.io import DataCatalog

from airside import storage
from airside.datasets import InputDataset
from airside.errors import AirsideError, nearest
from airside.project.config import AirsideConfigLoader
from airside.runs.ledger import LEDGER, read_ledger
from airside.runs.recipes import APPLY, Recipes, pipeline_of, source_fingerprint
from airside.runs.status import why_outdated
from airside.storage.record import RunContext

if TYPE_CHECKING:
    from airside.reporting.viewer.case_page import CasePage

logger = logging.getLogger(__name__)


def saved_case(name: str, key: str, config: AirsideConfigLoader) -> "CasePage":
    """`name` is a dataset that a node makes as `Cases`, and ends in _cases. `config` says where the results are."""
    from airside.reporting.viewer.case_page import CasePage

    graph = Recipes(config, DataCatalog())
    known = [each for each in graph.producers if each.endswith("_cases")]
    if name not in known:
        raise AirsideError(f"There are no cases '{name}'. Did you mean '{nearest(name, known)}'?")
    ledger, pipeline = read_ledger((config.out_place() / LEDGER).read()), pipeline_of(name)
    runs = [entry for each, entry in ledger.items() if pipeline_of(each) == pipeline]
    if not runs:
        raise AirsideError(f"There are no {pipeline} results in {config.out}. Name their folder with out=.")
    last = max(runs, key=lambda entry: entry.run)
    # Results that were copied from another machine are drawn with this one's conf/, and cannot be judged here.
    is_from_here = bool(last.conf and last.folder) and Path(last.folder).is_dir()
    why = why_outdated(pipeline, config.out, ledger, {}) if is_from_here else ""
    if why:
        logger.warning("The %s results in %s are out of date: %s.", pipeline, config.out, why)
    given = last.given | {"out": config.out}
    as_run = AirsideConfigLoader(last.conf if is_from_here else config.conf_source, last.environment, given)
    as_run.project_path = Path(last.project) if is_from_here else config.project_path
    trains = any(entry.trained for entry in runs if entry.run == last.run)
    # A later run of another pipeline may have cleaned other flights into the tables that they share.
    replaced = {each for each, entry in ledger.items() if pipeline_of(each) == "ingest" and entry.run > last.run}
    if last.code != graph.code:  # an earlier release did not save all that this one does
        replaced |= {each for each in graph.producers if each not in ledger and graph.is_tagged(each, APPLY)}
    try:
        with chdir(last.folder if is_from_here else "."):
            return CasePage.of(_made_again(name, as_run, trains, replaced), key, config.out, why)
    except (KeyError, AttributeError) as error:  # as pandas meets a column that is not there
        if last.code == source_fingerprint():
            raise
        raise AirsideError(
            f"The {pipeline} results in {config.out} are from another version of Airside, and lack what this one "
            f"draws ({error}). Run the pipeline again; --tags=apply keeps its model."
        ) from error


def _made_again(name: str, config: AirsideConfigLoader, trains: bool, replaced: Collection[str]) -> Any:
    """Runs the nodes between the saved datasets and this one, and those behind the `replaced`. No result is written."""
    catalog = DataCatalog.from_config(config["catalog"], config["credentials"])
    recipes = Recipes(config, catalog)

    @cache
    def outputs(node: Any) -> dict[str, Any]:
        return node.run({each: value(each) for each in node.inputs})

    def value(dataset: str) -> Any:
        if dataset.startswith("params:"):
            return reduce(_part, dataset.removeprefix("params:").split("."), config["parameters"])
        if dataset == "run_context":
            return RunContext(config.parameters, config.env or "base", trains)
        if dataset == "memo":
            return storage.Memo()
        if dataset in replaced or not recipes.entry_of(dataset):
            return outputs(recipes.producers[dataset])[dataset]
        if dataset in recipes.producers and not catalog.exists(dataset):
            raise AirsideError(f"{dataset} is missing from {config.out}, and is needed to draw this. Run it again.")
        if isinstance(saved := catalog[dataset], InputDataset):
            saved.given = config.parameters["chosen_inputs"][pipeline_of(name)].get(saved.parameter, saved.given)
        return saved.load()

    return value(name)


def _part(block: Any, key: str) -> Any:
    return block[key] if isinstance(block, dict) else getattr(block, key)
