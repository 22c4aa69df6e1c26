"""The weather ahead of each aircraft, turned to its track.

A view is the echo tops in feet, as (row ahead, column from left to right). Its first row starts at the aircraft.
A cube is a view set against three layers: below, at and above the aircraft.
"""

import numba
import numpy as np

from airside.arrays import Floats
from airside.flights.geodesy import moved
from airside.readers.echo_tops.frames import EchoTops

CELLS = 32
LAYERS = np.array([-1.0, 0.0, 1.0], np.float32)
# Of each cell's centre, in cells.
AHEAD = np.arange(CELLS) + 0.5
RIGHT = AHEAD - CELLS / 2


def views_ahead(
    tops: EchoTops, seconds: Floats, latitude: Floats, longitude: Floats, track_deg: Floats, cell_m: float
) -> Floats:
    """(aircraft, row, column), from the last frame issued by each time. NaN where nothing is known."""
    views = np.full((len(seconds), CELLS, CELLS), np.nan, np.float32)
    frame = tops.latest(seconds)
    rows = np.flatnonzero(frame >= 0)
    anchors = _anchors(tops, latitude[rows], longitude[rows], track_deg[rows], cell_m)
    # No frame is read for aircraft that look only at what lies off the lattice.
    touches = ((anchors.max(axis=(2, 3)) > -1) & (anchors.min(axis=(2, 3)) < tops.lattice.shape)).all(axis=1)
    order = np.flatnonzero(touches)[np.argsort(frame[rows[touches]], kind="stable")]
    wanted, firsts = np.unique(frame[rows[order]], return_index=True)
    for tops_ft, group in zip(tops.frames(wanted), np.split(order, firsts)[1:], strict=True):
        _sample(tops_ft, anchors[group], rows[group], views)
    return views


def as_cubes(views_ft: Floats, altitude_ft: Floats, layer_ft: float) -> Floats:
    """How many feet the tops reach above each layer, as (aircraft, row, column, layer). Unknown stays NaN."""
    layers_ft = np.maximum(altitude_ft[:, None] + layer_ft * LAYERS, 0).astype(np.float32)
    # With the short axis outermost in memory, NumPy is several times as fast.
    above_ft = views_ft[:, None] - layers_ft[..., None, None]
    return np.moveaxis(np.maximum(above_ft, 0, out=above_ft), 1, -1)


def _anchors(tops: EchoTops, latitude: Floats, longitude: Floats, track_deg: Floats, cell_m: float) -> Floats:
    """Where a view's corners, mid-sides and centre lie on the lattice, as (aircraft, row or column, 3, 3).

    A projection is so smooth over a view that a quadratic through these nine places every cell.
    """
    ahead, right = np.meshgrid(*(cell_m * np.linspace(each[0], each[-1], 3) for each in (AHEAD, RIGHT)), indexing="ij")
    sin, cos = (part(np.radians(track_deg))[:, None, None] for part in (np.sin, np.cos))
    east, north = (ahead * sin + right * cos).ravel(), (ahead * cos - right * sin).ravel()
    cells = tops.lattice.cells_at(*moved(np.repeat(latitude, 9), np.repeat(longitude, 9), east, north))
    return np.moveaxis(cells.reshape(2, -1, 3, 3), 0, 1)


@numba.njit(cache=True, nogil=True, inline="always")
def _quadratic(first: float, middle: float, last: float, at: float) -> float:
    """Through three values at -1, 0 and 1."""
    return middle + at * ((last - first) / 2 + at * ((first + last) / 2 - middle))


@numba.njit(cache=True, nogil=True)
def _sample(tops_ft: Floats, anchors: Floats, into_rows: np.ndarray, views: Floats) -> None:
    """Bilinear, so a cell beside an unknown one is unknown too."""
    line, places = np.empty((2, 3)), np.linspace(-1, 1, CELLS)
    for aircraft in range(len(anchors)):
        nine, view = anchors[aircraft], views[into_rows[aircraft]]
        for row in range(CELLS):
            for axis in range(2):
                for side in range(3):
                    line[axis, side] = _quadratic(
                        nine[axis, 0, side], nine[axis, 1, side], nine[axis, 2, side], places[row]
                    )
            for column in range(CELLS):
                y = _quadratic(line[0, 0], line[0, 1], line[0, 2], places[column])
                x = _quadratic(line[1, 0], line[1, 1], line[1, 2], places[column])
                if 0 <= y < tops_ft.shape[0] - 1 and 0 <= x < tops_ft.shape[1] - 1:
                    i, j = int(y), int(x)
                    near = tops_ft[i, j] + (x - j) * (tops_ft[i, j + 1] - tops_ft[i, j])
                    far = tops_ft[i + 1, j] + (x - j) * (tops_ft[i + 1, j + 1] - tops_ft[i + 1, j])
                    view[row, column] = near + (y - i) * (far - near)
