"""The trajectory report's headline."""

import numpy as np
import pandas as pd
import pytest

from airside.airports.names import is_one_place
from airside.prediction.report.opening import Opening


def headline(places, airport):
    positions = pd.DataFrame({"place": places, "horizon_s": 120, "airside_m": [1800.0, 800.0], "predictions": 9})
    landings = pd.DataFrame({"airport": [airport], "miss_s": 440.0, "estimates": 10})
    return Opening(False, 20, 300, positions, landings).headline()


def test_a_route_from_houston_to_boston_is_no_one_place_but_switzerland_is():
    def line(start, end):
        return pd.DataFrame(np.linspace(start, end), columns=["latitude", "longitude"])

    assert not is_one_place(line((30.0, -95.3), (42.4, -71.0)))
    assert is_one_place(line((46.2, 6.1), (47.5, 9.6)))


@pytest.mark.parametrize(
    ("places", "airport", "misses"),
    [
        (["Paris", "Zurich"], "LFPG", "1.8 km around Paris and 800 m around Zurich; within 40 NM of Paris"),
        (["Paris", ""], "LFPG", "1.8 km around Paris and 800 m on other routes;"),
        (["Salt Lake City", "Los Angeles"], "KSLC", "1.8 km around Salt Lake City; within"),
    ],
)
def test_each_figure_has_its_place_within_30_words(places, airport, misses):
    assert misses in headline(places, airport)
    assert len(headline(places, airport).split()) <= 30
