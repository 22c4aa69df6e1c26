"""Each alert is printed once, also where a watch that was killed comes to it again."""

import logging
import sqlite3
from collections.abc import Iterable
from dataclasses import astuple, dataclass
from pathlib import Path

logger = logging.getLogger(__name__)

_TABLES = """
    PRAGMA journal_mode = WAL;
    PRAGMA synchronous = NORMAL;
    CREATE TABLE IF NOT EXISTS alerts (pipeline, key, time, kind, text, UNIQUE (pipeline, key));
    CREATE INDEX IF NOT EXISTS latest ON alerts (pipeline, time);
"""
_RECENT = 20


@dataclass(frozen=True)
class Alert:
    pipeline: str
    key: str  # the same whenever this alert is found
    time: str  # by the data's clock, in UTC
    kind: str
    text: str

    def __str__(self) -> str:
        line = f"{self.kind.upper()} at {self.time} UTC: {self.text}"
        return "".join(each if each.isprintable() else " " for each in line)


class Announcer:
    def __init__(self, path: Path) -> None:
        self._database = sqlite3.connect(path, isolation_level=None)
        self._database.executescript(_TABLES)

    def announce(self, alerts: Iterable[Alert]) -> None:
        for alert in alerts:
            known = "SELECT 1 FROM alerts WHERE pipeline = ? AND key = ?"
            if not self._database.execute(known, [alert.pipeline, alert.key]).fetchone():
                # A kill in the instant between these two repeats an alert, which is better than losing it.
                logger.warning("%s", alert)
                self._database.execute("INSERT INTO alerts VALUES (?, ?, ?, ?, ?)", astuple(alert))

    def recent(self, pipeline: str) -> list[Alert]:
        latest = "SELECT * FROM alerts WHERE pipeline = ? ORDER BY time DESC, rowid DESC LIMIT ?"
        return [Alert(*row) for row in self._database.execute(latest, [pipeline, _RECENT])]

    def clear(self) -> None:
        self._database.execute("DELETE FROM alerts")

    def close(self) -> None:
        self._database.close()
