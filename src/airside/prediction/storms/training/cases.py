"""Windows together with what the unaided predictor makes of them."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from airside.arrays import Floats, Ints
from airside.flights.tracks import Tracks
from airside.prediction.ensemble.features import usual_size
from airside.prediction.ensemble.network import SPREADS
from airside.prediction.motion import QUANTITIES
from airside.prediction.predictor import Forecast, TrajectoryPredictor
from airside.prediction.similar.library import label_codes
from airside.prediction.storms.features import StormInputs, storm_inputs
from airside.prediction.storms.routes import ROUTE_AHEAD_M, usual_routes
from airside.prediction.storms.windows.drawing import Windows, WindowSource
from airside.weather.settings import CubeSettings

_ROWS_A_BATCH = 4096


@dataclass(frozen=True)
class Cases:
    windows: Windows
    unaided: Forecast
    route_m: Floats
    cubes: CubeSettings
    horizons_s: Floats
    inputs: StormInputs

    @classmethod
    def _seen(
        cls, windows: Windows, unaided: Forecast, route_m: Floats, cubes: CubeSettings, horizons_s: Floats
    ) -> Self:
        """The views take more memory than all else, and are not kept once the inputs are made of them."""
        inputs = storm_inputs(windows.moments, unaided, route_m, windows.views_ft, cubes.layer_ft, horizons_s)
        windows = replace(windows, views_ft=np.empty((len(windows), 0, 0)))
        return cls(windows, unaided, route_m, cubes, horizons_s, inputs)

    @classmethod
    def of(cls, source: WindowSource, windows: Windows, base: TrajectoryPredictor, block_of: pd.Series | None) -> Self:
        """With `block_of` each training flight, a window meets the predictor as a test flight would.

        Its network has not trained on it, and no flight of its block, which may have met the same storm, is consulted.
        """
        count, horizons, tracks = len(windows), len(base.horizons_s), Tracks.of(source.points)
        motion, bounds = np.empty((count, horizons, QUANTITIES)), np.empty((count, horizons, SPREADS))
        familiar, route_m = np.empty(count, bool), np.empty((count, len(ROUTE_AHEAD_M), 2))
        groups = [(base, np.arange(count))] if block_of is None else _out_of_fold(windows, base, block_of)
        for predictor, group in groups:
            for rows in np.array_split(group, len(group) // _ROWS_A_BATCH + 1):
                moments = windows.moments.take(rows)
                ended_by_s = moments.issued_s if block_of is None else np.full(len(rows), np.inf)
                forecast = predictor.forecast(source.points, moments, ended_by_s)
                motion[rows], bounds[rows], familiar[rows] = forecast.motion, forecast.bounds, forecast.familiar
                route_m[rows] = usual_routes(source.points, tracks, moments, predictor.library, ended_by_s)
        return cls._seen(windows, Forecast.single(motion, bounds, familiar), route_m, source.cubes, base.horizons_s)

    def lent_to(self, windows: Windows, donor: Ints) -> Self:
        """Synthetic windows take the forecast and the route of the real ones that they borrow from."""
        unaided = Forecast(*(values[donor] for values in vars(self.unaided).values()))
        return self._seen(windows, unaided, self.route_m[donor], self.cubes, self.horizons_s)

    @cached_property
    def size(self) -> Floats:
        return usual_size(self.windows.moments.ahead_s(self.horizons_s))

    @cached_property
    def target(self) -> Floats:
        """The correction that would have been right, in usual sizes."""
        return (self.windows.at(self.horizons_s) - self.unaided.motion) / self.size


def _out_of_fold(
    windows: Windows, base: TrajectoryPredictor, block_of: pd.Series
) -> list[tuple[TrajectoryPredictor, Ints]]:
    ids = pd.Series(windows.flight_id)
    block, fold = ids.map(block_of), ids.map(base.folds).fillna(0)
    groups: list[tuple[TrajectoryPredictor, Ints]] = []
    for number in block.unique():
        hidden = np.isin(base.library.flight, label_codes(block_of.index[block_of == number].to_series()))
        library = replace(base.library, ended_s=np.where(hidden, np.inf, base.library.ended_s))
        groups += [
            (replace(base, library=library, members=[member]), np.flatnonzero((block == number) & (fold == left_out)))
            for left_out, member in enumerate(base.members)
        ]
    return groups
