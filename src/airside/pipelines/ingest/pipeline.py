"""From `raw.flights` to cleaned flights, once for every pipeline that takes them."""

from kedro.pipeline import Node, Pipeline

from airside.pipelines.ingest import nodes
from airside.pipelines.wiring import applying, bound, node, reading

_TABLES = {name: f"ingest.{name}" for name in ("points", "flights", "counts", "files")}


def create_pipeline() -> Pipeline:
    return applying(
        "ingest",
        [
            reading("flights", "ingest.flight_files"),
            node(nodes.clean_flights, _TABLES, files="ingest.flight_files", settings="params:ingest", memo="memo"),
        ],
    )


def selecting(pipeline: str, required: bool = True) -> Node:
    """`PIPELINE.ingested`, the four tables of ingest. They are whole, unless the pipelines run on different samples."""
    select = bound(nodes.select_flights, required=required)
    return node(select, f"{pipeline}.ingested", chosen=f"params:chosen_inputs.{pipeline}.flights", **_TABLES)


def selecting_files(pipeline: str) -> Node:
    """`PIPELINE.flight_files`, the files behind those tables, for the record of the run."""
    chosen = f"params:chosen_inputs.{pipeline}.flights"
    return node(nodes.select_flight_files, f"{pipeline}.flight_files", files="ingest.flight_files", chosen=chosen)
