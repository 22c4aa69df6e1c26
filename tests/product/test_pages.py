"""The rules that every report keeps, on screen, on paper and on a phone."""

import html
import json
import re
from collections import Counter
from urllib.parse import unquote

import pytest

from airside.catalog import open_case
from tests.support import PIPELINES

METHOD_TERMS = (
    r"sample:|public:|\b(SMOTE|C?T?GAN|XGBoost|LightGBM|RVM|F1|AUC|RMSE|PPI|PRU|ensemble|held-out|baseline)\b"
)
# The numbers of every table, and the right edge of the widest.
NUMBERS = """() => [...document.querySelectorAll("tr:not([hidden]) td:not(.text)")]
    .filter(cell => !cell.closest(".case.has-picture")).map(cell => cell.textContent).join(" ")"""
RIGHTMOST = "Math.max(0, ...[...document.querySelectorAll('table')].map(each => each.getBoundingClientRect().right))"


@pytest.mark.parametrize("name", PIPELINES)
def test_a_report_opens_with_one_short_sentence_and_links_its_tables(whole, name):
    folder, tables = (whole / "data" / layer / name for layer in ("08_reporting", "07_model_output"))
    metrics, page = json.loads((folder / "metrics.json").read_bytes()), (folder / "report.html").read_text("utf-8")

    assert len(metrics["finding"].split()) <= 30
    assert re.findall(r"[.!?](?=\s|$)", metrics["finding"]) == ["."]
    assert not re.search(METHOD_TERMS, metrics["finding"])
    assert 2 <= len(metrics["headline_metrics"]) <= 4
    links = {(folder / unquote(link)).resolve() for link in re.findall(r'<a href="([^"#]+)"', page)}
    assert links >= {*tables.glob("*.csv"), *tables.glob("*.geojson"), folder.parent / "index.html"}
    assert [link for link in links if not link.exists()] == []
    assert len(page.encode()) < 15e6
    assert [path for path in folder.parent.rglob("*.png") if not path.stat().st_size] == []


@pytest.mark.parametrize("name", PIPELINES)
def test_a_case_drawn_from_the_saved_results_has_its_row_of_the_report(whole, name):
    page = (whole / "data" / "08_reporting" / name / "report.html").read_text("utf-8")
    firsts = re.findall(r'class="cases" id="([^"]+)".*?data-key="([^"]+)" data-case=(.*?)</tr>', page, re.DOTALL)

    assert firsts
    for cases, (key, row) in {cases: first for cases, *first in firsts}.items():
        (cells,) = open_case(cases, html.unescape(key), whole / "data").packed.grid.rows
        assert list(cells.values()) == [html.unescape(cell) for cell in re.findall(r">([^<]*)</td>", row)], cases


@pytest.mark.parametrize("file", ["report", "validation"])
@pytest.mark.parametrize("name", PIPELINES)
def test_a_page_fits_a_phone_and_prints_every_column(whole, open_page, name, file):
    folder = whole / "data" / "08_reporting" / name
    metrics = json.loads((folder / ("metrics.json" if file == "report" else "validation.json")).read_bytes())

    report = open_page(folder / f"{file}.html", "phone", is_hurried=False)

    page = report.page
    assert report.headline == metrics["finding"]
    assert not re.search(
        r"\b(nan|NaN|NaT|None|inf|undefined|null)\b(?! held)|<NA>", page.locator("main").text_content()
    )
    assert page.evaluate("document.documentElement.scrollWidth") == 390
    # Figures are 10 inches wide with labels of 9.5 pt, which are 11 px high at this width.
    assert all(image.bounding_box()["width"] >= 840 for image in page.locator("figure img:visible").all())
    assert file == "validation" or page.locator(".cases .plot .main-svg, .case[data-case] .main-svg").count()
    assert not Counter(page.evaluate(NUMBERS).split()) - Counter(report.printed_text().split())
    page.emulate_media(media="print")
    page.set_viewport_size({"width": 703, "height": 1000})
    assert page.evaluate(RIGHTMOST) <= 704  # or else the browser would shrink the page, or cut it
