"""The holding pipeline."""

from airside.pipelines.holding.pipeline import create_pipeline

__all__ = ["create_pipeline"]
