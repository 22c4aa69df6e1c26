"""The holding report for a year of an airport: its size, and how long Chromium takes to open it and a flight."""

import json
import shutil
import tempfile
import time
from pathlib import Path
from typing import Any

from airside.holding.simulator import simulate_airport
from benchmarks._timing import kedro
from benchmarks.scale import write_weeks

_WEEKS = 52
_SCREEN_DRAWN = """document.body.ariaBusy === "false" &&
    [...document.querySelectorAll("[aria-busy=true]")].every(each => each.getBoundingClientRect().top > innerHeight)"""
_SETTLED = "!document.querySelector('[aria-busy=true]') && document.querySelector('.main-svg')"


def opening_times(path: Path) -> dict[str, float]:
    """Until the first screen is drawn, then the rest, then another case.

    The CPU time is that of the page's process, which a busy machine does not stretch.
    """
    from playwright.sync_api import sync_playwright

    times = {}
    with sync_playwright() as driver:
        page = driver.chromium.launch(executable_path=shutil.which("chromium")).new_page(offline=True)
        tools = page.context.new_cdp_session(page)
        tools.send("Performance.enable")

        def cpu_s() -> float:
            metrics = tools.send("Performance.getMetrics")["metrics"]
            return next(each["value"] for each in metrics if each["name"] == "ProcessTime")

        steps = {
            "open": (lambda: page.goto(path.as_uri()), _SCREEN_DRAWN),
            "rest": (lambda: None, _SETTLED),
            "flight": (lambda: page.click(".cases .next"), _SETTLED),
        }
        for name, (step, is_done) in steps.items():
            start, cpu_before_s = time.perf_counter(), 0.0 if name == "open" else cpu_s()
            step()
            page.wait_for_function(is_done, polling=50)
            times |= {f"{name}_s": time.perf_counter() - start, f"{name}_cpu_s": cpu_s() - cpu_before_s}
    return times


def measure(folder: Path) -> dict[str, Any]:
    (folder / "flights").mkdir()
    write_weeks(folder / "flights", simulate_airport(days=7).points, range(_WEEKS))
    kedro("run", "--pipeline=holding", "--tags=answer", f"--params=flights={folder}/flights,out={folder}/out")
    page = folder / "out" / "08_reporting" / "holding" / "report.html"
    arrivals = json.loads(page.with_name("metrics.json").read_bytes())["arrivals"]
    return {"arrivals": arrivals, "page_mb": page.stat().st_size / 1e6, **opening_times(page)}


def run() -> dict[str, Any]:
    with tempfile.TemporaryDirectory() as scratch:
        return measure(Path(scratch))
