from unittest.mock import patch

import numpy as np
import pandas as pd
from hypothesis import given
from hypothesis import strategies as st

from airside.storage.regroup import regroup

ROW = st.tuples(st.integers(-5, 12), st.sampled_from(["a", "b", "=c", None]))


@given(st.lists(st.lists(ROW, min_size=1, max_size=30), min_size=1, max_size=6), st.integers(1, 40), st.integers(0, 3))
def test_each_part_is_a_range_of_keys_and_its_margin_in_the_first_order(pieces, rows_each, margin):
    def table(rows):
        return pd.DataFrame(rows, columns=["key", "label"]).astype({"label": "category"})

    whole = table([row for piece in pieces for row in piece])

    with patch("airside.storage.regroup._ROWS_A_BATCH", 4):
        parts = list(regroup(map(table, pieces), lambda rows: rows["key"].to_numpy(), rows_each, margin))

    done = -np.inf
    for part in parts:
        expected = whole[(whole["key"] > done) & (whole["key"] <= part.last_key + margin)].reset_index(drop=True)
        pd.testing.assert_frame_equal(part.rows, expected, check_categorical=False)
        done = part.last_key
    assert done >= whole["key"].max()
