"""What an analyst would check before publishing additional time and its cost."""

from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

from airside.airports.places import airports, from_airport_m
from airside.errors import AirsideError
from airside.holding import HoldingSettings, measure_arrivals
from airside.holding.report.notes import level_note, method_notes
from airside.holding.report.opening import headline
from airside.holding.report.summary import Body
from airside.holding.tables import with_costs
from tests.airports.tracks import EGLL_27L, to_runway
from tests.support import NOON

STRAIGHT_IN = [(700, 0, 220, -900)]


def test_no_lap_stays_in_the_reference_where_the_hold_is_left_on_another_course():
    """The way in crosses the fix at 100° to the right-hand racetrack's inbound leg, along which the flight leaves."""
    inbound, outbound = (620, 0, 220, -500), (300, 0, 220, -700)
    turn, leg = (60, 3, 220, 0), (60, 0, 220, 0)
    held = to_runway(EGLL_27L, inbound, (27, 3, 220, 0), (25, 0, 220, 0), *[turn, leg] * 3, outbound)
    direct = to_runway(EGLL_27L, inbound, (33, -3, 220, 0), outbound, step_s=1)
    true_s = (np.hypot(*from_airport_m(direct, "EGLL").T) < 40 * 1852).sum()

    arrival = measure_arrivals(held).iloc[0]

    assert arrival["reference_s"] == pytest.approx(true_s, abs=45)


@pytest.mark.parametrize(("higher_ft", "is_counted"), [(0, False), (3000, True)])
def test_a_scrap_of_track_long_before_the_approach_is_no_entry_unless_the_descent_went_on(higher_ft, is_counted):
    approach = to_runway(EGLL_27L, *STRAIGHT_IN, flight_id="one")
    inside = approach[np.hypot(*from_airport_m(approach, "EGLL").T) < 41 * 1852]
    early = pd.Timedelta(minutes=22)
    scrap = inside.head(24).assign(timestamp=inside["timestamp"] - early, altitude=inside["altitude"] + higher_ft)

    alone, after_scrap = (measure_arrivals(each)["entered"].item() for each in (inside, pd.concat([scrap, inside])))

    assert alone > NOON
    assert after_scrap == (alone - early if is_counted else alone)


def test_settings_may_be_a_dict_and_a_wrong_key_is_named():
    points = to_runway(EGLL_27L, *STRAIGHT_IN)
    settings = {"prices": {"delay_eur_per_min": 120}, "terminal_area": {"reference_s": 600}}

    arrival = measure_arrivals(points, settings=settings, ingest={"day_first": True}).iloc[0]

    assert arrival["cost_eur"] == pytest.approx(2 * (arrival["terminal_s"] - 600))
    with pytest.raises(AirsideError, match=r"Did you mean 'prices\.delay_eur_per_min'"):
        measure_arrivals(points, settings={"delay_eur_per_min": 120})


def body(settings=None, **columns):
    """Two arrivals that lost five minutes each, four of them in a hold."""
    same = {"airport": "EGLL", "entry_sector": "060-100", "runway": "27L", "runway_basis": "table", "is_night": False}
    times = {"additional_s": 300.0, "holding_s": 240.0, "inner_holding_s": 240.0, "reference_basis": "estimated"}
    fuel = {"typecode": "A320", "fuel_type": "A320", "fuel_basis": "fitted", "additional_fuel_kg": 200.0}
    rows = pd.DataFrame(same | times | fuel | {"untimed_because": None} | columns, index=range(2))
    return SimpleNamespace(arrivals=with_costs(rows, (settings or HoldingSettings()).prices))


def notes(settings=None, **columns):
    return " ".join(method_notes(body(settings, **columns), settings or HoldingSettings()))


def test_the_notes_give_the_source_of_each_price():
    some = HoldingSettings(prices={"fuel_eur_per_kg": 1})
    every = HoldingSettings(prices={"delay_eur_per_min": 1, "fuel_eur_per_kg": 1, "co2_eur_per_t": 1})

    assert "Standard Inputs for Economic Analyses 10.0.1, with delay at 2022 prices." in notes()
    assert "but for your fuel_eur_per_kg" in notes(some)
    assert "Standard Inputs" not in notes(every)


def test_the_notes_say_when_a_jumbos_fuel_costs_more_than_the_flat_price():
    assert "fuel alone" not in notes()
    assert "For 1 arrival, fuel alone cost more" in notes(additional_fuel_kg=[200.0, 680.0])


def test_the_notes_name_a_group_whose_estimate_no_flight_came_near():
    assert "No flight of" not in notes(additional_s=[300.0, 900.0])
    assert "No flight of EGLL 060-100 to 27L (2 arrivals)" in notes(additional_s=[600.0, 900.0])


def test_the_level_time_of_cropped_tracks_is_marked():
    assert "too short" not in level_note(pd.DataFrame({"seen_from_nm": [250, 900]}))
    assert "too short for 2 arrivals" in level_note(pd.DataFrame({"seen_from_nm": [40, 40, 900]}))


@pytest.mark.parametrize(
    ("columns", "sentence"),
    [
        ({}, " That includes the holding."),
        ({"inner_holding_s": [240.0, 0.0]}, " That includes 50% of the holding."),
        ({"additional_s": [300.0, np.nan]}, " That includes 50% of the holding."),
        ({"holding_s": 0.0, "inner_holding_s": 0.0}, ""),
    ],
)
def test_the_summary_says_how_much_of_the_holding_is_in_the_additional_time(columns, sentence):
    assert Body._overlap(body(**columns)) == sentence


@pytest.mark.parametrize("is_table", [False, True])
@pytest.mark.parametrize("count", [1, 2, 45])
def test_the_headline_keeps_to_30_words_at_the_airports_with_the_longest_names(count, is_table):
    longest = airports()["name"].str.split().str.len().nlargest(count).index
    rows = pd.DataFrame({"airport": longest.repeat(2), "holdings": [1, 0] * count})
    facts = {"arrivals": len(rows), "timed_arrivals": 1, "additional_minutes_per_arrival": 3.0}
    facts |= {"periods_with_holding": 9, "periods_without_fuel": 1, "fuel_kg": 5000.0}
    causes = {"has_causes": True, "main_share": ("fuel", {"weather": 0.4, "unknown": 0.1})}
    tables = {"arrivals": rows, "periods": rows, "is_table": is_table}

    sentence = headline(SimpleNamespace(simulated=not is_table, metrics=lambda: facts, **tables, **causes))

    assert len(sentence.split()) <= 30
    assert sentence.endswith("weather caused at least 40% of the holding fuel.")
