"""Nodes that give EDR and wind by height, from the layers that were measured with the sectors."""

from __future__ import annotations

import logging
from typing import TYPE_CHECKING

from kedro.pipeline import Node

from airside.pipelines.wiring import node
from airside.turbulence.settings import InstrumentSettings, Thresholds

if TYPE_CHECKING:
    from airside.reporting.viewer import Cases
    from airside.storage import ChunkedTable, Memo, Table
    from airside.turbulence.report.profiles import ProfileFindings

logger = logging.getLogger(__name__)


def profile_nodes() -> list[Node]:
    shared = {"profiles": "turbulence.profiles", "thresholds": "params:turbulence.thresholds"}
    return [
        node(
            tabulate_profiles,
            ["turbulence.profiles", "turbulence.profile_summaries"],
            measured="turbulence.measured",
            estimated="turbulence.estimated",
            memo="memo",
            instrument="params:turbulence.instrument",
            thresholds="params:turbulence.thresholds",
        ),
        node(list_profiles, "turbulence.profile_cases", summaries="turbulence.profile_summaries", **shared),
        node(draw_profiles, "turbulence.profile_findings", cases="turbulence.profile_cases", **shared),
    ]


def tabulate_profiles(
    measured: dict[str, ChunkedTable],
    estimated: dict[str, ChunkedTable],
    instrument: InstrumentSettings,
    thresholds: Thresholds,
    memo: Memo,
) -> tuple[ChunkedTable, Table]:
    from airside.turbulence.profiles.table import profile_tables

    tables = profile_tables(measured["layers"], estimated["rings"], instrument, thresholds, memo)
    return tables["profiles"], tables["summaries"].to_pandas()


def list_profiles(profiles: ChunkedTable, summaries: Table, thresholds: Thresholds) -> Cases:
    from airside.turbulence.report.profile_cases import profile_cases

    return profile_cases(profiles, summaries, thresholds)


def draw_profiles(profiles: ChunkedTable, cases: Cases, thresholds: Thresholds) -> ProfileFindings:
    """Draw EDR and wind by time and height."""
    from airside.turbulence.report.profiles import describe_kinds, profile_findings

    logger.info("  Profiles of %s.", describe_kinds(cases.rows))
    return profile_findings(profiles, cases, thresholds)
