import numpy as np
import pandas as pd
import pytest
from pyproj import Geod

from airside.airports import find_movements, runway_ends
from airside.airports.fixes import nearest_fix
from airside.errors import AirsideError
from airside.flights import clean_flights
from airside.readers import read_flights
from airside.readers.runways import read_runways
from tests.airports.tracks import EGLL_27L, EGLL_27R, going_around, several, to_runway
from tests.support import NOON, flight, real

DESCENT = (120, 0, 180, -900)
HEADER = "airport_ident,le_ident,le_latitude_deg,le_longitude_deg,he_ident,he_latitude_deg,he_longitude_deg"


def movements(points, runways=None):
    return find_movements(clean_flights(points), runways)


def seconds_late(found, points):
    return (found["timestamp"] - points["timestamp"].iloc[-1]).total_seconds()


def test_bearings_come_from_the_ends_and_thresholds_are_displaced():
    listed = read_runways(real("airports/ourairports/runways.csv"))
    ends = runway_ends(listed).set_index(["airport", "runway"])
    paved = listed.query("airport_ident == 'EGLL' and le_ident == '09L'").iloc[0]

    threshold = ends.loc["EGLL", "09L"]
    apart_m = Geod(ellps="WGS84").inv(
        paved["le_longitude_deg"], paved["le_latitude_deg"], threshold["longitude"], threshold["latitude"]
    )[2]
    assert apart_m == pytest.approx(1007 * 0.3048, abs=1)
    assert ends.at[("VHHH", "07L"), "bearing_deg"] == pytest.approx(70.8, abs=0.1)  # listed as 74°


def test_a_fix_is_found_by_its_place_since_names_repeat():
    away_m, fix = nearest_fix(51.646, 0.152, "VOR")

    assert (fix["name"], away_m < 100) == ("LAM", True)


@pytest.mark.parametrize("step_s", [1, 60])
@pytest.mark.parametrize(("runway", "name"), [(EGLL_27L, "27L"), (EGLL_27R, "27R")])
def test_a_track_that_stops_short_still_gives_its_runway_and_touchdown(runway, name, step_s):
    whole = to_runway(runway, DESCENT, step_s=step_s)

    found = movements(whole[whole["altitude"] > 800])

    assert found[["movement", "airport", "runway", "runway_basis"]].values.tolist() == [
        ["landing", "EGLL", name, "table"]
    ]
    assert seconds_late(found.iloc[0], whole) == pytest.approx(0, abs=3)


@pytest.mark.parametrize("pressure_ft", [-900, 0, 900])
def test_the_days_pressure_does_not_pick_the_airport(pressure_ft):
    """The final to Roissy's 08R passes Le Bourget, and this track ends there."""
    whole = to_runway((48.9929, 2.5657, 85.2, 336), DESCENT, pressure_ft=pressure_ft)

    found = movements(whole[whole["longitude"] < 2.40])

    assert found["airport"].tolist() == ["LFPG"]


@pytest.mark.parametrize("step_s", [5, 60])
def test_go_arounds_are_counted_and_the_last_approach_lands(step_s):
    points = to_runway(EGLL_27L, DESCENT, *going_around(), *going_around(1200), step_s=step_s)

    found = movements(points)

    assert found["movement"].tolist() == ["go_around", "go_around", "landing"]
    assert seconds_late(found.iloc[-1], points) == pytest.approx(0, abs=3)


def test_positions_that_replay_the_final_are_no_go_around_and_no_later_landing():
    flown = to_runway(EGLL_27L, DESCENT)
    replayed = flown.tail(30).assign(timestamp=lambda rows: rows["timestamp"] + pd.Timedelta(minutes=4))

    found = movements(pd.concat([flown[:-4], replayed]))

    assert found["movement"].tolist() == ["landing"]
    assert seconds_late(found.iloc[0], flown) == pytest.approx(0, abs=3)


def test_a_take_off_has_its_runway_and_the_time_of_lift_off():
    seconds = np.arange(0, 241, 5)
    climb = flight(*EGLL_27R[:3], seconds=240, speed_kt=150, altitude=78 + (seconds - 30).clip(0) * 40.0)

    found = movements(climb.drop(columns="vertical_rate"))

    assert found[["movement", "airport", "runway"]].values.tolist() == [["takeoff", "EGLL", "27R"]]
    assert (found["timestamp"][0] - NOON).total_seconds() == pytest.approx(30, abs=6)


def test_runways_that_the_table_lacks_are_inferred_from_the_tracks():
    """Heathrow's 23 closed in 2005. The last of these tracks ends before it lines up."""
    runways = [(51.476, -0.435, 222.0, 78)] * 3 + [EGLL_27L]
    points = several(lambda number, **labels: to_runway(runways[number], DESCENT, **labels), 4)
    turning_in = to_runway((*runways[0][:2], 240.0, 78), DESCENT, start=NOON + pd.Timedelta(minutes=1))

    found = movements(pd.concat([points, turning_in[turning_in["altitude"] > 1800]])).sort_values("flight_id")

    assert found["runway"].tolist() == ["22", "22", "22", "22", "27L"]
    assert found["runway_basis"].tolist() == ["in use", "tracks", "tracks", "tracks", "table"]


def test_one_track_down_to_the_ground_shows_a_runway_where_no_other_is_in_use():
    found = movements(to_runway((51.476, -0.435, 222.0, 78), DESCENT))

    assert found[["runway", "runway_basis"]].values.tolist() == [["22", "tracks"]]


def test_a_users_table_replaces_the_packaged_one(tmp_path):
    (tmp_path / "runways.csv").write_text(f"{HEADER}\nLGW,8R,51.1451,-0.2125,26L,51.1518,-0.1660\n")
    runways = runway_ends(read_runways(tmp_path / "runways.csv"))
    points = several(lambda number, **labels: to_runway([EGLL_27L, EGLL_27R][number % 2], DESCENT, **labels), 6)

    found = movements(points, runways)

    assert runways[["airport", "runway"]].values.tolist() == [["EGKK", "08R"], ["EGKK", "26L"]]
    assert found["runway"].tolist() == ["27L", "27R"] * 3
    assert set(found["runway_basis"]) == {"tracks"}


@pytest.mark.parametrize(
    ("text", "message"),
    [(f"{HEADER}\nEGLL,09,,,27,,\n", "no runway with the positions"), ("airport,runway\nEGLL,27L\n", "OurAirports")],
)
def test_a_table_without_runway_ends_is_refused(tmp_path, text, message):
    (tmp_path / "runways.csv").write_text(text)

    with pytest.raises(AirsideError, match=f"runways.csv.*{message}"):
        read_runways(tmp_path / "runways.csv")


def test_barcelona_lands_on_one_runway_leaves_from_the_other_and_has_one_go_around():
    flights = clean_flights(read_flights(real("adsb/barcelona_modes")))

    found = find_movements(flights).query("airport == 'LEBL'")

    counts = found.value_counts(["movement", "runway"])
    assert counts["landing", "24R"] == counts["landing"].sum() >= 25
    assert counts["takeoff", "24L"] >= 0.9 * counts["takeoff"].sum() >= 25
    went_around = found["flight_id"][found["movement"] == "go_around"]
    assert set(flights["callsign"][flights["flight_id"].isin(went_around)].dropna()) == {"RYR13PK"}
