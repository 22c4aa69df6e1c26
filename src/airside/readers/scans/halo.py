"""Halo Photonics `.hpl`, parsed by doppy."""

import re
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from airside.errors import AirsideError
from airside.readers.files.content import read_text
from airside.readers.scans.rays import HALO_MIN_SNR_DB, Rays, snr_db
from airside.readers.times import Clock, in_utc

_DAY = np.timedelta64(1, "D")


def is_halo(head: str) -> bool:
    return head.lstrip("\ufeff").startswith("Filename:") and "Range gate length" in head


def read_halo(path: Path, encoding: str, clock: Clock) -> list[Rays]:
    try:
        import doppy
    except ImportError:
        raise AirsideError(
            f"{path} is a Halo file, which needs doppy. It has no wheel for ARM Linux: install Rust, then run "
            "uv pip install doppy."
        ) from None

    # The instrument's computer writes its own decimal mark.
    top, rule, body = read_text(path, encoding).partition("****")
    text = (re.sub(r"(?<=\d),(?=\d+\s)", ".", top) + rule + body.replace(",", ".")).replace("\n", "\r\n")
    try:
        raw = doppy.raw.HaloHpl.from_src(text.encode("ascii", "replace"))
    except (doppy.exceptions.DoppyException, ValueError, TypeError) as error:
        raise AirsideError(f"{path} is a damaged Halo file ({error}). Move it out of the input.") from None
    header, scan_type = raw.header, raw.header.scan_type.lower()
    range_m = raw.radial_distance
    if "overlapping" in scan_type:
        # Such gates advance by one sample, whatever the header's range formula says.
        sample_m = header.range_gate_length / header.gate_points
        range_m = header.range_gate_length / 2 + sample_m * np.arange(len(range_m))
    return [
        Rays(
            time=in_utc(_dated(raw.time, header.start_time), path, clock),
            azimuth_deg=raw.azimuth % 360,
            elevation_deg=raw.elevation,
            range_m=range_m,
            velocity_mps=raw.radial_velocity,
            cnr_db=snr_db(raw.intensity),
            min_cnr_db=HALO_MIN_SNR_DB,
            gate_length_m=header.range_gate_length,
            swept_share=1.0 if "csm" in scan_type else 0.0,  # csm: continuous scanning mode
        )
    ]


def _dated(times: NDArray[np.datetime64], start: np.datetime64) -> NDArray[np.datetime64]:
    """Rays give only their time of day. Each takes the date that puts it nearest to the one before, or to the start."""
    days_off = np.cumsum(np.round(np.diff(times, prepend=start) / _DAY)).astype(int)
    return (times - days_off * _DAY).astype("datetime64[ns]")
