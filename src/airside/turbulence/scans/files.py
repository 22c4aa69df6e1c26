"""From a user's files to tables of sectors and layers, a few scans at a time."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd

from airside.errors import AirsideError
from airside.parallel.progress import track
from airside.parallel.workers import mapped
from airside.readers.scans.files import read_scan_file
from airside.readers.scans.joining import Block, Joiner, in_time_order
from airside.readers.scans.layout import ScanLayout
from airside.readers.scans.rays import NotAScan, Rays
from airside.readers.scans.sweeps import split_sweeps
from airside.readers.site import Site
from airside.readers.sources import InputFiles, damage
from airside.readers.table.workbook import sheets_left_out
from airside.turbulence.measuring.sweep import MeasuredSweep, UnusableGates, measure_sweep
from airside.turbulence.scans.blocks import MeasuredScan, blank_sweep, measure_block
from airside.turbulence.scans.ground import at_site
from airside.turbulence.scans.rows import Scan, scan_row
from airside.turbulence.settings import MeasuringSettings, ProfilingSettings

_ROWS_A_CHUNK = 20_000
_SMALL_BYTES = 2**25
_NAMES_SHOWN = 6
_REPEATED = "recorded twice, so joined to the other recording and counted once"
_CARRIED_ON = "joined to a sweep that begins in another file"

LeftOut = defaultdict[str, Counter[str]]  # for each file, how many rays were left out for each reason


def _read_file(
    path: Path, layout: ScanLayout, timezone: str | None, skip: bool, among_others: bool
) -> list[Rays] | str:
    """A file's rays, or the reason why it has none."""
    try:
        return [rays for rays in read_scan_file(path, layout, timezone) if len(rays.time)] or "a file with no rays"
    except NotAScan as reason:
        return str(reason)
    except AirsideError as error:
        return damage(error, path, skip, among_others)


def _read_with_sheets(file: tuple[Path, str], **options: Any) -> tuple[list[Rays] | str, dict[str, str]]:
    """Also the sheets of a workbook that were passed over, which only the process that read it knows."""
    path, source = file
    return _read_file(path, **options), sheets_left_out(path, source)


def _are_small(files: InputFiles) -> bool:
    return all(path.stat().st_size < _SMALL_BYTES for path in files.paths)


def _read_files(
    files: InputFiles, labels: dict[Path, str], settings: MeasuringSettings, left_out: LeftOut
) -> Iterator[Block]:
    read = partial(
        _read_with_sheets,
        layout=settings.reading.or_gate_length(settings.instrument.gate_length_m),
        timezone=files.timezone,
        skip=files.skip_damaged,
        among_others=len(files.paths) > 1,
    )
    for source, (found, sheets) in zip(
        track(labels.values(), "Scan files"), mapped(read, labels.items(), _are_small(files)), strict=True
    ):
        for sheet, reason in sheets.items():
            left_out[sheet][reason] = 0
        if isinstance(found, str):
            left_out[source][found] = 0
        else:
            yield from ((source, rays) for rays in found)


def read_blocks(files: InputFiles, settings: MeasuringSettings) -> Iterator[Block]:
    """The rays of all the files, in the blocks that `measure_files` takes them in."""
    return Joiner().join(in_time_order(_read_files(files, files.labels(), settings, defaultdict(Counter))))


def measure_files(files: InputFiles, site: Site, settings: ProfilingSettings) -> Iterator[dict[str, pd.DataFrame]]:
    """Chunks of the tables `sectors` and `scans` (both of PPIs alone), `layers` and `left_out`.

    No scan is split between chunks, or there twice.
    """
    waiting: list[tuple[str, str, MeasuredScan]] = []
    rows = 0
    scans_of: Counter[str] = Counter()
    numbers: Counter[tuple[str, str]] = Counter()
    left_out: LeftOut = defaultdict(Counter)
    joiner = Joiner()
    blocks = joiner.join(in_time_order(_read_files(files, files.labels(), settings, left_out)))
    measure = partial(measure_block, site=site, settings=settings)
    for source, measured, dropped in mapped(measure, blocks, _are_small(files)):
        left_out[source].update(dropped)
        for scan in measured:
            kind = "" if scan.kind == "ppi" else scan.kind
            scans_of[source] += 1
            numbers[source, kind] += 1
            waiting.append((f"{source}#{kind}{numbers[source, kind]}", source, scan))
            rows += len(scan.layers) + (0 if scan.sectors is None else len(scan.sectors))
            if rows >= _ROWS_A_CHUNK:
                yield _tables(waiting, files.simulated)
                waiting, rows = [], 0
    skipped = _left_out_table(files, left_out, joiner.repeated, scans_of)
    if not scans_of:
        reasons = " ".join(describe_left_out(skipped))
        raise AirsideError(f"scans: '{files.name}' holds no PPI, RHI, stare or DBS cycle that can be used. {reasons}")
    if waiting:
        yield _tables(waiting, files.simulated)
    if all(kind for _, kind in numbers):
        blank = _tables([("", "", blank_sweep(settings))], files.simulated)
        yield {
            name: table.astype(dict.fromkeys(["scan_id", "source"], "string")).head(0) for name, table in blank.items()
        }
    yield {"left_out": skipped}


def _tables(scans: list[tuple[str, str, MeasuredScan]], simulated: bool) -> dict[str, pd.DataFrame]:
    """From the id, the file and the measurements of each scan."""
    parts = defaultdict(list)
    for scan_id, source, scan in scans:
        scan.layers.insert(0, "scan_id", scan_id)
        parts["layers"].append(scan.layers.assign(source=source))
        if scan.sectors is not None:
            scan.sectors.insert(0, "scan_id", scan_id)
            parts["sectors"].append(scan.sectors)
    tables = {name: pd.concat(its, ignore_index=True) for name, its in parts.items()}
    if facts := [{"scan_id": scan_id, **scan.facts} for scan_id, _, scan in scans if scan.facts]:
        tables["scans"] = pd.DataFrame(facts)
    return {name: table.assign(simulated=simulated) for name, table in tables.items()}


def _left_out_table(
    files: InputFiles, left_out: LeftOut, repeated: Counter[str], scans_of: Counter[str]
) -> pd.DataFrame:
    rows = []
    for source in dict.fromkeys([*files.labels().values(), *left_out]):
        reasons = dict(left_out[source])
        if repeated[source]:
            reasons[_REPEATED] = repeated[source]
        if not reasons and not scans_of[source]:
            reasons[_CARRIED_ON] = 0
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
    labels = files.labels()
    for chosen in ({path: source for path, source in labels.items() if source in set(wanted["source"])}, labels):
        for source, rays in Joiner().join(in_time_order(_read_files(files, chosen, settings, defaultdict(Counter)))):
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
        facts = scan_row(Scan(row["source"], sweep, measured, 0.0))
        if all(facts[name] == row[name] for name in facts if name.startswith(("gates_", "elevation", "span"))):
            return measured
    return None
