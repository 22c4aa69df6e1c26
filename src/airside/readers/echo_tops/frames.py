"""Echo tops as one array of time, y and x, whose frames stay on disk until they are asked for."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from pathlib import Path
from typing import Any

import numpy as np
import pyproj

from airside.arrays import Floats, Ints, wrap_deg
from airside.errors import AirsideError
from airside.storage.fingerprints import file_fingerprint, fingerprint

_HIGHEST_FT = 90_000.0
# A frame serves until the next is well overdue, within these limits.
_FRESH_S = (600.0, 5400.0)
_OVERDUE = 1.5


class NotEchoTops(AirsideError):
    """A sound file of another kind, which a run over a folder skips. The message is the reason."""


@contextmanager
def named_damage(path: Path) -> Iterator[None]:
    """The decoders of these binary formats fail in a dozen ways on a file that is cut short."""
    try:
        yield
    except AirsideError:
        raise
    except Exception as error:
        raise AirsideError(f"{path} is damaged or incomplete ({error}). Fetch it again, or leave it out.") from None


@dataclass(frozen=True)
class Lattice:
    """Evenly spaced cell centres, as (y, x) in the units of the projection. A step may be negative."""

    crs: str
    first: tuple[float, float]
    step: tuple[float, float]
    shape: tuple[int, int]

    @cached_property
    def _projection(self) -> pyproj.Transformer:
        crs = pyproj.CRS(self.crs)
        return pyproj.Transformer.from_crs(crs.geodetic_crs, crs, always_xy=True)

    @cached_property
    def _is_in_degrees(self) -> bool:
        return pyproj.CRS(self.crs).is_geographic

    def cells_at(self, latitude: Floats, longitude: Floats) -> Floats:
        """Fractional (row or column, point). It may lie off the lattice."""
        x, y = self._projection.transform(longitude, latitude)
        if self._is_in_degrees:
            middle = self.first[1] + self.step[1] * self.shape[1] / 2
            x = middle + wrap_deg(x - middle)
        return np.stack([(y - self.first[0]) / self.step[0], (x - self.first[1]) / self.step[1]])

    def place_of(self, row: Any, column: Any) -> tuple[Any, Any]:
        """Latitude and longitude."""
        x, y = self.first[1] + self.step[1] * column, self.first[0] + self.step[0] * row
        return self._projection.transform(x, y, direction="INVERSE")[::-1]


@dataclass(frozen=True)
class FileFrames:
    """What a reader makes of one file. `read` yields the frames with the given numbers, in feet."""

    path: Path
    lattice: Lattice
    issued_s: Floats
    read: Callable[[Sequence[int]], Iterator[Floats]]
    note: str  # the format, and what was assumed about it


@dataclass(frozen=True)
class EchoTops:
    """Tops in feet above sea level: 0 where there is no echo, and NaN where nothing is known."""

    files: Sequence[FileFrames]
    delay_s: float = 0.0  # from a frame's own time until a user has it
    skipped: Sequence[str] = ()

    @cached_property
    def _index(self) -> tuple[Floats, Ints, Ints]:
        """Each frame's time, file and number there. Of frames with one time, the first file's is kept."""
        counts = [len(each.issued_s) for each in self.files]
        seconds, kept = np.unique(np.concatenate([each.issued_s for each in self.files]), return_index=True)
        number = np.concatenate([np.arange(count) for count in counts])
        return seconds + self.delay_s, np.repeat(np.arange(len(counts)), counts)[kept], number[kept]

    @property
    def lattice(self) -> Lattice:
        return self.files[0].lattice

    @property
    def issued_s(self) -> Floats:
        return self._index[0]

    @property
    def shape(self) -> tuple[int, int, int]:
        return len(self.issued_s), *self.lattice.shape

    @cached_property
    def fresh_s(self) -> float:
        """How long a frame stands for the present."""
        usual_step_s = np.median(np.diff(self.issued_s)) if len(self.issued_s) > 1 else 0.0
        return float(np.clip(_OVERDUE * usual_step_s, *_FRESH_S))

    @property
    def notes(self) -> list[str]:
        formats = dict.fromkeys(each.note for each in self.files)
        return [*formats, f"A frame of echo tops is used for at most {self.fresh_s / 60:.0f} minutes.", *self.skipped]

    def latest(self, seconds: Floats) -> Ints:
        """The last frame issued by each time, or -1 if there is none or it is stale."""
        frame = np.searchsorted(self.issued_s, seconds, side="right") - 1
        return np.where(seconds - self.issued_s[frame] <= self.fresh_s, frame, -1)

    def fingerprint_between(self, first_s: float, last_s: float) -> str:
        """Of all that is seen of the weather between these times."""
        issued_s, file_of, number = self._index
        seen = (issued_s >= first_s - self.fresh_s) & (issued_s <= last_s)
        files, file = np.unique(file_of[seen], return_inverse=True)
        contents = [file_fingerprint(self.files[each].path) for each in files]
        return fingerprint(self.lattice, self.fresh_s, issued_s[seen], file, number[seen], contents)

    def frames(self, wanted: Sequence[int] | Ints) -> Iterator[Floats]:
        """One (y, x) array at a time. Rising order is fastest."""
        _, file_of, number = self._index
        for file, run in groupby(wanted, lambda frame: file_of[frame]):
            source = self.files[file]
            with named_damage(source.path):
                for tops_ft in source.read([int(number[frame]) for frame in run]):
                    if (tops_ft > _HIGHEST_FT).any():
                        raise AirsideError(
                            f"{source.path}: echo tops reach {np.nanmax(tops_ft):,.0f} ft, higher than any storm. "
                            "Check the file's units and its fill value."
                        )
                    yield tops_ft.astype(np.float32, copy=False)

    def __getitem__(self, frame: int) -> Floats:
        (tops_ft,) = self.frames([frame])
        return tops_ft
