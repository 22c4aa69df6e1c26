"""The viewer in Chromium, offline, on a report whose right picture is known."""

import ast
import shlex

import pytest

from airside.reporting.style import GREEN, ORANGE, RED
from tests.browser import HOSTILE
from tests.reporting import made


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    made.report().save(folder := tmp_path_factory.mktemp("made"))
    return folder / "report.html"


def aircraft(case):
    (marker,) = (trace for trace in case.traces() if trace.get("meta") == "aircraft")
    return marker["x"][0], marker["y"][0], marker["text"][0].rpartition("<br>")[2]


def test_a_table_sorts_filters_and_says_how_to_draw_what_it_lacks(path, open_page):
    table = open_page(path).cases("made.flight_cases")

    def column(heading):
        return [row[heading] for row in table.rows()]

    assert "4 of 250 flights" in table.coverage
    assert "100 of 250 rows shown" in table.root.text_content()
    table.root.get_by_text("Show all").click()
    table.sort_by("Held (min)")
    assert column("Held (min)")[:2] + column("Held (min)")[-3:] == ["2,440", "2,430", "−40", "−50", "–"]
    table.sort_by("Held (min)")
    assert column("Held (min)")[:2] + column("Held (min)")[-2:] == ["−50", "−40", "2,440", "–"]
    table.sort_by("Start")
    assert column("Start") == made.flights()["start"].dt.strftime("%d %b %Y").tolist()
    table.sort_by("Severity")
    assert list(dict.fromkeys(column("Severity"))) == ["low", "medium", "high"]
    table.filter("baw10 HIGH")
    assert column("Callsign") == ["BAW101", "BAW104", "BAW107"]

    table.filter("it's")
    shell, python = table.open().root.locator("pre").all_text_contents()
    key = f"{made.QUOTED} 2025-02-27T12:00:00Z"
    assert shlex.split(shell) == ["airside", "--case", "made.flight_cases", key, "--params", "out=my results"]
    assert [each.value for each in ast.parse(python).body[1].value.args] == ["made.flight_cases", key]


def test_a_row_opens_its_case_which_slides_and_plays(path, open_page):
    page = open_page(path)
    table = page.cases("made.flight_cases")

    case = table.open(3)  # westwards

    assert case.facts == table.rows()[3] | {"Called": "BAW3"}
    assert case.clock == "2024-06-26 12:01:00 UTC"
    assert {"runway", "fix"} <= set(case.legend())
    assert "EGLL" in case.drawn_text()
    case.slide_to(3)
    assert aircraft(case) == (pytest.approx(-9, abs=0.01), pytest.approx(0, abs=0.01), "1,500 ft")
    span, level, now = case.shapes(panel=1)
    assert [each[11:19] for each in (span["x0"], span["x1"], now["x0"])] == ["12:01:00", "12:02:00", "12:01:30"]
    assert level["y0"] == 1500
    case.root.get_by_role("button", name="Play").click()
    case.root.get_by_text("12:04:00 UTC").wait_for()
    assert aircraft(case)[0] == pytest.approx(-24, abs=0.01)

    scans, colours = page.case("Scans"), []
    assert scans.root.locator(".slider .note").text_content() == "worst"
    for step in range(3):
        scans.slide_to(step)
        colours.append([trace["fillcolor"] for trace in scans.traces() if "fillcolor" in trace])
        assert scans.legend() == ["below 0.1", "0.1 to 0.2", "0.2 or more", "no data"]
    assert colours == [[GREEN], [RED, "#b8bfc7"], [ORANGE]]
    assert (scans.traces()[-1]["x"], scans.traces()[-1]["y"]) == (pytest.approx([1.5, 0]), pytest.approx([0, -1.5]))


def test_markup_in_a_callsign_stays_text_and_paper_holds_every_column(path, open_page):
    page = open_page(path)
    table = page.cases("made.flight_cases")

    assert (page.headline, page.notices) == (f"{HOSTILE} held longest.", [HOSTILE, "Unread."])
    for row, callsign in enumerate([HOSTILE, made.LINK]):
        case = table.open(row)
        assert table.rows()[row]["Callsign"] == case.title == case.facts["Called"] == callsign
        assert callsign in case.legend()
        # A mark's label, an axis title and a bar's name; and the aircraft's label, with its altitude.
        assert case.drawn_text().count(callsign) == 3
        assert f"{callsign}1,000 ft" in case.drawn_text()
        assert not case.root.locator("a, :not(.scale) > b").count()

    assert not page.page.locator(".case[data-case] svg").count()  # the scans have not been scrolled to
    printed = page.printed_text()
    assert {cell for row in made.MASSES for cell in list(row.values())[1:]} <= set(printed.split())
    assert "East (km)" in printed


def test_on_a_phone_nothing_runs_off_the_screen_and_no_label_shrinks(path, open_page):
    page = open_page(path, "phone", is_hurried=False).page

    heights = page.locator(".plot svg text").evaluate_all("all => all.map(each => each.getBoundingClientRect())")

    assert page.evaluate("document.documentElement.scrollWidth") == 390
    assert min(min(box["height"], max(box["width"], 11)) for box in heights if box["width"]) >= 10
    assert all(340 < plot.bounding_box()["width"] <= 390 for plot in page.locator(".plot .main-svg").all())
