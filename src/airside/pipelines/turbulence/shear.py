"""Nodes that find the runways beside the LiDAR, and the wind shear along them."""

from __future__ import annotations

import logging
from typing import TYPE_CHECKING, Any

from kedro.pipeline import Node

from airside import storage
from airside.pipelines.wiring import node, reading
from airside.readers.site import Site
from airside.readers.sources import InputFiles
from airside.turbulence.settings import ShearSettings

if TYPE_CHECKING:
    from airside.turbulence.scans.runways import Runways
    from airside.turbulence.scans.survey import Survey

logger = logging.getLogger(__name__)

_BLOCKS = {name: f"params:turbulence.{name}" for name in ShearSettings.model_fields}


def shear_nodes() -> list[Node]:
    return [
        reading("runways", "turbulence.runway_files", has_times=False),
        node(
            find_runways,
            "turbulence.runways",
            site="turbulence.site",
            survey="turbulence.survey",
            airport="params:airport",
            files="turbulence.runway_files",
        ),
        node(
            assess_shear,
            ["turbulence.shear", "turbulence.headwinds"],
            files="turbulence.scan_files",
            runways="turbulence.runways",
            memo="memo",
            **_BLOCKS,
        ),
    ]


def shear_test_node() -> Node:
    return node(
        score_shear_alerts,
        "turbulence.shear_scores",
        airfields="params:turbulence.shear_test_airfields",
        approaches=_BLOCKS["approaches"],
        shear=_BLOCKS["shear"],
    )


def find_runways(site: Site, survey: Survey, airport: str | list[str] | None, files: InputFiles) -> Runways:
    from airside.readers.runways import read_runways
    from airside.readers.spelling.airports import named_airports
    from airside.turbulence.scans import runways

    return runways.find_runways(site, survey.scans, named_airports(airport), read_runways(files))


def assess_shear(
    files: InputFiles, runways: Runways, memo: storage.Memo, **blocks: Any
) -> tuple[storage.Table, storage.ChunkedTable]:
    """Look for wind shear along each runway."""
    from airside.turbulence.report.shear_words import runway_lines
    from airside.turbulence.shear.table import assess_files, in_order

    tables = assess_files(files, runways.site, ShearSettings(**blocks), memo)
    shear = in_order(tables["shear"].to_pandas())
    for line in runway_lines(shear):
        logger.info("  %s", line)
    return shear, tables["headwinds"]


def score_shear_alerts(airfields: int, **blocks: Any) -> storage.Table:
    """Test the wind shear alerts on simulated outflows."""
    from airside.turbulence.shear.scores import score_alerts, try_alerts
    from airside.turbulence.simulator.shear_trials import TEST_SEED, trials

    return score_alerts(try_alerts(trials(airfields, TEST_SEED), ShearSettings(**blocks)))
