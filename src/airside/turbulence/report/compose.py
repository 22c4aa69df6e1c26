"""Put the report together, opening with the answer."""

from dataclasses import asdict
from typing import Any

import pandas as pd

from airside.readers.sources import InputFiles
from airside.reporting.page import Report, Section
from airside.reporting.viewer import Cases
from airside.reporting.words import counted
from airside.storage.tables import ChunkedTable
from airside.turbulence.classes import CLASSES, NO_DATA
from airside.turbulence.model import TurbulenceModel
from airside.turbulence.report import findings
from airside.turbulence.report.cases.layers import Backdrop
from airside.turbulence.report.cases.player import scan_player
from airside.turbulence.report.crews import pilot_section
from airside.turbulence.report.headline import headline, headline_metrics, tiles, worst_moment, worst_sector
from airside.turbulence.report.profiles import PROFILE_TABLE, ProfileFindings, describe_kinds
from airside.turbulence.report.sections import approaches_section, scans_section, shear_section, when
from airside.turbulence.report.shear_words import alerts_of, runways_named, shear_notices
from airside.turbulence.report.validation import METHOD_NAMES, accuracy_sentence, pulse_case, score_metrics
from airside.turbulence.results.outlines import outlined_scans
from airside.turbulence.results.pilot_check import pilot_metrics
from airside.turbulence.scans.runways import Runways
from airside.turbulence.scans.survey import Survey
from airside.turbulence.settings import TurbulenceSettings

_LEAST_COVERAGE = 0.82
_TABLES = {
    "turbulence/shear.csv": "wind shear for each runway end and sweep",
    "turbulence/approaches.csv": "the worst turbulence on each final in each sweep",
    "turbulence/edr.csv": "a row for each sector",
    "turbulence/edr.nc": "the same as netCDF",
    "turbulence/scans.csv": "a row for each sweep",
    "turbulence/pilot_check.csv": "each pilot report beside the LiDAR's class",
}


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
    backdrop: Backdrop,
    scan_cases: Cases,
    approach_cases: Cases,
    shear_cases: Cases,
    settings: TurbulenceSettings,
    record: dict[str, Any],
) -> Report:
    """The scores are None where the model is a colleague's."""
    settings = settings.model_copy(update={"thresholds": backdrop.thresholds})
    counts = {name: int(scans[f"sectors_{name}"].sum()) for name in (*CLASSES, NO_DATA)}
    worst, pulse, alerts = worst_sector(scans), pulse_case(scans), alerts_of(shear)
    calibrations = survey.calibrations(model.calibrations)
    evaluation = {name: value for name, value in model.evaluation.items() if name != "examples"}
    accuracy = []
    if scores is not None and instrument_scores is not None:
        evaluation = score_metrics(scores, instrument_scores)
        sentence = f"{accuracy_sentence(scores, pulse)} validation.html has the scores."
        accuracy = [Section("Accuracy", [sentence], simulated=True)]
    player = scan_player(
        worst_id=worst_moment(scans, approaches, shear),
        files=files,
        edr=edr,
        scans=scans,
        shear=shear,
        backdrop=backdrop,
        settings=settings,
    )
    finding = headline(scans, approaches, shear, profiles.roughest)
    return Report(
        title="Turbulence",
        headline=f"In simulated scans, {finding[0].lower()}{finding[1:]}" if files.simulated else finding,
        basis=_basis(files, scans, profiles, left_out, settings),
        simulated=files.simulated,
        key_figures=tiles(scans, approaches, shear, profiles.roughest),
        sections=[
            scans_section(player, scan_cases, backdrop),
            shear_section(shear_cases, runways, settings),
            approaches_section(approach_cases, runways, backdrop),
            profiles.section,
            pilot_section(pilot_check, settings.pilot_matching),
            findings.dropped_section(scans, left_out, survey, calibrations),
            *accuracy,
        ],
        metrics={
            "method": settings.method,
            "scans": len(scans),
            "sectors": counts,
            "worst_sector": None if worst is None else worst.to_dict(),
            "shear": {
                "alerts": shear["alert"].value_counts().to_dict(),
                "worst": next(iter(alerts.head(1).to_dict("records")), None),
            },
            "instruments": [asdict(instrument) for instrument in survey.instruments],
            "calibrations": [calibration.summary() for calibration in calibrations],
            "profiles": profiles.metrics,
            "pilot_reports": pilot_metrics(pilot_check),
            "left_out": left_out.to_dict("records"),
            "evaluation": evaluation,
        },
        record=record,
        notices=[
            *shear_notices(shear, runways, settings),
            *_unseen_finals(approaches),
            *filter(None, (calibration.notice() for calibration in calibrations)),
            *profiles.notices,
            *_narrow_intervals(model.evaluation, settings.method, pulse),
        ],
        tables=_TABLES | PROFILE_TABLE | {"turbulence/edr.geojson": _geojson_content(scans, settings.geojson_sectors)},
        headline_metrics=headline_metrics(scans, approaches, shear, profiles.roughest),
    )


def _geojson_content(scans: pd.DataFrame, most_sectors: int) -> str:
    outlined = len(outlined_scans(scans, most_sectors))
    if not outlined:
        return "empty, since the LiDAR's position is unknown"
    if outlined == len(scans):
        return "the sectors as polygons"
    return f"the sectors of the roughest {outlined:,} of {len(scans):,} sweeps as polygons"


def _unseen_finals(approaches: pd.DataFrame) -> list[str]:
    unseen = [str(runway) for runway, count in approaches.groupby("runway")["edr"].count().items() if not count]
    return [f"Turbulence on final to {runways_named(unseen)} is unknown: too little was seen."] if unseen else []


def _narrow_intervals(evaluation: dict[str, Any], method: str, pulse: str) -> list[str]:
    """A notice, if the intervals fell well short on the test fields."""
    covered = [row["coverage"] for row in evaluation["scores"] if (row["method"], row["pulse"]) == (method, pulse)]
    if not covered or max(covered) >= _LEAST_COVERAGE:
        return []
    return [
        f"Treat the intervals as too narrow: on simulated fields they held at most {max(covered):.0%} of true values."
    ]


def _basis(
    files: InputFiles,
    scans: pd.DataFrame,
    profiles: ProfileFindings,
    left_out: pd.DataFrame,
    settings: TurbulenceSettings,
) -> str:
    thresholds = settings.thresholds
    others = profiles.scans[profiles.scans["scan_kind"] != "ppi"]
    skipped = left_out.loc[left_out["whole_file"], "source"].nunique() if len(left_out) else 0
    return (
        f"This rests on {counted(len(scans), 'simulated sweep' if files.simulated else 'real sweep')} in "
        f"{counted(scans['source'].nunique(), 'file')} ({files.name}), "
        f"from {when(scans['timestamp'].min())} to {when(scans['timestamp'].max())} UTC. "
        + (f"The profiles also use {describe_kinds(others)}. " if len(others) else "")
        + (f"{counted(skipped, 'other file')} gave no sweep. " if skipped else "")
        + (f"Data: {files.credit}. " if files.credit else "")
        + f"Moderate starts at an EDR of {thresholds.moderate:g} and severe at {thresholds.severe:g}. "
        f"Method: {METHOD_NAMES[settings.method]}, calibrated on a simulator."
    )
