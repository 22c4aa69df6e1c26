"""One contract for every sampler."""

from datetime import date, timedelta
from functools import cache

import numpy as np
import pandas as pd
import pytest
from imblearn.pipeline import make_pipeline
from sklearn.base import clone
from sklearn.compose import make_column_transformer
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import OneHotEncoder

from airside.errors import AirsideError
from airside.sampling import ConditionalGan, Ctgan, OriginalCtgan, Repetition, Smote
from airside.sampling.samplers import original_ctgan
from airside.sampling.settings import AugmentationSettings
from airside.sampling.step import augment_table

SAMPLERS = {
    "repetition": Repetition(),
    "smote": Smote(),
    "cgan": ConditionalGan(steps=4000),
    "ctgan": Ctgan(epochs=10, batch_size=100, warm_up_steps=200),
    "original": OriginalCtgan(epochs=2, batch_size=100),
}
CENTRES = {"light": 1.0, "moderate": 5.0, "severe": 9.0}
TOTALS = {"severe": 500, "moderate": 200}


def each_sampler(slow=("original",), without=()):
    marks = {name: [pytest.mark.full] * (name in slow) for name in SAMPLERS if name not in without}
    return pytest.mark.parametrize("name", [pytest.param(name, marks=each) for name, each in marks.items()])


each_fitted_anew = each_sampler(slow=("cgan", "ctgan", "original"))


def sampler_of(name, **parameters):
    if name == "original":
        pytest.importorskip("ctgan")
    return clone(SAMPLERS[name]).set_params(random_state=0, **parameters)


def briefly_trained(name, **parameters):
    return sampler_of(name, **parameters, **{"cgan": {"steps": 500}, "ctgan": {"warm_up_steps": 30}}.get(name, {}))


def mixed_table(light=300, moderate=60, severe=40):
    """`edr` shows the class, and `runway` is 27R for most severe rows and few others."""
    labels = pd.Series(np.repeat(list(CENTRES), [light, moderate, severe]), name="kind")
    rng, count = np.random.default_rng(0), len(labels)
    is_calm = rng.random(count) < 0.3
    columns = {
        "edr": labels.map(CENTRES) + rng.normal(0, 0.5, count),
        "runway": np.where(rng.random(count) < np.where(labels == "severe", 0.9, 0.1), "27R", "007"),
        "gust_kt": np.where(is_calm, np.nan, rng.uniform(10, 40, count).round(1)),
        "gust_deg": pd.Series(rng.integers(36, size=count) * 10, dtype="Int16").mask(is_calm),
        "oktas": rng.choice([0.0, 2.0, 8.0], count).astype("float32"),
        "counter": 2**62 + rng.integers(10**6, size=count),
        "is_night": rng.random(count) < 0.5,
        "wake": pd.Categorical(rng.choice(["M", "H", None], count), ["L", "M", "H"], ordered=True),
        "time": pd.Timestamp("2024-03-30", tz="Europe/Paris") + pd.to_timedelta(rng.integers(5000, size=count), "min"),
        "day": [date(2024, 1, 1) + timedelta(int(days)) for days in rng.integers(300, size=count)],
        "delay": pd.to_timedelta(rng.integers(900, size=count), "s"),
        "airport": "EGLL",
        "unused": np.nan,
        "icao24": [f"3944e{row}" for row in range(count)],
        "row_id": np.arange(count) * 7,
    }
    return pd.DataFrame(columns), labels


@cache
def resampled(name):
    features, labels = mixed_table()
    shuffled = np.random.default_rng(1).permutation(len(labels))  # an index that is not the rows' positions
    return sampler_of(name, sampling_strategy=TOTALS).fit_resample(
        features.set_axis(shuffled), labels.set_axis(shuffled)
    )


def new_rows(name):
    rows, labels = resampled(name)
    return rows[400:], labels[400:]


@each_sampler()
def test_keeps_the_rows_and_their_types_and_adds_exactly_those_asked_for(name):
    (rows, row_labels), (features, labels) = resampled(name), mixed_table()

    pd.testing.assert_frame_equal(rows[:400], features, check_exact=True)
    pd.testing.assert_series_equal(row_labels[:400], labels)
    assert row_labels.value_counts().to_dict() == {"light": 300, **TOTALS}
    assert rows.index.equals(row_labels.index)


@each_sampler()
def test_new_values_lie_within_the_range_and_are_no_finer(name):
    made, features = new_rows(name)[0], mixed_table()[0]

    for column in ("edr", "gust_kt", "gust_deg", "counter", "time", "day", "delay"):
        assert made[column].dropna().between(features[column].min(), features[column].max()).all(), column
    for column in ("runway", "oktas", "is_night", "wake", "airport", "unused"):
        assert made[column].isin(features[column]).all(), column
    assert (made["gust_deg"].dropna() % 10 == 0).all()
    assert made["gust_kt"].equals(made["gust_kt"].round(1))
    assert (made["time"].dt.second == 0).all()
    assert {type(day) for day in made["day"]} == {date}


@each_sampler()
def test_gaps_come_only_where_there_were_some_and_together_as_they_were(name):
    made = new_rows(name)[0]

    assert list(made.columns[made.isna().any()]) == ["gust_kt", "gust_deg", "wake", "unused"]
    assert made["gust_kt"].isna().equals(made["gust_deg"].isna())


@each_sampler()
def test_identifiers_are_those_of_one_real_row_of_the_class(name):
    (made, made_labels), (features, labels) = new_rows(name), mixed_table()
    keys = ["icao24", "row_id", "kind"]

    matched = made.assign(kind=made_labels)[keys].merge(features.assign(kind=labels)[keys])

    assert len(matched) == len(made)


# The original needs thousands of steps to learn this.
@each_sampler(without=["original"])
def test_new_rows_lie_where_their_class_does(name):
    made, labels = new_rows(name)

    assert made["edr"].groupby(labels).mean().tolist() == pytest.approx([5, 9], abs=0.5)
    assert (made["runway"] == "27R").groupby(labels).mean().tolist() == pytest.approx([0.1, 0.9], abs=0.25)
    assert made["gust_kt"].isna().mean() == pytest.approx(0.3, abs=0.2)


@each_sampler(without=["repetition"])
def test_new_rows_are_not_copies(name):
    assert new_rows(name)[0]["edr"].isin(mixed_table()[0]["edr"]).mean() < 0.5


@each_sampler(without=["repetition"])
def test_too_rare_a_class_is_named_with_its_count_and_the_least_needed(name):
    sampler = sampler_of(name)

    with pytest.raises(AirsideError, match=rf"at least {sampler.min_class_rows} rows.*'severe' has 3\."):
        sampler.fit_resample(*mixed_table(300, 40, 3))


@each_fitted_anew
def test_serves_in_a_pipeline_and_repeats_with_its_seed(name):
    features, labels = mixed_table(100, 30, 20)
    features = features[["edr", "runway"]]
    encoder = make_column_transformer((OneHotEncoder(), ["runway"]), remainder="passthrough")

    first, second = (
        make_pipeline(briefly_trained(name), clone(encoder), LogisticRegression()).fit(features, labels)
        for _ in range(2)
    )

    assert first[0].sampling_strategy_ == {"moderate": 70, "severe": 80}
    assert len(first.predict(features)) == 150
    np.testing.assert_array_equal(first[-1].coef_, second[-1].coef_)


@each_fitted_anew
def test_serves_a_table_of_one_class_and_no_numbers(name):
    features = pd.DataFrame({"runway": ["27L", "27R", "09"] * 10})

    rows, labels = briefly_trained(name, sampling_strategy={True: 50}).fit_resample(features, [True] * 30)

    assert (len(rows), labels) == (50, [True] * 50)
    assert set(rows["runway"]) == {"27L", "27R", "09"}


@pytest.mark.parametrize("dtype", ["float32", "int8", "uint64", object])
def test_arrays_come_back_as_arrays_of_their_type(dtype):
    features = np.random.default_rng(0).integers(100, size=(40, 3)).astype(dtype)

    rows, labels = Smote(random_state=0).fit_resample(features, np.arange(40) // 30)

    assert (rows.dtype, rows.shape, np.bincount(labels).tolist()) == (features.dtype, (60, 3), [30, 30])
    np.testing.assert_array_equal(rows[:40], features)


def test_repetition_copies_each_row_once_before_any_twice():
    copies = new_rows("repetition")[0]["icao24"].value_counts()

    # 140 copies of 60 moderate rows, and 460 of 40 severe ones.
    assert (len(copies), set(copies)) == (100, {2, 3, 11, 12})


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (
            lambda rows, labels: (rows.assign(edr=rows["edr"].replace(rows["edr"][0], np.inf)), labels),
            "'edr'.*infinite",
        ),
        (lambda rows, labels: (rows.assign(edr=[[1]] * 400), labels), "'edr' holds lists"),
        (lambda rows, labels: (rows[["airport", "icao24"]], labels), "nothing to learn from"),
        (lambda rows, labels: (rows, labels.mask(labels.index == 0)), "399 for 400 rows"),
        (lambda rows, labels: (rows, labels.replace("severe", "extreme")), "no class 'severe'"),
        (lambda rows, labels: (rows, labels.replace("light", "moderate")), "'moderate' has 360 rows"),
    ],
)
def test_bad_input_gets_one_message(change, message):
    with pytest.raises(AirsideError, match=message):
        Smote(sampling_strategy=TOTALS).fit_resample(*change(*mixed_table()))


def test_the_original_says_how_to_install_it(monkeypatch):
    monkeypatch.setattr(original_ctgan, "find_spec", lambda name: None)

    with pytest.raises(AirsideError, match="--extra ctgan"):
        OriginalCtgan().fit_resample(*mixed_table())


def test_rare_classes_can_be_kept_as_they_are():
    features, labels = mixed_table(300, 40, 3)
    settings = AugmentationSettings(method="smote", rows_per_class=100, rare_classes="keep")

    augmented, facts, _ = augment_table(features.assign(kind=labels), "kind", settings, seed=0)

    assert facts["rows_after"] == {"light": 300, "moderate": 100, "severe": 3}
    assert (facts["too_rare"], augmented["synthetic"].sum()) == (["severe"], 60)
