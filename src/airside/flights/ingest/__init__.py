"""Files in, cleaned flights out, by partitions that are kept for the next run."""

from airside.flights.ingest.tables import ingest_tables

__all__ = ["ingest_tables"]
