"""Keep the points of snapshots for good, as tables of an hour that any later run reads with the input."""

from pathlib import Path

import pandas as pd

from airside.arrays import as_durations
from airside.readers.flights.layouts import LABELS, NUMBERS, SELECTED_UNITS
from airside.storage.growing.table import GrowingTable
from airside.storage.growing.twins import TwinFile


class Recorder:
    def __init__(self, twins: Path) -> None:
        self._twins = twins
        self._open: dict[Path, GrowingTable] = {}
        self._in_use: set[Path] = set()

    def add(self, folder: Path, points: pd.DataFrame) -> None:
        """In the layout of traffic."""
        hour = points["timestamp"].max()
        if (path := folder / f"{hour:%Y-%m-%dT%H}.parquet") not in self._open:
            self._open[path] = GrowingTable(path, self._twins, with_csv=False)
        rows = points[["timestamp", *NUMBERS, *SELECTED_UNITS, "onground", *LABELS]]
        age = as_durations(points["position_age_s"])
        self._open[path].add(rows.astype(dict.fromkeys(LABELS, "string")).assign(last_position=rows["timestamp"] - age))
        self._in_use.add(path)

    def draft(self) -> list[TwinFile]:
        for path in [path for path in self._open if path not in self._in_use]:
            if any(each.parent == path.parent for each in self._in_use):
                self._open.pop(path).close()
        self._in_use = set()
        return [file for table in self._open.values() for file in table.draft()]
