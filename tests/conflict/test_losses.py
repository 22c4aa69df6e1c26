"""The register against an independent search, and on encounters whose answer is known by construction."""

from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from pyproj import Geod

from airside.airports.movements import find_movements
from airside.airports.runways import runway_ends
from airside.conflict import ConflictSettings, find_loss_rates, find_losses
from airside.conflict.losses.finding import with_warnings
from airside.conflict.losses.register import Register
from airside.conflict.minima import Minima
from airside.flights import clean_flights
from airside.flights.listing import list_flights
from airside.flights.settings import IngestSettings
from airside.flights.simulator import as_received, fly
from airside.storage.tables import ChunkedTable
from tests.support import NOON, flight, real

WGS84, NM = Geod(ellps="WGS84"), 1852.0
AT_SEA = 50.0, -20.0


def register(*tracks, points_each=10**6, **settings):
    """As `find_losses`, without the files that make it slow for a few points."""
    named = [each.assign(icao24=f"3944e{at}", callsign=f"AFR{at}") for at, each in enumerate(tracks)]
    points = clean_flights(pd.concat(named, ignore_index=True).assign(dataset="made"))
    return of_cleaned(points, points_each, **settings)


def of_cleaned(points, points_each=10**6, **settings):
    settings, movements = ConflictSettings(**settings), find_movements(points)
    minima = Minima(settings.zone, tuple(movements["airport"].unique()))
    listed = list_flights(points).assign(max_gap_s=130)
    return Register(minima, runway_ends(), settings.losses, points_each).of(ChunkedTable.of(points), listed, movements)


def only(losses):
    assert len(losses) == 1
    return losses.iloc[0]


def passing(track, aside_m=0.0, at_s=150.0, place=AT_SEA, speed_kt=450, heights=None, seconds=300, **columns):
    """So far to the right of the place at that second. `heights` is a list of seconds and one of feet."""
    east, north, back = WGS84.fwd(place[1], place[0], track + 90, aside_m)
    east, north, onward = WGS84.fwd(east, north, back + 90 + 180, speed_kt * NM / 3600 * at_s)
    points = flight(north, east, onward, seconds, speed_kt=speed_kt, **columns)
    if heights:
        elapsed_s = (points["timestamp"] - points["timestamp"][0]).dt.total_seconds()
        points["altitude"] = np.interp(elapsed_s, *heights)
        points["vertical_rate"] = np.gradient(points["altitude"], elapsed_s) * 60
    return points


def simulated_traffic(count=24):
    """Turning, climbing flights across the antimeridian and midnight, each with its own times and some with a gap."""
    rng, flights = np.random.default_rng(0), []
    for number in range(count):
        heading = rng.uniform(0, 360) + np.cumsum(np.repeat(rng.choice([0, 0, -1.5, 1.5], 10), 60))
        altitude = rng.uniform(39_000, 44_000) + np.cumsum(np.repeat(rng.choice([0, 0, -30, 30], 10), 60))
        place = 60 + rng.uniform(-0.25, 0.25), 180 + rng.uniform(-0.5, 0.5)
        flown = fly(*place, heading, np.full(600, rng.uniform(250, 450)), altitude.astype(float))
        start_s = pd.Timestamp("2024-06-23 23:53Z").timestamp() + rng.integers(0, 2400) / 10
        points = as_received(flown, start_s, rng.choice([1, 4, 12, 30]), rng, icao24=f"3944{number:02x}")
        is_gap = (points["timestamp"] - points["timestamp"][0]).dt.total_seconds().between(200, 350)
        flights.append(points[~is_gap] if number % 4 == 0 else points)
    return pd.concat(flights, ignore_index=True).assign(dataset="simulated")


def brute_force(points, step_s=0.02):
    """Every pair at every instant, in degrees and by pyproj."""
    elapsed_s = (points["timestamp"] - NOON).dt.total_seconds()
    grid, tracks = np.arange(elapsed_s.min(), elapsed_s.max(), step_s), {}
    for (name, _), its in points.groupby(["flight_id", "segment"], observed=True):
        times, track = elapsed_s[its.index], tracks.setdefault(name, np.full((3, len(grid)), np.nan))
        is_seen = (grid >= times.min()) & (grid <= times.max())
        for row, values in zip(track, (its["longitude"] % 360, its["latitude"], its["altitude"]), strict=True):
            row[is_seen] = np.interp(grid[is_seen], times, values)
    for (name_a, a), (name_b, b) in combinations(sorted(tracks.items(), key=lambda each: each[0]), 2):
        needed_ft = np.where((np.maximum(a[2], b[2]) > 41_200) & (np.minimum(a[2], b[2]) > 40_200), 2000, 1000)
        at = np.flatnonzero((abs(a[2] - b[2]) < needed_ft - 200.001) & (abs(a - b)[:2].T < [0.2, 0.1]).all(axis=1))
        across = WGS84.inv(a[0, at], a[1, at], b[0, at], b[1, at])[2]
        at, across = at[across < 5 * NM], across[across < 5 * NM]
        for run in np.split(np.arange(len(at)), np.flatnonzero(np.diff(at) * step_s > 60) + 1) if len(at) else []:
            up = abs(a[2] - b[2])[at[run]]
            kept = np.maximum(across[run] / (5 * NM), up / needed_ft[at[run]]).min()
            yield name_a, name_b, grid[at[run[0]]], grid[at[run[-1]]], across[run].min(), up.min(), kept


def test_the_register_equals_a_search_by_brute_force():
    points = clean_flights(simulated_traffic())
    expected = pd.DataFrame(brute_force(points), columns=["a", "b", "start", "stop", "across", "up", "kept"])

    found = of_cleaned(points).sort_values(["flight_id_a", "flight_id_b", "start"])

    assert len(expected) > 20
    assert found[["flight_id_a", "flight_id_b"]].to_numpy().tolist() == expected[["a", "b"]].to_numpy().tolist()
    for name in ("start", "stop"):
        assert (found[name] - NOON).dt.total_seconds().tolist() == pytest.approx(expected[name].tolist(), abs=1)
    assert found["least_horizontal_m"].tolist() == pytest.approx(expected["across"].tolist(), abs=50)
    assert found["least_vertical_ft"].tolist() == pytest.approx(expected["up"].tolist(), abs=25)
    assert found["kept_share"].tolist() == pytest.approx(expected["kept"].tolist(), abs=0.01)


@pytest.mark.full
def test_partitions_neither_cut_nor_double_a_loss():
    # The last two are within the minima for half an hour, and the others begin on either side of midnight.
    start = pd.Timestamp("2024-06-23 23:45Z")
    abreast = [passing(90, 3000 * at, seconds=1800, start=start, icao24=f"aaaaa{at}") for at in (0, 1)]
    traffic = pd.concat([simulated_traffic(10), *abreast]).drop(columns="dataset")

    whole, in_parts = (find_losses(traffic, ingest=IngestSettings(partition_points=each)) for each in (10**6, 1000))

    pd.testing.assert_frame_equal(whole, in_parts)
    assert whole["duration_s"].max() == 1800


def test_a_head_on_pass_between_two_samples_has_the_figures_of_its_geometry():
    loss = only(register(passing(90, step_s=20), passing(270, 1000, step_s=20, altitude=35_300)))

    assert (loss["horizontal_m"], loss["vertical_ft"], loss["kept_share"]) == pytest.approx((1000, 300, 0.3), rel=0.01)
    assert abs(loss["worst_at"] - NOON - pd.Timedelta(seconds=150)).total_seconds() < 0.1
    assert loss["duration_s"] == pytest.approx(2 * np.sqrt((5 * NM) ** 2 - 1000**2) / (900 * NM / 3600), abs=0.1)
    assert loss["closure_kt"] == pytest.approx(900, abs=2)
    assert loss[["geometry", "severity", "tcas_reached", "counted"]].tolist() == ["head_on", "high", True, True]
    assert pd.isna(loss["context"])


def test_a_pair_that_passes_through_each_others_level_does_not_read_as_the_edge_of_the_zone():
    climbing = passing(90, 2 * NM, heights=([0, 300], [30_000, 40_000]), step_s=7)

    loss = only(register(passing(90), climbing))

    assert (loss["least_vertical_ft"], loss["vertical_ft"]) == (0, pytest.approx(0, abs=400))
    assert loss["kept_share"] == pytest.approx(0.4, abs=0.002)


def test_an_aircraft_that_has_only_just_appeared_is_measured_at_once():
    appeared = passing(0, at_s=3, start=NOON + pd.Timedelta(seconds=147))

    loss = only(register(passing(90, 185 * np.sqrt(2)), appeared))

    assert (loss["least_horizontal_m"], loss["geometry"], loss["counted"]) == (
        pytest.approx(185, abs=2),
        "crossing",
        True,
    )


@pytest.mark.parametrize(("levels", "lost"), [((430, 440), 1), ((430, 450), 0), ((400, 410), 0), ((350, 358), 0)])
def test_levels_are_2000_ft_apart_above_fl410(levels, lost):
    losses = register(passing(90, altitude=100.0 * levels[0]), passing(270, altitude=100.0 * levels[1]))

    assert losses["minimum_ft"].tolist() == [2000] * lost


def test_an_overshoot_of_a_level_is_a_level_off():
    overshoots = passing(0, 1500, heights=([0, 140, 150, 175], [30_000, 34_400, 34_400, 34_000]))

    loss = only(register(passing(90), overshoots))

    assert loss[["geometry", "least_vertical_ft", "counted"]].tolist() == ["level_off", 600, True]


@pytest.mark.parametrize(("aside_nm", "above_ft", "reached"), [(1.0, 650, True), (1.2, 650, False), (1.0, 750, False)])
def test_tcas_at_fl350_needs_a_miss_within_its_dmod_and_700_ft(aside_nm, above_ft, reached):
    loss = only(register(passing(90), passing(270, aside_nm * NM, altitude=35_000 + above_ft)))

    assert loss["tcas_reached"] == reached


def on_runway(name, out_nm, airport="LFPG", lands=True):
    """At 150 kt: down a 3° slope from so far out, or climbing straight ahead from so far past the threshold."""
    end = runway_ends().query("airport == @airport and runway == @name").iloc[0]
    seconds, place = out_nm * 24 if lands else 150, (end["latitude"], end["longitude"])
    heights = ([0, seconds], [440 + 318 * out_nm, 440] if lands else [500, 5500])
    at_s = seconds if lands else -out_nm * 24
    return passing(end["bearing_deg"], 0, at_s, place, 150, heights, seconds, step_s=2)


def level_under(points, top_ft):
    return points.assign(altitude=points["altitude"].clip(upper=top_ft))


@pytest.mark.parametrize(
    ("pair", "context"),
    [
        (lambda: (on_runway("26L", 12), on_runway("27R", 12)), "parallel_finals"),
        (lambda: (on_runway("26R", 1, lands=False), on_runway("27L", 1, lands=False)), "parallel_departures"),
        (lambda: (on_runway("26L", 9), level_under(on_runway("26L", 11.7), 3000)), "reduced_spacing"),
        (lambda: (on_runway("26L", 9), on_runway("26L", 10.8)), None),
        # These two are 380 m apart, so they count as one.
        (lambda: (on_runway("26L", 9), on_runway("26R", 10.5)), None),
    ],
)
def test_the_runways_in_use_explain_a_loss_only_within_their_rules(pair, context):
    loss = only(register(*pair()))

    assert (None if pd.isna(loss["context"]) else loss["context"], loss["counted"]) == (context, context is None)


def test_an_aircraft_that_strays_from_its_parallel_final_counts():
    strays = on_runway("27R", 12)
    strays["latitude"] -= np.interp(strays.index, [10, 50, 90], [0, 0.032, 0])

    assert only(register(on_runway("26L", 12), strays))["counted"]


def test_strangers_abreast_on_close_parallels_are_no_formation():
    assert only(register(on_runway("26L", 9), on_runway("26R", 9)))["counted"]


def test_an_airliner_that_is_slow_in_a_headwind_flies_no_circuit():
    butler = 40.777, -79.95
    slow = passing(72, 0, 150, butler, 120, altitude=2250)
    leaves = flight(*slow.iloc[-1][["latitude", "longitude"]], 72, 200, speed_kt=230, start=slow["timestamp"].max())
    crosses = passing(162, 500, 150, butler, 250, altitude=2250)

    assert only(register(pd.concat([slow, leaves[1:].assign(altitude=2250)]), crosses))["counted"]


@pytest.mark.parametrize(("apart_nm", "altitude", "lost"), [(3.5, 12_000, 0), (2.5, 12_000, 1), (3.5, 22_000, 1)])
def test_3_nm_apply_low_near_an_airport_with_traffic(apart_nm, altitude, lost):
    place = 49.3, 2.55
    pair = [passing(track, apart_nm * NM / 2, place=place, speed_kt=250, altitude=altitude) for track in (90, 270)]

    assert len(register(*pair, on_runway("26L", 8))) == lost


@pytest.mark.parametrize(
    ("squawk", "aside_m", "expected"),
    [
        ("7000", 900, ["visual", False, "high"]),
        ("7000", 100, ["visual", True, "critical"]),
        ("4521", 900, [pd.NA, True, "high"]),
    ],
)
def test_a_visual_flight_counts_only_in_a_near_collision(squawk, aside_m, expected):
    light = passing(270, aside_m, speed_kt=100, altitude=4050, squawk=squawk)

    loss = only(register(passing(90, speed_kt=220, altitude=4000, squawk="1000"), light))

    assert loss[["context", "counted", "severity"]].astype(str).tolist() == list(map(str, expected))


def test_light_aircraft_beside_an_airfield_are_in_its_circuit():
    butler = 40.777, -79.95
    pair = [passing(track, 900, 60, butler, 90, seconds=120, altitude=2250) for track in (72, 252)]

    assert only(register(*pair))[["context", "counted"]].tolist() == ["circuit", False]


@pytest.mark.parametrize(("faster_kt", "counted"), [(0, False), (4, True), (15, True)])
def test_a_formation_does_not_count_but_a_slow_overtaking_does(faster_kt, counted):
    loss = only(register(passing(90, speed_kt=300), passing(90, 140, speed_kt=300 + faster_kt, altitude=35_050)))

    assert (loss["near_collision"], loss["counted"]) == (True, counted)
    assert counted or loss["context"] == "formation"


@pytest.mark.parametrize(("behind_m", "context"), [(900, None), (150, "formation")])
def test_a_trail_that_begins_before_final_is_a_formation_only_if_close(behind_m, context):
    leader = on_runway("26L", 35)
    follower = leader.assign(timestamp=leader["timestamp"] + pd.Timedelta(seconds=behind_m / (150 * NM / 3600)))

    loss = only(register(leader, follower))

    assert (None if pd.isna(loss["context"]) else loss["context"], loss["counted"]) == (context, context is None)


@pytest.mark.parametrize(("station_s", "closing_mps", "counted"), [(40, 15, False), (0, 15, True), (0, 7, True)])
def test_a_formation_may_be_brief_but_two_that_drift_together_and_part_count(station_s, closing_mps, counted):
    leader, other = (passing(90, speed_kt=300, step_s=1) for _ in range(2))
    aside_m = 100 + closing_mps * (np.abs(other.index.to_numpy() - 150) - station_s / 2).clip(0)
    other["latitude"] -= aside_m / 111_200

    loss = only(register(leader, other))

    assert (loss["near_collision"], loss["counted"]) == (True, counted)


def test_a_formation_that_is_heard_for_under_a_minute_does_not_count():
    pair = [passing(90, aside_m, at_s=20, speed_kt=300, seconds=45, step_s=1) for aside_m in (0, 120)]

    assert only(register(*pair))[["context", "counted"]].tolist() == ["formation", False]


@pytest.mark.parametrize(
    "heights", [([0, 300], [36_250, 33_750]), ([0, 150, 180, 210], [35_450, 35_450, 35_000, 35_450])]
)
def test_a_descent_onto_an_aircraft_of_the_same_speed_is_no_formation(heights):
    loss = only(register(passing(90, speed_kt=300), passing(90, 60, speed_kt=300, heights=heights)))

    assert loss[["near_collision", "counted"]].tolist() == [True, True]


def test_a_false_altitude_that_survives_cleaning_is_doubtful():
    below = passing(270, altitude=34_000)
    below.loc[29:31, "altitude"] = 34_400

    assert only(register(passing(90), below))[["context", "counted"]].tolist() == ["doubtful", False]


@pytest.mark.parametrize("speed_kt", [0, 8])
def test_a_hovering_helicopter_is_watched(speed_kt):
    place = 48.2, 3.9
    hovering = passing(0, place=place, speed_kt=speed_kt, altitude=2000)

    loss = only(register(hovering, passing(90, 120, place=place, speed_kt=140, altitude=2050)))

    assert (loss["least_horizontal_m"], loss["counted"]) == (pytest.approx(120, abs=2), True)


def test_a_helicopter_that_stops_at_its_level_is_watched_however_high_the_nearest_airport_stands():
    eiffel_tower = 48.86, 2.3  # Villacoublay is 500 ft above the Seine
    arrives = passing(0, 0, 100, eiffel_tower, 60, seconds=100, altitude=1000)
    hovers = flight(*eiffel_tower, seconds=200, speed_kt=0, altitude=1000, start=arrives["timestamp"].max())

    loss = only(register(pd.concat([arrives, hovers[1:]]), passing(90, 100, 200, eiffel_tower, 110, altitude=1000)))

    assert (loss["least_horizontal_m"], loss["counted"]) == (pytest.approx(100, abs=5), True)


@pytest.mark.parametrize("speed_kt", [15, 110])
def test_an_aircraft_on_the_ground_loses_no_separation_on_a_day_of_low_pressure(speed_kt):
    end = runway_ends().query("airport == 'LFPG' and runway == '26R'").iloc[0]
    place, start = (end["latitude"], end["longitude"]), NOON + pd.Timedelta(seconds=150)
    rolling = passing(end["bearing_deg"], 0, 0, place, speed_kt, seconds=40, altitude=1100, start=start)
    landing = on_runway("26L", 8)

    assert register(rolling, landing.assign(altitude=landing["altitude"] + 700)).empty


def test_a_near_collision_low_over_a_runway_counts():
    end = runway_ends().query("airport == 'LFPG' and runway == '26R'").iloc[0]
    place = end["latitude"], end["longitude"]
    pair = [passing(end["bearing_deg"] + turn, 40, 150, place, 100, altitude=1100) for turn in (0, 180)]

    assert only(register(*pair))[["context", "counted", "near_collision"]].tolist() == ["circuit", True, True]


def test_a_roll_alone_has_no_flight_hours():
    end = runway_ends().query("airport == 'LFPG' and runway == '26R'").iloc[0]
    rolling = passing(end["bearing_deg"], 0, 0, (end["latitude"], end["longitude"]), 110, seconds=40, altitude=400)

    assert find_loss_rates(rolling).empty


def test_a_track_that_halts_in_the_air_is_doubtful():
    halts = flight(*AT_SEA, seconds=400, speed_kt=250, altitude=5000)
    slow = flight(*halts.iloc[-1][["latitude", "longitude"]], seconds=100, speed_kt=50, start=halts["timestamp"].max())
    halts = pd.concat([halts, slow[1:].assign(altitude=5000)])
    follows = flight(*AT_SEA, seconds=440, speed_kt=250, altitude=5000, start=NOON + pd.Timedelta(seconds=90))

    assert only(register(halts, follows))[["context", "counted"]].tolist() == ["doubtful", False]


def test_rates_divide_the_losses_by_the_hours_of_their_day_and_level():
    before_midnight = pd.Timestamp("2024-06-23 23:45Z")
    pair = [passing(track, seconds=1800, start=before_midnight, icao24=f"aaa{track:03}") for track in (90, 270)]

    rates = find_loss_rates(pd.concat([*pair, passing(0, seconds=3600, altitude=25_000)]))

    assert rates[["day", "level", "flight_hours", "counted_per_hour"]].to_numpy().tolist() == [
        ["2024-06-23", "FL200 to FL280", 1.0, 0.0],
        ["2024-06-23", "FL290 to FL410", 0.5, 2.0],
        ["2024-06-24", "FL290 to FL410", 0.5, 0.0],
    ]


@pytest.mark.parametrize(("first_s", "last_s", "warning_s"), [(-70, 20, 70), (5, 20, 0), (-900, -600, 0)])
def test_only_alerts_that_lead_up_to_a_loss_are_its_warning(first_s, last_s, warning_s):
    pair = {"flight_id_a": ["a"], "flight_id_b": ["b"]}
    losses = pd.DataFrame(pair).assign(start=NOON, counted=True)
    first, last = NOON + pd.to_timedelta([first_s, last_s], "s")

    warned = with_warnings(losses, pd.DataFrame(pair).assign(first_alert=first, last_alert=last))

    assert warned["warning_time_s"].tolist() == [warning_s]
    assert with_warnings(losses, None)["warning_time_s"].isna().all()


@pytest.mark.full
def test_controllers_lose_no_separation_over_switzerland():
    assert find_losses("sample:switzerland").empty


@pytest.mark.full
def test_barcelonas_segregated_runways_are_no_infringement():
    losses = find_losses(real("adsb/barcelona_modes")).query("place == 'LEBL' and altitude < 1000")

    assert len(losses) >= 8
    assert not losses["counted"].any()
