"""Saved results outside a run, for notebooks: the catalog, and the picture of any case."""

import warnings
from pathlib import Path
from typing import TYPE_CHECKING

from kedro.framework import project
from kedro.io import DataCatalog

from airside.project.config import AirsideConfigLoader
from airside.readers.conf import user_conf
from airside.runs.cases import saved_case
from airside.runs.ledger import LEDGER, read_ledger
from airside.runs.recipes import Recipes
from airside.runs.status import why_outdated

if TYPE_CHECKING:
    from airside.reporting.viewer.case_page import CasePage


def open_catalog(out: str | Path = "data") -> DataCatalog:
    """The datasets under `out`, a folder or a URL, by the names that kedro-viz shows.

    It warns of each pipeline whose results there are out of date.

    Example: `open_catalog("results").load("holding.holdings")` is a DataFrame.
    """
    config = _config(out)
    ledger = read_ledger((config.out_place() / LEDGER).read())
    by_run: dict[str, Recipes] = {}
    for name in config.parameters["default_inputs"]:
        entry = ledger.get(f"{name}.report")
        # Results that were copied from another machine cannot be judged here.
        is_from_here = entry is not None and bool(entry.conf) and Path(entry.conf).parent.exists()
        if is_from_here and (why := why_outdated(name, config.out, ledger, by_run)):
            warnings.warn(f"The {name} results in {out} are out of date: {why}.", stacklevel=2)
    return DataCatalog.from_config(config["catalog"], config["credentials"])


def open_case(cases: str, key: str, out: str | Path = "data") -> "CasePage":
    """The picture of any row of a report's table, drawn from the results under `out`.

    Args:
        cases: The table's name, such as `holding.flight_cases`. docs/reports.md lists them.
        key: The row's key, or its first words for all the rows that share them, or a callsign.

    Returns:
        A page that shows itself in a notebook. `save(path)` writes it as one HTML file.

    Example: `open_case("holding.flight_cases", flight_id, out="results").save("flight.html")`.
    """
    return saved_case(cases, key, _config(out))


def _config(out: str | Path) -> AirsideConfigLoader:
    if project.PACKAGE_NAME is None:
        project.configure_project("airside", preserve_logging=True)
    config = AirsideConfigLoader(user_conf(), runtime_params={"out": str(out)})
    config.project_path = user_conf().parent
    return config
