"""Estimates of landings: on made flights whose landing is known, and on real ones."""

import io
import json
import shutil
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from pyproj import Geod

from airside.airports import find_movements, runway_ends
from airside.errors import AirsideError
from airside.flights import clean_flights
from airside.flights.frames import unix_seconds
from airside.flights.ingest import ingest_tables
from airside.flights.settings import IngestSettings
from airside.prediction import LandingModel, TrajectoryModel, predict_landings
from airside.prediction.landings.estimator import LOOK_BACK_S, LandingEstimator, published
from airside.prediction.landings.scoring import score_landings
from airside.prediction.landings.tables import estimate_all
from airside.prediction.landings.training import train_landings
from airside.prediction.splits import split_flights
from airside.readers import read_flights
from airside.readers.sources import as_input
from airside.storage import Memo, spooled
from tests.support import NOON, ROOT, flight, real

STORED = ROOT / "tests" / "stored" / "trajectory_landings_1"
WGS84 = Geod(ellps="WGS84")


def straight_in(name, lands_at=NOON, runway="32L", slower=1.0, **columns):
    """120 NM down the centre line to Toulouse, on 3° and slowing from 400 to 140 kt, with a point each 10 s."""
    end = runway_ends().query("airport == 'LFBO' and runway == @runway").iloc[0]
    to_go_nm = np.arange(0, 120, 0.05)
    speed_kt = np.interp(to_go_nm, [3, 30, 120], [140, 270 / slower, 400 / slower])
    before_s = np.cumsum(np.diff(to_go_nm, prepend=0) * 3600 / speed_kt)
    seconds = np.arange(10, before_s[-1], 10)[::-1]
    to_go_nm, speed_kt = np.interp(seconds, before_s, to_go_nm), np.interp(seconds, before_s, speed_kt)
    place = (np.full(len(seconds), end[each]) for each in ("longitude", "latitude"))
    longitude, latitude, track = WGS84.fwd(
        *place, np.full(len(seconds), end["bearing_deg"] + 180), to_go_nm * 1852 - 400
    )
    points = {
        "timestamp": lands_at - pd.to_timedelta(seconds, "s"),
        "flight_id": name,
        "latitude": latitude,
        "longitude": longitude,
        "altitude": 500 + np.minimum(318 * to_go_nm, 33_000),
        "groundspeed": speed_kt,
        "track": track % 360,
    }
    return pd.DataFrame(points | columns)


def estimated(points, listed, model, memo):
    chunked = spooled({"points": each} for each in points)["points"]
    return estimate_all(chunked, listed, model, runway_ends(), memo)["details"]


def miss_s(rows, landed_at):
    return (rows["landing_at"] - landed_at).dt.total_seconds()


def test_a_lone_arrival_gets_its_runway_and_time_each_minute_from_100_nm():
    rows = predict_landings(straight_in("A", destination="TLS"))

    assert 93 < rows["distance_nm"].iloc[0] <= 100
    assert set(rows["issued_at"].diff().dropna()) == {pd.Timedelta(minutes=1)}
    assert rows["issued_at"].iloc[-1] == NOON - pd.Timedelta(minutes=1)
    assert (set(rows["airport"]), set(rows["runway"].tail(3))) == ({"LFBO"}, {"32L"})
    assert (miss_s(rows, NOON).abs() < 0.1 * (NOON - rows["issued_at"]).dt.total_seconds()).all()
    assert rows.eval(
        "issued_at <= landing_low < landing_at < landing_high and landing_low < @NOON < landing_high"
    ).all()


def test_overflights_departures_and_flights_bound_elsewhere_get_no_landing():
    departure = straight_in("departure")
    departure["timestamp"], departure["track"] = NOON + (NOON - departure["timestamp"]), departure["track"] - 180
    overflight = flight(43.63, 0.0, flight_id="overflight", seconds=1200)
    elsewhere = straight_in("elsewhere", NOON + pd.Timedelta(hours=1), destination="EGLL").query("altitude > 4000")
    flights = pd.concat([straight_in("arrival", NOON - pd.Timedelta(hours=1)), departure, overflight, elsewhere])

    rows = predict_landings(flights, LandingModel())

    assert set(rows["flight_id"]) == {"arrival"}
    pd.testing.assert_frame_equal(predict_landings(overflight), rows.iloc[:0])


def test_an_airport_with_no_listed_runway_still_gets_times():
    others = runway_ends().query("airport == 'EGLL'")

    rows = predict_landings(straight_in("A", destination="LFBO"), runways=others)

    assert (set(rows["airport"]), rows["runway"].notna().any()) == ({"LFBO"}, False)
    assert miss_s(rows.tail(5), NOON).abs().max() < 45


def slow_arrivals(count, start=NOON, suffix=""):
    """A third slower than a jet, five minutes apart."""
    times = pd.date_range(start, periods=count, freq="5min")
    return pd.concat(
        straight_in(f"F{at}{suffix}", time, slower=1.5, destination="LFBO") for at, time in enumerate(times)
    )


def test_with_no_model_it_learns_from_the_flights_that_land_and_counts_the_queue():
    first = predict_landings(slow_arrivals(20), LandingModel()).groupby("flight_id").first()

    assert first.loc["F0", "ahead"] == 0
    assert first.loc["F19", "ahead"] == (NOON - first.loc["F0", "issued_at"]) // pd.Timedelta(minutes=5)
    assert abs(miss_s(first, NOON + pd.Timedelta(minutes=95))["F19"]) < 30 < abs(miss_s(first, NOON)["F0"])


def test_aircraft_that_are_due_together_on_one_runway_are_spaced_before_any_has_landed():
    lands_at = pd.date_range(NOON, periods=3, freq="20s")
    flights = pd.concat(straight_in(f"F{at}", time, destination="LFBO") for at, time in enumerate(lands_at))
    only_32l = runway_ends().query("airport == 'LFBO' and runway == '32L'")

    rows = predict_landings(flights, LandingModel(), runways=only_32l)

    gaps_s = rows[rows["issued_at"] == NOON - pd.Timedelta(minutes=8)]["landing_at"].diff().dt.total_seconds()
    # 36 landings an hour.
    assert gaps_s.tolist()[1:] == pytest.approx([100, 100], abs=1)


def test_a_level_flight_three_miles_beside_the_arrivals_route_gets_no_landing():
    arrival = straight_in("arrival", NOON + pd.Timedelta(days=30), slower=1.5)
    level = arrival[arrival["altitude"].between(5000, 14_000)].assign(flight_id="level", altitude=9000.0)
    level["latitude"] += 0.085

    rows = predict_landings(pd.concat([arrival, level]), LandingModel.load(STORED))

    assert set(rows["flight_id"]) == {"arrival"}


def test_fed_in_stretches_and_restarted_from_its_state_it_gives_the_batchs_rows():
    raw, runways = slow_arrivals(8), runway_ends().query("airport == 'LFBO'")
    points, rows, state = clean_flights(read_flights(raw)), [], None
    seconds = unix_seconds(points["timestamp"])

    for until_s in [*(NOON.timestamp() + 60 * np.array([-20, -5, 3, 7, 21, 33])), np.inf]:
        estimator = LandingEstimator(LandingModel(), runways, state=state)
        since_s = min(until_s, seconds.max()) - 900 - LOOK_BACK_S
        rows.append(published(estimator.feed(points[(since_s < seconds) & (seconds < until_s)], until_s)))
        state = {name: pd.read_parquet(io.BytesIO(table.to_parquet())) for name, table in estimator.state().items()}

    batch = predict_landings(raw, LandingModel(), runways=runways)
    pd.testing.assert_frame_equal(pd.concat(rows, ignore_index=True), batch)
    assert (len(state["states"]), len(state["endings"]), len(state["awaited"])) == (0, 0, 0)


@pytest.mark.full
def test_only_the_days_from_the_first_new_one_on_are_estimated_and_the_rows_are_a_fresh_runs(tmp_path, monkeypatch):
    # Each day's last arrival lands after midnight.
    starts = pd.date_range(NOON + pd.Timedelta(minutes=710), periods=5, freq="D")
    days = [slow_arrivals(5, start, f"_{at}") for at, start in enumerate(starts)]
    runways, fed = runway_ends().query("airport == 'LFBO'"), []
    feed = LandingEstimator.feed_observed
    monkeypatch.setattr(LandingEstimator, "feed_observed", lambda *given: fed.append(given[1]) or feed(*given))

    def days_fed(*flights):
        fed.clear()
        tables = ingest_tables(as_input("flights", pd.concat(flights)), IngestSettings())
        given = tables["points"], tables["flights"].to_pandas(), LandingModel(), runways
        kept = estimate_all(*given, Memo(tmp_path))["details"].to_pandas()
        found = sorted({int(name[-1]) for each in fed if each for name in each["states"]["flight_id"]})
        pd.testing.assert_frame_equal(kept, estimate_all(*given, Memo())["details"].to_pandas())
        return found

    assert days_fed(*days[:2], days[3]) == [0, 1, 3]
    assert days_fed(*days[:2], *days[3:]) == [4]
    assert days_fed(*days) == [2, 3, 4]
    assert days_fed(*days[:4], slow_arrivals(4, starts[4], "_4")) == [4]
    assert days_fed(*days[1:]) == [1, 2, 3, 4]


def test_a_stored_model_still_opens_and_answers():
    # It learnt from slow_arrivals(30).
    later = NOON + pd.Timedelta(days=30)

    learnt, untrained = (predict_landings(slow_arrivals(1, later), model) for model in (STORED, LandingModel()))

    assert miss_s(learnt, later).abs().mean() < miss_s(untrained, later).abs().mean() / 2
    with pytest.raises(AirsideError, match="not a landings model"):
        LandingModel.load(STORED.with_name("trajectory_3"))


@pytest.mark.full
def test_training_on_overflights_replaces_the_predictor_but_not_the_model_of_landings(airside, monkeypatch, tmp_path):
    # A stored predictor stands in for the new one, to spare its training.
    newer = replace(TrajectoryModel.load(STORED.with_name("trajectory_4")), trained_on={"overflights": 12})
    monkeypatch.setattr("airside.prediction.tables.train_model", lambda *_, **__: newer)
    models = tmp_path / "06_models"
    shutil.copytree(STORED, models / "trajectory_landings")
    shutil.copytree(STORED.with_name("trajectory_3"), models / "trajectory")
    starts = pd.date_range(NOON, periods=15, freq="15min")
    flights = [flight(start=start, flight_id=f"F{at}", icao24=f"4ca0{at:02}") for at, start in enumerate(starts, 1)]
    pd.concat(flights).to_csv(tmp_path / "high.csv")
    params = f"flights={tmp_path}/high.csv,out={tmp_path},trajectory.geojson_flights=2"

    wanted = "trajectory.model,trajectory.landing_model,trajectory.paths_geojson"
    run = airside("--pipeline=trajectory", f"--to-outputs={wanted}", "--env=test", f"--params={params}")

    assert run.code == 0, run.errors
    assert LandingModel.load(models / "trajectory_landings").trained_on == LandingModel.load(STORED).trained_on
    assert TrajectoryModel.load(models / "trajectory").trained_on == newer.trained_on
    features = json.loads((tmp_path / "07_model_output/trajectory/paths.geojson").read_bytes())["features"]
    assert {feature["properties"]["flight_id"] for feature in features} == {"F14", "F15"}


@pytest.mark.full
def test_neither_a_cut_nor_partitions_change_an_estimate():
    raw = read_flights("sample:quickstart").iloc[::5].query("timestamp > '2021-10-07 12:45Z'")
    cut = pd.Timestamp("2021-10-07 14:21:07Z")
    tables = ingest_tables(as_input("flights", raw), IngestSettings())
    listed = split_flights(tables["flights"].to_pandas(), 0.4)
    model = train_landings(list(tables["points"]), listed, runway_ends(), 10**6, seed=0)

    whole = predict_landings(raw, model)
    in_parts = predict_landings(raw[raw["timestamp"] <= cut], model, ingest=IngestSettings(partition_points=5000))

    earlier = whole[whole["issued_at"] <= cut]
    assert (model.trees is not None, len(earlier) > 700, set(earlier["split"])) == (True, True, {"train", "test"})
    pd.testing.assert_frame_equal(in_parts[in_parts["issued_at"] <= cut], earlier)
    landed = find_movements(clean_flights(raw)).query("movement == 'landing'").set_index("flight_id")
    last = whole.groupby("flight_id").last().reindex(landed.index)
    assert (last[["airport", "runway"]] == landed[["airport", "runway"]]).all(axis=1).sum() > 0.9 * len(landed)


@pytest.mark.full
@pytest.mark.parametrize("name", ["toulouse_arrivals", "hongkong_arrivals"])
def test_real_landing_times_beat_extra_trees(name):
    tables = ingest_tables(as_input("flights", real(f"adsb/{name}")), IngestSettings())
    points, listed = list(tables["points"]), tables["flights"].to_pandas()
    listed = split_flights(listed, 0.2)

    model = train_landings(points, listed, runway_ends(), 10**6, seed=0)
    scores = score_landings(estimated(points, listed, model, Memo()), seed=0)

    assert (scores["ratio"] < 0.8).all(), scores
    assert (scores["covers"] >= 0.86).all(), scores
