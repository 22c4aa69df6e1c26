"""The catalog outside a run, for notebooks."""

import warnings
from pathlib import Path

from kedro.io import DataCatalog

from airside.config import AirsideConfigLoader
from airside.ledger import Ledger
from airside.packaged import PACKAGED_CONF
from airside.parameters import PIPELINE_INPUTS
from airside.status import why_outdated


def open_catalog(out: str | Path = "data") -> DataCatalog:
    """The datasets under `out`, by the names that kedro-viz shows, such as `holding.holdings`.

    It warns of each pipeline whose results there are out of date.
    """
    ledger = Ledger.read(Path(out).expanduser())
    for name in PIPELINE_INPUTS:
        entry = ledger.entries.get(f"{name}.report")
        # Results that were copied from another machine cannot be judged here.
        if (
            entry
            and entry.conf
            and Path(entry.conf).parent.exists()
            and (why := why_outdated(name, ledger, entry.conf))
        ):
            warnings.warn(f"The {name} results in {out} are out of date: {why}.", stacklevel=2)
    config = AirsideConfigLoader(str(PACKAGED_CONF), runtime_params={"out": str(out)}, base_env="base")
    return DataCatalog.from_config(config["catalog"])
