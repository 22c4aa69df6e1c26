"""Partitions of whole flights, seen as spans of time: for work on all the aircraft that are in the air at once."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from airside.flights.frames import unix_seconds
from airside.storage.labels import compact, concat_tables
from airside.storage.memo import Memo, gathered
from airside.storage.tables import Chunk, ChunkedTable

_MINUTE_S, _MINUTES_A_DAY = 60, 1440


@dataclass(frozen=True)
class Span:
    """The time after the first of `between` and up to the second, in Unix seconds. It serves as a key of the memo."""

    between: tuple[float, float]
    with_margins: tuple[float, float]
    chunks: list[Chunk]

    def load(self) -> pd.DataFrame:
        """The points of the span and of its margins, flight by flight."""
        parts = []
        for rows in map(Chunk.load, self.chunks):
            seconds = unix_seconds(rows["timestamp"])
            is_wanted = (seconds > self.with_margins[0]) & (seconds <= self.with_margins[1])
            parts.append(rows if is_wanted.all() else compact(rows[is_wanted]))
        if len(parts) == 1:
            return parts[0].reset_index(drop=True)
        names = list(dict.fromkeys(name for part in parts for name in part))
        return concat_tables([part.reindex(columns=names) for part in parts])


@dataclass(frozen=True)
class Timeline:
    points: ChunkedTable
    chunks: list[Chunk]
    minutes: pd.DataFrame  # for each `chunk` and `minute`, the `size` of its traffic; in order of time

    @classmethod
    def of(cls, points: ChunkedTable, memo: Memo, step_name: str) -> Self:
        chunks = list(points.chunks())
        with memo.step(step_name) as step:
            kept = step.each(_minutes, chunks, are_small=True)
        minutes = gathered(kept, "minutes", number_as="chunk").reindex(columns=["chunk", "minute", "size"])
        return cls(points, chunks, minutes.sort_values("minute"))

    def spans(self, size_each: float, before_s: float, after_s: float) -> Iterator[Span]:
        """Each UTC day, or part of a busy one, that has points in it or in the margin before it.

        Where a day is cut depends on that day alone, so a new day leaves the earlier spans as they are.
        """
        sizes = self.minutes.groupby("minute")["size"].sum()
        reached = sizes.index.to_numpy(np.int64) + int(np.ceil(before_s / _MINUTE_S))
        sizes = sizes.reindex(np.union1d(sizes.index, reached // _MINUTES_A_DAY * _MINUTES_A_DAY), fill_value=0)
        for day, its in sizes.groupby(sizes.index.to_numpy(np.int64) // _MINUTES_A_DAY):
            cuts = ((its.cumsum() - its) // size_each).drop_duplicates().index[1:]
            edges_s = _MINUTE_S * np.r_[day * _MINUTES_A_DAY, cuts, (day + 1) * _MINUTES_A_DAY].astype(float)
            for first_s, last_s in zip(edges_s[:-1].tolist(), edges_s[1:].tolist(), strict=True):
                with_margins = first_s - before_s, last_s + after_s
                if chunks := self.chunks_between(*with_margins):
                    yield Span((first_s, last_s), with_margins, chunks)

    def chunks_between(self, first_s: float, last_s: float) -> list[Chunk]:
        first, end = self.minutes["minute"].searchsorted([_minute(first_s), _minute(last_s) + 1])
        return [self.chunks[number] for number in np.unique(self.minutes["chunk"].to_numpy()[first:end])]


def _minute(seconds: np.ndarray | float) -> np.ndarray:
    """Like a span, a minute holds its end and not its start."""
    return np.ceil(np.divide(seconds, _MINUTE_S)).astype(np.int64) - 1


def _minutes(chunk: Chunk) -> dict[str, pd.DataFrame]:
    """The size is in points or in seconds flown, whichever is more, since sparse tracks have many ticks to a point."""
    seconds = unix_seconds(chunk.load(["timestamp"])["timestamp"])
    minute, sizes = _minute(seconds), np.diff(seconds, prepend=seconds[0]).clip(1, _MINUTE_S)
    first = minute.min()
    totals = np.bincount(minute - first, sizes)
    return {"minutes": pd.DataFrame({"minute": first + np.flatnonzero(totals), "size": totals[totals > 0]})}
