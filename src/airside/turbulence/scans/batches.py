"""Work on the scans of many files a period at a time, and only where something has changed since the last run.

Each period hands the next the rays that a later file might carry on, so the scans are those of one unbroken stream.
"""

from bisect import bisect_left
from collections import Counter, deque
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import partial
from itertools import accumulate, count, groupby, pairwise
from tempfile import TemporaryFile
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from airside.parallel.progress import track
from airside.parallel.workers import mapped
from airside.readers.scans.joining import Joiner
from airside.readers.scans.layout import ScanLayout
from airside.readers.site import Site
from airside.readers.sources import InputFiles
from airside.storage.fingerprints import fingerprint
from airside.storage.memo import Kept, Memo, Step, joined
from airside.storage.tables import ChunkedTable, parquet_bytes
from airside.turbulence.scans.shelf import Part, Shelf
from airside.turbulence.scans.stream import KINDS, Scan, ScanStream, Tally

Work = Callable[[list[Scan]], Mapping[str, pd.DataFrame]]

# About 40 sweeps of the paper's LiDAR: enough to share the cost of a table, and little to do again.
GATES_A_PERIOD = 600_000
REPEATED = "recorded twice, so joined to the other recording and counted once"
_HELD = "held for the next period"
_TALLY, _CARRIED = "tally", "carried"
_ALL_TIME_NS = 2**63


class Worked(NamedTuple):
    tables: dict[str, ChunkedTable]
    tally: Tally
    checksums: dict[str, str]  # of the files behind URLs


def in_batches(
    work: Work,
    files: InputFiles,
    layout: ScanLayout,
    site: Site,
    stare_window_s: float | None,
    memo: Memo,
    name: str,
    depends_on: Any,
) -> Worked:
    """The tables that `work` gives for the scans, and what became of each file. `depends_on` is what shapes `work`."""
    reading = (layout, files.timezone, files.skip_damaged)
    with TemporaryFile() as store:
        shelf = Shelf(files, layout, store)
        with memo.step(f"{name}.files", reading) as step:
            parts = shelf.list_parts(step)
        with memo.step(name, site, stare_window_s, depends_on) as step:
            chain = _Chain(step, shelf, site, stare_window_s)
            periods = in_periods([part for part in parts if not part.reason])
            for encoded in mapped(partial(_encoded, work), chain.new_pieces(periods), are_small=True, holds_lock=True):
                key, handed_on = chain.waiting.popleft()
                chain.kept[key] = step.keep(key, encoded | handed_on)
    chain.tally.update({(part.source, part.reason): 0 for part in parts if part.reason})
    tables = joined(piece for piece in chain.kept.values() if piece)
    return Worked(
        {name: table for name, table in tables.items() if name not in (_TALLY, _CARRIED)},
        chain.tally,
        {part.source: part.sha256 for part in parts if part.sha256},
    )


def in_periods(parts: list[Part]) -> list[list[Part]]:
    """By their start. All time is halved until each period is small, so a new file can split only its own."""
    parts = sorted(parts, key=lambda part: part.start_ns)
    starts, gates = [part.start_ns for part in parts], [0, *accumulate(part.gates for part in parts)]

    def halved(first: int, stop: int, start_ns: int, span_ns: int) -> list[list[Part]]:
        if gates[stop] - gates[first] <= GATES_A_PERIOD or span_ns == 1:
            return [parts[first:stop]] if stop > first else []
        half_ns = span_ns // 2
        middle = bisect_left(starts, start_ns + half_ns, first, stop)
        return halved(first, middle, start_ns, half_ns) + halved(middle, stop, start_ns + half_ns, half_ns)

    return halved(0, len(parts), -_ALL_TIME_NS, 2 * _ALL_TIME_NS)


@dataclass
class _Chain:
    """A period is kept in one or more pieces. The last of them also has its tally, and the rays that it hands on."""

    step: Step
    shelf: Shelf
    site: Site
    stare_window_s: float | None
    tally: Tally = field(default_factory=Counter)
    kept: dict[tuple[str, int], Kept | None] = field(default_factory=dict)  # None while it is being worked on
    waiting: deque[tuple[tuple[str, int], dict[str, bytes]]] = field(default_factory=deque)

    def new_pieces(self, periods: list[list[Part]]) -> Iterator[list[Scan]]:
        carried, held = b"", list[str]()
        for parts, following in track(list(pairwise([*periods, []])), "Periods of scans"):
            until_ns = following[0].start_ns if following else None
            sources = [*held, *(part.source for part in parts)]
            # A file's scans are numbered on from those that earlier periods found in it.
            before = +Counter({(source, kind): self.tally[source, kind] for source in sources for kind in KINDS})
            key = fingerprint(carried, [f"{part.source} {part.digest}" for part in parts], until_ns, before)
            if last := self._recall(key):
                carried = last.paths[_CARRIED].read_bytes()
                tally = Counter({(source, what): number for source, what, number in last[_TALLY].to_numpy()})
            else:
                scans, tally, carried = self._join(parts, until_ns, carried, before)
                rows = pd.DataFrame([(*what, number) for what, number in tally.items()], columns=["file", "what", "n"])
                for number, piece in enumerate(pieces := _in_pieces(scans)):
                    self.kept[key, number] = None
                    is_last = number == len(pieces) - 1
                    handed_on = {_TALLY: parquet_bytes(rows), _CARRIED: carried} if is_last else {}
                    self.waiting.append(((key, number), handed_on))
                    yield piece
            held = [source for source, what in tally if what == _HELD]
            self.tally.update({what: number for what, number in tally.items() if what[1] != _HELD})

    def _recall(self, key: str) -> Kept | None:
        """The period's last piece, if all of them are there."""
        pieces = {}
        for number in count():
            if (piece := self.step.recall((key, number))) is None:
                break
            pieces[key, number] = piece
            if _TALLY in piece.paths:
                self.kept |= pieces
                return piece
        return None

    def _join(
        self, parts: list[Part], until_ns: int | None, carried: bytes, before: Tally
    ) -> tuple[list[Scan], Tally, bytes]:
        stream = ScanStream(self.site, self.stare_window_s, Joiner.restored(carried), before.copy())
        scans = stream.add(self.shelf.blocks(parts))
        if until_ns is None:
            (rest, tally), carried = stream.unfinished(), b""
        else:
            rest, tally = stream.finished(np.datetime64(until_ns, "ns")), stream.tally
            tally.update((source, _HELD) for source in stream.joiner.sources())
            carried = stream.joiner.state()
        tally.update({(source, REPEATED): rays for source, rays in stream.joiner.repeated.items()})
        return scans + rest, tally - before, carried


def _in_pieces(scans: list[Scan]) -> list[list[Scan]]:
    """One file may hold far more than a period should."""
    gates = accumulate((scan.rays.velocity_mps.size for scan in scans), initial=0)
    pieces = groupby(zip(gates, scans, strict=False), lambda pair: pair[0] // (2 * GATES_A_PERIOD))
    return [[scan for _, scan in piece] for _, piece in pieces] or [[]]


def _encoded(work: Work, scans: list[Scan]) -> dict[str, bytes]:
    return {name: parquet_bytes(table) for name, table in work(scans).items()} if scans else {}
