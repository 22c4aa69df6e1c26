"""The parameters that a run accepts, and which inputs belong to which pipeline."""

from collections.abc import Collection, Iterable
from typing import Annotated, Any
from zoneinfo import available_timezones

from pydantic import AfterValidator, Field, field_validator

from airside.conflict.settings import ConflictSettings
from airside.errors import nearest
from airside.flights.settings import IngestSettings
from airside.holding.settings import HoldingSettings
from airside.packaged import default_parameters
from airside.prediction.settings import TrajectorySettings
from airside.readers.site import Site
from airside.sampling.settings import TableAugmentation
from airside.turbulence.settings import TurbulenceSettings
from airside.validation import Settings, from_conf
from airside.watching.settings import WatchSettings

Text = Annotated[str, Field(min_length=1)]
Input = Text | Annotated[list[Text], Field(min_length=1)] | None

# Their values are names, which YAML must not read as numbers or dates.
PATH_KEYS = {"out", "models", "scheduler"}.union(*default_parameters("default_inputs").values())


def _known_zone(name: str) -> str:
    zones = {zone.lower(): zone for zone in available_timezones()}
    if name.lower() not in zones:
        raise ValueError(f"'{name}' is no IANA time zone. The nearest is {zones[nearest(name, zones)]}")
    return zones[name.lower()]


Zone = Annotated[str, AfterValidator(_known_zone)] | None


class Parameters(Settings):
    BLOCK = ""

    out: Text = from_conf()
    models: Text | None = from_conf()
    seed: int = from_conf(ge=0, lt=2**31)
    scheduler: Text | None = from_conf()
    skip_damaged_files: bool = from_conf()
    scans: Input = from_conf()
    site: Site | Text | None = from_conf()
    pilot_reports: Input = from_conf()
    flights: Input = from_conf()
    echo_tops: Input = from_conf()
    airport: Input = from_conf()
    aircraft: Input = from_conf()
    runways: Input = from_conf()
    airspace: Input = from_conf()
    reference_times: Input = from_conf()
    metars: Input = from_conf()
    regulations: Input = from_conf()
    holding_table: Input = from_conf()
    table: Input = from_conf()
    label: Text | None = from_conf()
    timezones: dict[str, Zone] = from_conf()
    default_inputs: dict[str, dict[str, Input]] = from_conf()
    turbulence: TurbulenceSettings = from_conf()
    ingest: IngestSettings = from_conf()
    trajectory: TrajectorySettings = from_conf()
    holding: HoldingSettings = from_conf()
    conflict: ConflictSettings = from_conf()
    augmentation: TableAugmentation = from_conf()
    watch: WatchSettings = from_conf()

    @field_validator("timezones")
    @classmethod
    def _of_known_inputs(cls, zones: dict[str, str | None]) -> dict[str, str | None]:
        for name in zones.keys() - (known := default_parameters("timezones")):
            raise ValueError(f"'{name}' is no input with times. The nearest is '{nearest(name, known)}'")
        return zones


def chosen_inputs(parameters: dict[str, Any], replaced: Collection[str]) -> dict[str, dict[str, Any]]:
    """For each pipeline, the user's inputs if they gave any, and otherwise its default ones.

    An input whose catalog entry was `replaced` is the user's own, and goes by that entry's name.
    """
    own = parameters | {name: f"raw.{name}" for name in replaced}
    return {
        pipeline: {name: own.get(name) for name in defaults} if any(map(own.get, defaults)) else defaults
        for pipeline, defaults in parameters["default_inputs"].items()
    }


def shared_input(name: str, chosen: Iterable[dict[str, Any]]) -> Any:
    """What `raw.NAME` must hold to serve several pipelines, each of which then takes its own samples from it."""
    values = [inputs[name] for inputs in chosen if inputs.get(name) is not None]
    places = sorted({place for value in values for place in places_of(value)})
    return next(iter(values), None) if all(value == values[0] for value in values) else places


def places_of(given: Any) -> list[str]:
    """The files, folders, URLs and samples that an input names. A site may be given inline, and names none."""
    if isinstance(given, str):
        return [given]
    return given if isinstance(given, list) else []
