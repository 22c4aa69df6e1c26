"""kedro-viz on the results of a whole run, through its API and in a browser."""

import contextlib
import json
import os
import shutil
import signal
import subprocess
import sys
import time
from urllib.request import ProxyHandler, build_opener

import pytest

from tests.support import PIPELINES, ROOT, free_port

pytestmark = pytest.mark.full
WORDS = ("cgan", "xgboost", "genetic", "bilstm", "ctgan", "smote", "bayes", "rvm", "shap", "fuel")
PAPERS = (
    *("turbulence.paper", "holding.paper", "conflict.paper", "augmentation.paper"),
    *("trajectory.paper.dual_attention", "trajectory.paper.severe_weather"),
)


def api(address, path):
    return json.load(build_opener(ProxyHandler({})).open(f"{address}/api/{path}"))


@pytest.fixture(scope="module")
def viz(whole, storms, tmp_path_factory):
    # The test budgets have no storms, so that paper's figures come from another run.
    shutil.copytree(whole / "data", out := tmp_path_factory.mktemp("viz") / "data")
    figures = "08_reporting/trajectory/paper/severe_weather"
    shutil.copytree(storms / figures, out / figures, dirs_exist_ok=True)
    address = f"http://127.0.0.1:{(port := free_port())}"
    command = [sys.executable, "-m", "kedro", "viz", "run", "--no-browser", f"--port={port}"]
    server = subprocess.Popen(
        [*command, f"--params=out={out}"], cwd=ROOT, stdout=subprocess.DEVNULL, start_new_session=True
    )
    try:
        for _ in range(240):
            with contextlib.suppress(OSError):
                api(address, "main")
                break
            time.sleep(0.5)
        yield address
    finally:
        os.killpg(server.pid, signal.SIGKILL)
        server.wait()


@pytest.fixture(scope="module")
def graph(viz):
    return api(viz, "main")


@pytest.fixture(scope="module")
def page(chromium):
    page = chromium.new_page(viewport={"width": 1600, "height": 1000})
    page.set_default_timeout(60_000)
    yield page
    page.close()


def ids_by_name(graph):
    return {node["name"]: node["id"] for node in graph["nodes"]}


def test_the_shared_flights_feed_three_pipelines_and_the_layers_hold(graph):
    readers = {edge["target"] for edge in graph["edges"] if edge["source"] == ids_by_name(graph)["ingest.points"]}

    assert {"trajectory", "holding", "conflict"} <= readers
    assert set(PIPELINES) | set(PAPERS) <= set(graph["modular_pipelines"])
    assert (graph["layers"][0], graph["layers"][-1]) == ("raw", "reporting")


def test_inputs_show_their_paths_and_results_their_previews(viz, graph):
    def shown(name):
        return api(viz, f"nodes/{ids_by_name(graph)[name]}")

    previews = [shown(f"holding.{name}") for name in ("holdings", "figure", "report")]

    assert "sample:quickstart" in shown("raw.flights")["filepath"]
    assert [each["preview_type"] for each in previews] == ["TablePreview", "ImagePreview", "JSONPreview"]
    assert "fuel_kg" in previews[0]["preview"]["columns"]


def test_a_search_finds_each_method_as_a_node(viz, graph, page):
    tasks = [node["name"] for node in graph["nodes"] if node["type"] == "task"]
    page.goto(viz)
    for word in WORDS:
        page.get_by_placeholder("Search").fill(word)
        named = next(name for name in tasks if word in name)
        page.locator(f'.node-list-tree-item-row[title="{named}"]').first.wait_for()


@pytest.mark.parametrize("paper", PAPERS)
def test_a_figure_of_each_paper_opens_and_fits(viz, graph, page, paper):
    figures = [
        node["id"]
        for node in graph["nodes"]
        if node["name"].startswith(f"{paper}.") and "FigureDataset" in (node.get("dataset_type") or "")
    ]
    drawn = next(each for each in figures if api(viz, f"nodes/{each}").get("preview"))

    page.goto(f"{viz}/?sid={drawn}&pid=__default__")
    preview = page.locator(".pipeline-metadata img")
    preview.click()
    expanded = page.locator(".pipeline-metadata-modal img")
    expanded.wait_for()

    box = expanded.bounding_box()
    assert expanded.evaluate("image => image.naturalWidth") > 500
    assert box["x"] >= 0
    assert box["x"] + box["width"] <= 1600
