"""The trained turbulence model: what it answers, what it refuses, and how it is saved."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import xgboost

from airside.errors import AirsideError
from airside.learning.intervals import conformal_bounds
from airside.storage.models import read_model, write_model
from airside.turbulence.classes import NO_DATA, classify
from airside.turbulence.instrument import Instrument
from airside.turbulence.paper.classifier import PaperClassifier, paper_features
from airside.turbulence.settings import Method, Thresholds, TurbulenceSettings
from airside.turbulence.simulator.fields import NOISE_FACTORS
from airside.turbulence.training.regressor import PooledEdrRegressor

FORMAT_VERSION = 1
_FIT_COLUMNS = {"corrected_fit": "edr_corrected_fit", "paper": "edr_paper_fit"}
# An interval this wide, reaching past the light class, says nothing about the air.
_VAGUEST_RATIO = 3.0
_MOST_NOISE = 2 * NOISE_FACTORS[1]
_LEAST_NOISE_REFUSED_MPS = 0.75


@dataclass(frozen=True)
class TurbulenceModel:
    regressor: PooledEdrRegressor
    classifier: PaperClassifier
    fit_bounds: dict[str, tuple[float, float]]  # of true over fitted EDR, for each classic fit
    instruments: tuple[Instrument, ...]
    trained_with: dict[str, Any]
    evaluation: dict[str, Any] = field(default_factory=dict)

    def estimate(self, sectors: pd.DataFrame, method: Method, thresholds: Thresholds) -> pd.DataFrame:
        """`edr`, `edr_low`, `edr_high` and `category` for each row of a table from `measure_sweep`."""
        edr, low, high = self.regressor.predict_interval(sectors)
        is_lost_in_noise = (high > _VAGUEST_RATIO * low) & (high > thresholds.moderate)
        is_lost_in_noise &= low**2 < sectors["noise_level"].to_numpy()
        if method != "pooled":
            edr = sectors[_FIT_COLUMNS[method]].to_numpy(float)
            low, high = edr * min(self.fit_bounds[method][0], 1), edr * max(self.fit_bounds[method][1], 1)
        category = self.classifier.predict(paper_features(sectors)) if method == "paper" else classify(edr, thresholds)
        estimates = pd.DataFrame({"edr": edr, "edr_low": low, "edr_high": high}, sectors.index).astype(float)
        estimates[is_lost_in_noise] = np.nan
        return estimates.assign(category=np.where(is_lost_in_noise, NO_DATA, category))

    def check_covers(self, instruments: Sequence[Instrument], settings: TurbulenceSettings) -> None:
        """Refuse scans or settings that the model was not trained for."""
        advice = "Run without --tags=apply to train a model for them."
        for name, value in training_settings(settings).items():
            if value != self.trained_with[name] and (name != "thresholds" or settings.method == "paper"):
                raise AirsideError(
                    f"The saved model was trained with turbulence.{name} = {self.trained_with[name]}, "
                    f"but the parameters say {value}. {advice}"
                )
        for instrument in instruments:
            faults = min((self._mismatches(known, instrument) for known in self.instruments), key=len)
            if faults:
                raise AirsideError(
                    "The saved model was not trained for these scans. "
                    f"They have {'; '.join(faults)} in training. {advice}"
                )

    def _mismatches(self, known: Instrument, given: Instrument) -> list[str]:
        faults = known.differences(given)
        shortest_ns, longest_ns = self.trained_with["instrument.pulse_range_ns"]
        if given.pulse_ns and not known.pulse_ns and not shortest_ns <= given.pulse_ns <= longest_ns:
            faults.append(f"pulse {given.pulse_ns:g} ns against {shortest_ns:g} to {longest_ns:g} ns")
        if given.noise_mps > max(_MOST_NOISE * known.noise_mps, _LEAST_NOISE_REFUSED_MPS):
            faults.append(f"noise {given.noise_mps:.2f} m/s against {known.noise_mps:.2f} m/s")
        return faults

    def save(self, folder: Path) -> None:
        boosters = {
            "correction.ubj": self.regressor.correction_,
            "spread.ubj": self.regressor.spread_,
            "paper_classifier.ubj": self.classifier.booster,
        }
        facts = {
            "instruments": [asdict(instrument) for instrument in self.instruments],
            "trained_with": self.trained_with,
            "regressor": self.regressor.get_params(),
            "bounds": self.regressor.bounds_,
            "fit_bounds": self.fit_bounds,
            "lowest": self.classifier.lowest.tolist(),
            "extent": self.classifier.extent.tolist(),
            "evaluation": self.evaluation,
        }
        write_model(folder, FORMAT_VERSION, facts, {name: bytes(each.save_raw()) for name, each in boosters.items()})

    @classmethod
    def load(cls, folder: str | Path) -> "TurbulenceModel":
        facts, files = read_model(Path(folder), FORMAT_VERSION)
        if "correction.ubj" not in files:
            raise AirsideError(f"{folder} holds a model of another pipeline, not a turbulence model.")
        boosters = {name: xgboost.Booster(model_file=bytearray(content)) for name, content in files.items()}
        regressor = PooledEdrRegressor(**facts["regressor"])
        regressor.correction_, regressor.spread_ = boosters["correction.ubj"], boosters["spread.ubj"]
        regressor.bounds_ = tuple(facts["bounds"])
        return cls(
            regressor,
            PaperClassifier(boosters["paper_classifier.ubj"], np.array(facts["lowest"]), np.array(facts["extent"])),
            facts["fit_bounds"],
            tuple(Instrument(**each) for each in facts["instruments"]),
            facts["trained_with"],
            facts["evaluation"],
        )


def training_settings(settings: TurbulenceSettings) -> dict[str, Any]:
    """The parameters that a model is bound to."""
    return {
        "sectors.width_deg": settings.sectors.width_deg,
        "sectors.length_m": settings.sectors.length_m,
        "instrument.pulse_range_ns": list(settings.instrument.pulse_range_ns),
        "thresholds": settings.thresholds.model_dump(),
    }


def calibrate_fits(validation: pd.DataFrame) -> dict[str, tuple[float, float]]:
    """The 90% range of true over fitted EDR for the classic fits, which have no interval of their own."""
    return {
        method: conformal_bounds((validation["true_edr"] / validation[column].clip(lower=1e-3)).to_numpy())
        for method, column in _FIT_COLUMNS.items()
    }
