"""Each pipeline's default run, from start-up to report; then all five in one run."""

from tempfile import TemporaryDirectory
from typing import Any

from benchmarks._timing import kedro


def run() -> dict[str, Any]:
    results = {}
    for name in ("turbulence", "trajectory", "holding", "conflict", "augmentation", "__default__"):
        # An empty folder, so that nothing is reused.
        with TemporaryDirectory() as out:
            seconds, megabytes = kedro("run", f"--pipeline={name}", f"--params=out={out}")
        results[name] = {"seconds": round(seconds), "megabytes": round(megabytes)}
    return results
