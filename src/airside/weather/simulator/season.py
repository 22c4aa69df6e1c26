"""Weeks of flights and radar frames. These settings are the test that the predictor is scored on."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import netCDF4
import numpy as np
import pandas as pd
import pyproj

from airside.arrays import Floats
from airside.flights.geodesy import EARTH_RADIUS_M
from airside.flights.simulator import as_received, fly
from airside.flights.units import MPS_PER_KT
from airside.readers.echo_tops.frames import EchoTops, FileFrames, Lattice
from airside.readers.echo_tops.netcdf import STANDARD_NAME
from airside.weather.simulator.cells import BORN_S, alive, draw_cells, tops_at
from airside.weather.simulator.pilot import draw_habits, steer
from airside.weather.simulator.routes import CENTRE, PLANE, Route, real_routes

FLIGHTS = 3000
_ROUTES = 60
_START_S = pd.Timestamp("2030-06-01", tz="UTC").timestamp()
_FLIGHT_EVERY_S = 600.0
_LONGEST_FLIGHT_S = 2700
_POINT_EVERY_S = 5
_FRAME_EVERY_S = 300.0
# A mosaic shows the sky as it was some minutes before it is issued, in whole thousands of feet.
_RADAR_LAG_S, _RADAR_STEP_FT = 120.0, 1000
_CELL_M = 4000.0
_Y_M, _X_M = (np.arange(-reach_m, reach_m + 1, _CELL_M) for reach_m in (260_000.0, 320_000.0))
_STORMS_WITHIN_M = (150_000.0, 100_000.0)


def simulate_storms(flights: int = FLIGHTS, seed: int = 0) -> tuple[pd.DataFrame, EchoTops]:
    """The points that a receiver would record, and the radar's frames, which are drawn when asked for."""
    route_rng, cell_rng, flight_rng = np.random.default_rng(seed).spawn(3)
    routes, span_s = real_routes(_ROUTES, route_rng), flights * _FLIGHT_EVERY_S
    cells = draw_cells(span_s, _STORMS_WITHIN_M, cell_rng)
    cells[:, BORN_S] += _START_S
    starts_s = _START_S + np.sort(flight_rng.integers(0, int(span_s), flights))
    plane = pyproj.Proj(PLANE)
    points = [
        _flight(number, routes[flight_rng.integers(_ROUTES)], start_s, cells, plane, flight_rng)
        for number, start_s in enumerate(starts_s)
    ]
    issued_s = _START_S + np.arange(0, span_s + _LONGEST_FLIGHT_S, _FRAME_EVERY_S)

    def read(numbers: Sequence[int]) -> Iterator[Floats]:
        for seconds in issued_s[list(numbers)]:
            yield (tops_at(cells, seconds - _RADAR_LAG_S, _X_M, _Y_M) / _RADAR_STEP_FT).round() * _RADAR_STEP_FT

    lattice = Lattice(PLANE, (_Y_M[0], _X_M[0]), (_CELL_M, _CELL_M), (len(_Y_M), len(_X_M)))
    frames = FileFrames(Path("simulated"), lattice, issued_s, read, "The echo tops are simulated.")
    return pd.concat(points, ignore_index=True), EchoTops([frames])


def write_storms(folder: Path, flights: int = FLIGHTS, seed: int = 0) -> None:
    """flights.parquet in traffic's layout, and echo_tops.nc as CF netCDF."""
    points, tops = simulate_storms(flights, seed)
    points.to_parquet(folder / "flights.parquet", index=False)
    with netCDF4.Dataset(folder / "echo_tops.nc", "w") as file:
        file.setncatts({"Conventions": "CF-1.8", "title": "Simulated echo tops", "source": "Airside's storm simulator"})
        for name, values, attributes in (
            ("time", tops.issued_s, {"standard_name": "time", "units": "seconds since 1970-01-01"}),
            ("y", _Y_M, {"standard_name": "projection_y_coordinate", "units": "m"}),
            ("x", _X_M, {"standard_name": "projection_x_coordinate", "units": "m"}),
        ):
            file.createDimension(name, len(values))
            file.createVariable(name, "f8", name).setncatts(attributes)
            file[name][:] = values
        file.createVariable("crs", "i4").setncatts(pyproj.CRS(PLANE).to_cf())
        variable = file.createVariable(
            "echo_top", "i1", ("time", "y", "x"), zlib=True, complevel=1, chunksizes=(1, *tops.shape[1:]), fill_value=-1
        )
        variable.setncatts({"standard_name": STANDARD_NAME, "units": "kft", "grid_mapping": "crs"})
        variable[:] = np.stack([(frame / 1000).astype(np.int8) for frame in tops.frames(range(tops.shape[0]))])


def _flight(
    number: int, route: Route, start_s: float, cells: Floats, plane: pyproj.Proj, rng: np.random.Generator
) -> pd.DataFrame:
    elapsed_s = np.arange(_LONGEST_FLIGHT_S, dtype=float)
    altitude_ft = np.interp(elapsed_s, route.elapsed_s, route.altitude_ft) + 2000 * rng.integers(-1, 2)
    speed_kt = route.speed_kt * rng.normal(1, 0.03)
    waypoints_m = route.waypoints_m + rng.normal(0, 300, route.waypoints_m.shape)
    storms = alive(cells, start_s, start_s + _LONGEST_FLIGHT_S)
    bearing, x_m = steer(waypoints_m, storms, start_s, speed_kt * MPS_PER_KT, altitude_ft, draw_habits(rng))
    # East of its centre, the plane's north is turned from true north.
    heading = bearing + np.degrees(x_m / EARTH_RADIUS_M * np.tan(np.radians(CENTRE[0])))
    gusts_kt = np.interp(elapsed_s, elapsed_s[::300], rng.normal(0, 3, len(elapsed_s[::300])))
    longitude, latitude = plane(waypoints_m[0, 0], waypoints_m[0, 1], inverse=True)
    flown = fly(latitude, longitude, heading, speed_kt + gusts_kt[: len(heading)], altitude_ft[: len(heading)])
    labels = {"flight_id": f"simulated_{number:04d}", "icao24": f"{0xF00000 + number:06x}", "callsign": f"SIM{number}"}
    return as_received(flown, start_s, _POINT_EVERY_S, rng, **labels)
