"""Put the report together, opening with the answer."""

from dataclasses import asdict, replace
from typing import Any

import pandas as pd

from airside.readers.site import Site
from airside.readers.sources import InputFiles
from airside.reporting.page import Report
from airside.reporting.words import counted, number
from airside.storage.tables import ChunkedTable
from airside.turbulence.classes import CLASSES, NO_DATA, SMOOTH_CLASSES
from airside.turbulence.model import TurbulenceModel
from airside.turbulence.report import findings
from airside.turbulence.report.crews import pilot_section
from airside.turbulence.report.validation import METHOD_NAMES, accuracy_sentence, pulse_case, score_metrics
from airside.turbulence.results.pilot_check import pilot_metrics
from airside.turbulence.scans.survey import Survey
from airside.turbulence.settings import TurbulenceSettings

_LEAST_COVERAGE = 0.82


def compose_report(
    *,
    files: InputFiles,
    edr: ChunkedTable,
    scans: pd.DataFrame,
    survey: Survey,
    left_out: pd.DataFrame,
    approaches: pd.DataFrame,
    pilot_check: pd.DataFrame,
    model: TurbulenceModel,
    scores: pd.DataFrame | None,
    instrument_scores: pd.DataFrame | None,
    site: Site,
    settings: TurbulenceSettings,
    record: dict[str, Any],
) -> Report:
    """The scores are None where the model is a colleague's."""
    settings = settings.model_copy(update={"thresholds": model.thresholds_of(settings.method, settings.thresholds)})
    counts = {name: int(scans[f"sectors_{name}"].sum()) for name in (*CLASSES, NO_DATA)}
    worst = findings.worst_sector(scans)
    pulse = pulse_case(scans)
    evaluation = {name: value for name, value in model.evaluation.items() if name != "examples"}
    accuracy = ""
    if scores is not None and instrument_scores is not None:
        evaluation = score_metrics(scores, instrument_scores)
        accuracy = f" {accuracy_sentence(scores, pulse)} validation.html has the scores."
    maps = findings.maps_section(files, edr, scans, site, settings)
    return Report(
        title="Turbulence",
        headline=("Simulated scans: " if files.simulated else "")
        + _headline(worst, counts)
        + _caveat(model.evaluation, settings.method, pulse),
        basis=_basis(files, scans, left_out, settings) + accuracy,
        simulated=files.simulated,
        key_figures={
            "Worst EDR (m^⅔/s)": number(None if worst is None else worst["edr"]),
            **{f"{name.capitalize()} sectors": f"{counts[name]:,}" for name in CLASSES},
            "Sectors with no data": f"{counts[NO_DATA]:,}",
        },
        sections=[
            replace(maps, parts=[*maps.parts, findings.baseline_grid(scans)]),
            findings.approaches_section(approaches, site, settings, files.simulated),
            pilot_section(pilot_check, settings.pilot_matching),
            findings.dropped_section(scans, left_out, survey),
        ],
        metrics={
            "method": settings.method,
            "scans": len(scans),
            "sectors": counts,
            "worst_sector": None if worst is None else worst.to_dict(),
            "instruments": [asdict(instrument) for instrument in survey.instruments],
            "pilot_reports": pilot_metrics(pilot_check),
            "left_out": left_out.to_dict("records"),
            "evaluation": evaluation,
        },
        record=record,
    )


def _headline(worst: pd.Series | None, counts: dict[str, int]) -> str:
    if worst is None:
        return f"None of the {counted(counts[NO_DATA], 'sector')} has enough signal, so the turbulence is unknown."
    measured = sum(counts[name] for name in CLASSES)
    smooth = " or ".join(name for name in SMOOTH_CLASSES if counts[name])
    shares = (
        f"All {measured:,} sectors with signal have {smooth} turbulence"
        if sum(counts[name] for name in SMOOTH_CLASSES) == measured
        else f"Of {measured:,} sectors with signal, {counts['severe']:,} are severe and {counts['moderate']:,} moderate"
    )
    return (
        f"{shares}. The worst has an EDR of {findings.with_interval(worst)}, at {worst['azimuth']:03.0f}° and "
        f"{worst['range_m']:,.0f} m, on {findings.when(worst['timestamp'])} UTC."
    )


def _caveat(evaluation: dict[str, Any], method: str, pulse: str) -> str:
    """A sentence for the headline, if the intervals fell well short on the test fields."""
    covered = [row["coverage"] for row in evaluation["scores"] if (row["method"], row["pulse"]) == (method, pulse)]
    if not covered or max(covered) >= _LEAST_COVERAGE:
        return ""
    return (
        f" Treat the intervals as too narrow: on simulated fields they held at most {max(covered):.0%} of true values."
    )


def _basis(files: InputFiles, scans: pd.DataFrame, left_out: pd.DataFrame, settings: TurbulenceSettings) -> str:
    skipped = left_out.loc[left_out["whole_file"], "source"].nunique() if len(left_out) else 0
    return (
        f"This rests on {counted(len(scans), 'simulated sweep' if files.simulated else 'real sweep')} in "
        f"{counted(scans['source'].nunique(), 'file')} ({files.name}), "
        f"from {findings.when(scans['timestamp'].min())} to {findings.when(scans['timestamp'].max())} UTC. "
        + (f"{counted(skipped, 'other file')} gave no sweep. " if skipped else "")
        + (f"Data: {files.credit}. " if files.credit else "")
        + f"Moderate starts at an EDR of {settings.thresholds.moderate:g} "
        f"and severe at {settings.thresholds.severe:g}; "
        f"brackets are 90% intervals. Method: {METHOD_NAMES[settings.method]}, calibrated on a simulator."
    )
