"""A few flights' rows of large tables, read from only the files that span their times."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd
import pyarrow.parquet as pq

from airside.arrays import Floats
from airside.flights.frames import unix_seconds
from airside.storage.tables import Chunk, ChunkedTable

# Nothing is issued for a flight so long after its last point.
_AFTER_S = 3600.0


@dataclass(frozen=True)
class Lookup:
    """Tables with a `flight_id`, and a `timestamp` or an `issued_at`."""

    tables: Mapping[str, ChunkedTable]
    spans_s: Mapping[str, Floats]  # of each table's files, as (file, first or last)
    flight_ids: pd.Index
    flown_s: Floats  # (start or stop, flight)

    @classmethod
    def of(cls, tables: Mapping[str, ChunkedTable], flights: pd.DataFrame) -> Self:
        spans_s = {name: np.reshape([_span_s(path) for path in table.paths], (-1, 2)) for name, table in tables.items()}
        flown_s = np.array([unix_seconds(flights[name]) for name in ("start", "stop")])
        return cls(tables, spans_s, pd.Index(flights["flight_id"], object), flown_s)

    def rows(self, name: str, flight_ids: pd.Series, columns: list[str] | None = None) -> ChunkedTable:
        paths = self._paths(name, flight_ids)
        table = ChunkedTable.from_parquet(paths) if paths else self.tables[name]
        return table.having("flight_id", flight_ids.unique(), columns)

    def by_flight(self, name: str, flight_ids: pd.Series, columns: list[str] | None = None) -> dict[str, pd.DataFrame]:
        rows = self.rows(name, flight_ids, columns).to_pandas()
        return {str(flight_id): its for flight_id, its in rows.groupby("flight_id", observed=True)}

    def key(self, names: list[str], flight_id: str) -> list[Any] | None:
        """What stands for a flight's rows in a memo. None if a table is not files, which would have to be read."""
        paths = [self._paths(name, [flight_id]) for name in names]
        return [flight_id, [Chunk(path) for its in paths for path in its]] if all(paths) else None

    def _paths(self, name: str, flight_ids: Iterable[str]) -> list[Path]:
        start_s, stop_s = self.flown_s[:, [self.flight_ids.get_loc(each) for each in flight_ids]]
        first_s, last_s = self.spans_s[name].T[:, :, None]
        meets = (first_s <= stop_s + _AFTER_S) & (start_s <= last_s + 1)
        return [self.tables[name].paths[at] for at in np.flatnonzero(meets.any(axis=1)).tolist()]


def _span_s(path: Path) -> tuple[float, float]:
    """From the file's footer."""
    metadata = pq.read_metadata(path)
    names = metadata.schema.names
    column = names.index("issued_at" if "issued_at" in names else "timestamp")
    groups = [group for group in map(metadata.row_group, range(metadata.num_row_groups)) if group.num_rows]
    known = [group.column(column).statistics for group in groups]
    if not all(each and each.has_min_max for each in known):
        return -np.inf, np.inf
    times_s = [time.timestamp() for each in known for time in (each.min, each.max)]
    return min(times_s, default=np.inf), max(times_s, default=-np.inf)
