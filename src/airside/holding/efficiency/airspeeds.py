"""How each holding was flown through the air: its wind, and its speed, bank and descent step by step."""

import numpy as np
import pandas as pd

from airside.arrays import Floats, ranges
from airside.flights.aircraft.performance import true_per_indicated, usual_turn_rate_dps
from airside.flights.frames import as_times, unix_seconds
from airside.flights.point_arrays import Points
from airside.holding.detection.paths import Paths

PERIOD_S = 1800
_STEP_S = 10  # divides a period
_CLIMB_SPAN_S = 30.0
# Pulls towards calm a wind that the few points of a sparse track leave open.
_WIND_PRIOR_KT = 15.0


def fit_winds(points: Points, holdings: pd.DataFrame) -> tuple[Floats, Floats]:
    """Each holding's wind as (east or north, holding), and its equivalent airspeed, all in knots.

    At a steady indicated speed the ground velocities of a lap lie on a circle round the wind, so
    |v|² = 2 v·wind + (speed · factor of the altitude)² − |wind|², which is nearly linear in the unknowns.
    """
    each, at = ranges(holdings["first"].to_numpy(), (holdings["last"] - holdings["first"] + 1).to_numpy())
    speed, track = points.groundspeed[at], np.radians(points.track[at])
    velocity, factor = speed * np.array([np.sin(track), np.cos(track)]), true_per_indicated(points.altitude[at])
    terms = np.vstack([2 * velocity, factor**2])

    def sums(values: Floats) -> np.ndarray:
        return np.bincount(each, values, len(holdings))

    normal = (
        np.array([[sums(one * other) for other in terms] for one in terms]).T
        + np.diag([1, 1, 0]) * 4 * _WIND_PRIOR_KT**2
    )
    wind = np.linalg.solve(normal, np.array([sums(one * speed**2) for one in terms]).T[..., None])[:, :2, 0].T
    equivalent = pd.Series(np.hypot(*(velocity - wind[:, each])) / factor).groupby(each).median()
    return wind, equivalent.to_numpy()


def steps_flown(points: Points, holdings: pd.DataFrame, equivalent_kt: Floats) -> pd.DataFrame:
    """Ten seconds or less in each row, with the `flight_id` and `holding_start`, and the `start` of its half hour."""
    start_s, stop_s = unix_seconds(holdings["start"]), unix_seconds(holdings["stop"])
    first_step = (start_s // _STEP_S).astype(int)
    each, step = ranges(first_step, np.ceil(stop_s / _STEP_S).astype(int) - first_step)
    begins, ends = np.maximum(step * _STEP_S, start_s[each]), np.minimum((step + 1) * _STEP_S, stop_s[each])
    flight, middle = holdings["flight"].to_numpy()[each], (begins + ends) / 2
    below, altitude, above = (
        points.between(points.altitude, flight, middle + shift * _CLIMB_SPAN_S) for shift in (-0.5, 0, 0.5)
    )
    airspeed_kt = equivalent_kt[each] * true_per_indicated(altitude)
    paths = Paths.of(points)
    turned = np.interp(
        points.clock(flight, np.array([begins, ends])), points.clock(paths.flight, paths.seconds), paths.turned_deg
    )
    # The corners of an interpolated track are sharper than any turn that was flown.
    turn_rate_dps = np.minimum(np.abs(turned[1] - turned[0]) / (ends - begins), 1.2 * usual_turn_rate_dps(airspeed_kt))
    return pd.DataFrame(
        {
            "flight_id": holdings["flight_id"].array.take(each),
            "holding_start": holdings["start"].array.take(each),
            "start": as_times(begins // PERIOD_S * PERIOD_S),
            "holding_s": ends - begins,
            "airspeed_kt": airspeed_kt,
            "altitude": altitude,
            "vertical_rate": (above - below) * 60 / _CLIMB_SPAN_S,
            "turn_rate_dps": turn_rate_dps,
        }
    )
