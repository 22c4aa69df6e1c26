"""What a report leaves for other programs, and how large it may grow."""

import json
import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import shapely
from PIL import Image

from airside.datasets import FigureDataset, GeoJSONDataset
from airside.flights.listing import list_flights
from airside.flights.report import cleaning_sections
from airside.reporting.geojson import lines
from airside.reporting.page import Section
from airside.reporting.viewer import Case, Chart, Line
from airside.storage import ChunkedTable
from tests.browser import HOSTILE
from tests.reporting import made
from tests.support import NOON, ROOT, flight


def written(table, tmp_path):
    GeoJSONDataset(str(path := tmp_path / "shapes.geojson")).save(table)
    return json.loads(path.read_bytes(), parse_constant=pytest.fail)["features"]


def test_geojson_keeps_text_and_times_and_has_null_for_the_unknown(tmp_path):
    shapes = [shapely.Point(5, 45), shapely.LineString([(0, 0), (1, np.inf)])]
    table = pd.DataFrame({"callsign": [HOSTILE, "é\u2028"], "at": [NOON, pd.NaT], "kg": [np.inf, np.nan]})

    first, second = written(table.assign(geometry=shapes), tmp_path)

    assert first["geometry"] == {"type": "Point", "coordinates": [5, 45]}
    assert first["properties"] == {"callsign": HOSTILE, "at": "2024-06-23T12:00:00.000Z", "kg": None}
    assert (second["geometry"], second["properties"]) == (None, {"callsign": "é\u2028", "at": None, "kg": None})
    assert written(table[:0].assign(geometry=None), tmp_path) == []


def test_a_line_that_goes_nowhere_has_no_shape(tmp_path):
    at_rest = lines(pd.DataFrame({"id": "a", "longitude": [5, 5 + 1e-9], "latitude": 45}), ["id"])

    assert [feature["geometry"] for feature in written(at_rest, tmp_path)] == [None]


def test_real_and_simulated_rows_are_counted_apart():
    files = pd.DataFrame({"dataset": ["made", "flown"], "source": ["a", "b"], "rows": [1000, 40]})
    files = files.assign(layout="traffic", caveat="", skipped="", aircraft_lost=0)
    counts = pd.DataFrame({"dataset": ["made", "flown", "flown"], "fate": ["kept", "kept", "duplicate"]})

    real, simulated = cleaning_sections(counts.assign(points=[1000, 30, 10]), files, ["made"])

    assert (real.simulated, simulated.simulated) == (False, True)
    assert [(row["Count"], row["Share"]) for row in real.parts[1].rows] == [("30", "75.0%"), ("10", "25.0%")]
    assert [row["Count"] for row in simulated.parts[1].rows] == ["1,000"]
    (empty, _) = cleaning_sections(counts[:1].assign(points=1000), files.assign(rows=[1000, 0]), ["made"])
    assert empty.parts[1].rows == []


def test_shapes_are_cut_at_the_antimeridian_and_outlines_run_anticlockwise(tmp_path):
    """The examples of RFC 7946, 3.1.9."""
    track = lines(pd.DataFrame({"id": "a", "longitude": [170, -170], "latitude": 45}), ["id"])
    clockwise = shapely.Polygon([(170, 40), (170, 50), (-170, 50), (-170, 40)])

    line, area = written(pd.DataFrame({"id": ["a", "b"], "geometry": [track["geometry"][0], clockwise]}), tmp_path)

    assert line["geometry"]["coordinates"] == [[[170, 45], [180, 45]], [[-180, 45], [-170, 45]]]
    halves = shapely.geometry.shape(area["geometry"]).geoms
    assert sorted(half.bounds for half in halves) == [(-180, 40, -170, 50), (170, 40, 180, 50)]
    assert all(half.exterior.is_ccw for half in halves)


def test_gdal_which_qgis_reads_with_knows_the_types(tmp_path):
    pyogrio = pytest.importorskip("pyogrio")
    written(pd.DataFrame({"callsign": [HOSTILE], "at": NOON, "kg": 1.5, "geometry": shapely.Point(5, 45)}), tmp_path)

    read = pyogrio.read_dataframe(tmp_path / "shapes.geojson")

    assert (read.crs.to_epsg(), *read.iloc[0]) == (4326, HOSTILE, NOON, 1.5, shapely.Point(5, 45))


def test_a_figure_with_nothing_to_draw_is_still_a_picture(tmp_path):
    (dataset := FigureDataset(str(tmp_path / "figure.png"))).save(b"")

    assert Image.open(tmp_path / "figure.png").format == "PNG"
    assert dataset.load() == b""


def test_a_page_drops_its_last_pictures_to_stay_under_15_mb():
    noise = np.random.default_rng(0).random(50_000)
    heavy = Case("", [Chart("", [Line("", noise, noise[::-1])])])
    cases = replace(made.flight_cases(), draw=lambda rows: ((at, heavy) for at in rows.index), most_drawn=35)

    page = replace(made.report(), sections=[Section("", [cases])]).html()

    held = page.count('" data-case="')
    assert 13e6 < len(page.encode()) < 15e6
    assert f"the pictures of {held} of 250 flights" in page
    assert held < 35


def test_the_page_of_the_docs_holds_its_flight():
    docs, example = (ROOT / "docs" / "extending.md").read_text("utf-8"), {}
    exec(re.search(r"mine/page\.py\n(.*?)```", docs, re.DOTALL)[1], example)
    points = flight(flight_id="one")

    page = example["write_report"](example["list_cases"](list_flights(points), ChunkedTable.of(points))).html()

    assert "holds 1 of 1 flight." in page
