"""Nodes for what a reader can open: the report's cases, and the sectors as GeoJSON."""

from __future__ import annotations

from typing import TYPE_CHECKING

from kedro.pipeline import Node

from airside.pipelines.wiring import node
from airside.turbulence.settings import Approaches, Method, Thresholds

if TYPE_CHECKING:
    from airside.reporting.viewer import Cases
    from airside.storage import ChunkedTable, Table
    from airside.turbulence.model import TurbulenceModel
    from airside.turbulence.report.cases.layers import Backdrop
    from airside.turbulence.scans.runways import Runways


def case_nodes() -> list[Node]:
    shared = {"scans": "turbulence.scans", "backdrop": "turbulence.backdrop"}
    return [
        node(
            set_backdrop,
            "turbulence.backdrop",
            runways="turbulence.runways",
            model="turbulence.model",
            **{name: f"params:turbulence.{name}" for name in ("approaches", "method", "thresholds")},
        ),
        node(list_scans, "turbulence.scan_cases", edr="turbulence.edr", **shared),
        node(
            list_finals, "turbulence.approach_cases", edr="turbulence.edr", approaches="turbulence.approaches", **shared
        ),
        node(
            list_shear, "turbulence.shear_cases", shear="turbulence.shear", headwinds="turbulence.headwinds", **shared
        ),
        node(
            outline_sectors,
            "turbulence.edr_outlines",
            edr="turbulence.edr",
            scans="turbulence.scans",
            most_sectors="params:turbulence.geojson_sectors",
        ),
    ]


def set_backdrop(
    runways: Runways, model: TurbulenceModel | None, approaches: Approaches, method: Method, thresholds: Thresholds
) -> Backdrop:
    from airside.turbulence.report.cases.layers import Backdrop

    return Backdrop(runways.site, approaches, model.thresholds_of(method, thresholds) if model else thresholds)


def list_scans(edr: ChunkedTable, scans: Table, backdrop: Backdrop) -> Cases:
    from airside.turbulence.report.cases.edr import scan_cases

    return scan_cases(edr, scans, backdrop)


def list_finals(edr: ChunkedTable, scans: Table, approaches: Table, backdrop: Backdrop) -> Cases:
    from airside.turbulence.report.cases.edr import approach_cases

    return approach_cases(edr, scans, approaches, backdrop)


def list_shear(shear: Table, headwinds: ChunkedTable, scans: Table, backdrop: Backdrop) -> Cases:
    from airside.turbulence.report.cases.shear import shear_cases

    return shear_cases(shear, headwinds, scans, backdrop)


def outline_sectors(edr: ChunkedTable, scans: Table, most_sectors: int) -> ChunkedTable:
    from airside.turbulence.results.outlines import outlined_scans, sector_outlines

    return sector_outlines(edr, outlined_scans(scans, most_sectors))
