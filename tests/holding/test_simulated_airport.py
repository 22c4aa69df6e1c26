import numpy as np
import pandas as pd
import pytest
from pyproj import Geod

from airside.holding.simulator import simulate_airport

BILLUND = (9.15178, 55.7403)
# From OurAirports.
RUNWAY_ENDS = {"09": (9.13244, 55.73970), "27": (9.18177, 55.74120)}


@pytest.fixture(scope="module")
def airport():
    return simulate_airport(days=4, seed=0)


def test_turning_300_degrees_above_4500_ft_does_not_tell_who_held(airport):
    points = airport.points
    track = points.groupby("icao24")["track"].transform(np.unwrap, period=360)
    turned = track[points["altitude"] > 4500].groupby(points["icao24"]).agg(np.ptp)
    flagged, held = set(turned.index[turned >= 300]), set(airport.holdings["icao24"])

    assert 2 * len(flagged & held) / (len(flagged) + len(held)) < 0.85


def test_every_entry_and_long_legs_in_strong_wind_are_flown(airport):
    assert set(airport.holdings["entry"]) == {"direct", "teardrop", "parallel"}
    assert len(airport.holdings.query("leg_s >= 200 and wind_kt >= 40")) >= 5


def test_the_true_times_and_runways_are_where_the_tracks_are(airport):
    def at(moment):
        arrivals = airport.arrivals.sort_values(moment)
        points = airport.points.sort_values("timestamp")
        return pd.merge_asof(arrivals, points, left_on=moment, right_on="timestamp", by="icao24", direction="nearest")

    def away_m(rows, places):
        return Geod(ellps="WGS84").inv(rows["longitude"], rows["latitude"], *np.transpose(places))[2]

    entering, landing = at("entered"), at("touchdown")

    assert np.median(away_m(entering, [BILLUND] * len(entering))) == pytest.approx(40 * 1852, abs=200)
    assert np.quantile(away_m(landing, landing["runway"].map(RUNWAY_ENDS).tolist()), 0.95) < 1000
    assert landing["altitude"].max() < 400
    assert landing.groupby("runway")["track"].median().to_dict() == pytest.approx({"09": 87, "27": 267}, abs=2)


def test_only_holding_and_vectors_add_to_the_unimpeded_time(airport):
    arrivals = airport.arrivals
    added_s = (arrivals["touchdown"] - arrivals["entered"]).dt.total_seconds() - arrivals["unimpeded_s"]
    is_free = (arrivals["vectors"] == "direct") & ~arrivals["icao24"].isin(airport.holdings["icao24"])

    assert added_s[is_free].between(-5, 90).all()
    assert added_s[~is_free].quantile(0.02) > 90


def test_a_seed_gives_the_same_flights_at_any_sampling():
    dense, sparse = (simulate_airport(days=1, step_s=step_s) for step_s in (10, 60))

    pd.testing.assert_frame_equal(dense.arrivals, sparse.arrivals)
