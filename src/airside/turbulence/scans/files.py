"""From a user's files to tables of sectors and layers."""

from collections import Counter, defaultdict
from contextlib import suppress
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from scipy.ndimage import maximum_filter1d

from airside.errors import AirsideError
from airside.readers.scans.joining import Joiner
from airside.readers.scans.rays import Rays
from airside.readers.scans.sweeps import split_sweeps
from airside.readers.site import Site
from airside.readers.sources import InputFiles
from airside.storage.memo import Memo
from airside.storage.tables import ChunkedTable
from airside.turbulence.measuring.sweep import MeasuredSweep, UnusableGates, measure_sweep
from airside.turbulence.scans.batches import in_batches
from airside.turbulence.scans.ground import at_site
from airside.turbulence.scans.measuring import blank_tables, measure_scans
from airside.turbulence.scans.rows import scan_row
from airside.turbulence.scans.shelf import blocks_in_order, layout_of
from airside.turbulence.scans.stream import KINDS, Scan, Tally
from airside.turbulence.settings import MeasuringSettings, ProfilingSettings

_NAMES_SHOWN = 6
_CARRIED_ON = "joined to a sweep that begins in another file"
_FILES_A_SWEEP = 4


def measure_files(
    files: InputFiles, site: Site, settings: ProfilingSettings, memo: Memo | None = None
) -> dict[str, ChunkedTable]:
    """The tables `sectors` and `scans` (of PPIs alone, and in the same chunks), `layers`, `left_out` and `fetched`.

    No scan is split between chunks, or there twice.
    """
    tables, tally, checksums = in_batches(
        partial(measure_scans, settings=settings, simulated=files.simulated),
        files,
        layout_of(settings),
        site.model_copy(update={"runway_ends": {}}),
        settings.profiles.stare_window_s,
        memo or Memo(),
        "turbulence.measured",
        (settings, files.simulated),
    )
    unusable = tables.pop("unusable").to_pandas() if "unusable" in tables else pd.DataFrame()
    left_out = _left_out_table(files, tally, unusable)
    if "layers" not in tables:
        reasons = " ".join(describe_left_out(left_out))
        raise AirsideError(f"scans: '{files.name}' holds no PPI, RHI, stare or DBS cycle that can be used. {reasons}")
    if "scans" not in tables:
        blank = blank_tables(settings)
        tables |= {name: ChunkedTable.of(blank[name].head(0)) for name in ("sectors", "scans")}
    fetched = pd.DataFrame(checksums.items(), columns=["source", "sha256"], dtype="string")
    return tables | {"left_out": ChunkedTable.of(left_out), "fetched": ChunkedTable.of(fetched)}


def _left_out_table(files: InputFiles, tally: Tally, unusable: pd.DataFrame) -> pd.DataFrame:
    scans_of: Counter[str] = Counter()
    rays_of: dict[str, Counter[str]] = defaultdict(Counter)
    for (source, what), count in tally.items():
        if what in KINDS:
            scans_of[source] += count
        else:
            rays_of[source][what] += count
    for source, reason, rays in unusable.itertuples(index=False):
        scans_of[source] -= 1
        rays_of[source][reason] += rays
    rows = []
    for source in dict.fromkeys([*files.labels().values(), *rays_of]):
        reasons = rays_of.get(source) or ({} if scans_of[source] else {_CARRIED_ON: 0})
        rows += [
            {"source": source, "reason": reason, "rays": rays, "whole_file": not scans_of[source]}
            for reason, rays in reasons.items()
        ]
    return pd.DataFrame(rows)


def describe_left_out(left_out: pd.DataFrame) -> list[str]:
    """A line for each reason, naming its first files."""
    lines = []
    for (is_whole, reason), rows in left_out.groupby(["whole_file", "reason"]) if len(left_out) else []:
        names = ", ".join(rows["source"].head(_NAMES_SHOWN))
        names += f" and {len(rows) - _NAMES_SHOWN} more" if len(rows) > _NAMES_SHOWN else ""
        part = "" if is_whole else f"{rows['rays'].sum():,} rays of "
        lines.append(f"Skipped {part}{names}: {reason}.")
    return lines


def measured_again(
    files: InputFiles, wanted: pd.DataFrame, site: Site, settings: MeasuringSettings
) -> dict[str, MeasuredSweep]:
    """The sweeps of some rows of `scans`, by id. Other files are read only for a sweep that was joined from several."""
    found: dict[str, MeasuredSweep] = {}
    labels = np.array(list(files.labels().values()), object)
    is_own = np.isin(labels, wanted["source"])
    is_near = maximum_filter1d(is_own, 2 * _FILES_A_SWEEP + 1)
    for chosen in (labels[is_own], labels[is_near], labels):
        for source, rays in Joiner().join(blocks_in_order(files, chosen, layout_of(settings))):
            rows = wanted[(wanted["source"] == source) & ~wanted["scan_id"].isin(found)].to_dict("records")
            for sweep in split_sweeps(at_site(rays, site))[0] if rows else []:
                found |= {row["scan_id"]: measured for row in rows if (measured := _if_it_is(row, sweep, settings))}
            if len(found) == len(wanted):
                return found
    raise AirsideError(f"scans: the files of '{files.name}' changed during the run. Run it again.")


def _if_it_is(row: dict[str, Any], sweep: Rays, settings: MeasuringSettings) -> MeasuredSweep | None:
    if (pd.Timestamp(sweep.time.min(), tz="UTC"), len(sweep.time)) != (row["timestamp"], row["rays"]):
        return None
    with suppress(UnusableGates):
        measured = measure_sweep(sweep, settings.instrument, settings.sectors)
        facts = scan_row(Scan(row["scan_id"], row["source"], "ppi", sweep), measured)
        if all(facts[name] == row[name] for name in facts if name.startswith(("gates_", "elevation", "span"))):
            return measured
    return None
