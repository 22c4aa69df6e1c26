"""The catalog outside a run, for notebooks."""

import warnings
from pathlib import Path

from kedro.framework import project
from kedro.io import DataCatalog

from airside.project.config import AirsideConfigLoader
from airside.readers.conf import user_conf
from airside.runs.ledger import LEDGER, read_ledger
from airside.runs.recipes import Recipes
from airside.runs.status import why_outdated


def open_catalog(out: str | Path = "data") -> DataCatalog:
    """The datasets under `out`, a folder or a URL, by the names that kedro-viz shows.

    It warns of each pipeline whose results there are out of date.

    Example: `open_catalog("results").load("holding.holdings")` is a DataFrame.
    """
    if project.PACKAGE_NAME is None:
        project.configure_project("airside", preserve_logging=True)
    config = AirsideConfigLoader(user_conf(), runtime_params={"out": str(out)})
    config.project_path = user_conf().parent
    ledger = read_ledger((config.out_place() / LEDGER).read())
    by_run: dict[str, Recipes] = {}
    for name in config.parameters["default_inputs"]:
        entry = ledger.get(f"{name}.report")
        # Results that were copied from another machine cannot be judged here.
        is_from_here = entry is not None and bool(entry.conf) and Path(entry.conf).parent.exists()
        if is_from_here and (why := why_outdated(name, config.out, ledger, by_run)):
            warnings.warn(f"The {name} results in {out} are out of date: {why}.", stacklevel=2)
    return DataCatalog.from_config(config["catalog"], config["credentials"])
