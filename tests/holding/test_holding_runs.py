import json
import re
import shutil

import numpy as np
import pandas as pd
import pytest

from airside.holding import CauseModel
from airside.holding.causes.attribution import attribute
from airside.holding.simulator import simulate_airport
from airside.readers import read_metars
from airside.readers.sources import InputFiles
from airside.weather.metar import FEATURES, decode_metars
from tests.support import ROOT, kedro, manoeuvre, real

STORED = ROOT / "tests" / "stored" / "holding_1"


def table(out, name):
    return pd.read_parquet(out / "07_model_output" / "holding" / f"{name}.parquet")


def metrics(out):
    return json.loads((out / "08_reporting" / "holding" / "metrics.json").read_text(encoding="utf-8"))


def validation(out):
    return json.loads((out / "08_reporting" / "holding" / "validation.json").read_text(encoding="utf-8"))


def run_once(tmp_path_factory, *arguments):
    out = tmp_path_factory.mktemp("holding")
    run = kedro("run", "--pipeline=holding", f"--params=out={out}", *arguments)
    assert run.code == 0, run.errors
    return out


@pytest.fixture(scope="module")
def default(tmp_path_factory):
    return run_once(tmp_path_factory)


@pytest.fixture(scope="module")
def europe(tmp_path_factory):
    path = real("holdings/paper/dataset.csv")
    return run_once(
        tmp_path_factory, f"--params=holding_table={path},holding.learning.splits=1,holding.learning.resamples=4"
    )


@pytest.fixture(scope="module")
def day(tmp_path_factory):
    """One simulated day, as a user's own files."""
    folder, airport = tmp_path_factory.mktemp("day"), simulate_airport(days=1, seed=5)
    airport.points.to_parquet(folder / "flights.parquet")
    airport.regulations.to_csv(folder / "regulations.csv", index=False)
    (folder / "metars.txt").write_text("\n".join(airport.metars))
    return folder


def test_the_default_run_finds_the_simulators_truth_and_keeps_real_flights_apart(default):
    facts, holdings = metrics(default), table(default, "holdings")

    assert facts["truth"]["f1"] >= 0.97
    for name, true_share in facts["truth"]["weather_shares"].items():
        assert facts["shares"][name]["low"] <= true_share <= facts["shares"][name]["high"]
    assert holdings[~holdings["simulated"]][["callsign", "airport", "cause"]].values.tolist() == [
        ["TRA051", "EHAM", "unknown"]
    ]
    assert facts["holdings"] == holdings["simulated"].sum()


def test_the_opening_keeps_real_and_simulated_arrivals_apart(default):
    facts, arrivals = metrics(default), table(default, "arrivals")
    page = (default / "08_reporting/holding/report.html").read_text("utf-8")
    simulated, real = (f"{count:,} arrivals" for count in (arrivals["simulated"].sum(), (~arrivals["simulated"]).sum()))

    assert facts["finding"].startswith(f"Simulated: at Billund, {simulated} lost")
    assert f" {real} lost" in next(notice for notice in facts["notices"] if notice.startswith("Real flights"))
    assert f"{len(arrivals):,}" not in re.findall(r"[\d,]+\d", " ".join(re.findall(r"<p[ >].*?</p>", page)))
    assert not [each for each in re.findall(r"<p[ >].*?</p>", page) if simulated in each and f" {real}" in each]


def test_the_three_tables_add_up(default):
    holdings, arrivals, periods = (table(default, name) for name in ("holdings", "arrivals", "periods"))

    for column in ("holding_s", "fuel_kg"):
        assert [arrivals[column].sum(), periods[column].sum()] == pytest.approx([holdings[column].sum()] * 2)
    assert periods["additional_s"].sum() == pytest.approx(arrivals["additional_s"].sum())
    assert periods["period_id"].is_unique
    assert periods["start"][periods["split"] == "train"].max() < periods["start"][periods["split"] == "test"].min()
    assert holdings["stack"][holdings["simulated"]].nunique() == 4


def test_the_papers_table_gives_the_papers_figures(europe):
    facts = metrics(europe)
    scores = next(row for row in validation(europe)["paper"]["scores"] if row["method"] == "lightgbm")
    paper = validation(europe)["paper"]["models"]["lightgbm"]

    assert (scores["accuracy"], scores["auc"]) == (pytest.approx(0.82, abs=0.02), pytest.approx(0.87, abs=0.01))
    assert paper["period_shares"]["weather"] == pytest.approx(0.277, abs=0.01)
    assert paper["fuel_shares"]["weather"] == pytest.approx(0.40, abs=0.02)
    assert len(paper["clusters"]) == 6
    assert (len(table(europe, "periods")), facts["periods_without_fuel"]) == (49_155, 9_148)


@pytest.mark.full
def test_over_five_splits_the_default_beats_the_paper_and_plain_lightgbm(tmp_path_factory):
    real("holdings/paper/dataset.csv")
    facts = validation(run_once(tmp_path_factory, "--env=paper", "--params=holding.learning={splits: 5, resamples: 4}"))
    scores = pd.DataFrame(facts["scores"] + facts["paper"]["scores"])
    mean = scores.groupby("method").mean()

    assert scores["split"].nunique() == 5
    assert mean.at["calibrated", "brier"] <= min(0.83 * mean.at["lightgbm", "brier"], mean.at["plain", "brier"])
    assert mean.at["calibrated", "auc"] >= mean.loc[["plain", "lightgbm"], "auc"].max()


def causes_under(model, weather, airport=None, start=pd.NaT, simulated=False):
    periods = weather.assign(
        airport=airport, start=pd.to_datetime(start, utc=True), simulated=simulated, given=None, split=None
    )
    return attribute(periods.assign(source="", has_holding=True).astype({"given": "string"}), model, 1.25).periods


def test_the_european_model_does_not_judge_the_monsoon_but_does_a_dutch_day(europe):
    model, causes = CauseModel.load(europe / "06_models" / "holding"), {}
    for name, station in (("ogimet/metar.txt", "VABB"), ("iem/asos.txt", "EHAM")):
        reports = read_metars(InputFiles(paths=(real(f"metar/{name}"),))).query(f"station == '{station}'").reset_index()
        causes[station] = causes_under(model, decode_metars(reports["report"]), station, reports["time"])["cause"]

    assert (causes["VABB"] == "unknown").all()
    assert (causes["EHAM"] != "unknown").mean() > 0.9


def test_worse_weather_is_never_a_less_likely_cause(europe):
    weather = table(europe, "periods")[list(FEATURES)].sample(500, random_state=0).to_numpy(float)
    model = CauseModel.load(europe / "06_models" / "holding")

    assert (model.chances(weather * [1.5, 1.5, 0.5, 0.5, 1, 1, 1, 1, 1, 1]) >= model.chances(weather)).all()


def test_too_few_regulations_are_said_and_the_advice_works(airside, day, europe, tmp_path):
    inputs = f"--params=flights={day}/flights.parquet,metars={day}/metars.txt,out={tmp_path}"

    alone = airside("--pipeline=holding", inputs)
    assert set(table(tmp_path, "holdings")["cause"]) == {"unknown"}
    assert "too few regulations" in alone.log
    assert "holding_table=public:holdings" in alone.log

    assert airside("--pipeline=holding", "--tags=apply", inputs, f"--params=models={europe}").code == 0
    periods = table(tmp_path, "periods")
    assert (
        periods["p_weather"][periods["visibility"] < 1500].min()
        > 0.5
        > periods["p_weather"][periods["cover"] <= 2].max()
    )


def test_a_model_of_the_simulator_does_not_judge_a_users_airport(airside, day, default, tmp_path):
    run = airside(
        "--pipeline=holding",
        "--tags=apply",
        f"--params=flights={day}/flights.parquet,metars={day}/metars.txt,regulations={day}/regulations.csv,models={default},out={tmp_path}",
    )

    assert "trained on simulated data" in run.log
    assert re.search(r"weather caused at least \d+% of the holding fuel", metrics(tmp_path)["finding"])
    assert (
        "90% interval" not in (tmp_path / "08_reporting/holding/report.html").read_text("utf-8").split("Totals</h2>")[0]
    )
    assert set(table(tmp_path, "periods")["cause_origin"].dropna()) == {"given"}


def test_partitions_change_nothing_and_stale_reports_are_missing_weather(airside, day, tmp_path):
    (tmp_path / "night.txt").write_text("\n".join((day / "metars.txt").read_text().splitlines()[:16]))
    inputs = f"--params=flights={day}/flights.parquet,metars={tmp_path}/night.txt"
    for name, points in (("whole", 10**6), ("parts", 3000)):
        assert (
            airside(
                "--pipeline=holding", inputs, f"--params=out={tmp_path / name},ingest.partition_points={points}"
            ).code
            == 0
        )

    for name in ("holdings", "arrivals", "periods"):
        pd.testing.assert_frame_equal(table(tmp_path / "whole", name), table(tmp_path / "parts", name))
    periods = table(tmp_path / "whole", "periods")
    assert (periods["visibility"].notna() == (periods["start"] < "2024-02-05 08:30Z")).all()


def test_fuel_by_type_and_what_the_headline_says_of_it(airside, tmp_path):
    hold = [(300, 0), (90, 2), (180, 0), (90, 2), (120, 0)]
    types = ["A320", "A388", "A359", "B788", "ZZZZ"]
    flights = [
        manoeuvre(*hold, speed_kt=250, place=(51.7, -1.2), icao24=f"a0000{number}", typecode=name)
        for number, name in enumerate(types)
    ]
    pd.concat(flights).to_csv(tmp_path / "flights.csv", index=False)

    run = airside("--pipeline=holding", f"--params=flights={tmp_path}/flights.csv,airport=lhr,out={tmp_path}/out")

    holdings = table(tmp_path / "out", "holdings").set_index("typecode")
    assert 200 <= holdings.at["A320", "fuel_kg"] <= 280 < holdings["fuel_kg"][types[1:4]].min()
    assert np.isnan(holdings.at["ZZZZ", "fuel_kg"])
    assert "At London Heathrow, 5 of 5 arrivals held, for 6.0 min on average." in run.log
    assert "Fuel covers 4 of 5 holdings and 80% of their minutes" in run.log


@pytest.mark.parametrize(
    ("change", "parameters", "message"),
    [
        (("EKBI", "EKCH"), "", "reports are of EKCH, but the flights arrive at EKBI"),
        (("202402", "202302"), "", "reports run from 2023-02-05"),
        (("", ""), ",airport=EGLL,EGKK", "none of the .* flights arrives at EGLL, EGKK"),
        (("", ""), ",airport=XXXXX", "'XXXXX' is no known ICAO or IATA code"),
        (("", ""), ",holding_table=README.md", "'holding_table' stands in place of flights, metars"),
    ],
)
def test_inputs_that_do_not_belong_together_are_refused(airside, day, tmp_path, change, parameters, message):
    (tmp_path / "metars.txt").write_text((day / "metars.txt").read_text().replace(*change))

    run = airside(
        "--pipeline=holding",
        f"--params=out={tmp_path}/out,flights={day}/flights.parquet,metars={tmp_path}/metars.txt{parameters}",
    )

    assert run.code == 1
    assert pd.Series(run.errors).str.contains(message).all()


def test_flights_that_never_land_or_hold_replace_earlier_results_with_empty_tables(airside, default, tmp_path):
    shutil.copytree(default, tmp_path / "out")
    manoeuvre((600, 0), altitude=35_000).to_csv(tmp_path / "cruise.csv", index=False)

    run = airside("--pipeline=holding", f"--params=flights={tmp_path}/cruise.csv,out={tmp_path}/out")

    assert "No flight is seen to arrive" in run.log
    assert CauseModel.load(tmp_path / "out" / "06_models" / "holding").is_trained
    assert validation(tmp_path / "out")["scores"] == validation(default)["scores"]
    for name in ("holdings", "arrivals", "periods"):
        assert table(tmp_path / "out", name).empty
        assert list(table(tmp_path / "out", name)) == list(table(default, name))


def test_the_stored_model_of_format_1_still_answers():
    weather = decode_metars(["EKBI 050620Z 25008KT CAVOK", "EKBI 050650Z 25003KT 0400 FG VV001"])

    periods = causes_under(CauseModel.load(STORED), weather, simulated=True)

    assert periods["cause"].tolist() == ["other", "weather"]


def test_the_paper_is_in_the_validation_and_not_in_the_model_or_the_report(default):
    pages = {
        name: (default / f"08_reporting/holding/{name}.html").read_text("utf-8") for name in ("report", "validation")
    }

    assert "Figures 1 to 4. Arrivals" in pages["validation"]
    assert "self-trained" not in pages["report"]
    assert not {"paper", "scores"} & CauseModel.load(default / "06_models" / "holding").facts.keys()


@pytest.mark.full
def test_the_papers_method_can_give_the_answer(tmp_path_factory):
    out = run_once(tmp_path_factory, "--env=test", "--params=holding.learning.method=paper")

    periods = table(out, "periods")
    inferred = periods[periods["cause_origin"] == "inferred"]
    assert set(inferred["weather_share"]) == {0, 1}
    assert not inferred["p_weather"].between(0.25, 0.75, "neither").any()
    assert metrics(out)["shares"]["fuel"]["weather"] == pytest.approx(
        validation(out)["paper"]["models"]["lightgbm"]["fuel_shares"]["weather"], abs=0.05
    )
