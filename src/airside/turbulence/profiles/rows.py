"""One scan as a row for each height."""

from typing import Any

import numpy as np

from airside.readers.scans.patterns import VERTICAL_DEG, ScanKind
from airside.readers.scans.rays import Rays
from airside.turbulence.profiles.estimates import EVIDENCE, LOG_EDRS, pulse_grid
from airside.turbulence.profiles.fit import fit_layers, has_samples
from airside.turbulence.profiles.layers import rhi_layers, stare_layers
from airside.turbulence.profiles.response import ray_response
from airside.turbulence.profiles.wind import fit_wind
from airside.turbulence.settings import InstrumentSettings, ProfileSettings

WEAK = "too few gates with signal"
NOISY = "turbulence cannot be told from noise"
NARROW = "too narrow a sector for wind"
UNEVEN = "the wind is far from uniform"

_MEASURED = [
    *["height_m", "edr", "edr_low", "edr_high", "wind_speed_mps", "wind_direction_deg", "wind_error_mps"],
    *["signal_share", "pulse_ns", "stated_pulse_ns", "range_m"],
]
_LEAST_SIGNAL_SHARE = {"stare": 0.5, "rhi": 0.0}  # an RHI's layer runs on far past the signal
_LEAST_SHARE_FOR_A_SECTOR = 0.1
# Nearer than this the pulse is still leaving.
_NEAREST_M = 80.0
# The wind carries eddies across even a beam that stops for each ray.
_LEAST_SWEPT_SHARE = 0.3


def profile_columns(
    kind: ScanKind, scan: Rays, assumed: InstrumentSettings, settings: ProfileSettings
) -> dict[str, Any]:
    """`scan` is from `usable_gates`. Rows stop where the signal does. `profile_tables` fills in the EDR."""
    columns = _wind(scan) if kind in ("ppi", "dbs") else _fits(kind, scan, assumed, settings)
    has_sectors = (columns["signal_share"] >= _LEAST_SHARE_FOR_A_SECTOR) & (kind == "ppi")
    seen = np.flatnonzero((columns["note"] != WEAK) | has_sectors)
    kept = np.arange(seen[0], seen[-1] + 1) if len(seen) else np.zeros(1, int)
    columns = dict.fromkeys(_MEASURED, np.nan) | {name: values[kept] for name, values in columns.items()}
    elevation_deg = float(np.median(scan.elevation_deg))
    has_bearing = kind == "rhi" or (kind == "stare" and elevation_deg < VERTICAL_DEG)
    latitude, longitude, altitude_m = np.array([scan.latitude, scan.longitude, scan.altitude_m], float)
    return {
        "timestamp": scan.time.min(),
        "scan_kind": kind,
        **columns,
        "duration_s": np.ptp((scan.time - scan.time[0]) / np.timedelta64(1, "s")),
        "azimuth": float(scan.azimuth_deg[0]) if has_bearing else np.nan,
        "elevation": np.nan if kind == "rhi" else elevation_deg,
        "altitude_m": columns["height_m"] + altitude_m,
        "latitude": latitude,
        "longitude": longitude,
    }


def _wind(scan: Rays) -> dict[str, Any]:
    wind = fit_wind(scan)
    reasons = [~wind.has_signal, ~wind.is_seen_around, np.isnan(wind.east_mps)]
    return {
        "height_m": wind.height_m,
        "range_m": scan.range_m,
        "wind_speed_mps": np.hypot(wind.east_mps, wind.north_mps),
        "wind_direction_deg": np.degrees(np.arctan2(-wind.east_mps, -wind.north_mps)) % 360,
        "wind_error_mps": wind.error_mps,
        "signal_share": np.isfinite(scan.velocity_mps).mean(axis=0),
        "note": np.select(reasons, [WEAK, NARROW, UNEVEN], np.array(None)),
    }


def _fits(kind: ScanKind, scan: Rays, assumed: InstrumentSettings, settings: ProfileSettings) -> dict[str, Any]:
    scan = scan.take_gates(np.flatnonzero(scan.range_m >= min(_NEAREST_M, scan.range_m[-2])))
    layers = (stare_layers if kind == "stare" else rhi_layers)(scan, settings.layer_m)
    swept_share = (assumed.swept_share or 0.0) if scan.swept_share is None else scan.swept_share
    swept_share = round(max(swept_share, _LEAST_SWEPT_SHARE) if kind == "rhi" else swept_share, 1)
    pulses_ns, log_prior = pulse_grid(scan.pulse_ns, assumed.pulse_range_ns)
    chosen = has_samples(layers) & (layers.signal_share >= _LEAST_SIGNAL_SHARE[kind])
    columns = {"height_m": layers.height_m, "range_m": layers.range_m, "signal_share": layers.signal_share}
    columns["note"] = np.where(chosen, NOISY, WEAK)  # until an estimate replaces it
    chosen &= ~layers.is_like_noise
    if not chosen.any():
        return columns
    spacing_m = round(float(scan.range_m[1] - scan.range_m[0]), 2)
    gate_length_m = scan.gate_length_m or spacing_m
    response = ray_response(spacing_m, gate_length_m, tuple(pulses_ns), swept_share)
    fits, evidence = fit_layers(layers, chosen, response, log_prior)
    names = ["stated_pulse_ns", "gate_m", "freedom", "model_variance", *LOG_EDRS, *EVIDENCE]
    fitted, shared = np.full((len(chosen), len(names)), np.nan), [scan.pulse_ns or np.nan, gate_length_m]
    for index, fit in zip(np.flatnonzero(chosen), fits, strict=True):
        if fit.is_above_noise:
            fitted[index] = [*shared, fit.freedom, fit.model_variance, *fit.log_edrs, *evidence]
    place = "" if scan.latitude is None else f"{scan.latitude:.2f} {scan.longitude:.2f}"
    instrument = f"{spacing_m:.0f} {gate_length_m:.0f} {scan.range_m[0]:.0f} {scan.pulse_ns} {place}"
    return columns | {"instrument": np.full(len(chosen), instrument, object), **dict(zip(names, fitted.T, strict=True))}
