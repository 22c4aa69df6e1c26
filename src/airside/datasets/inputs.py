"""The files that a user names in the parameters."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from kedro.io import AbstractDataset

from airside.errors import AirsideError, missing_input
from airside.project.parameters import places_of
from airside.project.samples import made_samples
from airside.readers.recordings import find_recorded, with_recordings
from airside.readers.sources import InputFiles, find_files
from airside.readers.urls import shown_url

_pinned: dict[str, InputFiles] = {}


@contextmanager
def pinned(inputs: Mapping[str, InputFiles]) -> Iterator[None]:
    """Runs inside take these files for these inputs: what was whole of them, while they are still being written."""
    _pinned.update(inputs)
    try:
        yield
    finally:
        _pinned.clear()


class InputDataset(AbstractDataset[None, InputFiles]):
    """The files of the input `parameter`. The configuration fills in `given` and `skip_damaged` from the parameters."""

    def __init__(
        self,
        parameter: str,
        samples: str,
        given: Any = None,
        recorded: str = "",
        skip_damaged: bool = False,
        required: bool = False,
        credentials: dict[str, Any] | None = None,
        metadata: Any = None,
    ) -> None:
        self.parameter, self.given, self.credentials, self.metadata = parameter, given, credentials, metadata
        self._samples, self._skip_damaged, self._required = Path(samples), skip_damaged, required
        self._recorded = Path(recorded) if recorded else None
        self._files = _pinned.get(parameter)
        self.is_pinned = self._files is not None

    def places(self, given: Any) -> list[str]:
        """With what a watch has recorded of them."""
        return with_recordings(self._recorded, places_of(given)) if self._recorded else places_of(given)

    def load(self) -> InputFiles:
        if self.given is None and self._required:
            raise missing_input(self.parameter)
        # Listed once, so that every node sees the same files while an instrument adds more.
        if self._files is None and (places := places_of(self.given)):
            self._files = find_recorded(self._recorded, places, self._find) if self._recorded else self._find(places)
        return self._files or InputFiles(inline=self.given)

    def _find(self, places: list[str]) -> InputFiles:
        samples = made_samples(self.parameter, self._samples)
        return find_files(self.parameter, places, samples, self.credentials, self._skip_damaged)

    def save(self, data: None) -> None:
        raise AirsideError(f"To let a node write raw.{self.parameter}, replace that entry in conf/local/catalog.yml.")

    def _describe(self) -> dict[str, Any]:
        return {"filepath": ", ".join(map(shown_url, places_of(self.given)))}
