"""Predictions for cleaned flights, a batch at a time, as the rows of `predictions` and of `paths`."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from airside.arrays import Floats
from airside.flights.frames import as_times
from airside.flights.settings import Cleaning
from airside.flights.tracks import ALWAYS, Between, Tracks
from airside.prediction.ground import Grounded, Thresholds
from airside.prediction.moments import Moments, can_be_checked
from airside.prediction.motion import Motion, State, after_motion, motion_between, track_misses
from airside.prediction.predictor import TERMINAL_BELOW_FT, Forecast, TrajectoryPredictor, batches, misses
from airside.prediction.similar.growing import GrowingLibrary
from airside.prediction.similar.leaders import Leaders, trails
from airside.prediction.storms.forecasting import Weather
from airside.prediction.track_record import BOUNDS, KIND, Factors, TrackRecord, counted
from airside.weather.severity import NO_DATA, SEVERE

# The ground's own pressure altitude is no better known than this.
_BOUND_BELOW_GROUND_FT = 200.0
_CHANCE_DIGITS = 4
_START, _MOTION = [f"start_{each.name.lower()}" for each in State], [f"motion_{each.name.lower()}" for each in Motion]
_TEXT = pd.StringDtype("pyarrow")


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
    is_noted: np.ndarray  # by moment: whether its own misses are among those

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
            **{KIND: self._kinds(moment)},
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

    def awaited(self) -> pd.DataFrame:
        """A row for each moment and horizon whose miss the record is to note, for `counted_misses`."""
        moments, forecast = self.moments, self.forecast
        moment, horizon = np.nonzero(self.is_noted[:, None] & can_be_checked(self.horizons_s, moments.step_s))
        bounds = np.concatenate([forecast.bounds, forecast.track_bounds_m], axis=-1)
        numbers = np.hstack([moments.numbers[moment], forecast.motion[moment, horizon], bounds[moment, horizon]])
        return pd.DataFrame(numbers, columns=[*_START, *_MOTION, *BOUNDS]).assign(
            flight_id=self._labels(moment, ["flight_id"])["flight_id"],
            seen_s=self.tracks.seconds[moments.point[moment]],
            due_s=moments.issued_s[moment] + self.horizons_s[horizon],
            horizon_s=self.horizons_s[horizon],
            **{KIND: self._kinds(moment)},
        )

    def _kinds(self, moment: np.ndarray) -> pd.arrays.ArrowStringArray:
        return pd.array(self.bound_kind, _TEXT).take(moment)

    def _keys(self, moment: np.ndarray) -> pd.DataFrame:
        return self._labels(moment, ["flight_id", "icao24", "callsign"]).assign(
            issued_at=as_times(self.moments.issued_s[moment]),
            horizon_s=np.tile(self.horizons_s.astype(int), len(moment) // len(self.horizons_s)),
        )

    def _labels(self, moment: np.ndarray, names: list[str]) -> pd.DataFrame:
        labels = self.flights.iloc[self.moments.point].filter(names).astype(_TEXT)
        return labels.iloc[moment].reset_index(drop=True)


def with_flight_facts(rows: pd.DataFrame, by_id: pd.DataFrame) -> pd.DataFrame:
    """With the user's own id, `simulated` and `split`, from the list of flights."""
    flight, names = pd.factorize(rows["flight_id"])
    facts = by_id.loc[names, ["given_id", "simulated", "split"]].astype({"given_id": _TEXT, "split": _TEXT})
    return rows.join(facts.take(flight).set_axis(rows.index))


def finished(draft: pd.DataFrame, record: TrackRecord | Factors) -> pd.DataFrame:
    """Once the `record` has the misses that were known when these were issued."""
    rows = record.rescaled(draft)
    half_height_ft = rows.pop("half_height_ft")
    rows["altitude_low"] = np.maximum(rows["altitude_low"], rows["altitude"] - half_height_ft)
    rows["altitude_high"] = rows["altitude"] + half_height_ft
    return rows.round(dict.fromkeys(["radius_m", "along_track_m", "cross_track_m", "altitude_low", "altitude_high"], 1))


def issue(
    flights: pd.DataFrame,
    predictor: TrajectoryPredictor,
    library: GrowingLibrary,
    every_s: float,
    cleaning: Cleaning,
    weather: Weather | None = None,
    between: Between = ALWAYS,
    thresholds: Thresholds | None = None,
    traffic: Callable[[], pd.DataFrame] | None = None,
) -> Iterator[Issued]:
    """At least one batch, which may be empty.

    `traffic` gives the `trails` of all aircraft in the air at these times. Without it, those are the `flights`.
    """
    tracks = Tracks.of(flights)
    # The correction for storms has learnt what a forecast without leaders misses.
    if predictor.follows_leaders and not (weather and weather.corrects(predictor)):
        predictor = replace(
            predictor, leaders=Leaders.of(traffic() if traffic else trails(flights, cleaning.max_gap_s))
        )
    for moments in batches(
        tracks, every_s, cleaning, by_time=weather is not None, turns_s=library.turns_s, between=between
    ):
        grown = library.at(moments.issued_s[0]) if len(moments) else predictor.library
        informed = replace(predictor, grown=grown)
        unaided = informed.forecast(flights, moments)
        forecast, severity = unaided, np.full(len(moments), NO_DATA)
        if weather:
            forecast, severity = weather.forecast(flights, tracks, moments, informed, unaided)
        grounded = Grounded.of(moments, forecast, grown, thresholds)
        unaided = (
            grounded.forecast if forecast is unaided else Grounded.of(moments, unaided, grown, thresholds).forecast
        )

        last = flights.iloc[moments.point]
        kind = _bound_kinds(last, forecast, severity) if predictor.recent_points else np.full(len(moments), "", object)
        is_noted = (kind != "") & ~predictor.library.has_flown(last, moments.issued_s, moments.issued_s)
        yield Issued(flights, tracks, moments, predictor.horizons_s, grounded, unaided, severity, kind, is_noted)


def _bound_kinds(last: pd.DataFrame, forecast: Forecast, severity: np.ndarray) -> np.ndarray:
    """Cases whose misses say little about each other are kept apart."""
    cases = {
        "storms": severity == SEVERE,
        "familiar": forecast.familiar,
        "low": last["altitude"].to_numpy(float) < TERMINAL_BELOW_FT,
    }
    kinds = np.select(list(cases.values()), list(cases), "high").astype(object)
    return kinds + " in " + last["dataset"].astype(str).to_numpy(object) if "dataset" in last else kinds


def counted_misses(awaited: pd.DataFrame, flights: pd.DataFrame, horizons_s: Floats, max_gap_s: float) -> pd.DataFrame:
    """For a `TrackRecord`. An outcome is known `max_gap_s` after its `due_s`, when the point after it has come.

    The cleaned flights reach from each row's `seen_s` until then, or to their end.
    """
    tracks, due_s = Tracks.of(flights), awaited["due_s"].to_numpy()
    segment = tracks.segments_at(flights, awaited["flight_id"], awaited["seen_s"].to_numpy())
    truth = motion_between(awaited[_START].to_numpy().T, tracks.at(segment, due_s)[..., None])[:, 0]
    motion = awaited[_MOTION].to_numpy()
    multiples = np.hstack([misses(motion, truth), track_misses(motion, truth)]) / awaited[BOUNDS].to_numpy()
    horizon = np.searchsorted(horizons_s, awaited["horizon_s"])
    return counted(pd.Categorical(awaited[KIND]), due_s + max_gap_s, horizon, multiples)
