"""The page that links the reports, and the notice on a report that is out of date."""

import html
import json
import re
from collections.abc import Callable, Iterable, Mapping

from airside.reporting.page import render

_NOTICE = re.compile(r"<!--notice-->.*?<!--/notice-->", re.DOTALL)


def index_page(names: Iterable[str], read: Callable[[str], bytes | None], outdated: Mapping[str, str]) -> str:
    """`read` gives a file such as holding/run.json, if it is there. `outdated` says why a report no longer stands."""
    reports = [
        {"name": name, "outdated": outdated.get(name, ""), "run": json.loads(record)}
        | {"has_validation": bool(read(f"{name}/validation.json"))}
        | json.loads(metrics)
        for name in names
        if (metrics := read(f"{name}/metrics.json")) and (record := read(f"{name}/run.json"))
    ]
    return render("index.html", reports=reports)


def with_notice(page: str, why_outdated: str) -> str:
    notice = f'<p class="outdated">Out of date: {html.escape(why_outdated)}. Run the pipeline again.</p>'
    return _NOTICE.sub(lambda _: f"<!--notice-->{notice if why_outdated else ''}<!--/notice-->", page, count=1)
