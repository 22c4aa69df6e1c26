"""Simulated inputs, named as sample:NAME. They are written as the files that a user would bring."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from airside.errors import AirsideError, nearest
from airside.readers.sources import InputFiles


@dataclass(frozen=True)
class Sample:
    write: Callable[[Path], None]
    files: dict[str, str]  # by the input that each serves
    simulated: bool = True


def _write_lidar_airport(folder: Path) -> None:
    from airside.turbulence.simulator.airport import write_airport

    write_airport(folder)


SAMPLES = {
    "simulated_lidar": Sample(
        _write_lidar_airport,
        {"scans": "scans.parquet", "site": "site.yml", "pilot_reports": "pilot_reports.csv"},
    ),
}
_written: set[Path] = set()


def is_simulated(key: str) -> bool:
    """Whether this input's samples are made here. Those of flights are real, and come with traffic."""
    return any(key in sample.files for sample in SAMPLES.values())


def sample_files(key: str, name: str, root: Path) -> InputFiles:
    """The file of a sample that serves the input `key`, written under `root` once in each process."""
    fitting = [each for each, sample in SAMPLES.items() if key in sample.files]
    if name not in fitting:
        raise AirsideError(f"{key}: there is no sample:{name}. Did you mean sample:{nearest(name, fitting)}?")
    sample, folder = SAMPLES[name], root / name
    path = folder / sample.files[key]
    if folder not in _written or not path.exists():
        folder.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(prefix=".", dir=folder) as draft:
            sample.write(Path(draft))
            for file in Path(draft).iterdir():
                file.replace(folder / file.name)
        _written.add(folder)
    return InputFiles(f"sample:{name}", (path,), sample.simulated)
