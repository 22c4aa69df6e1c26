"""A page of its own for the cases that a user asks for by their key."""

import html
import re
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

from airside.errors import AirsideError, nearest
from airside.reporting.templates import render
from airside.reporting.viewer.cases import Cases
from airside.reporting.viewer.packing import PackedCases, packed_to_fit

_LONGEST_NAME, _MOST_COMPARED = 120, 5000


@dataclass(frozen=True, repr=False)
class CasePage:
    packed: PackedCases
    key: str
    out: str
    why_outdated: str = ""

    @classmethod
    def of(cls, cases: Cases, key: str, out: str, why_outdated: str = "") -> Self:
        if not len(cases.rows):
            raise AirsideError(f"The results in {out} have no {cases.noun} to draw.")
        if not len((found := cases.find(key)).rows):
            raise AirsideError(
                f"The results in {out} have no {cases.noun} '{key}'. A key is its {' and '.join(cases.key)}. "
                f"Did you mean '{nearest(key, cases.keys().head(_MOST_COMPARED))}'?"
            )
        (packed,) = packed_to_fit([replace(found, caption="")])
        if not any(packed.pictures):
            raise AirsideError(f"The results in {out} hold too little of the {cases.noun} '{key}' to draw it.")
        return cls(packed, key, out, why_outdated)

    def html(self) -> str:
        return render("viewer/case_page.html", **vars(self))

    def save(self, path: str | Path | None = None) -> Path:
        """By default in the working folder, under a name made of the key."""
        name = re.sub(r"[^A-Za-z0-9_.]+", "-", f"{self.packed.cases.name}-{self.key}")[:_LONGEST_NAME]
        path = Path(path or f"{name}.html").resolve()
        path.write_text(self.html(), encoding="utf-8")
        return path

    def _repr_html_(self) -> str:
        return f'<iframe srcdoc="{html.escape(self.html())}" style="width: 100%; height: 960px; border: 0"></iframe>'
