"""A file's bytes and first lines, and the signs that it is too large or damaged."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import charset_normalizer
import pandas as pd
import pyarrow as pa

from airside.errors import AirsideError

MAX_FILE_BYTES = 4 * 2**30
BLOCK_BYTES = 2**24
_HEAD_BYTES = 2**16
_DATA_NAME = re.compile(r"\.(csv|tsv|txt|parquet|pq|jsonl?|sbs|hpl|nc4?|cdf|h5|hdf5?|npz)(\.gz)?$", re.IGNORECASE)
_CURE = "Fetch it again, or move it out of the input."


def check_size(path: Path) -> None:
    """Refuse a file that is too large to be read whole."""
    if path.stat().st_size > MAX_FILE_BYTES:
        raise AirsideError(f"{path} is over {MAX_FILE_BYTES // 2**30} GiB. Split it, for example by hour.")


def read_bytes(path: Path, count: int | None = None) -> bytes:
    """A file's content, unpacked. readsb gzips its traces without saying so in their names."""
    with _opened(path) as stream:
        if count is not None:
            return stream.read(count)
        check_size(path)
        blocks: list[bytes] = []
        while block := stream.read(BLOCK_BYTES):
            blocks.append(block)
            if len(blocks) * BLOCK_BYTES > MAX_FILE_BYTES:
                raise AirsideError(
                    f"{path} unpacks to over {MAX_FILE_BYTES // 2**30} GiB. Split it, for example by hour."
                )
        return b"".join(blocks)


def _opened(path: Path) -> pa.NativeFile:
    return pa.input_stream(path, compression="gzip" if is_gzip(path) else "detect")


def is_gzip(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(2) == b"\x1f\x8b"


def read_head(path: Path) -> tuple[str, str]:
    """The first lines of a text file, which may be compressed, and its encoding. Empty for binary files."""
    raw = read_bytes(path, _HEAD_BYTES)
    if len(raw) == _HEAD_BYTES:
        raw = raw.rstrip(bytes(range(128, 256)))  # or it could end inside a character
    matches = charset_normalizer.from_bytes(raw, cp_isolation=["utf_8", "utf_16", "utf_16_le", "cp1252"])
    match = max(matches, key=lambda each: each.encoding == "utf_8", default=None)
    return (str(match), match.encoding) if match else ("", "utf_8")


@contextmanager
def named_faults(path: Path) -> Iterator[None]:
    """Turn a library's failure to read the file into a message that names it."""
    try:
        yield
    except (OSError, EOFError, pa.ArrowException, pd.errors.ParserError) as error:
        cause = str(error).strip().rstrip(".").removeprefix("Error tokenizing data. C error: ")
        raise AirsideError(f"{path} cannot be read: {cause}. Mend the file or save it again.") from None


def is_parquet(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(4) == b"PAR1" or path.suffix.lower() in {".parquet", ".pq"}


def check_not_junk(path: Path, head: str) -> None:
    """For a file of no binary format that we know: refuse what a failed export or download leaves under a data name."""
    if not _DATA_NAME.search(path.name):
        return
    head = head.lstrip().lower()
    if not path.stat().st_size:
        raise AirsideError(f"{path} is empty. {_CURE}")
    if not head or head.startswith(("<!doctype", "<html", "<?xml")):
        raise AirsideError(
            f"{path} holds {'a web page' if head else 'nothing readable'}, not what its name says. {_CURE}"
        )


def check_no_holes(path: Path, encoding: str) -> None:
    """A crash or a stopped download leaves zero bytes, which pandas would pass over. An archive has its checksum."""
    hole = bytes(8 if encoding.startswith("utf_16") else 2)
    with _opened(path) as stream:
        while stream.seekable() and (block := stream.read(BLOCK_BYTES)):
            if hole in block:
                raise AirsideError(f"{path} has a stretch of zero bytes in place of text. {_CURE}")


def last_line(path: Path, encoding: str) -> str:
    """What follows the last line break of a file that is not compressed."""
    with _opened(path) as stream:
        if not stream.seekable():
            return ""
        stream.seek(max(stream.size() - _HEAD_BYTES, 0))
        return re.split("[\r\n]", stream.read().decode(encoding, "replace"))[-1]
