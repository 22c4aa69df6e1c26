"""Which files of a folder or glob are new or have changed, without looking at all of them each time."""

import glob
import os
import re
import stat
from collections import deque
from collections.abc import Iterator
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple

from fsspec.utils import glob_translate

from airside.readers.files.kinds import is_hidden, is_never_data
from airside.readers.folders import OUT_MARKER, WRITTEN, absolute

# What changed last is looked at in every poll, and the rest in turns.
_RECENT, _IN_TURN = 200, 200
# What copying programs and browsers call a file until it is whole.
_UNFINISHED = re.compile(r"(?i).*(\.(part|partial|filepart|crdownload|tmp|temp|swp)|~|\.json\.\w{6})")
# A folder may change again within one step of its time, which is 2 s on the coarsest disks.
_FINE_STEP_S, _COARSE_STEP_S = 0.05, 2.0


class Mark(NamedTuple):
    size: int
    time_ns: int


class Listing:
    """The files that `local_files` would find. A folder is listed again only when its own time has changed."""

    def __init__(self, spec: str) -> None:
        named = absolute(spec)
        self.spec, self.top, self._wanted, self._depth = spec, named, None, 0
        if is_glob(spec):
            self.top = Path(*takewhile(lambda part: not glob.has_magic(part), named.parts))
            self._wanted = re.compile(glob_translate(re.sub(r"\*\*(?=[^/])", "**/*", named.as_posix())))
            self._depth = 0 if "**" in spec else len(named.parts)
        self._marks: dict[str, Mark | None] = {}
        self._names: dict[str, set[str]] = {}  # in each folder
        self._recent: dict[str, None] = {}
        self._turns: deque[str] = deque()

    def changes(self, now: float) -> dict[Path, Mark]:
        """Since the last call. The first gives all files."""
        if not self._turns:
            self._turns.extend(self._marks)
        in_turn = [self._turns.popleft() for _ in range(min(_IN_TURN, len(self._turns)))]
        looked_at = dict.fromkeys([str(self.top), *self._recent, *filter(self._marks.__contains__, in_turn)])
        changed = [each for path in looked_at for each in self._look_at(path, now)]
        for path, _ in sorted(changed, key=lambda each: each[1].time_ns)[-_RECENT:]:
            # A file's folders stay recent with it, since the next file will come there or beside them.
            for each in [*filter(self._names.__contains__, map(str, Path(path).parents)), path]:
                self._recent.pop(each, None)
                self._recent[each] = None
        self._recent = dict.fromkeys(list(self._recent)[-_RECENT:])
        return {Path(path): mark for path, mark in changed if path not in self._names}

    def covers(self, path: Path) -> bool:
        if self._wanted is None:
            return path.is_relative_to(self.top)
        return any(self._wanted.match(each.as_posix()) for each in (path, *path.parents))

    def _look_at(self, path: str, now: float) -> Iterator[tuple[str, Mark]]:
        try:
            facts = os.stat(path)  # noqa: PTH116 (several times as fast)
        except OSError:
            self._forget(path)
            return
        mark = Mark(facts.st_size, facts.st_mtime_ns)
        if self._marks.get(path) == mark:
            return
        self._marks[path] = mark
        if stat.S_ISDIR(facts.st_mode):
            if abs(now - facts.st_mtime) < (_FINE_STEP_S if mark.time_ns % 10**7 else _COARSE_STEP_S):
                self._marks[path] = None
            for name in sorted(self._new_names(path)):
                if self._is_followed(Path(path, name)):
                    yield from self._look_at(str(Path(path, name)), now)
            yield path, mark
        elif stat.S_ISREG(facts.st_mode):
            yield path, mark

    def _new_names(self, folder: str) -> set[str]:
        before = self._names.get(folder, set())
        try:
            names = set(os.listdir(folder))  # noqa: PTH208
        except OSError:
            names = set()
        self._names[folder] = names
        for name in before - names:
            self._forget(str(Path(folder, name)))
        return names - before

    def _is_followed(self, path: Path) -> bool:
        if is_hidden(path.name) or _UNFINISHED.fullmatch(path.name):
            return False
        if not path.is_dir():
            return not is_never_data(path.name) and self.covers(path) and not _is_ours(path)
        leads_back = path.is_symlink() and any(each.resolve().is_relative_to(path.resolve()) for each in path.parents)
        may_match = not self._depth or len(path.parts) < self._depth or self.covers(path)
        return may_match and not leads_back and not _is_ours(path)

    def _forget(self, path: str) -> None:
        self._marks.pop(path, None)
        self._recent.pop(path, None)
        self._names.get(str(Path(path).parent), set()).discard(Path(path).name)
        for name in self._names.pop(path, set()):
            self._forget(str(Path(path, name)))


def is_glob(spec: str) -> bool:
    """A real name wins over a pattern, since names may hold brackets."""
    return glob.has_magic(spec) and not absolute(spec).exists()


def _is_ours(path: Path) -> bool:
    """Whether Airside writes it, in an `out` that lies among the inputs."""
    return any(
        path.match(name) and (path.parents[name.count("/")] / OUT_MARKER).exists()
        for name in WRITTEN
        if name.endswith(path.name)
    )
