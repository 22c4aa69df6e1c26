"""Additional time in the terminal area (ASMA): the time from its edge to landing, less that of an unimpeded flight."""

import numpy as np
import pandas as pd

from airside.arrays import wrap_deg
from airside.holding.settings import TerminalArea

_SECTOR_DEG = 45.0
# Where nearly all flights hold, those that do not are too odd to be the measure.
_LEAST_UNIMPEDED_SHARE = 0.2


def with_additional_time(arrivals: pd.DataFrame, settings: TerminalArea) -> pd.DataFrame:
    """Adds `terminal_s`, `reference_s` and `additional_s`. Each is empty where it cannot be known."""
    terminal_s = (arrivals["arrived"] - arrivals["entered"]).dt.total_seconds().where(arrivals["landed"])
    reference_s = settings.reference_s or _reference_s(arrivals, terminal_s, settings)
    return arrivals.assign(terminal_s=terminal_s, reference_s=reference_s, additional_s=terminal_s - reference_s)


def _reference_s(arrivals: pd.DataFrame, terminal_s: pd.Series, settings: TerminalArea) -> pd.Series:
    """A low percentile among flights that did not hold and flew the same way in, or else at the whole airport."""
    unimpeded_s = terminal_s.where(arrivals["holdings"] == 0)
    airport = [arrivals["airport"], arrivals["simulated"]]
    ways = [arrivals[name].groupby(airport).transform(_sectors) for name in ("entry_bearing_deg", "landing_track_deg")]

    def percentile(keys: list[pd.Series]) -> pd.Series:
        groups = unimpeded_s.groupby(keys)
        enough = groups.transform("count") >= settings.fewest_unimpeded
        return groups.transform("quantile", settings.reference_percentile / 100).where(enough)

    share = unimpeded_s.groupby(airport).transform("count") / terminal_s.groupby(airport).transform("count")
    return percentile(airport + ways).fillna(percentile(airport)).where(share >= _LEAST_UNIMPEDED_SHARE).round()


def _sectors(angle_deg: pd.Series) -> pd.Series:
    """Centred on the commonest direction, so that no edge cuts a runway or a main route in two."""
    usual = (angle_deg / 5).round().mode()
    return (wrap_deg(angle_deg - 5 * np.append(usual, 0)[0]) / _SECTOR_DEG).round() % (360 / _SECTOR_DEG)
