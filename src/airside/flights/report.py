"""The section of a report that says which files were read and which points were dropped."""

from collections.abc import Sequence
from typing import Any

import pandas as pd

from airside.readers.flights.sbs import RECEIVER_CLOCK, unknown_zone
from airside.readers.sources import InputFiles
from airside.reporting.page import Grid, Section
from airside.reporting.record import run_record
from airside.reporting.words import counted
from airside.storage.record import RunContext
from airside.storage.tables import ChunkedTable

_MOST_FILES = 20
_TIMED_INPUTS = ("metars", "regulations", "echo_tops")
_FATES = {
    "fragment": "in a piece of track under 20 s long",
    "recorded_twice": "second recording of the same flight",
    "stale_position": "stale position, by its own time",
    "frozen_position": "frozen position, the same as the last",
}


def cleaning_metrics(counts: pd.DataFrame, files: pd.DataFrame) -> dict[str, Any]:
    by_fate = counts.groupby("fate", sort=False)["points"].sum()
    is_derived = by_fate.index.str.startswith("derived_")
    return {
        "rows_read": int(files["rows"].sum()),
        "rows": by_fate[~is_derived].to_dict(),
        "derived": by_fate[is_derived].rename(lambda name: name.removeprefix("derived_")).to_dict(),
        "aircraft_lost": int(files["aircraft_lost"].sum()),
        "skipped_files": files.loc[files["skipped"] != "", ["source", "skipped"]].to_dict("records"),
    }


def layout_notes(files: pd.DataFrame) -> list[str]:
    """How the files were understood."""
    read = files[files["skipped"] == ""]
    return [
        f"{dataset}: {counted(len(group), 'file')} read as '{layout}', {counted(int(group['rows'].sum()), 'row')}."
        + f" {caveat}".rstrip()
        for (dataset, layout, caveat), group in read.groupby(["dataset", "layout", "caveat"])
    ]


def lost_notes(files: pd.DataFrame, lost: pd.DataFrame) -> pd.DataFrame:
    """The files, each with how many of its aircraft lost most of their points, and a note on the worst."""
    worst_first = lost.sort_values(["rows", "aircraft"], ascending=[False, True])
    notes = pd.Series(
        [
            f"{each.aircraft} kept {each.kept:,} of {each.rows:,} ({_fate_words(str(each.fate))})"
            for each in worst_first.itertuples()
        ],
        worst_first["source"].to_numpy(object),
        object,
    ).groupby(level=0)
    return files.assign(
        aircraft_lost=files["source"].map(notes.size()).fillna(0).astype(int),
        lost_note=files["source"].map(notes.first()).astype("string").fillna("").astype(object),
    )


def flight_notices(files: pd.DataFrame) -> list[str]:
    """What a reader must know before trusting an answer, besides the files that were not read."""
    notices, lost = [], files[files["aircraft_lost"] > 0]
    if count := int(lost["aircraft_lost"].sum()):
        worst = lost.iloc[int(lost["aircraft_lost"].argmax())]
        notices.append(
            f"{count:,} aircraft lost most of {'its' if count == 1 else 'their'} points in cleaning. "
            f"In {worst['source']}, {worst['lost_note']}."
        )
    if (files["clock"] == RECEIVER_CLOCK).any():
        notices.append(
            "Times are those of the receiver's own clock, and may not be UTC. Set timezones.flights to convert them."
        )
    return notices


def check_clocks(files: pd.DataFrame, others: Sequence[str]) -> None:
    """Refuse to set flights in a receiver's unknown zone against these other inputs, whose times are UTC."""
    if others and len(local := files["source"][files["clock"] == RECEIVER_CLOCK]):
        raise unknown_zone(local.iloc[0], others)


def _fate_words(fate: str) -> str:
    return _FATES.get(fate, fate.replace("_", " "))


def cleaning_log_lines(counts: pd.DataFrame, files: pd.DataFrame) -> list[str]:
    facts = cleaning_metrics(counts, files)
    skipped = [
        f"No positions in {', '.join(group['source'].head(4))}{' and more' * (len(group) > 4)}: {reason}."
        for reason, group in files[files["skipped"] != ""].groupby("skipped")
    ]
    return [*layout_notes(files), *skipped, f"Cleaning kept {facts['rows']['kept']:,} of {facts['rows_read']:,} rows."]


def cleaning_sections(counts: pd.DataFrame, files: pd.DataFrame, simulated_datasets: Sequence[str]) -> list[Section]:
    """One for the real files and one for the simulated, so that no count pools the two."""
    kinds = files.groupby(files["dataset"].isin(simulated_datasets))
    return [
        _cleaning_section(counts[counts["dataset"].isin(its["dataset"])], its, bool(simulated))
        for simulated, its in kinds
    ]


def _cleaning_section(counts: pd.DataFrame, files: pd.DataFrame, simulated: bool) -> Section:
    facts, faulty = cleaning_metrics(counts, files), files[files["aircraft_lost"] > 0]
    derived = ", ".join(
        f"{name.replace('_', ' ')} at {counted(count, 'point')}" for name, count in facts["derived"].items()
    )
    return Section(
        "Read and dropped",
        [
            [*layout_notes(files), "Times with no zone are taken as UTC, unless timezones.flights gives one."],
            Grid(
                "What became of each row. A dropped row is counted under its first fault.",
                [
                    {
                        "Row": _fate_words(fate),
                        "Count": f"{count:,}",
                        "Share": f"{count / facts['rows_read']:.1%}",
                    }
                    for fate, count in facts["rows"].items()
                ],
            ),
            derived and f"Derived from the path, where missing or at odds with it: {derived}.",
            Grid(
                "Aircraft that lost most of their points to faults."
                + (f" The first {_MOST_FILES} of {len(faulty):,} files." if len(faulty) > _MOST_FILES else ""),
                [
                    {"File": row.source, "Aircraft": f"{row.aircraft_lost:,}", "For example": row.lost_note}
                    for row in faulty.head(_MOST_FILES).itertuples()
                ],
            ),
            Grid(
                "Files that gave no positions.",
                [{"File": row["source"], "Reason": row["skipped"]} for row in facts["skipped_files"]],
                2,
            ),
        ],
        simulated,
    )


def flights_record(
    context: RunContext, inputs: dict[str, InputFiles], ingested: dict[str, ChunkedTable], notes: Sequence[str] = ()
) -> dict[str, Any]:
    """The record of a run that may have read `flights`."""
    if not inputs["flights"].paths:
        return run_record(context, inputs, notes)
    files = ingested["files"].to_pandas()
    check_clocks(files, [name for name in _TIMED_INPUTS if name in inputs and inputs[name].paths])
    read = inputs["flights"].with_checksums(dict(zip(files["source"], files["sha256"], strict=True)))
    inputs = inputs | {"flights": read.with_skipped(files["source"], files["skipped"])}
    return run_record(context, inputs, [*layout_notes(files), *notes], flight_notices(files))
