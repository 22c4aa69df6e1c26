"""Put the report together, opening with the answer."""

from dataclasses import asdict, replace
from typing import Any

import pandas as pd

from airside.readers.sources import InputFiles
from airside.reporting.page import Report
from airside.reporting.words import counted
from airside.storage.tables import ChunkedTable
from airside.turbulence.classes import CLASSES, NO_DATA
from airside.turbulence.model import TurbulenceModel
from airside.turbulence.report import findings
from airside.turbulence.report.crews import pilot_section
from airside.turbulence.report.headline import headline, headline_metrics, tiles, worst_sector
from airside.turbulence.report.profiles import ProfileFindings
from airside.turbulence.report.shear_words import shear_notices
from airside.turbulence.report.validation import METHOD_NAMES, accuracy_sentence, pulse_case, score_metrics
from airside.turbulence.results.pilot_check import pilot_metrics
from airside.turbulence.scans.runways import Runways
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
    profiles: ProfileFindings,
    model: TurbulenceModel,
    scores: pd.DataFrame | None,
    instrument_scores: pd.DataFrame | None,
    runways: Runways,
    shear: pd.DataFrame,
    settings: TurbulenceSettings,
    record: dict[str, Any],
) -> Report:
    """The scores are None where the model is a colleague's."""
    settings = settings.model_copy(update={"thresholds": model.thresholds_of(settings.method, settings.thresholds)})
    counts = {name: int(scans[f"sectors_{name}"].sum()) for name in (*CLASSES, NO_DATA)}
    worst, site = worst_sector(scans), runways.site
    notices = [
        *shear_notices(shear, runways, settings),
        *_narrow_intervals(model.evaluation, settings.method, pulse_case(scans)),
    ]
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
        + headline(scans, approaches, shear, profiles.roughest),
        basis=_basis(files, scans, left_out, settings) + accuracy,
        simulated=files.simulated,
        key_figures=tiles(scans, approaches, shear, profiles.roughest),
        sections=[
            replace(maps, parts=[*maps.parts, findings.baseline_grid(scans)]),
            findings.approaches_section(approaches, site, settings, files.simulated),
            profiles.section,
            pilot_section(pilot_check, settings.pilot_matching),
            findings.dropped_section(scans, left_out, survey),
        ],
        metrics={
            "method": settings.method,
            "scans": len(scans),
            "sectors": counts,
            "worst_sector": None if worst is None else worst.to_dict(),
            "instruments": [asdict(instrument) for instrument in survey.instruments],
            "profiles": profiles.metrics,
            "pilot_reports": pilot_metrics(pilot_check),
            "left_out": left_out.to_dict("records"),
            "evaluation": evaluation,
        },
        record=record | {"notices": [*record["notices"], *notices]},
        headline_metrics=headline_metrics(scans, approaches, shear, profiles.roughest),
    )


def _narrow_intervals(evaluation: dict[str, Any], method: str, pulse: str) -> list[str]:
    """A notice, if the intervals fell well short on the test fields."""
    covered = [row["coverage"] for row in evaluation["scores"] if (row["method"], row["pulse"]) == (method, pulse)]
    if not covered or max(covered) >= _LEAST_COVERAGE:
        return []
    return [
        f"Treat the intervals as too narrow: on simulated fields they held at most {max(covered):.0%} of true values."
    ]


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
