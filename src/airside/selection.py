"""Which nodes a partial run needs."""

import logging
from collections.abc import Callable
from pathlib import Path
from typing import Any

from kedro.io import DataCatalog
from kedro.pipeline import Pipeline

from airside import status
from airside.datasets import OutputDataset
from airside.errors import AirsideError
from airside.ledger import Ledger

logger = logging.getLogger(__name__)


def with_unsaved_inputs(chosen: Pipeline, whole: Pipeline, catalog: DataCatalog) -> Pipeline:
    """Add the nodes behind each input that no run saves."""
    while unsaved := [name for name in chosen.inputs() & whole.all_outputs() if name not in catalog]:
        chosen += whole.only_nodes_with_outputs(*unsaved)
    return chosen


def not_current(chosen: Pipeline, whole: Pipeline, catalog: DataCatalog, is_current: Callable[[str], bool]) -> Pipeline:
    """The nodes whose saved outputs are not current, and all that those then outdate."""

    def saved(nodes: Pipeline) -> set[str]:
        return {name for name in nodes.all_outputs() if name in catalog}

    stale, needed = {name for name in saved(chosen) if not is_current(name)}, Pipeline([])
    while stale - saved(needed):
        needed = with_unsaved_inputs(chosen.only_nodes_with_outputs(*stale), whole, catalog)
        stale = saved(needed) & saved(chosen)
        if read := stale & chosen.all_inputs():
            stale |= saved(chosen.from_inputs(*read))
    return needed


def nodes_to_run(whole: Pipeline, filters: dict[str, Any], only_missing: bool, config: Any) -> list[str]:
    """`filters` are those of `Pipeline.filter`."""
    try:
        chosen = whole.filter(**filters)
    except ValueError:
        raise AirsideError("No node fits all of these options. Leave one out.") from None
    catalog, parameters = DataCatalog.from_config(config["catalog"], config["credentials"]), config["parameters"]
    if only_missing:
        ledger, trains = Ledger.read(Path(parameters["out"]).expanduser()), not status.is_applying(filters["tags"])

        def is_current(name: str) -> bool:
            if isinstance(dataset := catalog[name], OutputDataset):
                is_of_training = name in ledger.entries and ledger.entries[name].trained
                return not (
                    status.why_unfit(name, dataset, ledger, parameters, trains) or (is_of_training and not trains)
                )
            return dataset.exists()

        return [node.name for node in not_current(chosen, whole, catalog, is_current).nodes]
    needed = with_unsaved_inputs(chosen, whole, catalog)
    if added := (needed - chosen).nodes:
        logger.info("Also running %s, whose outputs are not saved.", ", ".join(node.name for node in added))
    return [node.name for node in needed.nodes]
