"""Layouts: which heading holds what, in which unit."""

from collections.abc import Mapping
from functools import cache
from typing import Literal, Self

import yaml
from pydantic import Field, model_validator

from airside.packaged import PACKAGED_CONF
from airside.validation import Settings

NUMBERS = ("latitude", "longitude", "altitude", "groundspeed", "track", "vertical_rate")
LABELS = ("flight_id", "icao24", "callsign", "typecode", "origin", "destination")


class LayoutColumns(Settings):
    timestamp: str | None = None
    latitude: str | None = None
    longitude: str | None = None
    position: str | None = None
    altitude: str | None = None
    groundspeed: str | None = None
    track: str | None = None
    vertical_rate: str | None = None
    flight_id: str | None = None
    icao24: str | None = None
    callsign: str | None = None
    typecode: str | None = None
    origin: str | None = None
    destination: str | None = None
    onground: str | None = None
    position_time: str | None = None


class Units(Settings):
    altitude: Literal["ft", "m", "FL"] = "ft"
    groundspeed: Literal["kt", "m/s", "km/h"] = "kt"
    vertical_rate: Literal["ft/min", "m/s", "ft/s"] = "ft/min"


class Layout(Settings):
    columns: LayoutColumns
    units: Units = Units()
    caveat: str = ""  # shown beside the scores of such data
    max_gap_s: float = Field(0.0, ge=0, le=600)  # what its points need, if that is more than cleaning allows

    @property
    def headings(self) -> dict[str, str]:
        return self.columns.model_dump(exclude_none=True)

    @property
    def is_flight_list(self) -> bool:
        return self.columns.timestamp is None

    @property
    def required(self) -> list[str]:
        if self.is_flight_list:
            return ["flight_id"]
        return ["timestamp", *(["position"] if self.columns.position else ["latitude", "longitude"]), "altitude"]

    @model_validator(mode="after")
    def _complete(self) -> Self:
        missing = [name for name in self.required if name not in self.headings]
        if missing:
            raise ValueError(f"columns needs {' and '.join(missing)}" + (", or timestamp" * self.is_flight_list))
        return self


@cache
def shipped_layouts() -> Mapping[str, Layout]:
    parameters = yaml.safe_load((PACKAGED_CONF / "base" / "parameters_flights.yml").read_bytes())
    return {name: Layout(**layout) for name, layout in parameters["ingest"]["layouts"].items()}
