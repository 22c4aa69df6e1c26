"""A library that flights join as they end."""

from collections.abc import Iterable
from dataclasses import asdict
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from airside.prediction.similar.library import Library


class GrowingLibrary:
    """The flights of training, and the latest of those that have ended since.

    In the order of their ending, the newcomers are dealt into generations of half of `most_points`. A moment consults
    the generation that is then filling and the one before, and the others wait on disk. So what it sees depends neither
    on later flights nor on how the input is partitioned.
    """

    def __init__(self, learnt: Library, parts: Iterable[pd.DataFrame], most_points: int, max_gap_s: float) -> None:
        self._learnt, self._folder = learnt, TemporaryDirectory(prefix="airside-")
        self._latest: tuple[int, Library] | None = None
        listed = [pd.DataFrame({"part": [], "ended_s": [], "points": []}, dtype=int)]
        for number, flights in enumerate(filter(len, parts) if most_points else ()):
            part = Library.of(flights, max_gap_s)
            part = part.take(np.flatnonzero(~learnt.overlaps(part.spans)))
            np.savez(self._path(number), **asdict(part))
            listed.append(pd.DataFrame({"part": number, "ended_s": part.ended_s, "points": np.diff(part.bounds)}))
        self._listed = pd.concat([each for each in listed if len(each)] or listed[:1])
        points = self._listed.groupby("ended_s")["points"].sum()
        generation = (points.cumsum() - points) // max(most_points // 2, 1)
        # When each generation but the first begins.
        self.turns_s = generation.drop_duplicates().index.to_numpy(float)[1:]

    def at(self, seconds: float) -> Library:
        """It also holds flights that end later in that generation, which a search must pass over by their `ended_s`."""
        generation = int(np.searchsorted(self.turns_s, seconds))
        if self._latest is None or self._latest[0] != generation:
            self._latest = generation, self._with(generation)
        return self._latest[1]

    def _with(self, generation: int) -> Library:
        since_s, _, until_s = np.r_[-np.inf, -np.inf, self.turns_s, np.inf][generation : generation + 3]
        parts = []
        for number in self._listed["part"][self._listed["ended_s"].between(since_s, until_s, "left")].unique():
            with np.load(self._path(number)) as arrays:
                part = Library(**arrays)
            parts.append(part.take(np.flatnonzero((since_s <= part.ended_s) & (part.ended_s < until_s))))
        if not parts:
            return self._learnt
        recent = Library.joined(parts)
        return Library.joined([self._learnt, recent.take(np.lexsort((recent.flight, recent.ended_s)))])

    def _path(self, number: int) -> Path:
        return Path(self._folder.name, f"{number}.npz")
