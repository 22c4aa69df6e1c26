"""Selected altitude, selected heading and squawk, from the file to the cleaned and resampled points."""

import json

import numpy as np
import pandas as pd

from airside.flights import clean_flights, resample_flights
from airside.readers import read_flights
from airside.readers.flights.layouts import Layout, shipped_layouts
from tests.support import NOON, flight, real


def seconds_of(points):
    return (points["timestamp"] - NOON).dt.total_seconds()


def test_a_selection_stands_from_when_it_is_heard_until_it_is_stale():
    points = flight()
    points["selected_mcp"] = seconds_of(points).map({100: 24_000, 200: 11_000})

    resampled = resample_flights(clean_flights(read_flights(points)), 1)

    selected = resampled["selected_altitude"].set_axis(seconds_of(resampled))
    np.testing.assert_array_equal(selected[[99, 100, 199, 200, 350, 400]], [np.nan, 24e3, 24e3, 11e3, 11e3, np.nan])


def test_the_planned_cruise_serves_only_where_no_clearance_is_heard():
    cleared, other = flight(selected_fms=38_000), flight(50, icao24="abc123", selected_fms=36_000)
    cleared["selected_mcp"] = np.where(np.arange(len(cleared)) % 3 == 0, 20_000, np.nan)
    points = pd.concat([cleared, other], ignore_index=True)

    for flights in (clean_flights(points), clean_flights(read_flights(points))):
        by_aircraft = flights.groupby("flight_id", observed=True)["selected_altitude"].unique()
        assert sorted(map(list, by_aircraft)) == [[20_000], [36_000]]


def test_a_real_trace_keeps_what_its_details_say():
    path = real("adsb/format_readsb/trace_full_ac134a.json")
    trace = json.loads(path.read_text())
    said = {round(trace["timestamp"] + entry[0], 2): entry[8] for entry in trace["trace"] if entry[8]}

    flights = clean_flights(read_flights(path))

    details = pd.DataFrame([said.get(round(time.timestamp(), 2), {}) for time in flights["timestamp"]])
    for ours, theirs in [("selected_altitude", "nav_altitude_mcp"), ("selected_heading", "nav_heading")]:
        is_said = details[theirs].notna()
        assert is_said.sum() > 100
        np.testing.assert_allclose(flights[ours][is_said], details[theirs][is_said], rtol=1e-6)
        assert flights[ours].notna().mean() > 0.9
    assert set(flights["squawk"].dropna()) <= set(details["squawk"])
    assert flights["squawk"].notna().mean() > 0.9


def test_a_squawk_keeps_its_zeros_and_does_not_decide_the_layout(tmp_path):
    points = flight(squawk=421, selected_heading=-90).drop(columns=["groundspeed", "track", "vertical_rate"])
    points.assign(altitude=points["altitude"] / 100).to_csv(tmp_path / "levels.csv", index=False)
    columns = {name: name for name in points if name not in {"squawk", "selected_heading"}}
    layouts = {**shipped_layouts(), "levels": Layout(columns=columns, units={"altitude": "FL"})}
    points.to_csv(tmp_path / "feet.csv", index=False)

    flights = clean_flights(read_flights(tmp_path / "feet.csv"))

    assert set(flights["squawk"]) == {"0421"}
    assert set(flights["selected_heading"]) == {270}
    np.testing.assert_allclose(read_flights(tmp_path / "levels.csv", layouts)["altitude"], points["altitude"])
