"""The report's maps of where the encounters were."""

import numpy as np
import pandas as pd

from airside.airports.runways import runway_ends
from airside.conflict.report.overview import overview
from airside.reporting.viewer.maps import on_plane_m
from airside.storage.tables import ChunkedTable

SYDNEY, PARIS, BRUSSELS, DENVER = (-33.9, 151.2), (49.0, 2.5), (50.9, 4.5), (39.9, -104.7)


def points_of(chart, name):
    return next(each.points for each in chart.layers if each.name == name)


def test_worldwide_traffic_has_a_map_of_each_of_its_first_regions():
    places = pd.DataFrame([SYDNEY, PARIS, DENVER, BRUSSELS], columns=["latitude", "longitude"]).assign(dataset="world")
    flights = pd.DataFrame({"dataset": ["world"], "points": 4, "simulated": False})

    case = overview(places.assign(counted=True), places[:0], ChunkedTable.of(places), flights, runway_ends())

    assert [points_of(chart, "loss that counts").index.tolist() for chart in case.panels] == [[0], [1, 3]]
    for chart in case.panels:
        traffic = points_of(chart, "traffic")
        assert np.abs(on_plane_m(traffic, chart.centre)).max() < 500_000
    assert "1 more" in case.notes[0]
