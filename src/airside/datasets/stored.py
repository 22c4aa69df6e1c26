"""Files and folders that their data writes itself: figures, pages, networks and models."""

import base64
import hashlib
import json
from abc import abstractmethod
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NewType

from kedro.io import AbstractDataset
from kedro.utils import load_obj

from airside.errors import AirsideError
from airside.readers.scratch import scratch_path
from airside.storage.places import LISTING, MANIFEST, Place

# kedro-viz chooses how to show a preview by the name of its type.
ImagePreview = NewType("ImagePreview", str)
JSONPreview = NewType("JSONPreview", str)


class StoredDataset(AbstractDataset[Any, Any]):
    """A file or folder, here or behind a URL. Subclasses read and write only local paths."""

    def __init__(self, filepath: str, credentials: dict[str, Any] | None = None, metadata: Any = None) -> None:
        self.filepath, self.credentials, self.metadata = filepath, credentials, metadata

    @property
    def place(self) -> Place:
        return Place.of(self.filepath, self.credentials)

    def files(self) -> list[Place]:
        return [self.place]

    def local_path(self) -> Path:
        if (place := self.place).is_local:
            return Path(place.key)
        copy = scratch_path(place.name)
        place.parent.fetch(self.files(), copy.parent)
        return copy

    def save(self, data: Any) -> None:
        if (place := self.place).is_local:
            Path(place.key).parent.mkdir(parents=True, exist_ok=True)
            self.write(data, Path(place.key))
            return
        with TemporaryDirectory() as folder:
            self.write(data, Path(folder, place.name))
            place.parent.upload(Path(folder))

    @abstractmethod
    def write(self, data: Any, path: Path) -> None: ...

    def _exists(self) -> bool:
        return all(file.is_file() for file in self.files())

    def _describe(self) -> dict[str, Any]:
        return {"filepath": self.filepath}


class FileDataset(StoredDataset):
    """A file that its data writes through `save(path)`. It is for other programs to read, and loads as its path."""

    def load(self) -> Path:
        return self.local_path()

    def write(self, data: Any, path: Path) -> None:
        data.save(path)


class FigureDataset(StoredDataset):
    """The bytes of a PNG; none where there was nothing to draw. The file is then a picture that says so."""

    def load(self) -> bytes:
        from airside.reporting.style import is_placeholder

        return b"" if is_placeholder(png := self.local_path().read_bytes()) else png

    def write(self, data: bytes, path: Path) -> None:
        from airside.reporting.style import placeholder

        path.write_bytes(data or placeholder())

    def preview(self) -> ImagePreview:
        from airside.reporting.style import padded_for_preview

        return ImagePreview(base64.b64encode(padded_for_preview(self.load())).decode())


class FolderDataset(StoredDataset):
    """A folder that an object of the class `kind` fills by `save(folder)`, and opens by `load(folder)`."""

    def __init__(self, filepath: str, kind: str = "", **options: Any) -> None:
        super().__init__(filepath, **options)
        self.kind = kind
        self.listing: str = LISTING

    def files(self) -> list[Place]:
        listing = self.place / self.listing
        return [listing, *listing.listed()]

    def load(self) -> Any:
        return load_obj(self.kind).load(self.local_path()) if self.kind else self.local_path()

    def write(self, data: Any, path: Path) -> None:
        path.mkdir(exist_ok=True)
        # In a folder of its own first, since another dataset's files or the user's may lie in this one.
        with TemporaryDirectory(prefix=".", dir=path) as draft:
            self.fill(data, Path(draft))
            names = sorted(file.replace(path / file.name).name for file in list(Path(draft).iterdir()))
        (path / self.listing).write_text(json.dumps(names), encoding="utf-8")

    def fill(self, data: Any, folder: Path) -> None:
        data.save(folder)

    def preview(self) -> JSONPreview:
        return JSONPreview(json.dumps({"bytes": {each.name: each.store.size(each.key) for each in self.files()[1:]}}))


class PageDataset(FolderDataset):
    """A `Report`: the page `report` or `validation`, with its figures and metrics. It loads as its folder."""

    def __init__(self, filepath: str, page: str = "report", **options: Any) -> None:
        super().__init__(filepath, **options)
        self.page = page
        self.listing = LISTING if page == "report" else f".{page}{LISTING}"

    def preview(self) -> JSONPreview:
        name = "metrics.json" if self.page == "report" else f"{self.page}.json"
        return JSONPreview(((self.place / name).read() or b"{}").decode())


class ModelDataset(FolderDataset):
    """A deployed model. It is read from `models` if that is set: a colleague's `out`, their 06_models, or its folder.

    A pipeline's second model lies `beside` the one whose folder `models` may name. Where an `optional` one is missing,
    nodes get None.
    """

    def __init__(
        self,
        filepath: str,
        kind: str,
        models: str | None = None,
        beside: bool = False,
        optional: bool = False,
        **options: Any,
    ) -> None:
        super().__init__(filepath, kind, **options)
        self.models, self._beside, self.optional = models, beside, optional

    @property
    def place(self) -> Place:
        if not self.models:
            return super().place
        shared, name = Place.of(self.models, self.credentials), self.filepath.rpartition("/")[2]
        choices = [shared / "06_models" / name, shared / name, shared.parent / name if self._beside else shared]
        return next(
            (folder for folder in choices if (folder / MANIFEST).is_file()), choices[1] if self.optional else shared
        )

    def files(self) -> list[Place]:
        """By its manifest, since a model is often copied without hidden files."""
        files = [manifest := self.place / MANIFEST]
        with suppress(ValueError, KeyError, TypeError):  # opening the model says how it is damaged
            files += [manifest.parent / Path(name).name for name in json.loads(manifest.read() or "")["sha256"]]
        return files

    def fingerprint(self) -> str:
        if (manifest := (self.place / MANIFEST).read()) is None:
            if self.optional:
                return ""
            raise self.missing()
        return hashlib.sha256(manifest).hexdigest()[:12]

    def missing(self) -> AirsideError:
        return AirsideError(
            f"There is no saved {self.filepath.rpartition('/')[2]} model in {self.place}. Run once without "
            "--tags=apply to train one, or name the folder that holds one with models=."
        )
