"""The register as a run writes it, and as its report shows it."""

import json

import numpy as np
import pandas as pd
import pytest

from airside.reporting.geojson import read_geojson
from tests.support import flight


@pytest.fixture
def losses(whole):
    return pd.read_parquet(whole / "data" / "07_model_output" / "conflict" / "losses.parquet")


def test_few_of_the_losses_around_paris_count_and_the_one_that_merits_a_look_does(whole, losses):
    counted = losses[losses["counted"]]
    places = read_geojson(whole / "data" / "07_model_output" / "conflict" / "losses.geojson")

    assert len(counted) <= 4
    assert ["AFR23PJ", "BAW308"] in counted[["callsign_a", "callsign_b"]].to_numpy().tolist()
    assert {"parallel_finals", "parallel_departures"} <= set(losses["context"].dropna())
    assert [(each.y, each.x) for each in places["geometry"]] == list(
        zip(losses["latitude"], losses["longitude"], strict=True)
    )


def test_a_loss_plays_back_as_its_row_has_it(whole, losses, open_page):
    page = open_page(whole / "data" / "08_reporting" / "conflict" / "report.html")
    table, loss = page.cases("conflict.loss_cases"), losses.query("callsign_b == 'BAW308'").iloc[0]

    case = table.open(f"{loss['flight_id_a']} {loss['flight_id_b']} {loss['start']:%Y-%m-%dT%H:%M:%SZ}")

    def markers():
        return {
            text.partition("<br>")[0]: (x, y)
            for trace in case.traces()
            if trace.get("meta") == "aircraft"
            for text, x, y in zip(trace["text"], trace["x"], trace["y"], strict=True)
        }

    def apart_m():
        return 1852 * np.hypot(*np.subtract(markers()["AFR23PJ"], markers()["BAW308"]))

    assert len(table.keys()) == len(losses)
    assert case.facts["Least above (ft)"] == f"{loss['least_vertical_ft']:,.0f}"
    assert case.clock == f"{loss['worst_at']:%Y-%m-%d %H:%M:%S} UTC"
    assert apart_m() == pytest.approx(loss["horizontal_m"], abs=50)
    assert {"runway", "fix", "other traffic"} <= set(case.legend())
    assert set(case.traces("minimum", panel=2)[0]["y"]) == {loss["minimum_nm"]}
    lost = case.shapes(panel=1)[0]
    assert [lost[edge][11:19] for edge in ("x0", "x1")] == [f"{loss[edge]:%H:%M:%S}" for edge in ("start", "stop")]
    case.slide_to(0)
    assert apart_m() > 3 * 1852
    assert "Alerts" in page.cases("conflict.event_cases").open().facts


@pytest.mark.full
def test_the_register_alone_needs_no_model_and_takes_the_users_airspace(airside, tmp_path):
    pd.concat([flight(0, 0, 90), flight(7 / 60, 100 / 60, 270, icao24="bbbbbb")]).to_csv(tmp_path / "pair.csv")
    square = {"type": "Polygon", "coordinates": [[(-1, -1), (3, -1), (3, 1), (-1, 1), (-1, -1)]]}
    ocean = {"geometry": square, "properties": {"name": "Ocean", "minimum_nm": 10}}
    (tmp_path / "ocean.geojson").write_text(json.dumps({"features": [ocean]}), encoding="utf-8")
    inputs = f"--params=flights={tmp_path}/pair.csv,airspace={tmp_path}/ocean.geojson,out={tmp_path}"

    run = airside("--pipeline=conflict", "--to-outputs=conflict.loss_rates", inputs)

    assert run.code == 0, run.errors
    assert not (tmp_path / "06_models").exists()
    register = pd.read_parquet(tmp_path / "03_primary" / "conflict" / "register.parquet")
    assert register[["minimum_nm", "place", "counted"]].to_numpy().tolist() == [[10, "Ocean", True]]
