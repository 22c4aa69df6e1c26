"""What the parts of `LiveTraffic` have in common."""

from typing import Any, ClassVar

import pandas as pd

from airside.live.traffic.flights import Flight

Tables = dict[str, pd.DataFrame]
REVIEW_EVERY_S = 60.0


class Stage:
    """Gives some tables' new rows from the open flights. It is called at fixed times of the feed's clock."""

    # Each has its own second of the minute for its slower work, so that no tick waits for all of it.
    OFFSET_S: ClassVar[float] = 0.0
    # The attributes that change as it goes: tables, dicts of tables, or what JSON can hold.
    SAVED: ClassVar[tuple[str, ...]] = ()
    # The time between its ticks, if it has any.
    every_s: float = REVIEW_EVERY_S
    # The rows that hold now, if it has such.
    latest: pd.DataFrame | None = None

    def answer(self, after_s: float, until_s: float) -> Tables:
        """For the ticks after the first time and up to the second, which are within one minute."""
        return {}

    def review(self, now_s: float) -> Tables:
        """Once a minute: what has become final."""
        return {}

    def let_go(self, over: list[Flight], shortened: list[Flight], before_s: float) -> Tables:
        """Some flights are about to be dropped, and very long ones will lose their points before that time."""
        return {}

    def take_over(self, now_s: float) -> None:
        """The flights are a batch run's up to this time, and it has answered for them."""

    def state(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in self.SAVED}

    def restore(self, state: dict[str, Any]) -> None:
        for name in self.SAVED:
            setattr(self, name, state[name])


def appended(*tables: pd.DataFrame | None) -> pd.DataFrame:
    """End to end. The last must be a table, which gives the columns if none has rows."""
    with_rows = [table for table in tables if table is not None and len(table)]
    return pd.concat(with_rows or tables[-1:], ignore_index=True)
