"""Tables as users save them: text, spreadsheets, JSON, Parquet or Feather, compressed or not."""

from airside.readers.table.files import EmptyTable, read_headings, read_in_pieces, read_table
from airside.readers.table.headings import MissingColumns, Spellings, locate, plain
from airside.readers.table.text import number_marks, read_cells, split_line
from airside.readers.table.user_table import UserTable

__all__ = [
    "EmptyTable",
    "MissingColumns",
    "Spellings",
    "UserTable",
    "locate",
    "number_marks",
    "plain",
    "read_cells",
    "read_headings",
    "read_in_pieces",
    "read_table",
    "split_line",
]
