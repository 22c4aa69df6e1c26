"""The pipelines, each under its long and its short name."""

from kedro.pipeline import Pipeline

from airside.pipelines.augmentation.pipeline import create_table_pipeline as augmentation
from airside.pipelines.conflict.pipeline import create_pipeline as conflict
from airside.pipelines.figure import create_pipeline as figure
from airside.pipelines.holding.pipeline import create_pipeline as holding
from airside.pipelines.trajectory.pipeline import create_pipeline as trajectory
from airside.pipelines.turbulence.pipeline import create_pipeline as turbulence


def register_pipelines() -> dict[str, Pipeline]:
    by_long_name = {
        "turbulence_classification": turbulence(),
        "trajectory_prediction": trajectory(),
        "holding_attribution": holding(),
        "conflict_detection": conflict(),
        "augmentation": augmentation(),
    }
    by_long_name = {name: each + figure(name.partition("_")[0]) for name, each in by_long_name.items()}
    by_short_name = {name.partition("_")[0]: pipeline for name, pipeline in by_long_name.items()}
    return {"__default__": Pipeline(by_long_name.values()), **by_long_name, **by_short_name}
