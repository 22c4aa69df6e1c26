"""Inputs that are made here, named as sample:NAME. They are written as the files that a user would bring."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path
from pkgutil import resolve_name
from tempfile import TemporaryDirectory

from airside.readers.sources import MadeSample


@dataclass(frozen=True)
class Sample:
    writer: str  # a function that fills a folder, named so that it is imported only when needed
    files: dict[str, str]  # by the input that each serves
    simulated: bool = True


SAMPLES = {
    "simulated_lidar": Sample(
        "airside.turbulence.simulator.airport:write_airport",
        {"scans": "scans.parquet", "site": "site.yml", "pilot_reports": "pilot_reports.csv"},
    ),
    "simulated_airport": Sample(
        "airside.holding.simulator:write_airport",
        {"flights": "flights.parquet", "metars": "metars.txt", "regulations": "regulations.csv"},
    ),
    "simulated_storms": Sample(
        "airside.weather.simulator:write_storms", {"flights": "flights.parquet", "echo_tops": "echo_tops.nc"}
    ),
    "flight_states": Sample("airside.sampling.example:write_flight_states", {"table": "table.csv"}, simulated=False),
}
_written: set[Path] = set()


def made_samples(key: str, root: Path) -> dict[str, MadeSample]:
    """The samples that serve the input `key`, each to be written under `root` when it is asked for."""
    return {
        name: MadeSample(partial(_file, key, name, root), sample.simulated)
        for name, sample in SAMPLES.items()
        if key in sample.files
    }


def _file(key: str, name: str, root: Path) -> Path:
    """Each process writes a sample once, so that it never reads one of another release."""
    sample, folder = SAMPLES[name], root / name
    path = folder / sample.files[key]
    if folder not in _written or not path.exists():
        folder.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(prefix=".", dir=folder) as draft:
            resolve_name(sample.writer)(Path(draft))
            for file in Path(draft).iterdir():
                file.replace(folder / file.name)
        _written.add(folder)
    return path
