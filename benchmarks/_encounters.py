"""The paper's seven features, of real flights shifted in time."""

import numpy as np
import pandas as pd

from airside import conflict
from airside.conflict.paper import FEATURES
from airside.conflict.settings import ConflictSettings
from airside.flights import clean_flights
from airside.readers import read_flights

# A zone as large as the usual cylinder gives enough conflicts for 100,000 balanced samples.
SETTINGS = ConflictSettings(zone={"ellipsoid": {"radius_m": 9260, "half_height_m": 244}})


def paper_rows() -> tuple[pd.DataFrame, pd.DataFrame]:
    """Training and test rows in random order, with the features scaled and the label in `conflict`."""
    table = conflict.state_table(clean_flights(read_flights("sample:quickstart")), 10, 130)
    is_test = pd.factorize(table["flight_id"])[0] % 4 == 0
    rows = conflict.paper_table(conflict.States.of(table.assign(split=np.where(is_test, "test", "train"))), SETTINGS, 0)
    rows[FEATURES] = (rows[FEATURES] - rows[FEATURES].min()) / (rows[FEATURES].max() - rows[FEATURES].min())
    rows["conflict"] = rows[conflict.LABEL] == "conflict"
    return rows[rows["split"] == "train"], rows[rows["split"] == "test"]
