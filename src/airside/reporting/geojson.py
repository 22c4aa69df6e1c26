"""Tables with a `geometry` column of shapes, as the GeoJSON of RFC 7946. Shapes have longitude first."""

import json
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np
import pandas as pd
import shapely
from shapely.affinity import translate

from airside.arrays import Floats, wrap_deg

_DECIMALS = 6  # about 0.1 m


def lines(points: pd.DataFrame, by: Sequence[str]) -> pd.DataFrame:
    """A row for each value of the columns `by`, whose `geometry` joins its `latitude` and `longitude` in order."""
    points = points.dropna(subset=["latitude", "longitude"])
    line = points.groupby(list(by), sort=False, observed=True, dropna=False).ngroup().to_numpy()
    order = np.argsort(line, kind="stable")
    is_long = np.bincount(line)[line[order]] > 1
    shapes = np.full(line.max(initial=-1) + 1, None)
    if is_long.any():
        places = points[["longitude", "latitude"]].to_numpy(float)[order]
        shapely.linestrings(places[is_long], indices=line[order][is_long], out=shapes)
    return points[list(by)].drop_duplicates().assign(geometry=shapes).reset_index(drop=True)


def write_geojson(chunks: Iterable[pd.DataFrame], path: Path) -> None:
    """A feature for each row, with the other columns as its properties. Times are ISO 8601, and the unknown is null."""
    with path.open("w", encoding="utf-8") as file:
        file.write('{"type":"FeatureCollection","features":[')
        separator = "\n"
        for chunk in filter(len, chunks):
            properties = chunk.drop(columns="geometry").to_json(orient="records", lines=True, date_format="iso")
            shapes = shapely.to_geojson(_standard(chunk["geometry"].where(chunk["geometry"].notna(), None).to_numpy()))
            for shape, its in zip(shapes, properties.splitlines(), strict=True):
                file.write(f'{separator}{{"type":"Feature","geometry":{shape or "null"},"properties":{its}}}')
                separator = ",\n"
        file.write("\n]}\n")


def read_geojson(path: Path) -> pd.DataFrame:
    features = json.loads(path.read_bytes())["features"]
    shapes = [feature["geometry"] and shapely.geometry.shape(feature["geometry"]) for feature in features]
    return pd.DataFrame([feature["properties"] for feature in features]).assign(geometry=shapes)


def _standard(shapes: np.ndarray) -> np.ndarray:
    """Cut at the antimeridian, and with outlines anticlockwise. A shape with an unknown position is none."""
    shapes = shapes.copy()
    places, owner = shapely.get_coordinates(shapes, return_index=True)
    shapes[owner[~np.isfinite(places).all(axis=1)]] = None
    west, _, east, _ = shapely.bounds(shapes).T
    for at in np.flatnonzero((east - west > 180) | (east > 180) | (west < -180)):
        shapes[at] = _cut(shapes[at])
    shapes = shapely.transform(shapes, lambda each: each.round(_DECIMALS), include_z=None)
    # QGIS's tools stop at a line with no length, such as the path of an aircraft at rest.
    shapes[(shapely.get_dimensions(shapes) == 1) & (shapely.length(shapes) == 0)] = None
    return shapely.orient_polygons(shapes)


def _cut(shape: shapely.Geometry) -> shapely.Geometry:
    parts = shapely.get_parts(shape)
    if shapely.get_dimensions(shape) == 0:
        return shapely.transform(shape, _wrapped, include_z=None)
    if shapely.get_dimensions(shape) == 1:
        return shapely.MultiLineString([piece for part in parts for piece in _cut_line(np.array(part.coords))])
    halves = [
        translate(shapely.clip_by_rect(shapely.transform(part, _unwrapped), west, -90, west + 360, 90), -180 - west)
        for part in parts
        for west in (-540, -180, 180)
    ]
    return shapely.MultiPolygon([piece for piece in shapely.get_parts(halves) if not piece.is_empty])


def _cut_line(places: Floats) -> list[list[Floats]]:
    """Clipping would also split a line wherever it crosses itself, as a holding does."""
    first, *others = _wrapped(places)
    pieces = [[first]]
    for place in others:
        last = pieces[-1][-1]
        if abs(place[0] - last[0]) > 180:
            edge = np.copysign(180, last[0])
            share = (edge - last[0]) / (place[0] + 2 * edge - last[0])
            crossing = (last + share * (place - last))[1:]
            pieces[-1].append(np.r_[edge, crossing])
            pieces.append([np.r_[-edge, crossing]])
        pieces[-1].append(place)
    return pieces


def _wrapped(places: Floats) -> Floats:
    return np.column_stack([wrap_deg(places[:, 0]), places[:, 1:]])


def _unwrapped(places: Floats) -> Floats:
    return np.column_stack([np.unwrap(places[:, 0], period=360), places[:, 1:]])
