"""All five pipelines at once, on the test budgets; then what is built on their results."""

import html
import json
import os
import re
import subprocess

import pytest

from tests.support import CHROMIUM, PIPELINES, ROOT

pytestmark = pytest.mark.full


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
        for file, metrics in (("report.html", "metrics.json"), ("validation.html", "validation.json")):
            page = html.unescape(rendered((reports / name / file).as_uri(), tmp_path))
            assert json.loads((reports / name / metrics).read_bytes())["finding"] in page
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
