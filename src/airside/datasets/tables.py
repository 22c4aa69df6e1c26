"""Tables that need not fit in memory."""

from __future__ import annotations

import json
from pathlib import Path
from typing import Any, NewType

from airside import storage
from airside.datasets.stored import FolderDataset, StoredDataset
from airside.storage.places import Place

TablePreview = NewType("TablePreview", dict)

_PREVIEW_ROWS = 20


class TableDataset(StoredDataset):
    """One Parquet file, from a DataFrame or a `ChunkedTable`, with a `csv` beside it that spreadsheets open safely."""

    def __init__(self, filepath: str, csv: bool = False, chunked: bool = False, **options: Any) -> None:
        super().__init__(filepath, **options)
        self._csv, self._chunked = csv, chunked
        self._earlier: Path | None = None

    def will_replace(self, earlier: TableDataset) -> None:
        """Rows that have not changed are then copied from its CSV."""
        self._earlier = Path(earlier.place.key) if earlier.place.is_local else None

    def files(self) -> list[Place]:
        csv = self.place.parent / Path(self.place.name).with_suffix(".csv").name
        return [self.place, csv] if self._csv else [self.place]

    def load(self) -> storage.Table | storage.ChunkedTable:
        chunks = storage.ChunkedTable.from_parquet([self.local_path()])
        return chunks if self._chunked else chunks.to_pandas()

    def write(self, data: storage.Table | storage.ChunkedTable, path: Path) -> None:
        from airside.storage.writing import write_table

        write_table(storage.ChunkedTable.of(data), path, with_csv=self._csv, earlier=self._earlier)

    def preview(self) -> TablePreview:
        return _preview(self.load())


class GeoJSONDataset(StoredDataset):
    """A DataFrame or a `ChunkedTable` with a `geometry` column of Shapely's shapes, for QGIS and kepler.gl."""

    def load(self) -> storage.Table:
        from airside.reporting.geojson import read_geojson

        return read_geojson(self.local_path())

    def write(self, data: storage.Table | storage.ChunkedTable, path: Path) -> None:
        from airside.reporting.geojson import write_geojson

        write_geojson(storage.ChunkedTable.of(data), path)


class PartsDataset(FolderDataset):
    """A folder of Parquet partitions: of one `ChunkedTable`, or of a dict of them whose names are `tables`."""

    def __init__(self, filepath: str, tables: list[str] | None = None, **options: Any) -> None:
        super().__init__(filepath, **options)
        self._tables = tables

    def load(self) -> storage.ChunkedTable | dict[str, storage.ChunkedTable]:
        parts = [Path(file.key) for file in Place.of(self.local_path() / self.listing).listed()]
        if self._tables is None:
            return _of_parts(parts)
        return {name: _of_parts([path for path in parts if path.name.startswith(f"{name}-")]) for name in self._tables}

    def fill(self, data: Any, folder: Path) -> None:
        for name, table in data.items() if isinstance(data, dict) else [("part", data)]:
            storage.ChunkedTable.of(table).write_parts(folder, name)

    def preview(self) -> TablePreview:  # type: ignore[override]
        return _preview(next(iter(tables.values())) if isinstance(tables := self.load(), dict) else tables)


def _of_parts(parts: list[Path]) -> storage.ChunkedTable:
    return storage.ChunkedTable.from_parquet(parts, [path.stem.partition("-")[2] or path.stem for path in parts])


def _preview(table: Any) -> TablePreview:
    head = next(iter(storage.ChunkedTable.of(table)), storage.Table()).head(_PREVIEW_ROWS)
    return TablePreview(json.loads(head.to_json(orient="split", date_format="iso", double_precision=4)))
