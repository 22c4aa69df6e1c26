"""One stream of rays from many files: what was recorded twice is there once, and a sweep that was cut is whole."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field, fields, replace
from typing import Any, Self

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from airside.readers.scans import matching
from airside.readers.scans.rays import Rays
from airside.readers.scans.sweeps import MAX_PAUSE_S, sweep_starts

Block = tuple[str, Rays]  # with the name of its file

_LONGEST_PAUSE = np.timedelta64(int(MAX_PAUSE_S), "s")


def in_time_order(blocks: Iterable[Block]) -> list[Block]:
    cut = [(source, rays) for source, whole in blocks for rays in stretches(whole)]
    return sorted(cut, key=lambda block: start_ns(block[1]))


def start_ns(rays: Rays) -> int:
    """Since 1970. It is the least of all where the time is missing."""
    return int(rays.time[0].astype("datetime64[ns]").astype("int64"))


def stretches(rays: Rays) -> list[Rays]:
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
        for block in blocks:
            yield from self.add(*block)
        yield from self.rest()

    def add(self, source: str, rays: Rays) -> Iterator[Block]:
        """Take one more block, and hand on those that it shows to be finished."""
        if not rays.is_pointed.all():
            yield source, rays
            return
        yield from self.finished(rays.time[0])
        self._add(_Recording(rays, np.full(len(rays.time), source, object)))

    def rest(self) -> Iterator[Block]:
        """What is still held, as if nothing more were to come."""
        for recording in self._open:
            yield from _by_file(recording, len(recording.sources))

    def sources(self) -> list[str]:
        """The files of which some rays are still held."""
        return list(dict.fromkeys(source for recording in self._open for source in recording.sources))

    def forget(self, sources: Collection[str]) -> None:
        """Drop what is held of these files."""
        others = ((each, np.flatnonzero(~np.isin(each.sources, list(sources)))) for each in self._open)
        self._open = [_Recording(each.rays.take_rays(kept), each.sources[kept]) for each, kept in others if len(kept)]

    def state(self) -> bytes:
        """What is still held, as Parquet with a row for each recording."""
        rows = [{"sources": each.sources, **vars(each.rays)} for each in self._open]
        columns = {
            name: [row[name].ravel() if isinstance(row[name], np.ndarray) else row[name] for row in rows]
            for name in ["sources", *(each.name for each in fields(Rays))]
        }
        pq.write_table(pa.table(columns), file := pa.BufferOutputStream(), use_dictionary=False)
        return file.getvalue().to_pybytes()

    @classmethod
    def restored(cls, state: bytes) -> Self:
        joiner, table = cls(), pq.ParquetFile(pa.BufferReader(state)).read() if state else pa.table({})
        for at in range(len(table)):
            row = {name: _plain(table[name][at]) for name in table.column_names}
            for name in ("velocity_mps", "cnr_db"):
                row[name] = None if row[name] is None else row[name].reshape(len(row["time"]), -1)
            sources = row.pop("sources")
            joiner._open.append(_Recording(Rays(**row), sources))
        return joiner

    def finished(self, now: np.datetime64) -> Iterator[Block]:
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


def _plain(cell: pa.Scalar) -> Any:
    if isinstance(cell, pa.ListScalar) and cell.is_valid:
        return cell.values.to_numpy(zero_copy_only=False, writable=True)
    return cell.as_py()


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
