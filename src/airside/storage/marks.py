"""What tells that a file or the installed software has changed."""

import hashlib
import platform
import re
from contextlib import suppress
from functools import cache
from importlib.metadata import PackageNotFoundError, requires, version
from pathlib import Path


def file_mark(path: Path) -> list[int]:
    """Its size, its time, and that of its last change of any kind, which `cp -p` and rsync cannot set back."""
    try:
        status = path.stat()
    except OSError:
        return []  # its reader will say why
    return [status.st_size, status.st_mtime_ns, status.st_ctime_ns]


def sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


@cache
def versions() -> dict[str, str]:
    """Of Python, Airside and its libraries, some of which bring data: airports, runways, zones and aircraft."""
    found = {"python": platform.python_version(), "airside": version("airside")}
    for requirement in requires("airside") or []:
        name = re.split(r"[^\w.-]", requirement)[0]
        with suppress(PackageNotFoundError):  # meant for another platform
            found[name] = version(name)
    return found
