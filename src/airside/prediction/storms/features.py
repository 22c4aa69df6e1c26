"""What the storm network is shown: the aircraft's motion, its route, the unaided forecast, and a fan of ways ahead."""

from typing import Any, NamedTuple

import numba
import numpy as np

from airside.arrays import Bools, Floats
from airside.prediction.ensemble.features import OWN_MIRROR, own_features, squash, usual_size
from airside.prediction.moments import Moments
from airside.prediction.motion import ALONG, HEIGHT, MIRROR, dead_reckoning
from airside.prediction.predictor import Forecast
from airside.weather.cubes import AHEAD, CELLS, LAYERS, RIGHT, as_cubes

BEARINGS_DEG = np.arange(-60.0, 61, 5)
_RANGE_CELLS = np.array([8.0, 14, 20, 26, np.inf])
_NEAR_CELLS = 4.0
_VIEWS_A_BATCH = 4096
# For each layer and for what is unknown, at each range. They come first among the features of a way.
WEATHER_FEATURES = (len(LAYERS) + 1) * len(_RANGE_CELLS)


class StormInputs(NamedTuple):
    own: Any  # (moment, feature)
    ways: Any  # (moment, bearing, feature)

    def take(self, rows: Any) -> "StormInputs":
        return StormInputs(self.own[rows], self.ways[rows])

    def without_weather(self) -> "StormInputs":
        return StormInputs(self.own, self.ways * (np.arange(self.ways.shape[-1]) >= WEATHER_FEATURES))

    def mirrored(self, horizons: int) -> "StormInputs":
        kept = [OWN_MIRROR, np.tile(MIRROR, horizons), np.ones(2 * horizons, np.float32)]
        signs = np.full(self.own.shape[-1], -1, np.float32)  # the route's features, which are all sideways
        signs[: sum(map(len, kept))] = np.concatenate(kept)
        return StormInputs(self.own * signs, self.ways[..., ::-1, :])

    @property
    def has_echoes(self) -> Bools:
        """Whether anything in view reaches the lowest layer."""
        return self.ways[..., : len(_RANGE_CELLS)].any(axis=(1, 2))


def storm_inputs(
    moments: Moments, unaided: Forecast, route_m: Floats, views_ft: Floats, layer_ft: float, horizons_s: Floats
) -> StormInputs:
    ahead_s = moments.ahead_s(horizons_s)
    size = usual_size(ahead_s)
    expected = squash((unaided.motion - dead_reckoning(moments.start, ahead_s)) / size)
    doubt = np.log(unaided.bounds / size[..., [ALONG, HEIGHT]]) / 2
    # With no known route, it is taken to lie straight ahead.
    route_m = np.nan_to_num(route_m)
    to_route, to_forecast = (
        np.arctan2(each[..., 1], each[..., 0]) for each in (route_m[:, 1:], unaided.motion[:, -2:])
    )
    own = [
        own_features(moments),
        *(each.reshape(len(each), np.prod(each.shape[1:])) for each in (expected, doubt)),
        squash(route_m[:, :1, 1] / 10_000),
        2.5 * to_route,
        squash(5 * to_route),
    ]
    astray = np.abs(np.radians(BEARINGS_DEG)[:, None] - np.hstack([to_route, to_forecast])[:, None])
    ways = [ways_ahead(views_ft, moments.numbers[:, 2], layer_ft), 1.5 * astray]
    return StormInputs(np.hstack(own, dtype=np.float32), np.concatenate(ways, axis=-1, dtype=np.float32))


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
    closest = np.zeros((len(marked), marked.shape[1], band.max() + 1, closeness.shape[1]), np.float32)
    for view in range(len(marked)):
        for layer in range(marked.shape[1]):
            for cell in np.flatnonzero(marked[view, layer]):
                into = closest[view, layer, band[cell]]
                for way in range(len(into)):
                    into[way] = max(into[way], closeness[cell, way])
    return closest
