"""How scans are read where their files leave it open. conf/base/parameters_turbulence.yml explains each key."""

from typing import Annotated

from pydantic import AfterValidator

from airside.validation import Settings, from_conf


def _counted_from_one(column: str | int) -> str | int:
    if isinstance(column, int) and column < 1:
        raise ValueError("positions count from 1")
    return column


Column = Annotated[str | int, AfterValidator(_counted_from_one)]


class Columns(Settings):
    BLOCK = "turbulence.reading.columns"

    time: Column = from_conf()
    azimuth: Column = from_conf()
    elevation: Column = from_conf()
    range: Column = from_conf()
    radial_velocity: Column = from_conf()
    cnr: Column = from_conf()
    pulse_ns: Column = from_conf()


class ScanLayout(Settings):
    BLOCK = "turbulence.reading"

    columns: Columns = from_conf()
    gate_length_m: float | None = from_conf(ge=1, le=500)
    day_first: bool | None = from_conf()
    positive_towards: bool = from_conf()

    def or_gate_length(self, of_instrument_m: float | None) -> "ScanLayout":
        """Numbered gates lie side by side, so the instrument's gate length places them just as well."""
        return self.model_copy(update={"gate_length_m": self.gate_length_m or of_instrument_m})
