"""Rows of a large text table for as long as they are regular, which Arrow parses twice as fast as pandas.

A regular row has every cell, in UTF-8, with plain numbers and no space before any text. All else is left to pandas.
"""

import io
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv as arrow_csv

from airside.readers.files.content import opened
from airside.readers.table.user_table import MISSING_WORDS
from airside.storage.labels import compact, in_order_of_labels

_BYTES_A_BLOCK = 2**22
_TEXT = pa.dictionary(pa.int32(), pa.string())
_MISSING = [*arrow_csv.ConvertOptions().null_values, "<NA>", "None", *MISSING_WORDS]  # as pandas has them


class Irregular(Exception):
    """The next piece is not regular."""


@dataclass(frozen=True)
class RegularRows:
    path: Path
    lines_above: int
    separator: str
    width: int
    is_text: Mapping[int, bool]  # for the position of each column that is wanted

    def pieces(self, rows_each: int) -> Iterator[pd.DataFrame]:
        """Those columns, by line number and position."""
        held, line = None, self.lines_above + 1
        for block in self._blocks():
            held = self._parsed(block) if held is None else pa.concat_tables([held, self._parsed(block)])
            while len(held) >= rows_each:
                yield self._cells(held[:rows_each], line)
                held, line = held[rows_each:], line + rows_each
        if held:
            yield self._cells(held, line)

    def _blocks(self) -> Iterator[bytes]:
        with opened(self.path) as raw, io.BufferedReader(raw) as stream:  # type: ignore[type-var]
            above = [stream.readline(_BYTES_A_BLOCK) for _ in range(self.lines_above)]
            if any(b"\r" in line.rstrip(b"\r\n") or line.count(b'"') % 2 for line in above):
                raise Irregular
            while block := stream.read(_BYTES_A_BLOCK):
                rest = stream.readline(_BYTES_A_BLOCK)
                block += rest
                # A block must end where a row does, and not within quotes.
                if len(rest) == _BYTES_A_BLOCK or (b'"' in block and block.count(b'"') % 2):
                    raise Irregular
                yield block

    def _parsed(self, block: bytes) -> pa.Table:
        types = {str(at): _TEXT if is_text else pa.float64() for at, is_text in self.is_text.items()}
        names = list(map(str, range(self.width)))
        try:
            table = arrow_csv.read_csv(
                pa.BufferReader(block),
                arrow_csv.ReadOptions(use_threads=False, block_size=len(block) + 1, column_names=names),
                arrow_csv.ParseOptions(delimiter=self.separator, ignore_empty_lines=False),
                arrow_csv.ConvertOptions(
                    column_types=types, include_columns=list(types), null_values=_MISSING, strings_can_be_null=True
                ),
            )
        except pa.ArrowInvalid:
            raise Irregular from None
        texts = (chunk.dictionary for column in table.columns if column.type == _TEXT for chunk in column.chunks)
        if any(pc.any(pc.starts_with(each, " ")).as_py() for each in texts):
            raise Irregular
        return table

    def _cells(self, table: pa.Table, first_line: int) -> pd.DataFrame:
        cells = table.to_pandas(use_threads=False).set_axis(list(self.is_text), axis=1, copy=False)
        cells.index += first_line
        return in_order_of_labels(compact(cells))
