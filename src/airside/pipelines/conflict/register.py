"""Nodes that settle the minima, and list the losses of separation as flown. None of them needs a model."""

from __future__ import annotations

import logging
from functools import partial
from typing import TYPE_CHECKING

from kedro.pipeline import Node

from airside import storage
from airside.conflict.settings import Zone
from airside.pipelines.wiring import listing_runways, node, reading
from airside.readers.sources import InputFiles

if TYPE_CHECKING:
    from airside.conflict.minima import Minima

logger = logging.getLogger(__name__)

Parts = dict[str, "storage.ChunkedTable"]


def register_nodes() -> list[Node]:
    return [
        reading("airspace", "conflict.airspace_files", has_times=False),
        *listing_runways("conflict"),
        node(find_movements, "conflict.movements", ingested="conflict.ingested", runways="conflict.runways"),
        node(
            settle_minima,
            "conflict.minima",
            zone="params:conflict.zone",
            movements="conflict.movements",
            airspace="conflict.airspace_files",
        ),
    ]


def find_movements(ingested: Parts, runways: storage.Table) -> storage.Table:
    from airside.airports import movements

    return ingested["points"].map(partial(movements.find_movements, runways=runways)).to_pandas()


def settle_minima(zone: Zone, movements: storage.Table, airspace: InputFiles) -> Minima:
    from airside.conflict.minima import Minima
    from airside.readers.airspace import read_airspace

    minima = Minima.of(zone, movements["airport"], read_airspace(airspace))
    logger.info("Conflict: The minima that are assumed")
    for line in minima.assumed():
        logger.info("  %s", line)
    return minima
