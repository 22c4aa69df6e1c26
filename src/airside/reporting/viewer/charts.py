"""A chart and its layers. `x` is times, numbers or names. An empty value breaks a line."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from numpy.typing import ArrayLike

from airside.reporting.style import BLUE, MUTED, ORANGE
from airside.reporting.viewer.maps import Dash, Layer


@dataclass(frozen=True)
class Line(Layer):
    x: ArrayLike
    y: ArrayLike
    colour: str = BLUE
    dash: Dash = "solid"
    width: float = 2.0  # 0 for markers alone
    marker_size: float = 0.0
    is_stepped: bool = False  # each value holds until the next


@dataclass(frozen=True)
class Band(Layer):
    """The shade between two lines, such as an interval."""

    x: ArrayLike
    low: ArrayLike
    high: ArrayLike
    colour: str = BLUE


@dataclass(frozen=True)
class Bars(Layer):
    """Those of one chart are stacked."""

    x: ArrayLike
    y: ArrayLike
    colour: str = BLUE


@dataclass(frozen=True)
class Span(Layer):
    """A shaded stretch of x. With no `stop`, an upright line."""

    start: Any
    stop: Any = None
    colour: str = ORANGE


@dataclass(frozen=True)
class Level(Layer):
    """A line across the chart, such as a minimum."""

    y: float
    colour: str = MUTED


@dataclass(frozen=True)
class Chart:
    """A chart over time shows where its case's slider stands."""

    y_title: str
    layers: Sequence[Layer]
    x_title: str = "Time (UTC)"
    y_range: tuple[float, float] | None = None
    title: str = ""
    is_tall: bool = False  # like a map, as for a profile or a scatter
