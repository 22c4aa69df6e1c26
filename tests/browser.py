"""Reports in Chromium, as a reader uses them. The fixture `open_page` gives a `ReportPage`."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pytest

HOSTILE = "</script><b>"
SCREENS = {
    "desktop": {"viewport": {"width": 1280, "height": 900}},
    "phone": {"viewport": {"width": 390, "height": 844}, "is_mobile": True, "has_touch": True},
}


@dataclass
class ShownCase:
    """`root` is Playwright's locator of a drawn case."""

    root: Any

    @property
    def title(self):
        return self.root.locator("h3").text_content()

    @property
    def facts(self):
        """The cells of its row, and its own facts, by their headings."""
        names, values = (self.root.locator(f".facts {tag}").all_text_contents() for tag in ("dt", "dd"))
        return dict(zip(names, values, strict=True))

    @property
    def clock(self):
        return self.root.locator(".slider time").text_content()

    def legend(self, panel=0):
        return self.root.locator(".legend").nth(panel).locator("button, .scale span").all_text_contents()

    def traces(self, name=None, panel=0):
        """What Plotly has drawn, as dicts with `name`, `x` and `y`. Maps and tall charts come first.

        A map's are in its unit from its centre. The marker that follows the slider has the `meta` "aircraft".
        """
        traces = self.root.locator(".plot").nth(panel).evaluate("plot => JSON.parse(JSON.stringify(plot.data))")
        return [trace for trace in traces if name in (None, trace.get("name"))]

    def shapes(self, panel):
        """A chart's spans (`x0`, `x1`) and levels (`y0`). The slider's line has the `name` "now"."""
        return self.root.locator(".plot").nth(panel).evaluate("plot => plot.layout.shapes ?? []")

    def drawn_text(self):
        return self.root.locator(".plot svg text").all_text_contents()

    def slide_to(self, step):
        """A negative step counts from the end."""
        slider = self.root.locator(".slider input")
        slider.fill(str(step % (int(slider.get_attribute("max")) + 1)))


@dataclass
class ShownTable:
    """`root` is Playwright's locator of a table of cases, or of a plain one."""

    root: Any

    def rows(self):
        """Those that are shown, in their order, as dicts of text."""
        return self.root.locator("table").first.evaluate(
            """table => [...table.tBodies[0].rows].filter(row => !row.hidden).map(row => Object.fromEntries(
                [...row.cells].map((cell, at) => [table.rows[0].cells[at].textContent, cell.textContent])))"""
        )

    def keys(self):
        return self.root.locator("tr[data-key]:not([hidden])").evaluate_all("rows => rows.map(row => row.dataset.key)")

    @property
    def coverage(self):
        return self.root.locator(".coverage").text_content()

    def sort_by(self, heading):
        self.root.locator("table").first.get_by_role("button").get_by_text(heading, exact=True).click()

    def filter(self, words):
        self.root.get_by_role("searchbox").fill(words)

    def open(self, row=0):
        """Click a row, given by its key or by its place among those shown."""
        place = self.keys().index(row) if isinstance(row, str) else row
        self.root.locator("tr[data-key]:not([hidden])").nth(place).locator("td").first.click()
        self.root.locator(".case[aria-busy=false]").wait_for()
        return ShownCase(self.root.locator(".case"))


@dataclass
class ReportPage:
    """`page` is Playwright's."""

    page: Any

    @property
    def headline(self):
        return self.page.locator(".headline").text_content()

    @property
    def notices(self):
        return self.page.locator(".notice").all_text_contents()

    def cases(self, name):
        return ShownTable(self.page.locator(f'.cases[id="{name}"]'))

    def grid(self, caption):
        return ShownTable(self.page.locator(".grid").filter(has=self.page.locator("summary", has_text=caption)))

    def case(self, title=""):
        """One that is always shown, scrolled into view."""
        root = self.page.locator(".case[data-case]", has_text=title).first
        root.scroll_into_view_if_needed()
        root.and_(self.page.locator("[aria-busy=false]")).wait_for()
        return ShownCase(root)

    def printed(self):
        """The pages on A4, as PDFium's."""
        pdfium = pytest.importorskip("pypdfium2", reason="needs the group `full`")
        return list(pdfium.PdfDocument(self.page.pdf(prefer_css_page_size=True)))

    def printed_text(self):
        """What lies within the paper's edges."""
        return "\n".join(page.get_textpage().get_text_bounded() for page in self.printed())


class Window:
    """A window with no network. Pages take turns in it, since a new one costs as much as opening a report."""

    def __init__(self, browser, screen, faults):
        """Errors, and whatever a page asks of a network, are added to `faults`."""
        self.screen, self.faults = screen, faults
        # Far from UTC, so that a time shown in the reader's zone fails.
        self.page = page = browser.new_page(offline=True, timezone_id="Asia/Kathmandu", **SCREENS[screen])
        page.set_default_timeout(60_000)
        page.on("console", lambda message: message.type == "error" and faults.append(message.text))
        page.on("pageerror", lambda error: faults.append(error.stack))
        page.on("request", lambda sent: sent.url.startswith(("file:", "data:", "blob:")) or faults.append(sent.url))
        page.add_init_script("if (location.search === '?hurried') window.requestIdleCallback = () => {}")

    def open(self, path, is_hurried=False):
        """The page once all is drawn. For a hurried reader, it draws only what is scrolled to, opened or printed."""
        self.page.goto(Path(path).resolve().as_uri() + "?hurried" * is_hurried)
        busy = "body[aria-busy=true]" if is_hurried else "[aria-busy=true]"
        while self.page.evaluate("busy => !!document.querySelector(busy)", busy) and not self.faults:
            self.page.wait_for_timeout(50)
        assert not self.faults
        return ReportPage(self.page)

    def clear(self):
        self.page.goto("about:blank")
        self.page.emulate_media(media="null")
        self.page.set_viewport_size(SCREENS[self.screen]["viewport"])
