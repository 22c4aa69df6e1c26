"""What a LiDAR and its scan pattern do to a measurement."""

from dataclasses import dataclass
from math import cos, isclose, radians

from airside.arrays import Floats

_LIGHT_M_PER_NS = 0.299792458
_FWHM_PER_SIGMA = 2.354820045
# A pulse is seldom just what the data sheet says: the standard deviation of its logarithm.
PULSE_TOLERANCE = 0.06


def pulse_sigma_m(pulse_ns: float) -> float:
    """Standard deviation of the Gaussian range weighting of a pulse whose power has this full width at half maximum."""
    return _LIGHT_M_PER_NS * pulse_ns / 2 / _FWHM_PER_SIGMA


@dataclass(frozen=True)
class Instrument:
    """A LiDAR with one scan pattern. The defaults are the paper's; it gives no elevation or noise."""

    gate_spacing_m: float = 30.0
    gate_length_m: float = 30.0
    first_range_m: float = 45.0
    reach_m: float = 6000.0  # where the signal ends
    ray_spacing_deg: float = 5.0
    span_deg: float = 360.0
    elevation_deg: float = 3.0
    pulse_ns: float | None = 200.0
    swept_share: float = 0.0  # of the step between rays, crossed while one ray is gathered
    noise_mps: float = 0.15  # median over the gates with signal
    has_cnr: bool = True

    @property
    def is_full_circle(self) -> bool:
        return self.span_deg >= 360 - 1.5 * self.ray_spacing_deg

    def ray_gap_m(self, range_m: Floats) -> Floats:
        """How far apart neighbouring rays are."""
        return radians(self.ray_spacing_deg) * cos(radians(self.elevation_deg)) * range_m

    def swept_m(self, range_m: Floats) -> Floats:
        """How far the beam moves sideways while it gathers one ray."""
        return self.swept_share * self.ray_gap_m(range_m)

    def differences(self, other: "Instrument") -> list[str]:
        """How `other` measures unlike this one. Reach and noise change with the weather, so they are left out."""
        checks = [
            ("gate spacing", self.gate_spacing_m, other.gate_spacing_m, " m", 0.05, 0.0),
            ("gate length", self.gate_length_m, other.gate_length_m, " m", 0.05, 0.0),
            ("ray spacing", self.ray_spacing_deg, other.ray_spacing_deg, "°", 0.2, 0.0),
            ("elevation", self.elevation_deg, other.elevation_deg, "°", 0.2, 3.0),
            ("swept share", self.swept_share, other.swept_share, "", 0.0, 0.25),
        ]
        if self.pulse_ns and other.pulse_ns:
            checks.append(("pulse", self.pulse_ns, other.pulse_ns, " ns", 0.1, 0.0))
        return [
            f"{name} {theirs:.3g}{unit} against {ours:.3g}{unit}"
            for name, ours, theirs, unit, relative, absolute in checks
            if not isclose(ours, theirs, rel_tol=relative, abs_tol=absolute)
        ]

    def __str__(self) -> str:
        return (
            f"{self.gate_spacing_m:.3g} m gates, {self.ray_spacing_deg:.2g}° rays, {self.elevation_deg:.1f}° elevation"
        )
