"""Nodes that settle the minima, and list the losses of separation as flown. None of them needs a model."""

from __future__ import annotations

import logging
from typing import TYPE_CHECKING

from kedro.pipeline import Node

from airside import storage
from airside.conflict.settings import LossSettings, Zone
from airside.pipelines.wiring import listing_runways, node, reading
from airside.readers.sources import InputFiles

if TYPE_CHECKING:
    from airside.conflict.minima import Minima

logger = logging.getLogger(__name__)

Parts = dict[str, "storage.ChunkedTable"]


def register_nodes() -> list[Node]:
    traffic = {
        "ingested": "conflict.ingested",
        "minima": "conflict.minima",
        "runways": "conflict.runways",
        "memo": "memo",
    }
    return [
        reading("airspace", "conflict.airspace_files", has_times=False),
        *listing_runways("conflict"),
        node(
            find_movements, "conflict.movements", ingested="conflict.ingested", runways="conflict.runways", memo="memo"
        ),
        node(
            settle_minima,
            "conflict.minima",
            zone="params:conflict.zone",
            movements="conflict.movements",
            airspace="conflict.airspace_files",
        ),
        node(
            find_losses,
            "conflict.register",
            movements="conflict.movements",
            settings="params:conflict.losses",
            **traffic,
        ),
        node(rate_losses, "conflict.loss_rates", register="conflict.register", **traffic),
    ]


def find_movements(ingested: Parts, runways: storage.Table, memo: storage.Memo) -> storage.Table:
    from airside.conflict.losses.finding import movements_of

    return movements_of(ingested["points"], runways, memo)


def settle_minima(zone: Zone, movements: storage.Table, airspace: InputFiles) -> Minima:
    from airside.conflict.minima import Minima
    from airside.readers.airspace import read_airspace

    minima = Minima.of(zone, movements["airport"], read_airspace(airspace))
    logger.info("Conflict: The minima that are assumed")
    for line in minima.assumed():
        logger.info("  %s", line)
    return minima


def find_losses(
    ingested: Parts,
    movements: storage.Table,
    minima: Minima,
    runways: storage.Table,
    settings: LossSettings,
    memo: storage.Memo,
) -> storage.Table:
    """Find the losses of separation as flown."""
    from airside.conflict.losses.register import Register

    register = Register(minima, runways, settings, memo=memo)
    return register.of(ingested["points"], ingested["flights"].to_pandas(), movements)


def rate_losses(
    register: storage.Table, ingested: Parts, minima: Minima, runways: storage.Table, memo: storage.Memo
) -> storage.Table:
    from airside.conflict.losses.rates import loss_rates

    return loss_rates(register, ingested["points"], minima, runways, memo)
