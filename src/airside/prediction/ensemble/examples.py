"""The moments that the networks learn from, varied so that what they learn holds in other airspace and other feeds."""

from collections.abc import Iterator
from dataclasses import dataclass, fields
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from airside.arrays import Bools, Floats, Ints
from airside.flights.tracks import Tracks
from airside.prediction.ensemble.features import Inputs, base_motion, network_inputs, usual_size
from airside.prediction.ensemble.hindsight import with_hindsight, without_intent
from airside.prediction.ensemble.intent import Aims
from airside.prediction.forks import Nearness
from airside.prediction.moments import issue_times, observe, outcome
from airside.prediction.motion import dead_reckoning
from airside.prediction.predictor import misses
from airside.prediction.similar.consulting import similar
from airside.prediction.similar.leaders import Leaders, trails
from airside.prediction.similar.library import Library

_EVERY_S = 5.0
_EASIEST_BASELINE = 0.15
# Shares of the moments: from the flights as they are, with the intent of hindsight, and thinned to each step.
_AS_GIVEN, _WITH_HINDSIGHT, _THINNED = 0.71, 0.19, {20.0: 0.03, 60.0: 0.07}
# Shares that consult only earlier flights, as predictions do, and only the first few, as in a new airspace.
_EARLIER_ONLY, _FIRST_FEW, _MOST_OF_FEW = 0.08, 0.08, 60
# The share that does without the aircraft ahead, as the conflict detector does.
_UNLED = 0.15


@dataclass(frozen=True)
class Examples:
    """By moment. Motions are (moment, horizon, `Motion`)."""

    flight_id: np.ndarray
    group: Ints  # a data set in one of its guises
    is_as_given: Bools
    chance: Floats  # of being drawn for a batch
    step_s: Floats
    truth: Floats
    size: Floats  # the usual size of a departure from straight flight
    base: Floats  # what the networks' departures are added to
    reckoned: Floats

    @classmethod
    def joined(cls, parts: list[Self]) -> Self:
        return cls(*(np.concatenate([getattr(part, each.name) for part in parts]) for each in fields(cls)))

    def take(self, rows: Ints) -> Self:
        return type(self)(*(getattr(self, each.name)[rows] for each in fields(self)))

    def errors(self, motion: Floats) -> Floats:
        """Horizontal and vertical, in usual sizes."""
        return misses(motion / self.size, self.truth / self.size)

    @cached_property
    def weight(self) -> Floats:
        """Of each error: against dead reckoning's in its group, and 0 where the outcome is unknown."""
        errors = self.errors(self.reckoned)
        flat = errors.reshape(len(errors), errors.shape[1] * 2)
        usual = pd.DataFrame(flat).groupby(self.group).transform("mean").to_numpy()
        return np.nan_to_num(np.isfinite(errors) / usual.reshape(errors.shape).clip(_EASIEST_BASELINE))


@dataclass(frozen=True)
class Lessons:
    """How to draw examples.

    Attributes:
        most: Moments in all.
        count: Of similar flights for each.
        memory_s: How much of each track's past the networks see.
        carries_over: Whether to vary the flights and the library for other airspace, other feeds and intent.
        follows_leaders: Whether aircraft that are still in the air are consulted.
        nearness: By which the nearest path is found.
    """

    horizons_s: Floats
    most: int
    count: int
    max_gap_s: float
    memory_s: float
    carries_over: bool
    follows_leaders: bool
    nearness: Nearness

    def draw(self, flights: pd.DataFrame, library: Library, rng: np.random.Generator) -> tuple[Examples, Inputs]:
        # So that the flights as they are can fill their share.
        most = min(self.most, len(issue_times(Tracks.of(flights), _EVERY_S, self.max_gap_s)[0]) / _AS_GIVEN)
        drawn = [
            self._draw(guise, its_library, number, round(share * most), rng)
            for number, (share, guise, its_library) in enumerate(self._guises(flights, library, rng))
        ]
        examples, inputs = zip(*drawn, strict=True)
        return Examples.joined(list(examples)), Inputs(*map(np.concatenate, zip(*inputs, strict=True)))

    def _guises(
        self, flights: pd.DataFrame, library: Library, rng: np.random.Generator
    ) -> Iterator[tuple[float, pd.DataFrame, Library]]:
        yield _AS_GIVEN if self.carries_over else 1.0, flights, library
        if self.carries_over and len(flights):
            yield _WITH_HINDSIGHT, with_hindsight(flights, rng), library
            for step_s, share in _THINNED.items():
                sparse = without_intent(thinned(flights, step_s, rng))
                yield share, sparse, Library.of(sparse, self.max_gap_s)

    def _draw(
        self, flights: pd.DataFrame, library: Library, guise: int, most: int, rng: np.random.Generator
    ) -> tuple[Examples, Inputs]:
        """Data sets count equally, however many points each has."""
        tracks = Tracks.of(flights)
        segment, seconds = issue_times(tracks, _EVERY_S, self.max_gap_s)
        datasets = pd.factorize(flights["dataset"])[0] if "dataset" in flights else np.zeros(len(flights), int)
        dataset = datasets[tracks.bounds[segment]]
        lots = pd.Series(rng.random(len(segment))).groupby(dataset).rank().to_numpy()
        drawn = np.sort(np.argsort(lots, kind="stable")[:most])
        moments, dataset = observe(tracks, segment[drawn], seconds[drawn]).within(self.memory_s), dataset[drawn]
        ahead_s, truth = moments.ahead_s(self.horizons_s), outcome(tracks, moments, self.horizons_s)
        examples = Examples(
            flight_id=flights["flight_id"].iloc[moments.point].to_numpy(object),
            group=guise * 2**32 + dataset,
            is_as_given=np.full(len(moments), guise == 0),
            chance=most / np.bincount(dataset)[dataset] * np.isfinite(truth).any(axis=(1, 2)),
            step_s=moments.step_s,
            truth=truth,
            size=usual_size(ahead_s),
            base=base_motion(moments, self.horizons_s),
            reckoned=dead_reckoning(moments.start, ahead_s),
        )
        ended_by_s = np.full(len(moments), np.inf)
        if self.carries_over:
            ends_s = pd.Series(tracks.stop_s + self.max_gap_s).groupby(datasets[tracks.bounds[:-1]])
            few = np.exp(rng.uniform(-0.5, np.log(_MOST_OF_FEW), len(moments))).astype(int)
            lot = rng.random(len(moments))
            ended_by_s[lot > 1 - _EARLIER_ONLY] = moments.issued_s[lot > 1 - _EARLIER_ONLY]
            for number, its_ends_s in ends_s:
                rows = (lot < _FIRST_FEW) & (dataset == number)
                ended_by_s[rows] = np.sort(its_ends_s)[few[rows].clip(max=len(its_ends_s) - 1)]
        leaders = Leaders.of(trails(flights, self.max_gap_s)) if self.follows_leaders else None
        is_led = (ended_by_s >= moments.issued_s) & (rng.random(len(moments)) > _UNLED)
        last, horizons_s = flights.iloc[moments.point], self.horizons_s
        present, future = similar(library, moments, last, ended_by_s, horizons_s, self.count, leaders, is_led)
        return examples, network_inputs(moments, present, future, Aims.of(flights, moments), horizons_s)


def thinned(flights: pd.DataFrame, step_s: float, rng: np.random.Generator) -> pd.DataFrame:
    """The first point of each step of time, as a sparser feed would have them."""
    tracks = Tracks.of(flights)
    segment = np.repeat(np.arange(len(tracks.start_s)), np.diff(tracks.bounds))
    step = (tracks.seconds + rng.uniform(0, step_s, len(tracks.start_s))[segment]) // step_s
    return flights[(np.diff(step, prepend=-np.inf) != 0) | (np.diff(segment, prepend=-1) != 0)]
