"""A report: one self-contained page, its figures, its metrics and the record of its run."""

import json
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, Self

import pandas as pd
from pydantic import ConfigDict, InstanceOf, TypeAdapter, with_config

from airside.reporting.grid import Grid as Grid
from airside.reporting.style import Picture
from airside.reporting.templates import render as render
from airside.reporting.viewer.cases import Case, Cases
from airside.reporting.viewer.packing import packed_to_fit


@dataclass(frozen=True)
class Section:
    title: str
    # A list is set as bullets. A saved Chapter holds no cases.
    parts: Sequence[str | list[str] | Picture | Grid | InstanceOf[Case] | InstanceOf[Cases]]
    simulated: bool = False


@with_config(ConfigDict(ser_json_bytes="base64", val_json_bytes="base64"))
@dataclass(frozen=True)
class Chapter:
    """Sections that one node writes and another sets in a page, such as a paper's part of the validation."""

    sections: Sequence[Section]
    metrics: dict[str, Any]

    def save(self, folder: Path) -> None:
        (folder / "chapter.json").write_bytes(
            TypeAdapter(Chapter).dump_json(Chapter(self.sections, _plain(self.metrics)))
        )

    @classmethod
    def load(cls, folder: Path) -> Self:
        return TypeAdapter(cls).validate_json((folder / "chapter.json").read_bytes())


@dataclass(frozen=True)
class Report:
    """As `report`, the answer. As `validation`, the held-out scores, the baselines and the paper."""

    title: str
    headline: str
    basis: str
    simulated: bool
    key_figures: dict[str, str]
    sections: Sequence[Section]
    metrics: dict[str, Any]
    record: dict[str, Any] = field(default_factory=dict)
    is_mixed: bool = False  # of real and simulated data
    page: Literal["report", "validation"] = "report"
    # The few figures by which runs are compared, under labels that carry their units. None is unknown.
    headline_metrics: dict[str, float | None] = field(default_factory=dict)
    notices: Sequence[str] = ()  # short warnings, and what the answer covers
    # What each file under 07_model_output holds, by its path there, such as holding/holdings.csv.
    tables: Mapping[str, str] = field(default_factory=dict)

    @property
    def all_notices(self) -> list[str]:
        """With what the run left out. They stand under the headline, and in the last lines of the log."""
        return list(dict.fromkeys(filter(None, [*self.notices, *self.record.get("notices", [])])))

    @property
    def parts(self) -> list[Any]:
        return [part for section in self.sections for part in section.parts]

    @property
    def pictures(self) -> list[Picture]:
        printed = [part.on_paper if isinstance(part, Case) else part for part in self.parts]
        return [part for part in printed if isinstance(part, Picture) and part.png]

    @property
    def badge(self) -> str:
        return "Real and simulated data" if self.is_mixed else "Simulated data" if self.simulated else "Real data"

    def html(self) -> str:
        shown = [part for part in self.parts if isinstance(part, Case)]
        tables = [part for part in self.parts if isinstance(part, Cases) and len(part.rows)]
        packed = dict(zip(map(id, tables), packed_to_fit(tables, shown, self.pictures), strict=True))
        return render(
            "page.html",
            report=self,
            packed=lambda cases: packed[id(cases)],
            has_cases=bool(shown or tables),
            out=str(self.record.get("parameters", {}).get("out", "data")),
        )

    def save(self, folder: Path) -> None:
        (folder / f"{self.page}.html").write_text(self.html(), encoding="utf-8")
        pictures = self.pictures
        for picture in pictures:
            (folder / f"{picture.name}.png").write_bytes(picture.png)
        # Whoever quotes the headline alone must learn what it leaves out.
        metrics: dict[str, Any] = {"headline": " ".join([self.headline, *self.all_notices]), "finding": self.headline}
        metrics |= {"notices": self.all_notices, "simulated": self.simulated, **self.metrics}
        metrics["badge"] = self.badge
        metrics["headline_metrics"] = self.headline_metrics
        metrics["lead_figure"] = f"{pictures[0].name}.png" if pictures else None
        is_answer = self.page == "report"
        files = {"metrics.json": metrics, "run.json": self.record} if is_answer else {"validation.json": metrics}
        for name, content in files.items():
            (folder / name).write_text(json.dumps(_plain(content), indent=1, ensure_ascii=False), encoding="utf-8")


def _plain(value: Any) -> Any:
    """As strict JSON has it: no NaN, and no NumPy or pandas types."""
    if isinstance(value, dict):
        return {str(key): _plain(each) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(each) for each in value]
    if pd.isna(value) or (isinstance(value, float) and not math.isfinite(value)):
        return None
    if isinstance(value, pd.Timestamp):
        return value.isoformat()
    return value.item() if hasattr(value, "item") else value
