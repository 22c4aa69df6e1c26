from unittest.mock import patch

import numpy as np
import pandas as pd
from hypothesis import given
from hypothesis import strategies as st

from airside.storage.regroup import regroup

ROW = st.tuples(st.integers(-5, 12), st.sampled_from(["a", "b", "=c", None]))


@given(st.lists(st.lists(ROW, min_size=1, max_size=30), min_size=1, max_size=6), st.integers(1, 40))
def test_each_part_is_a_range_of_keys_in_the_first_order(pieces, rows_each):
    def table(rows):
        return pd.DataFrame(rows, columns=["key", "label"]).astype({"label": "category"})

    whole = table([row for piece in pieces for row in piece])

    with patch("airside.storage.shelves._ROWS_A_BATCH", 4):
        parts = list(regroup(map(table, pieces), lambda rows: rows["key"].to_numpy(), rows_each))

    done = -np.inf
    for part in parts:
        expected = whole[(whole["key"] > done) & (whole["key"] <= part["key"].max())].reset_index(drop=True)
        pd.testing.assert_frame_equal(part, expected, check_categorical=False)
        done = part["key"].max()
    assert done == whole["key"].max()
    assert all((part["key"] < part["key"].max()).sum() < rows_each for part in parts)
