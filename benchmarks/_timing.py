"""Timing of calls and of whole commands."""

import os
import subprocess
import sys
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from typing import Any, TypeVar

Result = TypeVar("Result")
ROOT = Path(__file__).parents[1]
# The results of a default run, kept so that its models are trained once.
TRAINED = ROOT / "build" / "benchmarks"


def fastest(call: Callable[[], Result], repeats: int = 3) -> tuple[float, Result]:
    """The least time of several calls, and the last result."""
    seconds = []
    for _ in range(repeats):
        start = time.perf_counter()
        result = call()
        seconds.append(time.perf_counter() - start)
    return min(seconds), result


def apart(function: Callable, *arguments: Any) -> Any:
    """A child's peak memory starts from its parent's, so this process holds no data."""
    with ProcessPoolExecutor(1, get_context("spawn")) as process:
        return process.submit(function, *arguments).result()


def kedro(*arguments: str, folder: Path = ROOT) -> tuple[float, float]:
    """The seconds and the peak megabytes of a Kedro command."""
    start = time.perf_counter()
    process = subprocess.Popen(
        [sys.executable, "-m", "kedro", *arguments],
        cwd=folder,
        stdout=subprocess.DEVNULL,
        env=os.environ | {"KEDRO_DISABLE_TELEMETRY": "1"},
    )
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise RuntimeError(f"kedro {' '.join(arguments)} failed")
    return time.perf_counter() - start, usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
