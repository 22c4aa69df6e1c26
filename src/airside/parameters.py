"""The parameters that a run accepts, and which inputs belong to which pipeline."""

from typing import Annotated
from zoneinfo import available_timezones

from pydantic import AfterValidator, Field

from airside.conflict.settings import ConflictSettings
from airside.errors import nearest
from airside.flights.settings import IngestSettings
from airside.holding.settings import HoldingSettings
from airside.prediction.settings import TrajectorySettings
from airside.readers.site import Site
from airside.sampling.settings import TableAugmentation
from airside.turbulence.settings import TurbulenceSettings
from airside.validation import Settings, from_conf

Text = Annotated[str, Field(min_length=1)]
Input = Text | Annotated[list[Text], Field(min_length=1)] | None

PIPELINE_INPUTS = {
    "turbulence": ("scans", "site", "pilot_reports"),
    "trajectory": ("flights", "echo_tops"),
    "holding": ("flights", "airport", "aircraft", "metars", "regulations", "holding_table"),
    "conflict": ("flights",),
    "augmentation": ("table", "label"),
}
# Their values are names, which YAML must not read as numbers or dates.
PATH_KEYS = {"out", "models", "scheduler"}.union(*PIPELINE_INPUTS.values())


def _known_zone(name: str) -> str:
    zones = {zone.lower(): zone for zone in available_timezones()}
    if name.lower() not in zones:
        raise ValueError(f"'{name}' is no IANA time zone. The nearest is {zones[nearest(name, zones)]}")
    return zones[name.lower()]


Zone = Annotated[str, AfterValidator(_known_zone)] | None


class Timezones(Settings):
    scans: Zone = None
    pilot_reports: Zone = None
    flights: Zone = None
    echo_tops: Zone = None
    metars: Zone = None
    regulations: Zone = None
    holding_table: Zone = None
    table: Zone = None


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
    metars: Input = from_conf()
    regulations: Input = from_conf()
    holding_table: Input = from_conf()
    table: Input = from_conf()
    label: Text | None = from_conf()
    timezones: Timezones = from_conf()
    default_inputs: dict[str, dict[str, Input]] = from_conf()
    turbulence: TurbulenceSettings = from_conf()
    ingest: IngestSettings = from_conf()
    trajectory: TrajectorySettings = from_conf()
    holding: HoldingSettings = from_conf()
    conflict: ConflictSettings = from_conf()
    augmentation: TableAugmentation = from_conf()
