"""Weeks of flights and radar frames. These settings are the test that the predictor is scored on."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import netCDF4
import numpy as np
import pandas as pd
import pyproj

from airside.arrays import Floats
from airside.flights.frames import as_times
from airside.flights.units import MPS_PER_KT
from airside.readers.echo_tops.frames import EchoTops, FileFrames, Lattice
from airside.readers.echo_tops.netcdf import STANDARD_NAME
from airside.weather.simulator.cells import alive, draw_cells, tops_at
from airside.weather.simulator.pilot import Habits, Plan, draw_habits, steer
from airside.weather.simulator.traffic import PLANE, on_the_globe, planned_traffic

_START_S = pd.Timestamp("2030-06-01", tz="UTC").timestamp()
_FLIGHT_EVERY_S = 600.0
# Storms are rare where a model learns, as in the paper. The last fifth of the season, which is held out, is stormy,
# so that over 100 severe flights are tested.
_QUIET_SHARE = 0.8
_QUIET_SYSTEMS_A_DAY, _STORMY_SYSTEMS_A_DAY = 4.0, 15.0
_FRAME_EVERY_S = 300.0
# A mosaic shows the sky as it was some minutes before it is issued, in whole thousands of feet.
_RADAR_LAG_S, _RADAR_STEP_FT = 120.0, 1000
_CELL_M = 4000.0
_Y_M, _X_M = (np.arange(-reach_m, reach_m + 1, _CELL_M) for reach_m in (260_000.0, 320_000.0))
_STORMS_WITHIN_M = (150_000.0, 100_000.0)


def simulate_storms(flights: int | None = None, seed: int = 0) -> tuple[pd.DataFrame, EchoTops]:
    """The points that a receiver would record, and the radar's frames, which are drawn when asked for.

    The whole season has about 2,500 flights. A smaller number of `flights` makes a shorter one.
    """
    cell_rng, flight_rng = np.random.default_rng(seed).spawn(2)
    planned = planned_traffic()
    if flights is not None:
        planned = planned[planned["number"] < flights]
    count = planned["number"].nunique()
    starts_s = _START_S + np.sort(flight_rng.integers(0, int(count * _FLIGHT_EVERY_S), count))
    stormy_from_s, end_s = starts_s[int(_QUIET_SHARE * count)], starts_s[-1] + planned["elapsed_s"].max()
    quiet = draw_cells(_START_S, stormy_from_s, _QUIET_SYSTEMS_A_DAY, _STORMS_WITHIN_M, cell_rng)
    stormy = draw_cells(stormy_from_s, end_s, _STORMY_SYSTEMS_A_DAY, _STORMS_WITHIN_M, cell_rng)
    cells = np.vstack([quiet, stormy])
    issued_s = np.arange(_START_S, end_s, _FRAME_EVERY_S)

    def read(numbers: Sequence[int]) -> Iterator[Floats]:
        for seconds in issued_s[list(numbers)]:
            yield (tops_at(cells, seconds - _RADAR_LAG_S, _X_M, _Y_M) / _RADAR_STEP_FT).round() * _RADAR_STEP_FT

    lattice = Lattice(PLANE, (_Y_M[0], _X_M[0]), (_CELL_M, _CELL_M), (len(_Y_M), len(_X_M)))
    frames = FileFrames(Path("simulated"), lattice, issued_s, read, "The echo tops are simulated.")
    return _flown(planned, starts_s, cells, flight_rng), EchoTops([frames])


def write_storms(folder: Path, flights: int | None = None, seed: int = 0) -> None:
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


def _flown(planned: pd.DataFrame, starts_s: Floats, cells: Floats, rng: np.random.Generator) -> pd.DataFrame:
    """The planned points, moved by each pilot's detours. They keep the noise and the gaps of the real reports."""
    number, elapsed_s = planned["number"].to_numpy(), planned["elapsed_s"].to_numpy()
    columns = {name: values.to_numpy() for name, values in planned.items()}
    flights = np.split(np.arange(len(planned)), np.flatnonzero(np.diff(number)) + 1)
    flown = [
        _flight({name: values[rows] for name, values in columns.items()}, start_s, cells, draw_habits(rng))
        for start_s, rows in zip(starts_s, flights, strict=True)
    ]
    points = {name: np.concatenate([each[name] for each in flown]) for name in flown[0]}
    numbers = range(len(starts_s))
    labels = {
        "flight_id": [f"simulated_{each:04d}" for each in numbers],
        "icao24": [f"{0xF00000 + each:06x}" for each in numbers],
        "callsign": [f"SIM{each}" for each in numbers],
    }
    return pd.DataFrame(
        {"timestamp": as_times(starts_s[number] + elapsed_s)}
        | {name: np.array(values, object)[number] for name, values in labels.items()}
        | on_the_globe(points.pop("x_m"), points.pop("y_m"), points.pop("bearing"))
        | points
    )


def _flight(planned: dict[str, Floats], start_s: float, cells: Floats, habits: Habits) -> dict[str, Floats]:
    elapsed_s = planned["elapsed_s"]
    seconds = np.arange(elapsed_s[-1] + 1)
    plan = Plan(
        x_m=np.interp(seconds, elapsed_s, planned["x_m"]),
        y_m=np.interp(seconds, elapsed_s, planned["y_m"]),
        bearing=np.interp(seconds, elapsed_s, np.unwrap(planned["bearing"], period=360)),
        speed_mps=np.interp(seconds, elapsed_s, planned["groundspeed"] * MPS_PER_KT),
        altitude_ft=np.interp(seconds, elapsed_s, planned["altitude"]),
    )
    steered = steer(plan, alive(cells, start_s, start_s + len(seconds)), start_s, habits)
    x_m, y_m, bearing, abeam_s = (values[elapsed_s.astype(int)] for values in steered)
    as_planned = {
        name: np.interp(abeam_s, elapsed_s, planned[name]) for name in ("altitude", "groundspeed", "vertical_rate")
    }
    return {"x_m": x_m, "y_m": y_m, "bearing": bearing} | as_planned
