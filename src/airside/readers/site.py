"""The site: where the LiDAR stands, how it is turned, and where the runways are."""

import re
from pathlib import Path
from typing import Any, Self

import yaml
from pydantic import Field, field_validator, model_validator

from airside.errors import AirsideError
from airside.readers.yaml_files import check_yaml
from airside.validation import Settings, validated

_OTHER_SIDE = {"L": "R", "R": "L", "C": "C", "": ""}


class RunwayEnd(Settings):
    """A landing threshold. Without an altitude it is taken to be level with the LiDAR."""

    latitude: float = Field(ge=-90, le=90)
    longitude: float = Field(ge=-180, le=180)
    altitude_m: float | None = Field(None, ge=-500, le=6000)


class Site(Settings):
    """Every key is optional; what is left out comes from the scan files, if they have it."""

    latitude: float | None = Field(None, ge=-90, le=90)
    longitude: float | None = Field(None, ge=-180, le=180)
    altitude_m: float | None = Field(None, ge=-500, le=6000)
    azimuth_offset_deg: float = Field(0.0, ge=-360, le=360)
    runway_ends: dict[str, RunwayEnd] = {}

    @field_validator("runway_ends", mode="before")
    @classmethod
    def _as_designators(cls, ends: Any) -> Any:
        if not isinstance(ends, dict):
            return ends
        named = {}
        for name, end in ends.items():
            match = re.fullmatch(r"0?(3[0-6]|[12]\d|[1-9])([LCR]?)", str(name).strip().upper())
            if not match:
                raise ValueError(f"'{name}' is not a runway designator such as 09 or 27L")
            named[f"{int(match[1]):02d}{match[2]}"] = end
        return named

    @model_validator(mode="after")
    def _complete(self) -> Self:
        if (self.latitude is None) != (self.longitude is None):
            raise ValueError("give both latitude and longitude, or neither")
        for name, end in self.runway_ends.items():
            far = self.runway_ends.get(opposite_end(name))
            if far is None:
                raise ValueError(f"runway end {name} needs its opposite end, {opposite_end(name)}, for its direction")
            if (far.latitude, far.longitude) == (end.latitude, end.longitude):
                raise ValueError(f"runway ends {name} and {opposite_end(name)} have the same position")
        return self


def opposite_end(designator: str) -> str:
    """27R for 09L."""
    return f"{(int(designator[:2]) + 17) % 36 + 1:02d}{_OTHER_SIDE[designator[2:]]}"


def read_site(path: Path) -> Site:
    """Read a YAML or JSON file with the keys of `Site`, at its top or under `site:`."""
    check_yaml(path)
    try:
        content = yaml.safe_load(path.read_bytes())
    except yaml.YAMLError as error:
        raise AirsideError(f"{path} is not valid YAML: {' '.join(str(error).split())}") from None
    if isinstance(content, dict) and list(content) == ["site"]:
        content = content["site"]
    return validated(Site, content, str(path))
