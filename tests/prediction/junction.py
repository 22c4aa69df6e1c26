"""Flights through a fork, which tests/stored/trajectory_4 and conflict_paths_2 learnt from.

trajectory_5 and conflict_paths_3 learnt from the same, flown in pairs three minutes apart.
"""

import pandas as pd

from tests.support import NOON, manoeuvre

LATER = pd.Timestamp("2024-08-01 12:00Z")


def through_fork(side, number=0, start=LATER, place=(50.0, -20.0), **columns):
    """It turns by 60° after four minutes: to the right for a `side` of 1, and to the left for -1."""
    legs = (240, 0), (40, 1.5 * side), (320, 0)
    return manoeuvre(*legs, start=start, place=place, icao24=f"{number:06x}", callsign=f"T{number}", **columns)


def training_flights(rng):
    """First a hundred on ten routes that have no fork. Then as many at one place, of which 70% turn right."""
    routes = [(rng.uniform(-1, 1), 30.0 + route) for route in range(10)] * 10
    routes += [(1 if lot < 70 else -1, 50.0) for lot in rng.permutation(100)]
    return pd.concat(
        through_fork(
            side,
            number + 1000,
            NOON + pd.Timedelta(minutes=15 * number),
            (rng.normal(latitude, 0.001), -20.0),
            speed_kt=rng.normal(220, 2),
        )
        for number, (side, latitude) in enumerate(routes)
    )
