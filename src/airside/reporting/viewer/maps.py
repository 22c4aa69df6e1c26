"""A map and its layers.

A layer's `points` have `latitude` and `longitude`, or else `east_m` and `north_m` from the map's centre. A row with an
empty position breaks a line. Layers of one name share an entry in the legend, and one with no name has none.
"""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Literal, Self

import numpy as np
import pandas as pd
from pyproj import Geod

from airside.arrays import Floats
from airside.reporting.style import BLUE, INK, MUTED

Dash = Literal["solid", "dash", "dot"]
Position = tuple[float, float]  # latitude and longitude

_WGS84 = Geod(ellps="WGS84")
_MARGIN = 1.1


@dataclass(frozen=True)
class Scale:
    """Fixed classes of colour. A value on an edge is in the class above it, and an empty one is "no data"."""

    title: str
    edges: Sequence[float]  # between the classes, so one fewer than the colours
    colours: Sequence[str]
    labels: Sequence[str] = ()  # one for each colour; the edges are shown if there are none


@dataclass(frozen=True)
class Layer:
    name: str
    _: KW_ONLY
    during: tuple[pd.Timestamp, pd.Timestamp] | None = None  # shown only while the slider is at or between these


@dataclass(frozen=True)
class Track(Layer):
    """A line. Pointing at it shows the `timestamp` and `altitude`, where the points have them."""

    points: pd.DataFrame
    colour: str = BLUE
    dash: Dash = "solid"
    width: float = 2.0
    opacity: float = 1.0
    moves: bool = False  # a marker follows the slider along it, with the label and the altitude
    label: str = ""  # of that marker, in place of the name
    ring_m: float = 0.0  # the radius of a circle that goes with the marker


@dataclass(frozen=True)
class Marks(Layer):
    """Points, each with its `label` if there is such a column. With a scale, their `value` sets their colour."""

    points: pd.DataFrame
    colour: str = INK
    symbol: str = "circle"  # one of Plotly's, such as "x", "square", "circle-open" or "triangle-up"
    size: float = 9.0
    scale: Scale | None = None


@dataclass(frozen=True)
class Area(Layer):
    """A shaded polygon."""

    points: pd.DataFrame
    colour: str = BLUE
    opacity: float = 0.2


@dataclass(frozen=True)
class Circle(Layer):
    radius_m: float
    points: pd.DataFrame | None = None  # the centres; the map's own if there are none
    colour: str = MUTED
    dash: Dash = "dot"


@dataclass(frozen=True)
class Sectors(Layer):
    """Cells around the map's centre: the true `azimuth_deg` of the middle, `width_deg`, `near_m`, `far_m`, `value`."""

    cells: pd.DataFrame
    scale: Scale


@dataclass(frozen=True)
class Map:
    """At one scale in both directions, showing at least `reach_m` to each side. Later layers lie on top."""

    layers: Sequence[Layer]
    centre: Position | None  # None where the place on Earth is unknown, and all points are in metres
    reach_m: float
    unit: Literal["NM", "km", "m"] = "NM"
    title: str = ""
    origin: str = ""  # what the centre is, for the axes, as in "East of EGLL"

    @classmethod
    def around(cls, points: pd.DataFrame, layers: Sequence[Layer], least_reach_m: float = 5000.0) -> Self:
        """The map that just holds these points."""
        places = np.array([points[name].to_numpy(float) for name in ("latitude", "longitude")])
        known = places[:, np.isfinite(places).all(axis=0)]
        first = (known[0, 0], known[1, 0])
        places_m = from_centre_m(known[0], known[1], first)
        east_m, north_m = (places_m.min(axis=1) + places_m.max(axis=1)) / 2
        bearing_deg = np.degrees(np.arctan2(east_m, north_m))
        longitude, latitude, _ = _WGS84.fwd(first[1], first[0], bearing_deg, np.hypot(east_m, north_m))
        reach_m = _MARGIN * np.abs(from_centre_m(known[0], known[1], (latitude, longitude))).max()
        return cls(layers, (latitude, longitude), max(float(reach_m), least_reach_m))


def on_plane_m(points: pd.DataFrame, centre: Position | None) -> Floats:
    """As (east or north, point), with true distances and bearings from the centre."""
    if centre is None or "latitude" not in points:
        return np.array([points[name].to_numpy(float) for name in ("east_m", "north_m")])
    return from_centre_m(points["latitude"].to_numpy(float), points["longitude"].to_numpy(float), centre)


def from_centre_m(latitude: Floats, longitude: Floats, centre: Position) -> Floats:
    origin = np.full((len(latitude), 2), centre, float)
    bearing_deg, _, distance_m = _WGS84.inv(origin[:, 1], origin[:, 0], longitude, latitude)
    return distance_m * np.array([np.sin(np.radians(bearing_deg)), np.cos(np.radians(bearing_deg))])
