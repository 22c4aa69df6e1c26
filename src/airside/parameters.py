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
from airside.validation import Settings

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
    out: Text = "data"
    models: Text | None = None
    seed: int = Field(0, ge=0, lt=2**31)
    scheduler: Text | None = None
    skip_damaged_files: bool = False
    scans: Input = None
    site: Site | Text | None = None
    pilot_reports: Input = None
    flights: Input = None
    echo_tops: Input = None
    airport: Input = None
    aircraft: Input = None
    metars: Input = None
    regulations: Input = None
    holding_table: Input = None
    table: Input = None
    label: Text | None = None
    timezones: Timezones = Timezones()
    default_inputs: dict[str, dict[str, Input]] = {}
    turbulence: TurbulenceSettings = TurbulenceSettings()
    ingest: IngestSettings = Field(default_factory=IngestSettings)
    trajectory: TrajectorySettings = TrajectorySettings()
    holding: HoldingSettings = HoldingSettings()
    conflict: ConflictSettings = ConflictSettings()
    augmentation: TableAugmentation = TableAugmentation()
