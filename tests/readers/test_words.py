"""Regulations, pilot reports and the holding table: their words, zones, units and repeats."""

import pandas as pd
import pytest

from airside.errors import AirsideError
from airside.readers.holding_table import read_holding_table
from airside.readers.pilot_reports import read_pilot_reports
from airside.readers.regulations import read_regulations
from airside.weather.metar import FLAGS
from tests.support import real

REASONS = {
    "weather": [
        *("Rain", "W", "D - De-icing", "Thunderstorms", "Runway closure due to snow", "bad_weather", "CB/TS"),
        *("WEATHER / LOW CEILINGS", "No staff, fog", "Crosswinds", "Not capacity but fog", "No landings in fog"),
    ],
    "other": [
        *("Runway servicing", "Capacity (not due to weather)", "non_weather", "Runway closure", "Non-weather"),
        *("NONWEATHER", "Staff training", "Weather radar failure", "Strike; no snow or ice", "D-ATIS failure"),
        *("Not weather-related", "Weather not a factor", "C - ATC Capacity", "Wake turbulence", "Police event"),
    ],
}
REPORTS = {
    "severe": ["SEV", "MOD-SVR", "NO MOD, SEV ABV 100", "MOD OCNL SEVERE", "NEG BLW 080 SEV080-100"],
    "moderate": ["LGTMOD", "MOD, NO SEV", "NEG-MOD", "NIL TO MOD", "MOD CHOP SEV ICING", "mod (not severe)"],
    "light": ["LGT NEG SEV", "LGT, NO MOD OR SEV", "NEG-LGT", "SMOOTH OCNL LGT CHOP"],
    "nil": ["SMOOTH, SEVERAL LAYERS", "NEG", "NO TURBULENCE"],
    "unknown": ["NEG SEV", "NO SEVERE", "SEV NOT ENCOUNTERED", "MODE C FLIGHT", "SEVEN MILES OUT"],
}


def regulations(**columns):
    usual = {"airport": "EGLL", "start": "2024-02-01 07:00", "end": "2024-02-01 09:00", "reason": ["W"]}
    return pd.DataFrame(usual | columns)


def pilot_reports(**columns):
    return pd.DataFrame({"time": "2024-02-01 07:00", "lat": 34.2, "lon": -118.3, "turbulence": ["MOD"]} | columns)


def half_hours(**columns):
    usual = {"speed": 4.1, "gust": 0, "visibility": 9999, "ceiling": 610, "cover": [6]} | dict.fromkeys(FLAGS, False)
    stated = {name.split()[0] for name in columns}
    return pd.DataFrame({name: value for name, value in usual.items() if name not in stated} | columns)


@pytest.mark.parametrize("cause", REASONS)
def test_reasons_are_matched_whole_with_their_negations(cause):
    reasons = REASONS[cause]

    read = read_regulations(regulations(reason=reasons, airport=[f"X{at}" for at in range(len(reasons))]))

    assert dict(zip(reasons, read["cause"], strict=True)) == dict.fromkeys(reasons, cause)


@pytest.mark.parametrize("reason", ["Terrain", "Not staffing", "X", "A-CDM"])
def test_a_reason_that_names_no_cause_is_refused(reason):
    with pytest.raises(AirsideError, match="no known reason"):
        read_regulations(regulations(reason=[reason]))


@pytest.mark.parametrize(
    ("start", "zone"), [("07:00 UTC+1", None), ("07:00 CET", None), ("07:00", "Europe/Paris"), ("06:00Z", "Asia/Tokyo")]
)
def test_a_regulation_keeps_its_zone_and_may_end_at_midnight(start, zone):
    read = read_regulations(regulations(start=f"2024-02-01 {start}", end="2024-02-01 24:00 UTC"), timezone=zone)

    assert read.loc[0, ["start", "end"]].tolist() == [
        pd.Timestamp("2024-02-01 06:00Z"),
        pd.Timestamp("2024-02-02 00:00Z"),
    ]


def test_regulations_in_two_files_count_once():
    assert len(read_regulations([regulations(), regulations(reason=["Fog", "C"], airport="LHR")])) == 2


@pytest.mark.parametrize("intensity", REPORTS)
def test_intensities_are_matched_whole_with_their_negations(intensity):
    texts = REPORTS[intensity]

    read = read_pilot_reports(pilot_reports(turbulence=texts, altitude=range(0, 100 * len(texts), 100)))

    assert dict(zip(texts, read["reported"].fillna("unknown"), strict=True)) == dict.fromkeys(texts, intensity)


@pytest.mark.parametrize(
    ("columns", "feet"),
    [
        ({"altitude (m)": 1524}, 5000),
        ({"altitude_m": 1524}, 5000),
        ({"FL": 50}, 5000),
        ({"Flight level": "050"}, 5000),
        ({"altitude (FL)": 50}, 5000),
        ({"altitude (m)": "FL050"}, 5000),
        ({"fl": 5000}, 5000),
        ({"fl": 300, "atrcc": "ZLA"}, 300),
    ],
)
def test_the_altitude_of_a_pilot_report_in_any_unit(columns, feet):
    read = read_pilot_reports(pilot_reports(**columns), timezone="America/Los_Angeles")

    assert read["altitude"].tolist() == pytest.approx([feet])
    assert read["timestamp"][0] == pd.Timestamp("2024-02-01 15:00Z")


@pytest.mark.parametrize("heading", ["altitude (kt)", "altitude (ft AGL)"])
def test_an_altitude_in_no_unit_of_altitude_is_refused(heading):
    with pytest.raises(AirsideError, match="not a unit"):
        read_pilot_reports(pilot_reports(**{heading: 500}))


def test_a_pilot_report_counts_once_but_each_aircraft_counts():
    first = pilot_reports(altitude=5000, aircraft="B738")
    second = pilot_reports(**{"altitude (m)": 1524.0}, turbulence="MOD", aircraft=["B738", "C172"])

    assert len(read_pilot_reports([first, second])) == 2


def test_nearly_every_real_pilot_report_with_text_has_an_intensity():
    table = pd.read_csv(real("lidar/pireps_iem/burbank_turbulence.csv")).dropna(subset="turbulence")

    assert read_pilot_reports(table)["reported"].notna().mean() > 0.99


def test_a_holding_table_in_stated_units_is_converted():
    stated = {"speed (kt)": 18, "gust_kt": 36, "visibility (km)": 4, "ceiling (ft AGL)": 5000, "fuel (t)": 1.5}

    read = read_holding_table(
        half_hours(**stated, start="2024-07-01 12:00").drop(columns="gust"), timezone="Europe/Paris"
    )

    names = ["speed", "gust", "visibility", "ceiling", "fuel_kg"]
    assert read.loc[0, names].tolist() == pytest.approx([9.26, 18.52, 4000, 1524, 1500])
    assert read["start"][0] == pd.Timestamp("2024-07-01 10:00Z")


def test_a_gust_with_no_unit_beside_a_speed_in_knots_is_refused():
    with pytest.raises(AirsideError, match="'gust' has no unit"):
        read_holding_table(half_hours(**{"speed (kt)": 18}, gust=30))


def test_overlapping_holding_tables_count_each_half_hour_once():
    timed = half_hours(cover=6, airport="EGLL", start=pd.date_range("2024", periods=4, freq="30min"))
    fuelled = half_hours(cover=6, fuel=[801.25, 93.71, 410.06])

    assert len(read_holding_table([timed[:3], timed[1:]])) == 4
    assert len(read_holding_table([fuelled[:2], fuelled[1:]])) == 3
    assert len(read_holding_table([half_hours(), half_hours(cover=[6, 8])])) == 3
    with pytest.raises(AirsideError, match=r"EGLL has rows for 2024-01-01 00:00 UTC that differ"):
        read_holding_table([timed, timed.assign(cover=8)])
