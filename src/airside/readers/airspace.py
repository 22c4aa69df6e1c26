"""Volumes of airspace with their separation minima, as GeoJSON polygons."""

import json
import re
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import shapely
from shapely.geometry import shape

from airside.errors import AirsideError
from airside.readers.files.content import read_bytes
from airside.readers.sources import as_input

# Each property, with how a misnamed one begins.
_PROPERTIES = {
    "floor_ft": ("floor", "lower"),
    "ceiling_ft": ("ceil", "upper"),
    "minimum_nm": ("min", "radius"),
    "minimum_ft": ("min", "height"),
}
_WORDS_FT = {"SFC": -np.inf, "GND": -np.inf, "UNL": np.inf}
_LARGEST = {"minimum_nm": 30, "minimum_ft": 5000}
_ADVICE = f"An airspace is GeoJSON polygons in longitude and latitude, with the properties {', '.join(_PROPERTIES)}."


def read_airspace(files: Any) -> pd.DataFrame:
    """A row for each polygon: `name`, `geometry`, `floor_ft`, `ceiling_ft`, `minimum_nm` and `minimum_ft`.

    `files` is a path or URL, a list of them, or None. A minimum that a polygon does not give is NaN.
    """
    volumes = [volume for path in as_input("airspace", files).paths for volume in _volumes(path)]
    return pd.DataFrame(volumes, columns=["name", "geometry", *_PROPERTIES]).astype(dict.fromkeys(_PROPERTIES, float))


def _volumes(path: Path) -> list[dict[str, Any]]:
    try:
        content = json.loads(read_bytes(path))
    except ValueError as error:
        raise AirsideError(f"{path} is not JSON ({error}). {_ADVICE}") from None
    features = content.get("features", [content]) if isinstance(content, dict) else content
    if not features or not isinstance(features, list) or not all(isinstance(each, dict) for each in features):
        raise AirsideError(f"{path} has no features. {_ADVICE}")
    volumes = []
    for number, feature in enumerate(features, 1):
        given = {key.strip().lower(): value for key, value in (feature.get("properties") or {}).items()}
        name = str(given.get("name") or f"polygon {number}")
        try:
            volumes.append({"name": name, "geometry": _polygon(feature.get("geometry")), **_limits(given)})
        except ValueError as error:
            raise AirsideError(f"{path}: {name} {error}. {_ADVICE}") from None
    return volumes


def _polygon(geometry: Any) -> shapely.Geometry:
    if not isinstance(geometry, dict) or geometry.get("type") not in {"Polygon", "MultiPolygon"}:
        raise ValueError("is no feature with a polygon")
    try:
        polygon = shapely.make_valid(_across_the_antimeridian(shapely.force_2d(shape(geometry))), method="structure")
    except (KeyError, TypeError, ValueError, shapely.errors.ShapelyError):
        raise ValueError("has coordinates that make no polygon") from None
    west, south, east, north = polygon.bounds
    if not (polygon.area > 0 and max(-west, east) <= 360 and max(-south, north) <= 90):
        raise ValueError("covers no area of longitude and latitude")
    return polygon


def _across_the_antimeridian(polygon: shapely.Geometry) -> shapely.Geometry:
    """An edge from 175° to -175° is meant to go the short way, so the polygon runs on past 180°.

    One that ends on the antimeridian itself is left: it was cut there, or goes round the world.
    """
    for ring in shapely.get_rings(shapely.get_parts(polygon)):
        longitude = shapely.get_coordinates(ring)[:, 0]
        is_cut = np.abs(longitude) == 180
        if ((np.abs(np.diff(longitude)) > 270) & ~is_cut[1:] & ~is_cut[:-1]).any():
            return shapely.transform(polygon, lambda corners: np.c_[corners[:, 0] % 360, corners[:, 1]])
    return polygon


def _limits(given: dict[str, Any]) -> dict[str, float]:
    for name, beginnings in _PROPERTIES.items():
        misnamed = [key for key in given if key.startswith(beginnings) and key not in _PROPERTIES]
        if misnamed and name not in given:
            raise ValueError(f"has '{misnamed[0]}' and no {name}")
    floor_ft, ceiling_ft, minimum_nm, minimum_ft = (_number(name, given.get(name)) for name in _PROPERTIES)
    minima = {"minimum_nm": minimum_nm, "minimum_ft": minimum_ft}
    if np.isnan(minimum_nm) and np.isnan(minimum_ft):
        raise ValueError("gives no minimum")
    for name, value in minima.items():
        if value <= 0 or value > _LARGEST[name]:
            raise ValueError(f"has a {name} of {value:g}, which must be above 0 and at most {_LARGEST[name]}")
    if floor_ft >= ceiling_ft:
        raise ValueError("has its floor at or above its ceiling")
    # On a day of high pressure, an aircraft near the ground reads below 0 ft.
    floor_ft = floor_ft if floor_ft > 0 else -np.inf
    return {"floor_ft": floor_ft, "ceiling_ft": np.inf if np.isnan(ceiling_ft) else ceiling_ft, **minima}


def _number(name: str, value: Any) -> float:
    """Charts write heights as FL195, SFC or UNL, and a GIS may save any number as text."""
    text = "" if value is None else str(value).strip().upper()
    if not text:
        return np.nan
    if name.endswith("_ft") and text in _WORDS_FT:
        return _WORDS_FT[text]
    if name.endswith("_ft") and (level := re.fullmatch(r"FL ?(\d+)", text)):
        return 100.0 * int(level[1])
    if not re.fullmatch(r"-?(\d+|\d{1,3}(,\d{3})+)(\.\d*)?", text):
        raise ValueError(f"has a {name} of {value!r}, which is no number")
    return float(text.replace(",", ""))
