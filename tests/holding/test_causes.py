import numpy as np
import pandas as pd
import pytest

from airside.errors import AirsideError
from airside.holding import CauseModel
from airside.holding.causes.attribution import attribute
from airside.holding.causes.classifier import weather_matrix
from airside.holding.causes.periods import numbered
from airside.holding.causes.scores import scores_of, table_of_chances
from airside.holding.causes.self_training import base_classifier
from airside.holding.causes.shares import weather_shares
from airside.holding.causes.training import labels_of, split_periods, train_causes
from airside.holding.paper.clusters import SHAPLEY, with_clusters
from airside.holding.paper.labels import SelfTrained
from airside.holding.settings import LearningSettings, PaperSettings, Prices
from airside.holding.tables import day_rows, period_rows
from airside.weather.metar import decode_metars
from benchmarks.weather_share import labelled_periods, trials
from tests.support import ROOT, real

FAIR, FOG = "EKBI 050620Z 25008KT CAVOK", "EKBI 050650Z 25003KT 0400 FG VV001"


@pytest.fixture(scope="module")
def periods():
    """Weather's chance is 0.2 in fair weather and 0.7 in fog, and it burns four times the fuel. Half are regulated."""
    rng, count = np.random.default_rng(0), 4000
    is_foggy = rng.random(count) < 0.3
    is_weather = rng.random(count) < np.where(is_foggy, 0.7, 0.2)
    fuel_kg = rng.gamma(2, np.where(is_weather, 800, 200))
    table = decode_metars([FAIR, FOG]).iloc[is_foggy.astype(int)]
    table = table.assign(
        airport="EKBI",
        start=pd.date_range("2024", periods=count, freq="30min", tz="UTC"),
        given=pd.array(np.where(rng.random(count) < 0.5, np.where(is_weather, "weather", "other"), None), "string"),
        is_weather=is_weather,
        holding_flights=1,
        fuel_kg=fuel_kg,
        holding_s=1.5 * fuel_kg,
        additional_s=2 * fuel_kg + rng.normal(0, 300, count),
        source="made up",
        simulated=False,
    )
    table = numbered(table)
    return table.assign(split=split_periods(table, LearningSettings()))


@pytest.fixture(scope="module")
def model(periods):
    return train_causes(periods, resamples=5, seed=0)


def shares_of(attribution, model):
    return weather_shares(attribution.periods, attribution.chances, model.prior, False)


def test_the_shares_allow_for_weather_burning_more(periods, model):
    shares = shares_of(attribute(periods, model, 1.25), model)

    for name, column in {"fuel": "fuel_kg", "minutes": "holding_s", "additional": "additional_s"}.items():
        truth = periods[column][periods["is_weather"]].sum() / periods[column].sum()
        assert shares[name]["weather"] == pytest.approx(truth, abs=0.015)


def test_the_chance_from_weather_alone_takes_no_notice_of_fuel(periods, model):
    by_weather = attribute(periods, model, 1.25).periods.groupby("obscuration")["p_weather"]

    assert by_weather.nunique().tolist() == [1, 1]
    assert by_weather.first().tolist() == pytest.approx([0.2, 0.7], abs=0.05)


def test_the_days_by_cause_add_up_to_the_shares(periods, model):
    attribution = attribute(periods.assign(speed=periods["speed"].mask(periods.index % 7 == 0)), model, 1.25)

    days, shares = day_rows(period_rows(attribution.periods, Prices())), shares_of(attribution, model)

    for cause in ("weather", "other", "unknown"):
        for name, column in (("fuel", "fuel_kg"), ("additional", "cost_eur")):
            assert 0 < days[f"{cause}_{column}"].sum() / days[column].sum() == pytest.approx(shares[name][cause])


def test_routine_heavy_holding_at_another_airport_is_no_sign_of_weather(periods, model):
    busier = periods.assign(airport="EGLL", given=None, split=None).astype({"given": "string"})
    busier[["fuel_kg", "holding_s", "additional_s"]] *= 3

    attribution = attribute(busier, model, 1.25)

    shares = shares_of(attribution, model)
    assert shares["periods"]["weather"] == pytest.approx(attribution.periods["p_weather"].mean())
    assert shares["fuel"]["weather"] > shares["periods"]["weather"] + 0.15


def test_a_saved_model_gives_the_same_shares(periods, model, tmp_path):
    model.save(tmp_path)

    opened = CauseModel.load(tmp_path)

    assert attribute(periods, opened, 1.25).chances == pytest.approx(attribute(periods, model, 1.25).chances)


@pytest.mark.parametrize("stored", ["holding_1", "holding_2"])
def test_stored_models_predict_from_reports_or_features(stored):
    model = CauseModel.load(ROOT / "tests" / "stored" / stored)

    fair, fog, unknown = model.predict([FAIR, FOG, "EKBI 050720Z /////KT //// //////"])

    assert fair < 0.5 < fog
    assert np.isnan(unknown)
    assert model.predict(decode_metars([FOG])).tolist() == model.predict(FOG).tolist() == [fog]
    with pytest.raises(AirsideError, match="lacks gust"):
        model.predict(decode_metars([FOG]).drop(columns="gust"))


def test_precision_and_recall_of_both_causes():
    chances = table_of_chances([(0, "tree", np.array([1, 1, 1, 0, 0]), np.array([0.9, 0.2, 0.1, 0.3, 0.4]))])

    scores = scores_of(chances).iloc[0]

    assert scores[["precision", "recall", "precision_other", "recall_other"]].tolist() == [1, 1 / 3, 0.5, 1]


@pytest.mark.parametrize("name", ["lightgbm", pytest.param("tree", marks=pytest.mark.full)])
def test_a_saved_models_shapley_values_add_up_to_its_chances(name, periods, tmp_path):
    known = periods.dropna(subset="given")
    weather = weather_matrix(known.assign(speed=known["fuel_kg"] / 100))
    classifier = base_classifier(name, PaperSettings()).fit(weather, labels_of(known))
    SelfTrained.of(classifier).save(tmp_path)

    added = SelfTrained.load(tmp_path).shapley_values(weather).sum(axis=1)

    chance = classifier.predict_proba(weather)[:, 1]
    explained = chance if name == "tree" else np.log(chance / (1 - chance))
    assert added == pytest.approx(explained - explained.mean(), abs=1e-5)


def test_birch_parts_and_names_periods_by_their_shapley_values():
    strongest = np.repeat(["shap_snow", "shap_gust", "none"], 30)
    shapley = pd.get_dummies(strongest, dtype=float).reindex(columns=SHAPLEY, fill_value=0) * 2
    shapley += np.random.default_rng(0).normal(0, 0.02, shapley.shape)

    clustered = with_clusters(shapley.assign(period_id=range(90)), count=3, threshold=0.25)

    assert clustered["cluster"].tolist() == np.repeat(["snow", "gust", "mild"], 30).tolist()


@pytest.mark.full
def test_weathers_share_of_fuel_with_half_of_the_papers_causes_hidden():
    fuel = trials(labelled_periods(real("holdings/paper/dataset.csv")), "at random", seeds=5)

    assert (len(fuel), fuel["truth"][0]) == (5, pytest.approx(0.707, abs=0.001))
    assert fuel["weather"].to_numpy() == pytest.approx(fuel["truth"].to_numpy(), abs=0.02)
    assert fuel["truth"].between(fuel["low"], fuel["high"]).sum() >= 4
