"""A forecast that knows the weather ahead, from cleaned flights and echo tops."""

from dataclasses import dataclass
from threading import Lock

import numpy as np
import pandas as pd

from airside.flights.tracks import Tracks
from airside.prediction.moments import Moments
from airside.prediction.predictor import Forecast, TrajectoryPredictor
from airside.prediction.storms.features import storm_inputs
from airside.prediction.storms.predictor import StormPredictor
from airside.prediction.storms.routes import usual_routes
from airside.prediction.storms.survey import views_at
from airside.readers.echo_tops.frames import EchoTops
from airside.weather.settings import CubeSettings
from airside.weather.severity import NO_DATA, severity_of_views

# The libraries that read radar files are not safe in threads.
_READING = Lock()


@dataclass(frozen=True)
class Weather:
    """The weather is always told, but changes only the forecasts of the predictor that the correction learnt with."""

    tops: EchoTops
    cubes: CubeSettings
    predictor: StormPredictor | None
    base: TrajectoryPredictor

    def corrects(self, base: TrajectoryPredictor) -> bool:
        return self.predictor is not None and base.members is self.base.members

    def forecast(
        self, flights: pd.DataFrame, tracks: Tracks, moments: Moments, base: TrajectoryPredictor, unaided: Forecast
    ) -> tuple[Forecast, np.ndarray]:
        """The forecast, and the severity of the weather ahead at each moment."""
        with _READING:
            views_ft = views_at(self.tops, moments, self.cubes)
        severity = severity_of_views(views_ft, self.cubes)
        if self.predictor is None or not self.corrects(base) or not len(moments):
            return unaided, severity
        route_m = usual_routes(flights, tracks, moments, base.library, moments.issued_s)
        inputs = storm_inputs(moments, unaided, route_m, views_ft, self.cubes.layer_ft, base.horizons_s)
        return self.predictor.corrected(moments, unaided, inputs, severity != NO_DATA, base.horizons_s), severity
