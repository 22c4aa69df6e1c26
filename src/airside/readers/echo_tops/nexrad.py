"""NEXRAD Level III Enhanced Echo Tops (product 135), decoded by MetPy and laid on a square lattice."""

import io
import re
from collections.abc import Iterator, Sequence
from datetime import UTC
from pathlib import Path
from typing import Any

import numpy as np

from airside.arrays import Floats
from airside.errors import AirsideError
from airside.readers.echo_tops.frames import FileFrames, Lattice, NotEchoTops
from airside.readers.files.content import read_bytes

_PRODUCT = 135
_GATE_M = 1000.0
_NO_ECHO = 0
_NOTE = (
    "Echo tops were read as NEXRAD Level III, each known from when the product was made. "
    "A top that reaches the highest beam is a lower bound."
)


def is_nexrad(head: bytes) -> bool:
    """By its WMO heading or, with that stripped, by the product's code and the divider after the header."""
    return bool(re.search(rb"SDUS\d\d [A-Z]{4} ", head)) or head[:2] + head[18:20] == bytes([0, _PRODUCT, 255, 255])


def read_nexrad(path: Path) -> FileFrames:
    product = _product(path)
    reach = len(product.sym_block[0][0]["data"][0])

    def read(numbers: Sequence[int]) -> Iterator[Floats]:
        yield from [_on_lattice(*read_gates(path))] * len(numbers)

    crs = f"+proj=aeqd +lat_0={product.lat} +lon_0={product.lon} +ellps=WGS84"
    lattice = Lattice(crs, ((0.5 - reach) * _GATE_M,) * 2, (_GATE_M, _GATE_M), (2 * reach, 2 * reach))
    issued_s = product.metadata["prod_time"].replace(tzinfo=UTC).timestamp()
    return FileFrames(path, lattice, np.array([issued_s]), read, _NOTE)


def read_gates(path: Path) -> tuple[Floats, Floats]:
    """Tops in feet as (radial, gate), and the azimuth at which each radial starts."""
    product = _product(path)
    radials = product.sym_block[0][0]
    codes = np.array(radials["data"], np.uint8)
    # MetPy gives NaN both for no echo and for bad data.
    return np.where(codes == _NO_ECHO, 0, 1000 * product.map_data(codes)[0]), np.array(radials["start_az"])


def _product(path: Path) -> Any:
    try:
        from metpy.io import Level3File
    except ImportError:
        raise AirsideError(f"{path} is NEXRAD Level III, which needs MetPy: run `uv sync --extra radar`.") from None
    product = Level3File(io.BytesIO(read_bytes(path)))
    if product.prod_desc.prod_code != _PRODUCT:
        raise NotEchoTops(f"NEXRAD's {product.product_name}, not its Enhanced Echo Tops (product {_PRODUCT})")
    return product


def _on_lattice(gates_ft: Floats, start_deg: Floats) -> Floats:
    """Each cell takes the gate that holds its centre."""
    reach = gates_ft.shape[1]
    north, east = np.mgrid[-reach:reach, -reach:reach] + 0.5
    order = np.argsort(start_deg % 360)
    radial = order[np.searchsorted(start_deg[order] % 360, np.degrees(np.arctan2(east, north)) % 360, "right") - 1]
    gate = np.hypot(east, north).astype(int)
    return np.where(gate < reach, gates_ft[radial, gate.clip(max=reach - 1)], np.nan)
