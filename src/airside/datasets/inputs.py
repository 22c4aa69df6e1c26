"""The files that a user names in the parameters."""

from pathlib import Path
from typing import Any

from kedro.io import AbstractDataset

from airside.errors import AirsideError, missing_input
from airside.project.parameters import places_of
from airside.project.samples import made_samples
from airside.readers.sources import InputFiles, find_files
from airside.readers.urls import shown_url


class InputDataset(AbstractDataset[None, InputFiles]):
    """The files of the input `parameter`. The configuration fills in `given` and `skip_damaged` from the parameters."""

    def __init__(
        self,
        parameter: str,
        samples: str,
        given: Any = None,
        skip_damaged: bool = False,
        required: bool = False,
        credentials: dict[str, Any] | None = None,
        metadata: Any = None,
    ) -> None:
        self.parameter, self.given, self.credentials, self.metadata = parameter, given, credentials, metadata
        self._samples, self._skip_damaged, self._required = Path(samples), skip_damaged, required
        self._files: InputFiles | None = None

    def load(self) -> InputFiles:
        if self.given is None and self._required:
            raise missing_input(self.parameter)
        # Listed once, so that every node sees the same files while an instrument adds more.
        if self._files is None and (places := places_of(self.given)):
            samples = made_samples(self.parameter, self._samples)
            self._files = find_files(self.parameter, places, samples, self.credentials, self._skip_damaged)
        return self._files or InputFiles(inline=self.given)

    def save(self, data: None) -> None:
        raise AirsideError(f"To let a node write raw.{self.parameter}, replace that entry in conf/local/catalog.yml.")

    def _describe(self) -> dict[str, Any]:
        return {"filepath": ", ".join(map(shown_url, places_of(self.given)))}
