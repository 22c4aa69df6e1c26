"""Unpack zip and tar archives, within limits."""

import lzma
import shutil
import stat
import tarfile
import zipfile
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path, PurePosixPath, PureWindowsPath
from typing import IO

from airside.errors import AirsideError
from airside.readers.files.kinds import is_archive, is_hidden, is_never_data
from airside.readers.scratch import scratch_path
from airside.storage.marks import file_mark

MOST_BYTES = 64 * 2**30
MOST_MEMBERS = 1_000_000
# Past the first GiB. Tables shrink about 10 to 50 times.
MOST_GROWTH = 500
_MOST_NESTED = 3
# RuntimeError is zipfile's for a password, or for a method of compression that it lacks.
_FAULTS = (zipfile.BadZipFile, tarfile.TarError, zlib.error, lzma.LZMAError, EOFError, OSError, RuntimeError)


@dataclass
class _Allowance:
    """What an archive and those inside it may still unpack to."""

    most_bytes: int
    used_bytes: int = 0
    members: int = 0

    def spend(self, size: int, archive: Path) -> None:
        self.used_bytes += size
        self.members += 1
        if self.used_bytes > self.most_bytes or self.members > MOST_MEMBERS:
            raise AirsideError(
                f"{archive} unpacks to over {self.most_bytes / 2**30:.3g} GiB or {MOST_MEMBERS:,} files. "
                "Unpack it yourself, and give the folder."
            )


def unpack(archive: Path) -> dict[str, Path | None]:
    """Each member's name and its temporary file. A link has none, since it could point anywhere."""
    return _unpack_once(archive, archive.stat().st_size, *file_mark(archive))


@lru_cache(maxsize=2**16)
def _unpack_once(archive: Path, size: int, *mark: int) -> dict[str, Path | None]:
    allowance = _Allowance(min(MOST_BYTES, max(2**30, MOST_GROWTH * size)))
    return _unpack(archive, archive.name, allowance, depth=1)


def _unpack(archive: Path, shown: str, allowance: _Allowance, depth: int) -> dict[str, Path | None]:
    if depth > _MOST_NESTED:
        raise AirsideError(f"{archive} lies within {_MOST_NESTED} other archives. Unpack it yourself.")
    folder = scratch_path(shown)
    try:
        members = _write_members(archive, folder, allowance)
    except AirsideError:
        shutil.rmtree(folder, ignore_errors=True)
        raise
    for name, path in list(members.items()):
        if path and is_archive(path):
            inner = _unpack(path, f"{shown}/{name}", allowance, depth + 1)
            members |= {f"{name}/{inner_name}": each for inner_name, each in inner.items()}
            del members[name]
            path.unlink()
    return members


def _write_members(archive: Path, folder: Path, allowance: _Allowance) -> dict[str, Path | None]:
    members: dict[str, Path | None] = {}
    is_zip = archive.suffix.lower() in {".zip", ""}
    try:
        for stored_name, size, content in _zip_members(archive) if is_zip else _tar_members(archive):
            name = PurePosixPath(stored_name.replace("\\", "/"))
            if name.is_absolute() or ".." in name.parts or PureWindowsPath(stored_name).drive:
                raise AirsideError(f"{archive} holds '{stored_name}', which would land outside it. Pack it again.")
            allowance.spend(size, archive)
            if any(map(is_hidden, name.parts)) or is_never_data(name.name):
                continue
            if (folder / name).exists():  # an archive can hold two files of one name
                name = name.parent / f"{allowance.members}_{name.name}"
            members[str(name)] = folder / name if content else None
            if content:
                (folder / name).parent.mkdir(parents=True, exist_ok=True)
                with (folder / name).open("wb") as file:
                    shutil.copyfileobj(content, file)
    except _FAULTS as error:
        if isinstance(error, OSError) and error.errno:
            raise AirsideError(f"{archive} cannot be unpacked into the temporary folder: {error.strerror}.") from None
        cause = "it needs a password" if "encrypted" in str(error) else str(error).splitlines()[0].rstrip(":")
        raise AirsideError(f"{archive} cannot be unpacked ({cause}). Fetch it again, or unpack it yourself.") from None
    return members


def _zip_members(archive: Path) -> Iterator[tuple[str, int, IO[bytes] | None]]:
    with zipfile.ZipFile(archive) as opened:
        for member in opened.infolist():
            if stat.S_ISLNK(member.external_attr >> 16):
                yield member.filename, 0, None
            elif not member.filename.endswith(("/", "\\")):
                with opened.open(member) as content:
                    yield member.filename, member.file_size, content


def _tar_members(archive: Path) -> Iterator[tuple[str, int, IO[bytes] | None]]:
    from airside.readers.files import content  # which imports pandas

    is_zstandard = archive.suffix.lower().endswith("zst")  # which tarfile lacks
    with (
        content.opened(archive) if is_zstandard else archive.open("rb") as stream,
        tarfile.open(fileobj=stream, mode="r|" if is_zstandard else "r") as opened,
    ):
        for member in opened:
            if member.issym():
                yield member.name, 0, None
            elif member.isfile():  # a hard link is a copy of another member
                yield member.name, member.size, opened.extractfile(member)
        # tarfile takes a copy that stopped within a header for the end. A whole archive ends in blocks of zeros,
        # and reading past them makes the decompressor compare its checksum.
        assert opened.fileobj is not None
        if not opened.fileobj.read(2**20):
            raise EOFError("it is cut short")
