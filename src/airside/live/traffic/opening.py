"""Open the models and the inputs once, and make the stages from them."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, TypedDict

from airside.airports.runways import runway_ends
from airside.conflict.alerts.replay import Replay
from airside.conflict.minima import Minima
from airside.conflict.model import ConflictModel
from airside.conflict.settings import ConflictSettings
from airside.errors import AirsideError
from airside.flights.settings import Cleaning
from airside.holding.causes.model import CauseModel
from airside.holding.efficiency.measure import measure_flights
from airside.holding.settings import HoldingSettings
from airside.live.traffic.circling import Circling
from airside.live.traffic.cleaner import RollingCleaner
from airside.live.traffic.conflicts import Conflicts
from airside.live.traffic.feed import Feed
from airside.live.traffic.flights import OpenFlights
from airside.live.traffic.holdings import Causes, Holdings
from airside.live.traffic.landings import Landings
from airside.live.traffic.losses import Losses
from airside.live.traffic.predictions import Predictions
from airside.live.traffic.stage import Stage
from airside.prediction.ground import Thresholds
from airside.prediction.landings.model import LandingModel
from airside.prediction.model import TrajectoryModel
from airside.prediction.paths import PathModel
from airside.prediction.settings import TrajectorySettings
from airside.readers.aircraft import read_aircraft
from airside.readers.airspace import read_airspace
from airside.readers.reference_times import read_reference_times
from airside.readers.runways import read_runways
from airside.readers.sources import as_input
from airside.readers.spelling.airports import named_airports
from airside.validation import validated

PIPELINES = ("trajectory", "conflict", "holding")
_MODELS = ("trajectory", "trajectory_landings", "conflict", "conflict_paths", "holding")


class Options(TypedDict, total=False):
    """`LiveTraffic` explains each."""

    trajectory: TrajectorySettings | dict[str, Any]
    conflict: ConflictSettings | dict[str, Any]
    holding: HoldingSettings | dict[str, Any]
    cleaning: Cleaning | dict[str, Any]
    airport: str | list[str] | None
    airspace: Any
    runways: Any
    aircraft: Any
    reference_times: Any
    metars: Any
    regulations: Any
    terminal_airports: Collection[str]


class Setup:
    def __init__(
        self, models: str | Path | Mapping[str, str | Path] | None, pipelines: Collection[str], options: Options
    ) -> None:
        if unknown := options.keys() - Options.__annotations__:
            raise TypeError(f"'{unknown.pop()}' is no option. They are: {', '.join(Options.__annotations__)}.")
        self.pipelines = {pipelines} if isinstance(pipelines, str) else set(pipelines)
        if not self.pipelines or not self.pipelines <= set(PIPELINES):
            raise AirsideError(f"pipelines must be some of {', '.join(PIPELINES)}, not {sorted(self.pipelines)}.")
        self.folders, self.runways = _folders(models), runway_ends(read_runways(options.get("runways")))
        self.cleaning = validated(Cleaning, options.get("cleaning") or {}, "cleaning")
        if "trajectory" in self.pipelines:
            self._open_trajectory(options)
        if "conflict" in self.pipelines:
            self._open_conflict(options, is_needed=models is not None)
        if "holding" in self.pipelines:
            self._open_holding(options)

    def _needed(self, name: str) -> Path:
        if name not in self.folders:
            raise AirsideError(
                f"There is no {name} model. Train one with kedro run --pipeline={name} and give its 06_models, "
                f"or leave {name} out of the pipelines."
            )
        return self.folders[name]

    def _open_trajectory(self, options: Options) -> None:
        self.trajectory = validated(TrajectorySettings, options.get("trajectory") or {}, "trajectory")
        self.predictor = TrajectoryModel.load(self._needed("trajectory")).predictor
        self.thresholds = Thresholds.of(self.runways)
        folder = self.folders.get("trajectory_landings")
        self.landing_model = LandingModel.load(folder) if folder else LandingModel()

    def _open_conflict(self, options: Options, is_needed: bool) -> None:
        settings = self.conflict = validated(ConflictSettings, options.get("conflict") or {}, "conflict")
        model, paths = ConflictModel(look_ahead_s=settings.look_ahead_s), None
        if is_needed:
            model = ConflictModel.load(self._needed("conflict"))
            model.check(settings.zone, settings.look_ahead_s)
        if model.wants_paths or "conflict_paths" in self.folders:
            if "conflict_paths" not in self.folders:
                raise AirsideError("The conflict model needs the conflict_paths that was saved beside it.")
            model.check_paths(paths := PathModel.load(self.folders["conflict_paths"]))
        airports = named_airports(list(options.get("terminal_airports") or ()) or None)
        self.replay = Replay(
            model=model,
            paths=paths,
            minima=Minima.of(settings.zone, airports, read_airspace(options.get("airspace"))),
            envelope=settings.envelope,
            threshold=settings.threshold,
            every_s=settings.every_s,
            max_gap_s=self.cleaning.max_gap_s,
        )

    def _open_holding(self, options: Options) -> None:
        settings = self.holding = validated(HoldingSettings, options.get("holding") or {}, "holding")
        self.measure = partial(
            measure_flights,
            runways=self.runways,
            named=named_airports(options.get("airport")),
            detector=settings.detector,
            max_distance_nm=settings.max_distance_nm,
            radius_nm=settings.terminal_area.radius_nm,
        )
        self.aircraft = read_aircraft(options.get("aircraft"))
        self.reference_times = read_reference_times(options.get("reference_times"))
        folder = self.folders.get("holding")
        self.causes = Causes(CauseModel.load(folder) if folder else CauseModel({"simulated": False}), settings.weather)
        self.use_causes(options.get("metars"), options.get("regulations"))

    def use_causes(self, metars: Any, regulations: Any) -> None:
        if "holding" in self.pipelines:
            self.causes.use(as_input("metars", metars), as_input("regulations", regulations))

    def feed(self, terminal_airports: Iterable[str] = ()) -> Feed:
        """One that has had no points."""
        flights, stages = OpenFlights(), dict[str, Stage]()
        cleaner = RollingCleaner(self.cleaning, flights)
        if "trajectory" in self.pipelines:
            stages["predictions"] = Predictions(flights, self.predictor, self.trajectory.issue_every_s, self.thresholds)
            stages["landings"] = Landings(flights, self.landing_model, self.runways)
        if "conflict" in self.pipelines:
            minima = self.replay.minima
            minima = Minima.of(minima.zone, [*minima.airports, *terminal_airports], minima.airspace)
            conflicts = Conflicts(flights, replace(self.replay, minima=minima), self.runways)
            stages |= {"conflicts": conflicts, "losses": Losses(conflicts, self.conflict.losses)}
        if "holding" in self.pipelines:
            stages["circling"] = Circling(flights, self.measure)
            stages["holdings"] = Holdings(
                flights,
                measure=self.measure,
                settings=self.holding,
                aircraft=self.aircraft,
                reference_times=self.reference_times,
                causes=self.causes,
            )
        return Feed(cleaner, stages)


def _folders(models: str | Path | Mapping[str, str | Path] | None) -> dict[str, Path]:
    """Of the models that there are."""
    if isinstance(models, str | Path):
        if not Path(models).is_dir():
            raise AirsideError(f"models: there is no folder {models}.")
        models = {name: Path(models, name) for name in _MODELS}
    return {name: Path(folder) for name, folder in (models or {}).items() if folder and Path(folder).is_dir()}
