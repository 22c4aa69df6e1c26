"""Every package under pipelines/ is a pipeline. Four also have a long name."""

from functools import cache

from kedro.framework.project import find_pipelines, pipelines
from kedro.pipeline import Pipeline

_LONG_NAMES = {
    "turbulence_classification": "turbulence",
    "trajectory_prediction": "trajectory",
    "holding_attribution": "holding",
    "conflict_detection": "conflict",
}


@cache
def register_pipelines() -> dict[str, Pipeline]:
    # Kedro would find only those that a run names, but what is current is judged on the whole graph.
    pipelines.set_requested(None)
    found = dict(sorted(find_pipelines(raise_errors=True).items()))
    found["__default__"] = Pipeline({node for each in found.values() for node in each.nodes})
    return found | {long: found[short] for long, short in _LONG_NAMES.items()}
