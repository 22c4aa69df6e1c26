"""Nodes that bring flights in."""

from __future__ import annotations

import logging
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial

from airside import storage
from airside.errors import missing_input
from airside.flights.settings import IngestSettings
from airside.readers.sources import InputFiles

logger = logging.getLogger(__name__)

Chosen = str | list[str] | None


def clean_flights(
    files: InputFiles, settings: IngestSettings, memo: storage.Memo
) -> dict[str, storage.Table | storage.ChunkedTable]:
    from airside.flights.ingest import ingest_tables
    from airside.flights.report import cleaning_log_lines

    if not files.paths:
        return dict.fromkeys(["points", "flights", "counts", "files"], storage.Table({"dataset": []}, dtype="string"))
    logger.info("Ingest: Read and clean the flights")
    tables = ingest_tables(files, settings, memo)
    small = {name: tables[name].to_pandas() for name in ("flights", "counts", "files")}
    for line in cleaning_log_lines(small["counts"], small["files"]):
        logger.info("  %s", line)
    return {"points": tables["points"], **small}


def select_flights(
    points: storage.ChunkedTable,
    flights: storage.Table,
    counts: storage.Table,
    files: storage.Table,
    chosen: Chosen,
    *,
    required: bool,
) -> dict[str, storage.ChunkedTable]:
    if chosen is None and required:
        raise missing_input("flights")
    tables = {"points": points, "flights": flights, "counts": counts, "files": files}
    chunked = {name: storage.ChunkedTable.of(table) for name, table in tables.items()}
    datasets = _chosen_sets(chosen)
    if _takes_all(datasets, files["dataset"]):
        return chunked
    return {name: storage.ChunkedTable(partial(_rows_of, datasets, table)) for name, table in chunked.items()}


def select_flight_files(files: InputFiles, chosen: Chosen) -> InputFiles:
    datasets = _chosen_sets(chosen)
    if _takes_all(datasets, map(files.dataset_of, files.paths)):
        return files
    simulated = tuple(name for name in files.simulated_datasets if name in datasets)
    return replace(
        files,
        name=", ".join(datasets),
        paths=tuple(path for path in files.paths if files.dataset_of(path) in datasets),
        simulated=bool(datasets) and len(simulated) == len(datasets),
        simulated_datasets=simulated,
        credit=files.credit if len(simulated) < len(datasets) else "",
    )


def _chosen_sets(chosen: Chosen) -> list[str]:
    return [chosen] if isinstance(chosen, str) else chosen or []


def _takes_all(chosen: list[str], datasets: Iterable[str]) -> bool:
    """Only another pipeline's samples and public sets are passed over. A user's own input serves them all."""
    return all(name in chosen or not name.startswith(("sample:", "public:")) for name in datasets)


def _rows_of(datasets: list[str], table: storage.ChunkedTable) -> Iterator[storage.Table]:
    for chunk in table:
        if (is_wanted := chunk["dataset"].isin(datasets)).any():
            rows = chunk[is_wanted].reset_index(drop=True)
            labels = rows.select_dtypes("category")
            yield rows.assign(**{name: rows[name].cat.remove_unused_categories() for name in labels})
