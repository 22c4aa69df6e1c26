"""From `flight_files` to cleaned flights in `ingested`, for each pipeline to use under its own namespace."""

from kedro.pipeline import Pipeline

from airside.pipelines.ingest.nodes import ingest_flights
from airside.pipelines.wiring import node

INGEST = "params:ingest"


def create_pipeline() -> Pipeline:
    return Pipeline([node(ingest_flights, ["flight_files", INGEST], "ingested")], tags="apply")
