"""The table of profiles that users get, and its summary scan by scan."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd

from airside.storage.tables import ChunkedTable
from airside.turbulence.classes import classify
from airside.turbulence.settings import Thresholds

ESTIMATES = ["edr", "edr_low", "edr_high"]
_DECIMALS = {"height_m": 2, "altitude_m": 2, "range_m": 2, "signal_share": 3, "azimuth": 3, "elevation": 3}


def profile_table(layers: ChunkedTable, edr: ChunkedTable, thresholds: Thresholds) -> ChunkedTable:
    """`layers` as they were measured, with the EDR of each PPI's sectors, and the class."""
    return ChunkedTable(partial(_chunks, layers, edr, thresholds))


def _chunks(layers: ChunkedTable, edr: ChunkedTable, thresholds: Thresholds) -> Iterator[pd.DataFrame]:
    # Both tables have the sweeps in one order, so only a chunk or two of sectors wait at a time.
    sectors, rings = iter(edr), dict[str, pd.DataFrame]()
    for chunk in layers:
        estimates = chunk[ESTIMATES].to_numpy(copy=True)
        mapped = chunk[chunk["scan_kind"] == "ppi"]
        for scan_id, rows in mapped.groupby("scan_id", sort=False):
            while scan_id not in rings:
                rings = _rings(next(sectors))
            estimates[rows.index] = _at_ranges(rings[str(scan_id)], rows["range_m"].to_numpy())
        table = chunk.assign(**dict(zip(ESTIMATES, estimates.T, strict=True)))
        table.insert(len(ESTIMATES) + 4, "category", pd.array(classify(estimates[:, 0], thresholds), "string"))
        yield table.round(_DECIMALS)


def _rings(sectors: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """For each sweep, the root mean square over the sectors at each range.

    Most of a sector's error is shared by its sweep, so the interval is not narrowed.
    """
    rings = np.sqrt((sectors[ESTIMATES] ** 2).groupby([sectors["scan_id"], sectors["range_m"]]).mean())
    return {str(scan_id): its.droplevel("scan_id") for scan_id, its in rings.groupby("scan_id")}


def _at_ranges(rings: pd.DataFrame, range_m: np.ndarray) -> np.ndarray:
    """Each gate takes the nearest ring. Rings overlap by half, so each reaches as far as the next one's middle."""
    middle_m = rings.index.to_numpy()
    away_m = np.abs(range_m[:, None] - middle_m)
    is_inside = away_m.min(axis=1) <= np.diff(middle_m).min(initial=np.inf) + 1
    return np.where(is_inside[:, None], rings.to_numpy()[away_m.argmin(axis=1)], np.nan)


def summarise_profiles(profiles: ChunkedTable) -> pd.DataFrame:
    """A row for each scan: the heights that gave an answer, its roughest layer, and its strongest wind."""
    summaries = []
    for chunk in profiles:
        facts = chunk.drop_duplicates("scan_id").set_index("scan_id")
        answered = chunk.dropna(subset=["edr", "wind_speed_mps"], how="all")
        heights = answered.groupby("scan_id")["height_m"].agg(lowest_m="min", highest_m="max")
        roughest = _highest(chunk, "edr")[["height_m", *ESTIMATES, "category"]]
        windiest = _highest(chunk, "wind_speed_mps")[["height_m", "wind_speed_mps", "wind_direction_deg"]]
        summaries.append(
            facts[["timestamp", "duration_s", "scan_kind", "azimuth", "elevation", "source", "simulated"]].join(
                [heights, roughest, windiest.rename(columns={"height_m": "wind_height_m"})]
            )
        )
    return pd.concat(summaries).rename_axis("scan_id").reset_index()


def _highest(profiles: pd.DataFrame, column: str) -> pd.DataFrame:
    ranked = profiles.dropna(subset=column).sort_values(column, kind="stable")
    return ranked.drop_duplicates("scan_id", keep="last").set_index("scan_id")
