"""From what was observed in a sweep's sectors to the features that the model takes.

The two are apart because the step between them needs the instrument's pulse, which all its sweeps decide.
"""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from airside.arrays import Floats
from airside.turbulence.instrument import Instrument
from airside.turbulence.measuring.bands import FILTERS
from airside.turbulence.measuring.neighbours import neighbour_features
from airside.turbulence.measuring.sector_fit import fit_sectors
from airside.turbulence.measuring.sweep_fit import Candidates

# Each sector's mean power in each band, how many gates gave it, and how weak their signal was.
BAND_COLUMNS = {name: [f"{name}_{band}" for band in range(len(FILTERS))] for name in ("power", "samples", "weakness")}
OBSERVED_COLUMNS = [column for columns in BAND_COLUMNS.values() for column in columns]
# The error in log EDR that a whole sweep shares, as validation fields show it: a part that is always there,
# a part that follows the doubt of the sweep's own fit, and a part for sheared air, which differs with the bearing.
_KNOWN_PULSE_SD = 0.025
_UNKNOWN_PULSE_SD = 0.037
_SHARE_OF_FIT_DOUBT = 0.45
_SHEARED_SD = 0.04
_CHANCE_SIGMAS = 1.5


def with_features(
    observed: Mapping[str, Floats], instrument: Instrument, candidates: Candidates, constants: Floats | None = None
) -> pd.DataFrame:
    """One sweep's sectors, with features in place of their bands. `constants` is as for `Candidates.fit`."""
    features = sweep_features(observed["range_m"], bands_of(observed), instrument, candidates, constants)
    return pd.DataFrame({name: values for name, values in observed.items() if name not in OBSERVED_COLUMNS} | features)


def bands_of(observed: Mapping[str, Floats] | pd.DataFrame) -> Floats:
    """As (power, samples or weakness; sector; band)."""
    return np.array([np.column_stack([observed[name] for name in names]) for names in BAND_COLUMNS.values()], float)


def sweep_features(
    range_m: Floats, bands: Floats, instrument: Instrument, candidates: Candidates, constants: Floats | None
) -> dict[str, Floats]:
    """The same features as arrays, from the range and the bands of each sector."""
    ranges = len(np.unique(range_m))
    powers, samples, weakness = bands.reshape(len(bands), -1, ranges, len(FILTERS))
    has_signal = np.asarray(np.isfinite(samples).all(axis=-1))
    alone = candidates.fit()
    shared = alone if constants is None else candidates.fit(constants)
    blend = candidates.response.blend(instrument.swept_m(range_m[:ranges]))
    fit = fit_sectors(
        np.nan_to_num(powers),
        np.nan_to_num(samples),
        np.nan_to_num(shared.noise_variance(weakness)),
        blend @ shared.spectra,
        shared.noise_spectrum,
    )
    # A sweep that disagrees with its instrument's constants by more than chance is in air that the model fits ill.
    disagreement_sq = max((shared.log_edr - alone.log_edr) ** 2 - (_CHANCE_SIGMAS * alone.log_edr_sd) ** 2, 0.0)
    always_sd = _KNOWN_PULSE_SD if instrument.pulse_ns else _UNKNOWN_PULSE_SD
    doubt_sq = (_SHARE_OF_FIT_DOUBT * shared.log_edr_sd) ** 2 + _SHEARED_SD**2 * shared.sheared
    features = neighbour_features(fit, has_signal, instrument.is_full_circle) | {
        "x_outer_scale": np.log(shared.outer_scale_m / instrument.gate_spacing_m).round(),
        "sweep_sd": np.sqrt(always_sd**2 + doubt_sq + disagreement_sq),
    }
    return {name: np.where(has_signal, values, np.nan).ravel() for name, values in features.items()}
