"""Sites, approaches and pilot reports, on geometry that can be checked with a ruler."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from airside.errors import AirsideError
from airside.readers.site import Site, read_site
from airside.readers.sources import InputFiles
from airside.storage import ChunkedTable
from airside.turbulence import TurbulenceSettings
from airside.turbulence.classes import classify
from airside.turbulence.results.approaches import worst_on_approaches
from airside.turbulence.results.pilot_check import match_reports
from airside.turbulence.scans.files import measure_files
from airside.turbulence.scans.ground import at_site
from airside.turbulence.simulator.airport import gate_table
from tests.support import small_table, sweep_of

SETTINGS = TurbulenceSettings()
METRES_A_DEGREE = 111_319.5  # along the equator
# On the equator, with a runway from 500 m west to 500 m east of the LiDAR.
SITE = Site(
    latitude=0,
    longitude=0,
    altitude_m=100,
    runway_ends={
        9: {"latitude": 0, "longitude": -500 / METRES_A_DEGREE},
        27: {"latitude": 0, "longitude": 500 / METRES_A_DEGREE},
    },
)


@pytest.fixture(scope="module")
def scan(tmp_path_factory):
    """Sectors that are severe only 2,595 m to the east, and blind to the west."""
    path = tmp_path_factory.mktemp("scan") / "scan.parquet"
    gate_table(sweep_of()).to_parquet(path)
    measured = measure_files(InputFiles(paths=(path,), simulated=True), SITE, SETTINGS)
    rows = measured["sectors"].to_pandas()
    edr = np.where(
        (rows["azimuth"] == 90) & (rows["range_m"] == 2595), 0.6, np.where(rows["azimuth"] > 180, np.nan, 0.1)
    )
    category = classify(edr, SETTINGS.thresholds)
    rows = rows.assign(edr=edr, edr_low=edr, edr_high=edr, category=category, category_paper=category)
    return ChunkedTable(lambda: iter([rows])), measured["scans"].to_pandas()


def test_sector_lies_east_of_the_site_at_its_ground_range(scan):
    (sector,) = scan[0].to_pandas().query("category == 'severe'").to_dict("records")

    assert sector["latitude"] == pytest.approx(0, abs=1e-9)
    assert sector["longitude"] * METRES_A_DEGREE == pytest.approx(2595 * np.cos(np.radians(3)), abs=0.1)
    assert sector["altitude_m"] == pytest.approx(100 + 2595 * np.sin(np.radians(3)), abs=1)


def test_a_corrected_file_is_not_corrected_twice():
    sweep, site = sweep_of(), Site(azimuth_offset_deg=25)

    assert at_site(sweep, site).azimuth_deg[70] == 15
    assert at_site(replace(sweep, azimuth_is_corrected=True), site).azimuth_deg[70] == 350


def test_turbulence_to_the_east_is_on_the_approach_to_27_and_a_blind_approach_is_no_data(scan):
    worst = worst_on_approaches(*scan, SITE, SETTINGS.approaches).set_index("runway")

    assert worst["category"].to_dict() == {"09": "no_data", "27": "severe"}
    assert worst.loc["27", "distance_to_threshold_m"] == pytest.approx(2595 - 500, abs=30)
    assert np.isnan(worst.loc["09", "edr"])


@pytest.mark.parametrize(("edr", "category"), [(0.05, "no_data"), (0.15, "no_data"), (0.25, "moderate")])
def test_an_approach_that_is_mostly_unseen_may_be_rough_but_never_smooth(scan, edr, category):
    rows = scan[0].to_pandas().assign(edr=edr, category=classify(edr, SETTINGS.thresholds))

    near, whole = (
        worst_on_approaches(ChunkedTable.of(seen), scan[1], SITE, SETTINGS.approaches).iloc[0]
        for seen in (rows[rows["range_m"] < 2000], rows)
    )

    assert 0 < near["covered_share"] < 0.5 < whole["covered_share"]
    assert (near["category"], near["seen_edr"], np.isnan(near["edr"])) == (category, edr, category == "no_data")
    assert whole["edr"] == edr


def test_a_beam_far_above_the_glide_path_says_nothing_of_it(scan):
    edr, scans = scan

    worst = worst_on_approaches(edr, scans.assign(elevation_deg=30), SITE, SETTINGS.approaches)

    assert set(worst["category"]) == {"no_data"}


@pytest.mark.parametrize(
    ("change", "outcome"),
    [
        ({}, "matched"),
        ({"timestamp": pd.Timestamp("2024-06-01 12:30Z")}, "no scan at that time"),
        ({"longitude": 1.0}, "no sector with signal near that place"),
        ({"longitude": -2591 / METRES_A_DEGREE}, "no sector with signal near that place"),
        ({"altitude": 5000}, "no sector at that height"),
        ({"altitude": np.nan}, "no intensity, position or altitude in the report"),
    ],
)
def test_a_report_must_match_in_time_place_and_height(scan, change, outcome):
    report = {
        "timestamp": pd.Timestamp("2024-06-01 12:02Z"),
        "latitude": 0.0,
        "longitude": 2591 / METRES_A_DEGREE,
        "altitude": 775,
        "reported": "severe",
    }

    (checked,) = match_reports(pd.DataFrame([report | change]), scan[0], SETTINGS.pilot_matching).to_dict("records")

    assert checked["outcome"] == outcome
    assert checked["category"] == ("severe" if outcome == "matched" else None)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("lattitude: 5\nlongitude: 3", "Did you mean 'latitude'"),
        ("latitude: 95\nlongitude: 3", "at most 90"),
        ("latitude: 5", "both latitude and longitude"),
        ("runway_ends: {09L: {latitude: 1, longitude: 1}}", "needs its opposite end, 27R"),
        ("latitude: [5", "not valid YAML"),
    ],
)
def test_faults_in_a_site_file_are_named(text, message, tmp_path):
    (tmp_path / "site.yml").write_text(text)

    with pytest.raises(AirsideError, match=f"site.yml.*{message}"):
        read_site(tmp_path / "site.yml")


def test_a_sheet_of_a_workbook_that_was_passed_over_is_listed(tmp_path):
    with pd.ExcelWriter(tmp_path / "scans.xlsx") as workbook:
        gates = small_table().assign(time="2024-06-23 12:00")
        gates.to_excel(workbook, sheet_name="noon", index=False)
        pd.DataFrame({"gust": range(30), "mast": 2, "level": 10}).to_excel(workbook, sheet_name="masts", index=False)

    measured = measure_files(InputFiles(paths=(tmp_path / "scans.xlsx",)), SITE, SETTINGS)

    assert measured["left_out"].to_pandas()["source"].tolist() == ["'masts' in scans.xlsx"]
