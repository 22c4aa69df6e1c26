"""Why a loss of the radar minima may be no infringement."""

from collections.abc import Collection
from typing import Any

import numpy as np

from airside.airports.landings import GO_AROUND
from airside.arrays import Bools
from airside.conflict.losses.aerodrome import ONE_FINAL, TWO_RUNWAYS, in_the_circuit, runway_contexts
from airside.conflict.losses.encounter import Encounter
from airside.conflict.losses.formation import is_brief_formation, is_formation, joined_on_final, keeps_station

DOUBTFUL, FORMATION = "doubtful", "formation"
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
    on_one_final, on_two_runways = contexts.pop(ONE_FINAL), contexts.pop(TWO_RUNWAYS)
    contexts |= {"visual": _is_visual(encounter, visual_squawks), "circuit": in_the_circuit(encounter, on_one_final)}
    # Strangers also keep station on parallel runways' tracks, however near those are.
    in_station = keeps_station(encounter) & ~on_two_runways
    if in_station.any() and not contexts["parallel_finals"].any():
        if joined_on_final(encounter, in_station, on_one_final):
            # No formation joins up just to land, and no two others land together: one track's clock is wrong.
            if not any(each.movement == GO_AROUND for each in (*movements_a, *movements_b)):
                return {"context": DOUBTFUL, "counted": False}
        # Two that are bound for one final are in trail long before it.
        elif is_formation(encounter, in_station, on_one_final.any() | contexts["circuit"]):
            return {"context": FORMATION, "counted": False}
    elif not (on_one_final | on_two_runways).any() and is_brief_formation(encounter):
        return {"context": FORMATION, "counted": False}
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


def _is_visual(encounter: Encounter, squawks: Collection[str]) -> Bools:
    """Either one is enough, since in most airspace a visual flight is given no radar minima from any other."""
    a, b = (
        np.isin(each.squawk, list(squawks)) & (each.altitude < _HIGHEST_VISUAL_FT)
        for each in (encounter.a, encounter.b)
    )
    return a | b
