"""Pictures of cases that an earlier run drew from the same rows. Drawing them is most of a report's time."""

from collections.abc import Hashable, Mapping
from dataclasses import replace
from typing import Any

import pandas as pd

from airside.reporting.viewer.cases import Cases
from airside.reporting.viewer.packing import packed_case
from airside.storage.fingerprints import fingerprint
from airside.storage.memo import Step


def with_pictures(step: Step, album: Any, cases: Cases, sources: Mapping[Hashable, Any]) -> Cases:
    """`sources` has, for each row that the page draws, all that its picture shows. `album` names these rows."""
    # A case that is drawn alone may be drawn at greater length, so at least two are drawn.
    if len(sources) < 2:
        return cases
    keys = {index: fingerprint(source) for index, source in sources.items()}
    earlier = step.recall(album)
    packed = dict(earlier["pictures"].to_numpy()) if earlier else {}
    new = [index for index, key in keys.items() if key not in packed]
    if new:
        drawn = cases.draw(cases.rows.loc[new if len(new) > 1 else list(dict.fromkeys([*new, *keys]))[:2]])
        packed |= {keys[index]: packed_case(case) for index, case in drawn}
    pictures = {key: packed.get(key, "") for key in keys.values()}
    if new or len(pictures) < len(packed):
        step.keep(album, {"pictures": pd.DataFrame(list(pictures.items()), columns=["key", "packed"])})
    return replace(cases, packed={index: pictures[key] for index, key in keys.items()})
