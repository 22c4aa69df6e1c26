"""Choose the reader of a table by its content."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import pandas as pd

from airside.errors import AirsideError
from airside.readers.files.content import check_size, named_faults, table_format
from airside.readers.spelling.zones import zone_in_titles
from airside.readers.table import arrow, records, text, workbook
from airside.readers.table.headings import ALL_ROWS, Spellings, Wanted
from airside.readers.table.user_table import UserTable

_READERS = {
    "parquet": (arrow.parquet_headings, arrow.read_parquet),
    "arrow": (arrow.feather_headings, arrow.read_feather),
    "workbook": (workbook.workbook_headings, workbook.read_workbook),
    "json": (records.json_headings, records.read_json),
    "text": (text.text_headings, text.read_text),
}


class EmptyTable(AirsideError):
    """A header with no rows."""


def read_headings(path: Path, names: Sequence[str | int]) -> list[str]:
    """The headings of a table: those of the row that holds most of `names`, or else the cells of its first row."""
    with named_faults(path):
        find_headings, _ = _READERS[table_format(path)]
        return find_headings(path, Wanted({"any": names}))


def read_table(
    path: Path, spellings: Spellings, required: Sequence[str], advice: str, as_text: Sequence[str] = ("time",)
) -> UserTable:
    """Read the columns that `spellings` names. Case, spaces, and a unit or a zone after a heading do not matter.

    A spelling may be a position, counted from 1. If all that are `required` have one, the table needs no header.
    """
    check_size(path)
    first, *others = read_in_pieces(path, spellings, required, advice, as_text, ALL_ROWS)
    for other in others:
        if zone_in_titles(other.titles) not in {"", zone_in_titles(first.titles)}:
            raise AirsideError(f"{path} has sheets whose titles name different time zones. Give them a file each.")
        if unlike := {each.lower() for each in first.headings.values()} ^ {
            each.lower() for each in other.headings.values()
        }:
            raise AirsideError(
                f"{path} has sheets that differ in the headings {', '.join(sorted(unlike))}. "
                "Give them the same headings, or a file each."
            )
    return replace(first, cells=pd.concat([piece.cells for piece in (first, *others)])) if others else first


def read_in_pieces(
    path: Path, spellings: Spellings, required: Sequence[str], advice: str, as_text: Sequence[str], rows_each: int
) -> Iterator[UserTable]:
    """The same, so many rows or one sheet at a time. Text and Parquet may then be of any size."""
    has_rows = False
    with named_faults(path):
        _, read = _READERS[table_format(path)]
        for piece in read(path, Wanted(spellings, required, advice, as_text, rows_each)):
            if len(piece.cells):
                has_rows = True
                yield piece
    if not has_rows:
        raise EmptyTable(f"{path} has a header but no rows.")
