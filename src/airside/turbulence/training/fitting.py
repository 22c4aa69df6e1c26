"""Train the model on simulated sectors."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, get_args

import pandas as pd

from airside.errors import AirsideError
from airside.learning.intervals import conformal_bounds
from airside.learning.splits import TEST, TRAIN, VALIDATION
from airside.turbulence.calibration import Calibration
from airside.turbulence.instrument import Instrument
from airside.turbulence.model import FIT_COLUMNS, TurbulenceModel, bound_settings
from airside.turbulence.settings import Method, SweepSettings
from airside.turbulence.training.regressor import PooledEdrRegressor
from airside.turbulence.training.scores import PULSE_NAMES

_MIN_SECTORS = 50


def check_enough(simulated: pd.DataFrame) -> None:
    """Refuse a simulation that left too little to learn from or to test on."""
    usable = simulated[simulated["pooled"].notna() & simulated["pulse_is_known"] & simulated["good_signal"]]
    fewest = usable["split"].value_counts().reindex([TRAIN, VALIDATION, TEST], fill_value=0)
    if fewest.min() < _MIN_SECTORS:
        raise AirsideError(
            f"The simulated {fewest.idxmin()} fields have only {fewest.min()} usable sectors, and {_MIN_SECTORS} are "
            "needed. Raise the numbers of fields under turbulence.simulation, or make turbulence.sectors smaller."
        )


def train_model(
    simulated: pd.DataFrame,
    instruments: Sequence[Instrument],
    settings: SweepSettings,
    seed: int,
    calibrations: Sequence[Calibration] = (),
) -> TurbulenceModel:
    """The regressor and the intervals of every method, without the paper's classifier."""
    train, validation, test = (simulated[simulated["split"] == split] for split in (TRAIN, VALIDATION, TEST))
    regressor = PooledEdrRegressor(random_state=seed).fit(train, train["true_edr"], train["field"])
    model = TurbulenceModel(
        regressor=regressor.calibrate(validation, validation["true_edr"]),
        classifier=None,
        fit_bounds=_calibrate_fits(validation),
        instruments=tuple(instruments),
        trained_with=bound_settings(settings),
        calibrations=tuple(calibrations),
    )
    return replace(model, evaluation={"simulated": True, "scores": _coverage(model, test)})


def _calibrate_fits(validation: pd.DataFrame) -> dict[str, tuple[float, float]]:
    """The 90% range of true over fitted EDR for the classic fits, which have no interval of their own."""
    return {
        method: conformal_bounds((validation["true_edr"] / validation[column].clip(lower=1e-3)).to_numpy())
        for method, column in FIT_COLUMNS.items()
    }


def _coverage(model: TurbulenceModel, test: pd.DataFrame) -> list[dict[str, Any]]:
    """How often the intervals held. It travels with the model, so that any report can warn of narrow ones."""
    rows = []
    for (kind, is_known), sectors in test[test["good_signal"]].groupby(["kind", "pulse_is_known"]):
        for method in get_args(Method):
            _, low, high = model.intervals(sectors, method)
            coverage = float(((low <= sectors["true_edr"]) & (sectors["true_edr"] <= high)).mean())
            rows.append({"method": method, "kind": kind, "pulse": PULSE_NAMES[bool(is_known)], "coverage": coverage})
    return rows
