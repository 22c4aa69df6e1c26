"""All five pipelines at once, on the test budgets; then what is built on their results."""

import contextlib
import html
import json
import os
import re
import shutil
import signal
import subprocess
import sys
import time
from urllib.request import ProxyHandler, build_opener

import pytest

from tests.support import PIPELINES, ROOT, free_port

pytestmark = pytest.mark.full
CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")


def rendered(url, tmp_path, *options):
    """The page as headless Chromium has it, once its scripts have run."""
    if not CHROMIUM:
        pytest.skip("needs Chromium")
    quiet = [
        "--disable-quic",
        "--no-first-run",
        "--disable-background-networking",
        "--disable-component-update",
        "--disable-sync",
    ]
    local = ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", f"--user-data-dir={tmp_path}/profile"]
    page = ["--window-size=1600,1000", "--virtual-time-budget=20000", "--dump-dom", *options, url]
    as_root = ["--no-sandbox"] * (hasattr(os, "geteuid") and os.geteuid() == 0)
    return subprocess.run(
        [CHROMIUM, "--headless", *as_root, "--disable-gpu", *quiet, *local, *page],
        capture_output=True,
        text=True,
        timeout=120,
    ).stdout


def test_the_index_links_five_current_reports_that_render(whole, tmp_path):
    reports = whole / "data" / "08_reporting"

    index = rendered((reports / "index.html").as_uri(), tmp_path)

    assert set(re.findall(r'href="(\w+)/report.html"', index)) == set(PIPELINES)
    assert "Out of date" not in index
    assert [(reports / name).exists() for name in re.findall(r'<img src="([^"]+)"', index)] == [True] * 5
    for name in PIPELINES:
        page = html.unescape(rendered((reports / name / "report.html").as_uri(), tmp_path))
        assert json.loads((reports / name / "metrics.json").read_bytes())["headline"] in page
        assert not re.search(r">[^<]*\b(nan|None|inf)\b(?! held)[^<]*<", page.partition("</style>")[2])


@pytest.mark.parametrize("name", PIPELINES)
def test_each_notebook_runs(whole, name):
    nbformat, nbclient = (
        pytest.importorskip(each, reason="needs the group `full`") for each in ("nbformat", "nbclient")
    )
    (whole / "notebooks").mkdir(exist_ok=True)
    notebook = nbformat.read(ROOT / "notebooks" / f"{name}.ipynb", 4)

    nbclient.NotebookClient(notebook, timeout=300).execute(cwd=whole / "notebooks")

    assert all(cell.outputs for cell in notebook.cells if cell.cell_type == "code")


def test_kedro_viz_shows_the_pipelines_their_layers_and_previews(whole, tmp_path):
    port, opener = free_port(), build_opener(ProxyHandler({}))

    def api(path):
        return json.load(opener.open(f"http://127.0.0.1:{port}/api/{path}"))

    command = [
        sys.executable,
        "-m",
        "kedro",
        "viz",
        "run",
        "--no-browser",
        f"--port={port}",
        f"--params=out={whole}/data",
    ]
    server = subprocess.Popen(command, cwd=ROOT, stdout=subprocess.DEVNULL, start_new_session=True)
    try:
        for _ in range(240):
            with contextlib.suppress(OSError):
                graph = api("main")
                break
            time.sleep(0.5)
        ids = {node["name"]: node["id"] for node in graph["nodes"]}
        previews = {name: api(f"nodes/{ids[f'holding.{name}']}") for name in ("holdings", "figure", "report")}
        page = rendered(f"http://127.0.0.1:{port}/", tmp_path)
    finally:
        os.killpg(server.pid, signal.SIGKILL)
        server.wait()

    assert {
        child["id"]
        for child in graph["modular_pipelines"]["__root__"]["children"]
        if child["type"] == "modularPipeline"
    } == set(PIPELINES)
    assert (graph["layers"][0], graph["layers"][-1]) == ("raw", "reporting")
    assert [each["preview_type"] for each in previews.values()] == ["TablePreview", "ImagePreview", "JSONPreview"]
    assert "fuel_kg" in previews["holdings"]["preview"]["columns"]
    assert page.count("pipeline-node--data") > 5
    assert all(name in page for name in PIPELINES)
