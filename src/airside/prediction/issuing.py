"""Predictions for cleaned flights, a batch at a time, as the rows of `predictions` and of `paths`."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from airside.flights.frames import as_times
from airside.flights.settings import Cleaning
from airside.flights.tracks import Tracks
from airside.prediction.ground import Grounded
from airside.prediction.moments import Moments, outcome
from airside.prediction.motion import after_motion, track_misses
from airside.prediction.predictor import TERMINAL_BELOW_FT, Forecast, TrajectoryPredictor, batches, misses
from airside.prediction.similar.growing import GrowingLibrary
from airside.prediction.storms.forecasting import Weather
from airside.prediction.track_record import KIND, TrackRecord
from airside.weather.severity import NO_DATA, SEVERE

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
    bound_kind: np.ndarray  # by moment: which cases' misses rescale its bounds, if any

    @property
    def forecast(self) -> Forecast:
        return self.grounded.forecast

    def draft(self) -> pd.DataFrame:
        """A row for each moment and horizon, which `finished` makes a prediction of."""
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
            radius_m=radius_m,
            along_track_m=along_track_m,
            cross_track_m=cross_track_m,
            altitude_low=lowest_ft,
            altitude_high=np.nan,
            half_height_ft=half_height_ft,
            landed=self.grounded.landed.ravel(),
            familiar=forecast.familiar[moment],
            **{KIND: self.bound_kind[moment]},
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


def finished(draft: pd.DataFrame, record: TrackRecord) -> pd.DataFrame:
    """Once the `record` has the misses of all batches."""
    rows = record.rescaled(draft)
    half_height_ft = rows.pop("half_height_ft")
    rows["altitude_low"] = np.maximum(rows["altitude_low"], rows["altitude"] - half_height_ft)
    rows["altitude_high"] = rows["altitude"] + half_height_ft
    return rows.round(dict.fromkeys(["radius_m", "along_track_m", "cross_track_m", "altitude_low", "altitude_high"], 1))


def issue(
    flights: pd.DataFrame,
    predictor: TrajectoryPredictor,
    library: GrowingLibrary,
    record: TrackRecord,
    every_s: float,
    cleaning: Cleaning,
    weather: Weather | None = None,
) -> Iterator[Issued]:
    """At least one batch, which may be empty. The misses of flights that were not trained on go in the `record`."""
    tracks = Tracks.of(flights)
    for moments in batches(tracks, every_s, cleaning, by_time=weather is not None, turns_s=library.turns_s):
        grown = library.at(moments.issued_s[0]) if len(moments) else predictor.library
        informed = replace(predictor, grown=grown)
        unaided = informed.forecast(flights, moments)
        forecast, severity = unaided, np.full(len(moments), NO_DATA)
        if weather:
            forecast, severity = weather.forecast(flights, tracks, moments, informed, unaided)
        grounded = Grounded.of(moments, forecast, grown)
        unaided = grounded.forecast if forecast is unaided else Grounded.of(moments, unaided, grown).forecast

        last = flights.iloc[moments.point]
        kind = _bound_kinds(last, forecast, severity) if predictor.recent_points else np.full(len(moments), "", object)
        batch = Issued(flights, tracks, moments, predictor.horizons_s, grounded, unaided, severity, kind)
        is_new = ~predictor.library.has_flown(last, moments.issued_s, moments.issued_s)
        _note_misses(batch, is_new & (kind != ""), cleaning.max_gap_s, record)
        yield batch


def _bound_kinds(last: pd.DataFrame, forecast: Forecast, severity: np.ndarray) -> np.ndarray:
    """Cases whose misses say little about each other are kept apart."""
    cases = {
        "storms": severity == SEVERE,
        "familiar": forecast.familiar,
        "low": last["altitude"].to_numpy(float) < TERMINAL_BELOW_FT,
    }
    kinds = np.select(list(cases.values()), list(cases), "high").astype(object)
    return kinds + " in " + last["dataset"].astype(str).to_numpy(object) if "dataset" in last else kinds


def _note_misses(batch: Issued, counts: np.ndarray, max_gap_s: float, record: TrackRecord) -> None:
    forecast, truth = batch.forecast, outcome(batch.tracks, batch.moments, batch.horizons_s, by_hindsight=False)
    multiples = [misses(forecast.motion, truth) / forecast.bounds]
    multiples.append(track_misses(forecast.motion, truth) / forecast.track_bounds_m)
    # An outcome is known once the point after it has come.
    known_s = batch.moments.issued_s[:, None] + batch.horizons_s + max_gap_s
    for kind in set(batch.bound_kind[counts]):
        its = counts & (batch.bound_kind == kind)
        record.note(kind, known_s[its], np.concatenate(multiples, axis=-1)[its])
