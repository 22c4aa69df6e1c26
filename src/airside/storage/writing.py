"""A result table as one Parquet file and a CSV, in which the chunks that have not changed are copied as bytes."""

import json
import zlib
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from functools import cache, partial
from importlib.metadata import version
from io import BytesIO
from itertools import chain
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv as arrow_csv
import pyarrow.parquet as pq

from airside.parallel.threads import threaded
from airside.storage.fingerprints import file_fingerprint, fingerprint
from airside.storage.growing.splicing import MAGIC, Footer
from airside.storage.tables import ChunkedTable, Table, parquet_bytes

# In the Parquet file's metadata: where each chunk's rows stand in the CSV, and their checksum.
_CSV_INDEX = b"airside.csv_index"
_VERSION = version("airside")


@dataclass(frozen=True)
class _Piece:
    key: str
    parquet: bytes
    csv: bytes


def write_table(chunks: Iterable[Table], path: Path, *, with_csv: bool, earlier: Path | None = None) -> None:
    """Write Parquet and, if asked, a CSV beside it. `earlier` is the Parquet file that this one will replace."""
    schema, sources = _sources(chunks)
    if schema is None:
        return
    make = partial(_piece, schema=schema, earlier_csv=_EarlierCsv(earlier) if with_csv else None)
    footer, index = Footer({}, []), {}
    with ExitStack() as files:
        parquet = files.enter_context(path.open("wb"))
        csv = files.enter_context(path.with_suffix(".csv").open("wb") if with_csv else BytesIO())
        parquet.write(MAGIC)
        csv.write(csv_bytes(schema.empty_table(), with_header=True) if with_csv else b"")
        for piece in threaded(make, sources):
            footer.splice(BytesIO(piece.parquet), parquet)
            if piece.key:
                index[piece.key] = csv.tell(), len(piece.csv), zlib.crc32(piece.csv)
            csv.write(piece.csv)
        noted = schema.with_metadata((schema.metadata or {}) | ({_CSV_INDEX: json.dumps(index)} if index else {}))
        footer.fields = Footer.of(BytesIO(parquet_bytes(noted.empty_table()))).fields
        parquet.write(footer.as_bytes())


def _sources(chunks: Iterable[Table]) -> tuple[pa.Schema | None, Iterator[Path | pa.Table]]:
    """The columns, and the chunks as files if that is all they are."""
    if isinstance(chunks, ChunkedTable) and chunks.paths:
        paths = [path for path in chunks.paths if pq.read_metadata(path).num_rows] or chunks.paths[:1]
        return pa.unify_schemas(list(map(pq.read_schema, paths)), promote_options="permissive"), iter(paths)
    tables = (pa.Table.from_pandas(chunk, preserve_index=False) for chunk in chunks)
    first = next(tables, None)
    return (None, tables) if first is None else (first.schema, chain([first], tables))


def _piece(source: Path | pa.Table, schema: pa.Schema, earlier_csv: "_EarlierCsv | None") -> _Piece:
    @cache
    def rows() -> pa.Table:
        table = pq.ParquetFile(source).read(use_threads=False) if isinstance(source, Path) else source
        return pa.concat_tables([schema.empty_table(), table], promote_options="permissive").cast(schema)

    file = source if isinstance(source, Path) and pq.read_schema(source).equals(schema) else None
    parquet = file.read_bytes() if file else parquet_bytes(rows())
    if earlier_csv is None:
        return _Piece("", parquet, b"")
    key = fingerprint(file_fingerprint(file), _VERSION) if file else ""
    return _Piece(key, parquet, earlier_csv.rows(key) or csv_bytes(rows(), with_header=False))


class _EarlierCsv:
    def __init__(self, parquet: Path | None) -> None:
        self._index: dict[str, list[int]] = {}
        if parquet:
            self._path = parquet.with_suffix(".csv")
            with suppress(OSError, ValueError, KeyError, TypeError):
                self._index = json.loads(pq.read_schema(parquet).metadata[_CSV_INDEX])

    def rows(self, key: str) -> bytes:
        """Nothing unless they are there as they were written, since users open and save CSV files."""
        if key not in self._index or not self._path.is_file():
            return b""
        start, length, checksum = self._index[key]
        with self._path.open("rb") as file:
            file.seek(start)
            return text if zlib.crc32(text := file.read(length)) == checksum else b""


def csv_bytes(table: pa.Table, *, with_header: bool) -> bytes:
    """Rows as spreadsheets open them safely."""
    headings = _for_spreadsheets(pa.chunked_array([table.column_names], pa.string())).to_pylist()
    # Arrow's writer gives stray bytes for an empty chunk among others.
    cells = pa.table([_for_spreadsheets(column) for column in table.columns], headings).combine_chunks()
    text = pa.BufferOutputStream()
    arrow_csv.write_csv(cells, text, arrow_csv.WriteOptions(include_header=with_header))
    return text.getvalue().to_pybytes()


def _for_spreadsheets(column: pa.ChunkedArray) -> pa.ChunkedArray | pa.Array:
    """Texts and times repeat, and are slow to spell, so each distinct one is spelt once."""
    if pa.types.is_dictionary(column.type):
        column = column.cast(column.type.value_type)
    if pa.types.is_timestamp(column.type):
        coded = column.combine_chunks().dictionary_encode()
        spelt = coded.dictionary.cast(pa.timestamp("ms", column.type.tz), safe=False).cast(pa.string())
    elif pa.types.is_string(column.type) or pa.types.is_large_string(column.type):
        coded = column.combine_chunks().dictionary_encode()
        # A leading apostrophe stops a spreadsheet from running the text as a formula.
        spelt = pc.replace_substring_regex(coded.dictionary, r"^([=+\-@\t\r])", r"'\1")
    else:
        return column
    return spelt.take(coded.indices)
