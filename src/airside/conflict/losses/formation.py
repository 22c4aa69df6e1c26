"""Two aircraft that fly together on purpose, as against two that happen to have one speed and track."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy.ndimage import median_filter

from airside.airports.runways import along_and_across
from airside.arrays import Bools, Floats
from airside.conflict.losses.encounter import Encounter
from airside.conflict.losses.search import NEAR_COLLISION_FT, NEAR_COLLISION_M

# ICAO Annex 2 keeps a formation within 1 km. Its 100 ft is widened for the errors of two altimeters.
_FORMATION_M, _FORMATION_FT = 1000.0, 500.0
_CLOSE_M, _JOINING_KT = 300.0, 60.0
# A station wanders a little, and gets nowhere. A slow overtaking or descent goes on in one direction.
_STATION_S, _WANDER_M, _DRIFT_M = 60, 150.0, 75.0
# A shorter station than this is not told from a chance meeting.
_BRIEFEST_S = 20
# Clocks that differ by a second put a track 150 m ahead or behind.
_STEADIED_OVER_S = 15
# Height is weighed against distance as in a near collision.
_M_PER_FT_APART = NEAR_COLLISION_M / NEAR_COLLISION_FT


def keeps_station(encounter: Encounter) -> Bools:
    """The seconds that begin a minute close together, in which one holds its place beside or behind the other."""
    is_close = (encounter.apart_m < _FORMATION_M) & (np.abs(encounter.above_ft) < _FORMATION_FT)
    if is_close.sum() < _STATION_S:
        return np.zeros(len(is_close), bool)
    along_m, across_m = along_and_across(encounter.offset_m, encounter.a.track)
    return _holds(along_m, is_close) & _holds(across_m, is_close)


def is_formation(encounter: Encounter, in_station: Bools, may_be_strangers: Bools) -> bool:
    """Where strangers follow one another at one speed too, as to a runway, the station has to be a close one."""
    above_m = encounter.above_ft * _M_PER_FT_APART
    is_telling = ~may_be_strangers | (encounter.apart_m < _CLOSE_M)
    return _explains(encounter, in_station & is_telling & _holds(above_m, np.isfinite(above_m)))


def is_brief_formation(encounter: Encounter) -> bool:
    """A close station of under a minute. It must hardly wander, and last for half of the time that they are close.

    So neither a slow overtaking is one, nor two that drift together and turn away.
    """
    is_close = (encounter.apart_m < _CLOSE_M) & (np.abs(encounter.above_ft) < _FORMATION_FT)
    span_s = max(int(is_close.sum()) // 2, _BRIEFEST_S)
    if not span_s <= min(is_close.sum(), _STATION_S):
        return False
    offsets_m = *along_and_across(encounter.offset_m, encounter.a.track), encounter.above_ft * _M_PER_FT_APART
    held = [_holds(each, is_close, span_s, _DRIFT_M * span_s / _STATION_S) for each in offsets_m]
    return _explains(encounter, np.all(held, axis=0))


def _explains(encounter: Encounter, in_station: Bools) -> bool:
    """A station explains only a closest approach that is about as far, and as gentle as a join or a break."""
    away_m = np.nan_to_num(np.hypot(encounter.apart_m, encounter.above_ft * _M_PER_FT_APART), nan=np.inf)
    is_as_far = (away_m[in_station] < away_m.min() + _CLOSE_M).any()
    return bool(is_as_far and np.hypot(*encounter.relative_kt[:, away_m.argmin()]) <= _JOINING_KT)


def joined_on_final(encounter: Encounter, in_station: Bools, on_one_final: Bools) -> bool:
    has_joined = (encounter.apart_m[: in_station.argmax()] > 2 * _FORMATION_M).any()
    return bool(has_joined and on_one_final[in_station].mean() > 0.5)


def _holds(offset_m: Floats, is_wanted: Bools, span_s: int = _STATION_S, wander_m: float = _WANDER_M) -> Bools:
    """The seconds that begin a span of wanted ones, over which the offset stays as it is."""
    spans_m = sliding_window_view(median_filter(np.nan_to_num(offset_m), _STEADIED_OVER_S), span_s)
    is_held = (np.ptp(spans_m, axis=1) < wander_m) & (np.abs(spans_m[:, -1] - spans_m[:, 0]) < _DRIFT_M)
    return np.pad(is_held & sliding_window_view(is_wanted, span_s).all(axis=1), (0, span_s - 1))
