"""EDR from simulated stares and RHIs, beside doppy's method on the same vertical stares.

doppy is given the true wind and our screened gates, and is scored with its default window and with shorter ones.
"""

import time
from collections.abc import Iterator
from typing import Any, get_args

import numpy as np
import pandas as pd

from airside.readers.scans.rays import Rays
from airside.readers.site import Site
from airside.storage import Chunk, ChunkedTable
from airside.turbulence import TurbulenceSettings
from airside.turbulence.profiles.estimates import pulse_weights
from airside.turbulence.profiles.gates import usable_gates
from airside.turbulence.profiles.table import estimate_profiles
from airside.turbulence.scans.measuring import measure_scans
from airside.turbulence.scans.stream import ScanStream
from airside.turbulence.simulator.beams import Air, Pattern, random_case

TEST_SEEDS = range(1000, 1090)  # the method was developed on seeds below 100
DOPPY_WINDOWS_S = (600, 120, 60, 30)
SETTINGS = TurbulenceSettings()


def profiles_of(rays: Rays) -> pd.DataFrame:
    """The table `profiles`, for rays that hold no PPI."""
    stream = ScanStream(Site(), SETTINGS.profiles.stare_window_s)
    layers = measure_scans(stream.add([("", rays)]) + stream.unfinished()[0], SETTINGS)["layers"]
    pulses = pulse_weights(ChunkedTable.of(layers), SETTINGS.instrument.pulse_range_ns)
    return estimate_profiles((Chunk(layers), None, pulses), SETTINGS.thresholds)["profiles"]


def doppy_edr(stare: Rays, air: Air, height_m: pd.Series, window_s: float) -> np.ndarray:
    """The mean of its dissipation rates over the stare, as EDR at these heights."""
    from doppy.product.turbulence import HorizontalWind, Options, Turbulence, VerticalWind

    times = stare.time.astype("datetime64[us]")
    speed = np.full((2, len(stare.range_m)), air.wind_mps)
    found = Turbulence.from_winds(
        VerticalWind(times, stare.range_m, np.nan_to_num(stare.velocity_mps), np.isnan(stare.velocity_mps)),
        HorizontalWind(times[[0, -1]], stare.range_m, speed),
        Options(ray_accumulation_time=(times[1] - times[0]) / np.timedelta64(1, "s"), period=window_s),
    )
    rates = np.ma.masked_invalid(np.where(found.mask, np.nan, found.turbulent_kinetic_energy_dissipation_rate))
    by_gate = rates.mean(axis=0).filled(np.nan)
    return np.cbrt(np.interp(height_m, stare.range_m, by_gate))


def trials(pattern: Pattern, seeds: range) -> Iterator[pd.DataFrame]:
    """The layers of each case, with the truth and with doppy's answers."""
    for seed in seeds:
        rays, air = random_case(pattern, seed)
        start = time.process_time()
        layers = profiles_of(rays)
        layers = layers.assign(seed=seed, true_edr=air.edr_at(layers["height_m"].to_numpy()), gate_m=rays.gate_length_m)
        layers["ours_s"] = (time.process_time() - start) / len(layers)
        if pattern == "vertical":
            stare = usable_gates("stare", rays, SETTINGS.instrument)
            for window_s in DOPPY_WINDOWS_S:
                start = time.process_time()
                layers[f"doppy_{window_s}"] = doppy_edr(stare, air, layers["height_m"], window_s)
            layers["peer_s"] = (time.process_time() - start) / len(layers)
        yield layers


def score(layers: pd.DataFrame) -> dict[str, float]:
    """Every method is scored on the layers that we answered."""
    answered = layers.dropna(subset="edr")
    errors = answered.filter(regex="^(edr|doppy_.*)$").div(answered["true_edr"], axis=0) - 1
    return {
        "answered": len(answered) / len(layers),
        "answered_above_nil": layers.query("true_edr > 0.1")["edr"].notna().mean(),
        "median_error": errors["edr"].abs().median(),
        "bias": errors["edr"].median(),
        "coverage": answered.eval("edr_low <= true_edr <= edr_high").mean(),
        "relative_width": answered.eval("(edr_high - edr_low) / edr").median(),
        **{f"{name}_error": errors[name].abs().median() for name in errors if name != "edr"},
    }


def run() -> dict[str, Any]:
    found = {pattern: pd.concat(trials(pattern, TEST_SEEDS)) for pattern in get_args(Pattern)}
    cases = [
        {"pattern": pattern, "gates_m": gate_m, **score(its)}
        for pattern, layers in found.items()
        for gate_m, its in [("all", layers), *layers.groupby("gate_m")]
    ]
    peer_s, ours_s = found["vertical"][["peer_s", "ours_s"]].sum()
    return {"simulated": True, "cases": cases, "ours_s": ours_s, "peer_s": peer_s, "ratio": peer_s / ours_s}
