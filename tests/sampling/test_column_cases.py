import numpy as np
import pandas as pd
import pytest
from scipy.stats import ks_2samp

from airside.catalog import open_case
from tests.browser import HOSTILE

CASES = "augmentation.column_cases"


def test_a_column_opens_as_its_new_rows_against_its_real_ones(airside, open_page, tmp_path):
    rng = np.random.default_rng(0)
    given = pd.DataFrame({"size": rng.normal(size=200), "sign": rng.choice([HOSTILE, "b"], 200, p=[0.7, 0.3])})
    given.assign(kind=["common"] * 170 + ["rare"] * 30).to_csv(tmp_path / "mine.csv", index=False)
    inputs = f"table={tmp_path}/mine.csv,label=kind,out={tmp_path},models=tests/stored/augmentation_1"
    assert airside("--pipeline=augmentation", "--tags=apply", f"--params={inputs}").code == 0
    rows = pd.read_parquet(tmp_path / "07_model_output/augmentation/augmented.parquet").query("kind == 'rare'")
    real, new = (its for _, its in rows.groupby("synthetic"))

    columns = open_page(tmp_path / "08_reporting/augmentation/report.html").cases(CASES)

    size = columns.open("rare size")
    assert size.facts["Gap"] == f"{ks_2samp(real['size'], new['size']).statistic:.0%}"
    assert size.traces("new", panel=1)[0]["x"][50] == pytest.approx(new["size"].median(), abs=1e-4)
    sign = columns.open("rare sign")
    assert HOSTILE in sign.drawn_text()
    for name, its in (("real", real), ("new", new)):
        assert sign.traces(name)[0]["y"][0] == pytest.approx(100 * (its["sign"] == HOSTILE).mean(), abs=0.01)
    assert len(open_case(CASES, "rare", tmp_path).packed.keys) == 2
