"""What a watch has recorded of a file that is rewritten, such as aircraft.json. It stands in for that file's past."""

import hashlib
import os
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from airside.readers.files.input_files import InputFiles, Origin
from airside.readers.folders import absolute
from airside.readers.following.listing import Listing
from airside.storage.places import is_url

_SOURCE = ".source"


def recording_folder(recorded: Path, source: Path) -> Path:
    """Made if it is new."""
    folder = recorded / f"{source.stem}-{hashlib.sha256(os.fsencode(source)).hexdigest()[:8]}"
    if not (folder / _SOURCE).exists():
        folder.mkdir(parents=True, exist_ok=True)
        (folder / ".draft").write_bytes(os.fsencode(source))
        (folder / ".draft").replace(folder / _SOURCE)
    return folder


def recordings_of(recorded: Path, specs: Sequence[str]) -> dict[Path, tuple[Path, str]]:
    """The folders that hold the past of these places, each with the file that was recorded and its place."""
    sources = {note.parent: Path(os.fsdecode(note.read_bytes())) for note in sorted(recorded.glob(f"*/{_SOURCE}"))}
    local = [spec for spec in specs if not is_url(spec) and not spec.startswith(("sample:", "public:"))]
    return {
        folder: (source, spec)
        for folder, source in sources.items()
        for spec in reversed(local)
        if Listing(spec).covers(source) and any(folder.glob("[!.]*"))
    }


def with_recordings(recorded: Path, specs: Sequence[str]) -> list[str]:
    """The places to read. A recorded file is left out, since it may be half written or gone."""
    found = recordings_of(recorded, specs)
    gone = {spec for source, spec in found.values() if absolute(spec) == source or not source.exists()}
    kept = [spec for spec in specs if spec not in gone or any(absolute(spec).glob("[!.]*"))]
    return [*kept, *map(str, found)]


def find_recorded(recorded: Path, specs: Sequence[str], find: Callable[[list[str]], InputFiles]) -> InputFiles:
    """The files of these places with their recordings, which go by the name of the file that was recorded."""
    files, found = find(with_recordings(recorded, specs)), recordings_of(recorded, specs)
    if not found:
        return files
    sources = {source for source, _ in found.values()}
    paths = tuple(path for path in files.paths if path not in sources)
    past = {path: found[path.parent] for path in paths if path.parent in found}
    return as_recorded(replace(files, paths=paths), past, specs)


def as_recorded(files: InputFiles, past: dict[Path, tuple[Path, str]], specs: Sequence[str]) -> InputFiles:
    """With the files of recordings, given like the folders of `recordings_of`."""
    return replace(
        files,
        name=", ".join(specs),
        paths=tuple(dict.fromkeys([*files.paths, *past])),
        datasets=files.datasets | {path: spec for path, (_, spec) in past.items()},
        origins=files.origins | {path: Origin(source.as_posix()) for path, (source, _) in past.items()},
        named=tuple(absolute(spec).as_posix() for spec in specs),
    )
