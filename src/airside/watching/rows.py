"""The rows of traffic in the tables. Some only stand in for what is under way, until the feed goes on."""

from collections.abc import Mapping

import pandas as pd

from airside.live.traffic.landings import Landings
from airside.storage.growing.table import GrowingTable
from airside.watching.journal import Journal
from airside.watching.tables import Tables

_PAIR = ["flight_id_a", "flight_id_b"]
# The tables whose rows begin at a tick, and the column of its time.
_TICKS = dict.fromkeys(["trajectory.predictions", "trajectory.paths", "trajectory.landings"], "issued_at")
_TICKS |= {"conflict.alerts": "timestamp", "conflict.events": "first_alert"}
# How long after their tick the rows of a table come.
_LAG_S = {"trajectory.landings": Landings.OFFSET_S}
# Of the tables whose rows may be given again: the columns of their flights, their start and their end.
_SPANS = {
    "conflict.events": [*_PAIR, "first_alert", "last_alert"],
    "conflict.losses": [*_PAIR, "start", "stop"],
    "holding.holdings": ["flight_id", "start", "stop"],
    "holding.arrivals": ["flight_id", "entered", "arrived"],
}
_NOTE = "provisional rows"


class TrafficRows:
    def __init__(self, tables: Tables, journal: Journal) -> None:
        self._tables, self._journal = tables.by_name, journal

    def add(self, rows: Mapping[str, pd.DataFrame]) -> None:
        """In place of any of the same flights at the same time. More data may have moved their start."""
        for name in rows.keys() & self._tables.keys():
            if name in _SPANS and len(rows[name]):
                _remove_overlapping(self._tables[name], rows[name][_SPANS[name]])
            self._tables[name].add(rows[name])

    def add_provisional(self, rows: Mapping[str, pd.DataFrame], answered_until: pd.Timestamp | None) -> None:
        """These rows, and all of later ticks, last until `withdraw`, also through a restart."""
        self.add(rows)
        spans = {
            name: rows[name][_SPANS[name]].astype(str).to_dict("list")
            for name in rows.keys() & _SPANS.keys() & self._tables.keys()
        }
        self._journal[_NOTE] = None if answered_until is None else [answered_until.isoformat(), spans]

    def withdraw(self) -> None:
        """What the feed bears out will come again as final."""
        if note := self._journal.get(_NOTE):
            answered_until, spans = note
            for name in _TICKS.keys() & self._tables.keys():
                final_until = pd.Timestamp(answered_until) - pd.Timedelta(seconds=_LAG_S.get(name, 0))
                self._tables[name].remove_after(_TICKS[name], final_until)
            for name, rows in spans.items():
                _remove_overlapping(self._tables[name], pd.DataFrame(rows))
            self._journal[_NOTE] = None


def _remove_overlapping(table: GrowingTable, spans: pd.DataFrame) -> None:
    *flights, start, stop = columns = list(spans)

    def is_gone(old: pd.DataFrame) -> pd.Series:
        old, new = (rows[columns].astype(dict.fromkeys(flights, object)) for rows in (old, spans))
        both = old.reset_index(names="row").merge(new, on=flights, suffixes=("", "_new"))
        begins, ends, new_begins, new_ends = (
            pd.to_datetime(both[column], utc=True, format="ISO8601")
            for column in (start, stop, f"{start}_new", f"{stop}_new")
        )
        are_apart = (begins != new_begins) & ((ends <= new_begins) | (new_ends <= begins))
        return old.index.to_series().isin(both.loc[~are_apart, "row"])

    table.remove(columns, is_gone)
