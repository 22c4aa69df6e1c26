"""One stream of rays from many files: what was recorded twice is there once, and a sweep that was cut is whole."""

import pickle
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from tempfile import TemporaryFile

import numpy as np

from airside.parallel.progress import track
from airside.readers.scans import matching
from airside.readers.scans.rays import Rays
from airside.readers.scans.sweeps import MAX_PAUSE_S, sweep_starts

Block = tuple[str, Rays]  # with the name of its file

_LONGEST_PAUSE = np.timedelta64(int(MAX_PAUSE_S), "s")


def in_time_order(blocks: Iterable[Block]) -> Iterator[Block]:
    """The blocks by their first time. They wait on disk, so that memory does not grow with their number."""
    with TemporaryFile() as shelf:
        places = []
        for source, whole in blocks:
            for rays in _stretches(whole):
                start = rays.time[0].astype("int64")  # the least of all where it is missing
                places.append((start, shelf.tell()))
                pickle.dump((source, rays), shelf, pickle.HIGHEST_PROTOCOL)
        for _, place in track(sorted(places), "Scans"):
            shelf.seek(place)
            yield pickle.load(shelf)


def _stretches(rays: Rays) -> list[Rays]:
    """Rays with no time or angle apart, and the others cut where time goes back, as in files that were joined."""
    is_pointed = rays.is_pointed
    pointed = np.flatnonzero(is_pointed)
    parts = np.split(pointed, np.flatnonzero(np.diff(rays.time[pointed]) < -matching.SAME_TIME) + 1)
    parts = [part for part in [np.flatnonzero(~is_pointed), *parts] if len(part)]
    return [rays] if len(parts) == 1 else [rays.take_rays(part) for part in parts]


@dataclass
class _Recording:
    """What one instrument recorded, and has not yet been handed on."""

    rays: Rays
    sources: np.ndarray  # the file of each ray


@dataclass
class Joiner:
    """Joins blocks that come in order of time. `repeated` counts the rays of each file that another has too."""

    repeated: Counter[str] = field(default_factory=Counter)
    _open: list[_Recording] = field(default_factory=list)

    def join(self, blocks: Iterable[Block]) -> Iterator[Block]:
        """Blocks that cut no sweep. A sweep goes by the file in which it begins."""
        for source, rays in blocks:
            if not rays.is_pointed.all():
                yield source, rays
                continue
            yield from self._finished(rays.time[0])
            self._add(_Recording(rays, np.full(len(rays.time), source, object)))
        for recording in self._open:
            yield from _by_file(recording, len(recording.sources))
        self._open = []

    def _finished(self, now: np.datetime64) -> Iterator[Block]:
        """Hand on what no block that begins from now on can repeat or carry on."""
        still_open = []
        for recording in self._open:
            rays, sources = recording.rays, recording.sources
            if now - rays.time[-1] > _LONGEST_PAUSE:
                yield from _by_file(recording, len(sources))
                continue
            if (sources != sources[0]).any():  # or an instrument that never rests would fill the memory
                starts = sweep_starts(rays)
                cut = int(starts[rays.time[starts] < now - matching.SAME_TIME].max(initial=0))
                yield from _by_file(recording, cut)
                recording = _Recording(rays.take_rays(np.arange(cut, len(sources))), sources[cut:])
            still_open.append(recording)
        self._open = still_open

    def _add(self, new: _Recording) -> None:
        jumps_mps = {}
        for number, known in enumerate(self._open):
            if not matching.could_be_one_instrument(known.rays, new.rays):
                continue
            twin = matching.twins(known.rays, new.rays)
            if (twin < 0).all():
                jumps_mps[number] = matching.jump_mps(known.rays, new.rays)
            elif matching.agree(known.rays, new.rays, twin):
                self._open[number] = self._merged(known, new)
                return
            elif matching.agree(known.rays, mirrored := replace(new.rays, velocity_mps=-new.rays.velocity_mps), twin):
                # An export may count velocities towards the LiDAR.
                self._open[number] = self._merged(known, _Recording(mirrored, new.sources))
                return
        # Of two instruments that scan in step, it carries on the one whose wind it carries on.
        nearest = min(jumps_mps, key=lambda number: jumps_mps[number], default=None)
        if nearest is not None and np.isfinite(jumps_mps[nearest]):
            self._open[nearest] = self._merged(self._open[nearest], new)
        else:
            self._open.append(new)

    def _merged(self, known: _Recording, new: _Recording) -> _Recording:
        """The instrument's own file is preferred to an export that has lost some facts."""
        prefers_new = matching.facts_known(new.rays) > matching.facts_known(known.rays)
        main, other = (new, known) if prefers_new else (known, new)
        twin = matching.twins(main.rays, other.rays)
        self.repeated.update(other.sources[twin >= 0])
        rays, sources = matching.merged(main.rays, other.rays, twin), np.r_[main.sources, other.sources[twin < 0]]
        order = np.argsort(rays.time, kind="stable")
        return _Recording(rays.take_rays(order), sources[order])


def _by_file(recording: _Recording, stop: int) -> Iterator[Block]:
    """The rays before `stop`, cut at each sweep that begins in another file than the one before it."""
    sources = recording.sources[:stop]
    if not stop:
        return
    starts = np.zeros(1, int)
    if (sources != sources[0]).any():
        starts = np.union1d(starts, sweep_starts(recording.rays))
        starts = starts[starts < stop]
        starts = starts[np.r_[True, sources[starts[1:]] != sources[starts[:-1]]]]
    for part in np.split(np.arange(stop), starts[1:]):
        yield sources[part[0]], recording.rays.take_rays(part)
