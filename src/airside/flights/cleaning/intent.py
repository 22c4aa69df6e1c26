"""What the crew has selected on the autopilot, which comes in other messages than the position, and less often."""

import numpy as np
import pandas as pd

from airside.arrays import Floats, Ints

# A trace of readsb repeats these on every fourth point, which in cruise is two minutes apart.
_LASTS_S = 150.0
_HIGHEST_FT = 60_000.0
# Our name and then traffic's. The panel's altitude is the clearance; the computer's may be the planned cruise.
_ALTITUDES = ("selected_altitude", "selected_mcp", "fms_altitude", "selected_fms")


def selections(points: pd.DataFrame, order: Ints, track_of: Ints, seconds: Floats) -> dict[str, np.ndarray]:
    """For the points in this order: the values last heard from each aircraft, while they are fresh."""

    def heard(name: str) -> Floats | None:
        if name not in points or points[name].isna().all():
            return None
        return points[name].to_numpy(float, na_value=np.nan)[order]

    altitude, heading = np.full((2, len(order)), np.nan, np.float32)
    for name in reversed(_ALTITUDES):
        if (feet := heard(name)) is not None:
            held = _held(np.where((feet > 0) & (feet <= _HIGHEST_FT), feet, np.nan), track_of, seconds)
            np.copyto(altitude, held, where=np.isfinite(held))
    if (degrees := heard("selected_heading")) is not None:
        heading[:] = _held(np.where(np.abs(degrees) <= 360, degrees, np.nan) % 360, track_of, seconds)
    return {"selected_altitude": altitude, "selected_heading": heading}


def _held(values: Floats, track_of: Ints, seconds: Floats) -> Floats:
    last = np.maximum.accumulate(np.where(np.isfinite(values), np.arange(len(values)), 0))
    return np.where((track_of[last] == track_of) & (seconds - seconds[last] <= _LASTS_S), values[last], np.nan)
