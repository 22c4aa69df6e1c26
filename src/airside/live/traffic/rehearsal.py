"""A few minutes of made-up traffic that passes through every stage."""

import numpy as np
import pandas as pd

from airside.flights.frames import as_times
from airside.flights.geodesy import moved
from airside.flights.units import MPS_PER_KT

_START_S, _MINUTES, _STEP_S, _SPEED_KT = 946_684_800.0, 5, 5.0, 180.0
# The threshold of runway 26L at Paris Charles de Gaulle, and its bearing.
_THRESHOLD, _BEARING_DEG = (48.9949, 2.6024), 265.3


def rehearsal_points() -> pd.DataFrame:
    """An arrival on final, an aircraft that meets it head on, and one in an orbit."""
    seconds = np.arange(0, 60 * _MINUTES, _STEP_S)
    flown_m = _SPEED_KT * MPS_PER_KT * seconds
    left_m, bearing = flown_m[-1] - flown_m, np.radians(_BEARING_DEG)
    turned, radius_m = np.radians(3 * seconds), _SPEED_KT * MPS_PER_KT / np.radians(3)
    paths = {
        "arrival": (-left_m * np.sin(bearing), -left_m * np.cos(bearing), 400 + 0.172 * left_m, _BEARING_DEG),
        "intruder": (-flown_m * np.sin(bearing), -flown_m * np.cos(bearing), 2800.0, _BEARING_DEG - 180),
        "orbit": (-radius_m * np.cos(turned), 20_000 + radius_m * np.sin(turned), 8000.0, np.degrees(turned) % 360),
    }
    tables, (threshold_north, threshold_east) = [], np.outer(_THRESHOLD, np.ones(len(seconds)))
    for number, (name, (east_m, north_m, altitude, track)) in enumerate(paths.items()):
        latitude, longitude = moved(threshold_north, threshold_east, east_m, north_m)
        columns = {"latitude": latitude, "longitude": longitude, "altitude": altitude, "track": track}
        tables.append(pd.DataFrame(columns).assign(icao24=f"00000{number + 1}", callsign=name.upper()))
    return pd.concat(tables, ignore_index=True).assign(
        timestamp=as_times(np.tile(_START_S + seconds, len(paths))),
        groundspeed=_SPEED_KT,
        vertical_rate=np.nan,
        max_gap_s=0.0,
        source="rehearsal",
        dataset="rehearsal",
    )
