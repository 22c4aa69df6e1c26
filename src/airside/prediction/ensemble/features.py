"""What the network is shown: the aircraft's own recent motion, and the futures of similar past flights."""

from typing import Any, NamedTuple

import numpy as np

from airside.arrays import Floats
from airside.prediction.ensemble.intent import Aims, Cleared, Intent
from airside.prediction.features import KEEPS, Features, squash
from airside.prediction.moments import LAGS_S, Moments
from airside.prediction.motion import MIRROR, Motion, State, dead_reckoning, fading_turn, unexplained
from airside.prediction.similar.neighbours import PLACE_GUESSES, Future, Neighbour

_RECKONED_BELOW_S = 15.0
_TERMINAL_FT = 12_000
# The quantity that each column of a past flight's future is a guess of.
_GUESSES = {
    **{along: Motion.ALONG for along, _ in PLACE_GUESSES},
    **{across: Motion.ACROSS for _, across in PLACE_GUESSES},
    Future.TO_ITS_ALTITUDE_FT: Motion.HEIGHT,
    Future.TO_ITS_SPEED_KT: Motion.SPEED,
    Future.HEIGHT_FT: Motion.HEIGHT,
    Future.SPEED_KT: Motion.SPEED,
    Future.TURN_DEG: Motion.TURN,
}


class Own(Features):
    """The aircraft's present state."""

    ALTITUDE_FT = 15_000, KEEPS
    TERMINAL_ALTITUDE_FT = 4000, KEEPS  # the same, up to `_TERMINAL_FT`
    SPEED_KT = 120, KEEPS
    CLIMB_FPM = 1500, KEEPS
    GENTLE_CLIMB = 1, KEEPS  # squashed, so that the start of a climb shows
    # Aircraft level off at whole thousands of feet.
    SINE_OF_THOUSANDS = 2, KEEPS
    COSINE_OF_THOUSANDS = 2, KEEPS
    POINT_AGE_S = 30, KEEPS
    LOG_OF_STEP = 2, KEEPS


# Taken off after scaling, to bring usual values near 0.
_CENTRES = {Own.ALTITUDE_FT: 1.0, Own.TERMINAL_ALTITUDE_FT: 1.5, Own.SPEED_KT: 2.5}


class Inputs(NamedTuple):
    """Motions are departures from the fading turn, in units of their usual size at each horizon."""

    own: Any  # (moment, feature): as `own_features` gives them, then `Intent`
    present: Any  # (moment, flight, `Neighbour`)
    future: Any  # (moment, flight, horizon, `Future`)
    cleared: Any  # (moment, horizon, `Cleared`)

    def take(self, rows: Any) -> "Inputs":
        return Inputs(*(each[rows] for each in self))


def usual_size(seconds: Floats) -> Floats:
    """Of a departure from straight flight after so long, as (..., `Motion`)."""
    distance_m = 40 + 1.6 * seconds**1.45
    return np.stack(
        [distance_m, distance_m, 15 + 4 * seconds, 1 + 0.3 * seconds**0.8, 1 + 0.4 * seconds**0.75], axis=-1
    )


def own_features(moments: Moments) -> Floats:
    """The motion back to each lag, then whether each lag is known, then `Own`."""
    past = unexplained(moments.start, moments.past, LAGS_S)
    altitude, speed, climb = moments.start[[State.ALTITUDE, State.SPEED, State.CLIMB]]
    state = {
        Own.ALTITUDE_FT: altitude,
        Own.TERMINAL_ALTITUDE_FT: np.minimum(altitude, _TERMINAL_FT),
        Own.SPEED_KT: speed,
        Own.CLIMB_FPM: climb,
        Own.GENTLE_CLIMB: squash(climb / 300),
        Own.SINE_OF_THOUSANDS: np.sin(2 * np.pi * altitude / 1000),
        Own.COSINE_OF_THOUSANDS: np.cos(2 * np.pi * altitude / 1000),
        Own.POINT_AGE_S: moments.age_s,
        Own.LOG_OF_STEP: np.log(moments.step_s.clip(1)),
    }
    now = [state[feature] / feature.scale - _CENTRES.get(feature, 0.0) for feature in Own]
    lags = squash(2 * np.nan_to_num(past) / usual_size(LAGS_S)).reshape(len(moments), len(LAGS_S) * len(Motion))
    return np.column_stack([lags, np.isfinite(past[..., Motion.ALONG]), *now]).astype(np.float32)


OWN_MIRROR = np.concatenate([np.tile(MIRROR, len(LAGS_S)), np.full(len(LAGS_S), KEEPS), Own.mirror()], dtype=np.float32)
MIRRORS = Inputs(np.append(OWN_MIRROR, Intent.mirror()), Neighbour.mirror(), Future.mirror(), Cleared.mirror())


def base_motion(moments: Moments, horizons_s: Floats) -> Floats:
    """The fading turn. For a few seconds nothing beats dead reckoning on every kind of track."""
    ahead_s = moments.ahead_s(horizons_s)
    fading = fading_turn(moments.start, ahead_s, moments.steady_turn_rate_dps)
    return np.where(horizons_s[:, None] < _RECKONED_BELOW_S, dead_reckoning(moments.start, ahead_s), fading)


def network_inputs(moments: Moments, present: Floats, future: Floats, aims: Aims, horizons_s: Floats) -> Inputs:
    """`future` is changed in place."""
    base, size = base_motion(moments, horizons_s), usual_size(moments.ahead_s(horizons_s))
    shift, scale = np.zeros((2, len(future), 1, *future.shape[2:]), np.float32)
    scale += 1
    for column, quantity in _GUESSES.items():
        shift[:, 0, :, column], scale[:, 0, :, column] = base[..., quantity], size[..., quantity]
    future -= shift
    future /= scale
    future[present[..., Neighbour.FOUND] == 0] = 0
    to_cleared_ft = aims.climb_ft(moments, moments.ahead_s(horizons_s))
    cleared = np.zeros((*to_cleared_ft.shape, len(Cleared)), np.float32)
    cleared[..., Cleared.IS_KNOWN] = np.isfinite(to_cleared_ft)
    cleared[..., Cleared.HEIGHT_FT] = np.nan_to_num(
        (to_cleared_ft - base[..., Motion.HEIGHT]) / size[..., Motion.HEIGHT]
    )
    return Inputs(np.hstack([own_features(moments), aims.features(moments)]), present, future, cleared)
