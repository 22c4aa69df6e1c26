"""How echo tops are looked at. conf/base/parameters_storms.yml explains each parameter."""

from airside.validation import Settings, from_conf


class CubeSettings(Settings):
    BLOCK = "trajectory.weather.cubes"

    cell_m: float = from_conf(ge=500, le=20_000)
    layer_ft: float = from_conf(gt=0, le=20_000)
    severe_max_ft: float = from_conf(gt=0)
    severe_mean_ft: float = from_conf(ge=0)
