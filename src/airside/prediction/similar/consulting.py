"""The flights that a prediction consults: the most alike of those that have ended and of those just ahead."""

from functools import partial

import numpy as np
import pandas as pd

from airside.arrays import Bools, Floats
from airside.parallel.threads import by_blocks
from airside.prediction.moments import Moments
from airside.prediction.motion import POSITION, after_motion, dead_reckoning
from airside.prediction.similar.leaders import Leaders
from airside.prediction.similar.library import Library, callsign_codes, label_codes, plan_codes
from airside.prediction.similar.neighbours import LOOK_BACK_S, STEP_S, Found, Neighbour, describe

# Some flights are sought around where the aircraft is heading, since those that turn there may come by other ways.
_LOOK_AHEAD_S = 120.0
_LOOK_AHEAD_SHARE = 0.375
_FADES_IN_S = {Neighbour.JUST_ENDED: 1200, Neighbour.LATELY_ENDED: 5000}
_PASSING_FADES_IN_S = 600.0
# Columns of `callsign_codes`.
_AIRLINE, _WHOLE_CALLSIGN = range(2)
# Columns of `plan_codes`.
_DESTINATION, _TYPE = range(2)


def similar(
    library: Library,
    moments: Moments,
    last: pd.DataFrame,
    ended_by_s: Floats,
    horizons_s: Floats,
    count: int,
    leaders: Leaders | None = None,
    is_led: Bools | bool = True,
) -> tuple[Floats, Floats]:
    """The nearest states of up to `count` other flights, and where those went.

    They are of the library's flights that had ended by then, and for the moments that `is_led` marks of the `leaders`.
    `last` has the row of each moment's last point.
    Returns (moment, flight, `Neighbour`) and (moment, flight, horizon, `Future`), all 0 where none was found.
    """
    flight = label_codes(last["flight_id"])
    here, ahead_count = np.ascontiguousarray(moments.numbers), round(_LOOK_AHEAD_SHARE * count)
    there = here.copy()
    straight_on = dead_reckoning(moments.start, np.full((len(moments), 1), _LOOK_AHEAD_S))
    there[:, POSITION] = after_motion(moments.start, straight_on)[POSITION, :, 0].T
    searches = []
    for around, wanted in ((here, count - ahead_count), (there, ahead_count)):
        found = _found_in(library, *library.nearest(around, flight, moments.issued_s, ended_by_s, wanted))
        if leaders:
            both = Found.joined(
                found, leaders.nearest(around, flight, np.where(is_led, moments.issued_s, np.nan), wanted)
            )
            order = both.unlike.argsort(axis=1, kind="stable")[:, :wanted]
            found = Found._make(np.take_along_axis(each, order, axis=1) for each in both)
        searches.append(found)
    found = Found.joined(*searches)
    described = partial(describe, library.states, leaders.states if leaders else library.states)
    back, ahead_s = moments.motion_back(LOOK_BACK_S), moments.ahead_s(horizons_s)
    present, future = by_blocks(described, *map(np.ascontiguousarray, found[:-1]), here, back, ahead_s)

    is_found, now_s = found.point >= 0, moments.issued_s[:, None]
    facts: dict[Neighbour, np.ndarray] = {
        Neighbour.SOUGHT_AHEAD: np.arange(count) >= count - ahead_count,
        Neighbour.IN_THE_AIR: found.segment < 0,
        Neighbour.JUST_PASSED: np.exp(-np.abs(now_s - found.passed_s) / _PASSING_FADES_IN_S),
        **dict.fromkeys(_FADES_IN_S, np.ones(count)),
    }
    has_ended = is_found & (found.segment >= 0)
    if has_ended.any():
        # A leader's callsign and destination are not kept by the moment, so they count as unknown.
        ours = np.hstack([callsign_codes(last["callsign"]), plan_codes(last)])[:, None]
        theirs = np.hstack([library.callsign, library.plan])[found.segment] * has_ended[..., None]
        callsign, plan = np.split(np.where(ours == theirs, 1, -1) * (ours != 0) * (theirs != 0), 2, axis=-1)
        age_s = np.where(has_ended, np.abs(now_s - library.ended_s[found.segment]), 0)
        facts |= {
            Neighbour.SAME_DESTINATION: plan[..., _DESTINATION],
            Neighbour.SAME_TYPE: plan[..., _TYPE],
            Neighbour.SAME_AIRLINE: callsign[..., _AIRLINE] > 0,
            Neighbour.SAME_CALLSIGN: callsign[..., _WHOLE_CALLSIGN] > 0,
            **{feature: np.exp(-age_s / fades_in_s) for feature, fades_in_s in _FADES_IN_S.items()},
        }
    for feature, values in facts.items():
        present[..., feature] = values * is_found / feature.scale
    return present, future


def _found_in(library: Library, point: np.ndarray, segment: np.ndarray, unlike: Floats) -> Found:
    # An empty library finds nothing, which is told as segment 0.
    first, end = library.bounds[segment], library.bounds.take(segment + 1, mode="clip")
    passed_s = np.append(library.began_s, 0)[segment] + STEP_S * (point - first)
    return Found(point, segment, first, end - 1, unlike, passed_s)
