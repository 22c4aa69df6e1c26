"""The paper's data set: the ten lags of each sector, labelled by the Kolmogorov fit to them."""

import numpy as np
import pandas as pd
from numpy.lib.stride_tricks import sliding_window_view

from airside.learning.splits import TEST, TRAIN, VALIDATION
from airside.storage.tables import ChunkedTable
from airside.turbulence.classes import classify
from airside.turbulence.measuring.sweep import STRUCTURE_COLUMNS
from airside.turbulence.paper.classifier import paper_features
from airside.turbulence.settings import Thresholds

LABEL = "label"
# Two more splits, both of the user's scans: a sample of all their sectors, and the block of the paper's Figure 10.
SCANS, BLOCK = "scans", "block"
_BLOCK_SIDE = 6


def label_sectors(
    simulated: pd.DataFrame,
    measured: ChunkedTable,
    thresholds: Thresholds,
    *,
    training_rows: int,
    test_rows: int,
    comparison_rows: int,
    seed: int,
) -> pd.DataFrame:
    """Sectors with their `split` and `label`. Simulated ones have the paper's mix of classes, and a `true_class`."""
    usable = simulated[
        simulated["kind"].isin(["uniform", "patchy"]) & simulated["pulse_is_known"] & simulated["edr_paper_fit"].notna()
    ]
    parts = []
    for split, most in {TRAIN: training_rows, VALIDATION: comparison_rows, TEST: test_rows}.items():
        rows = usable[usable["split"] == split]
        rows = rows.sample(min(most, len(rows)), random_state=seed)
        parts.append(rows.assign(true_class=classify(rows["true_edr"].to_numpy(), thresholds)))
    parts += [
        _sample(measured, comparison_rows, seed).assign(split=SCANS),
        roughest_block(measured).assign(split=BLOCK),
    ]
    sectors = pd.concat([part for part in parts if len(part)], ignore_index=True)
    labelled = pd.DataFrame(paper_features(sectors), columns=STRUCTURE_COLUMNS)
    labelled[LABEL] = classify(sectors["edr_paper_fit"].to_numpy(), thresholds)
    kept = ["split", "true_class", "field", "edr_paper_fit", "scan_id", "azimuth", "range_m", "simulated"]
    return labelled.join(sectors.reindex(columns=kept).astype({"scan_id": "string", "simulated": "boolean"}))


def training_table(sectors: pd.DataFrame) -> pd.DataFrame:
    """What the samplers may see: the ten lags and the label, of training fields only."""
    return sectors.loc[sectors["split"] == TRAIN, [*STRUCTURE_COLUMNS, LABEL]].reset_index(drop=True)


def _sample(sectors: ChunkedTable, rows: int, seed: int) -> pd.DataFrame:
    """At most `rows` sectors with signal, each as likely as any other, without holding the whole table."""
    rng, kept = np.random.default_rng(seed), None
    for chunk in sectors:
        drawn = chunk.assign(lot=rng.random(len(chunk))).dropna(subset="edr_paper_fit")
        kept = pd.concat([kept, drawn]).nsmallest(rows, "lot")
    return pd.DataFrame() if kept is None else kept.drop(columns="lot")


def roughest_block(sectors: ChunkedTable) -> pd.DataFrame:
    """Six by six sectors of one sweep that do not overlap, where the sum of the fitted EDR is highest.

    They are in order of azimuth and then range. A narrow sweep, or a lack of signal, gives fewer than 36.
    """
    block, highest = pd.DataFrame(), 0.0
    for chunk in sectors:
        for _, sweep in chunk.groupby("scan_id", sort=False):
            places = np.arange(len(sweep)).reshape(-1, sweep["range_m"].nunique())[::2, ::2]
            shape = tuple(min(_BLOCK_SIDE, length) for length in places.shape)
            windows = sliding_window_view(places, shape).reshape(-1, np.prod(shape))
            totals = np.nansum(sweep["edr_paper_fit"].to_numpy()[windows], axis=1)
            if totals.max() > highest:
                block, highest = sweep.iloc[windows[totals.argmax()]].dropna(subset="edr_paper_fit"), totals.max()
    return block
