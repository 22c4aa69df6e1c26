"""Nodes that open the inputs of the holding pipeline, and see that they belong together."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any

from kedro.pipeline import Node

from airside.errors import AirsideError
from airside.pipelines.ingest.pipeline import selecting, selecting_files
from airside.pipelines.wiring import listing_runways, node, reading
from airside.readers.sources import InputFiles, without_damaged


def input_nodes() -> list[Node]:
    return [
        selecting("holding", required=False),
        selecting_files("holding"),
        reading("aircraft", "holding.aircraft_files", has_times=False),
        *listing_runways("holding"),
        reading("reference_times", "holding.reference_files", has_times=False),
        reading("metars", "holding.metar_files"),
        reading("regulations", "holding.regulation_files"),
        reading("holding_table", "holding.table_files"),
        node(name_airports, "holding.airports", airport="params:airport"),
        node(
            check_inputs,
            "holding.inputs",
            flights="holding.flight_files",
            aircraft="holding.aircraft_files",
            runways="holding.runway_files",
            reference_times="holding.reference_files",
            metars="holding.metar_files",
            regulations="holding.regulation_files",
            holding_table="holding.table_files",
            airport="params:airport",
            day_first="params:ingest.day_first",
        ),
    ]


def name_airports(airport: str | list[str] | None) -> list[str]:
    from airside.readers.spelling.airports import named_airports

    return named_airports(airport)


def check_inputs(
    holding_table: InputFiles, airport: str | list[str] | None, day_first: bool | None, **inputs: InputFiles
) -> dict[str, InputFiles]:
    from airside.readers.aircraft import read_aircraft_file
    from airside.readers.holding_table import read_holding_file
    from airside.readers.metars import find_metars
    from airside.readers.regulations import read_regulations_file

    others = [name for name, files in inputs.items() if files.paths] + (["airport"] if airport else [])
    if holding_table.paths and others:
        raise AirsideError(f"'holding_table' stands in place of {', '.join(others)}. Give one or the other.")
    if not holding_table.paths and not inputs["flights"].paths:
        raise AirsideError(
            "'flights' is missing. Once any input is your own, no sample stands in for the others: "
            "add flights=FILE_OR_FOLDER to --params, or give a ready holding_table."
        )
    if not inputs["flights"].simulated_datasets and (inputs["metars"].simulated or inputs["regulations"].simulated):
        raise AirsideError("Simulated METARs or regulations do not belong with real flights. Give your own, or none.")

    def sound(files: InputFiles, read: Callable[..., Any]) -> InputFiles:
        return without_damaged(files, partial(read, day_first=day_first, timezone=files.timezone))

    return inputs | {
        "aircraft": without_damaged(inputs["aircraft"], read_aircraft_file),
        "metars": sound(inputs["metars"], find_metars),
        "regulations": sound(inputs["regulations"], read_regulations_file),
        "holding_table": sound(holding_table, read_holding_file),
    }
