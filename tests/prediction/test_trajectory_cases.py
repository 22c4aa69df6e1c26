"""Any prediction or arrival opens, and shows what the tables say of it."""

import json

import numpy as np
import pandas as pd
import pytest

from airside.catalog import open_case
from tests.browser import HOSTILE
from tests.prediction.test_landings import straight_in
from tests.support import NOON, ROOT, manoeuvre, metres_apart


def test_with_a_model_of_0_4_each_case_shows_its_rows(airside, open_page, tmp_path):
    turning = manoeuvre((400, 0), (30, 3), (400, 0), place=(43.0, 0.0), altitude=30_000, flight_id="turning")
    pd.concat([straight_in("arrival", callsign=HOSTILE, destination="LFBO"), turning]).to_csv(tmp_path / "flights.csv")
    inputs = f"flights={tmp_path}/flights.csv,models={ROOT}/tests/stored/trajectory_3,out={tmp_path}"
    run = airside("--pipeline=trajectory", "--tags=apply", f"--params={inputs}")
    assert run.code == 0, run.errors
    folder = tmp_path / "07_model_output" / "trajectory"
    landings, predictions, paths = (
        pd.read_parquet(folder / f"{name}.parquet") for name in ("landings", "predictions", "paths")
    )

    page = open_page(tmp_path / "08_reporting/trajectory/report.html")

    assert "of Toulouse, landing times" in page.headline
    assert any("no saved model of landings" in notice for notice in page.notices)
    assert any("gives one path" in notice for notice in page.notices)
    arrival = page.cases("trajectory.arrival_cases").open("arrival")
    assert [arrival.facts[name] for name in ("Flight", "Landed at", "Landed", "Then expected")] == [
        HOSTILE,
        "LFBO 32L",
        "12:00:00",
        f"{landings['landing_at'].iloc[0]:%H:%M:%S}",
    ]
    (estimate,) = arrival.traces("estimate", panel=1)
    assert pd.to_datetime(estimate["x"], utc=True).tolist() == landings["issued_at"].tolist()
    assert estimate["y"] == pytest.approx((landings["landing_at"] - NOON).dt.total_seconds() / 60, abs=0.001)
    assert {"runway", "fix"} <= set(arrival.legend())
    assert any(text.startswith(HOSTILE) for text in arrival.drawn_text())

    case = page.cases("trajectory.prediction_cases").open("turning")
    issued_at = pd.Timestamp(case.facts["Issued (UTC)"], tz="UTC")
    rows = predictions.query("flight_id == 'turning' and issued_at == @issued_at").set_index("horizon_s")
    flown = turning.set_index("timestamp").loc[issued_at + pd.Timedelta(seconds=120)]
    # The last minute before the turn is the worst.
    assert issued_at == NOON + pd.Timedelta(minutes=6)
    assert float(case.facts["Missed by (km)"]) == pytest.approx(metres_apart(rows.loc[120], flown) / 1000, abs=0.06)
    (drawn,) = [trace for trace in case.traces("best estimate") if trace.get("visible", True) is True]
    lengths_nm = metres_apart(rows.iloc[:-1], rows.iloc[1:]) / 1852
    assert np.hypot(np.diff(drawn["x"]), np.diff(drawn["y"])) == pytest.approx(lengths_nm, abs=0.01)

    features = json.loads((folder / "paths.geojson").read_bytes())["features"]
    places = np.concatenate([feature["geometry"]["coordinates"] for feature in features])
    np.testing.assert_allclose(places, paths[["longitude", "latitude"]], atol=1e-6)
    assert {feature["properties"]["callsign"] for feature in features} == {HOSTILE, "AFR1"}
    assert "turning" in open_case("trajectory.prediction_cases", "turning", tmp_path).html()
