"""The page that links the reports and compares their runs, and the notice on a report that is out of date."""

import html
import json
import re
from collections.abc import Callable, Iterable, Mapping, Sequence

import pandas as pd

from airside.reporting.grid import MOST_ROWS, Grid
from airside.reporting.history import HISTORY, PastRun, past_runs
from airside.reporting.templates import render
from airside.reporting.viewer import Case, Chart, Line
from airside.reporting.words import counted, number

_NOTICE = re.compile(r"<!--notice-->.*?<!--/notice-->", re.DOTALL)
_HEADROOM = 1.1


def index_page(names: Iterable[str], read: Callable[[str], bytes | None], outdated: Mapping[str, str]) -> str:
    """`read` gives a file such as holding/run.json, if it is there. `outdated` says why a report no longer stands."""
    history = past_runs(read(HISTORY))
    reports = [
        {"name": name, "outdated": outdated.get(name, ""), "run": json.loads(record)}
        | {"has_validation": bool(read(f"{name}/validation.json"))}
        | json.loads(metrics)
        | {"comparisons": _comparisons([run for run in history if run.pipeline == name])}
        for name in names
        if (metrics := read(f"{name}/metrics.json")) and (record := read(f"{name}/run.json"))
    ]
    return render("index.html", reports=reports)


def with_notice(page: str, why_outdated: str) -> str:
    notice = f'<p class="outdated">Out of date: {html.escape(why_outdated)}. Run the pipeline again.</p>'
    return _NOTICE.sub(lambda _: f"<!--notice-->{notice if why_outdated else ''}<!--/notice-->", page, count=1)


def _comparisons(runs: Sequence[PastRun]) -> list[tuple[Case, Grid]]:
    """Charts and a table for each kind of data that has been run more than once, so real and simulated stay apart."""
    by_badge = {badge: [run for run in runs if run.badge == badge] for badge in dict.fromkeys(r.badge for r in runs)}
    return [(_charts(alike), _table(alike)) for alike in by_badge.values() if len(alike) > 1]


def _metric_names(runs: Sequence[PastRun]) -> list[str]:
    return list(dict.fromkeys(name for run in reversed(runs) for name in run.headline_metrics))


def _charts(runs: Sequence[PastRun]) -> Case:
    times = pd.to_datetime([run.finished_at for run in runs], utc=True)
    figures = pd.DataFrame([run.headline_metrics for run in runs], columns=_metric_names(runs), dtype=float)
    charts = [_chart(str(name), times, values) for name, values in figures.dropna(axis="columns", how="all").items()]
    return Case(f"{runs[0].pipeline.capitalize()}: {counted(len(runs), 'run')} on {runs[0].badge.lower()}", charts)


def _chart(name: str, times: pd.DatetimeIndex, values: pd.Series) -> Chart:
    """Its axis takes in zero, so that a small change looks small."""
    low, high = min(values.min(), 0), max(values.max(), 0)
    y_range = (_HEADROOM * low, _HEADROOM * high) if low < high else (0, 1)
    line = Line("", times, values, marker_size=7)
    return Chart("", [line], x_title="End of the run (UTC)", title=name, y_range=y_range)


def _table(runs: Sequence[PastRun]) -> Grid:
    listed = runs[-MOST_ROWS:]
    rows = [
        {"End of the run (UTC)": f"{run.finished_at:%Y-%m-%d %H:%M:%S}", "Run": f"{run.mode}; {run.environment}"}
        | {"Headline": run.headline}
        | {name: _figure(run.headline_metrics.get(name)) for name in _metric_names(listed)}
        for run in reversed(listed)
    ]
    return Grid(f"The last {len(listed):,} of {counted(len(runs), 'run')}", rows, text_columns=3)


def _figure(value: float | None) -> str:
    """To three significant digits, but whole numbers in full."""
    return number(value, ",.0f" if value and abs(value) >= 100 else ".3g")
