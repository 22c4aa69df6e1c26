"""All five pipelines at once, on the test budgets; then what is built on their results."""

import re

import pytest

from tests.support import PIPELINES, ROOT

pytestmark = pytest.mark.full


def test_the_index_links_five_current_reports(whole, open_page):
    index = open_page(whole / "data" / "08_reporting" / "index.html").page

    assert set(re.findall(r'href="(\w+)/report.html"', index.content())) == set(PIPELINES)
    assert "Out of date" not in index.locator("main").text_content()
    assert index.locator("img").evaluate_all("all => all.map(image => image.naturalWidth > 500)") == [True] * 5


@pytest.mark.parametrize("name", PIPELINES)
def test_each_notebook_runs(whole, name):
    nbformat, nbclient = (
        pytest.importorskip(each, reason="needs the group `full`") for each in ("nbformat", "nbclient")
    )
    (whole / "notebooks").mkdir(exist_ok=True)
    notebook = nbformat.read(ROOT / "notebooks" / f"{name}.ipynb", 4)

    nbclient.NotebookClient(notebook, timeout=300).execute(cwd=whole / "notebooks")

    assert all(cell.outputs for cell in notebook.cells if cell.cell_type == "code")
