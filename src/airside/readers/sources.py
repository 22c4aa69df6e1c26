"""From what a user names (a file, a folder, a glob, a sample or a public set) to the files themselves."""

import glob
import logging
import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from airside.errors import AirsideError, nearest
from airside.readers.public import fetch_public

logger = logging.getLogger(__name__)

_LAYERS = "02_intermediate 03_primary 04_feature 05_model_input 06_models 07_model_output 08_reporting"
SAMPLES_FOLDER = "01_raw/samples"
_WRITTEN = (SAMPLES_FOLDER, "made_with.json", *_LAYERS.split())
_DAMAGED = "damaged"
_TRAFFIC_CREDIT = "the OpenSky Network, through Xavier Olive's traffic"


@dataclass(frozen=True)
class MadeSample:
    write: Callable[[], Path]
    simulated: bool


@dataclass(frozen=True)
class InputFiles:
    """The files of one input. It has none where the user left that input out."""

    name: str = ""
    paths: tuple[Path, ...] = ()
    simulated: bool = False  # all of them are
    credit: str = ""
    inline: dict[str, Any] | None = None  # the content itself, where it was given as parameters
    datasets: dict[Path, str] = field(default_factory=dict)
    simulated_datasets: tuple[str, ...] = ()
    skip_damaged: bool = False
    timezone: str | None = None  # the IANA zone of times that carry none, from `timezones.<input>`
    damaged: tuple[str, ...] = ()  # the files that were left out, each with the reason

    @property
    def is_mixed(self) -> bool:
        return bool(self.simulated_datasets) and not self.simulated

    def with_damaged(self, sources: Iterable[str], reasons: Iterable[str]) -> "InputFiles":
        """For inputs whose damage is found on the way: of the files that were left out, note the damaged ones."""
        lines = [f"{source}: {why}" for source, why in zip(sources, reasons, strict=True) if why.startswith(_DAMAGED)]
        return replace(self, damaged=tuple(lines))

    def dataset_of(self, path: Path) -> str:
        """The entry of the user's list that brought this file."""
        return self.datasets.get(path, self.name)

    def labels(self) -> dict[Path, str]:
        """A short name for each file: its path below the folder that they all share."""
        # Where samples lie depends on `out` and on the installation, which must not show in the tables.
        samples = {path for path in self.paths if len(self.paths) > 1 and self.dataset_of(path).startswith("sample:")}
        root = os.path.commonpath([path.parent for path in self.paths if path not in samples] or [Path()])
        return {
            path: self.dataset_of(path) if path in samples else path.relative_to(root).as_posix() for path in self.paths
        }


def damage(error: AirsideError, path: Path, skip: bool, among_others: bool) -> str:
    """The reason to list for a file that cannot be read, if such files are skipped. Otherwise the run stops."""
    if skip:
        return f"{_DAMAGED} ({str(error).replace(str(path), path.name).rstrip('.')})"
    raise AirsideError(str(error) + " To leave such files out, set skip_damaged_files=true." * among_others) from None


def without_damaged(files: InputFiles, read: Callable[[Path], Any]) -> InputFiles:
    """Try each of several files, before any long work rests on them."""
    if len(files.paths) < 2:
        return files
    faults = {}
    for path in files.paths:
        try:
            read(path)
        except AirsideError as error:
            faults[path] = error
    if len(faults) == len(files.paths):
        raise faults[files.paths[0]]
    labels = files.labels()
    damaged = [f"{labels[path]}: {damage(error, path, files.skip_damaged, True)}" for path, error in faults.items()]
    for line in damaged:
        logger.warning("  Left out %s.", line)
    return replace(files, paths=tuple(path for path in files.paths if path not in faults), damaged=tuple(damaged))


def find_files(key: str, specs: Sequence[str], made: Mapping[str, MadeSample] | None = None) -> InputFiles:
    """Resolve the input `key`. Folders are searched whole, but for hidden files and what Airside wrote."""
    datasets: dict[Path, str] = {}
    credits, simulated = [], []
    for spec in specs:
        if spec.startswith("public:"):
            found, credit = fetch_public(spec.removeprefix("public:"), key)
            credits.append(credit)
        elif spec.startswith("sample:"):
            samples = (_traffic_samples() if key == "flights" else {}) | dict(made or {})
            name = spec.removeprefix("sample:")
            if name not in samples:
                advice = f"Did you mean sample:{nearest(name, samples)}?" if samples else "This input has no samples."
                raise AirsideError(f"{key}: there is no {spec}. {advice}")
            if samples[name].simulated and not all(each.startswith("sample:") for each in specs):
                raise AirsideError(f"{key}: a sample cannot be mixed with other inputs. Give one or the other.")
            found = [samples[name].write()]
            simulated += [spec] * samples[name].simulated
            credits += [_TRAFFIC_CREDIT] * (not samples[name].simulated)
        else:
            found = local_files(key, spec)
        datasets |= {Path(os.path.abspath(path)): spec for path in found}  # noqa: PTH100 (links keep their names)

    def order(path: Path) -> tuple[str, Path]:
        return (datasets[path] if datasets[path].startswith("sample:") else ""), path

    unique = {path.resolve(): path for path in reversed(datasets)}
    return InputFiles(
        ", ".join(specs),
        tuple(sorted(unique.values(), key=order)),
        simulated=simulated == list(specs),
        credit="; ".join(dict.fromkeys(credits)),
        datasets=datasets,
        simulated_datasets=tuple(simulated),
    )


def traffic_folder() -> Path:
    """Where the traffic package lies, found without importing it."""
    package = find_spec("traffic")
    assert package is not None and package.origin is not None  # noqa: PT018
    return Path(package.origin).parent


def _traffic_samples() -> dict[str, MadeSample]:
    return {
        path.name.removesuffix(".json.gz"): MadeSample(partial(Path, path), simulated=False)
        for path in traffic_folder().glob("data/samples/*/*.json.gz")
    }


def local_files(key: str, spec: str) -> list[Path]:
    named = Path(spec).expanduser()
    # A real name wins over a pattern, since names may hold brackets.
    matches = [named] if named.exists() else list(map(Path, glob.glob(str(named), recursive=True)))  # noqa: PTH207
    if not matches:
        raise AirsideError(
            f"{key}: nothing matches '{spec}' (looked from {Path.cwd()}). "
            "Give a file, a folder, a glob, sample:NAME or public:NAME."
        )
    paths = [match for match in matches if match.is_file()]
    for folder in filter(Path.is_dir, matches):
        outs = [each.parent for each in folder.resolve().rglob(".airside")] + [
            each for each in folder.resolve().parents if (each / ".airside").exists()
        ]
        ours = [out / name for out in outs for name in _WRITTEN]
        inside = [each for each in ours if each.is_relative_to(folder.resolve()) and each != folder.resolve()]
        paths += [
            path
            for path in folder.rglob("*")
            if path.is_file()
            and not any(part.startswith(".") for part in path.relative_to(folder).parts)
            and not any(path.resolve().is_relative_to(each) for each in inside)
        ]
    if not paths:
        raise AirsideError(f"{key}: the folder '{spec}' holds no files.")
    return paths
