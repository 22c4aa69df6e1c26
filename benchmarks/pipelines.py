"""Each pipeline's default run and its `--tags=apply`, from start-up to report; then all five in one run."""

import tempfile
from typing import Any

from airside.parameters import PIPELINE_INPUTS
from benchmarks._timing import kedro


def run() -> dict[str, Any]:
    results: dict[str, Any] = {}
    with tempfile.TemporaryDirectory() as out:
        for name in PIPELINE_INPUTS:
            for mode, options in (("train", []), ("apply", ["--tags=apply"])):
                seconds, megabytes = kedro("run", f"--pipeline={name}", *options, f"--params=out={out}")
                results[f"{name}_{mode}"] = {"seconds": round(seconds), "megabytes": round(megabytes)}
        seconds, megabytes = kedro("run", f"--params=out={out}")
    return results | {"all": {"seconds": round(seconds), "megabytes": round(megabytes)}}
