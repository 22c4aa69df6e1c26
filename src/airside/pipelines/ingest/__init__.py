"""The ingest pipeline."""

from airside.pipelines.ingest.pipeline import create_pipeline

__all__ = ["create_pipeline"]
