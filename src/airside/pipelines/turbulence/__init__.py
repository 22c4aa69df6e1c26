"""The turbulence pipeline."""

from airside.pipelines.turbulence.pipeline import create_pipeline

__all__ = ["create_pipeline"]
