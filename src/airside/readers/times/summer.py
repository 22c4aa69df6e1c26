"""The hour that comes twice when summer time ends."""

from datetime import tzinfo

import numpy as np
import pandas as pd
from numpy.typing import NDArray

_JITTER = np.timedelta64(60, "s")  # receivers log a little out of order
_UNBROKEN = np.timedelta64(10, "m")


def both_readings(wall: pd.Series, zone: tzinfo) -> tuple[pd.Series, pd.Series]:
    """The earlier and the later UTC time at which the clocks showed this. Both are empty if they skipped it."""
    if (offset := zone.utcoffset(None)) is not None:
        utc = wall - offset if offset else wall
        return utc, utc
    one, other = (
        wall.dt.tz_localize(zone, ambiguous=np.full(len(wall), is_summer), nonexistent="NaT").dt.tz_convert(None)
        for is_summer in (True, False)
    )
    return one.where(one <= other, other), other.where(one <= other, one)


def settled_by_order(early: pd.Series, late: pd.Series, by: pd.Series | None) -> pd.Series:
    """One time for each row, or none where neither the order of all rows nor that within its group tells."""
    first, second = early.to_numpy(), late.to_numpy()
    times = _settled(first, second)
    if by is not None and np.isnat(times).any():
        groups = pd.factorize(by.reindex(early.index))[0]
        for group in np.unique(groups[np.isnat(times)]):
            rows = np.flatnonzero(groups == group)
            times[rows] = _settled(first[rows], second[rows])
    return pd.Series(times, early.index)


def _settled(early: NDArray[np.datetime64], late: NDArray[np.datetime64]) -> NDArray[np.datetime64]:
    unsettled = np.where(early == late, early, np.datetime64("NaT"))
    steps = np.diff(early).astype("int64")
    forward, backward = (steps > 0).sum(), (steps < 0).sum()
    if forward == backward:
        return unsettled
    # A file may have its newest row first.
    order = slice(None, None, 1 if forward > backward else -1)
    early, late, times = early[order], late[order], unsettled[order].copy()
    doubtful = np.flatnonzero(early != late)
    for rows in np.split(doubtful, np.flatnonzero(np.diff(doubtful) > 1) + 1):
        second_pass = _second_pass(early, late, rows)
        if second_pass is None:
            return unsettled
        times[rows] = np.where(rows < second_pass, early[rows], late[rows])
    return times[order] if (np.diff(times) >= -_JITTER).all() else unsettled


def _second_pass(early: NDArray[np.datetime64], late: NDArray[np.datetime64], rows: NDArray[np.int64]) -> int | None:
    """The first row after the clocks went back, among these rows of the repeated hour."""
    start, stop = int(rows[0]), int(rows[-1]) + 1
    steps_back = np.flatnonzero(np.diff(early[rows]) < -_JITTER)
    if len(steps_back):
        return int(rows[steps_back[0] + 1]) if len(steps_back) == 1 and len(early) > 2 else None
    # The hour is there once: it belongs with the rows from which it runs on, or into which it runs.
    runs_on = start > 0 and (np.diff(early[start - 1 : stop]) <= _UNBROKEN).all()
    runs_into = stop < len(late) and (np.diff(late[start : stop + 1]) <= _UNBROKEN).all()
    if runs_on == runs_into:
        return None
    return stop if runs_on else start
