"""Add row groups to a Parquet file as the bytes that they are. Arrow can only decode them and encode them again.

A file is its row groups, and then a footer that says where they lie. The numbers of the footer's fields are those of
parquet.thrift in Apache's parquet-format.
"""

import os
from dataclasses import dataclass
from io import BytesIO
from typing import IO, Self

from airside.storage.growing.thrift import I64, LIST, STRUCT, Struct, encoded, read_struct

MAGIC = b"PAR1"
_FILE_ROWS, _ROW_GROUPS = 3, 4
_COLUMNS, _GROUP_ROWS, _GROUP_OFFSET, _ORDINAL = 1, 3, 5, 7
_CHUNK_OFFSET, _DETAILS = 2, 3
_CHUNK_BYTES, _DATA_OFFSET, _DICTIONARY_OFFSET = 7, 9, 11
_BLOOM_FILTER = (14, 15)


@dataclass(frozen=True)
class RowGroup:
    rows: int
    start: int  # in bytes, as is `stop`
    stop: int
    entry: bytes  # in the footer


@dataclass
class Footer:
    fields: Struct
    groups: list[RowGroup]

    @classmethod
    def of(cls, file: IO[bytes]) -> Self:
        fields, groups = _read_footer(file)
        return cls(fields, [_row_group(group, 0) for group in groups if group[_COLUMNS][1][1]])

    @property
    def data_bytes(self) -> int:
        """Where the next row group goes."""
        return self.groups[-1].stop if self.groups else len(MAGIC)

    def splice(self, source: IO[bytes], target: IO[bytes]) -> None:
        """Write the rows of a file of the same schema to `target`, which stands at `data_bytes`."""
        for group in _read_footer(source)[1]:
            if group[_GROUP_ROWS][1]:
                start, stop = _extent(group)
                source.seek(start)
                target.write(source.read(stop - start))
                self.groups.append(_row_group(group, self.data_bytes - start))

    def as_bytes(self) -> bytes:
        """What ends the file."""
        rows, entries = sum(group.rows for group in self.groups), [group.entry for group in self.groups]
        footer = encoded(STRUCT, self.fields | {_FILE_ROWS: (I64, rows), _ROW_GROUPS: (LIST, (STRUCT, entries))})
        return footer + len(footer).to_bytes(4, "little") + MAGIC


def _read_footer(file: IO[bytes]) -> tuple[Struct, list[Struct]]:
    file.seek(-8, os.SEEK_END)
    length = int.from_bytes(file.read(4), "little")
    file.seek(-8 - length, os.SEEK_END)
    fields = read_struct(BytesIO(file.read(length)))
    return fields, fields.pop(_ROW_GROUPS)[1][1]


def _extent(group: Struct) -> tuple[int, int]:
    first, last = (group[_COLUMNS][1][1][at][_DETAILS][1] for at in (0, -1))
    starts = [(details.get(_DICTIONARY_OFFSET) or details[_DATA_OFFSET])[1] for details in (first, last)]
    return starts[0], starts[1] + last[_CHUNK_BYTES][1]


def _row_group(group: Struct, shift: int) -> RowGroup:
    """Moved by `shift` bytes, and without the optional indexes, which lie elsewhere in the file."""
    start, stop = _extent(group)
    chunks = []
    for chunk in group[_COLUMNS][1][1]:
        details = {number: field for number, field in chunk[_DETAILS][1].items() if number not in _BLOOM_FILTER}
        for number in details.keys() & {_DATA_OFFSET, _DICTIONARY_OFFSET}:
            details[number] = I64, details[number][1] + shift
        chunks.append({_CHUNK_OFFSET: (I64, 0), _DETAILS: (STRUCT, details)})
    moved = group | {_COLUMNS: (LIST, (STRUCT, chunks)), _GROUP_OFFSET: (I64, start + shift)}
    moved.pop(_ORDINAL, None)
    return RowGroup(group[_GROUP_ROWS][1], start + shift, stop + shift, encoded(STRUCT, moved))
