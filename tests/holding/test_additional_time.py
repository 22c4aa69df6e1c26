import json
import shutil

import numpy as np
import pandas as pd
import pytest

from airside.airports.places import from_airport_m
from airside.errors import AirsideError
from airside.holding import HoldingSettings, attribute_periods, find_holdings, measure_arrivals
from airside.holding.efficiency.sectors import entry_sectors
from airside.holding.simulator import simulate_airport
from airside.readers.reference_times import read_reference_times
from tests.airports.tracks import EGLL_27L, going_around, several, to_runway
from tests.support import NOON, ROOT, digests, flight, manoeuvre, real

LAP = [(60, 3, 220, 0), (60, 0, 220, 0), (60, 3, 220, 0), (60, 0, 220, 0)]
HEADER = "airport,entry_sector,runway,reference_s"


def from_the_east(number=0, *, laps=0, dog_leg_s=0, speed_kt=220, after=(), **labels):
    """Straight in from 50 NM. A lap takes 240 s, and a dog-leg of 60° wastes half of its legs."""
    aside = [(dog_leg_s, 0, 220, 0)] if dog_leg_s else []
    dog_leg = [(20, 3, 220, 0), *aside, (40, -3, 220, 0), *aside, (20, 3, 220, 0)] if dog_leg_s else []
    outer, inner = (round(24 / speed_kt * 3600), 0, speed_kt, -1000), (300, 0, 220, -700)
    return to_runway(EGLL_27L, outer, *LAP * laps, *dog_leg, inner, *after, **labels)


def unimpeded_s(speed_kt=220):
    """The touchdown lies 0.85 NM east of the airport's reference point."""
    return 3600 * (8 / 140 + (40 - 0.85 - 8 - 300 / 3600 * 220) / speed_kt) + 300


def test_laps_are_additional_time_even_where_every_flight_held():
    points = several(lambda number, **labels: from_the_east(laps=1 + number, typecode="A320", **labels), 3)

    arrivals = measure_arrivals(points)

    assert arrivals["reference_s"].tolist() == pytest.approx([unimpeded_s()] * 3, abs=10)
    assert arrivals["additional_s"].tolist() == pytest.approx([240, 480, 720], abs=10)
    assert set(arrivals["reference_basis"]) == {"estimated"}
    assert set(arrivals["airline"]) == {"TST"}
    assert arrivals["level_s"].tolist() == pytest.approx([240, 480, 720], abs=15)


def test_vectoring_costs_fuel_and_money_though_nothing_held():
    points = several(lambda number, **labels: from_the_east(dog_leg_s=100 * number, typecode="A320", **labels), 2)
    settings = HoldingSettings(prices={"delay_eur_per_min": 100})

    vectored = measure_arrivals(points, settings=settings).iloc[1]

    # Turns through 60° and back make sin(60°) / 60° of the progress of straight flight.
    assert vectored["additional_s"] == pytest.approx(100 + 80 * (1 - np.sinc(1 / 3)), abs=10)
    assert (vectored["holdings"], vectored["fuel_kg"]) == (0, 0)
    # EUROCONTROL has 35.2 kg a minute for narrow-bodies in arrival management.
    assert vectored["additional_fuel_kg"] == pytest.approx(35.2 * vectored["additional_s"] / 60, rel=0.15)
    assert vectored["additional_co2_kg"] == pytest.approx(3.16 * vectored["additional_fuel_kg"])
    assert vectored["cost_eur"] == pytest.approx(100 * vectored["additional_s"] / 60)


def test_a_lone_flights_go_around_is_additional_time():
    circuit = going_around()

    arrival = measure_arrivals(from_the_east(after=circuit)).iloc[0]

    assert arrival["go_arounds"] == 1
    assert arrival["additional_s"] == pytest.approx(sum(leg[0] for leg in circuit), abs=15)


@pytest.mark.full
@pytest.mark.parametrize(("count", "basis"), [(420, "pru"), (280, "estimated")])
def test_the_prus_reference_is_the_fifth_percentile_by_day_of_a_group_with_twenty_flights_under_it(count, basis):
    speeds_kt = np.random.default_rng(0).uniform(150, 280, count)
    by_day = several(lambda number, **labels: from_the_east(speed_kt=speeds_kt[number], step_s=30, **labels), count, 1)
    night = NOON + pd.Timedelta(hours=12)
    by_night = [
        from_the_east(speed_kt=350, step_s=30, icao24=f"b{n:05d}", callsign=None, start=night + pd.Timedelta(minutes=n))
        for n in range(30)
    ]

    arrivals = measure_arrivals(pd.concat([by_day, *by_night]))

    assert set(arrivals["reference_basis"]) == {basis}
    assert arrivals["is_night"].sum() == 30
    if basis == "pru":
        assert arrivals["reference_s"].unique() == pytest.approx([np.percentile(unimpeded_s(speeds_kt), 5)], abs=4)


def test_sectors_follow_the_flows_and_keep_those_that_are_given():
    bearings = pd.Series([355, 358, 0, 3, 44, 45, 46, 200, np.nan])

    found, kept = entry_sectors(bearings), entry_sectors(bearings, ["030-060"])

    assert pd.factorize(found)[0].tolist() == pd.factorize(kept)[0].tolist() == [0, 0, 0, 0, 1, 1, 1, 2, -1]
    assert kept[4] == "030-060"
    assert entry_sectors(bearings, found.dropna().unique()).equals(found)


def test_a_given_reference_serves_its_own_sector_and_runway_only(tmp_path):
    (tmp_path / "times.csv").write_text("Airport;Sector;Runway;Reference (min)\nlhr;60-120;27l;10,5\nLHR;0-60;27L;20\n")
    to_27r = to_runway((51.4777, -0.4333, 269.7, 78), (700, 0, 220, -900), icao24="bbbbbb", callsign="TST2")

    arrivals = measure_arrivals(pd.concat([from_the_east(), to_27r]), reference_times=tmp_path / "times.csv")

    arrivals = arrivals.set_index("runway")
    assert arrivals.loc["27L", ["entry_sector", "reference_s", "reference_basis"]].tolist() == ["060-120", 630, "given"]
    assert arrivals.loc["27R", ["entry_sector", "reference_basis"]].tolist() == ["060-120", "estimated"]


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("EGLL,east,27L,700", "'east' is no sector"),
        ("EGLL,060-120,27L,12", "outside 60 to 7200"),
        ("EGLX9,060-120,27L,700", "no known ICAO"),
        ("EGLL,060-120,9,700\nEGLL,60-120,09,800", "two times for EGLL, sector 060-120, runway 09"),
    ],
)
def test_reference_times_that_cannot_be_meant_are_refused(tmp_path, rows, message):
    (tmp_path / "times.csv").write_text(f"{HEADER}\n{rows}\n")

    with pytest.raises(AirsideError, match=f"times.csv.*{message}"):
        read_reference_times(tmp_path / "times.csv")


def test_references_of_another_radius_are_refused():
    given = pd.DataFrame([["EGLL", "060-120", "27L", 1500, 100]], columns=[*HEADER.split(","), "radius_nm"])

    with pytest.raises(AirsideError, match="times from 100 NM"):
        measure_arrivals(from_the_east(), reference_times=given)


def test_vehicles_gliders_departures_and_overflights_are_no_arrivals_and_a_helicopter_is_not_timed():
    place = EGLL_27L[:2]
    others = [
        flight(*EGLL_27L[:3], seconds=150, speed_kt=45, altitude=80.0),
        to_runway(EGLL_27L, (600, 0, 55, -200), speed_kt=50),
        manoeuvre(*[(120, 15, 300), (240, 0, -400)] * 4, speed_kt=75, altitude=5000, place=(place[0], -0.9)),
        flight(*EGLL_27L[:3], seconds=400, speed_kt=200, altitude=np.linspace(80, 12_000, 81), vertical_rate=1800.0),
        flight(51.47, -2.0),
        from_the_east(typecode="S92"),
    ]
    points = pd.concat(each.assign(icao24=f"c0000{number}", callsign=None) for number, each in enumerate(others))

    arrivals = measure_arrivals(points, airport="EGLL")

    assert arrivals[["typecode", "untimed_because"]].values.tolist() == [["S92", "helicopter or light aircraft"]]
    assert arrivals["additional_s"].isna().all()


@pytest.mark.full
def test_a_run_agrees_with_the_python_calls_and_a_later_run_takes_its_references(airside, tmp_path):
    for name, laps in (("first", [0, 0]), ("later", [1, 2])):
        points = several(lambda number, laps=laps, **labels: from_the_east(laps=laps[number], **labels), 2)
        points.assign(typecode="A320").to_parquet(tmp_path / f"{name}.parquet")
    results = tmp_path / "first" / "07_model_output" / "holding"
    given = {"flights": tmp_path / "later.parquet", "reference_times": results / "reference_times.csv"}

    first = airside("--pipeline=holding", f"--params=flights={tmp_path}/first.parquet,out={tmp_path}/first")
    airside("--pipeline=holding", *(f"--params={key}={path}" for key, path in (given | {"out": tmp_path}).items()))

    assert "lost no time on the way in; none held" in first.log
    later = {path.stem: pd.read_parquet(path) for path in (tmp_path / "07_model_output" / "holding").glob("*.parquet")}
    for name, call in (("holdings", find_holdings), ("arrivals", measure_arrivals), ("periods", attribute_periods)):
        pd.testing.assert_frame_equal(call(**given), later[name])
    assert set(later["arrivals"]["reference_basis"]) == {"given"}
    assert later["reference_times"]["reference_s"].equals(pd.read_csv(given["reference_times"])["reference_s"] * 1.0)
    day, arrivals = later["days"].iloc[0], later["arrivals"]
    assert day["additional_min"] == day["unknown_additional_min"] == pytest.approx(12, abs=0.3)
    assert (day["arrivals"], day["weather_cost_eur"]) == (2, 0)
    assert day["cost_eur"] == pytest.approx(arrivals["cost_eur"].sum())
    by = json.loads((tmp_path / "08_reporting" / "holding" / "metrics.json").read_bytes())["by"]
    for name in ("day", "hour", "runway", "airline"):
        assert sum(row["additional_fuel_kg"] for row in by[name]) == pytest.approx(day["additional_fuel_kg"])


@pytest.mark.full
def test_the_estimate_is_within_45_s_for_simulated_arrivals_on_two_runway_directions():
    """The seed is none of those that the estimate was developed on."""
    airport = simulate_airport(days=2, seed=10)

    found = measure_arrivals(airport.points).merge(airport.arrivals, on="icao24", suffixes=("", "_true"))

    assert len(found) == len(airport.arrivals) >= 180
    assert set(found["runway"]) == {"09", "27"}
    for name in ("runway", "go_arounds"):
        assert found[name].tolist() == found[f"{name}_true"].tolist()
    of_group_s = found.groupby(["entry_sector", "runway"])["unimpeded_s"].transform("median")
    assert ((found["reference_s"] - of_group_s).abs() <= 45).mean() >= 0.9
    # Each flight's own truth moves with its wind, so no time for a whole group is within 45 s of 90% of them.
    near, near_the_truth = ((each - found["unimpeded_s"]).abs() <= 45 for each in (found["reference_s"], of_group_s))
    assert near.mean() >= near_the_truth.mean() - 0.05


def by_way_of_a_stack(runway, side, pace, has_downwind, laps=0, stretch_s=0, **labels):
    """From about 60 NM, by a base leg or a downwind leg on either side. A stretch is a dog-leg or a trombone."""
    kt = 220 * pace
    legs = [(round(600 / pace), 0, 270 * pace, -1000), *[(60, 3, kt, 0), (60, 0, kt, 0)] * 2 * laps]
    legs += [(round(60 / pace), 0, kt, -300)]
    if has_downwind:
        legs += [
            (round(230 / pace), 0, kt, -600),
            (15, -3 * side, kt, 0),
            (120 + 9 * stretch_s // 10, 0, 200 * pace, -200),
        ]
        return to_runway(runway, *legs, (60, 3 * side, 180 * pace, 0), (40 + stretch_s, 0, 180 * pace, 0), **labels)
    aside = (stretch_s, 0, kt, 0)
    dog_leg = [(15, 3, kt, 0), aside, (30, -3, kt, 0), aside, (15, 3, kt, 0)] if stretch_s else []
    # A dog-leg of 45° takes the place of this much straight flight.
    made_good_s = 2 * stretch_s * np.cos(np.pi / 4) + 60 * np.sinc(1 / 4) if stretch_s else 0
    legs += [*dog_leg, (round(230 / pace - made_good_s), 0, kt, -600)]
    return to_runway(runway, *legs, (15, 3 * side, kt, 0), (40, 0, 180 * pace, 0), **labels)


@pytest.mark.full
def test_the_estimate_is_within_45_s_where_all_of_200_arrivals_held_and_half_were_vectored():
    rng, runways, true_s = np.random.default_rng(7), [EGLL_27L, (51.4775, -0.4850, 89.7, 79)], {}

    def arrival(number, **labels):
        route = runways[number % 2], rng.choice([-1, 1]), rng.uniform(0.96, 1.04), rng.random() < 0.5
        unimpeded = by_way_of_a_stack(*route, step_s=1)
        true_s[labels["icao24"]] = (np.hypot(*from_airport_m(unimpeded, "EGLL").T) < 40 * 1852).sum()
        stretch_s = rng.integers(20, 110) if rng.random() < 0.5 else 0
        return by_way_of_a_stack(*route, laps=rng.integers(1, 4), stretch_s=stretch_s, step_s=10, **labels)

    arrivals = measure_arrivals(several(arrival, 200))

    assert (arrivals["holdings"] > 0).sum() == 200
    assert ((arrivals["reference_s"] - arrivals["icao24"].map(true_s)).abs() <= 45).mean() >= 0.9


@pytest.mark.full
def test_a_run_on_flights_alone_keeps_the_trained_model(airside, tmp_path):
    model = shutil.copytree(ROOT / "tests" / "stored" / "holding_1", tmp_path / "out" / "06_models" / "holding")
    from_the_east(laps=1).to_csv(tmp_path / "flights.csv", index=False)
    before = digests(model)

    run = airside("--pipeline=holding", f"--params=flights={tmp_path}/flights.csv,out={tmp_path}/out")

    assert run.code == 0
    assert digests(model) == before


@pytest.mark.full
def test_heathrow_has_a_likely_reference_four_named_stacks_and_no_stale_landing():
    folder = real("adsb/heathrow")

    arrivals = measure_arrivals(folder).set_index("callsign")

    assert len(arrivals) == arrivals["additional_s"].count() == 39
    assert 11 <= arrivals["reference_s"].mean() / 60 <= 15
    assert set(arrivals["runway"]) == {"27L", "27R"}
    assert set(find_holdings(folder)["stack"]) == {"LAM", "BIG", "BNN", "OCK"}
    # Each is last seen flying a mile or two from the threshold. Their tracks go on until after 14:02.
    for callsign, time in (("CPA257", "13:54:10"), ("DLH7LY", "13:49:00")):
        assert abs(arrivals.at[callsign, "arrived"] - pd.Timestamp(f"2017-08-02 {time}Z")) < pd.Timedelta(seconds=30)
    assert arrivals["go_arounds"].sum() == 0


@pytest.mark.full
def test_hong_kongs_first_of_may_hardly_changes_when_june_is_added():
    folder = real("adsb/hongkong_arrivals")

    alone, both = (measure_arrivals(each).set_index("flight_id") for each in (folder / "2018-05-01", folder))

    assert len(both) >= 220
    assert set(both["airport"]) == {"VHHH"}
    assert min(alone["additional_s"].notna().mean(), both["additional_s"].notna().mean()) >= 0.95
    assert (alone["additional_s"] - both["additional_s"][alone.index]).abs().max() <= 120


@pytest.mark.full
def test_toulouse_lands_on_its_four_runways_though_its_tracks_stop_5_km_out():
    arrivals = measure_arrivals(real("adsb/toulouse_arrivals"))

    assert set(arrivals["airport"]) == {"LFBO"}
    assert set(arrivals["runway"]) == {"14L", "14R", "32L", "32R"}
    assert 100 <= len(arrivals) <= 103
