"""A LiDAR that turns on and on while a microburst comes and goes, and the tables of a batch run for its files."""

from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd

from airside.readers.sources import as_input
from airside.turbulence import TurbulenceModel, TurbulenceSettings
from airside.turbulence.profiles.table import profile_tables
from airside.turbulence.results.approaches import worst_on_approaches
from airside.turbulence.results.edr import edr_tables, summarise_scans
from airside.turbulence.scans.files import measure_files
from airside.turbulence.scans.survey import survey_scans
from airside.turbulence.shear.table import assess_files
from airside.turbulence.simulator.airport import gate_table
from airside.turbulence.simulator.scene import Scene
from airside.turbulence.simulator.shear_trials import Airfield
from tests.support import ROOT, sweep_of
from tests.turbulence.outflows import with_microburst

SETTINGS = TurbulenceSettings()
SITE = Airfield(final_deg=270, threshold_m=300).site()
START = pd.Timestamp("2024-06-01 12:00", tz="UTC")
RAYS, SWEEP_S = 72, 36
LOSSES_KT = (0, 20, 36, 36, 0)


@cache
def model():
    return TurbulenceModel.load(ROOT / "tests/stored/turbulence_3")


@cache
def sweeps():
    calm = [sweep_of(Scene(0.05), seed, reach_m=4200) for seed in range(len(LOSSES_KT))]
    return [
        replace(with_microburst(sweep, loss_kt, 2000), time=sweep.time + np.timedelta64(SWEEP_S * number, "s"))
        for number, (sweep, loss_kt) in enumerate(zip(calm, LOSSES_KT, strict=True))
    ]


def write_files(folder, rays_each):
    folder.mkdir(exist_ok=True)
    gates = pd.concat(map(gate_table, sweeps()), ignore_index=True)
    for number, rows in gates.groupby(gates.index // (rays_each * len(sweeps()[0].range_m))):
        rows.to_parquet(folder / f"{number:02d}.parquet")
    return sorted(folder.iterdir())


def batch_tables(folder, memo=None):
    files = as_input("scans", folder)
    measured = measure_files(files, SITE, SETTINGS, memo)
    survey = survey_scans(measured["scans"].to_pandas(), SITE, SETTINGS.instrument)
    estimated = edr_tables(measured, survey, model(), SETTINGS, memo)
    scans = summarise_scans(survey, survey.calibrations(model().calibrations), estimated["summaries"].to_pandas())
    profiles = profile_tables(measured["layers"], estimated["rings"], SETTINGS.instrument, SETTINGS.thresholds, memo)
    chunked = {"edr": estimated["edr"], "profiles": profiles["profiles"], **assess_files(files, SITE, SETTINGS, memo)}
    return {name: table.to_pandas() for name, table in chunked.items()} | {
        "scans": scans,
        "approaches": worst_on_approaches(estimated["edr"], scans, SITE, SETTINGS.approaches, memo),
    }


def assert_same(found, expected):
    assert set(found) == set(expected)
    for name, table in expected.items():
        order = [column for column in ("scan_id", "runway") if column in table]
        ours, theirs = (each.sort_values(order, kind="stable", ignore_index=True) for each in (found[name], table))
        pd.testing.assert_frame_equal(ours, theirs, obj=name)
