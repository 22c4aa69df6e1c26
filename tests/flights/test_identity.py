"""A flight is one aircraft's one journey: what was recorded twice counts once, and two aircraft stay two."""

import numpy as np
import pandas as pd
import pytest

from airside.flights import clean_flights
from airside.flights.cleaning.steps import clean_with_counts
from airside.flights.listing import list_flights
from airside.holding import detect_holdings
from airside.readers import read_flights
from tests.support import NOON, flight, manoeuvre, real

LAP = [(60, 3), (90, 0), (60, 3), (90, 0)]
ARRIVAL = [(300, 0, -1200), *LAP, (200, 0, -1200), (30, 3, -800), (300, 0, -800)]


def after(seconds):
    return NOON + pd.Timedelta(seconds=seconds)


def flights_in(*tables):
    return list_flights(clean_flights(pd.concat(tables)))


def arrival(late_s=0, north_m=0, altitude=20_000, **columns):
    place = (50 + north_m / 111_200, -20.0)
    return manoeuvre(*ARRIVAL, speed_kt=250, altitude=altitude, place=place, start=after(late_s), **columns)


def noisy(points, metres=40):
    noise = np.random.default_rng(0).normal(0, metres / 111_200, (2, len(points)))
    return points.assign(latitude=points["latitude"] + noise[0], longitude=points["longitude"] + noise[1])


@pytest.mark.parametrize("icao24", ["3944e1", None])
def test_an_id_that_comes_back_the_next_day_is_another_flight(icao24):
    days = [flight(flight_id="CX1", icao24=icao24, start=after(86_400 * day)) for day in range(2)]

    flights = flights_in(*days)

    assert flights["flight_id"].tolist() == ["CX1", "CX1_20240624_120000"]
    assert flights["given_id"].tolist() == ["CX1", "CX1"]


def test_a_given_id_holds_across_an_ocean_but_not_back_to_the_next_days_departure():
    whole = flight(50, -60, 60, seconds=5 * 3600, step_s=60, flight_id="BA1")
    crossing = whole.drop(index=range(30, 270))

    assert len(flights_in(crossing)) == 1
    assert len(flights_in(crossing, crossing.assign(timestamp=crossing["timestamp"] + pd.Timedelta(hours=12)))) == 2


def test_a_turnaround_below_the_receivers_horizon_is_two_flights():
    down = manoeuvre((300, 0, -800), speed_kt=150, altitude=5000)
    up = manoeuvre((300, 0, 1500), speed_kt=150, altitude=1000, place=(50, -19.6), start=after(1700))

    assert len(flights_in(down, up)) == 2


@pytest.mark.parametrize(
    "copy",
    [
        arrival(icao24=None),
        arrival(icao24=None, callsign=None, source="b.csv"),
        arrival(late_s=6, icao24="~3944e1"),
        arrival(late_s=6, icao24="~2a0001", callsign=None),
        noisy(arrival(late_s=-3, icao24="~2a0001", callsign=None)),
        arrival(late_s=2, icao24=None, callsign=None, flight_id="7", step_s=60),
        arrival(late_s=40, flight_id="7"),
    ],
    ids=["callsign only", "no label", "~ late", "~ unnamed", "~ early and noisy", "sparse", "another id"],
)
def test_a_copy_is_dropped_and_the_original_is_left_as_it_was(copy):
    original = arrival(source="a.csv")

    flights, counts = clean_with_counts(pd.concat([copy, original]))

    columns = ["flight_id", "icao24", "callsign", "segment", "timestamp", "latitude"]
    pd.testing.assert_frame_equal(flights[columns], clean_flights(original)[columns])
    assert counts["recorded_twice"] == len(copy)


@pytest.mark.parametrize("late_s", [-8, 3, 6])
def test_a_feed_with_the_same_address_and_another_clock_does_not_make_the_path_zigzag(late_s):
    flights = clean_flights(pd.concat([arrival(source="a.csv"), arrival(late_s=late_s, source="b.csv")]))

    settled = flights[flights["timestamp"] > after(40)]
    assert settled[["flight_id", "segment", "source"]].nunique().tolist() == [1, 1, 1]
    assert len(settled) > 210


UNNAMED = {"icao24": None, "callsign": None}


@pytest.mark.parametrize(
    "other",
    [{"late_s": 6}, {"late_s": 30}, {"late_s": 90}, {"north_m": 150}, {"north_m": 3000}, {"altitude": 21_000}],
    ids=["close trail", "trail", "3 NM trail", "formation", "abreast", "stack"],
)
@pytest.mark.parametrize("labels", ["addresses", "callsigns", "ids"])
def test_two_aircraft_that_are_close_stay_two(other, labels):
    first, second = {
        "addresses": ({}, {"icao24": "3944e2"}),
        "callsigns": ({"icao24": None}, {"icao24": None, "callsign": "AFR2"}),
        "ids": (UNNAMED | {"flight_id": "1"}, UNNAMED | {"flight_id": "2"}),
    }[labels]

    flights = flights_in(arrival(**first), arrival(**other, **second))

    assert flights["points"].tolist() == [len(arrival())] * 2


def test_a_track_with_no_address_does_not_join_the_two_that_it_fits():
    assert len(flights_in(arrival(), arrival(late_s=8, icao24="3944e2"), arrival(late_s=4, icao24="~1"))) == 2


def test_a_second_feed_fills_the_firsts_silence_and_lends_its_labels():
    whole = arrival()
    first = whole.drop(index=range(60, 120)).assign(icao24=None)[:-40]

    flights = clean_flights(pd.concat([first, whole[10:].assign(typecode="A320")]))

    assert flights[["flight_id", "segment", "icao24", "typecode"]].drop_duplicates().to_numpy().tolist() == [
        ["AFR1_20240623_120000", 0, "3944e1", "A320"]
    ]
    assert flights["timestamp"].iloc[-1] == whole["timestamp"].iloc[-1]


@pytest.mark.parametrize("step_s", [1, 5, 60])
@pytest.mark.parametrize("labels", [{"callsign": "DLH2"}, {"altitude": 31_000.0}, {"callsign": None}])
def test_two_aircraft_far_apart_with_one_address_are_both_kept(labels, step_s):
    both = flight(step_s=step_s), flight(47, step_s=step_s, start=after(60), **labels)

    flights = flights_in(*both)

    assert flights["points"].tolist() == [len(each) for each in both]
    assert flights["flight_id"].is_unique


@pytest.mark.parametrize("speed_kt", [250, 170])
@pytest.mark.parametrize(
    "fault",
    [
        {"onground": True},
        {"callsign": "A#R1"},
        {"icao24": "3944f1"},
        {"flight_id": "2"},
        {"groundspeed": 0.0},
        {"track": 0.0},
        {"vertical_rate": 9000.0},
    ],
    ids=lambda fault: next(iter(fault)),
)
def test_one_bad_field_for_155_s_neither_splits_a_flight_nor_shortens_its_holding(fault, speed_kt):
    sound = manoeuvre((200, 0), *LAP * 2, (200, 0), speed_kt=speed_kt, altitude=12_000, onground=False, flight_id="1")
    spoilt = sound.copy()
    spoilt.loc[70:100, list(fault)] = list(fault.values())

    flights = clean_flights(spoilt)

    assert (flights["flight_id"].nunique(), flights["segment"].nunique()) == (1, 1)
    found, expected = (
        (holdings["stop"] - holdings["start"]).dt.total_seconds() for holdings in map(detect_holdings, (flights, sound))
    )
    assert found.tolist() == pytest.approx(expected.tolist(), abs=10)
    assert expected.sum() > 500


@pytest.mark.parametrize("fault", [{"callsign": "A#R1"}, {"altitude": 0.0}, {"onground": True}])
def test_one_bad_field_does_not_split_a_slow_descent_known_only_by_its_callsign(fault):
    points = manoeuvre((900, 0, -500), speed_kt=120, icao24=None, onground=False)
    points.loc[70:110, list(fault)] = list(fault.values())

    assert flights_in(points)["callsign"].tolist() == ["AFR1"]


def test_a_velocity_that_is_wrong_from_the_start_drops_nothing():
    assert len(clean_flights(flight(step_s=10).assign(track=250.0))) == 61


def test_cutting_the_input_changes_no_earlier_point_of_a_flight_with_a_copy_and_a_namesake():
    copy, namesake = arrival(late_s=6, icao24="~1"), flight(45, -20, start=after(100), callsign="DLH2")
    points = pd.concat([arrival().drop(index=range(80, 120)), copy, namesake])

    for cut in map(after, [130, 420, 500, 700]):
        whole, partial = clean_flights(points), clean_flights(points[points["timestamp"] <= cut])

        expected = whole[whole["timestamp"] <= cut].reset_index(drop=True)
        pd.testing.assert_frame_equal(partial, expected, check_categorical=False)


def test_hong_kong_with_flight_numbers_as_ids_has_226_flights():
    points = read_flights(real("adsb/hongkong_arrivals"))
    points["flight_id"] = points["source"].str.extract(r"([^/]+)\.csv")[0]

    for table in (points, points.drop(columns=["icao24", "callsign"])):
        flights = flights_in(table)

        assert (len(flights), flights["flight_id"].nunique()) == (226, 226)
        assert flights["given_id"].nunique() < 160


def test_real_rows_dealt_among_files_give_the_same_flights():
    points = read_flights(real("adsb/toulouse_arrivals/2024-10-05.parquet"))

    dealt = points.assign(source=np.random.default_rng(0).choice(["a", "b"], len(points)))

    pd.testing.assert_frame_equal(*(clean_flights(each).drop(columns="source") for each in (dealt, points)))


def test_heathrow_without_its_list_has_the_flights_that_its_addresses_show():
    with_list = flights_in(read_flights(real("adsb/heathrow")))

    alone = flights_in(read_flights(real("adsb/heathrow/egll-positions-rt.csv")))

    assert alone["flight_id"].tolist() == with_list["flight_id"].tolist()
    assert (alone["points"] > 100).sum() == 39
