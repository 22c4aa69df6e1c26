"""What a model is told about a pair. Distances are in zones, and no feature says where on Earth the pair is."""

import numba
import numpy as np

from airside.arrays import Floats, Ints
from airside.conflict.geometry import Minima, Place, ahead, closest, entry_time, level_dot, roots, scaled_gap, size_at
from airside.conflict.states import States

# `straight` is the baseline. `steady` is the same, but takes a slow climb for level flight.
GEOMETRY = (
    *("straight", "steady", "steady_s", "entry_s", "apart", "above", "miss", "miss_s", "closing", "relative_speed"),
    *(
        "near_from_s",
        "near_until_s",
        "above_from",
        "above_until",
        "both_level",
        "upper_level",
        "lower_level",
        "upper_ft",
    ),
)
_EACH = (
    "climb_fpm",
    "speed_mps",
    "ahead",
    "turn_towards",
    "slow_turn_towards",
    "speeding",
    "steepening",
    "slow_climb",
    "wander_deg",
    "wander_ft",
    "to_level_ft",
    "altitude",
)
MOTION = ("crossing", "turning", *(f"{which}_{name}" for which in ("upper", "lower") for name in _EACH))
PATHS = (
    *(
        "path",
        "path_s",
        "path_apart",
        "path_above",
        "path_miss",
        "path_miss_above",
        "sigmas",
        "sigmas_s",
        "sigmas_level",
        "sigmas_upright",
    ),
    *("path_chance", "radius", "half_height", "upper_rise", "lower_rise", "upper_late_rise", "lower_late_rise"),
)
FEATURES = (*GEOMETRY, *MOTION, *PATHS)
# Over 99% of conflicts have a smaller steady margin. Beyond it, that margin alone gives the chance.
NEAR = 3.5
LEVEL_FPM = 300.0
_TURN_LASTS_S = 25.0
_PATH_STEPS = 12


def geometry_features(states: States, pairs: Ints, minima: Minima, look_ahead_s: float) -> Floats:
    """As (pair, `GEOMETRY`): what straight flight would bring."""
    return _geometry(states.place, states.rate, pairs, minima.bands, minima.is_round, look_ahead_s)


def further_features(states: States, pairs: Ints, minima: Minima, look_ahead_s: float) -> Floats:
    """As (pair, `MOTION` then `PATHS`). The latter are NaN unless both aircraft have a predicted path."""
    shared = (states.place, states.rate, pairs, minima.bands, minima.is_round, look_ahead_s)
    return np.hstack([_motion(*shared, states.right, states.trends), _paths(*shared, states.horizons_s, states.ahead)])


@numba.njit(cache=True, nogil=True, inline="always")
def _pair_size(place: Floats, rate: Floats, a: int, b: int, bands: Floats, span_s: float) -> tuple[float, float]:
    """The larger of the zones now and at the end of the look-ahead."""
    now = size_at(bands, max(place[a, 3], place[b, 3]))
    later = size_at(bands, max(place[a, 3] + rate[a, 3] * span_s, place[b, 3] + rate[b, 3] * span_s))
    return max(now[0], later[0]), max(now[1], later[1])


@numba.njit(cache=True, nogil=True)
def pair_sizes(place: Floats, rate: Floats, pairs: Ints, bands: Floats, span_s: float) -> Floats:
    """The units of each pair's features, as (radius in metres or half-height in feet, pair)."""
    sizes = np.empty((2, len(pairs)))
    for at in range(len(pairs)):
        sizes[0, at], sizes[1, at] = _pair_size(place, rate, pairs[at, 0], pairs[at, 1], bands, span_s)
    return sizes


@numba.njit(cache=True, nogil=True, inline="always")
def _climbing(rate: Place, climb: float) -> Place:
    return rate[0], rate[1], rate[2], climb


@numba.njit(cache=True, nogil=True)
def _geometry(place: Floats, rate: Floats, pairs: Ints, bands: Floats, is_round: bool, span_s: float) -> Floats:
    features = np.empty((len(pairs), len(GEOMETRY)), np.float32)
    for at in range(len(pairs)):
        a, b = pairs[at]
        radius_m, height_ft = _pair_size(place, rate, a, b, bands, span_s)
        gap, change = (
            scaled_gap(place[a], place[b], radius_m, height_ft),
            scaled_gap(rate[a], rate[b], radius_m, height_ft),
        )
        upper = rate[a, 3] / height_ft * (abs(rate[a, 3]) * 60 >= LEVEL_FPM)
        lower = rate[b, 3] / height_ft * (abs(rate[b, 3]) * 60 >= LEVEL_FPM)
        steady = _climbing(change, upper - lower)
        speed_sq, closing, apart_sq = level_dot(change, change), -level_dot(gap, change), level_dot(gap, gap)
        miss_s = closing / max(speed_sq, 1e-18)
        missed = ahead(gap, change, min(max(miss_s, 0.0), span_s))
        from_s, until_s = roots(speed_sq, -closing, apart_sq - 1)
        if from_s > until_s:
            from_s = until_s = miss_s
        margin, margin_s = closest(gap, steady, span_s, is_round)
        row = (
            closest(gap, change, span_s, is_round)[0],
            margin,
            margin_s,
            min(entry_time(gap, steady, is_round), 4 * span_s),
            np.sqrt(apart_sq),
            gap[3],
            np.sqrt(level_dot(missed, missed)),
            min(max(miss_s, -span_s), 4 * span_s),
            closing / max(np.sqrt(apart_sq), 1e-9) * span_s,
            np.sqrt(speed_sq) * span_s,
            min(max(from_s, -span_s), 4 * span_s),
            min(max(until_s, -span_s), 4 * span_s),
            gap[3] + steady[3] * min(max(from_s, 0.0), span_s),
            gap[3] + steady[3] * min(max(until_s, 0.0), span_s),
            closest(gap, _climbing(change, 0.0), span_s, is_round)[0],
            closest(gap, _climbing(change, -lower), span_s, is_round)[0],
            closest(gap, _climbing(change, upper), span_s, is_round)[0],
            place[a, 3],
        )
        for column in range(len(row)):
            features[at, column] = row[column]
    return features


@numba.njit(cache=True, nogil=True)
def _motion(
    place: Floats,
    rate: Floats,
    pairs: Ints,
    bands: Floats,
    is_round: bool,
    span_s: float,
    right: Floats,
    trends: Floats,
) -> Floats:
    features, turned = np.empty((len(pairs), len(MOTION)), np.float32), np.empty((2, 4))
    for at in range(len(pairs)):
        for which in range(2):
            own, other = pairs[at, which], pairs[at, 1 - which]
            gap, velocity = (
                scaled_gap(place[other], place[own], 1.0, 1.0),
                (rate[own, 0], rate[own, 1], rate[own, 2], 0.0),
            )
            speed, apart = np.sqrt(level_dot(velocity, velocity)), np.sqrt(level_dot(gap, gap))
            side = np.sign(level_dot(gap, (right[own, 0], right[own, 1], right[own, 2], 0.0)))
            turn, slow_turn, speeding, recent_climb, slow_climb, wander_deg, wander_ft = trends[own]
            climb = rate[own, 3] * 60
            row = (
                climb,
                speed,
                level_dot(gap, velocity) / max(apart * speed, 1e-9),
                turn * side,
                slow_turn * side,
                speeding,
                climb - recent_climb,
                slow_climb,
                wander_deg,
                wander_ft,
                (-np.sign(climb) * place[own, 3]) % 1000,
                place[own, 3],
            )
            for column in range(len(row)):
                features[at, 2 + which * len(row) + column] = row[column]
            angle = np.radians(turn) * _TURN_LASTS_S
            for axis in range(3):
                turned[which, axis] = rate[own, axis] * np.cos(angle) + right[own, axis] * speed * np.sin(angle)
            turned[which, 3] = rate[own, 3]
        a, b = pairs[at]
        radius_m, height_ft = _pair_size(place, rate, a, b, bands, span_s)
        gap = scaled_gap(place[a], place[b], radius_m, height_ft)
        features[at, 0] = right[a, 0] * right[b, 0] + right[a, 1] * right[b, 1] + right[a, 2] * right[b, 2]
        features[at, 1] = closest(gap, scaled_gap(turned[0], turned[1], radius_m, height_ft), span_s, is_round)[0]
    return features


@numba.njit(cache=True, nogil=True, inline="always")
def _along_path(place: Floats, path: Floats, horizons_s: Floats, time_s: float, into: Floats) -> None:
    later = min(int(np.searchsorted(horizons_s, time_s)), len(horizons_s) - 1)
    earlier_s = horizons_s[later - 1] if later else 0.0
    share = (time_s - earlier_s) / (horizons_s[later] - earlier_s)
    for column in range(6):
        start = path[later - 1, column] if later else (place[column] if column < 4 else 0.0)
        into[column] = start + share * (path[later, column] - start)


@numba.njit(cache=True, nogil=True)
def _paths(
    place: Floats,
    rate: Floats,
    pairs: Ints,
    bands: Floats,
    is_round: bool,
    span_s: float,
    horizons_s: Floats,
    paths: Floats,
) -> Floats:
    features, one, other = np.full((len(pairs), len(PATHS)), np.nan, np.float32), np.empty(6), np.empty(6)
    step_s = span_s / _PATH_STEPS
    for at in range(len(pairs) if len(horizons_s) else 0):
        a, b = pairs[at]
        if np.isnan(paths[a, -1, 0] + paths[b, -1, 0]):
            continue
        radius_m, height_ft = _pair_size(place, rate, a, b, bands, span_s)
        gap, row = scaled_gap(place[a], place[b], radius_m, height_ft), features[at]
        row[0] = row[4] = row[6] = np.inf
        row[10] = 0
        for step in range(1, _PATH_STEPS + 1):
            _along_path(place[a], paths[a], horizons_s, step * step_s, one)
            _along_path(place[b], paths[b], horizons_s, step * step_s, other)
            change = ahead(scaled_gap(one, other, radius_m, height_ft), gap, -1.0)
            margin, share = closest(gap, change, 1.0, is_round)
            then = ahead(gap, change, share)
            apart = np.sqrt(level_dot(then, then))
            if margin < row[0]:
                row[0], row[1], row[2], row[3] = margin, (step - 1 + share) * step_s, apart, then[3]
            if apart < row[4]:
                row[4], row[5] = apart, then[3]
            # How far outside the zone, in units of the two aircraft's bounds together.
            radius, half_height = np.hypot(one[4], other[4]) / radius_m, np.hypot(one[5], other[5]) / height_ft
            level, upright = (apart - 1) / radius, (abs(then[3]) - 1) / half_height
            if max(level, upright) < row[6]:
                row[6], row[7], row[8], row[9] = max(level, upright), step * step_s, level, upright
            within = _below(-upright) - _below(-(abs(then[3]) + 1) / half_height)
            row[10] = max(row[10], _below(-1.5 * level) * within)
            if step == _PATH_STEPS // 2:
                row[13], row[14] = one[3] - place[a, 3], other[3] - place[b, 3]
            gap = ahead(gap, change, 1.0)
        row[11], row[12], row[15], row[16] = radius, half_height, one[3] - place[a, 3], other[3] - place[b, 3]
    return features


@numba.njit(cache=True, nogil=True, inline="always")
def _below(bounds: float) -> float:
    """The logistic distribution that holds 90% within one bound."""
    return 1 / (1 + np.exp(-2.94 * max(bounds, -20.0)))
