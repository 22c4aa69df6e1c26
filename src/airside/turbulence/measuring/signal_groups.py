"""A sweep's gates in groups of like signal strength, which is what tells noise from turbulence."""

from dataclasses import asdict, dataclass
from typing import Any, Self

import numba
import numpy as np
from scipy.ndimage import uniform_filter

from airside.arrays import Floats, Ints, ratio
from airside.readers.scans.rays import Rays
from airside.turbulence.measuring.bands import FINE, MIDDLE
from airside.turbulence.measuring.stretching import Stretching
from airside.turbulence.measuring.windows import mean_nearby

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
    # Dividing by the local level stops one strong patch from speaking for the whole sweep.
    fine, middle = (mean_nearby(powers[band], _NEARBY) for band in (FINE, MIDDLE))
    weight = 1 / (fine + np.fmax(middle, 0) / 2 + TINY)
    gates = np.nonzero(usable)[1]
    group, weakness, weight = _group_of(weakness[usable]), weakness[usable], weight[usable]
    total, counted, samples = _band_sums(np.ascontiguousarray(powers[:, usable].T), group, weight, rays_an_eddy[gates])
    by_gate = np.bincount(group * len(blend) + gates, weight, len(total) * len(blend)).reshape(len(total), -1)
    has_gates = np.bincount(group) > 0
    by_gate = by_gate[has_gates]
    return SignalGroups(
        powers=np.nan_to_num(ratio(total, counted))[has_gates] + TINY,
        samples=samples[has_gates],
        weakness=np.bincount(group, weight * weakness)[has_gates] / by_gate.sum(axis=1),
        blend=by_gate @ blend / by_gate.sum(axis=1, keepdims=True),
        stretching=stretching,
    )


@numba.njit(cache=True, nogil=True)
def _band_sums(powers: Floats, group: Ints, weight: Floats, rays_an_eddy: Floats) -> Floats:
    """From (gate, band): the weighted powers, their weights and the independent samples, each as (group, band)."""
    sums = np.zeros((3, group.max() + 1, powers.shape[1]))
    for gate in range(len(group)):
        for band in range(powers.shape[1]):
            if np.isfinite(powers[gate, band]):
                sums[0, group[gate], band] += weight[gate] * powers[gate, band]
                sums[1, group[gate], band] += weight[gate]
                sums[2, group[gate], band] += 1 / rays_an_eddy[gate]
    return sums


def _group_of(values: Floats) -> Ints:
    """From the weakness of each gate."""
    shares: list[float] = []
    for share in _GROUP_QUANTILES:
        is_enough = (
            (share - shares[-1]) * len(values) >= _MIN_GATES_A_GROUP
            if shares
            else share * len(values) >= _MIN_GATES_WEAKEST
        )
        if is_enough and (1 - share) * len(values) >= _MIN_GATES_A_GROUP:
            shares.append(share)
    limits = np.quantile(np.sort(values), 1 - np.array(shares[::-1]))
    return (values >= limits[:, None]).sum(axis=0)
