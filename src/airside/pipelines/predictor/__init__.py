"""The predictor pipeline."""

from airside.pipelines.predictor.pipeline import create_pipeline

__all__ = ["create_pipeline"]
