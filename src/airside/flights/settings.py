"""Parameters of reading and cleaning flights. conf/base/parameters_flights.yml explains each."""

from pydantic import Field

from airside.readers.flights.layouts import Layout, shipped_layouts
from airside.validation import Settings


class Cleaning(Settings):
    max_gap_s: float = Field(130.0, ge=1, le=600)
    new_flight_after_s: float = Field(1800.0, ge=600)
    max_position_age_s: float = Field(15.0, ge=0, le=60)
    min_speed_kt: float = Field(45.0, ge=0, le=150)


class IngestSettings(Settings):
    day_first: bool | None = None
    partition_points: int = Field(2_000_000, ge=1000)
    cleaning: Cleaning = Cleaning()
    layouts: dict[str, Layout] = Field(default_factory=lambda: dict(shipped_layouts()))
