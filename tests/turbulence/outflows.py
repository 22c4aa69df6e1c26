"""A microburst to add to any sweep, made apart from the simulator's."""

from dataclasses import replace

import numpy as np

KT = 1852 / 3600


def with_microburst(sweep, loss_kt, range_m=2500, azimuth_deg=270, radius_m=700):
    """The same at all heights: across its middle, the headwind falls by `loss_kt` over twice the radius."""
    middle = range_m * np.exp(1j * np.radians(azimuth_deg))
    beam = np.exp(1j * np.radians(sweep.azimuth_deg))[:, None]
    offset = (beam * sweep.range_m - middle) / radius_m
    outflow = loss_kt * KT / 2 * offset * np.exp((1 - np.abs(offset) ** 2) / 2)
    return replace(sweep, velocity_mps=sweep.velocity_mps + (outflow * beam.conj()).real)
