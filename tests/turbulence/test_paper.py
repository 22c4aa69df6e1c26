"""The LiDAR paper's steps, and which parameters reach which datasets."""

import numpy as np
import pandas as pd
import pytest

from airside.pipelines.turbulence import create_pipeline
from airside.storage import ChunkedTable
from airside.turbulence.paper.labelling import roughest_block
from airside.turbulence.results.pilot_check import MATCHED, pilot_metrics
from airside.turbulence.scans.site import site_and_file
from airside.turbulence.training.scores import class_scores


def sweep(scan_id, edr):
    """`edr` is (azimuth, range), in sectors that overlap by half."""
    azimuth, range_m = np.meshgrid(15.0 * np.arange(edr.shape[0]), 150.0 * np.arange(edr.shape[1]), indexing="ij")
    columns = {"azimuth": azimuth.ravel(), "range_m": range_m.ravel(), "edr_paper_fit": edr.ravel()}
    return pd.DataFrame({"scan_id": scan_id, **columns})


def test_the_block_is_36_sectors_side_by_side_in_the_roughest_air():
    calm, rough = np.full((2, 24, 30), 0.1)
    rough[6:17, 10:21] = 0.6

    block = roughest_block(ChunkedTable.of(pd.concat([sweep("calm", calm), sweep("rough", rough)])))

    assert (len(block), set(block["scan_id"]), set(block["edr_paper_fit"])) == (36, {"rough"}, {0.6})
    assert block["azimuth"].unique().tolist() == [90, 120, 150, 180, 210, 240]
    assert block["range_m"].unique().tolist() == [1500, 1800, 2100, 2400, 2700, 3000]


@pytest.mark.parametrize(("edr", "sectors"), [(0.1, 12), (np.nan, 0)])
def test_a_narrow_or_blind_sweep_gives_a_smaller_block(edr, sectors):
    assert len(roughest_block(ChunkedTable.of(sweep("a", np.full((3, 30), edr))))) == sectors


def test_the_papers_18_crew_reports_give_its_hits_misses_and_false_alarms():
    pairs = [("moderate", "light")] * 2 + [("severe", "moderate"), ("moderate", "severe")] + [("light", "light")] * 14
    checked = pd.DataFrame(pairs, columns=["reported", "category"]).assign(outcome=MATCHED, category_paper=None)

    facts = pilot_metrics(checked)

    assert (round(facts["agreement"], 2), facts["misses"], facts["false_alarms"]) == (0.78, 3, 1)
    assert np.isnan(facts["agreement_paper"])


def test_no_data_counts_against_accuracy_and_recall():
    scores = class_scores(np.array(["severe"] * 4), np.array(["severe", "no_data"] * 2), np.arange(4))

    assert (scores["accuracy"], scores["severe_recall"], scores["severe_precision"]) == (0.5, 0.5, 1)


@pytest.mark.parametrize("given", [{"azimuth_offset_deg": 25}, {"site": {"azimuth_offset_deg": 25}}])
def test_a_site_may_come_as_a_dict(given):
    assert site_and_file(given)[0].azimuth_offset_deg == 25


def test_only_the_parameters_of_measuring_and_simulating_reach_the_regressor():
    def parameters_behind(dataset):
        inputs = create_pipeline().to_outputs(dataset).inputs()
        return {name.split(".")[1] for name in inputs if name.startswith("params:turbulence.")}

    assert parameters_behind("turbulence.measured") == {"reading", "instrument", "sectors", "profiles"}
    assert parameters_behind("turbulence.regressor") == parameters_behind("turbulence.measured") | {"simulation"}
    assert not parameters_behind("turbulence.model") & {"method", "approaches", "pilot_matching"}
