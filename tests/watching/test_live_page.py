"""The live page, in a browser."""

import time

import pytest

from airside.reporting.live.page import LiveView, live_page


@pytest.mark.parametrize(("age_s", "is_stale"), [(-600, False), (60, True)])
def test_a_page_that_nobody_renews_withdraws_its_all_clear(open_page, tmp_path, age_s, is_stale):
    view = LiveView("2024-06-23 12:00:00", "No conflict is foreseen for <b>AFR1</b>.")
    page = live_page("Conflict", view, {}, time.time() - age_s, is_on=True)
    (tmp_path / "report.html").write_text(page, encoding="utf-8")

    shown = open_page(tmp_path / "report.html").page.inner_text("body")
    assert ("No data" in shown, view.headline in shown) == (is_stale, not is_stale)
