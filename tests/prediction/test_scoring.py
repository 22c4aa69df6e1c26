"""Scores that are added up from partitions are those of all the rows."""

import numpy as np
import pandas as pd
import pytest

from airside.prediction.scoring import counted_values, medians


def test_medians_from_counts_of_partitions_are_within_half_a_percent():
    rng = np.random.default_rng(0)
    rows = pd.DataFrame({"horizon_s": np.tile([5, 300], 5001), "radius_m": rng.lognormal(6, 1, 10_002)})
    rows["radius_m"] *= rows["horizon_s"]
    parts = [counted_values(rows[at : at + 999], ["radius_m"], ["horizon_s"]) for at in range(0, len(rows), 999)]

    found = medians(pd.concat(parts), ["horizon_s"])["radius_m"]

    assert found.tolist() == pytest.approx(rows.groupby("horizon_s")["radius_m"].median().tolist(), rel=0.005)
