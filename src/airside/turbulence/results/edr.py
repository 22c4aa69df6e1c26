"""The table of EDR that users get, and its summary scan by scan."""

from collections.abc import Sequence
from functools import partial

import numpy as np
import pandas as pd

from airside.storage.tables import ChunkedTable
from airside.turbulence.calibration import Calibration
from airside.turbulence.classes import CLASSES, NO_DATA
from airside.turbulence.measuring.features import with_features
from airside.turbulence.model import TurbulenceModel
from airside.turbulence.paper.classifier import paper_features
from airside.turbulence.scans.constants import candidates_of, instrument_of
from airside.turbulence.scans.survey import Survey
from airside.turbulence.settings import EstimatingSettings

_PLACE = [
    "scan_id",
    "timestamp",
    "azimuth",
    "elevation",
    "range_m",
    "height_m",
    "altitude_m",
    "latitude",
    "longitude",
]
_WORST = ["timestamp", "azimuth", "range_m", "height_m", "edr", "edr_low", "edr_high", "category"]


def edr_table(
    sectors: ChunkedTable, survey: Survey, model: TurbulenceModel, settings: EstimatingSettings
) -> ChunkedTable:
    """The chosen method's answer for each sector, with the baselines beside it."""
    model.check_covers(survey.instruments, settings)
    featured = partial(
        _with_features,
        scans=survey.scans.set_index("scan_id"),
        calibrations=survey.of_each_scan(survey.calibrations(model.calibrations)),
        pulse_range_ns=settings.instrument.pulse_range_ns,
    )
    return sectors.map(featured).map(partial(_edr_rows, model=model, settings=settings))


def _with_features(
    sectors: pd.DataFrame,
    scans: pd.DataFrame,
    calibrations: dict[str, Calibration],
    pulse_range_ns: tuple[float, float],
) -> pd.DataFrame:
    if sectors.empty:  # an input with no PPI
        return sectors.assign(pooled=np.nan, noise_level=np.nan, sweep_sd=np.nan)
    sweeps = []
    for scan_id, observed in sectors.groupby("scan_id", sort=False):
        scan, calibration = scans.loc[scan_id].to_dict(), calibrations.get(scan_id)
        candidates = candidates_of(scan, pulse_range_ns)
        constants = calibration.weights(candidates.response) if calibration else None
        sweeps.append(with_features(observed, instrument_of(scan), candidates, constants))
    return pd.concat(sweeps)


def _edr_rows(sectors: pd.DataFrame, model: TurbulenceModel, settings: EstimatingSettings) -> pd.DataFrame:
    estimates = model.estimate(sectors, settings.method, settings.thresholds)
    has_answer = estimates["edr"].notna()
    papers_class: np.ndarray | pd.Series = pd.Series(pd.NA, sectors.index, "string")
    if model.classifier:
        papers_class = np.where(has_answer, model.classifier.predict(paper_features(sectors)), NO_DATA)
    table = pd.concat([sectors[_PLACE], estimates], axis=1).assign(
        signal_share=sectors["signal_share"].astype(float).round(3),
        edr_paper_fit=sectors["edr_paper_fit"].astype(float).where(has_answer),
        edr_corrected_fit=sectors["edr_corrected_fit"].astype(float).where(has_answer),
        category_paper=papers_class,
        source=sectors["source"],
        simulated=sectors["simulated"],
    )
    return table.round({"range_m": 2, "height_m": 2, "altitude_m": 2, "latitude": 6, "longitude": 6})


def calibrated_scans(survey: Survey, calibrations: Sequence[Calibration]) -> pd.DataFrame:
    """The scans, each with the constants of its instrument."""
    of_scan, scans = survey.of_each_scan(calibrations), survey.scans.drop(columns="signal_groups", errors="ignore")
    its = [of_scan.get(scan_id) for scan_id in scans["scan_id"]]
    return scans.assign(
        fitted_pulse_ns=np.array([each.pulse_ns if each else np.nan for each in its]),
        noise_correlation=np.array([each.noise_correlation if each else np.nan for each in its]),
    )


def summarise_scans(edr: ChunkedTable, scans: pd.DataFrame) -> pd.DataFrame:
    """Add to each scan its count of sectors by class, its median EDR by each method, and its worst sector."""
    summaries = []
    for chunk in edr:
        by_scan = chunk.groupby("scan_id", sort=False)
        counts = pd.crosstab(chunk["scan_id"], chunk["category"]).reindex(columns=[*CLASSES, NO_DATA], fill_value=0)
        medians = by_scan[["edr", "edr_paper_fit", "edr_corrected_fit"]].median()
        worst = chunk.dropna(subset="edr").sort_values("edr").drop_duplicates("scan_id", keep="last")
        worst = worst.set_index("scan_id")[_WORST].add_prefix("worst_")
        summaries.append(counts.add_prefix("sectors_").join(medians.add_prefix("median_")).join(worst))
    return scans.join(pd.concat(summaries).astype({"worst_category": "string"}), on="scan_id")
