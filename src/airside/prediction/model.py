"""The saved trajectory model: its predictors, its correction for storms, and what they were trained on."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd

from airside.errors import AirsideError
from airside.flights.settings import Cleaning
from airside.prediction.issuing import Issued, counted_misses, finished, issue
from airside.prediction.predictor import TrajectoryPredictor, as_cleaned
from airside.prediction.similar.growing import GrowingLibrary
from airside.prediction.stored import Arrays, restore_predictor, store_predictor
from airside.prediction.storms.correction import StormCorrection
from airside.prediction.storms.forecasting import Weather
from airside.prediction.track_record import TrackRecord
from airside.readers.echo_tops.frames import EchoTops
from airside.storage.fingerprints import fingerprint
from airside.storage.models import pack_arrays, read_model, unpack_arrays, write_model
from airside.weather.settings import CubeSettings

# Format 2 added storms and the simulated flights' predictors. Format 3 added folds, and dropped the papers' results.
# Format 4 added forks and intent, and format 5 the aircraft just ahead.
FORMAT_VERSION = 5
# What the files call the simulated flights' predictors.
_SIMULATED = "apart"


@dataclass(frozen=True)
class TrajectoryModel:
    """Predicts where aircraft will be. `kedro run --pipeline=trajectory` saves one in `06_models/trajectory`.

    Attributes:
        predictor: The predictor that uses no weather.
        trained_on: The number of training flights of each data set.
        simulated_predictors: By data set, the predictors of simulated flights that came beside real ones.
        storms: The correction for storms, if the model was trained with echo tops.

    Example:
        >>> model = TrajectoryModel.load("data/06_models/trajectory")
        >>> predictions = model.predict(read_flights("sample:quickstart"))
    """

    predictor: TrajectoryPredictor
    trained_on: dict[str, int]
    simulated_predictors: dict[str, TrajectoryPredictor] = field(default_factory=dict)
    storms: StormCorrection = field(default_factory=StormCorrection)

    @property
    def is_trained(self) -> bool:
        """False if there were too few flights to learn from. It then lets each turn and climb fade out."""
        return bool(self.predictor.members)

    @property
    def fingerprint(self) -> str:
        arrays, facts = self._stored()
        return fingerprint(facts, arrays)

    def predict(
        self,
        flights: Any,
        tops: EchoTops | None = None,
        every_s: float = 60.0,
        cleaning: Cleaning = Cleaning(),  # noqa: B008 (frozen)
    ) -> pd.DataFrame:
        """Predict for flights that are in memory. For files, and the pipeline's table, use `predict_trajectories`.

        Args:
            flights: A DataFrame in traffic's columns and units, or a `Traffic`. It is cleaned if it has not been.
            tops: Radar echo tops, from `read_echo_tops`.
            every_s: Predictions are issued at each multiple of this many seconds.
            cleaning: How to clean the flights.

        Returns:
            A row for each flight, moment (`issued_at`) and `horizon_s`, with `latitude` and `longitude` (degrees),
            `altitude` (ft), `groundspeed` (kt), `track` (degrees), and the 90% bounds `radius_m`, `along_track_m`,
            `cross_track_m`, `altitude_low` and `altitude_high` (ft). With `tops`, the rows are in order of time and
            tell the `weather` ahead. Each flight informs the predictions that are issued after it has ended.
        """
        tables, record = [], TrackRecord(self.predictor.horizons_s)
        for batch in self._issue(flights, tops, every_s, cleaning):
            record.note(counted_misses(batch.awaited(), batch.flights, batch.horizons_s, cleaning.max_gap_s))
            weather = {} if tops is None else {"weather": np.repeat(batch.severity, len(batch.horizons_s))}
            tables.append(batch.draft().assign(**weather))
        return finished(pd.concat(tables, ignore_index=True), record)

    def predict_paths(
        self,
        flights: Any,
        tops: EchoTops | None = None,
        every_s: float = 60.0,
        cleaning: Cleaning = Cleaning(),  # noqa: B008 (frozen)
    ) -> pd.DataFrame:
        """Up to five possible paths for each moment. The arguments are those of `predict`.

        Returns:
            A row for each flight, `issued_at`, `path` (0 is the likeliest) and `horizon_s`, with the path's
            `probability` of being the nearest to the one flown, and its `latitude`, `longitude` and `altitude` (ft).
        """
        batches = self._issue(flights, tops, every_s, cleaning)
        return pd.concat([batch.paths() for batch in batches], ignore_index=True)

    def _issue(self, flights: Any, tops: EchoTops | None, every_s: float, cleaning: Cleaning) -> Iterator[Issued]:
        flights = as_cleaned(flights, cleaning)
        predictor = self.predictor_for(next(iter(flights.get("dataset", [])), None))
        cubes = self.storms.predictor.cubes if self.storms.predictor else CubeSettings()
        library = GrowingLibrary(predictor.library, predictor.recent_points, cleaning.max_gap_s)
        library.add(flights)
        weather = None if tops is None else self.weather(tops, cubes)
        return issue(flights, predictor, library, every_s, cleaning, weather)

    def predictor_for(self, dataset: str | None) -> TrajectoryPredictor:
        return self.simulated_predictors.get(dataset or "", self.predictor)

    def check_horizons(self, horizons_s: list[int]) -> None:
        trained = self.predictor.horizons_s.astype(int).tolist()
        if trained != horizons_s:
            raise AirsideError(
                f"The saved model predicts {trained} s ahead, but trajectory.horizons_s is {horizons_s}. "
                "Set it to the model's, or run without --tags=apply to train for these."
            )

    def weather(self, tops: EchoTops, cubes: CubeSettings) -> Weather:
        """What `predict_all` needs in order to use these echo tops."""
        if self.storms.predictor and self.storms.predictor.cubes != cubes:
            raise AirsideError(
                f"The saved model was trained with trajectory.weather.cubes at {self.storms.predictor.cubes}. "
                "Set them to the model's, or run without --tags=apply to train for yours."
            )
        return Weather(tops, cubes, self.storms.predictor, self.predictor_for(self.storms.dataset))

    def why_weather_is_unused(self, dataset: str) -> str:
        """Empty if it is used for the flights of this data set."""
        if not self.storms.predictor:
            return self.storms.left_out
        if self.predictor_for(dataset) is not self.predictor_for(self.storms.dataset):
            return "the model knows storms only from its simulated flights. Train it on yours, with their echo tops"
        return ""

    def save(self, folder: Path) -> None:
        arrays, facts = self._stored()
        write_model(folder, FORMAT_VERSION, facts, {name: pack_arrays(each) for name, each in arrays.items()})

    def _stored(self) -> tuple[dict[str, Arrays], dict[str, Any]]:
        arrays: dict[str, Arrays] = {}
        facts = store_predictor(self.predictor, "", arrays) | {"trained_on": self.trained_on}
        facts[_SIMULATED] = {
            dataset: store_predictor(predictor, f"{_SIMULATED}_{number}_", arrays)
            for number, (dataset, predictor) in enumerate(self.simulated_predictors.items())
        }
        facts |= self.storms.stored(arrays)
        return arrays, facts

    @classmethod
    def load(cls, folder: str | Path) -> Self:
        """Open a saved model of this or any earlier format. Opening it runs no code."""
        facts, files = read_model(Path(folder), FORMAT_VERSION, ("trajectory", "library.npz"))
        arrays = {name: unpack_arrays(content) for name, content in files.items()}
        return cls(
            predictor=restore_predictor(facts, "", arrays),
            trained_on=facts["trained_on"],
            simulated_predictors={
                dataset: restore_predictor(its_facts, f"{_SIMULATED}_{number}_", arrays)
                for number, (dataset, its_facts) in enumerate(facts.get(_SIMULATED, {}).items())
            },
            storms=StormCorrection.restored(facts, arrays),
        )
