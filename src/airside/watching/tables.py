"""The tables that a watch adds to, by their names in the catalog."""

import shutil
from collections.abc import Iterable
from pathlib import Path

from airside.storage.growing.table import GrowingTable
from airside.storage.growing.twins import TwinFile
from airside.watching.job import Job


class Tables:
    def __init__(self, job: Job, twins: Path) -> None:
        self._job, self.twins = job, twins
        self.by_name: dict[str, GrowingTable] = {}
        self.files: list[Path] = []

    def open(self, names: Iterable[str], *, afresh: bool) -> None:
        for name in names:
            if dataset := self._job.table(name):
                files = [Path(file.key) for file in dataset.files()]
                self.by_name[name] = GrowingTable(files[0], self.twins, with_csv=len(files) > 1, afresh=afresh)
                self.files += files

    def draft(self) -> list[TwinFile]:
        return [file for table in self.by_name.values() for file in table.draft()]

    def drop_twins(self) -> None:
        shutil.rmtree(self.twins, ignore_errors=True)
