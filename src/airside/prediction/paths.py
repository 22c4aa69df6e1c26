"""Predicted paths for another model to learn from. No flight's path comes from a network that trained on it."""

import hashlib
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd

from airside.arrays import Floats, Ints
from airside.flights.tracks import Tracks
from airside.prediction.forks import MOST_PATHS, PLACES
from airside.prediction.moments import observe
from airside.prediction.motion import after_motion
from airside.prediction.predictor import TrajectoryPredictor
from airside.prediction.stored import Arrays, restore_predictor, store_predictor
from airside.storage.models import pack_arrays, read_model, unpack_arrays, write_model

# Format 2 added forks and intent, and format 3 more guesses from each similar flight.
FORMAT_VERSION = 3
_MOMENTS_A_BATCH = 8192


@dataclass(frozen=True)
class PathModel:
    """The conflict detector's own copy of the trajectory predictor. Without one, it gives no paths.

    Example:
        alerts = conflict.find_alerts("my/adsb", "models/conflict", PathModel.load("models/conflict_paths"))
    """

    predictor: TrajectoryPredictor | None

    @property
    def horizons_s(self) -> list[int]:
        return self.predictor.horizons_s.astype(int).tolist() if self.predictor and self.predictor.members else []

    @property
    def learnt_from(self) -> list[str]:
        """The ids of the flights that its networks trained on."""
        return list(self.predictor.folds) if self.predictor and self.horizons_s else []

    @property
    def fingerprint(self) -> str:
        """The same for the same networks, saved or not."""
        members = self.predictor.members if self.predictor else []
        return hashlib.sha256(b"".join(weights["out"].tobytes() for weights in members)).hexdigest()[:16]

    def paths(self, flights: pd.DataFrame, tracks: Tracks, segment: Ints, seconds: Floats) -> Floats:
        """Latitude, longitude, altitude, and the 90% radius and half-height, as (moment, horizon, quantity).

        NaN where no past flight shows the way.
        """
        return self.forks(flights, tracks, segment, seconds)[0]

    def forks(
        self, flights: pd.DataFrame, tracks: Tracks, segment: Ints, seconds: Floats
    ) -> tuple[Floats, Floats, Floats]:
        """What `paths` gives, then the possible paths, and the chance that each is the nearest to the one flown.

        Those are (moment, path, horizon, latitude or longitude or altitude) and (moment, path), likeliest first.
        An unused path repeats the first, with a chance of 0.
        """
        paths = np.full((len(segment), len(self.horizons_s), 5), np.nan)
        forks = np.full((len(segment), MOST_PATHS, len(self.horizons_s), PLACES), np.nan)
        chances = np.full((len(segment), MOST_PATHS), np.nan)
        if self.predictor is None or not self.horizons_s:
            return paths, forks, chances
        flight_ids = flights["flight_id"].take(tracks.bounds[:-1]).astype(object)
        fold = flight_ids.map(self.predictor.folds).fillna(-1).to_numpy(int)[segment]
        for number in np.unique(fold):
            # Twice over, since every other member looks in a mirror.
            members = [self.predictor.members[number]] * 2 if number >= 0 else self.predictor.members
            predictor, its = (
                replace(self.predictor, members=members, needs_similar=True),
                np.flatnonzero(fold == number),
            )
            for rows in np.array_split(its, len(its) // _MOMENTS_A_BATCH + 1):
                moments = observe(tracks, segment[rows], seconds[rows])
                forecast = predictor.forecast(flights, moments)
                places = np.moveaxis(after_motion(moments.start, forecast.motion[..., :PLACES]), 0, -1)
                known = forecast.familiar
                paths[rows[known]] = np.concatenate([places, forecast.bounds], axis=-1)[known]
                forks[rows[known]], chances[rows[known]] = forecast.places(moments)[known], forecast.chances[known]
        return paths, forks, chances

    def save(self, folder: Path) -> None:
        # This file marks a folder as holding paths, so it is there even if no predictor fills it.
        arrays: dict[str, Arrays] = {"folds.npz": {}}
        facts = store_predictor(self.predictor, "", arrays) if self.predictor and self.horizons_s else {}
        write_model(folder, FORMAT_VERSION, facts, {name: pack_arrays(each) for name, each in arrays.items()})

    @classmethod
    def load(cls, folder: str | Path) -> "PathModel":
        """Open the predictor that a run saved in `06_models/conflict_paths`."""
        facts, files = read_model(Path(folder), FORMAT_VERSION, ("conflict_paths", "folds.npz"))
        arrays = {name: unpack_arrays(content) for name, content in files.items()}
        return cls(restore_predictor(facts, "", arrays) if "networks" in facts else None)
