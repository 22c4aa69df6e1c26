"""Why a loss of the radar minima may be no infringement."""

from collections.abc import Collection
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from airside.airports.runways import along_and_across
from airside.arrays import Bools
from airside.conflict.losses.aerodrome import ONE_FINAL, in_the_circuit, runway_contexts
from airside.conflict.losses.encounter import Encounter

DOUBTFUL, FORMATION = "doubtful", "formation"
# ICAO Annex 2 keeps a formation within 1 km. Its 100 ft is widened for the errors of two altimeters.
_FORMATION_M, _FORMATION_FT = 1000.0, 500.0
_STATION_S, _STATION_M, _JOINING_KT = 60, 150.0, 60.0
# No flight is visual above this without a special permission, and a code left from the climb excuses nothing.
_HIGHEST_VISUAL_FT = 19_500.0
# A rule's edge is no sharper than the positions, so this long may go unexplained.
_UNEXPLAINED_S = 5


def judge(
    encounter: Encounter, movements_a: list[Any], movements_b: list[Any], visual_squawks: Collection[str]
) -> dict[str, Any]:
    """The loss's `context`, and whether it is `counted`. A context has to last for as long as the loss does."""
    if _is_doubtful(encounter):
        return {"context": DOUBTFUL, "counted": False}
    contexts = runway_contexts(encounter, movements_a, movements_b)
    on_one_final, keeps_station = contexts.pop(ONE_FINAL), _keeps_station(encounter)
    # Two aircraft also keep station on parallel finals.
    if keeps_station.any() and not contexts["parallel_finals"].any():
        # No formation joins up just to land, and no two others land together: one track's clock is wrong.
        has_joined = (encounter.apart_m[: keeps_station.argmax()] > 2 * _FORMATION_M).any()
        joined_on_final = has_joined and on_one_final[keeps_station].mean() > 0.5
        return {"context": DOUBTFUL if joined_on_final else FORMATION, "counted": False}
    contexts |= {"visual": _is_visual(encounter, visual_squawks), "circuit": in_the_circuit(encounter)}
    is_lost = encounter.is_lost
    unexplained_s = (is_lost & ~np.any(list(contexts.values()), axis=0)).sum()
    if unexplained_s > _UNEXPLAINED_S or unexplained_s == is_lost.sum():
        return {"context": None, "counted": True}
    longest = max(contexts, key=lambda name: (contexts[name] & is_lost).sum())
    return {"context": longest, "counted": bool(encounter.loss.near_collision)}


def _is_doubtful(encounter: Encounter) -> bool:
    """Whether the tracks are one aircraft's, or the loss would vanish if their faults were put right."""
    a, b = encounter.a, encounter.b
    error_m, error_ft = a.error_m + b.error_m, a.error_ft + b.error_ft
    is_exact = (error_m < 1) & (error_ft < 1)
    is_sure = encounter.is_lost & (is_exact | encounter.is_within(error_m, error_ft))
    return bool(encounter.loss.is_one_aircraft or not is_sure.any())


def _keeps_station(encounter: Encounter) -> Bools:
    """The seconds that begin a minute in station. None, unless they came closest as gently as in a join or a break."""
    is_close = (encounter.apart_m < _FORMATION_M) & (np.abs(encounter.above_ft) < _FORMATION_FT)
    if is_close.sum() < _STATION_S or np.hypot(*encounter.relative_kt[:, encounter.worst]) > _JOINING_KT:
        return np.zeros(len(is_close), bool)
    station_m = np.where(is_close, along_and_across(encounter.offset_m, encounter.a.track), np.nan)
    wander_m = np.ptp(sliding_window_view(station_m, _STATION_S, axis=1), axis=2)
    return np.pad((wander_m < _STATION_M).all(axis=0), (0, _STATION_S - 1))


def _is_visual(encounter: Encounter, squawks: Collection[str]) -> Bools:
    """Either one is enough, since in most airspace a visual flight is given no radar minima from any other."""
    a, b = (
        np.isin(each.squawk, list(squawks)) & (each.altitude < _HIGHEST_VISUAL_FT)
        for each in (encounter.a, encounter.b)
    )
    return a | b
