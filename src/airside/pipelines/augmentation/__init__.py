"""The augmentation pipeline."""

from airside.pipelines.augmentation.pipeline import create_pipeline

__all__ = ["create_pipeline"]
