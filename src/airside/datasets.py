"""The catalog's datasets. During a run they write to its staging folder, and read from there first."""

from __future__ import annotations

import base64
import json
from collections import Counter
from dataclasses import replace
from pathlib import Path
from typing import Any, NewType

from kedro.io import AbstractDataset
from kedro.utils import load_obj

from airside import storage
from airside.errors import AirsideError
from airside.readers.sources import SAMPLES_FOLDER, InputFiles, find_files
from airside.samples import made_samples
from airside.storage.models import MANIFEST
from airside.storage.transaction import list_as_written, staged_path, written_files

# kedro-viz chooses how to show a preview by the name of its type.
TablePreview = NewType("TablePreview", dict)
ImagePreview = NewType("ImagePreview", str)
JSONPreview = NewType("JSONPreview", str)

_PREVIEW_ROWS = 20


class InputDataset(AbstractDataset[None, InputFiles]):
    """The files behind one of the user's inputs. An input that was left out has none."""

    def __init__(self, key: str, value: Any, out: str, required: bool = False, metadata: Any = None) -> None:
        self._key, self._value, self._out, self._required, self.metadata = (
            key,
            value,
            Path(out),
            required,
            metadata,
        )
        self._files: InputFiles | None = None
        self.skip_damaged = False
        self.timezones: dict[str, str | None] = {}

    def load(self) -> InputFiles:
        # Listed once, so that every node sees the same files while an instrument adds more.
        self._files = self._files or replace(
            self._resolve(), skip_damaged=self.skip_damaged, timezone=self.timezones.get(self._key)
        )
        return self._files

    def _resolve(self) -> InputFiles:
        if self._value is None and self._required:
            raise AirsideError(
                f"'{self._key}' is missing. Once any input is your own, no sample stands in for the others: "
                f"add {self._key}=FILE_OR_FOLDER to --params."
            )
        if self._value is None or isinstance(self._value, dict):
            return InputFiles(inline=self._value)
        specs = [self._value] if isinstance(self._value, str) else self._value
        samples = made_samples(self._key, self._out / SAMPLES_FOLDER)
        return find_files(self._key, specs, samples, skip_damaged=self.skip_damaged)

    def save(self, data: None) -> None:
        raise AirsideError("Inputs are never written to.")

    def _describe(self) -> dict[str, Any]:
        return {"key": self._key, "value": self._value}


class OutputDataset(AbstractDataset[Any, Any]):
    """A file or folder under `out`."""

    def __init__(self, out: str, location: str, metadata: Any = None) -> None:
        self.out, self.path, self.metadata = Path(out), Path(out) / location, metadata
        self.is_staged = False

    def _target(self) -> Path:
        target = staged_path(self.out, self.path) if self.is_staged else self.path
        target.parent.mkdir(parents=True, exist_ok=True)
        return target

    def _source(self) -> Path:
        staged = staged_path(self.out, self.path)
        return staged if self.is_staged and staged.exists() else self.path

    def _exists(self) -> bool:
        return all(path.exists() for path in [self._source(), *written_files(self._source())])

    def _describe(self) -> dict[str, Any]:
        return {"filepath": str(self.path)}


class TableDataset(OutputDataset):
    """One Parquet file, from a DataFrame or a `ChunkedTable`. It loads in chunks if `chunked`."""

    def __init__(self, out: str, location: str, csv: bool = False, chunked: bool = False, metadata: Any = None) -> None:
        super().__init__(out, location, metadata)
        self._csv, self._chunked = csv, chunked

    def _exists(self) -> bool:
        return super()._exists() and (not self._csv or self._source().with_suffix(".csv").exists())

    def _chunks(self) -> storage.ChunkedTable:
        return storage.ChunkedTable.from_parquet([self._source()])

    def load(self) -> storage.Table | storage.ChunkedTable:
        return self._chunks() if self._chunked else self._chunks().to_pandas()

    def save(self, data: storage.Table | storage.ChunkedTable) -> None:
        storage.write_table(
            data if isinstance(data, storage.ChunkedTable) else [data], self._target(), with_csv=self._csv
        )

    def preview(self) -> TablePreview:
        return _preview(self._chunks())


class PartsDataset(OutputDataset):
    """A folder of tables that a node yields in chunks, as {name: chunk}. It loads as {name: ChunkedTable}.

    They share one dataset because Kedro keeps dozens of a generator's chunks in memory if it has several outputs.
    """

    def __init__(self, out: str, location: str, tables: list[str], metadata: Any = None) -> None:
        super().__init__(out, location, metadata)
        self._tables = tables
        self._chunks_saved: Counter[str] = Counter()

    def load(self) -> dict[str, storage.ChunkedTable]:
        # A staged folder has only this run's chunks, and is listed once, when the run ends.
        parts = written_files(self.path) if self._source() == self.path else sorted(self._source().iterdir())
        return {
            name: storage.ChunkedTable.from_parquet([path for path in parts if path.name.startswith(f"{name}-")])
            for name in self._tables
        }

    def save(self, data: dict[str, storage.Table]) -> None:
        folder = self._target()
        folder.mkdir(exist_ok=True)
        for name, chunk in data.items():
            # An empty chunk is kept only to give an empty table its columns.
            if len(chunk) or not self._chunks_saved[name]:
                storage.write_table([chunk], folder / f"{name}-{self._chunks_saved[name]:07d}.parquet", with_csv=False)
                self._chunks_saved[name] += 1
        if not self.is_staged:
            self.list_chunks()

    def list_chunks(self) -> None:
        list_as_written(self._target())

    def preview(self) -> TablePreview:
        return _preview(self.load()[self._tables[0]])


class FileDataset(OutputDataset):
    """A file that its data writes through `save(path)`. It is for other programs to read."""

    def load(self) -> Path:
        return self._source()

    def save(self, data: Any) -> None:
        data.save(self._target())


class FolderDataset(FileDataset):
    """A folder that its data fills through `save(folder)`."""

    def save(self, data: Any) -> None:
        folder = self._target()
        folder.mkdir(exist_ok=True)
        data.save(folder)
        list_as_written(folder)


class ReportDataset(FolderDataset):
    def last_lines(self) -> list[str]:
        metrics = json.loads(self.preview())
        return [metrics["finding"], *metrics["notices"]]

    def preview(self) -> JSONPreview:
        return JSONPreview((self._source() / "metrics.json").read_text(encoding="utf-8"))


class FigureDataset(OutputDataset):
    """The bytes of a PNG."""

    def load(self) -> bytes:
        return self._source().read_bytes()

    def save(self, data: bytes) -> None:
        self._target().write_bytes(data)

    def preview(self) -> ImagePreview:
        return ImagePreview(base64.b64encode(self.load()).decode())


class ModelDataset(FolderDataset):
    """A model of class `model`. It is saved under `out`, and read from `models` unless this run trained it.

    A pipeline's second model lies `beside` the one whose folder `models` may name.
    """

    def __init__(
        self, out: str, location: str, model: str, models: str | None = None, beside: bool = False, metadata: Any = None
    ) -> None:
        super().__init__(out, location, metadata)
        self._model, self._location, self._beside = model, Path(location), beside
        self.shared_folder = Path(models) if models else None

    def load(self) -> Any:
        return load_obj(self._model).load(self.folder())

    def folder(self) -> Path:
        """`models` may be a colleague's `out`, their 06_models, or the model's own folder."""
        source, shared = self._source(), self.shared_folder
        choices = [source]
        if shared and source == self.path:
            choices = [shared / self._location, shared / self._location.name, shared]
            if self._beside:
                choices[-1] = shared.parent / self._location.name
        for folder in choices:
            if (folder / MANIFEST).exists():
                return folder
        raise AirsideError(
            f"There is no saved {self._location.name} model in {shared or self.path}. Run once without --tags=apply "
            "to train one, or name the folder that holds one with models=."
        )


def _preview(table: storage.ChunkedTable) -> TablePreview:
    head = next(iter(table), storage.Table()).head(_PREVIEW_ROWS)
    return TablePreview(json.loads(head.to_json(orient="split", date_format="iso", double_precision=4)))
