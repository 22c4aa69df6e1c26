"""Rows that stand in for what is under way must go when the feed goes on, and no others."""

from contextlib import closing
from types import SimpleNamespace

import pandas as pd

from airside.storage.growing.table import GrowingTable
from airside.watching.journal import Journal
from airside.watching.rows import TrafficRows
from tests.support import NOON


def test_only_provisional_rows_are_withdrawn_though_landings_come_after_their_minute(tmp_path):
    minutes = [NOON + pd.Timedelta(minutes=each) for each in range(3)]
    ticks = pd.DataFrame({"issued_at": minutes})
    arrivals = pd.DataFrame(
        {"flight_id": ["landed", "flying"], "entered": [minutes[0], pd.NaT], "arrived": minutes[1:]}
    )
    given = {"trajectory.predictions": ticks, "trajectory.landings": ticks, "holding.arrivals": arrivals}
    tables = {name: GrowingTable(tmp_path / f"{name}.parquet", tmp_path / "twins", with_csv=False) for name in given}
    with closing(Journal(tmp_path / "journal.sqlite")) as journal:
        rows = TrafficRows(SimpleNamespace(by_name=tables), journal)
        rows.add({name: table[:1] for name, table in given.items()})
        rows.add_provisional({name: table[1:] for name, table in given.items()}, answered_until=minutes[1])
        journal.commit([file for table in tables.values() for file in table.draft()])
        rows.withdraw()
        journal.commit([file for table in tables.values() for file in table.draft()])

    assert [len(pd.read_parquet(tmp_path / f"{name}.parquet")) for name in given] == [2, 1, 1]
