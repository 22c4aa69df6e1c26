import numpy as np
import pandas as pd
import pytest

from airside.errors import AirsideError
from airside.flights import clean_flights
from airside.flights.performance import fuel_flow_kgps
from airside.holding import count_periods, measure_flights, with_regulations
from airside.holding.efficiency.terminal_area import with_additional_time
from airside.holding.settings import HoldingSettings, TerminalArea
from airside.readers import InputFiles, read_aircraft, read_flights, read_holding_table, read_regulations
from airside.readers.sources import traffic_folder
from airside.weather.metar import FEATURES
from tests.support import NOON, flight, manoeuvre, real

HOLD = [(300, 0), (90, 2), (180, 0), (90, 2), (300, 0)]


def measured(points, aircraft=None, named=()):
    flights = clean_flights(points.assign(source="test", dataset="test"))
    return measure_flights(flights, read_aircraft(aircraft or InputFiles()), list(named), HoldingSettings())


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


def test_bank_and_mass_cost_fuel_and_a_turboprop_is_not_flown_as_a_jet():
    speed, altitude = np.array([250.0]), np.array([9000.0])
    straight = fuel_flow_kgps("A320", speed, altitude)

    assert fuel_flow_kgps("A320", speed, altitude, turn_rate_dps=2.0) > 1.04 * straight
    assert fuel_flow_kgps("A320", speed, altitude, mass_kg=70_000.0) > 1.04 * straight
    assert np.isnan(fuel_flow_kgps("AT76", speed, altitude))


@pytest.mark.parametrize("step_s", [5, 60])
def test_the_wind_is_taken_out_of_the_airspeed(step_s):
    calm, windy = (
        measured(manoeuvre((300, 0), *HOLD[1:4], (180, 0), *HOLD[1:], wind_kt=wind, typecode="A320", step_s=step_s))[
            "holdings"
        ].iloc[0]
        for wind in ((0, 0), (48, 14))
    )

    assert (calm["wind_kt"], windy["wind_kt"]) == pytest.approx((0, 50), abs=2)
    assert windy["fuel_kg"] / windy["holding_s"] == pytest.approx(calm["fuel_kg"] / calm["holding_s"], rel=0.02)


def test_minutes_and_fuel_are_split_at_the_half_hour():
    tables = measured(manoeuvre(*HOLD, start=NOON + pd.Timedelta(minutes=23), typecode="A320"))
    slices, whole = tables["slices"], tables["holdings"].iloc[0]

    assert slices["start"].dt.strftime("%H:%M").tolist() == ["12:00", "12:30"]
    assert slices["holding_s"].tolist() == pytest.approx([120, 240], abs=5)
    assert slices["fuel_kg"].sum() == pytest.approx(whole["fuel_kg"])
    assert whole["co2_kg"] == pytest.approx(3.16 * whole["fuel_kg"])


def test_the_aircraft_table_goes_before_the_tracks_and_a_flight_before_its_aircraft(tmp_path):
    (tmp_path / "fleet.csv").write_text("Fleet\nICAO24;Flight_ID;Typecode;Mass (kg)\n3944E1;;b738;\n;b;bcs3;52000,5\n")
    points = pd.concat(
        [
            manoeuvre(*HOLD, start=NOON + pd.Timedelta(hours=hour), flight_id=name, typecode="A388")
            for hour, name in enumerate("ab")
        ]
    )

    holdings = measured(points, InputFiles(paths=(tmp_path / "fleet.csv",)))["holdings"]

    assert holdings["typecode"].tolist() == ["B738", "BCS3"]
    assert holdings["mass_kg"].tolist() == pytest.approx([0.9 * 66_300, 52_000.5], rel=0.002)
    assert holdings["fuel_kg"].notna().all()


def test_a_mass_in_pounds_is_refused(tmp_path):
    (tmp_path / "fleet.csv").write_text("icao24,typecode,mass_kg\n3944e1,A320,140000\n")

    with pytest.raises(AirsideError, match="140,000 kg is no mass for type A320"):
        measured(manoeuvre(*HOLD), InputFiles(paths=(tmp_path / "fleet.csv",)))


@pytest.mark.parametrize(
    ("weather", "unit"), [("12,,9999,610,6", "knots"), ("4.1,,10,610,6", "kilometres"), ("4.1,,9999,5000,6", "feet")]
)
def test_a_ready_table_in_other_units_is_refused(tmp_path, weather, unit):
    (tmp_path / "table.csv").write_text(f"{','.join(FEATURES)}\n{weather},0,0,0,0,0\n")

    with pytest.raises(AirsideError, match=unit):
        read_holding_table(InputFiles(paths=(tmp_path / "table.csv",)))


def test_time_in_the_terminal_area_is_distance_over_speed_and_additional_time_is_beyond_the_fastest():
    speeds = [240] * 12 + [200]
    points = pd.concat([landing(speed_kt=speed, icao24=f"a{number:05d}") for number, speed in enumerate(speeds)])

    arrivals = measured(points)["arrivals"].sort_values("icao24")

    assert set(arrivals["airport"]) == {"EHAM"}
    assert with_additional_time(arrivals, TerminalArea())["additional_s"].tolist() == pytest.approx(
        [0] * 12 + [120], abs=5
    )
    assert with_additional_time(arrivals, TerminalArea(reference_s=500))["additional_s"].iloc[0] == pytest.approx(
        100, abs=5
    )
    assert with_additional_time(arrivals[:5], TerminalArea())["additional_s"].isna().all()


def test_departures_and_overflights_are_no_arrivals():
    departure = flight(
        52.3086, 4.7639, seconds=400, speed_kt=200, altitude=np.linspace(0, 12_000, 81), vertical_rate=1800.0
    )

    tables = measured(pd.concat([departure, flight(52.3, 3.0, icao24="bbbbbb")]), named=["EHAM"])

    assert tables["arrivals"].empty


def test_hours_without_tracks_are_not_covered():
    tables = measured(pd.concat([landing(), landing(start=NOON + pd.Timedelta(hours=3))]))

    periods = count_periods(with_additional_time(tables["arrivals"], TerminalArea()), tables["slices"])

    assert periods["start"].dt.strftime("%H:%M").tolist() == ["12:00", "15:00"]


@pytest.mark.parametrize(
    ("name", "airport", "least"),
    [("heathrow", "EGLL", 39), ("hongkong_arrivals", "VHHH", 220), ("toulouse_arrivals", "LFBO", 75)],
)
def test_the_airport_is_inferred_from_real_tracks(name, airport, least):
    arrivals = measured(read_flights(real(f"adsb/{name}")).drop(columns="destination"))["arrivals"]

    assert arrivals["flight_id"].is_unique
    assert (arrivals["airport"] == airport).sum() >= least
    assert (arrivals["airport"] == airport).mean() >= 0.95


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
