"""A library that flights join as they end."""

from collections.abc import Mapping, Sequence
from dataclasses import fields
from threading import Lock
from typing import Protocol

import numpy as np
import pandas as pd

from airside.arrays import Floats, ranges
from airside.prediction.similar.library import Library

_BY_SEGMENT = [each.name for each in fields(Library)[2:]]


class Part(Protocol):
    """The tables of `library_part`. Its `states` may wait on disk."""

    def __getitem__(self, name: str, /) -> pd.DataFrame: ...


def library_part(flights: pd.DataFrame, max_gap_s: float) -> dict[str, pd.DataFrame]:
    """Cleaned flights as the `segments` and `states` of a library."""
    library = Library.of(flights, max_gap_s)
    segments = {"points": np.diff(library.bounds), "first": library.bounds[:-1]}
    for name in _BY_SEGMENT:
        values = getattr(library, name)
        segments |= {name: values} if values.ndim == 1 else {f"{name}.{at}": its for at, its in enumerate(values.T)}
    return {"segments": pd.DataFrame(segments), "states": pd.DataFrame(library.states).rename(columns=str)}


class GrowingLibrary:
    """The flights of training, and the latest of those that have ended since.

    In the order of their ending, the newcomers are dealt into generations of half of `most_points`. A moment consults
    the generation that is then filling and the one before. So what it sees depends neither on later flights nor on
    how the input is partitioned.
    """

    def __init__(
        self, learnt: Library, most_points: int, max_gap_s: float, state: Mapping[str, pd.DataFrame] | None = None
    ) -> None:
        self._learnt, self._most_points, self._max_gap_s = learnt, most_points, max_gap_s
        self._parts: list[Part] = []
        self._segments = pd.DataFrame({name: [] for name in ("part", "points", "flight", "ended_s")}, dtype=int)
        self._forgotten_points = int(state["forgotten"]["points"].sum()) if state else 0
        self._built: dict[int, Library] = {}
        self._building = Lock()
        self.turns_s: Floats = np.zeros(0)  # when each generation but the first begins
        if state and "segments" in state:
            self.extend([state], state["segments"].assign(part=0))

    def add(self, flights: pd.DataFrame) -> None:
        """Take the cleaned points of whole segments."""
        if len(flights) and self._most_points:
            part = library_part(flights, self._max_gap_s)
            self.extend([part], part["segments"].assign(part=0))

    def extend(self, parts: Sequence[Part], segments: pd.DataFrame) -> None:
        """Take these segments, each from the `part` that it names by its position."""
        if not self._most_points:
            return
        new = segments.assign(part=segments["part"] + len(self._parts))
        self._parts += parts
        who = np.where(new["aircraft"] == 0, new["flight"], new["aircraft"])
        new = new[~self._learnt.overlaps(new[["began_s", "ended_s"]].assign(who=who))]
        self._deal(pd.concat([self._segments, new]) if len(self._segments) else new)

    def at(self, seconds: float) -> Library:
        """It also holds flights that end later in that generation, which a search must pass over by their `ended_s`."""
        generation = int(np.searchsorted(self.turns_s, seconds))
        with self._building:
            if generation not in self._built:
                recent = self._ended(self._since_s(seconds), np.append(self.turns_s, np.inf)[generation])
                library = Library.joined([self._learnt, self._library_of(recent)]) if len(recent) else self._learnt
                # Threads may still be at work in the generation that was last asked for.
                self._built = dict(list(self._built.items())[-1:]) | {generation: library}
            return self._built[generation]

    def consulted(self, first_s: float, last_s: float) -> tuple[list[Part], np.ndarray, Floats]:
        """All that moments between these times can see: the parts, which of their segments, and the turns."""
        segments = self._ended(self._since_s(first_s), last_s)
        parts = [self._parts[number] for number in np.unique(segments["part"])]
        turns_s = self.turns_s[(self.turns_s > self._since_s(first_s)) & (self.turns_s < last_s)]
        return parts, segments[["flight", "ended_s"]].to_records(index=False), turns_s

    def forget(self, before_s: float) -> None:
        """Drop what no later moment consults, and hold the rest in one piece."""
        kept = self._ended(self._since_s(before_s), np.inf)
        self._forgotten_points += int(self._segments["points"].sum() - kept["points"].sum())
        if len(kept) < len(self._segments) or len(self._parts) > 1:
            part = self._as_one_part(kept)
            self._parts = [part]
            self._deal(part["segments"].assign(part=0))

    def state(self) -> dict[str, pd.DataFrame]:
        held = self._as_one_part(self._segments) if len(self._segments) else {}
        return held | {"forgotten": pd.DataFrame({"points": [self._forgotten_points]})}

    def _deal(self, segments: pd.DataFrame) -> None:
        self._segments, self._built = segments.sort_values(["ended_s", "flight"], ignore_index=True), {}
        points = self._segments.groupby("ended_s")["points"].sum()
        generation = (self._forgotten_points + points.cumsum() - points) // max(self._most_points // 2, 1)
        self.turns_s = generation.drop_duplicates().index.to_numpy(float)[1:]

    def _since_s(self, seconds: float) -> float:
        return np.r_[-np.inf, -np.inf, self.turns_s][np.searchsorted(self.turns_s, seconds)]

    def _ended(self, since_s: float, before_s: float) -> pd.DataFrame:
        return self._segments.iloc[slice(*np.searchsorted(self._segments["ended_s"], [since_s, before_s]))]

    def _states_of(self, segments: pd.DataFrame) -> Floats:
        sizes, first = segments["points"].to_numpy(), segments["first"].to_numpy()
        states, place = np.empty((sizes.sum(), self._learnt.states.shape[1])), np.cumsum(sizes) - sizes
        for number, rows in segments.groupby("part").indices.items():
            its = self._parts[int(number)]["states"].to_numpy()
            states[ranges(place[rows], sizes[rows])[1]] = its[ranges(first[rows], sizes[rows])[1]]
        return states

    def _library_of(self, segments: pd.DataFrame) -> Library:
        arrays = {
            name: (segments[name] if name in segments else segments.filter(like=f"{name}.")).to_numpy()
            for name in _BY_SEGMENT
        }
        return Library(self._states_of(segments), np.append(0, segments["points"].cumsum()), **arrays)

    def _as_one_part(self, segments: pd.DataFrame) -> dict[str, pd.DataFrame]:
        return {
            "segments": segments.drop(columns="part").assign(first=segments["points"].cumsum() - segments["points"]),
            "states": pd.DataFrame(self._states_of(segments)).rename(columns=str),
        }
