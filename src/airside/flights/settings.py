"""Parameters of reading and cleaning flights. conf/base/parameters_flights.yml explains each."""

from airside.readers.flights.layouts import Layout
from airside.validation import Settings, from_conf


class Cleaning(Settings):
    BLOCK = "ingest.cleaning"

    max_gap_s: float = from_conf(ge=1, le=600)
    new_flight_after_s: float = from_conf(ge=600)
    max_position_age_s: float = from_conf(ge=0, le=60)
    min_speed_kt: float = from_conf(ge=0, le=150)


class IngestSettings(Settings):
    BLOCK = "ingest"

    day_first: bool | None = from_conf()
    partition_points: int = from_conf(ge=1000)
    cleaning: Cleaning = from_conf()
    layouts: dict[str, Layout] = from_conf()
