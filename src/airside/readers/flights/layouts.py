"""Layouts: which heading or position holds what, in which unit."""

from collections.abc import Mapping
from functools import cache
from typing import Self

from pydantic import Field, PositiveInt, ValidationInfo, field_validator, model_validator

from airside.packaged import default_parameters
from airside.readers.conf import user_parameters
from airside.readers.spelling.units import factor
from airside.validation import Settings, validated

OUR_UNITS = {
    "latitude": "deg",
    "longitude": "deg",
    "altitude": "ft",
    "groundspeed": "kt",
    "track": "deg",
    "vertical_rate": "ft/min",
}
NUMBERS = tuple(OUR_UNITS)
LABELS = ("flight_id", "icao24", "callsign", "typecode", "origin", "destination", "squawk")
# What the crew has selected: on the autopilot's panel, in the flight management system, and the heading.
SELECTED_UNITS = {"selected_altitude": "ft", "fms_altitude": "ft", "selected_heading": "deg"}

# A heading, a position counted from 1, or several headings of which the first that is there counts.
Column = str | PositiveInt | list[str] | None


class LayoutColumns(Settings):
    timestamp: Column = None
    latitude: Column = None
    longitude: Column = None
    position: Column = None
    altitude: Column = None
    groundspeed: Column = None
    track: Column = None
    vertical_rate: Column = None
    flight_id: Column = None
    icao24: Column = None
    callsign: Column = None
    typecode: Column = None
    origin: Column = None
    destination: Column = None
    squawk: Column = None
    selected_altitude: Column = None
    fms_altitude: Column = None
    selected_heading: Column = None
    onground: Column = None
    position_time: Column = None
    position_age: Column = None
    utc_time: Column = None


class Units(Settings):
    latitude: str = "deg"
    longitude: str = "deg"
    altitude: str = "ft"
    groundspeed: str = "kt"
    track: str = "deg"
    vertical_rate: str = "ft/min"
    selected_altitude: str = "ft"
    fms_altitude: str = "ft"
    selected_heading: str = "deg"

    @field_validator("*")
    @classmethod
    def _converts(cls, unit: str, field: ValidationInfo) -> str:
        if factor(unit, ours := (OUR_UNITS | SELECTED_UNITS)[str(field.field_name)]) is None:
            raise ValueError(f"'{unit}' is not a unit that converts to {ours}")
        return unit


class Layout(Settings):
    columns: LayoutColumns
    units: Units = Units()
    caveat: str = ""  # shown beside the scores of such data
    max_gap_s: float = Field(0.0, ge=0, le=600)  # what its points need, if that is more than cleaning allows

    @property
    def spellings(self) -> dict[str, list[str | int]]:
        columns = self.columns.model_dump(exclude_none=True)
        return {name: column if isinstance(column, list) else [column] for name, column in columns.items()}

    @property
    def telling_spellings(self) -> dict[str, list[str | int]]:
        """Those by which the layout is chosen. Any kind of file may have a squawk, or what the crew selected."""
        return {name: choices for name, choices in self.spellings.items() if name not in {"squawk", *SELECTED_UNITS}}

    @property
    def is_by_position(self) -> bool:
        return all(isinstance(getattr(self.columns, name), int) for name in self.required)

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
        missing = [name for name in self.required if name not in self.spellings]
        if missing:
            raise ValueError(
                f"columns needs {' and '.join(missing)}" + (", or timestamp" if self.is_flight_list else "")
            )
        return self


class _Layouts(Settings):
    layouts: dict[str, Layout]


@cache
def shipped_layouts() -> Mapping[str, Layout]:
    return _Layouts(layouts=default_parameters("ingest")["layouts"]).layouts


def user_layouts() -> Mapping[str, Layout]:
    """The shipped layouts, and those in the project's conf/local."""
    given = user_parameters()["ingest"]["layouts"]
    if given == default_parameters("ingest")["layouts"]:
        return shipped_layouts()
    return validated(_Layouts, {"layouts": given}, "ingest").layouts
