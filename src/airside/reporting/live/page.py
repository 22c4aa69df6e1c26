"""What the live page says, and the page."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime

from airside.reporting.grid import Grid
from airside.reporting.live.plan import Plan
from airside.reporting.templates import render

REFRESH_S = 2
# A page that nobody has rewritten for so long says so by itself.
_STALE_AFTER_S = 20


@dataclass(frozen=True)
class LiveView:
    """The present moment of one pipeline."""

    time: str  # by the data's clock
    headline: str
    has_data: bool = True
    is_alerted: bool = False
    key_figures: Mapping[str, str] = field(default_factory=dict)
    plan: Plan | None = None
    grids: Sequence[Grid] = ()  # a folded one stands below the plan, and one with no rows is left out
    recent: Grid | None = None  # the one thing that still holds on a stale page
    notices: Sequence[str] = ()


def live_page(title: str, view: LiveView, links: Mapping[str, str], now: float, *, is_on: bool) -> str:
    return render(
        "live/page.html",
        title=title,
        view=view,
        links=links,
        is_on=is_on,
        written=f"{datetime.fromtimestamp(now, UTC):%Y-%m-%d %H:%M:%S}",
        written_ms=round(now * 1000),
        refresh_ms=REFRESH_S * 1000,
        stale_ms=_STALE_AFTER_S * 1000,
    )
