"""Each pipeline's default run, from start-up to report; then all five in one run."""

from typing import Any

from benchmarks._timing import TRAINED, kedro


def run() -> dict[str, Any]:
    results = {}
    for name in [*("turbulence", "trajectory", "holding", "conflict", "augmentation"), "__default__"]:
        seconds, megabytes = kedro("run", f"--pipeline={name}", f"--params=out={TRAINED}")
        results[name] = {"seconds": round(seconds), "megabytes": round(megabytes)}
    return results
