"""The table of EDR that users get, and its summary scan by scan."""

from collections import defaultdict
from collections.abc import Sequence
from functools import partial

import numpy as np
import pandas as pd

from airside.errors import AirsideError
from airside.storage.memo import Memo, joined
from airside.storage.tables import Chunk, ChunkedTable
from airside.turbulence.calibration import Calibration, Mixture, mixture_weights
from airside.turbulence.classes import CLASSES, NO_DATA
from airside.turbulence.measuring.features import OBSERVED_COLUMNS, bands_of, sweep_features
from airside.turbulence.model import TurbulenceModel
from airside.turbulence.paper.classifier import paper_features
from airside.turbulence.profiles.table import ESTIMATES, rings_of
from airside.turbulence.scans.constants import candidates_of, instrument_of
from airside.turbulence.scans.survey import Survey
from airside.turbulence.settings import EstimatingSettings

# Some sweeps' sectors, their rows of `scans`, and which of them share each instrument's constants.
Sweeps = tuple[Chunk, Chunk, dict[Mixture, list[str]]]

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


def edr_tables(
    measured: dict[str, ChunkedTable],
    survey: Survey,
    model: TurbulenceModel | None,
    settings: EstimatingSettings,
    memo: Memo | None = None,
) -> dict[str, ChunkedTable]:
    """`edr` has the chosen method's answer for each sector, with the baselines beside it.

    In the same chunks, `summaries` has a row for each sweep, and `rings` one for each of its ranges.
    """
    if survey.scans.empty:
        return {name: ChunkedTable.of(table) for name, table in no_estimates(measured["sectors"].to_pandas()).items()}
    if model is None:
        raise AirsideError(
            "There is no saved turbulence model, which PPI sweeps need. Run once without --tags=apply to train one, "
            "or name the folder that holds one with models=."
        )
    model.check_covers(survey.instruments, settings)
    of_scan = survey.of_each_scan(survey.calibrations(model.calibrations))
    chunks = zip(measured["sectors"].chunks(), measured["scans"].chunks(), strict=True)
    items = (with_constants(sectors, scans, of_scan) for sectors, scans in chunks)
    with (memo or Memo()).step("turbulence.edr", model, settings) as step:
        return joined(
            step.each(partial(estimate_sweeps, model=model, settings=settings), items, are_small=True, holds_lock=True)
        )


def with_constants(sectors: Chunk, scans: Chunk, of_scan: dict[str, Calibration]) -> Sweeps:
    sharing = defaultdict(list)
    for scan_id in scans.load(["scan_id"])["scan_id"]:
        if scan_id in of_scan:
            sharing[of_scan[scan_id].mixture].append(scan_id)
    return sectors, scans, sharing


def estimate_sweeps(sweeps: Sweeps, model: TurbulenceModel, settings: EstimatingSettings) -> dict[str, pd.DataFrame]:
    """Their rows of the `edr_tables`."""
    observed, scans = sweeps[0].load(), sweeps[1].load()
    mixtures = {scan_id: mixture for mixture, scan_ids in sweeps[2].items() for scan_id in scan_ids}
    range_m, bands, rows_of = observed["range_m"].to_numpy(), bands_of(observed), observed.groupby("scan_id").indices
    features: dict[str, np.ndarray] = defaultdict(lambda: np.empty(len(observed)))
    for scan in scans.to_dict("records"):
        rows, mixture = rows_of[scan["scan_id"]], mixtures.get(scan["scan_id"])
        candidates = candidates_of(scan, settings.instrument.pulse_range_ns)
        constants = mixture_weights(mixture, candidates.response) if mixture else None
        for name, its in sweep_features(
            range_m[rows], bands[:, rows], instrument_of(scan), candidates, constants
        ).items():
            features[name][rows] = its
    sectors = pd.concat([observed.drop(columns=OBSERVED_COLUMNS), pd.DataFrame(features, observed.index)], axis=1)
    return _with_digests(_edr_rows(sectors, model.estimate(sectors, settings.method, settings.thresholds), model))


def no_estimates(no_sectors: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """The same tables with no rows, which needs no model."""
    estimates = no_sectors.reindex(columns=ESTIMATES).assign(category=pd.array([], "string"))
    return _with_digests(_edr_rows(no_sectors, estimates, None))


def _with_digests(edr: pd.DataFrame) -> dict[str, pd.DataFrame]:
    return {"edr": edr, "summaries": _summaries(edr), "rings": rings_of(edr)}


def _edr_rows(sectors: pd.DataFrame, estimates: pd.DataFrame, model: TurbulenceModel | None) -> pd.DataFrame:
    has_answer = estimates["edr"].notna()
    papers_class: np.ndarray | pd.Series = pd.Series(pd.NA, sectors.index, "string")
    if model and model.classifier:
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


def _summaries(edr: pd.DataFrame) -> pd.DataFrame:
    """For each scan, its count of sectors by class, its median EDR by each method, and its worst sector."""
    scan, scan_ids = pd.factorize(edr["scan_id"])
    classes = pd.Categorical(edr["category"], [*CLASSES, NO_DATA])
    counts = {
        f"sectors_{name}": np.bincount(scan[classes == name], minlength=len(scan_ids)) for name in classes.categories
    }
    medians = edr[["edr", "edr_paper_fit", "edr_corrected_fit"]].groupby(scan).median().add_prefix("median_")
    roughest = edr["edr"].fillna(-1).groupby(scan).idxmax()
    worst = edr.loc[roughest, _WORST].set_axis(roughest.index).dropna(subset="edr").astype({"category": "string"})
    return pd.DataFrame({"scan_id": scan_ids, **counts}).join(medians).join(worst.add_prefix("worst_"))


def summarise_scans(survey: Survey, calibrations: Sequence[Calibration], summaries: pd.DataFrame) -> pd.DataFrame:
    """The table `scans`: each sweep with the constants of its instrument, and its summary."""
    scans = survey.scans.drop(columns="signal_groups", errors="ignore")
    scans = scans.assign(fitted_pulse_ns=np.nan, noise_correlation=np.nan)
    for lidar, its in zip(survey.lidars, calibrations, strict=True):
        is_its = scans["scan_id"].isin(lidar.scan_ids)
        scans.loc[is_its, ["fitted_pulse_ns", "noise_correlation"]] = its.pulse_ns, its.noise_correlation
    return scans.join(summaries.set_index("scan_id"), on="scan_id", how="inner").reset_index(drop=True)
