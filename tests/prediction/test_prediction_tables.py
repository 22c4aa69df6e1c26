"""From flights to the table of predictions, without the pipeline."""

import numpy as np
import pandas as pd
import pytest

from airside.errors import AirsideError
from airside.flights import clean_flights
from airside.flights.listing import list_flights
from airside.prediction import TrajectorySettings, predict_trajectories
from airside.prediction.similar.library import Library
from airside.prediction.splits import split_as_learnt
from tests.support import NOON, ROOT, flight, metres_apart

STORED = ROOT / "tests" / "stored" / "trajectory_3"


def test_a_straight_flight_is_predicted_along_its_geodesic_with_no_model():
    flown = flight(flight_id="mine")

    table = predict_trajectories(flown, settings=TrajectorySettings(horizons_s=[60], issue_every_s=120))

    due = table.assign(timestamp=table["issued_at"] + pd.Timedelta(seconds=60))[["timestamp"]].merge(flown)
    assert (len(table), len(due)) == (5, 4)
    assert metres_apart(table[:4], due).max() < 10
    assert set(table["given_id"]) == {"mine"}


def test_a_saved_model_brings_its_own_horizons_and_echo_tops_need_one():
    table = predict_trajectories(flight(), STORED, settings=TrajectorySettings(horizons_s=[7]))

    assert set(table["horizon_s"]) == {5, 30, 60, 120, 300}
    with pytest.raises(AirsideError, match="echo_tops need a model"):
        predict_trajectories(flight(), echo_tops="radar")


@pytest.mark.parametrize("is_anonymous", [False, True])
def test_only_flights_after_or_beside_those_learnt_from_are_held_out(is_anonymous):
    flights = [
        flight(45 + at, icao24=f"{at:06x}", flight_id=f"id{at}", start=NOON + pd.Timedelta(minutes=at))
        for at in range(4)
    ]
    points = pd.concat(flights).assign(dataset="mine")
    points = clean_flights(points.assign(icao24=np.nan, callsign=np.nan) if is_anonymous else points)
    library = Library.of(points[points["flight_id"].isin(["id1", "id2"])])

    assert split_as_learnt(list_flights(points), library).tolist() == ["train", "train", "train", "test"]
