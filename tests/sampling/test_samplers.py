"""One contract for every sampler."""

import numpy as np
import pandas as pd
import pytest
from imblearn.pipeline import make_pipeline
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression

from airside.errors import AirsideError
from airside.sampling import ConditionalGan, Smote, augment_table, moment_errors
from airside.sampling.settings import AugmentationSettings

SAMPLERS = [Smote(random_state=0), ConditionalGan(steps=1500, random_state=0)]
CENTRES = {"light": 1.0, "moderate": 5.0, "severe": 9.0}


def table(light, moderate, severe):
    labels = pd.Series(np.repeat(list(CENTRES), [light, moderate, severe]), name="kind")
    scatter = np.random.default_rng(0).normal(0, 0.5, (len(labels), 2))
    return pd.DataFrame(labels.map(CENTRES).to_numpy()[:, None] + scatter, columns=["a", "b"]) * [
        1,
        1000,
    ], labels


@pytest.mark.parametrize("sampler", SAMPLERS, ids=lambda each: type(each).__name__)
class TestEverySampler:
    def test_keeps_the_rows_and_adds_exactly_those_asked_for_where_their_class_lies(self, sampler):
        features, labels = table(300, 60, 40)
        sampler = clone(sampler).set_params(sampling_strategy={"severe": 500, "moderate": 200})

        rows, row_labels = sampler.fit_resample(features, labels)

        pd.testing.assert_frame_equal(rows[:400], features)
        assert row_labels.value_counts().to_dict() == {"severe": 500, "light": 300, "moderate": 200}
        assert rows[400:].groupby(row_labels[400:])["a"].mean().tolist() == pytest.approx([5, 9], abs=0.4)
        assert ((rows >= features.min()) & (rows <= features.max())).all(axis=None)

    def test_too_rare_a_class_is_named_with_its_count_and_the_least_needed(self, sampler):
        with pytest.raises(AirsideError, match=rf"at least {sampler.min_class_rows} rows.*'severe' has 3\."):
            clone(sampler).fit_resample(*table(300, 40, 3))

    def test_serves_in_a_pipeline_and_repeats_with_its_seed(self, sampler):
        features, labels = table(100, 30, 20)

        first, second = (
            make_pipeline(clone(sampler), LogisticRegression()).fit(features / [1, 1000], labels) for _ in range(2)
        )

        assert first.score(features / [1, 1000], labels) > 0.95
        np.testing.assert_array_equal(first[-1].coef_, second[-1].coef_)


def test_rare_classes_can_be_kept_as_they_are():
    features, labels = table(300, 40, 3)
    settings = AugmentationSettings(method="smote", rows_per_class=100, rare_classes="keep")

    augmented, facts = augment_table(features.assign(kind=labels), "kind", settings, seed=0)

    assert facts["rows_after"] == {"light": 300, "moderate": 100, "severe": 3}
    assert (facts["too_rare"], augmented["synthetic"].sum()) == (["severe"], 60)


def test_moment_errors_are_relative_to_the_real_rows():
    rows = pd.DataFrame({"a": [1.0, 3, 1, 5], "kind": "x", "synthetic": [False, False, True, True]})

    assert moment_errors(rows, "kind")[["mean_error", "deviation_error"]].to_numpy()[0] == pytest.approx([0.5, 1.0])
