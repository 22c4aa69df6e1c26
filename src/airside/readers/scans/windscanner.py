"""WindScanner `_wind.txt`: one ray a line, split by semicolons, with no header.

A line has six or eight leading fields, which end with start time, stop time, azimuth and elevation.
Each gate then has four: range, velocity, CNR and spectral width.
Times are seconds since 1904 in UTC, whatever zone the computer is set to.
"""

import re
from itertools import groupby
from pathlib import Path

import numpy as np

from airside.errors import AirsideError
from airside.readers.files.content import read_text
from airside.readers.scans.rays import Rays, after_epoch

_EPOCH = "1904-01-01"
_FIELDS_A_GATE = 4
# Counters, then two times in seconds since 1904, then at least the angles and two gates.
_RAY_LINE = re.compile(r"^(?:-?\d+;){2,4}(?:[34]\d{9}(?:[.,]\d*)?;){2}(?:[^;\n]*;){9}", re.MULTILINE)


def is_windscanner(head: str) -> bool:
    return bool(_RAY_LINE.search(head))


def read_windscanner(path: Path, encoding: str) -> list[Rays]:
    text = read_text(path, encoding).replace(",", ".")
    lines = [(number, line.strip().rstrip(";")) for number, line in enumerate(text.split("\n"), start=1)]
    first_ray = next(index for index, (_, line) in enumerate(lines) if _RAY_LINE.match(line))
    lines = [(number, line) for number, line in lines[first_ray:] if line]
    # A scenario may change its gates within a file, but a lone line of another length is damage.
    blocks = [list(block) for _, block in groupby(lines, key=lambda line: line[1].count(";"))]
    for block in blocks:
        number, line = block[0]
        if line.count(";") % 2 == 0 or (len(block) == 1 and len(blocks) > 1):
            raise AirsideError(
                f"{path}, line {number} has {line.count(';') + 1} fields, unlike the rays around it. "
                "It is probably cut short: remove that line."
            )
    return [rays for block in blocks for rays in _rays(_numbers(path, block))]


def _numbers(path: Path, lines: list[tuple[int, str]]) -> np.ndarray:
    try:
        return np.loadtxt([line for _, line in lines], delimiter=";", ndmin=2, comments=None)
    except ValueError as error:
        row = re.search(r"at row (\d+), column (\d+)", str(error))
        where = f", line {lines[int(row[1])][0]}, field {row[2]}" if row else ""
        raise AirsideError(f"{path}{where} is not a number. Correct it, or remove that line.") from None


def _rays(fields: np.ndarray) -> list[Rays]:
    leading = 6 if fields.shape[1] % _FIELDS_A_GATE == 2 else 8
    ranges = fields[:, leading::_FIELDS_A_GATE]
    changes = np.flatnonzero((ranges[1:] != ranges[:-1]).any(axis=1)) + 1
    found = []
    for block in np.split(fields, changes):
        start, stop, azimuth, elevation = block[:, leading - 4 : leading].T
        period_s = np.median(np.diff(start)) if len(start) > 1 else 0.0
        found.append(
            Rays(
                time=after_epoch(start, _EPOCH),
                azimuth_deg=azimuth % 360,
                elevation_deg=elevation,
                range_m=block[0, leading::_FIELDS_A_GATE],
                velocity_mps=block[:, leading + 1 :: _FIELDS_A_GATE],
                cnr_db=block[:, leading + 2 :: _FIELDS_A_GATE],
                # The head keeps turning, so the beam sweeps for as long as a ray is gathered.
                swept_share=float(np.clip(np.median(stop - start) / period_s, 0, 1)) if period_s > 0 else None,
            )
        )
    return found
