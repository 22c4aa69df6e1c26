"""Where a watch has got to. Its place in each input and the next version of each table are committed as one."""

import json
import sqlite3
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa

from airside.storage.growing.twins import TwinFile

_TABLES = """
    PRAGMA journal_mode = WAL;
    PRAGMA synchronous = NORMAL;
    CREATE TABLE IF NOT EXISTS notes (key TEXT PRIMARY KEY, value TEXT) WITHOUT ROWID;
    CREATE TABLE IF NOT EXISTS batches (now TEXT, points BLOB);
"""
Batch = tuple[pd.DataFrame | None, pd.Timestamp | None]  # what `LiveTraffic.update` was given


class Journal:
    """Notes by key, and the batches of points since the live state was last saved. A kill undoes all since `commit`."""

    def __init__(self, path: Path) -> None:
        self._database = sqlite3.connect(path)
        self._database.executescript(_TABLES)

    def get(self, key: str, /) -> Any:
        row = self._database.execute("SELECT value FROM notes WHERE key = ?", [json.dumps(key)]).fetchone()
        return row and json.loads(row[0])

    def __setitem__(self, key: str, value: Any, /) -> None:
        self._database.execute("REPLACE INTO notes VALUES (?, ?)", [json.dumps(key), json.dumps(value)])

    def add_batch(self, points: pd.DataFrame | None, now: pd.Timestamp | None) -> None:
        content = pa.BufferOutputStream()
        if points is not None:
            table = pa.Table.from_pandas(points, preserve_index=False)
            with pa.ipc.new_stream(content, table.schema, options=pa.ipc.IpcWriteOptions(compression="lz4")) as stream:
                stream.write_table(table)
        row = [None if now is None else now.isoformat(), content.getvalue().to_pybytes()]
        self._database.execute("INSERT INTO batches VALUES (?, ?)", row)

    def batches(self) -> Iterator[Batch]:
        for now, points in self._database.execute("SELECT now, points FROM batches ORDER BY rowid"):
            yield pa.ipc.open_stream(points).read_pandas() if points else None, pd.Timestamp(now) if now else None

    def drop_batches(self) -> None:
        self._database.execute("DELETE FROM batches")

    def commit(self, drafted: Sequence[TwinFile] = ()) -> None:
        """From here on the drafts count as swapped in, since `finish_commit` does it for a watch that was killed."""
        if drafted:
            self["moves"] = [[str(file.draft), str(file.path)] for file in drafted]
        self._database.commit()
        if drafted:
            for file in drafted:
                file.swap()
            self.finish_commit()

    def finish_commit(self) -> None:
        for draft, path in self.get("moves") or []:
            if Path(draft).exists():
                Path(path).parent.mkdir(parents=True, exist_ok=True)
                Path(draft).replace(path)
        self["moves"] = []
        self._database.commit()

    def undo(self) -> None:
        self._database.rollback()

    def clear(self) -> None:
        self._database.executescript("DELETE FROM notes; DELETE FROM batches;")

    def close(self) -> None:
        self._database.close()
