"""Cleaning and resampling, on flights whose true path pyproj gives."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.interpolate import CubicSpline

from airside.flights import align_to_takeoff, align_to_waypoint, clean_flights, resample_flights
from airside.flights.cleaning.steps import clean_with_counts
from airside.flights.ingest import ingest_tables
from airside.flights.settings import IngestSettings
from airside.readers import read_flights
from airside.readers.sources import find_files
from tests.support import NOON, flight, metres_apart


def fates(points):
    counts = clean_with_counts(points)[1]
    assert sum(count for name, count in counts.items() if not name.startswith("derived")) == len(points)
    return {name: count for name, count in counts.items() if count and name != "kept"}


def later(minutes):
    return NOON + pd.Timedelta(minutes=minutes)


def spoilt(rows, **values):
    points = flight()
    for name, value in values.items():
        points.loc[rows, name] = value
    return points


@pytest.mark.parametrize(
    ("points", "expected"),
    [
        (flight(), {}),
        (pd.concat([flight(), flight()[:7]]).sample(frac=1, random_state=0), {"duplicate": 7}),
        (spoilt([50], latitude=45.1), {"position_spike": 1}),
        (spoilt([50, 51, 52], longitude=[9.0, 9.01, 9.02]), {"position_spike": 3}),
        (spoilt([0], latitude=0.0, longitude=0.0), {"position_spike": 1, "fragment": 1}),
        (spoilt([50], altitude=38_000.0), {"altitude_spike": 1}),
        (spoilt([50, 60], altitude=[np.nan, -np.inf]), {"no_plausible_altitude": 2}),
        (spoilt([50], latitude=np.nan), {"no_time_or_position": 1}),
        (spoilt(range(50, 60), **flight().loc[49, ["latitude", "longitude"]]), {"frozen_position": 10}),
        (spoilt([50], position_age_s=60.0), {"stale_position": 1}),
        (spoilt([50], groundspeed=15_218.0, track=5563.0), {"derived_groundspeed": 1, "derived_track": 1}),
        (spoilt(range(50, 60), track=125.0), {"derived_track": 10}),
        (flight(speed_kt=15, altitude=300.0), {"on_the_ground": 121}),
    ],
)
def test_each_dropped_row_is_counted_by_its_reason(points, expected):
    assert fates(points) == expected


def test_taxiing_with_a_stuck_speed_is_on_the_ground():
    assert clean_flights(flight(speed_kt=15, altitude=300.0).assign(groundspeed=130.0)).empty


@given(latitude=st.floats(-89, 89), longitude=st.sampled_from([-179.9, 0.0, 179.9]), track=st.floats(0, 360))
def test_missing_velocities_are_derived_and_resampling_stays_on_the_path_anywhere(latitude, longitude, track):
    truth = flight(latitude, longitude, track, 300, altitude=30_000 + 100.0 * np.arange(61))

    flights = clean_flights(truth[::2].drop(columns=["groundspeed", "track", "vertical_rate"]))

    np.testing.assert_allclose(flights[["groundspeed", "vertical_rate"]], [[450, 1200]] * 31, rtol=2e-3)
    assert np.abs((flights["track"] - truth["track"][::2].to_numpy() + 180) % 360 - 180)[1:].max() < 0.2
    for method in ("linear", "cubic"):
        assert metres_apart(resample_flights(flights, 5, method), truth).max() < 1


@pytest.mark.parametrize("method", ["linear", "cubic"])
def test_track_wraps_through_north(method):
    points = flight(track=0, seconds=30, step_s=10, speed_kt=150).assign(track=[342.0, 354, 6, 18])

    track = resample_flights(clean_flights(points), 5, method)["track"][3]

    assert min(track, 360 - track) == pytest.approx(0, abs=1e-6)


def test_no_longitude_is_resampled_the_long_way_round_the_antimeridian():
    flights = clean_flights(pd.concat([flight(0, 179.75, 90, 240, 10), flight(0, -179.75, 270, 240, 10, icao24="b")]))

    assert resample_flights(flights, 1)["longitude"].abs().min() > 179


def test_cubic_resampling_is_scipys_natural_spline():
    points = flight(altitude=30_000 + 500 * np.sin(np.arange(121) / 5)).drop(index=[3, 4, 20, 50])
    both = clean_flights(pd.concat([points, flight(47, icao24="other")]))

    resampled = resample_flights(both, 1, "cubic").query("icao24 == '3944e1'")

    spline = CubicSpline(5 * points.index, points["altitude"], bc_type="natural")
    np.testing.assert_allclose(resampled["altitude"], spline(np.arange(601)))


@pytest.mark.parametrize("method", ["linear", "cubic"])
def test_nothing_is_interpolated_across_a_gap(method):
    resampled = resample_flights(clean_flights(flight().drop(index=range(40, 80))), 1, method)

    assert not resampled["timestamp"].between(later(3.26), later(6.66)).any()
    assert (resampled["flight_id"].nunique(), set(resampled["segment"])) == (1, {0, 1})


def test_a_day_splits_at_long_silences_and_at_turnarounds():
    low = {"speed_kt": 150, "altitude": 2000.0}
    taxi = flight(45, 5.6, start=later(11), speed_kt=10, altitude=300.0)
    day = pd.concat([flight(**low), taxi, flight(45, 5.65, start=later(22), **low), flight(start=later(300))])

    starts = clean_flights(day).groupby("flight_id", observed=True)["timestamp"].min()

    assert starts.dt.floor("min").tolist() == [later(0), later(22), later(300)]
    assert starts.index[0] == "3944e1_20240623_120000"


def test_two_recordings_of_a_flight_merge_but_one_address_in_two_places_does_not():
    whole = flight(seconds=1200, step_s=1)
    first, second = whole[:800:5].assign(flight_id="a"), whole[402::5].assign(flight_id="b")

    merged = clean_flights(pd.concat([second, first, flight(50, flight_id="c")]))

    assert merged.groupby("flight_id", observed=True)["timestamp"].max().to_dict() == {
        "a": second["timestamp"].max(),
        "c": later(10),
    }
    assert set(merged["segment"]) == {0}


def test_two_aircraft_that_share_a_flight_id_both_come_out_whole():
    points = pd.concat([flight(flight_id="1"), flight(50, icao24="other", flight_id="1")])

    resampled = resample_flights(clean_flights(points), 5)

    assert resampled.groupby(["flight_id", "icao24"], observed=True).size().tolist() == [121, 121]


def test_the_users_own_columns_and_order_of_rows_make_no_difference():
    flights = clean_flights(pd.concat([flight(squawk="7000"), flight(47, icao24="ABC123", squawk="1000")]))

    shuffled = resample_flights(flights.sample(frac=1, random_state=0), 7).sort_values(["squawk", "timestamp"])

    expected = resample_flights(flights, 7).sort_values(["squawk", "timestamp"])
    np.testing.assert_array_equal(shuffled["latitude"], expected["latitude"])
    assert set(flights.query("squawk == '1000'")["icao24"]) == {"abc123"}


def test_traffic_goes_in_and_comes_out():
    from traffic.core import Traffic

    cleaned = resample_flights(clean_flights(Traffic(pd.concat([flight(), flight(47, icao24="abc123")]))), 10)

    assert isinstance(cleaned, Traffic)
    assert [len(each) for each in cleaned] == [61, 61]


def test_a_flight_across_midnight_and_files_comes_out_once_whatever_the_partitions(tmp_path):
    midnight = pd.Timestamp("2024-06-24 00:00Z")
    points = pd.concat(
        [flight(40 + n / 10, start=midnight - pd.Timedelta(seconds=15 * n), icao24=f"a{n:05d}") for n in range(30)]
    )
    for day, rows in points.groupby(points["timestamp"].dt.date):
        rows.to_csv(tmp_path / f"{day}.csv")

    tables = ingest_tables(find_files("flights", [str(tmp_path)]), IngestSettings(partition_points=1000))

    parts = [chunk.astype({"flight_id": str}) for chunk in tables["points"]]
    together = clean_flights(read_flights(tmp_path)).astype({"flight_id": str})
    assert len(parts) > 2
    assert sum(part["flight_id"].nunique() for part in parts) == 30
    columns = ["flight_id", "timestamp", "segment", "latitude"]
    pd.testing.assert_frame_equal(
        *(table[columns].sort_values(columns, ignore_index=True) for table in (pd.concat(parts), together))
    )


def test_time_is_aligned_to_a_waypoint_between_two_points():
    waypoint = flight(step_s=1).loc[123]
    flights = clean_flights(pd.concat([flight(step_s=30), flight(50, icao24="far")]))

    aligned = align_to_waypoint(flights, waypoint["latitude"], waypoint["longitude"]).groupby("icao24", observed=True)

    assert aligned["aligned_s"].min().to_dict() == pytest.approx({"3944e1": -123, "far": np.nan}, abs=0.05, nan_ok=True)


def test_time_is_aligned_to_takeoff_and_an_overflight_has_none():
    climb = flight(speed_kt=180, altitude=900 + 150.0 * np.arange(121), vertical_rate=1800.0)

    aligned = align_to_takeoff(clean_flights(pd.concat([climb, flight(50, icao24="high")])), field_elevation_ft=300)

    first = aligned.groupby("icao24", observed=True)["aligned_s"].min().to_dict()
    assert first == pytest.approx({"3944e1": 20, "high": np.nan}, nan_ok=True)
