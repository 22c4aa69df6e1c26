"""An instrument's pulse and noise, fitted once for all its sweeps; and EDR where the signal ends."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from airside.readers import read_rays, split_sweeps
from airside.readers.site import Site
from airside.turbulence import TurbulenceModel, TurbulenceSettings, measure_sweep
from airside.turbulence.measuring.bands import band_powers
from airside.turbulence.measuring.features import with_features
from airside.turbulence.measuring.mean_wind import fluctuations, share_left
from airside.turbulence.measuring.neighbours import to_edr
from airside.turbulence.scans.rows import scan_row
from airside.turbulence.scans.stream import Scan
from airside.turbulence.scans.survey import survey_scans
from airside.turbulence.simulator.airport import gate_table
from airside.turbulence.simulator.lidar import Faults
from airside.turbulence.simulator.scene import Scene, Wind
from tests.support import ROOT, real, sweep_of

SETTINGS = TurbulenceSettings()


def sweeps_of(count, pulse_ns, stated_ns=None, first_seed=0, **instrument):
    return [
        replace(sweep_of(Scene(0.3), seed, pulse_ns=pulse_ns, reach_m=3000, **instrument), pulse_ns=stated_ns)
        for seed in range(first_seed, first_seed + count)
    ]


def survey_of(**files):
    rows = [
        scan_row(Scan("", source, "ppi", sweep), measure_sweep(sweep)) | {"scan_id": f"{source}#{number}"}
        for source, sweeps in files.items()
        for number, sweep in enumerate(sweeps)
    ]
    return survey_scans(pd.DataFrame(rows), Site(), SETTINGS.instrument)


def first_estimates(sweeps):
    """Each sweep's sectors with signal, with EDR before any trained correction."""
    (calibration,) = survey_of(file=sweeps).calibrations()
    for measured in map(measure_sweep, sweeps):
        constants = calibration.weights(measured.candidates.response)
        sectors = with_features(measured.observed, measured.instrument, measured.candidates, constants)
        yield sectors.assign(edr=to_edr(sectors["pooled"], sectors["noise_level"])).dropna(subset="edr")


def real_sweeps(folder, name):
    (path,) = real(f"lidar/{folder}").glob(name)
    return split_sweeps(*read_rays(path))[0]


def test_each_instrument_of_one_input_gets_its_own_constants():
    survey = survey_of(
        short=sweeps_of(3, 150),
        long=sweeps_of(3, 400, first_seed=3),
        fine=sweeps_of(3, 250, gate_spacing_m=20, gate_length_m=20, first_seed=6),
    )

    of_scan = survey.of_each_scan(survey.calibrations())

    assert len(survey.lidars) == 3
    assert [of_scan[f"{name}#2"].pulse_ns for name in ("short", "long", "fine")] == pytest.approx(
        [150, 400, 250], rel=0.2
    )


@pytest.mark.parametrize("correlation", [0, 0.3])
def test_correlated_noise_is_found_in_calm_air_and_not_read_as_turbulence(correlation):
    sweeps = [sweep_of(Scene(0.05), seed, Faults(noise_correlation=correlation), reach_m=4000) for seed in range(3)]

    (calibration,) = survey_of(file=sweeps).calibrations()

    assert calibration.noise_correlation == pytest.approx(correlation, abs=0.1)
    assert pd.concat(first_estimates(sweeps))["edr"].median() == pytest.approx(0.05, rel=0.12)


@pytest.mark.parametrize("stated_ns", [130, 200, 240])
def test_a_stated_pulse_is_checked_against_the_scans(stated_ns):
    (calibration,) = survey_of(file=sweeps_of(6, 200, stated_ns)).calibrations()

    assert calibration.pulse_ns == pytest.approx(200, rel=0.15)
    assert (calibration.notice() is None) == (stated_ns == 200)


def test_saved_constants_serve_the_same_instrument_and_no_other():
    saved = survey_of(file=sweeps_of(5, 300)).calibrations()

    (same,), (changed,), (other_gates,) = (
        survey_of(file=sweeps).calibrations(saved)
        for sweeps in (
            sweeps_of(1, 300, first_seed=9),
            sweeps_of(2, 150, first_seed=9),
            sweeps_of(1, 300, gate_spacing_m=20, gate_length_m=20),
        )
    )

    assert (same.is_saved, same.pulse_ns, same.notice()) == (True, saved[0].pulse_ns, None)
    assert changed.pulse_ns == pytest.approx(150, rel=0.2)
    assert "do not match the instrument in the saved model" in changed.notice()
    assert (other_gates.is_saved, other_gates.notice()) == (False, None)


def test_a_model_of_format_3_answers_with_the_pulse_that_it_holds():
    stored = TurbulenceModel.load(ROOT / "tests" / "stored" / "turbulence_3")
    (held,) = stored.calibrations
    longer = replace(held, mixture=tuple((share, 1.1 * pulse, sd) for share, pulse, sd in held.mixture), dispersion=50)
    scan = gate_table(sweep_of(Scene(0.7)))

    edr, with_longer = (
        model.predict(scan, settings=SETTINGS)["edr"].median()
        for model in (stored, replace(stored, calibrations=(longer,)))
    )

    assert held.pulse_ns == pytest.approx(200, rel=0.1)
    assert edr == pytest.approx(0.7, rel=0.1)
    assert 1.01 < with_longer / edr < 1.1  # a longer pulse hides more


def test_the_mean_wind_of_a_narrow_sweep_takes_the_expected_share_of_large_eddies():
    narrow = {"span_deg": 60, "ray_spacing_deg": 3, "elevation_deg": 15, "reach_m": 1900, "noise_mps": 0.01}
    sweeps = [sweep_of(Scene(0.3, 400, wind=Wind(0)), seed, **narrow) for seed in range(12)]
    middle = np.s_[:, 15:40]

    before = sum(band_powers(sweep.velocity_mps).mean(axis=1)[middle] for sweep in sweeps)
    after = sum(
        band_powers(fluctuations(each.velocity_mps, each.azimuth_deg, 30, 15)).mean(axis=1)[middle] for each in sweeps
    )

    left = after.sum(axis=1) / before.sum(axis=1)
    expected = share_left(np.full(25, 20), sweeps[0].range_m[15:40], measure_sweep(sweeps[0]).instrument)
    assert left[-1] < 0.85
    assert left / left[1] == pytest.approx(expected.mean(axis=1), abs=0.07)


def test_rays_that_lose_their_signal_put_no_jump_into_the_others():
    azimuth_deg = np.arange(0, 360, 5.0)
    velocity = np.tile(3 * np.cos(np.radians(3 * azimuth_deg))[:, None], 40)  # not a uniform wind
    velocity[20:, 25:] = np.nan

    assert np.nanmax(np.abs(np.diff(fluctuations(velocity, azimuth_deg, 100, 20)))) < 1e-3


def test_kassels_sweeps_agree_and_their_worst_sector_is_seldom_the_last():
    whole = list(first_estimates(real_sweeps("kassel_windscanner", "20161213*")))[1:-1]

    medians = np.array([sectors["edr"].median() for sectors in whole])
    worst = [sectors.loc[sectors["edr"].idxmax()] for sectors in whole]
    is_last = [
        each["range_m"] == sectors.loc[sectors["azimuth"] == each["azimuth"], "range_m"].max()
        for each, sectors in zip(worst, whole, strict=True)
    ]
    assert medians.std() / medians.mean() < 0.06  # with a pulse for each sweep, 0.08
    assert sum(is_last) <= 1  # 13% of sectors are outermost


def test_a_low_sweep_agrees_with_a_steep_one_at_the_same_heights():
    low, steep = first_estimates(
        [*real_sweeps("lidarwind_windcube", "*274*"), *real_sweeps("lidarwind_windcube", "*275*")]
    )
    by_low, by_steep = (sectors.groupby("range_m")["edr"].median() for sectors in (low, steep))
    by_low = by_low.loc[2700:6200]  # heights that both see

    same_height_m = by_low.index * np.sin(np.radians(5)) / np.sin(np.radians(20))

    assert (by_low / np.interp(same_height_m, by_steep.index, by_steep)).between(1 / 1.5, 1.5).all()
