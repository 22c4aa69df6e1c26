import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from airside.turbulence.classes import classify
from airside.turbulence.measuring.mean_wind import fluctuations
from airside.turbulence.measuring.sectors import lay_sectors
from airside.turbulence.measuring.structure import kolmogorov_edr, mean_squared_differences, structure_functions
from airside.turbulence.settings import PaperThresholds, Thresholds
from benchmarks.structure_function import plain_loop
from tests.support import real

CIRCLE, GATES = np.arange(0, 360, 5.0), 45 + 30.0 * np.arange(41)


def test_sonic_anemometer_gives_its_stated_dissipation_rate():
    (path,) = real("lidar/sonic_20hz").iterdir()
    wind = pd.read_csv(path, skiprows=[0, 2, 3])[["Ux", "Uy", "Uz"]].to_numpy()
    speed = np.linalg.norm(wind.mean(axis=0))
    along, lags = wind @ wind.mean(axis=0) / speed, np.arange(10, 41)

    structure = mean_squared_differences(along[None], np.ones((1, 1)), np.array([0]), len(along), lags)[0, 0]

    lag_m = speed * lags / 20
    assert np.median((structure / 2) ** 1.5 / lag_m) == pytest.approx(0.0444, abs=5e-5)
    assert kolmogorov_edr(structure, lag_m) == pytest.approx(0.354, abs=0.005)


def test_papers_sectors_are_30_degrees_by_300_metres_and_overlap_by_half():
    grid = lay_sectors(CIRCLE, GATES)

    assert (grid.width_deg, grid.length_m) == (30, 300)
    assert set(np.diff(grid.azimuth_deg)) == {15}
    assert grid.range_m.tolist() == [195 + 150 * step for step in range(7)]
    assert grid.ray_weights.sum(axis=0) == pytest.approx(2)  # every ray is in two sectors, across north too


@pytest.mark.parametrize(
    ("ray_deg", "gate_m", "width_deg", "length_m"), [(1, 20, 30, 320), (2, 50, 30, 500), (15, 100, 60, 1000)]
)
def test_sectors_follow_the_instrument(ray_deg, gate_m, width_deg, length_m):
    grid = lay_sectors(np.arange(0, 360.0, ray_deg), gate_m * np.arange(1.0, 60))

    assert (grid.width_deg, grid.length_m) == (width_deg, length_m)


def test_a_steady_gradient_has_a_quadratic_structure_function():
    velocity = np.tile(0.01 * GATES, (72, 1))

    structure = structure_functions(velocity, lay_sectors(CIRCLE, GATES))

    np.testing.assert_allclose(structure, np.broadcast_to((0.3 * np.arange(1, 11)) ** 2, structure.shape))


@given(seed=st.integers(0, 99), missing=st.floats(0, 0.95))
def test_fast_structure_function_equals_the_plain_loop(seed, missing):
    rng = np.random.default_rng(seed)
    velocity = np.where(rng.random((72, 21)) < missing, np.nan, rng.standard_normal((72, 21)))

    structure = structure_functions(velocity, lay_sectors(CIRCLE, GATES[:21]))

    np.testing.assert_allclose(structure, plain_loop(velocity, CIRCLE, 5))


@pytest.mark.parametrize("azimuth", [CIRCLE, CIRCLE[10:22]])
def test_a_wind_that_shears_steadily_is_removed(azimuth):
    east, north = 5 + 0.002 * GATES, -3 + 0.001 * GATES
    velocity = np.outer(np.sin(np.radians(azimuth)), east) + np.outer(np.cos(np.radians(azimuth)), north)

    assert np.abs(fluctuations(velocity, azimuth, 30, 3)).max() < 1e-3


def test_classes_are_icaos_and_the_paper_keeps_its_own():
    edr = np.array([0.1, 0.11, 0.2, 0.27, 0.45, 0.5, np.nan])

    assert " ".join(classify(edr, Thresholds())) == "nil light moderate moderate severe severe no_data"
    assert " ".join(classify(edr, PaperThresholds())) == "light light light light moderate severe no_data"
