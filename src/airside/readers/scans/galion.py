"""Galion `.scn`: a few title lines, then a row for each gate. Gates are numbered, and their length is not given."""

import re
from dataclasses import replace
from pathlib import Path

import numpy as np

from airside.readers.scans.gate_table import REQUIRED, gates_of, rays_of
from airside.readers.scans.rays import HALO_MIN_SNR_DB, Rays, snr_db
from airside.readers.table import locate, read_headings, read_table
from airside.readers.times import Clock

_SPELLINGS = {
    "range": ["Range gate"],
    "radial_velocity": ["Doppler"],
    "intensity": ["Intensity"],
    "time": ["Ray time"],
    "azimuth": ["Az"],
    "elevation": ["El"],
}
_HEADER = re.compile(r"(?i)Range\sgate\W+Doppler\W+Intensity\W+Ray\stime")
# The pulse is still leaving: these gates show a fair signal, and velocities of 35 m/s in calm air.
_BLIND_GATES = 2


def is_galion(head: str) -> bool:
    return _HEADER.search(head) is not None


def has_galions_columns(path: Path) -> bool:
    """For a table in any format and order."""
    headings = read_headings(path, [names[0] for names in _SPELLINGS.values()])
    return len(locate(headings, _SPELLINGS)) == len(_SPELLINGS)


def read_galion(path: Path, gate_length_m: float | None, clock: Clock) -> list[Rays]:
    table = read_table(path, _SPELLINGS, [*REQUIRED, "intensity"], "")
    gates = gates_of(table, gate_length_m, clock)
    gates["cnr"] = snr_db(table.numbers("intensity"))
    gates["velocity"] = np.where(table.numbers("range") < _BLIND_GATES, np.nan, gates["velocity"])
    # It is built on Halo's instrument, and stops for each ray.
    return [replace(rays_of(table, gates, None), min_cnr_db=HALO_MIN_SNR_DB, swept_share=0.0)]
