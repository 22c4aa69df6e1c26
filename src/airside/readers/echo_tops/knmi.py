"""KNMI's own HDF5 layout, which the netCDF library can open."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

import netCDF4
import numpy as np
import pandas as pd

from airside.arrays import Floats
from airside.readers.echo_tops.frames import FileFrames, Lattice, NotEchoTops
from airside.readers.spelling.netcdf_units import open_netcdf
from airside.readers.spelling.units import size

_NOTE = "Echo tops were read as KNMI HDF5. 'Missing' is no echo, as KNMI uses it; outside the image is no coverage."


def is_knmi(file: netCDF4.Dataset) -> bool:
    return {"geographic", "image1", "overview"} <= set(file.groups)


def read_knmi(path: Path, file: netCDF4.Dataset) -> FileFrames:
    image, place, calibration = file["image1"], file["geographic"], file["image1/calibration"]
    if image.image_geo_parameter != "HEIGHT_[KM]":
        raise NotEchoTops(f"a KNMI image of {image.image_geo_parameter}, not of heights")
    gain, offset = calibration.calibration_formulas.replace(" ", "").removeprefix("GEO=").split("*PV")
    feet_of_byte = (float(gain) * np.arange(256) + float(offset.removeprefix("+"))).clip(0) * 1000 / size("ft", "m")
    feet_of_byte[int(calibration.calibration_missing_data)] = 0
    feet_of_byte[int(calibration.calibration_out_of_image)] = np.nan

    def read(numbers: Sequence[int]) -> Iterator[Floats]:
        with open_netcdf(path) as opened:
            opened.set_auto_mask(False)
            yield from [feet_of_byte[opened["image1/image_data"][:]]] * len(numbers)

    # The Earth's axes are given in kilometres, which PROJ takes for another planet.
    crs = re.sub(
        r"\+([ab])=(\d{4}\.\d+)",
        lambda axis: f"+{axis[1]}={float(axis[2]) * 1000}",
        place["map_projection"].projection_proj4_params,
    )
    step = (1000 * float(place.geo_pixel_size_y), 1000 * float(place.geo_pixel_size_x))
    first = ((float(place.geo_row_offset) + 0.5) * step[0], (float(place.geo_column_offset) + 0.5) * step[1])
    issued = pd.to_datetime(file["overview"].product_datetime_end, format="%d-%b-%Y;%H:%M:%S.%f", utc=True)
    lattice = Lattice(crs, first, step, image["image_data"].shape)
    return FileFrames(path, lattice, np.array([issued.timestamp()]), read, _NOTE)
