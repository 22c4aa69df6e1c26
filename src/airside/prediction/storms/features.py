"""What the storm network is shown: the aircraft's motion, its route, the unaided forecast, and a fan of ways ahead."""

from typing import Any, NamedTuple

import numba
import numpy as np

from airside.arrays import Bools, Floats
from airside.prediction.ensemble.features import OWN_MIRROR, own_features, usual_size
from airside.prediction.features import FLIPS, KEEPS, squash
from airside.prediction.moments import Moments
from airside.prediction.motion import ACROSS, ALONG, HEIGHT, MIRROR, State, dead_reckoning
from airside.prediction.predictor import Forecast
from airside.prediction.storms.routes import ROUTE_AHEAD_M
from airside.weather.cubes import AHEAD, CELLS, LAYERS, RIGHT, as_cubes

BEARINGS_DEG = np.arange(-60.0, 61, 5)
_RANGE_CELLS = np.array([8.0, 14, 20, 26, np.inf])
_NEAR_CELLS = 4.0
_VIEWS_A_BATCH = 256  # few enough for a core's cache
_OFF_ROUTE_SCALE_M = 10_000.0
# The features of a way: its closeness to each layer's echoes, from the lowest, and to what is unknown, at each range.
# Then come its angles to the usual route and to the unaided forecast.
WEATHER_FEATURES = (len(LAYERS) + 1) * len(_RANGE_CELLS)
WEATHER, _LOWEST_LAYER = slice(WEATHER_FEATURES), slice(len(_RANGE_CELLS))


def _own_groups(horizons: int) -> dict[str, Floats]:
    """The groups of `StormInputs.own` in order, with each column's sign in a mirror. Saved networks depend on it."""
    route_points = len(ROUTE_AHEAD_M) - 1
    return {
        "recent_motion": OWN_MIRROR,
        "unaided_forecast": np.tile(MIRROR, horizons),
        "unaided_bounds": np.tile([KEEPS, KEEPS], horizons),
        "off_route": np.array([FLIPS]),
        "bearings_to_route": np.full(route_points, FLIPS),
        "small_bearings_to_route": np.full(route_points, FLIPS),
    }


class StormInputs(NamedTuple):
    own: Any  # (moment, feature)
    ways: Any  # (moment, bearing, feature)

    def take(self, rows: Any) -> "StormInputs":
        return StormInputs(self.own[rows], self.ways[rows])

    def without_weather(self) -> "StormInputs":
        ways = self.ways.copy()
        ways[..., WEATHER] = 0
        return StormInputs(self.own, ways)

    def mirrored(self, horizons: int) -> "StormInputs":
        signs = np.concatenate(list(_own_groups(horizons).values()), dtype=np.float32)
        return StormInputs(self.own * signs, self.ways[..., ::-1, :])

    @property
    def has_echoes(self) -> Bools:
        """Whether anything in view reaches the lowest layer."""
        return self.ways[..., _LOWEST_LAYER].any(axis=(1, 2))


def storm_inputs(
    moments: Moments, unaided: Forecast, route_m: Floats, views_ft: Floats, layer_ft: float, horizons_s: Floats
) -> StormInputs:
    ahead_s = moments.ahead_s(horizons_s)
    size = usual_size(ahead_s)
    # With no known route, it is taken to lie straight ahead.
    abeam_m, route_ahead_m = np.split(np.nan_to_num(route_m), [1], axis=1)
    to_route, to_forecast = _bearings_rad(route_ahead_m), _bearings_rad(unaided.motion[:, -2:])
    groups = {
        "recent_motion": own_features(moments),
        "unaided_forecast": squash((unaided.motion - dead_reckoning(moments.start, ahead_s)) / size),
        "unaided_bounds": np.log(unaided.bounds / size[..., [ALONG, HEIGHT]]) / 2,
        "off_route": squash(abeam_m[..., ACROSS] / _OFF_ROUTE_SCALE_M),
        "bearings_to_route": 2.5 * to_route,
        "small_bearings_to_route": squash(5 * to_route),
    }
    own = [groups[name].reshape(len(moments), len(signs)) for name, signs in _own_groups(len(horizons_s)).items()]
    astray = np.abs(np.radians(BEARINGS_DEG)[:, None] - np.hstack([to_route, to_forecast])[:, None])
    ways = [ways_ahead(views_ft, moments.numbers[:, State.ALTITUDE], layer_ft), 1.5 * astray]
    return StormInputs(np.hstack(own, dtype=np.float32), np.concatenate(ways, axis=-1, dtype=np.float32))


def _bearings_rad(places_m: Floats) -> Floats:
    """To the right of the aircraft's track."""
    return np.arctan2(places_m[..., ACROSS], places_m[..., ALONG])


def ways_ahead(views_ft: Floats, altitude_ft: Floats, layer_ft: float) -> Floats:
    """How closely each bearing would pass the cube's echoes within each range: 1 is through them, and 0 far off.

    Unknown cells have features of their own, so that they never pass for clear sky.
    """
    ways = np.empty((len(views_ft), len(BEARINGS_DEG), WEATHER_FEATURES), np.float32)
    for first in range(0, len(views_ft), _VIEWS_A_BATCH):
        rows = slice(first, first + _VIEWS_A_BATCH)
        cubes = np.moveaxis(as_cubes(views_ft[rows], altitude_ft[rows], layer_ft), -1, 1)
        marked = np.concatenate([cubes > 0, np.isnan(views_ft[rows, None])], axis=1)
        closest = _closest(marked.reshape(*marked.shape[:2], CELLS**2), _CLOSENESS, _BAND)
        ways[rows] = (
            np.maximum.accumulate(closest, axis=2).reshape(len(closest), WEATHER_FEATURES, -1).transpose(0, 2, 1)
        )
    return ways


def _geometry() -> tuple[Floats, np.ndarray]:
    """Each cell's closeness to each bearing, and its band of range."""
    ahead, right = (each.reshape(-1, 1) for each in np.meshgrid(AHEAD, RIGHT, indexing="ij"))
    distance, off = np.hypot(ahead, right), np.abs(np.arctan2(right, ahead) - np.radians(BEARINGS_DEG))
    miss = distance * np.sin(np.minimum(off, np.pi / 2))
    return np.exp(-miss / _NEAR_CELLS).astype(np.float32), np.searchsorted(_RANGE_CELLS, distance[:, 0])


_CLOSENESS, _BAND = _geometry()


@numba.njit(cache=True, nogil=True)
def _closest(marked: Bools, closeness: Floats, band: np.ndarray) -> Floats:
    closest = np.zeros((len(marked), marked.shape[1], len(_RANGE_CELLS), closeness.shape[1]), np.float32)
    for view in range(len(marked)):
        for layer in range(marked.shape[1]):
            for cell in range(marked.shape[2]):
                if marked[view, layer, cell]:
                    into = closest[view, layer, band[cell]]
                    for way in range(len(into)):
                        into[way] = max(into[way], closeness[cell, way])
    return closest
