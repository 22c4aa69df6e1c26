"""The parts of the improved CTGAN, against the paper's equations and known distributions."""

import numpy as np
import pandas as pd
import pytest

from airside.errors import AirsideError
from airside.sampling import Ctgan
from airside.sampling.columns.coding import Coded
from airside.sampling.ctgan.copula import row_noise
from airside.sampling.ctgan.encodings import encode_levels
from airside.sampling.ctgan.modes import Modes
from airside.sampling.ctgan.networks import Networks
from airside.sampling.ctgan.rows import CtganRows


def test_modes_of_a_known_mixture_are_found_and_undone():
    rng = np.random.default_rng(0)
    values = np.r_[rng.normal(3000, 100, 3000), rng.normal(35_000, 500, 1000)]

    mixture = Modes.of(values, np.zeros(4000, int))
    offsets, modes = mixture.split(values, rng)

    assert mixture.weights[mixture.means < 4000].sum() == pytest.approx(0.75, abs=0.02)
    assert mixture.weights[mixture.means > 33_000].sum() == pytest.approx(0.25, abs=0.02)
    assert np.isclose(mixture.join(offsets, modes), values).mean() > 0.999


def test_leave_one_out_gives_each_row_the_mean_of_the_others_of_its_level():
    # The levels' means are -1 and 1, so the scaling to a spread of 1 changes at most the sign.
    codes, target = np.array([0, 0, 0, 1, 1]), np.array([[-3.0], [0], [0], [0.5], [1.5]])

    left_out, plain = (encode_levels(codes, target, encoding) for encoding in ("leave_one_out", "target"))

    sign = plain.levels[1, 0]
    assert sign * plain.rows[:, 0] == pytest.approx([-1, -1, -1, 1, 1])
    assert sign * left_out.rows[:, 0] == pytest.approx([0, -1.5, -1.5, 1.5, 0.5])


def test_the_noise_of_a_class_is_white_however_its_columns_are_related():
    rng = np.random.default_rng(0)
    numbers = np.exp(rng.normal(size=(4000, 2)) @ [[1, 1, 2], [0, 0.3, 0]])
    classes = np.zeros(4000, int)

    noise = row_noise(Coded(numbers, np.empty((4000, 0), int), ()), classes, 128, rng)

    assert np.cov(noise.draw(np.arange(4000), classes, rng).T) == pytest.approx(np.eye(3), abs=0.07)


def test_layers_have_the_sizes_of_the_papers_equations():
    rng = np.random.default_rng(0)
    real = Coded(rng.normal(size=(90, 1)), np.arange(90)[:, None] % 3, (3,))
    rows = CtganRows.of(real, np.arange(90) % 2, "one_hot", rng)
    row, condition = 1 + len(rows.mixtures[0].means) + 3, 2

    networks = Networks(rows, 500, offset_per_mode=False, rng=rng)

    generator, critic = (
        [tuple(each.shape) for each in network.weights if each.name == "kernel"]
        for network in (networks.generator, networks.critic)
    )
    assert generator == [(128 + condition, 256), (128 + condition + 256, 256), (128 + condition + 512, row)]
    assert critic == [(10 * row + 10 * condition, 256), (256, 256), (256, 1)]


def test_a_batch_must_be_whole_packs():
    with pytest.raises(AirsideError, match="multiple of 10"):
        Ctgan(batch_size=64).fit_resample(np.random.default_rng(0).random((40, 2)), np.arange(40) // 25)


@pytest.mark.full
def test_a_rare_class_keeps_a_relation_that_the_common_one_reverses():
    rng = np.random.default_rng(0)
    is_rare, first = np.arange(2000) < 200, rng.normal(size=2000)
    second = np.where(is_rare, -0.9, 0.9) * first + np.sqrt(1 - 0.9**2) * rng.normal(size=2000)
    sampler = Ctgan(epochs=10, random_state=0)

    made = sampler.fit_resample(np.column_stack([first, second]), is_rare)[0][2000:]

    assert np.corrcoef(made.T)[0, 1] == pytest.approx(-0.9, abs=0.1)
    assert made.std(axis=0) == pytest.approx([1, 1], abs=0.2)
    assert sampler.losses_.shape == (10 * 2000 // 500, 2)


@pytest.mark.full
@pytest.mark.parametrize("encoding", ["leave_one_out", "one_hot"])
def test_the_critic_alone_teaches_the_shares_of_a_category_in_each_class(encoding):
    is_stormy = np.arange(1000) < 400
    runway = np.where(np.random.default_rng(0).random(1000) < np.where(is_stormy, 0.9, 0.1), "27", "09")
    as_published = {"warm_up_steps": 0, "offset_per_mode": False, "encoding": encoding}
    sampler = Ctgan(sampling_strategy={True: 1400, False: 1600}, epochs=150, batch_size=100, random_state=0)

    rows, labels = sampler.set_params(**as_published).fit_resample(pd.DataFrame({"runway": runway}), is_stormy)

    shares = (rows["runway"][1000:] == "27").groupby(labels[1000:]).mean()
    assert shares.tolist() == pytest.approx([0.1, 0.9], abs=0.2)
