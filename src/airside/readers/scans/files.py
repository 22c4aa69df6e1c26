"""Choose the reader for a file by its content."""

import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from airside.errors import AirsideError
from airside.readers.conf import user_parameters
from airside.readers.files.content import check_not_junk, check_size, named_faults, read_bytes, read_head, table_format
from airside.readers.files.kinds import is_archive
from airside.readers.scans.galion import has_galions_columns, is_galion, read_galion
from airside.readers.scans.gate_table import read_gate_table
from airside.readers.scans.halo import is_halo, read_halo
from airside.readers.scans.joining import Joiner, in_time_order
from airside.readers.scans.layout import ScanLayout
from airside.readers.scans.netcdf import read_netcdf
from airside.readers.scans.rays import NotAScan, Rays
from airside.readers.scans.windscanner import is_windscanner, read_windscanner
from airside.readers.sources import as_input
from airside.readers.spelling.netcdf_units import is_netcdf
from airside.readers.times import Clock
from airside.validation import validated

_SIDE_FILES = {
    r".*_(scanner|system)\.txt": "a WindScanner side file",
    r"(background_|system_parameters_|processed_wind_profile_).*\.(txt|hpl)": "a Halo side file",
    r".*\.(md|html?|pdf|png|jpe?g|ya?ml|xml|ini|log|db)": "not a scan file",
}
_SCAN_NAMES = r".*(\.nc4?|\.cdf|\.hpl|\.scn|_wind\.txt)"


def read_rays(
    path: Any,
    columns: Mapping[str, str | int] | None = None,
    day_first: bool | None = None,
    *,
    gate_length_m: float | None = None,
    timezone: str | None = None,
) -> list[Rays]:
    """All rays of a file, in blocks that share their gates. Raises `NotAScan` for a file of another kind.

    `path` may also be a folder, a glob, an archive or a DataFrame; what several files repeat is then there once.
    `columns`, `day_first` and `gate_length_m` are those of `turbulence.reading`, and `timezone` is `timezones.scans`.
    What is left out comes from the parameters in conf/.

    >>> (rays,) = read_rays("ppi.scn", gate_length_m=30)  # doctest: +SKIP
    """
    parameters = user_parameters()
    reading, instrument = (parameters["turbulence"][block] or {} for block in ("reading", "instrument"))
    given = {"day_first": day_first, "gate_length_m": gate_length_m}
    reading = reading | {name: value for name, value in given.items() if value is not None}
    reading["columns"] = {**(reading.get("columns") or {}), **(columns or {})}
    layout = validated(ScanLayout, reading, "turbulence.reading").or_gate_length(instrument.get("gate_length_m"))
    timezone = timezone or (parameters.get("timezones") or {}).get("scans")
    if isinstance(path, str | Path) and Path(path).is_file() and not is_archive(Path(path)):
        return read_scan_file(Path(path), layout, timezone)
    files, blocks = as_input("scans", path), []
    for file, source in files.labels().items():
        here = files.remote[file].fetch() if file in files.remote else file
        with suppress(NotAScan):
            blocks += [(source, rays) for rays in read_scan_file(here, layout, timezone)]
    if not blocks:
        raise NotAScan(f"'{files.name}' holds no scans")
    return [rays for _, rays in Joiner().join(in_time_order(blocks))]


def read_scan_file(path: Path, layout: ScanLayout, timezone: str | None) -> list[Rays]:
    """The rays of one file, which may be compressed."""
    name = re.sub(r"\.(gz|bz2|xz|zst)$", "", path.name.lower())
    for pattern, reason in _SIDE_FILES.items():
        if re.fullmatch(pattern, name):
            raise NotAScan(reason)
    clock = Clock(timezone, layout.day_first, "scans", "turbulence.reading.day_first")
    with named_faults(path):
        check_size(path)
        start = read_bytes(path, 4)
        head, encoding = read_head(path) if not is_netcdf(start) and table_format(path) == "text" else ("", "")
    if not start:
        check_not_junk(path, head)
        raise NotAScan("an empty file")
    if is_netcdf(start):
        return read_netcdf(path, clock)
    if is_halo(head):
        return read_halo(path, encoding, clock)
    if is_windscanner(head):
        return _positive_away(read_windscanner(path, encoding), layout)
    if is_galion(head):
        return read_galion(path, layout.gate_length_m, clock)
    try:
        return _positive_away(read_gate_table(path, layout, clock), layout)
    except NotAScan:
        if has_galions_columns(path):
            return read_galion(path, layout.gate_length_m, clock)
        if re.fullmatch(_SCAN_NAMES, name):
            raise AirsideError(
                f"{path} is named like a scan file, but its content is not one. Move it out of the input."
            ) from None
        raise


def _positive_away(blocks: list[Rays], layout: ScanLayout) -> list[Rays]:
    """For the formats that have no fixed sign."""
    return [replace(rays, velocity_mps=-rays.velocity_mps) for rays in blocks] if layout.positive_towards else blocks
