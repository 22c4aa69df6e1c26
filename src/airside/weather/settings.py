"""How echo tops are looked at. conf/base/parameters_trajectory.yml explains each parameter."""

from pydantic import Field

from airside.validation import Settings


class CubeSettings(Settings):
    cell_m: float = Field(4000.0, ge=500, le=20_000)
    layer_ft: float = Field(5000.0, gt=0, le=20_000)
    severe_max_ft: float = Field(25_000.0, gt=0)
    severe_mean_ft: float = Field(2000.0, ge=0)
