"""The conflict pipeline."""

from airside.pipelines.conflict.pipeline import create_pipeline

__all__ = ["create_pipeline"]
