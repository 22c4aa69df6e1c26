"""From one sweep to its table of sectors: structure functions, the classic fits, and the pooled model's features."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from airside.arrays import Floats, ratio
from airside.errors import AirsideError
from airside.readers.scans.rays import Rays
from airside.readers.scans.sweeps import MIN_GATES
from airside.turbulence.instrument import Instrument, pulse_sigma_m
from airside.turbulence.measuring.bands import FILTERS, FINE, band_powers
from airside.turbulence.measuring.features import OBSERVED_COLUMNS, with_features
from airside.turbulence.measuring.mean_wind import fluctuations, share_left
from airside.turbulence.measuring.response import Response, instrument_response
from airside.turbulence.measuring.screening import Gate, screen_gates
from airside.turbulence.measuring.sectors import LAGS, SectorGrid, lay_sectors, ray_spacing_deg
from airside.turbulence.measuring.signal_groups import group_gates, signal_weakness
from airside.turbulence.measuring.spectrum import structure_response
from airside.turbulence.measuring.stretching import measure_stretching
from airside.turbulence.measuring.structure import kolmogorov_edr, structure_functions, von_karman_edr
from airside.turbulence.measuring.sweep_fit import Candidates, try_candidates
from airside.turbulence.settings import InstrumentSettings, SectorSettings

STRUCTURE_COLUMNS = [f"d{lag}" for lag in range(1, LAGS + 1)]
PAPER_LAGS_M = 30.0 * np.arange(1.0, LAGS + 1)
_MIN_GATE_SPACING_M = 15.0
_MAX_GATE_SPACING_M = 500.0
_MIN_SAMPLES = 12


class UnusableGates(AirsideError):
    """A sweep whose gates allow no structure function. The message is the reason."""


@dataclass(frozen=True)
class MeasuredSweep:
    sweep: Rays  # with the gates that were used
    instrument: Instrument
    grid: SectorGrid
    verdict: np.ndarray  # a `Gate` code for each gate
    observed: dict[str, Floats]  # a value for each sector, by azimuth and then range
    candidates: Candidates
    outer_scale_m: float
    fitted_pulse_ns: float  # from this sweep alone

    @cached_property
    def sectors(self) -> pd.DataFrame:
        """With the model's features, for the pulse and the noise that this sweep alone suggests."""
        return with_features(self.observed, self.instrument, self.candidates)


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
    powers = band_powers(velocity) / share_left(used.sum(axis=0), sweep.range_m, instrument)[:, None]
    signal_share = grid.share(used)
    has_signal = (signal_share >= sectors.min_signal_share - 1e-9) & (
        grid.total(np.isfinite(powers[FINE]).astype(float)) >= _MIN_SAMPLES
    )
    if not has_signal.any():
        powers = np.ones((len(FILTERS), *used.shape))  # any will do: every result is blanked below

    response = instrument_response(instrument, assumed.pulse_range_ns)
    resolution_m = np.hypot(instrument.gate_length_m, 3.5 * pulse_sigma_m(response.nominal_pulse_ns))

    def rays_an_eddy(range_m: Floats) -> Floats:
        return np.hypot(1, 0.6 * resolution_m / instrument.ray_gap_m(range_m.clip(1)))

    weakness = signal_weakness(sweep, instrument.reach_m)
    blend = response.blend(instrument.swept_m(sweep.range_m))
    stretching = measure_stretching(velocity, sweep.azimuth_deg, sweep.range_m)
    candidates = try_candidates(group_gates(powers, weakness, blend, rays_an_eddy(sweep.range_m), stretching), response)
    alone = candidates.fit()

    counted = np.isfinite(powers)
    samples = grid.total(counted.astype(float))
    mean_powers, mean_weakness = (
        ratio(grid.total(np.where(counted, each, 0.0)), samples - 1e-9) for each in (powers, weakness)
    )
    structure = structure_functions(velocity, grid) - 2 * alone.noise_variance(mean_weakness[FINE])[..., None]
    fine_power = mean_powers[FINE] + 1e-12
    columns = {
        **_classic_fits(structure, grid, instrument, response),
        **dict(zip(OBSERVED_COLUMNS, [*mean_powers, *samples, *mean_weakness], strict=True)),
        # Turbulence fills a sector evenly, where a jump at a front or an outlier puts its power in a few gates.
        "x_evenness": grid.mean(np.sqrt(powers[FINE])) ** 2 / fine_power,
        "x_core_share": grid.core().mean(powers[FINE]) / fine_power,
        "x_rays_an_eddy": rays_an_eddy(grid.range_m),
        "x_rays": len(sweep.azimuth_deg),
        "x_elevation": abs(instrument.elevation_deg),
    }
    table = {
        "azimuth": np.repeat(grid.azimuth_deg, len(grid.range_m)),
        "range_m": np.tile(grid.range_m, len(grid.azimuth_deg)),
        "signal_share": signal_share.ravel(),
        **{name: np.where(has_signal, values, np.nan).ravel() for name, values in columns.items()},
    }
    is_fitted = has_signal.any()
    noise_mps = alone.noise_mps(float(np.median(weakness[counted[FINE]])))
    return MeasuredSweep(
        sweep,
        replace(instrument, noise_mps=noise_mps if is_fitted else np.nan),
        grid,
        verdict,
        table,
        candidates,
        alone.outer_scale_m if is_fitted else np.nan,
        alone.pulse_ns if is_fitted else np.nan,
    )


def _classic_fits(structure: Floats, grid: SectorGrid, instrument: Instrument, response: Response) -> dict[str, Floats]:
    lags = grid.lag_gates * np.arange(1.0, LAGS + 1)
    expected = response.blend(instrument.swept_m(grid.range_m)) @ (response.nominal_spectra @ structure_response(lags))
    # In units of the paper's 30 m lags, so that one classifier serves every instrument.
    as_papers = structure * (PAPER_LAGS_M[0] / (lags[0] * instrument.gate_spacing_m)) ** (2 / 3)
    return {
        **dict(zip(STRUCTURE_COLUMNS, np.moveaxis(as_papers, -1, 0), strict=True)),
        "edr_paper_fit": paper_edr(as_papers),
        "edr_corrected_fit": von_karman_edr(structure, expected, lags),
    }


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
