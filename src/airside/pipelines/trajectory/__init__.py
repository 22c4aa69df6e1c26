"""The trajectory pipeline."""

from airside.pipelines.trajectory.pipeline import create_pipeline

__all__ = ["create_pipeline"]
