"""Nodes that bring flights in."""

from __future__ import annotations

import logging
from collections.abc import Iterator

from airside import flights, storage
from airside.flights.settings import IngestSettings
from airside.readers.sources import InputFiles

logger = logging.getLogger(__name__)


def ingest_flights(files: InputFiles, settings: IngestSettings) -> Iterator[dict[str, storage.Table]]:
    if not files.paths:
        yield {}
        return
    logger.info("Read and clean the flights")
    for tables in flights.ingest_flights(files, settings):
        for line in flights.cleaning_log_lines(tables["counts"], tables["files"]) if "counts" in tables else []:
            logger.info("  %s", line)
        yield tables
