"""A made-up airport on a gusty afternoon: LiDAR scans, its site, and reports from the aircraft that land there."""

from pathlib import Path

import numpy as np
import pandas as pd
import yaml

from airside.flights.units import M_PER_FT
from airside.readers.scans.rays import Rays
from airside.readers.site import RunwayEnd, Site
from airside.turbulence.classes import classify
from airside.turbulence.instrument import Instrument
from airside.turbulence.results.approaches import glide_paths
from airside.turbulence.scans.ground import bearings
from airside.turbulence.settings import Approaches, Thresholds
from airside.turbulence.simulator.lidar import Faults, Obstacle, simulate_sweep
from airside.turbulence.simulator.scene import Patch, Scene, Wave, Wind

_LATITUDE, _LONGITUDE, _ALTITUDE_M = 36.515, 103.623, 1950.0
SITE = Site(
    latitude=_LATITUDE,
    longitude=_LONGITUDE,
    altitude_m=_ALTITUDE_M,
    runway_ends={
        "18": RunwayEnd(latitude=36.527, longitude=103.620, altitude_m=1948.0),
        "36": RunwayEnd(latitude=36.503, longitude=103.620, altitude_m=1942.0),
    },
)
_START = pd.Timestamp("2024-06-01 12:00")
_SWEEPS = 12
_MINUTES_A_SWEEP = 5
_FAULTS = Faults(outlier_share=0.005, obstacles=(Obstacle(azimuth_deg=235, width_deg=25, range_m=2200),))
# Aircraft differ in weight and speed, and crews in judgement, so the same air is not always reported alike.
_AIRCRAFT_RESPONSE_SD = 0.15
_REPORTED_AS = {"nil": "NEG", "light": "LGT", "moderate": "MOD", "severe": "SEV"}


def scene_at(progress: float) -> Scene:
    """A patch of severe turbulence drifts across the northern approach as `progress` goes from 0 to 1."""
    return Scene(
        edr=0.13,
        outer_scale_m=180.0,
        patches=(
            Patch(300 + 115 * progress, 3300, 75, 2900, 0.66, is_round=True, edge=0.2),
            Patch(150 + 25 * progress, 2800, 110, 3200, 0.3, is_round=True, edge=0.2),
        ),
        ripples=(Wave(0.18, 5200, 40, 3 * progress), Wave(0.12, 2700, 130, -2 * progress)),
        wind=Wind(speed_mps=7, towards_deg=110, shear_per_s=0.012, veer_deg_per_m=0.04),
    )


def fly_approaches(scene: Scene, site: Site, time: pd.Timestamp, rng: np.random.Generator) -> list[dict]:
    """An aircraft flies down each approach, and reports the roughest 300 m that it meets."""
    assert site.latitude is not None and site.longitude is not None  # noqa: PT018
    reports = []
    for path in glide_paths(site, Approaches(length_m=3500)):
        along = scene.edr_at(*bearings(site.latitude, site.longitude, path.latitude, path.longitude))
        felt = pd.Series(along**2).rolling(12, center=True).mean() ** 0.5
        worst = int(felt.idxmax())
        judged = classify(np.array([felt[worst] * rng.lognormal(0, _AIRCRAFT_RESPONSE_SD)]), Thresholds())[0]
        altitude_ft = (path.height_m[worst] + (path.threshold_altitude_m or 0)) / M_PER_FT
        reports.append(
            {
                "time": (time + pd.Timedelta(seconds=rng.uniform(0, 120))).floor("min"),
                "latitude": round(path.latitude[worst] + rng.normal(0, 0.001), 4),
                "longitude": round(path.longitude[worst], 4),
                "altitude": round(altitude_ft, -2),
                "turbulence": _REPORTED_AS[judged],
            }
        )
    return reports


def gate_table(rays: Rays) -> pd.DataFrame:
    """A sweep as the plain table that the pipeline reads, one row for each gate."""
    gates = len(rays.range_m)
    table = pd.DataFrame(
        {
            "time": np.repeat(rays.time, gates),
            "azimuth": np.repeat(rays.azimuth_deg, gates),
            "elevation": np.repeat(rays.elevation_deg, gates),
            "range": np.tile(rays.range_m, len(rays.time)),
            "radial_velocity": rays.velocity_mps.ravel().round(3),
        }
    )
    optional = {
        "cnr": None if rays.cnr_db is None else rays.cnr_db.ravel().round(2),
        "pulse_ns": rays.pulse_ns,
    }
    return table.assign(**{name: values for name, values in optional.items() if values is not None})


def write_airport(folder: Path) -> None:
    """Write scans.parquet, site.yml and pilot_reports.csv. They are the same every time."""
    rng = np.random.default_rng(2024)
    sweeps, reports = [], []
    for number in range(_SWEEPS):
        time, scene = (
            _START + pd.Timedelta(minutes=_MINUTES_A_SWEEP * number),
            scene_at(number / (_SWEEPS - 1)),
        )
        sweeps.append(gate_table(simulate_sweep(Instrument(), scene, rng, _FAULTS, start=time.isoformat()).rays))
        reports += fly_approaches(scene, SITE, time, rng)
    pd.concat(sweeps, ignore_index=True).to_parquet(folder / "scans.parquet")
    pd.DataFrame(reports).to_csv(folder / "pilot_reports.csv", index=False)
    (folder / "site.yml").write_text(yaml.safe_dump(SITE.model_dump(), sort_keys=False), encoding="utf-8")
