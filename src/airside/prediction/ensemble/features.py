"""What the network is shown: the aircraft's own recent motion, and the futures of similar past flights."""

from typing import Any, NamedTuple

import numpy as np

from airside.arrays import Floats
from airside.prediction.moments import LAGS_S, Moments
from airside.prediction.motion import (
    ACROSS,
    ALONG,
    HEIGHT,
    MIRROR,
    PACE,
    TURN,
    dead_reckoning,
    fading_turn,
    unexplained,
)
from airside.prediction.similar.library import FUTURE_MIRROR, PRESENT_MIRROR

_RECKONED_BELOW_S = 15.0


class Inputs(NamedTuple):
    """Motions are departures from the fading turn, in units of their usual size at each horizon."""

    own: Any  # (moment, feature)
    present: Any  # (moment, flight, feature)
    future: Any  # (moment, flight, horizon, feature)


def usual_size(seconds: Floats) -> Floats:
    """Of a departure from straight flight after so long, as (..., quantity)."""
    distance_m = 40 + 1.6 * seconds**1.45
    return np.stack(
        [distance_m, distance_m, 15 + 4 * seconds, 1 + 0.3 * seconds**0.8, 1 + 0.4 * seconds**0.75], axis=-1
    )


def squash(values: Floats) -> Floats:
    """Keeps small differences visible beside rare large ones."""
    return np.arcsinh(2 * values) / 2


def own_features(moments: Moments) -> Floats:
    past = unexplained(moments.start, moments.past, LAGS_S)
    altitude, speed, climb = moments.numbers[:, 2], moments.numbers[:, 3], moments.numbers[:, 5]
    state = [
        altitude / 15_000 - 1,
        np.minimum(altitude, 12_000) / 4000 - 1.5,
        speed / 120 - 2.5,
        climb / 1500,
        squash(climb / 300),
        # Aircraft level off at whole thousands of feet.
        np.sin(2 * np.pi * altitude / 1000) / 2,
        np.cos(2 * np.pi * altitude / 1000) / 2,
        moments.age_s / 30,
        np.log(moments.step_s.clip(1)) / 2,
    ]
    scaled = squash(2 * np.nan_to_num(past) / usual_size(LAGS_S)).reshape(len(moments), len(LAGS_S) * len(MIRROR))
    return np.column_stack([scaled, np.isfinite(past[..., 0]), *state]).astype(np.float32)


OWN_MIRROR = np.concatenate([np.tile(MIRROR, len(LAGS_S)), np.ones(len(LAGS_S) + 9)]).astype(np.float32)
MIRRORS = Inputs(OWN_MIRROR, PRESENT_MIRROR, FUTURE_MIRROR)


def base_motion(moments: Moments, horizons_s: Floats) -> Floats:
    """The fading turn. For a few seconds nothing beats dead reckoning on every kind of track."""
    ahead_s = moments.ahead_s(horizons_s)
    fading = fading_turn(moments.start, ahead_s, moments.steady_turn_rate_dps)
    return np.where(horizons_s[:, None] < _RECKONED_BELOW_S, dead_reckoning(moments.start, ahead_s), fading)


def network_inputs(moments: Moments, present: Floats, future: Floats, horizons_s: Floats) -> Inputs:
    """`future` is changed in place."""
    quantity = [ALONG, ACROSS, ALONG, ACROSS, HEIGHT, PACE, TURN]
    base, size = base_motion(moments, horizons_s), usual_size(moments.ahead_s(horizons_s))
    future[..., :-1] -= base[:, None, :, quantity].astype(np.float32)
    future[..., :-1] /= size[:, None, :, quantity].astype(np.float32)
    future *= present[..., :1, None]
    return Inputs(own_features(moments), present, future)
