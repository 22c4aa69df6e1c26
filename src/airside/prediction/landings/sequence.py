"""A runway takes one landing at a time: how closely they follow each other, and what that does to the estimates."""

import numba
import numpy as np
import pandas as pd

from airside.arrays import Floats, Ints
from airside.prediction.landings.memory import stacked
from airside.prediction.landings.routes import CUSHION_S

# Landings further apart were not in one queue, and closer ones are one aircraft seen twice.
_SHORTEST_GAP_S, _LONGEST_GAP_S = 40.0, 200.0
# The spacing is this quantile of an airport's latest gaps, since even a queue has slack.
_TIGHT, _GAPS = 0.3, 50
# Before any is seen: 36 landings an hour, and what that weighs in gaps.
_FIRST_SPACING_S, _FIRST_GAPS = 100.0, 4
# Two aircraft are spaced in full when it is at least this likely that both use the runway.
_SURE = 0.6


def with_landings(landed: pd.DataFrame | None, ended: pd.DataFrame) -> pd.DataFrame:
    """The earlier landings and those of these states, as they became known, each with its `gap_s` if in a queue."""
    names = {f"ended_{name}": name for name in ("airport", "runway", "landing_s")}
    new = ended.dropna(subset="ended_runway").drop_duplicates(["flight_id", "ended_s"]).rename(columns=names)
    new = new[[*names.values(), "ended_s"]].sort_values(["ended_s", "landing_s"]).assign(gap_s=np.nan)
    both = stacked(landed, new)
    gap_s = both.groupby(["airport", "runway"])["landing_s"].diff().abs()
    gap_s = gap_s.where(gap_s.between(_SHORTEST_GAP_S, _LONGEST_GAP_S) & (both.index >= len(both) - len(new)))
    return both.assign(gap_s=both["gap_s"].fillna(gap_s))


def latest_landings(landed: pd.DataFrame) -> pd.DataFrame:
    """All that later minutes need."""
    gaps = landed.dropna(subset="gap_s").groupby("airport").tail(_GAPS)
    return landed.loc[gaps.index.union(landed.groupby(["airport", "runway"]).tail(1).index)]


def spacings_s(arrivals: pd.DataFrame, landed: pd.DataFrame) -> Floats:
    """Between landings on one runway of each arrival's airport, from those that were known by then."""
    found = np.full(len(arrivals), _FIRST_SPACING_S)
    for airport, its in landed.dropna(subset="gap_s").groupby("airport"):
        gaps_s = its["gap_s"].rolling(_GAPS, min_periods=1)
        seen_s = gaps_s.count() * gaps_s.quantile(_TIGHT)
        spacing_s = (seen_s + _FIRST_GAPS * _FIRST_SPACING_S) / (gaps_s.count() + _FIRST_GAPS)
        rows = np.flatnonzero(arrivals["airport"] == airport)
        known = np.searchsorted(its["ended_s"], arrivals["issued_s"].to_numpy()[rows], side="right")
        found[rows] = np.append(_FIRST_SPACING_S, spacing_s)[known]
    return found


def in_sequence(arrivals: pd.DataFrame, corrections: Floats) -> Floats:
    """The corrections of `first_s`, made greater where an aircraft would land too soon after the one ahead.

    The learners know only the delays that they have seen. This holds in a queue longer than any of those.
    """
    seconds, time_s = arrivals["seconds"].to_numpy(), arrivals["first_s"].to_numpy() + CUSHION_S
    due_s = seconds + time_s * np.exp(corrections)
    queue = arrivals.groupby(["issued_s", "airport", "runway"], dropna=False).ngroup().to_numpy()
    # An airport with no listed runway may have several.
    chance = (arrivals["airport_probability"] * arrivals["runway_probability"].fillna(0)).to_numpy()
    order = np.lexsort([due_s, queue])
    due_s[order] = _spaced(queue[order], due_s[order], chance[order], arrivals["spacing_s"].to_numpy()[order])
    return np.log((due_s - seconds) / time_s)


@numba.njit(cache=True, nogil=True)
def _spaced(queue: Ints, due_s: Floats, chance: Floats, spacing_s: Floats) -> Floats:
    """First come, first served."""
    landing_s, first = due_s.copy(), 0
    for own in range(len(due_s)):
        first = first if queue[first] == queue[own] else own
        for ahead in range(first, own):
            wait_s = landing_s[ahead] + spacing_s[own] - due_s[own]
            landing_s[own] = max(landing_s[own], due_s[own] + min(chance[ahead] * chance[own] / _SURE, 1.0) * wait_s)
    return landing_s
