"""The paper's seven features, of real flights shifted in time."""

import numpy as np
import pandas as pd

from airside.conflict.pairs.states import state_table
from airside.conflict.paper.samples import CONFLICT, FEATURES, LABEL, draw_samples
from airside.conflict.settings import ConflictSettings, Ellipsoid
from airside.conflict.training.shifting import Shifting
from airside.flights import clean_flights
from airside.readers import read_flights

DEFAULTS = ConflictSettings()
SHIFTING = Shifting(
    look_ahead_s=DEFAULTS.look_ahead_s,
    every_s=DEFAULTS.every_s,
    envelope=DEFAULTS.envelope,
    training_pairs=DEFAULTS.learning.pairs,
    test_pairs=DEFAULTS.learning.test_pairs,
)
# A zone as large as the usual cylinder gives enough conflicts for 100,000 balanced samples.
ELLIPSOID = Ellipsoid(radius_m=9260, half_height_m=244)


def paper_rows() -> tuple[pd.DataFrame, pd.DataFrame]:
    """Training and test rows in random order, with the features scaled and the label in `conflict`."""
    table = state_table(clean_flights(read_flights("sample:quickstart")), 10, 130)
    is_test = pd.factorize(table["flight_id"])[0] % 4 == 0
    rows = draw_samples(table.assign(split=np.where(is_test, "test", "train")), ELLIPSOID, SHIFTING, 0)
    rows[FEATURES] = (rows[FEATURES] - rows[FEATURES].min()) / (rows[FEATURES].max() - rows[FEATURES].min())
    rows["conflict"] = rows[LABEL] == CONFLICT
    return rows[rows["split"] == "train"], rows[rows["split"] == "test"]
