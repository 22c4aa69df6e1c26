"""Choose the reader for a file by its content."""

import re
from collections.abc import Mapping
from pathlib import Path

from airside.errors import AirsideError
from airside.readers.content import check_not_junk, check_size, read_head
from airside.readers.scans.gate_table import read_gate_table
from airside.readers.scans.halo import is_halo, read_halo
from airside.readers.scans.netcdf import is_netcdf, read_netcdf
from airside.readers.scans.rays import NotAScan, Rays
from airside.readers.scans.windscanner import is_windscanner, read_windscanner

_SIDE_FILES = {
    r".*_(scanner|system)\.txt": "a WindScanner side file",
    r"(background_|system_parameters_|processed_wind_profile_).*\.(txt|hpl)": "a Halo side file",
    r".*\.(md|html?|pdf|png|jpe?g|ya?ml|json|xml|ini|log|db)": "not a scan file",
}
_SCAN_NAMES = r".*(\.nc4?|\.cdf|\.hpl|_wind\.txt)"


def read_rays(path: str | Path, columns: Mapping[str, str] | None = None, day_first: bool | None = None) -> list[Rays]:
    """All rays of a file, in blocks that share their gates. Raises `NotAScan` for a file of another kind."""
    path = Path(path)
    for pattern, reason in _SIDE_FILES.items():
        if re.fullmatch(pattern, path.name.lower()):
            raise NotAScan(reason)
    try:
        check_size(path)
        with path.open("rb") as file:
            magic = file.read(4)
        head, encoding = ("", "") if is_netcdf(magic) or magic == b"PAR1" else read_head(path)
    except OSError as error:
        raise AirsideError(f"{path} cannot be read: {error.strerror or error}.") from None
    if not magic:
        check_not_junk(path, head)
        raise NotAScan("an empty file")
    if magic == b"PK\3\4":
        raise NotAScan("a workbook or zip archive; save it as CSV, or unpack it")
    if is_netcdf(magic):
        return read_netcdf(path)
    if is_halo(head):
        return read_halo(path)
    if is_windscanner(head):
        return read_windscanner(path, encoding)
    try:
        return read_gate_table(path, columns or {}, day_first)
    except NotAScan:
        if re.fullmatch(_SCAN_NAMES, path.name.lower()):
            raise AirsideError(
                f"{path} is named like a scan file, but its content is not one. Move it out of the input."
            ) from None
        raise
