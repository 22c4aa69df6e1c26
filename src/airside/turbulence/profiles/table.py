"""The table of profiles that users get, and its summary scan by scan."""

from functools import partial

import numpy as np
import pandas as pd

from airside.arrays import Floats
from airside.storage.memo import Memo, joined
from airside.storage.tables import Chunk, ChunkedTable
from airside.turbulence.classes import classify
from airside.turbulence.profiles.estimates import FIT_COLUMNS, estimate_layers, pulse_weights
from airside.turbulence.settings import InstrumentSettings, Thresholds

# Some scans' layers, the rings of the PPIs among them, and the `pulse_weights` of the others' instruments.
Layers = tuple[Chunk, Chunk | None, dict[str, pd.Series]]

ESTIMATES = ["edr", "edr_low", "edr_high"]
_DECIMALS = {"height_m": 2, "altitude_m": 2, "range_m": 2, "signal_share": 3, "azimuth": 3, "elevation": 3}


def profile_tables(
    layers: ChunkedTable,
    rings: ChunkedTable,
    instrument: InstrumentSettings,
    thresholds: Thresholds,
    memo: Memo | None = None,
) -> dict[str, ChunkedTable]:
    """`profiles` are the `layers` with their EDR and class, and `summaries` has a row for each scan.

    The EDR of a PPI is from the `rings_of` its sectors, which have a chunk for each chunk of layers that has a PPI.
    """
    pulses, of_sweeps = pulse_weights(layers, instrument.pulse_range_ns), rings.chunks()

    def with_context(chunk: Chunk) -> Layers:
        its = chunk.load([name for name in ("scan_kind", "instrument") if name in chunk.columns()])
        own = {name: pulses[name] for name in pulses if "instrument" in its and (its["instrument"] == name).any()}
        return chunk, next(of_sweeps, None) if (its["scan_kind"] == "ppi").any() else None, own

    with (memo or Memo()).step("turbulence.profiles", instrument, thresholds) as step:
        estimate = partial(estimate_profiles, thresholds=thresholds)
        return joined(step.each(estimate, map(with_context, layers.chunks()), are_small=True, holds_lock=True))


def estimate_profiles(layers: Layers, thresholds: Thresholds) -> dict[str, pd.DataFrame]:
    """Their rows of the `profile_tables`."""
    chunk, pulses = layers[0].load(), layers[2]
    table = chunk.drop(columns=FIT_COLUMNS, errors="ignore")
    estimates, range_m = np.full((len(chunk), len(ESTIMATES)), np.nan), chunk["range_m"].to_numpy()
    if layers[1]:
        rings, rows_of = layers[1].load(), chunk.groupby("scan_id").indices
        values = rings[["range_m", *ESTIMATES]].to_numpy()
        for scan_id, its in rings.groupby("scan_id").indices.items():
            estimates[rows_of[scan_id]] = _at_ranges(values[its], range_m[rows_of[scan_id]])
    table[ESTIMATES] = estimates
    if "freedom" in chunk:
        for _, fits in chunk.dropna(subset="freedom").groupby("scan_id", sort=False):
            found = estimate_layers(fits, pulses[fits["instrument"].iloc[0]])
            table.loc[found.index, found.columns] = found
    category = pd.array(classify(table["edr"].to_numpy(), thresholds), "string")
    table.insert(list(table).index("edr_high") + 1, "category", category)
    table = table.round(_DECIMALS)
    return {"profiles": table, "summaries": _summaries(table)}


def rings_of(edr: pd.DataFrame) -> pd.DataFrame:
    """For each sweep and range, the root mean square of `ESTIMATES` over its sectors.

    Most of a sector's error is shared by its sweep, so the interval is not narrowed.
    """
    return ((edr[ESTIMATES] ** 2).groupby([edr["scan_id"], edr["range_m"]]).mean() ** 0.5).reset_index()


def _at_ranges(rings: Floats, range_m: Floats) -> Floats:
    """Each gate takes the nearest ring. Rings overlap by half, so each reaches as far as the next one's middle."""
    away_m = np.abs(range_m[:, None] - rings[:, 0])
    is_inside = away_m.min(axis=1) <= np.diff(rings[:, 0]).min(initial=np.inf) + 1
    return np.where(is_inside[:, None], rings[away_m.argmin(axis=1), 1:], np.nan)


def _summaries(profiles: pd.DataFrame) -> pd.DataFrame:
    """A row for each scan: the heights that gave an answer, its roughest layer, and its strongest wind."""
    facts = profiles.drop_duplicates("scan_id").set_index("scan_id")
    facts = facts[["timestamp", "duration_s", "scan_kind", "azimuth", "elevation", "source", "simulated"]]
    answered = profiles.dropna(subset=["edr", "wind_speed_mps"], how="all")
    heights = answered.groupby("scan_id")["height_m"].agg(lowest_m="min", highest_m="max")
    roughest = _highest(profiles, "edr")[["height_m", *ESTIMATES, "category", "pulse_ns", "stated_pulse_ns"]]
    windiest = _highest(profiles, "wind_speed_mps")[["height_m", "wind_speed_mps", "wind_direction_deg"]]
    summaries = facts.join([heights, roughest, windiest.rename(columns={"height_m": "wind_height_m"})])
    return summaries.rename_axis("scan_id").reset_index()


def _highest(profiles: pd.DataFrame, column: str) -> pd.DataFrame:
    ranked = profiles.dropna(subset=column).sort_values(column, kind="stable")
    return ranked.drop_duplicates("scan_id", keep="last").set_index("scan_id")
