import numpy as np
import pandas as pd
import pytest

from airside.errors import AirsideError
from airside.flights.aircraft.performance import fuel_flow_kgps
from airside.holding import attribute_periods, find_holdings
from airside.holding.causes.periods import with_regulations
from airside.readers.holding_table import read_holding_table
from airside.readers.regulations import read_regulations
from airside.readers.sources import InputFiles, traffic_folder
from airside.weather.metar import FEATURES
from tests.support import NOON, flight, manoeuvre, real

HOLD = [(300, 0), (90, 2), (180, 0), (90, 2), (300, 0)]


def landing(seconds=900, speed_kt=200, **columns):
    """Straight in to Schiphol from the east, on a 3° slope."""
    outwards = flight(52.3086, 4.7639, 90, seconds, speed_kt=speed_kt, **columns)
    inwards = outwards[::-1].assign(timestamp=outwards["timestamp"].array, track=lambda rows: rows["track"] + 180)
    sink_fpm = speed_kt * 101.27 * np.tan(np.radians(3))
    return inwards.assign(altitude=np.linspace(seconds * sink_fpm / 60, 0, len(inwards)), vertical_rate=-sink_fpm)


def test_fuel_matches_the_recorded_flow_of_a_level_a320_of_unknown_mass():
    recorded = pd.read_json(traffic_folder() / "data/samples/performance/fuelflow_a320.json.gz")
    level = recorded[(recorded["altitude"].diff(30).shift(-15).abs() < 50) & (recorded["altitude"] > 3000)]

    flow_kgph = 3600 * fuel_flow_kgps("A320", level["groundspeed"].to_numpy(), level["altitude"].to_numpy())

    assert flow_kgph.mean() == pytest.approx(level["fuelflow"].mean(), rel=0.1)


def test_bank_and_mass_cost_fuel():
    speed, altitude = np.array([250.0]), np.array([9000.0])

    for name, heavy_kg in (("A320", 70_000.0), ("B789", 200_000.0)):
        straight = fuel_flow_kgps(name, speed, altitude)
        assert fuel_flow_kgps(name, speed, altitude, turn_rate_dps=2.0) > 1.04 * straight
        assert fuel_flow_kgps(name, speed, altitude, mass_kg=heavy_kg) > 1.04 * straight


def flow_kgph(name):
    """Level at FL100 and 220 kt indicated."""
    return 3600 * fuel_flow_kgps(name, np.array([256.0]), np.array([10_000.0]))[0]


@pytest.mark.parametrize(
    "pair", ["A19N A319", "A20N A320", "A21N A321", "A338 A332", "A339 A333", "B37M B737", "B38M B738", "B39M B739"]
)
def test_a_neo_or_max_burns_12_to_30_percent_less_than_its_predecessor(pair):
    new, old = pair.split()

    assert 0.12 <= 1 - flow_kgph(new) / flow_kgph(old) <= 0.30


@pytest.mark.parametrize(("name", "kgph"), [("A359", 4231), ("B789", 3953), ("B772", 5299), ("B77W", 5838)])
def test_wide_bodies_burn_about_what_the_poll_schumann_model_says(name, kgph):
    assert flow_kgph(name) == pytest.approx(kgph, rel=0.1)


def test_a_type_with_no_model_gets_its_classs_rate_and_says_so():
    types = ["A320", "A20N", "CRJX", "AT76", "C56X", "MD11", "ZZZZ"]
    points = pd.concat(
        manoeuvre(*HOLD, icao24=f"a0000{number}", callsign=name, typecode=name, altitude=6000 + 1000 * number)
        for number, name in enumerate(types)
    )

    holdings = find_holdings(points).set_index("typecode").loc[types]

    kg_per_min = 60 * holdings["fuel_kg"] / holdings["holding_s"]
    assert holdings["fuel_basis"].fillna("").tolist() == ["fitted", "scaled", "stand-in", *["class"] * 3, ""]
    # EUROCONTROL's rates. A turboprop burns well under its 19.9 kg of all regional aircraft.
    assert kg_per_min[["C56X", "MD11"]].tolist() == pytest.approx([7.7, 85.2])
    assert 6 < kg_per_min["AT76"] < 14
    assert np.isnan(kg_per_min["ZZZZ"])


def test_a_type_comes_from_the_aircrafts_flight_on_another_day():
    typed = flight(start=NOON + pd.Timedelta(days=3), typecode="B738")

    holdings = find_holdings(pd.concat([manoeuvre(*HOLD), typed]))

    assert holdings["typecode"].tolist() == ["B738"]


@pytest.mark.parametrize("step_s", [5, 60])
def test_the_wind_is_taken_out_of_the_airspeed(step_s):
    calm, windy = (
        find_holdings(
            manoeuvre((300, 0), *HOLD[1:4], (180, 0), *HOLD[1:], wind_kt=wind, typecode="A320", step_s=step_s)
        ).iloc[0]
        for wind in ((0, 0), (48, 14))
    )

    assert (calm["wind_kt"], windy["wind_kt"]) == pytest.approx((0, 50), abs=2)
    assert windy["fuel_kg"] / windy["holding_s"] == pytest.approx(calm["fuel_kg"] / calm["holding_s"], rel=0.02)


def test_minutes_and_fuel_are_split_at_the_half_hour():
    points = manoeuvre(*HOLD, start=NOON + pd.Timedelta(minutes=23), typecode="A320", place=(51.7, -1.2))

    periods, whole = attribute_periods(points, airport="EGLL"), find_holdings(points).iloc[0]

    assert periods["start"].dt.strftime("%H:%M").tolist() == ["12:00", "12:30"]
    assert periods["holding_s"].tolist() == pytest.approx([120, 240], abs=5)
    assert periods["fuel_kg"].sum() == pytest.approx(whole["fuel_kg"])
    assert whole["co2_kg"] == pytest.approx(3.16 * whole["fuel_kg"])


def test_the_aircraft_table_goes_before_the_tracks_and_a_flight_before_its_aircraft(tmp_path):
    (tmp_path / "fleet.csv").write_text("Fleet\nICAO24;Flight_ID;Typecode;Mass (kg)\n3944E1;;b738;\n;b;bcs3;52000,5\n")
    points = pd.concat(
        [
            manoeuvre(*HOLD, start=NOON + pd.Timedelta(hours=hour), flight_id=name, typecode="A388")
            for hour, name in enumerate("ab")
        ]
    )

    holdings = find_holdings(points, aircraft=tmp_path / "fleet.csv")

    assert holdings["typecode"].tolist() == ["B738", "BCS3"]
    assert holdings["mass_kg"].tolist() == pytest.approx([0.9 * 66_300, 52_000.5], rel=0.002)
    assert holdings["fuel_kg"].notna().all()


def test_a_mass_in_pounds_is_refused(tmp_path):
    (tmp_path / "fleet.csv").write_text("icao24,typecode,mass_kg\n3944e1,A320,140000\n")

    with pytest.raises(AirsideError, match="140,000 kg is no mass for type A320"):
        find_holdings(manoeuvre(*HOLD), aircraft=tmp_path / "fleet.csv")


@pytest.mark.parametrize(
    ("weather", "unit"), [("12,,9999,610,6", "knots"), ("4.1,,10,610,6", "kilometres"), ("4.1,,9999,5000,6", "feet")]
)
def test_a_ready_table_in_other_units_is_refused(tmp_path, weather, unit):
    (tmp_path / "table.csv").write_text(f"{','.join(FEATURES)}\n{weather},0,0,0,0,0\n")

    with pytest.raises(AirsideError, match=unit):
        read_holding_table(InputFiles(paths=(tmp_path / "table.csv",)))


def test_hours_without_tracks_are_not_covered():
    periods = attribute_periods(pd.concat([landing(), landing(start=NOON + pd.Timedelta(hours=3))]))

    assert periods["start"].dt.strftime("%H:%M").tolist() == ["12:00", "15:00"]


def test_regulations_label_the_periods_that_they_overlap(tmp_path):
    rows = ["lhr,2024-06-23 12:00,2024-06-23 12:30,W", "EGLL,2024-06-23 13:00,2024-06-23 13:40,C - ATC Capacity"]
    rows += ["EGLL,2024-06-23 13:35,2024-06-23 14:00,De-icing", "EGKK,2024-06-23 12:00,2024-06-23 15:00,weather"]
    rows += ["EGLL,2024-06-23 14:30,2024-06-23 15:00,M"]
    (tmp_path / "rules.csv").write_text("\n".join(["airport,start_time,end_time,reason", *rows]))
    periods = pd.DataFrame({"airport": "EGLL", "start": pd.date_range(NOON, periods=6, freq="30min")})

    given = with_regulations(periods, read_regulations(InputFiles(paths=(tmp_path / "rules.csv",))))["given"]

    assert given.fillna("").tolist() == ["weather", "", "other", "weather", "", "other"]


def test_the_papers_sample_of_regulations_has_its_published_causes():
    regulations = read_regulations(InputFiles(paths=(real("holdings/paper/regulations_sample.csv.gz"),)))

    assert regulations["cause"].value_counts().to_dict() == {"other": 18, "weather": 7}
