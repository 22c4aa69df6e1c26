"""Keep each pipeline's page on the present, and say in the log when a feed comes and goes."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from airside.reporting.grid import Grid
from airside.reporting.live.page import REFRESH_S, LiveView, live_page
from airside.reporting.words import counted, listed
from airside.runs.status import REPORTS, TABLES
from airside.watching.alerts import Announcer
from airside.watching.desk import Desk
from airside.watching.job import Job
from airside.watching.marking import FIRST_REPORT

logger = logging.getLogger(__name__)

_UNKNOWN = {
    "trajectory": "where aircraft will be",
    "conflict": "conflicts",
    "holding": "holding",
    "turbulence": "wind shear or turbulence",
}
# For each feed: what it brings, and what that tells of.
_WORDS = {"flights": ("positions", "the traffic"), "scans": ("scans", _UNKNOWN["turbulence"])}


class Display:
    def __init__(self, job: Job, announcer: Announcer, drafts: Path) -> None:
        self._job, self._announcer, self._draft = job, announcer, drafts / "report.html"
        self._shown_at = 0.0
        self._has_data: dict[str, bool] = {}

    def say_watching(self) -> None:
        places = [spec for key in self._job.feeds for spec in self._job.specs(key)]
        for name in self._job.pipelines:
            logger.info("Live report: %s", self._page(name))
        logger.info("Watching %s. Ctrl-C stops it.", listed(places))

    def show(self, desks: Sequence[Desk], now: float, *, at_once: bool) -> None:
        if not at_once and 0 <= now - self._shown_at < REFRESH_S:
            return
        self._shown_at = now
        for desk in desks:
            views = {name: self._view(desk, name, now) for name in desk.pipelines}
            for name, view in views.items():
                self._write(desk, name, view, now, is_on=True)
            self._log_change(desk, now, any(view.has_data for view in views.values()))

    def show_stopped(self, desks: Sequence[Desk], now: float) -> None:
        for desk in desks:
            for name in desk.pipelines:
                headline = f"No data: the watch has been stopped, so nothing is known about {_UNKNOWN[name]} now."
                self._write(desk, name, LiveView(desk.data_time, headline, has_data=False), now, is_on=False)

    def _view(self, desk: Desk, name: str, now: float) -> LiveView:
        view = None if desk.is_quiet(now) else desk.view(name)
        return view or LiveView(desk.data_time, _no_data(desk, _UNKNOWN[name], now), has_data=False)

    def _log_change(self, desk: Desk, now: float, has_data: bool) -> None:
        if has_data != self._has_data.get(desk.key) and not desk.has_more:
            self._has_data[desk.key] = has_data
            if has_data:
                logger.info("Data is coming in: %s of %s UTC.", _WORDS[desk.key][0], desk.data_time)
            else:
                logger.warning("%s", _no_data(desk, _WORDS[desk.key][1], now))

    def _write(self, desk: Desk, name: str, view: LiveView, now: float, *, is_on: bool) -> None:
        recent = [
            {"Time (UTC)": alert.time, "Alert": alert.kind.capitalize(), "What was said": alert.text}
            for alert in self._announcer.recent(name)
        ]
        notices = [*view.notices]
        if damaged := [path.name for path in reversed(desk.arrivals.damaged)]:
            notices.append(f"All or part of {counted(len(damaged), 'file')} was left out: {listed(damaged)}.")
        if desk.has_more:
            notices.append("The watch is working through a backlog, so this is not yet the present.")
        view = replace(view, recent=Grid("Recent alerts", recent, 3), notices=notices)
        page = self._page(name)
        files = [path for path in desk.tables.files if path.parent.name == name and path.suffix == ".csv"]
        links = {path.name: f"../../{TABLES}/{name}/{path.name}" for path in files}
        links |= (
            {"The report of the run before the watch": FIRST_REPORT} if page.with_name(FIRST_REPORT).exists() else {}
        )
        self._draft.write_text(live_page(name.capitalize(), view, links, now, is_on=is_on), encoding="utf-8")
        page.parent.mkdir(parents=True, exist_ok=True)
        self._draft.replace(page)

    def _page(self, name: str) -> Path:
        return self._job.out / REPORTS / name / "report.html"


def _no_data(desk: Desk, unknown: str, now: float) -> str:
    brings = _WORDS[desk.key][0]
    if not desk.heard_at:
        why = f"no {brings} have come yet"
    elif desk.is_quiet(now):
        why = f"no new {brings} have come for {_span(now - desk.heard_at)}"
    else:
        why = f"the {brings} that have come are too few to answer from"
    return f"No data: {why}. Nothing is known about {unknown} now."


def _span(seconds: float) -> str:
    for unit, length_s in (("days", 86400), ("hours", 3600), ("minutes", 60)):
        if seconds >= 2 * length_s:
            return f"{seconds // length_s:.0f} {unit}"
    return f"{seconds:.0f} s"
