import numpy as np
import pandas as pd
import pytest

from airside.readers.labelled_table import LabelledTable
from airside.sampling import ConditionalGan, Ctgan, Repetition, Smote
from airside.sampling.settings import TableAugmentation
from airside.sampling.tables.choice import Choice
from airside.sampling.tables.plan import plan_table
from airside.sampling.tables.result import augment_planned


@pytest.mark.parametrize(
    ("hold_out", "rows_per_class", "expected"), [(True, None, 233), (True, 300, 300), (False, None, 389)]
)
def test_the_part_that_new_rows_join_comes_out_balanced(hold_out, rows_per_class, expected):
    rows = pd.DataFrame({"x": np.random.default_rng(0).normal(size=442), "kind": ["rare"] * 53 + ["common"] * 389})
    settings = TableAugmentation(method="smote", rows_per_class=rows_per_class)
    plan = plan_table(LabelledTable(rows, "kind", pd.Series("a.csv", rows.index)), settings, 0, hold_out)

    table, _ = augment_planned(plan, Choice("smote", {}), settings, 0, simulated=False, with_split=True)

    assert table.query("split == 'train'")["kind"].value_counts().to_dict() == {"rare": expected, "common": expected}


def test_a_ratio_gives_the_rows_that_its_decimals_say():
    features, labels = np.arange(101.0)[:, None], np.array([0] * 100 + [1])

    for rows in (2, 29, 57, 58, 100):
        assert Repetition(sampling_strategy=rows / 100).fit_resample(features, labels)[1].sum() == rows


def weather(rows=500):
    rng = np.random.default_rng(0)
    is_rare, storminess = np.arange(rows) < 150, rng.normal(size=rows)
    table = pd.DataFrame(
        {
            "storminess": storminess,
            "rain_mm": np.exp(storminess) * (storminess > np.where(is_rare, 0.52, 1.5)),
            "visibility_m": (rng.uniform(500, 20_000, rows).astype(int)).clip(max=9999),
            "climb_fpm": np.where(rng.random(rows) < 0.4, 0, rng.normal(0, 900, rows)),
            "strikes": rng.poisson(0.4, rows),
            "gust_kt": np.select(
                [rng.random(rows) < 0.3, rng.random(rows) < 0.6], [np.nan, 0], rng.uniform(15, 40, rows)
            ),
        }
    )
    return table, is_rare


@pytest.mark.parametrize(
    "sampler",
    [
        Smote(),
        pytest.param(ConditionalGan(steps=500), marks=pytest.mark.full),
        pytest.param(Ctgan(epochs=4, batch_size=100), marks=pytest.mark.full),
    ],
    ids=lambda sampler: type(sampler).__name__,
)
def test_point_masses_keep_their_share_in_the_class(sampler):
    table, is_rare = weather()
    sampler.set_params(sampling_strategy={True: 800}, random_state=0)

    made, real = sampler.fit_resample(table, is_rare)[0][len(table) :], table[is_rare]

    for name, mass in {"rain_mm": 0, "visibility_m": 9999, "climb_fpm": 0, "strikes": 0, "gust_kt": 0}.items():
        assert (made[name].dropna() == mass).mean() == pytest.approx((real[name].dropna() == mass).mean(), abs=0.04)
    assert not made["gust_kt"].between(0, 15, inclusive="neither").any()
    assert made.loc[made["rain_mm"] > 0, "rain_mm"].isin(real["rain_mm"]).mean() < 0.1
    if not isinstance(sampler, ConditionalGan):  # which needs thousands of steps to tie columns
        assert made["storminess"][made["rain_mm"] > 0].mean() > made["storminess"][made["rain_mm"] == 0].mean() + 1
