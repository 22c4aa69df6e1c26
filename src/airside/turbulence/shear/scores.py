"""The alerts against simulated microbursts and gust fronts."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from airside.turbulence.scans.ground import at_site
from airside.turbulence.settings import ShearSettings
from airside.turbulence.shear.corridors import ARRIVAL
from airside.turbulence.shear.ramps import ALERTS
from airside.turbulence.shear.table import assess_sweep
from airside.turbulence.simulator.shear_trials import KINDS, RUNWAY, Trial

_CLOSE_SIZE = 0.15


def try_alerts(trials: Iterable[Trial], settings: ShearSettings) -> pd.DataFrame:
    """A row for each sweep. An outflow must be alerted on its own final; without one, any alert is false."""
    outcomes = []
    for trial in trials:
        rows = [row for row, _ in assess_sweep(at_site(trial.rays, trial.site), trial.site, settings)]
        (own,) = (row for row in rows if row["runway"] == RUNWAY)
        alerts = [row["alert"] for row in rows] if trial.kind == "none" else [own[f"{ARRIVAL}_alert"]]
        outcomes.append(
            {
                "kind": trial.kind,
                "edr": trial.edr,
                "is_in_view": trial.is_in_view,
                "is_alerted": any(alert in ALERTS[1:] for alert in alerts),
                "alert": own["alert"],
                "true_change_kt": trial.change_kt,
                "change_kt": own.get("change_kt", np.nan),
            }
        )
    return pd.DataFrame(outcomes)


def score_alerts(outcomes: pd.DataFrame) -> pd.DataFrame:
    """For each kind of sweep. Sizes are those of the outflows in view, and one with no size counts as wholly wrong."""
    scores = []
    for kind in KINDS:
        every = outcomes[outcomes["kind"] == kind]
        in_view = every[every["is_in_view"]]
        sized = in_view.dropna(subset="true_change_kt")
        error = (sized["change_kt"] / sized["true_change_kt"] - 1).fillna(-1)
        scores.append(
            {
                "kind": kind,
                "sweeps": len(every),
                "alerted": every["is_alerted"].mean(),
                "sweeps_in_view": len(in_view),
                "alerted_in_view": in_view["is_alerted"].mean(),
                "median_error": error.abs().median(),
                "bias": error.median(),
                "sized_within_15_percent": (error.abs() <= _CLOSE_SIZE).mean(),
            }
        )
    return pd.DataFrame(scores)
