"""Correct a forecast for the storms ahead, with bounds of its own."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from airside.arrays import Bools, Floats, Ints
from airside.learning.intervals import bound_at
from airside.prediction.ensemble.features import usual_size
from airside.prediction.ensemble.network import Weights
from airside.prediction.moments import Moments
from airside.prediction.motion import ALONG, HEIGHT, State, above_ground
from airside.prediction.predictor import LEAST_BOUNDS, Forecast
from airside.prediction.storms.features import StormInputs
from airside.prediction.storms.network import ensemble
from airside.prediction.storms.settings import Method
from airside.weather.settings import CubeSettings

SKIES = 2  # clear at the aircraft's layers, or not
# How far outside the training windows an aircraft may be: feet, knots, and the logarithm of its time step.
_ENVELOPE_SLACK = np.array([3000.0, 40.0, np.log(2.5)])


@dataclass(frozen=True)
class StormCalibration:
    """From the flights that each network did not train on."""

    trust: Floats  # (sky, horizon, quantity): how much of the correction to apply
    knots: Floats  # (sky, horizon, position or altitude, ...), as `bounds_by_spread` gives them
    envelope: Floats  # (least or most, as `flight_state`)


@dataclass(frozen=True)
class StormPredictor:
    method: Method
    cubes: CubeSettings
    members: Sequence[Weights]
    calibration: StormCalibration

    def corrected(
        self, moments: Moments, unaided: Forecast, inputs: StormInputs, has_weather: Bools, horizons_s: Floats
    ) -> Forecast:
        """The unaided forecast stands where the weather is unknown, or the aircraft is unlike any in training."""
        (least, most), state = self.calibration.envelope, flight_state(moments)
        applies = has_weather & ((state >= least - _ENVELOPE_SLACK) & (state <= most + _ENVELOPE_SLACK)).all(axis=1)
        inputs, size = shown_to(self.method, inputs), usual_size(moments.ahead_s(horizons_s))
        correction, spread = ensemble(self.members, inputs, len(horizons_s))
        sky = sky_of(inputs)
        motion = unaided.motion + applies[:, None, None] * self.calibration.trust[sky] * correction * size
        motion[..., HEIGHT] = above_ground(moments.start, motion[..., HEIGHT])
        for kind, *index in np.ndindex(self.calibration.knots.shape[:3]):
            spread[sky == kind, *index] = bound_at(spread[sky == kind, *index], self.calibration.knots[kind, *index])
        bounds = np.maximum(spread * size[..., [ALONG, HEIGHT]], LEAST_BOUNDS)
        # Far from every past flight, the unaided bounds allow for more than the training flights could show.
        bounds = np.where(unaided.familiar[:, None, None], bounds, np.maximum(bounds, unaided.bounds))
        bounds = np.where(applies[:, None, None] & np.isfinite(bounds), bounds, unaided.bounds)
        return replace(unaided, motion=motion, bounds=bounds)


def shown_to(method: Method, inputs: StormInputs) -> StormInputs:
    return inputs.without_weather() if method == "no_weather" else inputs


def sky_of(inputs: StormInputs) -> Ints:
    return inputs.has_echoes.astype(int)


def flight_state(moments: Moments) -> Floats:
    return np.column_stack([moments.numbers[:, [State.ALTITUDE, State.SPEED]], np.log(moments.step_s.clip(1))])
