"""Severe weather by the thresholds of the CTGAN-LSTM paper, for one view and for a whole flight."""

import numpy as np
import pandas as pd

from airside.arrays import Floats
from airside.weather.settings import CubeSettings

SEVERE, NORMAL, NO_DATA = "severe", "normal", "no_data"
# With less than this share known, a storm may be hiding in the rest.
_KNOWN_ENOUGH = 0.8
# The paper, after DeLaura et al., counts an encounter from two minutes.
_ENCOUNTER_S = 120.0


def tops_in_view(views_ft: Floats) -> tuple[Floats, Floats]:
    """The highest and the mean top of each view. Unknown cells add nothing, so both are lower bounds."""
    known_ft = np.fmax(views_ft, 0)
    return known_ft.max(axis=(1, 2)), known_ft.mean(axis=(1, 2), dtype=float)


def severity_of_views(views_ft: Floats, settings: CubeSettings) -> np.ndarray:
    """Severe if the known cells alone pass both thresholds, and normal only if nearly all are known."""
    max_top_ft, mean_top_ft = tops_in_view(views_ft)
    is_severe = (max_top_ft >= settings.severe_max_ft) & (mean_top_ft >= settings.severe_mean_ft)
    return np.select([is_severe, np.isfinite(views_ft).mean(axis=(1, 2)) >= _KNOWN_ENOUGH], [SEVERE, NORMAL], NO_DATA)


def severity_of_flights(flight_id: pd.Series, severity: pd.Series, every_s: float) -> pd.Series:
    """By flight, from the severity of its views, which were taken `every_s` apart."""
    severe_s = (severity == SEVERE).groupby(flight_id, observed=True).sum() * every_s
    known = (severity != NO_DATA).groupby(flight_id, observed=True).mean()
    return pd.Series(
        np.select([severe_s >= _ENCOUNTER_S, known >= _KNOWN_ENOUGH], [SEVERE, NORMAL], NO_DATA), known.index
    )
