"""From blocks of rays, in order of time, to scans with their names."""

from collections import Counter
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from itertools import product
from typing import get_args

import numpy as np

from airside.readers.scans.joining import Block, Joiner
from airside.readers.scans.patterns import ScanKind, split_scans
from airside.readers.scans.rays import Rays
from airside.readers.site import Site
from airside.turbulence.scans.ground import at_site, bearings

KINDS = get_args(ScanKind)

# By file, and then by a kind of scan (how many it gave) or by a reason (how many rays were left out for it).
Tally = Counter[tuple[str, str]]


@dataclass(frozen=True)
class Scan:
    scan_id: str
    source: str
    kind: ScanKind
    rays: Rays  # as the file and the site give them
    file_position_off_m: float = 0.0  # how far the site is from where the file says that the LiDAR stood


@dataclass
class ScanStream:
    """Without a `stare_window_s` it gives only the PPIs."""

    site: Site
    stare_window_s: float | None
    joiner: Joiner = field(default_factory=Joiner)
    tally: Tally = field(default_factory=Counter)

    def add(self, blocks: Iterable[Block]) -> list[Scan]:
        """The scans that no later block can change."""
        return self._named((done for block in blocks for done in self.joiner.add(*block)), self.tally)

    def finished(self, now: np.datetime64) -> list[Scan]:
        """The same, given that no block will begin before `now`."""
        return self._named(self.joiner.finished(now), self.tally)

    def unfinished(self) -> tuple[list[Scan], Tally]:
        """The other scans, and the tally, if nothing more were to come. The stream stays as it is."""
        tally = self.tally.copy()
        return self._named(self.joiner.rest(), tally), tally

    def forget(self, sources: Collection[str]) -> None:
        """Before these files are added again."""
        self.joiner.forget(sources)
        self.tally = Counter({what: number for what, number in self.tally.items() if what[0] not in sources})

    def keep_open_files(self) -> None:
        """Count only what numbers the scans still to come, so that an endless stream takes no more memory."""
        counted = product(self.joiner.sources(), KINDS)
        self.tally = +Counter({what: self.tally[what] for what in counted})
        self.joiner.repeated.clear()

    def _named(self, blocks: Iterable[Block], tally: Tally) -> list[Scan]:
        named = []
        for source, rays in blocks:
            placed = at_site(rays, self.site)
            scans, left_out = split_scans(placed, self.stare_window_s)
            tally.update({(source, str(reason)): count for reason, count in left_out.items()})
            off_m = _apart_m(rays, placed)
            for kind, scan in scans:
                tally[source, kind] += 1
                scan_id = f"{source}#{'' if kind == 'ppi' else kind}{tally[source, kind]}"
                named.append(Scan(scan_id, source, kind, scan, off_m))
        return named


def _apart_m(rays: Rays, placed: Rays) -> float:
    if rays.latitude is None or rays.longitude is None:
        return 0.0
    _, (off_m,) = bearings(rays.latitude, rays.longitude, np.array([placed.latitude]), np.array([placed.longitude]))
    return off_m
