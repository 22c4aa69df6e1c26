"""A view from above, north up, as the shapes of an SVG. Places are in metres east and north of any origin."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Self

import numpy as np

from airside.arrays import Floats

WIDTH, HEIGHT = 960, 600
_M_PER_NM = 1852.0
_MARGIN = 1.08
_SCALES_NM = (0.1, 0.2, 0.5, 1, 2, 5, 10, 20, 50, 100, 200, 500, 1000, 2000)
_LETTER_WIDTH, _LINE_HEIGHT = 7, 14


@dataclass
class Plan:
    middle_m: Floats
    m_per_dot: float
    caption: str = ""
    shapes: list[dict[str, str | float]] = field(default_factory=list)
    labels: list[dict[str, str | float]] = field(default_factory=list)
    legend: dict[str, str] = field(default_factory=dict)
    _taken: list[tuple[float, float, float]] = field(default_factory=list)

    @classmethod
    def around(cls, places_m: Floats, least_m: float) -> Self:
        """The scale and the middle move in steps, so that the picture keeps still between refreshes."""
        low, high = places_m.min(axis=0), places_m.max(axis=0)
        needed = max(*(_MARGIN * (high - low) / (WIDTH, HEIGHT)), least_m / HEIGHT)
        m_per_dot = 2 ** (np.ceil(4 * np.log2(needed)) / 4)
        step_m = m_per_dot * HEIGHT * (_MARGIN - 1) / 2
        return cls(np.round((low + high) / 2 / step_m) * step_m, m_per_dot)

    def shows(self, places_m: Floats) -> np.ndarray:
        return (np.abs(places_m - self.middle_m) < self.m_per_dot * np.array([WIDTH, HEIGHT]) / 2).all(axis=-1)

    def lines(self, lines_m: Iterable[Floats], colour: str, width: float = 1, name: str = "") -> None:
        self._add("".join(map(self._path, lines_m)), name, colour, stroke=colour, width=width, fill="none")

    def areas(self, outlines_m: Iterable[Floats], colour: str, name: str = "") -> None:
        path = "".join(self._path(outline) + "z" for outline in outlines_m)
        self._add(path, name, colour, stroke=colour, width=0.5, fill=colour)

    def dots(self, places_m: Floats, colour: str, size: float, name: str = "") -> None:
        path = "".join(f"M{x:.1f} {y:.1f}h0" for x, y in self._on_page(places_m) if np.isfinite(x + y))
        self._add(path, name, colour, stroke=colour, width=size, fill="none")

    def label(self, place_m: Floats, text: str, colour: str) -> None:
        """Beside the place, or left out where earlier labels leave no room."""
        (x, y), width = self._on_page(place_m), _LETTER_WIDTH * len(text)
        for left, base in ((x + 7, y - 5), (x - 7 - width, y + 14), (x + 7, y + 14), (x - 7 - width, y - 5)):
            is_inside = 0 <= left <= WIDTH - width and _LINE_HEIGHT <= base <= HEIGHT
            clashes = (abs(base - at) < _LINE_HEIGHT and left < b and a < left + width for a, b, at in self._taken)
            if is_inside and not any(clashes):
                self._taken.append((left, left + width, base))
                self.labels.append({"x": round(left), "y": round(base), "text": text, "colour": colour})
                return

    @property
    def scale(self) -> tuple[str, int]:
        """The words and the length of its bar."""
        fitting = [each for each in _SCALES_NM if each * _M_PER_NM / self.m_per_dot < WIDTH / 5] or _SCALES_NM[:1]
        return f"{fitting[-1]:g} NM", round(fitting[-1] * _M_PER_NM / self.m_per_dot)

    def _add(self, path: str, name: str, colour: str, **style: str | float) -> None:
        if path:
            self.shapes.append({"path": path, **style})
            self.legend |= {name: colour} if name else {}

    def _on_page(self, places_m: Floats) -> Floats:
        return (places_m - self.middle_m) / self.m_per_dot * (1, -1) + (WIDTH / 2, HEIGHT / 2)

    def _path(self, line_m: Floats) -> str:
        corners = [f"{x:.1f} {y:.1f}" for x, y in self._on_page(line_m).tolist() if x == x and y == y]
        return "M" + " ".join(corners) if corners else ""
