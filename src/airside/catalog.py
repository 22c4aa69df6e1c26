"""The catalog outside a run, for notebooks."""

from pathlib import Path

from kedro.io import DataCatalog

from airside.config import AirsideConfigLoader
from airside.packaged import PACKAGED_CONF


def open_catalog(out: str | Path = "data") -> DataCatalog:
    """The datasets under `out`, by the names that kedro-viz shows, such as `holding.holdings`."""
    config = AirsideConfigLoader(str(PACKAGED_CONF), runtime_params={"out": str(out)}, base_env="base")
    return DataCatalog.from_config(config["catalog"])
