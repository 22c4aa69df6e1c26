"""The parameters that a run accepts, and which inputs belong to which pipeline."""

from typing import Annotated

from pydantic import Field

from airside.readers.site import Site
from airside.turbulence.settings import TurbulenceSettings
from airside.validation import Settings

Text = Annotated[str, Field(min_length=1)]
Input = Text | Annotated[list[Text], Field(min_length=1)] | None

# The first input of each pipeline is the one that it cannot run without.
PIPELINE_INPUTS = {"turbulence": ("scans", "site", "pilot_reports")}
# Their values are names, which YAML must not read as numbers or dates.
PATH_KEYS = {"out", "models"}.union(*PIPELINE_INPUTS.values())


class Parameters(Settings):
    out: Text = "data"
    models: Text | None = None
    seed: int = Field(0, ge=0, lt=2**31)
    scans: Input = None
    site: Site | Text | None = None
    pilot_reports: Input = None
    default_inputs: dict[str, dict[str, Input]] = {}
    turbulence: TurbulenceSettings = TurbulenceSettings()
