import json

import pandas as pd

from airside.reporting.history import HISTORY, past_runs, with_run
from airside.reporting.index import index_page
from tests.browser import HOSTILE

MINUTES, SHARE = "Holding (min)", "Share of arrivals"


def files_after(*runs):
    """What runs of (badge, figures), a day apart, leave in 08_reporting."""
    history = None
    for day, (badge, figures) in enumerate(runs, 1):
        metrics = {"finding": f"{HOSTILE} held.", "notices": [], "badge": badge, "headline_metrics": figures}
        metrics["headline"] = metrics["finding"]
        record = {"finished_at": f"2024-06-{day:02d}T12:00:00+00:00", "mode": "apply", "environment": "base"}
        history = with_run(history, "holding", metrics, record).encode()
    return {HISTORY: history, "holding/metrics.json": json.dumps(metrics), "holding/run.json": json.dumps(record)}


def test_a_line_that_was_damaged_by_hand_loses_no_other_run():
    first, second = files_after(("Real data", {MINUTES: 1}), ("Real data", {MINUTES: 2}))[HISTORY].splitlines()

    runs = past_runs(b"\n".join([first, second[:40], b"\xff", second]))

    assert [run.headline_metrics[MINUTES] for run in runs] == [1, 2]


def test_the_index_draws_real_runs_apart_from_simulated_ones_and_leaves_the_unknown_empty(open_page, tmp_path):
    files = files_after(
        ("Real data", {MINUTES: 1250.0, SHARE: 0.0425}),
        ("Simulated data", {MINUTES: 9000.0, SHARE: 0.5}),
        ("Real data", {MINUTES: None, SHARE: 0.25}),
        ("Real data", {MINUTES: 30.0, SHARE: 0.125}),
    )
    (tmp_path / "index.html").write_text(index_page(["holding"], files.get, {}), encoding="utf-8")

    page = open_page(tmp_path / "index.html")

    case, rows = page.case("3 runs on real data"), page.grid("The last 3 of 3 runs").rows()
    assert [case.traces(panel=panel)[0]["y"] for panel in (0, 1)] == [[1250, None, 30], [0.0425, 0.25, 0.125]]
    assert case.drawn_text().count("0") == 2  # both axes start there
    assert pd.to_datetime(case.traces()[0]["x"]).day.tolist() == [1, 3, 4]
    assert [(row[MINUTES], row[SHARE]) for row in rows] == [("30", "0.125"), ("–", "0.25"), ("1,250", "0.0425")]
    assert rows[0]["Headline"] == f"{HOSTILE} held."
