"""Wind shear from the command line, and the turbulence report as a reader uses it."""

import json

import numpy as np
import pandas as pd
import pytest
import shapely

from airside.airports import runway_ends
from airside.turbulence import assess_shear
from airside.turbulence.simulator.airport import gate_table
from tests.support import sweep_of
from tests.turbulence.outflows import with_microburst

NM = 1852


def table(out, name):
    return pd.read_parquet(out / f"07_model_output/turbulence/{name}.parquet")


def metrics(out):
    return json.loads((out / "08_reporting/turbulence/metrics.json").read_bytes())


def test_a_microburst_at_a_named_airport_leads_the_log_and_the_headline(airside, default_run, tmp_path):
    end = runway_ends().set_index(["airport", "runway"]).loc["EGLL", "09L"]
    site = {"latitude": end["latitude"], "longitude": end["longitude"]}
    gate_table(with_microburst(sweep_of(), 36, range_m=1.5 * NM)).to_parquet(scans := tmp_path / "scan.parquet")
    given = f"scans={scans},site.latitude={site['latitude']},site.longitude={site['longitude']},airport=LHR"

    run = airside("--pipeline=turbulence", "--tags=apply", f"--params=out={tmp_path},models={default_run[0]},{given}")

    shear, headline = table(tmp_path, "shear"), metrics(tmp_path)["finding"]
    assert headline.startswith("Microburst (3")
    assert "kt loss) on final 1.5 NM from runway 09L at 12:00 UTC" in headline
    assert len(headline.split()) <= 30
    assert "Runway 09L: alerts in 1 of 1 sweep" in run.log
    assert set(shear["scan_id"]) == set(table(tmp_path, "scans")["scan_id"])
    assert set(table(tmp_path, "approaches")["runway"]) == {"09L", "09R", "27L", "27R"}
    pd.testing.assert_frame_equal(assess_shear(scans, site=site, airport="LHR"), shear)


def test_each_polygon_holds_its_sectors_place_and_values(default_run):
    edr = table(default_run[0], "edr")
    worst = edr.loc[edr["edr"].idxmax()]

    features = json.loads((default_run[0] / "07_model_output/turbulence/edr.geojson").read_bytes())["features"]

    feature = features[worst.name]
    assert len(features) == len(edr)
    assert shapely.geometry.shape(feature["geometry"]).contains(shapely.Point(worst["longitude"], worst["latitude"]))
    assert (feature["properties"]["edr"], feature["properties"]["category"]) == (round(worst["edr"], 3), "severe")


def test_what_a_case_shows_is_its_row(whole, open_page):
    out = whole / "data"
    page = open_page(out / "08_reporting/turbulence/report.html")
    scans, approaches, shear = (table(out, name) for name in ("scans", "approaches", "shear"))

    final = approaches.loc[approaches["edr"].idxmax()]
    scan = scans.set_index("scan_id").loc[final["scan_id"]]
    player = page.case("The worst moment")
    assert f"NM from runway {final['runway']} at {final['timestamp']:%H:%M}" in page.headline
    assert player.clock == f"{scan['timestamp']:%Y-%m-%d %H:%M:%S} UTC"
    legend = player.legend()
    player.slide_to(0)
    (mark,), first = player.traces("worst sector"), scans.iloc[0]
    assert np.degrees(np.arctan2(mark["x"][0], mark["y"][0])) % 360 == pytest.approx(first["worst_azimuth"], abs=0.1)
    assert np.hypot(mark["x"][0], mark["y"][0]) == pytest.approx(first["worst_range_m"] / 1000, rel=0.01)
    assert player.legend() == legend
    assert "runway" in legend

    case = page.cases("turbulence.approach_cases").open(f"{final['runway']} {final['scan_id']}")
    assert case.facts["EDR"] == f"{final['edr']:.2f}"
    assert max(filter(None, case.traces("EDR", panel=1)[0]["y"])) == pytest.approx(final["edr"], abs=1e-3)

    row = shear.iloc[3]
    case = page.cases("turbulence.shear_cases").open(f"{row['runway']} {row['scan_id']}")
    (line,), ramp = case.traces("headwind"), case.shapes(panel=0)[-1]
    entering_kt, leaving_kt = (line["y"][np.abs(np.array(line["x"]) - ramp[end]).argmin()] for end in ("x0", "x1"))
    assert leaving_kt - entering_kt == pytest.approx(row["change_kt"], abs=0.02)
    assert -NM * (ramp["x0"] + ramp["x1"]) / 2 == pytest.approx(row["distance_to_threshold_m"], abs=1)
    assert case.facts["Over (m)"] == f"{row['length_m']:,.0f}"
