"""The files behind a local file, folder or glob."""

import glob
import os
import re
from collections.abc import Iterator
from pathlib import Path

from airside.errors import AirsideError
from airside.readers.files.kinds import is_hidden, is_never_data

SAMPLES_FOLDER, RECORDED_FOLDER = "01_raw/samples", "01_raw/recorded"
_LAYERS = "02_intermediate 03_primary 04_feature 05_model_input 06_models 07_model_output 08_reporting"
# What Airside writes into an `out`, which it marks. Users may keep their inputs there too.
WRITTEN = (SAMPLES_FOLDER, RECORDED_FOLDER, "made_with.json", *_LAYERS.split())
OUT_MARKER = ".airside"


def absolute(spec: str) -> Path:
    return Path(os.path.abspath(Path(spec).expanduser()))  # noqa: PTH100 (links keep their names)


def local_files(key: str, spec: str) -> list[Path]:
    """Absolute paths. A broken link or a closed folder is listed, to be told."""
    named = absolute(spec)
    if named.is_symlink() and not named.exists():
        raise AirsideError(f"{key}: '{spec}' is a link to {named.readlink()}, which is not there.")
    # A real name wins over a pattern, since names may hold brackets.
    if named.exists() and not named.is_dir():
        return [named]
    matches = [named] if named.exists() else _matches(spec)
    if not matches:
        raise AirsideError(
            f"{key}: nothing matches '{spec}' (looked from {Path.cwd()}). "
            "Give a file, a folder, a glob, a URL, sample:NAME or public:NAME."
        )
    visited: set[Path] = set()
    paths = [path for match in matches for path in (_walk(match, visited) if match.is_dir() else [match])]
    paths = [path for path in paths if not (is_hidden(path.name) or is_never_data(path.name))]
    if not paths:
        raise AirsideError(f"{key}: the folder '{spec}' holds no files of data.")
    return paths


def _matches(pattern: str) -> list[Path]:
    """Python's glob would go round a loop of links under `**`, so that part is walked here."""
    top, is_deep, below = Path(glob.escape(str(Path.cwd())), Path(pattern).expanduser()).as_posix().partition("/**")
    matches = sorted(map(absolute, glob.glob(top or "/")))  # noqa: PTH207
    if not is_deep:
        return matches
    from fsspec.utils import glob_translate

    wanted = re.compile(glob_translate(f"**{below}" if below[:1] in {"", "/"} else f"**/*{below}"))
    visited: set[Path] = set()
    return [
        path
        for folder in filter(Path.is_dir, matches)
        for path in _walk(folder, visited)
        if any(
            wanted.match(each.as_posix()) for each in (path.relative_to(folder), *path.relative_to(folder).parents[:-1])
        )
    ]


def _walk(top: Path, visited: set[Path]) -> Iterator[Path]:
    """Each real folder once, under its own name rather than a link's. A link back up the tree is not followed."""
    real_top = top.resolve()
    ours = {out / name for out in real_top.parents if (out / OUT_MARKER).exists() for name in WRITTEN} - {real_top}
    folders = [top]
    linked: list[Path] = []
    while folders or linked:
        folder = folders.pop() if folders else linked.pop(0)
        real = folder.resolve()
        if real in visited or real in ours or real in real_top.parents:
            continue
        visited.add(real)
        try:
            entries = sorted(os.scandir(folder), key=lambda entry: entry.name)
        except PermissionError:
            yield folder
            continue
        if any(entry.name == OUT_MARKER for entry in entries):
            ours |= {real / name for name in WRITTEN}
        for entry in entries:
            path = folder / entry.name
            if is_hidden(entry.name):
                continue
            if path.is_dir():
                (linked if entry.is_symlink() else folders).append(path)
            elif (entry.is_symlink() or entry.is_file()) and real / entry.name not in ours:
                yield path
