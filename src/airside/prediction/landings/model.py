"""The saved model of landings."""

import io
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

import lightgbm
import numpy as np
import pandas as pd

from airside.airports.places import airports
from airside.arrays import Bools, Floats
from airside.prediction.landings.states import NO_AIRPORT
from airside.storage.fingerprints import fingerprint
from airside.storage.models import read_model, write_model

FORMAT_VERSION = 1
_TRAINED, _TREES = "airports.parquet", "trees.txt"


def _no_airports() -> pd.DataFrame:
    return pd.DataFrame({"airport": np.empty(0, int), "arrivals": 0, "since_s": 0.0, "until_s": 0.0, "trust": 0.0})


@dataclass(frozen=True)
class LandingModel:
    """What training adds to the estimates of landings. `LandingModel()` adds nothing, and still answers.

    `kedro run --pipeline=trajectory` saves one in `06_models/trajectory_landings`. Use it with `predict_landings`.

    Attributes:
        trained: For each `airport` (a row of the table of airports), its training `arrivals`, their span of time,
            and the `trust` that the trees earned there.
        trees: They correct the estimates at those airports.
        memory: The training flights' states near those airports.
        lessons: The latest training estimates, with their out-of-fold errors.
        simulated: Whether the training flights were. Such a model is not used for real ones, nor the reverse.
    """

    trained: pd.DataFrame = field(default_factory=_no_airports)
    trees: lightgbm.Booster | None = None
    memory: pd.DataFrame | None = None
    lessons: pd.DataFrame | None = None
    simulated: bool = False

    @property
    def is_trained(self) -> bool:
        """False if there were too few arrivals for the trees. Such a model never replaces a trained one."""
        return self.trees is not None

    @property
    def fingerprint(self) -> str:
        trees = self.trees and self.trees.model_to_string()
        return fingerprint(self.trained, trees, self.memory, self.lessons, self.simulated)

    @property
    def trained_on(self) -> dict[str, int]:
        """The number of training arrivals at each airport."""
        return dict(zip(airports().index[self.trained["airport"]], self.trained["arrivals"].tolist(), strict=True))

    def trust(self, arrivals: pd.DataFrame) -> Floats:
        """The weight of the trees for each."""
        return self._at(arrivals)["trust"].fillna(0).to_numpy(float)

    def is_of_training(self, arrivals: pd.DataFrame) -> Bools:
        """Whether each was issued in the span of time that the model learnt from at its airport."""
        span, issued_s = self._at(arrivals), arrivals["issued_s"].to_numpy()
        return ((span["since_s"] <= issued_s) & (issued_s <= span["until_s"])).to_numpy(bool)

    def _at(self, arrivals: pd.DataFrame) -> pd.DataFrame:
        return self.trained.set_index("airport").reindex(arrivals["airport"])

    def save(self, folder: Path) -> None:
        tables = {_TRAINED: self.trained, "memory.parquet": self.memory, "lessons.parquet": self.lessons}
        files = {name: _packed(table) for name, table in tables.items() if table is not None}
        if self.trees:
            files[_TREES] = self.trees.model_to_string().encode()
        write_model(folder, FORMAT_VERSION, {"trained_on": self.trained_on, "simulated": self.simulated}, files)

    @classmethod
    def load(cls, folder: str | Path) -> Self:
        """Open a saved model. Opening it runs no code."""
        facts, files = read_model(Path(folder), FORMAT_VERSION, ("landings", _TRAINED))
        tables = {name: _unpacked(content) for name, content in files.items() if name != _TREES}
        if (memory := tables.get("memory.parquet")) is not None and "is_passing" not in memory:
            memory["is_passing"] = False  # earlier releases did not note it
        return cls(
            trained=tables[_TRAINED],
            trees=lightgbm.Booster(model_str=files[_TREES].decode()) if _TREES in files else None,
            memory=memory,
            lessons=tables.get("lessons.parquet"),
            simulated=facts["simulated"],
        )


def _packed(table: pd.DataFrame) -> bytes:
    """With airports by their codes, since their rows move as the table of airports grows."""
    codes = np.where(table["airport"] == NO_AIRPORT, "", airports().index[table["airport"]])
    return table.assign(airport=codes).to_parquet(index=False, compression="zstd")


def _unpacked(content: bytes) -> pd.DataFrame:
    table = pd.read_parquet(io.BytesIO(content))
    rows = airports().index.get_indexer(table["airport"])
    return table.assign(airport=rows)[(rows >= 0) | (table["airport"] == "")].reset_index(drop=True)
