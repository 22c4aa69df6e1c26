"""Pictures that an earlier run drew from the same rows. Drawing them is most of the time that a report takes."""

from collections.abc import Callable
from typing import Any

import pandas as pd

from airside.prediction.report.lookup import Lookup
from airside.reporting.viewer import Cases
from airside.reporting.viewer.kept import with_pictures
from airside.storage.memo import Step


def kept_png(step: Step, key: Any, draw: Callable[[], bytes]) -> bytes:
    kept = step.recall(key) or step.keep(key, {"picture": pd.DataFrame({"png": [draw()]})})
    return bytes(kept["picture"]["png"].item())


def with_kept_pictures(step: Step, cases: Cases, lookup: Lookup, tables: list[str], columns: list[str]) -> Cases:
    """A row's picture depends on these of its columns, and on its flight's rows in these tables."""
    rows = cases.rows.head(cases.most_drawn)
    sources = [lookup.key(tables, flight_id) for flight_id in rows["flight_id"]]
    if not all(sources):
        return cases
    keys = dict(zip(rows.index, zip(rows[columns].to_numpy().tolist(), sources, strict=True), strict=True))
    return with_pictures(step, (cases.name, bool(rows["simulated"].any())), cases, keys)
