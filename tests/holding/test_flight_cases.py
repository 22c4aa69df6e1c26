"""Any flight opens, and shows what the tables say of it."""

import json
import shlex
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import shapely

from airside.catalog import open_case, open_catalog
from airside.errors import AirsideError
from tests.airports.tracks import EGLL_27L, to_runway
from tests.browser import HOSTILE
from tests.support import manoeuvre, real

CASES = "holding.flight_cases"
METAR = "EGLL 231220Z 25008KT 0800 FG VV002 12/12 Q1015"
LAP = [(60, 3, 220, 0), (60, 0, 220, 0)] * 2


def table(out, name):
    return pd.read_parquet(out / "07_model_output" / "holding" / f"{name}.parquet")


def minutes(seconds):
    return f"{seconds / 60:.1f}".replace("-", "−")


def test_a_flight_shows_its_rows_and_a_command_draws_one_that_the_page_lacks(airside, open_page, tmp_path, monkeypatch):
    held = to_runway(EGLL_27L, (500, 0, 220, -500), *LAP * 2, (300, 0, 220, -700), callsign=HOSTILE, typecode="A320")
    direct = to_runway(EGLL_27L, (700, 0, 220, -900), icao24="400001", callsign="BAW1", flight_id="it's; $x")
    at_sea = manoeuvre((200, 0), *[leg[:2] for leg in LAP], (200, 0), icao24="400002", callsign="SEA1")
    pd.concat([held.assign(flight_id="held"), direct, at_sea.assign(flight_id="sea")]).to_csv(tmp_path / "flights.csv")
    (tmp_path / "metars.txt").write_text(f"202406231220 {METAR}")
    out = tmp_path / "my results"
    with monkeypatch.context() as patch:
        patch.setattr("airside.holding.report.flights.MOST_DRAWN", 2)
        inputs = f"flights={tmp_path}/flights.csv,metars={tmp_path}/metars.txt,out={out}"
        assert airside("--pipeline=holding", "--tags=answer", f"--params={inputs}").code == 0
    arrivals, holdings = (table(out, name).set_index("callsign") for name in ("arrivals", "holdings"))
    arrival, holding = arrivals.loc[HOSTILE], holdings.loc[HOSTILE]

    flights = open_page(out / "08_reporting/holding/report.html").cases(CASES)
    case = flights.open(0)

    assert [row["Flight"] for row in flights.rows()] == [HOSTILE, "SEA1", "BAW1"]
    assert [case.facts[name] for name in ("Runway", "Holding (min)", "Additional (min)", "Holding fuel (kg)")] == [
        "27L",
        minutes(holding["holding_s"]),
        minutes(arrival["additional_s"]),
        f"{holding['fuel_kg']:,.0f}",
    ]
    span = case.shapes(panel=1)[0]
    assert [pd.Timestamp(span[end], tz="UTC") for end in ("x0", "x1")] == [holding["start"], holding["stop"]]
    (altitude,) = case.traces(panel=1)
    flown = held.set_index("timestamp")["altitude"][pd.to_datetime(altitude["x"], utc=True)]
    assert altitude["y"] == pytest.approx(flown.tolist(), abs=1)
    # At 220 kt, a turn of 3° a second is 2.3 NM across.
    assert np.ptp(case.traces("holding pattern")[0]["y"]) == pytest.approx(2.33, abs=0.15)
    assert {"runway", "fix"} <= set(case.legend())
    assert any(text.startswith(HOSTILE) for text in case.drawn_text())
    assert METAR in case.root.text_content()
    features = json.loads((out / "07_model_output/holding/holdings.geojson").read_bytes())["features"]
    assert [feature["properties"]["callsign"] for feature in features] == holdings.index.tolist()
    lines = open_catalog(out).load("holding.holdings_geojson")["geometry"]
    assert shapely.contains_xy(
        shapely.convex_hull(lines.to_numpy()), holdings[["longitude", "latitude"]].to_numpy()
    ).all()

    _, *arguments = shlex.split(flights.open(2).root.locator("pre.shell").text_content())
    monkeypatch.chdir(tmp_path)
    drawn = Path(airside(*arguments).printed.removeprefix("Drawn in ").strip())
    assert drawn.parent == tmp_path
    assert open_page(drawn).cases(CASES).open().facts["Additional (min)"] == minutes(
        arrivals.at["BAW1", "additional_s"]
    )
    assert open_case(CASES, "SEA1", out).packed.cases.rows["flight_id"].tolist() == [holdings.at["SEA1", "flight_id"]]
    with pytest.raises(AirsideError, match=r"no flight 'hold'.* Did you mean"):
        open_case(CASES, "hold", out)
    assert "Did you mean 'holding.flight_cases'" in airside("--case", "holding.flights", "x").errors
    assert "no holding results" in airside("--case", CASES, "x", f"--params=out={tmp_path}/none").errors

    pictures = open_case(CASES, "SEA1", out).packed.pictures
    direct.to_csv(tmp_path / "other.csv")
    assert airside("--pipeline=ingest", f"--params=flights={tmp_path}/other.csv,out={out}").code == 0
    assert open_case(CASES, "SEA1", out).packed.pictures == pictures

    # As from a release that did not save these tables.
    entries = json.loads((out / "made_with.json").read_bytes())
    kept = {
        name: each | {"code": "earlier", "files": {}} for name, each in entries.items() if name != "holding.measured"
    }
    (out / "made_with.json").write_text(json.dumps(kept))
    shutil.rmtree(out / "03_primary/holding/measured")
    assert open_case(CASES, "SEA1", out).packed.pictures == pictures

    saved = out / "07_model_output/holding/arrivals.parquet"
    pd.read_parquet(saved).drop(columns="additional_s").to_parquet(saved)
    assert "from another version of Airside" in airside(*arguments).errors


def test_heathrows_report_names_and_holds_all_39_flights(airside, open_page, tmp_path):
    run = airside("--pipeline=holding", "--tags=answer", f"--params=flights={real('adsb/heathrow')},out={tmp_path}")
    arrivals = table(tmp_path, "arrivals")

    flights = open_page(tmp_path / "08_reporting/holding/report.html").cases(CASES)

    assert "At London Heathrow, 39 arrivals" in run.log
    assert "39 of 39 flights. A row opens" in flights.coverage
    assert {row["Flight"]: row["Holding (min)"] for row in flights.rows()} == dict(
        zip(arrivals["callsign"], map(minutes, arrivals["holding_s"]), strict=True)
    )
    flights.filter("lam")
    assert {"LAM", "EGLL"} <= set(flights.open().drawn_text())
