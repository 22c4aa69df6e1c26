"""The pipelines, each under its long and its short name."""

from kedro.pipeline import Pipeline

from airside.pipelines.turbulence.pipeline import create_pipeline as turbulence_pipeline


def register_pipelines() -> dict[str, Pipeline]:
    turbulence = turbulence_pipeline()
    return {"__default__": turbulence, "turbulence_classification": turbulence, "turbulence": turbulence}
