"""Predictions for cleaned flights, a batch at a time, as the rows of `predictions` and of `paths`."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from airside.flights.frames import as_times
from airside.flights.settings import Cleaning
from airside.flights.tracks import Tracks
from airside.prediction.ground import Grounded
from airside.prediction.moments import Moments
from airside.prediction.motion import after_motion
from airside.prediction.predictor import Forecast, TrajectoryPredictor, batches
from airside.prediction.similar.growing import GrowingLibrary
from airside.prediction.storms.forecasting import Weather
from airside.weather.severity import NO_DATA

# The ground's own pressure altitude is no better known than this.
_BOUND_BELOW_GROUND_FT = 200.0
_CHANCE_DIGITS = 4


@dataclass(frozen=True)
class Issued:
    flights: pd.DataFrame
    tracks: Tracks
    moments: Moments
    horizons_s: np.ndarray
    grounded: Grounded
    unaided: Forecast  # without the weather
    severity: np.ndarray  # of the weather ahead, by moment

    @property
    def forecast(self) -> Forecast:
        return self.grounded.forecast

    def predictions(self) -> pd.DataFrame:
        """A row for each moment and horizon."""
        forecast, horizons = self.forecast, len(self.horizons_s)
        latitude, longitude, altitude, speed, track = after_motion(self.moments.start, forecast.motion).reshape(5, -1)
        radius_m, half_height_ft = forecast.bounds.reshape(-1, 2).T
        along_track_m, cross_track_m = forecast.track_bounds_m.reshape(-1, 2).T
        lowest_ft = np.minimum(self.grounded.ground_ft.ravel(), altitude) - _BOUND_BELOW_GROUND_FT
        moment = np.repeat(np.arange(len(self.moments)), horizons)
        rows = self._keys(moment).assign(
            latitude=latitude.round(6),
            longitude=longitude.round(6),
            altitude=altitude.round(1),
            groundspeed=speed.round(1),
            track=track.round(2) % 360,
            radius_m=radius_m.round(1),
            along_track_m=along_track_m.round(1),
            cross_track_m=cross_track_m.round(1),
            altitude_low=np.maximum(altitude - half_height_ft, lowest_ft).round(1),
            altitude_high=(altitude + half_height_ft).round(1),
            landed=self.grounded.landed.ravel(),
            familiar=forecast.familiar[moment],
        )
        return rows.join(self._labels(moment, ["source"]))

    def paths(self) -> pd.DataFrame:
        """A row for each moment, path and horizon."""
        chances, horizons = self.forecast.chances.round(_CHANCE_DIGITS), len(self.horizons_s)
        chances[:, 0] = (1 - chances[:, 1:].sum(axis=1)).round(_CHANCE_DIGITS)
        moment, path = np.nonzero(chances > 0)
        latitude, longitude, altitude = self.forecast.places(self.moments)[moment, path].reshape(-1, 3).T
        return self._keys(np.repeat(moment, horizons)).assign(
            path=np.repeat(path, horizons),
            probability=np.repeat(chances[moment, path], horizons),
            latitude=latitude.round(6),
            longitude=longitude.round(6),
            altitude=altitude.round(1),
        )

    def _keys(self, moment: np.ndarray) -> pd.DataFrame:
        return self._labels(moment, ["flight_id", "icao24", "callsign"]).assign(
            issued_at=as_times(self.moments.issued_s[moment]),
            horizon_s=np.tile(self.horizons_s.astype(int), len(moment) // len(self.horizons_s)),
        )

    def _labels(self, moment: np.ndarray, names: list[str]) -> pd.DataFrame:
        labels = self.flights.filter(names).iloc[self.moments.point].astype("string")
        return labels.iloc[moment].reset_index(drop=True)


def issue(
    flights: pd.DataFrame,
    predictor: TrajectoryPredictor,
    library: GrowingLibrary,
    every_s: float,
    cleaning: Cleaning,
    weather: Weather | None = None,
) -> Iterator[Issued]:
    """At least one batch, which may be empty."""
    tracks = Tracks.of(flights)
    for moments in batches(tracks, every_s, cleaning, by_time=weather is not None, turns_s=library.turns_s):
        informed = replace(predictor, library=library.at(moments.issued_s[0])) if len(moments) else predictor
        unaided = informed.forecast(flights, moments)
        forecast, severity = unaided, np.full(len(moments), NO_DATA)
        if weather:
            forecast, severity = weather.forecast(flights, tracks, moments, informed, unaided)
        grounded = Grounded.of(moments, forecast, informed.library)
        unaided = grounded.forecast if forecast is unaided else Grounded.of(moments, unaided, informed.library).forecast
        yield Issued(flights, tracks, moments, predictor.horizons_s, grounded, unaided, severity)
