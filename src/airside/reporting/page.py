"""A report: one self-contained page, its figures, its metrics and the record of its run."""

import base64
import json
import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, Self

import jinja2
import pandas as pd
from pydantic import ConfigDict, TypeAdapter, with_config

from airside.reporting.style import Picture

_MOST_ROWS = 200


@dataclass(frozen=True)
class Grid:
    """A table whose cells are already text. Its first `text_columns` are set left, and the rest right."""

    caption: str
    rows: Sequence[dict[str, str]]
    text_columns: int = 1
    is_folded: bool = False


@dataclass(frozen=True)
class Section:
    title: str
    parts: Sequence[str | list[str] | Picture | Grid]  # a list is set as bullets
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

    @property
    def notices(self) -> list[str]:
        """What the run left out. It stands at the top of the page, and in the last lines of the log."""
        return self.record.get("notices", [])

    @property
    def badge(self) -> str:
        return "Real and simulated data" if self.is_mixed else "Simulated data" if self.simulated else "Real data"

    def html(self) -> str:
        return render("page.html", report=self, most_rows=_MOST_ROWS)

    def save(self, folder: Path) -> None:
        (folder / f"{self.page}.html").write_text(self.html(), encoding="utf-8")
        pictures = [part for section in self.sections for part in section.parts if isinstance(part, Picture)]
        for picture in pictures:
            (folder / f"{picture.name}.png").write_bytes(picture.png)
        # Whoever quotes the headline alone must learn what it leaves out.
        metrics: dict[str, Any] = {"headline": " ".join([self.headline, *self.notices]), "finding": self.headline}
        metrics |= {"notices": self.notices, "simulated": self.simulated, **self.metrics}
        metrics["badge"] = self.badge
        metrics["headline_metrics"] = self.headline_metrics
        metrics["lead_figure"] = f"{pictures[0].name}.png" if pictures else None
        is_answer = self.page == "report"
        files = {"metrics.json": metrics, "run.json": self.record} if is_answer else {"validation.json": metrics}
        for name, content in files.items():
            (folder / name).write_text(json.dumps(_plain(content), indent=1, ensure_ascii=False), encoding="utf-8")


def render(template: str, **values: Any) -> str:
    loader = jinja2.PackageLoader("airside.reporting", ".")
    environment = jinja2.Environment(loader=loader, autoescape=True, undefined=jinja2.StrictUndefined)
    environment.filters["base64"] = lambda content: base64.b64encode(content).decode()
    return environment.get_template(template).render(**values)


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
