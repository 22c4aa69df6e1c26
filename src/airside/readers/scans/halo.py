"""Halo Photonics `.hpl`, parsed by doppy."""

from pathlib import Path

import numpy as np

from airside.errors import AirsideError
from airside.readers.scans.rays import HALO_MIN_SNR_DB, Rays, snr_db


def is_halo(head: str) -> bool:
    return head.startswith("Filename:") and "Range gate length" in head


def read_halo(path: Path) -> list[Rays]:
    import doppy

    try:
        raw = doppy.raw.HaloHpl.from_src(path)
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
            time=raw.time.astype("datetime64[ns]"),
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
