"""Scores by encounter, as a controller meets them: how early each loss is warned of, and how often for nothing."""

import numpy as np
import pandas as pd

from airside.arrays import Bools, Floats, Ints

# A controller needs about this long to see an alert and give an instruction, and the crew to follow it.
LATE_S = 30.0


class Warnings:
    """The encounters among shifted pairs. One is two flights at one shift, until they lose separation or part.

    `pairs` has a row for each tick, with `flight_a`, `flight_b`, their unshifted `tick_a` and `tick_b`, and `lost_s`.
    """

    def __init__(self, pairs: pd.DataFrame, every_s: int, look_ahead_s: int) -> None:
        flights, ticks = pairs[["flight_a", "flight_b"]].to_numpy(), pairs[["tick_a", "tick_b"]].to_numpy()
        order = np.argsort(flights, axis=1)
        self._flights, ticks = np.take_along_axis(flights, order, 1), np.take_along_axis(ticks, order, 1)
        self._meeting = np.column_stack([self._flights, ticks[:, 0] - ticks[:, 1]])
        self._seconds, self._lost_s = ticks[:, 0] * float(every_s), pairs["lost_s"].to_numpy(float)
        self._look_ahead_s = look_ahead_s
        self._before = np.flatnonzero(np.isfinite(self._lost_s) & (self._lost_s > 0))
        # Every tick before one loss foresees it at the same time.
        self._loss = self._runs(self._before, (self._seconds + self._lost_s)[self._before], pause_s=1.0)

    def of(self, alerts: Bools) -> pd.DataFrame:
        """A row for each loss and each nuisance: its two flights, and 1 or a time under what it counts towards.

        The warning runs from the first alert within the look-ahead. It is 0 if none came before the loss.
        """
        warned = pd.Series(np.where(alerts, self._lost_s, 0)[self._before]).groupby(self._loss).max().to_numpy()
        losses = self._first_flights(self._before, self._loss).assign(
            losses=1, unwarned=warned == 0, late=(warned > 0) & (warned < LATE_S), warning_s=warned
        )
        rows = np.flatnonzero(alerts)
        event = self._runs(rows, self._seconds[rows], pause_s=self._look_ahead_s)
        is_nuisance = np.bincount(event, np.isfinite(self._lost_s[rows])) == 0
        nuisances = self._first_flights(rows, event)[is_nuisance].assign(nuisances=1)
        return pd.concat([losses.astype(float), nuisances.astype(float)]).fillna(0)

    def _runs(self, rows: Ints, seconds: Floats, pause_s: float) -> Ints:
        """A number from 0 for each run of these rows that are of one meeting, with no longer pause."""
        order = np.lexsort([seconds, *self._meeting[rows].T])
        is_new = np.diff(self._meeting[rows[order]], axis=0).any(axis=1) | (np.diff(seconds[order]) > pause_s)
        runs = np.zeros(len(rows), np.int64)
        runs[order[1:]] = np.cumsum(is_new)
        return runs

    def _first_flights(self, rows: Ints, runs: Ints) -> pd.DataFrame:
        return pd.DataFrame(
            self._flights[rows[np.unique(runs, return_index=True)[1]]], columns=["flight_a", "flight_b"]
        )
