"""The table of profiles that users get, and its summary scan by scan."""

from collections.abc import Hashable, Iterator
from functools import partial

import numpy as np
import pandas as pd

from airside.arrays import Floats
from airside.storage.tables import ChunkedTable
from airside.turbulence.classes import classify
from airside.turbulence.profiles.estimates import FIT_COLUMNS, estimate_layers, pulse_weights
from airside.turbulence.settings import InstrumentSettings, Thresholds

ESTIMATES = ["edr", "edr_low", "edr_high"]
_DECIMALS = {"height_m": 2, "altitude_m": 2, "range_m": 2, "signal_share": 3, "azimuth": 3, "elevation": 3}


def profile_table(
    layers: ChunkedTable, edr: ChunkedTable, instrument: InstrumentSettings, thresholds: Thresholds
) -> ChunkedTable:
    """`layers` as they were measured, with their EDR and class. That of a PPI is from its sectors in `edr`."""
    return ChunkedTable(partial(_chunks, layers, edr, pulse_weights(layers, instrument.pulse_range_ns), thresholds))


def _chunks(
    layers: ChunkedTable, edr: ChunkedTable, pulses: dict[str, pd.Series], thresholds: Thresholds
) -> Iterator[pd.DataFrame]:
    # Both tables have the sweeps in one order, so only one chunk of sectors waits at a time.
    sectors, rings = iter(edr), dict[Hashable, Floats]()
    for chunk in layers:
        table = chunk.drop(columns=FIT_COLUMNS, errors="ignore")
        estimates, range_m = np.full((len(chunk), len(ESTIMATES)), np.nan), chunk["range_m"].to_numpy()
        for scan_id, rows in chunk[chunk["scan_kind"] == "ppi"].groupby("scan_id", sort=False).groups.items():
            while scan_id not in rings:
                rings = _rings(next(sectors))
            estimates[rows] = _at_ranges(rings[scan_id], range_m[rows])
        table[ESTIMATES] = estimates
        if "freedom" in chunk:
            for _, fits in chunk.dropna(subset="freedom").groupby("scan_id", sort=False):
                found = estimate_layers(fits, pulses[fits["instrument"].iloc[0]])
                table.loc[found.index, found.columns] = found
        category = pd.array(classify(table["edr"].to_numpy(), thresholds), "string")
        table.insert(list(table).index("edr_high") + 1, "category", category)
        yield table.round(_DECIMALS)


def _rings(sectors: pd.DataFrame) -> dict[Hashable, Floats]:
    """For each sweep, a row for each range: that range, and the root mean square of `ESTIMATES` over its sectors.

    Most of a sector's error is shared by its sweep, so the interval is not narrowed.
    """
    squares = (sectors[ESTIMATES] ** 2).groupby([sectors["scan_id"], sectors["range_m"]]).mean()
    rings = (squares**0.5).reset_index("range_m").to_numpy()
    return {scan_id: rings[rows] for scan_id, rows in squares.groupby("scan_id").indices.items()}


def _at_ranges(rings: Floats, range_m: Floats) -> Floats:
    """Each gate takes the nearest ring. Rings overlap by half, so each reaches as far as the next one's middle."""
    away_m = np.abs(range_m[:, None] - rings[:, 0])
    is_inside = away_m.min(axis=1) <= np.diff(rings[:, 0]).min(initial=np.inf) + 1
    return np.where(is_inside[:, None], rings[away_m.argmin(axis=1), 1:], np.nan)


def summarise_profiles(profiles: ChunkedTable) -> pd.DataFrame:
    """A row for each scan: the heights that gave an answer, its roughest layer, and its strongest wind."""
    summaries = []
    for chunk in profiles:
        facts = chunk.drop_duplicates("scan_id").set_index("scan_id")
        answered = chunk.dropna(subset=["edr", "wind_speed_mps"], how="all")
        heights = answered.groupby("scan_id")["height_m"].agg(lowest_m="min", highest_m="max")
        roughest = _highest(chunk, "edr")[["height_m", *ESTIMATES, "category", "pulse_ns", "stated_pulse_ns"]]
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
