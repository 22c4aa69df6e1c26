"""The page that links the reports, and the notice on a report that is out of date."""

import html
import json
import re
from collections.abc import Mapping
from pathlib import Path

from airside.reporting.page import render

_NOTICE = re.compile(r"<!--notice-->.*?<!--/notice-->", re.DOTALL)


def index_page(folders: Mapping[str, Path], outdated: Mapping[str, str]) -> str:
    """`folders` hold each pipeline's report, and `outdated` says why any no longer stands."""
    reports = [
        {"name": name, "outdated": outdated.get(name, "")}
        | json.loads((folder / "metrics.json").read_bytes())
        | {"run": json.loads((folder / "run.json").read_bytes())}
        for name, folder in folders.items()
    ]
    return render("index.html", reports=reports)


def with_notice(page: str, why_outdated: str) -> str:
    notice = f'<p class="outdated">Out of date: {html.escape(why_outdated)}. Run the pipeline again.</p>' * bool(
        why_outdated
    )
    return _NOTICE.sub(lambda _: f"<!--notice-->{notice}<!--/notice-->", page, count=1)
