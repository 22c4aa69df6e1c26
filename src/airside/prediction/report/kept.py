"""Pictures that an earlier run drew from the same rows. Drawing them is most of the time that a report takes."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import pandas as pd

from airside.prediction.report.lookup import Lookup
from airside.reporting.viewer import Cases
from airside.reporting.viewer.packing import packed_case
from airside.storage.memo import Step, gathered


def kept_png(step: Step, key: Any, draw: Callable[[], bytes]) -> bytes:
    kept = step.recall(key) or step.keep(key, {"picture": pd.DataFrame({"png": [draw()]})})
    return bytes(kept["picture"]["png"].item())


def with_kept_pictures(step: Step, cases: Cases, lookup: Lookup, tables: list[str], columns: list[str]) -> Cases:
    """A row's picture depends on these of its columns, and on its flight's rows in these tables."""
    rows = cases.rows.head(cases.most_drawn)
    sources = [lookup.key(tables, flight_id) for flight_id in rows["flight_id"]]
    # A case that is drawn alone is drawn at greater length, so at least two are drawn.
    if len(rows) < 2 or not all(sources):
        return cases
    keys = dict(zip(rows.index, zip(rows[columns].to_numpy().tolist(), sources, strict=True), strict=True))
    kept: dict[Any, Any] = {index: step.recall(key) for index, key in keys.items()}
    if new := [index for index in keys if not kept[index]]:
        for index, case in cases.draw(rows.loc[new if len(new) > 1 else rows.index[:2].union(new)]):
            kept[index] = step.keep(keys[index], {"picture": pd.DataFrame({"packed": [packed_case(case)]})})
    return replace(cases, packed=dict(zip(kept, gathered(list(kept.values()), "picture")["packed"], strict=True)))
