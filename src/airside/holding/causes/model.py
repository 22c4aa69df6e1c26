"""The saved model of causes: boosted trees, their calibration, and the climate that they were trained in."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import lightgbm
import numpy as np
import pandas as pd
from scipy.special import expit

from airside.arrays import Floats
from airside.errors import AirsideError
from airside.holding.causes.classifier import log_odds, weather_matrix
from airside.holding.causes.severity import Severity
from airside.storage.models import pack_arrays, read_model, unpack_arrays, write_model
from airside.weather.metar import FEATURES, decode_metars

# Format 1 has no severity, so its shares rest on the weather alone.
FORMAT_VERSION = 2


@dataclass(frozen=True)
class CauseModel:
    """The chance that weather is the cause of a half hour's holding. `CauseModel.load(folder)` opens one."""

    facts: dict[str, Any]
    boosters: Sequence[lightgbm.Booster] = ()  # the model, then its resamples. None without enough regulations.
    climate: Floats = field(default_factory=lambda: np.zeros((0, 0)))
    prior: float = 0.5  # the share of weather among the labelled periods
    calibration: tuple[float, float] = (1.0, 0.0)  # slope and offset on the log odds
    threshold: float = 0.5  # the chance that a cause needs, to be named
    severity: Severity | None = None

    @property
    def is_trained(self) -> bool:
        return bool(self.boosters)

    def predict(self, weather: pd.DataFrame | Sequence[str] | str) -> pd.Series:
        """The chance that weather is the cause of any holding, from the weather alone.

        Args:
            weather: METARs, or a table of the ten features: `speed` and `gust` (m/s), `visibility` and `ceiling` (m),
                `cover` (0 to 10), and the flags `precipitation`, `obscuration`, `thunderstorms`, `snow` and `clouds`.

        Returns:
            `p_weather`, from 0 to 1, for each report or row. It is empty where a feature is missing.

        Example:
            >>> model = CauseModel.load("data/06_models/holding")
            >>> model.predict(["EKBI 011220Z 24008KT CAVOK", "EKBI 011250Z 24003KT 0400 FG VV001"])
        """
        if not self.is_trained:
            raise AirsideError("This model of causes is empty: its run had too few regulated periods to learn from.")
        if not isinstance(weather, pd.DataFrame):
            reports = pd.Series(weather if isinstance(weather, Iterable) else str(weather), dtype="string")
            if len(reports) and not reports.str.contains(r"\b\d{6}Z\b", case=False).any():
                raise AirsideError(f"'{reports.iloc[0]}' is no METAR. For a file, give read_metars(path)['report'].")
            weather = decode_metars(reports.fillna("")).set_axis(reports.index)
        if missing := [name for name in FEATURES if name not in weather]:
            raise AirsideError(f"The table of weather lacks {', '.join(missing)}.")
        features = weather_matrix(weather)
        chance, is_complete = np.full(len(features), np.nan), np.isfinite(features).all(axis=1)
        if is_complete.any():
            chance[is_complete] = self.chances(features[is_complete])[0]
        return pd.Series(chance, weather.index, name="p_weather")

    def chances(self, weather: Floats) -> Floats:
        """Of weather being the cause, as (booster, period)."""
        return expit(self.log_odds(weather))

    def log_odds(self, weather: Floats) -> Floats:
        slope, offset = self.calibration
        return np.array([slope * log_odds(booster, weather) + offset for booster in self.boosters])

    def shapley_values(self, weather: Floats) -> Floats:
        return log_odds(self.boosters[0], weather, pred_contrib=True)[:, :-1]

    def save(self, folder: Path) -> None:
        files = {f"trees_{number}.txt": each.model_to_string().encode() for number, each in enumerate(self.boosters)}
        files |= {
            "climate.npz": pack_arrays({"weather": self.climate}),
            "results.json": json.dumps(self.facts).encode(),
        }
        numbers = {"prior": self.prior, "calibration": self.calibration, "threshold": self.threshold}
        if self.severity:
            files["severity.json"] = json.dumps(asdict(self.severity)).encode()
        about = {name: self.facts[name] for name in ("labelled", "sources", "simulated")}
        write_model(folder, FORMAT_VERSION, {"boosters": len(self.boosters), **numbers, "trained_on": about}, files)

    @classmethod
    def load(cls, folder: str | Path) -> "CauseModel":
        manifest, files = read_model(Path(folder), FORMAT_VERSION, ("holding", "climate.npz"))
        return cls(
            json.loads(files["results.json"]),
            [
                lightgbm.Booster(model_str=files[f"trees_{number}.txt"].decode())
                for number in range(manifest["boosters"])
            ],
            unpack_arrays(files["climate.npz"])["weather"],
            manifest["prior"],
            tuple(manifest["calibration"]),
            manifest["threshold"],
            Severity(**json.loads(files["severity.json"])) if "severity.json" in files else None,
        )
