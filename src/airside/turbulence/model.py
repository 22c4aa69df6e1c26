"""The trained turbulence model: what it answers, what it refuses, and how it is saved."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import xgboost

from airside.arrays import Floats
from airside.errors import AirsideError
from airside.storage.fingerprints import fingerprint
from airside.storage.models import read_model, write_model
from airside.turbulence.calibration import Calibration
from airside.turbulence.classes import NO_DATA, classify
from airside.turbulence.instrument import Instrument
from airside.turbulence.paper.classifier import PaperClassifier, paper_features
from airside.turbulence.settings import (
    EstimatingSettings,
    Method,
    PaperThresholds,
    SweepSettings,
    Thresholds,
    TurbulenceSettings,
)
from airside.turbulence.simulator.fields import NOISE_FACTORS
from airside.turbulence.training.regressor import PooledEdrRegressor

# In format 2 the paper's classifier may be missing, and `evaluation` has only the intervals' coverage.
# Format 3 adds the instruments' constants. With an earlier model they come from the scans at hand.
FORMAT_VERSION = 3
FIT_COLUMNS = {"corrected_fit": "edr_corrected_fit", "paper": "edr_paper_fit"}
# An interval this wide, reaching past the light class, says nothing about the air.
_VAGUEST_RATIO = 3.0
_MOST_NOISE = 2 * NOISE_FACTORS[1]
_LEAST_NOISE_REFUSED_MPS = 0.75


@dataclass(frozen=True)
class TurbulenceModel:
    """EDR with 90% intervals, for scans like those that it was trained for.

    A run saves it under 06_models/turbulence:

        model = TurbulenceModel.load("data/06_models/turbulence")
        edr = model.predict("my/scans", site="my/site.yml")
    """

    regressor: PooledEdrRegressor
    classifier: PaperClassifier | None  # only where the paper was run
    fit_bounds: dict[str, tuple[float, float]]  # of true over fitted EDR, for each classic fit
    instruments: tuple[Instrument, ...]
    trained_with: dict[str, Any]
    evaluation: dict[str, Any] = field(default_factory=dict)
    calibrations: tuple[Calibration, ...] = ()  # of the LiDARs whose scans it was trained for

    @property
    def fingerprint(self) -> str:
        return fingerprint(self._stored())

    def predict(
        self, scans: Any, *, site: Any = None, settings: TurbulenceSettings | None = None, timezone: str | None = None
    ) -> pd.DataFrame:
        """The table `edr` for these scans, by this model. `turbulence.estimate_edr` explains the arguments."""
        from airside.turbulence.api import estimate_edr  # which imports this module

        return estimate_edr(scans, self, site=site, settings=settings, timezone=timezone)

    def estimate(self, sectors: pd.DataFrame, method: Method, thresholds: Thresholds) -> pd.DataFrame:
        """`edr`, `edr_low`, `edr_high` (m^⅔/s) and `category` for each row of a table from `measure_sweep`."""
        estimates = self.estimate_by_edr(sectors, method, thresholds)
        if method != "paper":
            return estimates
        classes = self._paper_classifier().predict(paper_features(sectors))
        return estimates.assign(category=np.where(estimates["edr"].notna(), classes, NO_DATA))

    def estimate_by_edr(self, sectors: pd.DataFrame, method: Method, thresholds: Thresholds) -> pd.DataFrame:
        """The same, but the class is always that of the EDR, so the paper's classifier is not needed."""
        return self.estimates_by_edr(sectors, [method], thresholds)[method]

    def estimates_by_edr(
        self, sectors: pd.DataFrame, methods: Sequence[Method], thresholds: Thresholds
    ) -> dict[Method, pd.DataFrame]:
        """By each of several methods. The pooled one tells for all of them where noise leaves no answer."""
        _, low, high = pooled = self.regressor.predict_interval(sectors)
        is_lost_in_noise = (high > _VAGUEST_RATIO * low) & (high > thresholds.moderate)
        is_lost_in_noise &= low**2 < sectors["noise_level"].to_numpy()
        by_method = {}
        for method in methods:
            values = np.where(
                is_lost_in_noise, np.nan, pooled if method == "pooled" else self.intervals(sectors, method)
            )
            estimates = pd.DataFrame(values.T, sectors.index, ["edr", "edr_low", "edr_high"], float)
            by_method[method] = estimates.assign(category=classify(values[0], thresholds))
        return by_method

    def intervals(self, sectors: pd.DataFrame, method: Method) -> tuple[Floats, Floats, Floats]:
        """EDR and the two ends of its interval, however wide that is."""
        if method == "pooled":
            return self.regressor.predict_interval(sectors)
        edr = sectors[FIT_COLUMNS[method]].to_numpy(float)
        least_ratio, most_ratio = self.fit_bounds[method]
        return edr, edr * min(least_ratio, 1), edr * max(most_ratio, 1)

    def thresholds_of(self, method: Method, thresholds: Thresholds) -> Thresholds:
        """Where the classes of this method start. The paper's classifier keeps those that it was taught."""
        return PaperThresholds(**self._paper_classifier().thresholds or {}) if method == "paper" else thresholds

    def with_classifier(self, classifier: PaperClassifier) -> "TurbulenceModel":
        return replace(
            self, classifier=classifier, trained_with=self.trained_with | {"thresholds": classifier.thresholds}
        )

    def _paper_classifier(self) -> PaperClassifier:
        if self.classifier is None:
            raise AirsideError(
                "turbulence.method=paper needs the paper's XGBoost, which this model lacks because it was trained "
                "without the paper, as by --tags=answer. Run once with no --tags, or set turbulence.method=pooled."
            )
        return self.classifier

    def check_covers(self, instruments: Sequence[Instrument], settings: EstimatingSettings) -> None:
        """Refuse scans or settings that the model was not trained for."""
        advice = "Run without --tags=apply to train a model for them."
        if settings.method == "paper":
            self._paper_classifier()
        for name, value in bound_settings(settings).items():
            if value != self.trained_with[name]:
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
        write_model(folder, FORMAT_VERSION, *self._stored())

    def _stored(self) -> tuple[dict[str, Any], dict[str, bytes]]:
        boosters = {"correction.ubj": self.regressor.correction_, "spread.ubj": self.regressor.spread_}
        files = {name: bytes(each.save_raw()) for name, each in boosters.items()}
        facts = {
            "instruments": [asdict(instrument) for instrument in self.instruments],
            "calibrations": [asdict(calibration) for calibration in self.calibrations],
            "trained_with": self.trained_with,
            "regressor": self.regressor.get_params(),
            "bounds": self.regressor.bounds_,
            "fit_bounds": self.fit_bounds,
            "evaluation": self.evaluation,
        }
        if self.classifier:
            facts |= self.classifier.stored(files)
        return facts, files

    @classmethod
    def load(cls, folder: str | Path) -> "TurbulenceModel":
        """Open the model that a run saved in this folder."""
        facts, files = read_model(Path(folder), FORMAT_VERSION, mark=("turbulence", "correction.ubj"))
        regressor = PooledEdrRegressor(**facts["regressor"])
        regressor.correction_ = xgboost.Booster(model_file=bytearray(files["correction.ubj"]))
        regressor.spread_ = xgboost.Booster(model_file=bytearray(files["spread.ubj"]))
        regressor.bounds_ = tuple(facts["bounds"])
        thresholds = facts["trained_with"].get("thresholds")
        return cls(
            regressor=regressor,
            classifier=PaperClassifier.restored(facts, files, thresholds) if thresholds else None,
            fit_bounds=facts["fit_bounds"],
            instruments=tuple(Instrument(**each) for each in facts["instruments"]),
            trained_with=facts["trained_with"],
            evaluation=facts["evaluation"],
            calibrations=tuple(
                Calibration(**each | {"mixture": tuple(map(tuple, each["mixture"]))})
                for each in facts.get("calibrations", [])
            ),
        )


def bound_settings(settings: SweepSettings) -> dict[str, Any]:
    """The parameters that a regressor is bound to."""
    return {
        "sectors.width_deg": settings.sectors.width_deg,
        "sectors.length_m": settings.sectors.length_m,
        "instrument.pulse_range_ns": list(settings.instrument.pulse_range_ns),
    }
