"""A sweep's gates in groups of like signal strength, which is what tells noise from turbulence."""

from dataclasses import asdict, dataclass
from typing import Any, Self

import numpy as np
from scipy.ndimage import uniform_filter

from airside.arrays import Bools, Floats, ratio
from airside.readers.scans.rays import Rays
from airside.turbulence.measuring.bands import FINE, MIDDLE
from airside.turbulence.measuring.stretching import Stretching

# Groups are narrow where the signal is weak, since noise rises fast there.
_GROUP_QUANTILES = (0.04, 0.1, 0.18, 0.3, 0.45, 0.7)
_MIN_GATES_A_GROUP = 100
_MIN_GATES_WEAKEST = 50
_NEARBY = (5, 15)  # rays, gates
# The variance of a Doppler estimate grows as 1/CNR where the signal is fair, and as its square where it is faint.
_NOISE_GROWTH = 1.4
_DB_OVER_THE_REACH = 20.0
_ARRAYS = ("powers", "samples", "weakness", "blend")
TINY = 1e-8


@dataclass(frozen=True)
class SignalGroups:
    """From the strongest signal to the weakest."""

    powers: Floats  # (group, band)
    samples: Floats  # (group, band): how many independent ones
    weakness: Floats  # (group,)
    blend: Floats  # (group, tabulated swept distance)
    stretching: Stretching  # of all the groups together

    def as_cell(self) -> dict[str, Any]:
        """For a table of scans."""
        arrays = {name: getattr(self, name).tolist() for name in _ARRAYS}
        return arrays | {"stretching": asdict(self.stretching)}

    @classmethod
    def from_cell(cls, cell: dict[str, Any]) -> Self:
        arrays = {name: np.array(list(cell[name])) for name in _ARRAYS}
        return cls(**arrays, stretching=Stretching(**cell["stretching"]))


def signal_weakness(sweep: Rays, reach_m: float) -> Floats:
    """About in proportion to the noise that weak signal adds to each gate's variance. It is 1 at the limit of CNR."""
    if sweep.cnr_db is None:
        above_limit_db = np.broadcast_to(
            _DB_OVER_THE_REACH * (1 - sweep.range_m / max(reach_m, 1.0)), sweep.velocity_mps.shape
        )
    else:
        above_limit_db = np.nan_to_num(sweep.cnr_db - sweep.min_cnr_db)
    # Averaged as a variance and not in decibels: where the signal dies, the weakest of three gates sets their noise.
    weakness = 10 ** (-_NOISE_GROWTH * above_limit_db.clip(-2, 50) / 10)
    return uniform_filter(weakness, (1, 3)).clip(TINY)


def group_gates(
    powers: Floats, weakness: Floats, blend: Floats, rays_an_eddy: Floats, stretching: Stretching
) -> SignalGroups:
    """`powers` is (band, ray, gate), and `weakness` (ray, gate). `blend` and `rays_an_eddy` are by gate."""
    # The fine band alone cannot tell noise from turbulence, and it is all that the ends of a ray have.
    usable = np.isfinite(powers[FINE] + powers[MIDDLE])
    usable = usable if usable.any() else np.isfinite(powers[FINE])
    members = _members(weakness, usable)
    # Dividing by the local level stops one strong patch from speaking for the whole sweep.
    weight = 1 / (_local_mean(powers[FINE]) + np.nan_to_num(_local_mean(powers[MIDDLE])) / 2 + TINY)
    weights = members * np.where(usable, weight, 0.0)
    counted = np.isfinite(powers).reshape(len(powers), -1).T.astype(float)
    flat, by_gate = weights.reshape(len(members), -1), weights.sum(axis=1)
    return SignalGroups(
        powers=np.nan_to_num(ratio(flat @ np.nan_to_num(powers).reshape(len(powers), -1).T, flat @ counted)) + TINY,
        samples=(members / rays_an_eddy).reshape(len(members), -1) @ counted,
        weakness=flat @ weakness.ravel() / flat.sum(axis=1),
        blend=by_gate @ blend / by_gate.sum(axis=1, keepdims=True),
        stretching=stretching,
    )


def _local_mean(values: Floats) -> Floats:
    known = np.isfinite(values)
    total = uniform_filter(np.where(known, values, 0.0), _NEARBY, mode="constant").clip(0)
    return ratio(total, uniform_filter(known.astype(float), _NEARBY, mode="constant") - 1e-9)


def _members(weakness: Floats, usable: Bools) -> Bools:
    """As (group, ray, gate)."""
    values = weakness[usable]
    shares: list[float] = []
    for share in _GROUP_QUANTILES:
        is_enough = (
            (share - shares[-1]) * len(values) >= _MIN_GATES_A_GROUP
            if shares
            else share * len(values) >= _MIN_GATES_WEAKEST
        )
        if is_enough and (1 - share) * len(values) >= _MIN_GATES_A_GROUP:
            shares.append(share)
    group = np.digitize(weakness, np.quantile(values, 1 - np.array(shares[::-1])))
    return np.stack([usable & (group == each) for each in np.unique(group[usable])])
