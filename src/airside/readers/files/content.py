"""A file's bytes and first lines, and the signs that it is too large or damaged."""

import bz2
import gzip
import io
import lzma
import re
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any, Literal

import charset_normalizer
import pandas as pd
import pyarrow as pa

from airside.errors import AirsideError
from airside.readers.files.kinds import is_workbook

MAX_FILE_BYTES = 4 * 2**30
BLOCK_BYTES = 2**24
HEAD_BYTES = 2**16
_DATA_NAME = re.compile(
    r"(?i)\.(csv|tsv|txt|parquet|pq|feather|arrow|jsonl?|ndjson|xls[xmb]?|ods|sbs|hpl|scn|nc4?|cdf|h5|hdf5?|npz)"
    r"(\.(gz|bz2|xz|zst))?$"
)
_UNPACKERS: dict[bytes, Callable[[Path], Any]] = {
    b"\x1f\x8b": gzip.open,
    b"BZh": bz2.open,
    b"\xfd7zXZ": lzma.open,
    b"\x28\xb5\x2f\xfd": lambda path: io.BufferedReader(pa.input_stream(path, compression="zstd")),
}
_JSON_START = re.compile(r'(\s*(#|//)[^\n]*\n)*\s*(\[\s*[\[\]{]|\{\s*["}])')
_CURE = "Fetch it again, or move it out of the input."


def check_size(path: Path) -> None:
    """Refuse a file that is too large to be read whole."""
    if path.stat().st_size > MAX_FILE_BYTES:
        raise AirsideError(f"{path} is over {MAX_FILE_BYTES // 2**30} GiB. Split it, for example by hour.")


def read_bytes(path: Path, count: int | None = None) -> bytes:
    """A file's content, unpacked. readsb gzips its traces without saying so in their names."""
    with opened(path) as stream:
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


def read_text(path: Path, encoding: str) -> str:
    """A file's text, unpacked, with plain line ends."""
    with named_faults(path):
        return io.TextIOWrapper(io.BytesIO(read_bytes(path)), encoding, "replace").read().lstrip("\ufeff")


def opened(path: Path) -> IO[bytes]:
    """A file to read, unpacked on the way if it is compressed."""
    unpack = _unpacker(path)
    return unpack(path) if unpack else path.open("rb")


def is_compressed(path: Path) -> bool:
    return _unpacker(path) is not None


def _unpacker(path: Path) -> Callable[[Path], Any] | None:
    with path.open("rb") as file:
        start = file.read(8)
    return next((unpack for magic, unpack in _UNPACKERS.items() if start.startswith(magic)), None)


def read_head(path: Path) -> tuple[str, str]:
    """The first lines of a text file, which may be compressed, and its encoding. Empty for binary files."""
    raw = read_bytes(path, HEAD_BYTES)
    if len(raw) == HEAD_BYTES:
        raw = raw.rstrip(bytes(range(128, 256)))  # or it could end inside a character
    matches = charset_normalizer.from_bytes(raw, cp_isolation=["utf_8", "utf_16", "utf_16_le", "cp1252"])
    match = max(matches, key=lambda each: each.encoding == "utf_8", default=None)
    return (str(match), match.encoding) if match else ("", "utf_8")


@contextmanager
def named_faults(path: Path) -> Iterator[None]:
    """Turn a library's failure to read the file into a message that names it."""
    try:
        yield
    except (OSError, EOFError, lzma.LZMAError, zlib.error, pa.ArrowException, pd.errors.ParserError) as error:
        cause = str(error).strip().rstrip(".").removeprefix("Error tokenizing data. C error: ")
        raise AirsideError(f"{path} cannot be read: {cause}. Mend the file or save it again.") from None


def table_format(path: Path) -> Literal["parquet", "arrow", "workbook", "json", "text"]:
    """How a file is to be read as a table, by its content. Some programs save text under the name `.xls`."""
    start = read_bytes(path, 4096)
    if start.startswith(b"PAR1") or path.suffix.lower() in {".parquet", ".pq"}:
        return "parquet"
    if start.startswith((b"ARROW1", b"FEA1", b"\xff\xff\xff\xff")):
        return "arrow"
    if start.startswith((b"PK\3\4", b"\xd0\xcf\x11\xe0")) and is_workbook(path.name):
        return "workbook"
    return "json" if _JSON_START.match(start.replace(b"\0", b"").decode("ascii", "ignore")) else "text"


def check_not_junk(path: Path, head: str) -> None:
    """For a file of no binary format that we know: refuse what a failed export or download leaves under a data name."""
    if not _DATA_NAME.search(path.name):
        return
    head = head.lstrip().lower()
    if not path.stat().st_size:
        raise AirsideError(f"{path} is empty. {_CURE}")
    if not head or head.startswith(("<!doctype", "<html", "<?xml", "<table")):
        raise AirsideError(
            f"{path} holds {'a web page' if head else 'nothing readable'}, not what its name says. {_CURE}"
        )


def check_no_holes(path: Path, encoding: str) -> None:
    """A crash or a stopped download leaves zero bytes, which pandas would pass over. An archive has its checksum."""
    hole = bytes(8 if encoding.startswith("utf_16") else 2)
    if is_compressed(path):
        return
    with path.open("rb") as stream:
        while block := stream.read(BLOCK_BYTES):
            if 0 in block and hole in block:  # one byte is far quicker to seek
                raise AirsideError(f"{path} has a stretch of zero bytes in place of text. {_CURE}")


def last_line(path: Path, encoding: str) -> str:
    """What follows the last line break of a file that is not compressed."""
    if is_compressed(path):
        return ""
    with path.open("rb") as stream:
        stream.seek(max(path.stat().st_size - HEAD_BYTES, 0))
        return re.split("[\r\n]", stream.read().decode(encoding, "replace"))[-1]
