"""What every scan reader returns."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import NDArray

from airside.arrays import Bools, Floats, Ints
from airside.errors import AirsideError

# Below these, most velocities are noise. Halo's SNR is over another bandwidth than Leosphere's CNR.
USUAL_MIN_CNR_DB = -27.0
HALO_MIN_SNR_DB = -21.0


class NotAScan(AirsideError):
    """A sound file with no scan in it, which a run over a folder skips. The message is the reason."""


@dataclass(frozen=True)
class Rays:
    """Rays that share their gates: a whole file, or one sweep. None means that the file does not say."""

    time: NDArray[np.datetime64]  # UTC
    azimuth_deg: Floats
    elevation_deg: Floats
    range_m: Floats
    velocity_mps: Floats  # (ray, gate), positive away from the LiDAR
    cnr_db: Floats | None = None  # (ray, gate)
    min_cnr_db: float = USUAL_MIN_CNR_DB
    pulse_ns: float | None = None
    gate_length_m: float | None = None
    # The share of the step between rays that the beam crosses while it gathers one ray.
    swept_share: float | None = None
    azimuth_at_ray_end: bool = False
    azimuth_is_corrected: bool = False
    latitude: float | None = None
    longitude: float | None = None
    altitude_m: float | None = None

    @property
    def is_pointed(self) -> Bools:
        """Whether each ray has its time and both angles."""
        return np.isfinite(self.azimuth_deg) & np.isfinite(self.elevation_deg) & ~np.isnat(self.time)

    def take_rays(self, index: Ints) -> Self:
        return replace(
            self,
            time=self.time[index],
            azimuth_deg=self.azimuth_deg[index],
            elevation_deg=self.elevation_deg[index],
            velocity_mps=self.velocity_mps[index],
            cnr_db=None if self.cnr_db is None else self.cnr_db[index],
        )

    def take_gates(self, index: Ints | slice) -> Self:
        return replace(
            self,
            range_m=self.range_m[index],
            velocity_mps=self.velocity_mps[:, index],
            cnr_db=None if self.cnr_db is None else self.cnr_db[:, index],
        )


def snr_db(intensity: Floats) -> Floats:
    """Halo's intensity, which is SNR + 1, in dB. Noise takes it below 1, which gives -60 dB."""
    return 10 * np.log10(np.maximum(intensity - 1, 1e-6))


def after_epoch(seconds: Floats, epoch: str | np.datetime64) -> NDArray[np.datetime64]:
    """Times to the millisecond."""
    return np.datetime64(epoch).astype("datetime64[ns]") + np.round(seconds * 1e3).astype("timedelta64[ms]")
