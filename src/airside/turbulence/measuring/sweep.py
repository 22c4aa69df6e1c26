"""From one sweep to its table of sectors: structure functions, the classic fits, and the pooled model's features."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy.ndimage import uniform_filter1d

from airside.arrays import Floats
from airside.errors import AirsideError
from airside.readers.scans.rays import Rays
from airside.readers.scans.sweeps import MIN_GATES
from airside.turbulence.instrument import Instrument, pulse_sigma_m
from airside.turbulence.measuring.bands import FILTERS, FINE, band_powers
from airside.turbulence.measuring.mean_wind import fluctuations
from airside.turbulence.measuring.neighbours import neighbour_features
from airside.turbulence.measuring.response import instrument_response
from airside.turbulence.measuring.screening import Gate, screen_gates
from airside.turbulence.measuring.sector_fit import fit_sectors
from airside.turbulence.measuring.sectors import LAGS, SectorGrid, lay_sectors, ray_spacing_deg
from airside.turbulence.measuring.spectrum import structure_response
from airside.turbulence.measuring.structure import kolmogorov_edr, structure_functions, von_karman_edr
from airside.turbulence.measuring.sweep_fit import fit_sweep
from airside.turbulence.settings import InstrumentSettings, SectorSettings

STRUCTURE_COLUMNS = [f"d{lag}" for lag in range(1, LAGS + 1)]
PAPER_LAGS_M = 30.0 * np.arange(1.0, LAGS + 1)
_MIN_GATE_SPACING_M = 15.0
_MAX_GATE_SPACING_M = 500.0
_MIN_SAMPLES = 12
# The error in log EDR that a whole sweep shares, as validation fields show it: a part that is always there,
# and a part that follows the doubt of the sweep's own fit.
_KNOWN_PULSE_SD = 0.03
_UNKNOWN_PULSE_SD = 0.037
_SHARE_OF_FIT_DOUBT = 0.7


class UnusableGates(AirsideError):
    """A sweep whose gates allow no structure function. The message is the reason."""


@dataclass(frozen=True)
class MeasuredSweep:
    sweep: Rays  # with the gates that were used
    instrument: Instrument
    grid: SectorGrid
    verdict: np.ndarray  # a `Gate` code for each gate
    sectors: pd.DataFrame  # a row for each sector, by azimuth and then range
    outer_scale_m: float
    fitted_pulse_ns: float


def measure_sweep(
    sweep: Rays,
    assumed: InstrumentSettings = InstrumentSettings(),  # noqa: B008 (frozen)
    sectors: SectorSettings = SectorSettings(),  # noqa: B008
) -> MeasuredSweep:
    """Screen the gates of one sweep, lay sectors over it, and fit each. No trained model is needed.

    `sweep` is one from `readers.split_sweeps`. `assumed` is `TurbulenceSettings.instrument`, which stands in where the
    file is silent, and `sectors` is `TurbulenceSettings.sectors`.

    The result's `sectors` has a row for each sector: its `azimuth` (degrees), `range_m`, the structure function `d1` to
    `d10` (m²/s²), `edr_paper_fit` and `edr_corrected_fit` (m^⅔/s), and the features for `TurbulenceModel.estimate`.

        measure_sweep(sweep).sectors["edr_corrected_fit"].median()
    """
    gate_length_m = sweep.gate_length_m or assumed.gate_length_m
    sweep, gate_length_m = independent_gates(sweep, gate_length_m)
    if assumed.min_cnr_db is not None:
        sweep = replace(sweep, min_cnr_db=assumed.min_cnr_db)
    verdict = screen_gates(sweep)
    used = verdict == Gate.USED
    spacing_deg = ray_spacing_deg(sweep.azimuth_deg)
    instrument = Instrument(
        gate_spacing_m=round(float(np.diff(sweep.range_m).mean()), 2),
        gate_length_m=round(gate_length_m, 2),
        first_range_m=float(sweep.range_m[0]),
        reach_m=float(sweep.range_m[used.mean(axis=0) > 0.25].max(initial=sweep.range_m[0])),
        ray_spacing_deg=spacing_deg,
        span_deg=min(float(np.ptp(sweep.azimuth_deg)) + spacing_deg, 360.0),
        elevation_deg=float(np.median(sweep.elevation_deg)),
        pulse_ns=sweep.pulse_ns or assumed.pulse_ns,
        swept_share=(assumed.swept_share or 0.0) if sweep.swept_share is None else sweep.swept_share,
        has_cnr=sweep.cnr_db is not None,
    )
    grid = lay_sectors(sweep.azimuth_deg, sweep.range_m, sectors.width_deg, sectors.length_m)
    velocity = fluctuations(
        np.where(used, sweep.velocity_mps, np.nan),
        sweep.azimuth_deg,
        instrument.gate_spacing_m,
        instrument.elevation_deg,
    )
    powers = band_powers(velocity)
    signal_share = grid.share(used)
    has_signal = (signal_share >= sectors.min_signal_share - 1e-9) & (
        grid.total(np.isfinite(powers[FINE]).astype(float)) >= _MIN_SAMPLES
    )
    if not has_signal.any():
        powers = np.ones((len(FILTERS), *used.shape))  # any will do: every result is blanked below

    response = instrument_response(
        instrument.gate_spacing_m,
        instrument.gate_length_m,
        instrument.pulse_ns,
        assumed.pulse_range_ns,
        instrument.swept_share > 0,
    )
    ray_gap = np.radians(spacing_deg) * np.cos(np.radians(instrument.elevation_deg))
    resolution_m = np.hypot(instrument.gate_length_m, 3.5 * pulse_sigma_m(float(np.median(response.pulses_ns))))

    def rays_an_eddy(range_m: Floats) -> Floats:
        return np.hypot(1, 0.6 * resolution_m / (ray_gap * range_m.clip(1)))

    blend = response.blend(instrument.swept_share * ray_gap * sweep.range_m)
    shared = fit_sweep(powers, _strength(sweep), response, blend, rays_an_eddy(sweep.range_m))
    blend = response.blend(instrument.swept_share * ray_gap * grid.range_m)
    fit = fit_sectors(powers, shared.noise_variance, blend @ shared.spectra, grid)

    lags = grid.lag_gates * np.arange(1.0, LAGS + 1)
    structure = structure_functions(velocity, grid) - 2 * fit.noise_variance[..., None]
    stated_pulse = response.spectra[:, len(response.pulses_ns) // 2]
    # In units of the paper's 30 m lags, so that one classifier serves every instrument.
    as_papers = structure * (PAPER_LAGS_M[0] / (lags[0] * instrument.gate_spacing_m)) ** (2 / 3)
    fine_power = grid.mean(powers[FINE]) + 1e-12
    columns = {
        **dict(zip(STRUCTURE_COLUMNS, np.moveaxis(as_papers, -1, 0), strict=True)),
        "edr_paper_fit": paper_edr(as_papers),
        "edr_corrected_fit": von_karman_edr(structure, blend @ (stated_pulse @ structure_response(lags)), lags),
        **neighbour_features(fit, has_signal, grid.is_full_circle),
        # Turbulence fills a sector evenly, where a jump at a front or an outlier puts its power in a few gates.
        "x_evenness": grid.mean(np.sqrt(powers[FINE])) ** 2 / fine_power,
        "x_core_share": grid.core().mean(powers[FINE]) / fine_power,
        "x_outer_scale": np.log(shared.outer_scale_m / instrument.gate_spacing_m).round(),
        "x_rays_an_eddy": rays_an_eddy(grid.range_m),
        "x_rays": len(sweep.azimuth_deg),
        "x_elevation": abs(instrument.elevation_deg),
        "sweep_sd": np.hypot(
            _SHARE_OF_FIT_DOUBT * shared.log_edr_sd,
            _KNOWN_PULSE_SD if instrument.pulse_ns else _UNKNOWN_PULSE_SD,
        ),
    }
    table = {
        "azimuth": np.repeat(grid.azimuth_deg, len(grid.range_m)),
        "range_m": np.tile(grid.range_m, len(grid.azimuth_deg)),
        "signal_share": signal_share.ravel(),
        **{name: np.where(has_signal, values, np.nan).ravel() for name, values in columns.items()},
    }
    is_fitted = has_signal.any()
    return MeasuredSweep(
        sweep,
        replace(instrument, noise_mps=shared.noise_mps if is_fitted else np.nan),
        grid,
        verdict,
        pd.DataFrame(table),
        shared.outer_scale_m if is_fitted else np.nan,
        shared.pulse_ns if is_fitted else np.nan,
    )


def paper_edr(structure: Floats) -> Floats:
    """The paper's fit to structure functions at its own lags, which is also its label."""
    return kolmogorov_edr(structure, PAPER_LAGS_M)


def independent_gates(sweep: Rays, gate_length_m: float | None) -> tuple[Rays, float]:
    """Evenly spaced gates that do not overlap, and their length. Overlapping gates share their noise."""
    steps = np.diff(sweep.range_m)
    spacing_m = float(np.median(steps))
    if not 1 <= spacing_m <= _MAX_GATE_SPACING_M:
        raise UnusableGates(f"gates {spacing_m:g} apart (range must be in metres, 1 to {_MAX_GATE_SPACING_M:g} a gate)")
    counts = np.round(steps / spacing_m)
    if (counts < 1).any() or (np.abs(steps / spacing_m - counts) > 0.1).any() or counts.sum() > 10 * len(steps):
        raise UnusableGates("unevenly spaced gates")
    slots = np.concatenate([[0], np.cumsum(counts)]).astype(int)

    def on_slots(values: Floats) -> Floats:
        full = np.full((len(values), slots[-1] + 1), np.nan)
        full[:, slots] = values
        return full

    sweep = replace(
        sweep,
        range_m=np.linspace(sweep.range_m[0], sweep.range_m[-1], slots[-1] + 1),
        velocity_mps=on_slots(sweep.velocity_mps),
        cnr_db=None if sweep.cnr_db is None else on_slots(sweep.cnr_db),
    )
    gate_length_m = gate_length_m or float(np.diff(sweep.range_m).mean())
    every = max(1, round(gate_length_m / spacing_m), int(np.ceil(_MIN_GATE_SPACING_M / spacing_m - 0.05)))
    sweep = sweep.take_gates(np.s_[::every])
    if len(sweep.range_m) < MIN_GATES:
        raise UnusableGates(f"fewer than {MIN_GATES} gates that do not overlap")
    return sweep, gate_length_m


def _strength(sweep: Rays) -> Floats:
    """Something that rises with the signal: CNR, or failing that nearness."""
    if sweep.cnr_db is None:
        return np.broadcast_to(-sweep.range_m, sweep.velocity_mps.shape)
    return uniform_filter1d(np.nan_to_num(sweep.cnr_db, nan=sweep.min_cnr_db).clip(-100, 100), 3, axis=1)
