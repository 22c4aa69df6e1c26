"""Wind shear, against outflows whose change of headwind is known."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from airside.airports import runway_ends
from airside.errors import AirsideError
from airside.readers import read_rays, split_sweeps
from airside.turbulence import TurbulenceSettings, assess_shear
from airside.turbulence.shear.scores import score_alerts, try_alerts
from airside.turbulence.shear.table import assess_sweep
from airside.turbulence.shear.velocities import air_velocity_mps
from airside.turbulence.simulator.airport import gate_table
from airside.turbulence.simulator.lidar import Faults, Obstacle
from airside.turbulence.simulator.outflows import GustFront, Microburst, radial_mps
from airside.turbulence.simulator.scene import Scene, Wind
from airside.turbulence.simulator.shear_trials import Airfield, folded, trials
from tests.support import real, sweep_of
from tests.turbulence.outflows import KT, with_microburst

SETTINGS = TurbulenceSettings()
# Runway 09 is approached from the west, and its threshold is 300 m west of the LiDAR.
FIELD = Airfield(final_deg=270, threshold_m=300)
CALM = sweep_of(Scene(0.03), ray_spacing_deg=2)


def shear_of(sweep, field=FIELD, **site):
    place = field.site().model_copy(update=site)
    sweep = replace(sweep, latitude=place.latitude, longitude=place.longitude, altitude_m=place.altitude_m)
    rows = [row for row, _ in assess_sweep(sweep, place, SETTINGS)]
    return pd.DataFrame(rows).set_index("runway")


def with_outflow(sweep, outflow):
    added = radial_mps(outflow, sweep.azimuth_deg[:, None], sweep.range_m, float(np.median(sweep.elevation_deg)))
    return replace(sweep, velocity_mps=sweep.velocity_mps + added)


def test_the_simulated_microburst_conserves_mass_and_peaks_where_it_should():
    burst, point = Microburst(0, 0, 10.0), np.array([[300.0], [200.0], [80.0]])
    steps = np.eye(3)[..., None]

    slopes = [
        (burst.velocity_mps(*point + step) - burst.velocity_mps(*point - step))[at] for at, step in enumerate(steps)
    ]

    assert abs(sum(slopes)) < 1e-3 * abs(slopes[0])
    assert burst.velocity_mps(*np.array([[800.0], [0.0], [100.0]]))[0] == pytest.approx(10)


@pytest.mark.parametrize(("loss_kt", "alert"), [(12, "none"), (18, "wind_shear"), (33, "microburst")])
def test_a_microburst_is_sized_and_placed_on_final_and_on_the_opposite_departure(loss_kt, alert):
    shear = shear_of(with_microburst(CALM, loss_kt))

    final = shear.loc["09"]
    assert (final["alert"], final["corridor"]) == (alert, "arrival")
    assert final["change_kt"] == pytest.approx(-loss_kt, rel=0.05)
    assert final[["distance_to_threshold_m", "length_m"]].tolist() == pytest.approx([2200, 1400], abs=150)
    assert shear.loc["27", ["alert", "arrival_alert", "departure_alert"]].tolist() == [alert, "none", alert]


def test_the_f_factor_is_the_loss_of_airspeed_in_g():
    # 10 m/s over 1 km at 150 kt takes 12.96 s, which is 0.772 m/s² or 0.0787 g.
    ramp_mps = np.interp(CALM.range_m, [2000, 4000], [-10, 10])
    along = -np.sin(np.radians(CALM.azimuth_deg))[:, None]

    final = shear_of(replace(CALM, velocity_mps=CALM.velocity_mps + along * ramp_mps)).loc["09"]

    assert final["f_factor"] == pytest.approx(0.0787, rel=0.05)


def test_a_gust_front_is_a_gain_however_strong_and_survives_folding():
    sweep = with_outflow(CALM, GustFront(-3000, 0, 50 * KT, towards_deg=90, width_m=300))

    for each in (sweep, folded(sweep, 19.4)):
        final = shear_of(each).loc["09"]
        assert (final["alert"], final["change_kt"]) == ("wind_shear", pytest.approx(50, rel=0.05))
        assert final["f_factor"] < 0


def test_a_wind_that_grows_steadily_with_height_is_no_shear_but_a_long_ramp_is_sized_whole():
    along = -np.sin(np.radians(CALM.azimuth_deg))[:, None]
    sweep = sweep_of(Scene(0.03), ray_spacing_deg=2, reach_m=9000)

    def final(change_kt):
        headwind_mps = np.interp(sweep.range_m, [400, 5800], [0, change_kt * KT])
        return shear_of(replace(sweep, velocity_mps=sweep.velocity_mps + along * headwind_mps)).loc["09"]

    assert final(18)["alert"] == "none"  # 2 kt for each 100 ft of the glide path
    assert final(25)[["alert", "change_kt"]].tolist() == ["wind_shear", pytest.approx(-25, rel=0.1)]


def test_a_small_microburst_in_bright_rain_keeps_its_gates():
    sweep = with_microburst(
        sweep_of(Scene(0.03), gate_spacing_m=100, gate_length_m=100, ray_spacing_deg=2), 40, radius_m=300
    )
    rain_db = 15 * (np.abs(sweep.range_m - 2500) < 300)
    sweep = replace(sweep, cnr_db=sweep.cnr_db + rain_db)

    core = np.s_[130:141, 18:32]
    assert np.isfinite(air_velocity_mps(sweep)[core][np.abs(sweep.velocity_mps[core]) > 1]).all()
    assert shear_of(sweep).loc["09", "alert"] == "microburst"


@pytest.mark.parametrize("has_cnr", [True, False])
@pytest.mark.parametrize("speed_mps", [12, 19, 26])
def test_outliers_buildings_and_folding_raise_nothing_in_a_strong_wind(speed_mps, has_cnr):
    faults = Faults(0.08, (Obstacle(270, 40, 4200, depth_m=300), Obstacle(90, 10, 1500)))
    wind = Wind(speed_mps, towards_deg=250, shear_per_s=0.005)
    sweep = sweep_of(Scene(0.15, wind=wind), faults=faults, has_cnr=has_cnr, ray_spacing_deg=3)

    shear = shear_of(folded(sweep, 19.4))

    assert shear["alert"].tolist() == ["none", "no_data"]
    assert abs(shear.loc["09", "change_kt"]) < 8


@pytest.mark.parametrize("band_mps", [19.4, 32])
def test_pure_noise_is_no_data(band_mps):
    noise = np.random.default_rng(0).uniform(-band_mps, band_mps, CALM.velocity_mps.shape)

    assert set(shear_of(replace(CALM, velocity_mps=noise, cnr_db=None))["alert"]) == {"no_data"}


def test_a_crosswind_is_not_taken_for_shear_by_a_beam_that_turns_along_the_path():
    sweep = sweep_of(Scene(0.03, wind=Wind(18, towards_deg=0)), ray_spacing_deg=2)

    assert abs(shear_of(sweep, replace(FIELD, aside_m=700)).loc["09", "change_kt"]) < 2


@pytest.mark.parametrize(
    "unseen",
    [
        lambda sweep: shear_of(sweep, Airfield(final_deg=0, threshold_m=-2500, aside_m=-2500, length_m=1500)),
        lambda sweep: shear_of(replace(sweep, elevation_deg=sweep.elevation_deg + 17)),
        lambda sweep: shear_of(sweep.take_rays(np.arange(20, 70))),
        lambda sweep: shear_of(replace(sweep, cnr_db=sweep.cnr_db - 30)),
        lambda sweep: shear_of(sweep.take_rays(np.arange(0, 180, 30))),
    ],
    ids=["from the side", "too steep", "another sector", "no signal", "six rays"],
)
def test_a_final_that_the_beam_does_not_see_is_no_data(unseen):
    final = unseen(with_microburst(CALM, 40)).loc["09"]

    assert final["alert"] == "no_data"
    assert np.isnan(final.get("change_kt", np.nan))


@pytest.mark.parametrize("altitude_m", [-500, 500])
def test_a_beam_far_above_or_below_the_path_is_no_data(altitude_m):
    ends = {name: end.model_copy(update={"altitude_m": 0}) for name, end in FIELD.site().runway_ends.items()}

    shear = shear_of(with_microburst(CALM, 40), altitude_m=altitude_m, runway_ends=ends)

    assert set(shear["alert"]) == {"no_data"}


def test_a_partly_seen_final_is_alerted_but_never_cleared():
    short = CALM.take_gates(np.flatnonzero(CALM.range_m < 2300))

    calm, stormy = (shear_of(each).loc["09"] for each in (short, with_microburst(short, 35, range_m=1300)))

    assert (calm["alert"], stormy["alert"]) == ("no_data", "microburst")
    assert stormy["covered_share"] == pytest.approx(2000 / 5556, abs=0.02)


def test_an_airport_gives_the_runways():
    end = runway_ends().set_index(["airport", "runway"]).loc["EGLL", "09L"]
    site = {"latitude": end["latitude"], "longitude": end["longitude"]}
    gates = gate_table(with_microburst(CALM, 35).take_rays(np.arange(120, 150)))

    shear = assess_shear(gates, site=site, airport=["CDG", "LHR"]).set_index("runway")

    assert shear["alert"].to_dict() == {"09L": "microburst", "09R": "none", "27L": "no_data", "27R": "microburst"}
    assert shear.loc["09L", "distance_to_threshold_m"] == pytest.approx(2500, abs=100)
    with pytest.raises(AirsideError, match=r"nearest runway of LFPG is 3\d\d km from the LiDAR"):
        assess_shear(gates, site=site, airport="CDG")
    with pytest.raises(AirsideError, match="position is unknown"):
        assess_shear(gates, airport="LHR")


def real_sweeps(name):
    (path,) = real("lidar").glob(name)
    return [sweep for rays in read_rays(path) for sweep in split_sweeps(rays)[0]]


@pytest.mark.parametrize(
    ("name", "final_deg"), [("kassel_windscanner/*164000*", 135), ("lidarwind_windcube/*ppi_274*", 68)]
)
def test_real_calm_scans_are_clear_until_a_microburst_is_added(name, final_deg):
    """Along these bearings the real wind is level. Along others, its own change adds up to 6 kt to the size."""
    field = Airfield(final_deg, threshold_m=0)
    sweep = real_sweeps(name)[0]

    calm, stormy = (shear_of(each, field).loc["09"] for each in (sweep, with_microburst(sweep, 33, 1500, final_deg)))

    assert (calm["alert"], stormy["alert"]) == ("none", "microburst")
    assert stormy["change_kt"] == pytest.approx(-33, rel=0.15)


@pytest.mark.full
def test_outflows_in_moderate_turbulence_are_alerted_and_gusts_are_not():
    scores = score_alerts(try_alerts(trials(200, (19, 2)), SETTINGS)).set_index("kind")

    assert scores.loc["none", "alerted"] <= 0.02
    assert (scores.drop("none")["alerted_in_view"] >= 0.95).all()
    assert (scores.drop("none")["median_error"] <= 0.15).all()
    assert scores.loc["gust_front", "sized_within_15_percent"] >= 0.85
