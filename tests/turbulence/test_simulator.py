"""The simulator and the spectra against theory, published figures and hipersim."""

import numpy as np
import pytest
from scipy.signal import welch

from airside.turbulence.instrument import Instrument
from airside.turbulence.measuring.spectrum import gate_spectrum, point_structure_function, structure_response
from airside.turbulence.measuring.sweep import paper_edr
from airside.turbulence.simulator.eddies import along_beams, von_karman_tiles
from airside.turbulence.simulator.fields import plan_fields
from airside.turbulence.simulator.lidar import Faults
from airside.turbulence.simulator.scene import Scene, Wind, random_scene
from benchmarks._hipersim import planes
from tests.support import sweep_of

ANGLES = np.linspace(0, 2 * np.pi, 40, endpoint=False)[:, None]
LAGS = np.arange(1, 11)


def structure(velocity, lags):
    return np.array([np.mean((velocity[..., lag:] - velocity[..., :-lag]) ** 2) for lag in lags])


def octaves(velocity, step_m):
    """Mean two-sided spectrum in bands of rad/m, and the wavenumbers of each band."""
    frequency, power = welch(velocity, 1 / step_m, nperseg=256, detrend="linear")
    wavenumber, power = 2 * np.pi * frequency, power.reshape(-1, len(frequency)).mean(axis=0) / (4 * np.pi)
    bands = [(wavenumber >= low) & (wavenumber < 2 * low) for low in (0.025, 0.05, 0.1)]
    return np.array([power[band].mean() for band in bands]), [wavenumber[band] for band in bands]


def our_lines(outer_scale_m):
    rng = np.random.default_rng(1)
    return np.stack(
        [along_beams(von_karman_tiles(outer_scale_m, rng), ANGLES, np.arange(0, 3000, 3.0)) for _ in range(8)]
    )


def test_small_lags_follow_kolmogorovs_two_thirds_law():
    lag_m = np.array([0.1, 1.0])

    assert point_structure_function(lag_m, 1000) == pytest.approx(2 * lag_m ** (2 / 3), rel=1e-3)


@pytest.mark.parametrize("outer_scale_m", [50, 200, 1000])
def test_line_spectrum_is_von_karmans(outer_scale_m):
    measured, wavenumbers = octaves(our_lines(outer_scale_m), 3)

    theory = [np.mean(9 / 55 * 1.52 * (outer_scale_m**-2 + k**2) ** (-5 / 6)) for k in wavenumbers]
    assert measured == pytest.approx(theory, rel=0.06)


def test_line_spectrum_is_hipersims():
    pytest.importorskip("hipersim", reason="needs the group `bench`")
    boxes = np.stack([tile.velocity.real.T for tile in planes(50.0, cells=256, layers=64)])

    assert octaves(our_lines(50), 3)[0] == pytest.approx(octaves(boxes, 3)[0], rel=0.1)


@pytest.mark.parametrize(("outer_scale_m", "share"), [(1e6, 0.90), (200, 0.76), (50, 0.49)])
def test_averaging_makes_the_plain_fit_read_low(outer_scale_m, share):
    averaged = gate_spectrum(30, 30, outer_scale_m, np.array([200.0]))[0, 0] @ structure_response(LAGS)

    assert paper_edr(averaged) == pytest.approx(share, abs=0.006)


def test_gate_spectrum_agrees_with_averaging_the_closed_form():
    offset_m = np.arange(-150, 150.5, 0.5)
    pulse, gate = np.exp(-4 * np.log(2) * (offset_m / 29.98) ** 2), np.clip(30.5 - np.abs(offset_m) * 2, 0, 1)
    weight = np.convolve(pulse, gate, "same")
    both = np.convolve(weight, weight, "same") / weight.sum() ** 2
    averaged = [both @ point_structure_function(np.abs(offset_m + lag_m) + 1e-9, 150) for lag_m in (0, 30, 150)]

    expected = gate_spectrum(30, 30, 150, np.array([200.0]))[0, 0] @ structure_response(np.array([1, 5]))

    assert expected == pytest.approx(np.array(averaged[1:]) - averaged[0], rel=0.01)


@pytest.mark.parametrize(("gate_m", "pulse_ns", "swept_share"), [(30, 200, 0), (100, 400, 0), (50, 200, 1)])
def test_simulated_gates_have_the_expected_structure_function(gate_m, pulse_ns, swept_share):
    instrument = {
        "gate_spacing_m": gate_m,
        "gate_length_m": gate_m,
        "pulse_ns": pulse_ns,
        "swept_share": swept_share,
    }
    sweeps = [
        sweep_of(Scene(0.5, 150, wind=Wind(0)), seed, noise_mps=0, ray_spacing_deg=3, **instrument) for seed in range(6)
    ]
    near = sweeps[0].range_m < 3500  # short of the outliers that weak signal brings
    swept_m = tuple(swept_share * np.radians(3) * sweeps[0].range_m[near])

    expected = gate_spectrum(gate_m, gate_m, 150, np.array([pulse_ns]), swept_m)[0].mean(axis=0)

    measured = structure(np.stack([sweep.velocity_mps[:, near] for sweep in sweeps]), [1, 3])
    assert measured == pytest.approx(0.5**2 * expected @ structure_response(np.array([1, 3])), rel=0.05)


def test_noise_grows_with_range():
    velocity = sweep_of(Scene(0, wind=Wind(0))).velocity_mps

    assert np.median(np.abs(velocity[:, -30:])) > 2 * np.median(np.abs(velocity[:, :30]))


@pytest.mark.parametrize("kind", ["uniform", "patchy"])
def test_scenes_have_the_papers_mix_of_classes(kind):
    rng, azimuth, range_m = (
        np.random.default_rng(0),
        np.arange(0, 360, 15.0)[:, None],
        np.arange(0, 5400, 150.0),
    )
    edr = [random_scene(kind, q, 200, 360, 6000, rng).edr_at(azimuth, range_m) for q in np.arange(0.001, 1, 0.002)]

    shares = np.histogram(edr, [0, 0.3, 0.5, np.inf])[0] / np.size(edr)

    assert shares == pytest.approx([0.72, 0.19, 0.09], abs=0.025)


def test_no_two_fields_share_a_seed():
    fields = [
        field for split in ("train", "validation", "test") for field in plan_fields(Instrument(), split, 50, (0,))
    ]

    assert len({np.random.default_rng(field.seed).random() for field in fields}) == 150


def test_sheared_turbulence_has_the_variances_that_iec_61400_gives():
    rng, isotropic_variance = np.random.default_rng(0), point_structure_function(np.array(1e6), 30) / 2
    covariances = []
    for _ in range(8):
        turned = [tile.velocity.ravel() * np.exp(1j * tile.turned_rad) for tile in von_karman_tiles(30, rng, gamma=3.9)]
        covariances.append(sum(np.cov(each.real, each.imag) for each in turned))

    across_wind, along_wind = np.linalg.eigvalsh(covariances).mean(axis=0) / isotropic_variance

    # The standard's isotropic σ is 0.55 of that along the wind, and that across the wind is 0.7 of it.
    assert (along_wind**-0.5, (across_wind / along_wind) ** 0.5) == pytest.approx((0.55, 0.7), abs=0.04)


def test_neighbouring_gates_noise_correlates_as_asked():
    velocity = sweep_of(Scene(0, wind=Wind(0)), faults=Faults(noise_correlation=0.3)).velocity_mps[:, :100]

    assert np.corrcoef(velocity[:, 1:].ravel(), velocity[:, :-1].ravel())[0, 1] == pytest.approx(0.3, abs=0.03)
