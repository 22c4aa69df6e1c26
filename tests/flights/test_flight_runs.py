"""The holding pipeline on real flights, however they are packed or named."""

import json
import shutil

import pandas as pd
import pytest

from tests.support import real

pytestmark = pytest.mark.full


@pytest.fixture
def arrivals(airside, tmp_path):
    def run(*flights):
        out = tmp_path / f"out{len(list(tmp_path.glob('out*')))}"
        inputs = f"--params=out={out},flights={json.dumps(list(map(str, flights)))}"
        done = airside("--pipeline=holding", "--env=test", "--to-outputs=holding.arrivals", inputs)
        assert done.code == 0, done.errors
        return pd.read_parquet(out / "07_model_output" / "holding" / "arrivals.parquet")

    return run


def test_hong_kong_has_the_same_arrivals_as_a_folder_a_zip_and_both(arrivals, tmp_path):
    folder = real("adsb/hongkong_arrivals")
    packed = shutil.make_archive(tmp_path / "packed", "zip", folder)

    plain, zipped, both = (
        arrivals(*flights).drop(columns="source") for flights in ([folder], [packed], [folder, packed])
    )

    assert len(plain) == 226
    pd.testing.assert_frame_equal(zipped, plain)
    pd.testing.assert_frame_equal(both, plain)


def test_heathrow_without_its_list_has_39_arrivals(arrivals):
    assert len(arrivals(real("adsb/heathrow/egll-positions-rt.csv"))) == 39
