"""A batch run's tables for a few scans. What that run fits to its whole input is here fitted to the latest scans."""

from dataclasses import replace

import numpy as np
import pandas as pd

from airside.errors import AirsideError
from airside.readers.site import Site
from airside.storage.tables import Chunk, ChunkedTable
from airside.turbulence.model import TurbulenceModel
from airside.turbulence.profiles.estimates import pulse_evidence, pulse_weights
from airside.turbulence.profiles.table import estimate_profiles
from airside.turbulence.report.cases.layers import Backdrop
from airside.turbulence.results.approaches import follow_finals
from airside.turbulence.results.edr import estimate_sweeps, no_estimates, summarise_scans, with_constants
from airside.turbulence.scans.measuring import blank_tables, measure_scans
from airside.turbulence.scans.runways import find_runways
from airside.turbulence.scans.stream import Scan
from airside.turbulence.scans.survey import survey_scans
from airside.turbulence.settings import TurbulenceSettings
from airside.turbulence.shear.table import assess_scans
from airside.turbulence.simulator.lidar import simulate_sweep
from airside.turbulence.simulator.scene import Scene

# As many as a batch run fits an instrument's constants to.
_RECENT_SWEEPS = 60
_RECENT_STARES = 1000

LeftOut = list[tuple[str, str, int]]  # the file, the reason, and how many rays


def appended(table: pd.DataFrame, rows: pd.DataFrame | None) -> pd.DataFrame:
    return ChunkedTable(lambda: iter([table] if rows is None else [table, rows])).to_pandas()


class ScanAnswers:
    def __init__(
        self,
        model: TurbulenceModel | None,
        site: Site,
        airports: list[str],
        runways: pd.DataFrame,
        settings: TurbulenceSettings,
    ) -> None:
        if model:
            model.check_covers([], settings)
        self._model, self._airports, self._own_runways, self._settings = model, airports, runways, settings
        self._site, blank = site, blank_tables(settings)
        self._find_runways(pd.DataFrame([site.model_dump(include={"latitude", "longitude"})]))
        self.recent = {"sweeps": blank["scans"].head(0), "stares": pulse_evidence(Chunk(blank["layers"]))}
        self.empty = {f"turbulence.{name}": table.head(0) for name, table in self._blank_tables(blank).items()}

    @property
    def backdrop(self) -> Backdrop:
        method, thresholds = self._settings.method, self._settings.thresholds
        thresholds = self._model.thresholds_of(method, thresholds) if self._model else thresholds
        return Backdrop(self._site, self._settings.approaches, thresholds)

    def carry_on(self, recent: dict[str, pd.DataFrame]) -> None:
        self.recent = recent
        self._find_runways(recent["sweeps"])

    def warm_up(self) -> None:
        recent = self.recent
        for instrument in self._model.instruments if self._model else ():
            rays = simulate_sweep(replace(instrument, reach_m=1500), Scene(0.1), np.random.default_rng(0)).rays
            rays = replace(rays, latitude=self._site.latitude, longitude=self._site.longitude)
            self.of([Scan("", "", "ppi", rays)], pd.Series(), simulated=True)
            self.recent = recent

    def of(self, scans: list[Scan], replaced: pd.Series, simulated: bool) -> tuple[dict[str, pd.DataFrame], LeftOut]:
        """The tables, and what had to be left out of them. The `replaced` scans no longer count in any fit."""
        settings = self._settings
        self.recent = {name: rows[~rows["scan_id"].isin(replaced)] for name, rows in self.recent.items()}
        measured = measure_scans(scans, settings, simulated)
        left_out = list(measured.get("unusable", pd.DataFrame()).itertuples(index=False, name=None))
        tables, rings = {}, None
        if "scans" in measured:
            self._find_runways(measured["scans"])
            tables = assess_scans(scans, self._site, settings, simulated) | self._of_sweeps(measured, left_out)
            rings = Chunk(tables.pop("rings")) if "rings" in tables else None
        if "layers" in measured:
            layers = Chunk(measured["layers"])
            stares = appended(self.recent["stares"], pulse_evidence(layers))
            pulses = pulse_weights(ChunkedTable.of(stares), settings.instrument.pulse_range_ns)
            self.recent["stares"] = stares.tail(_RECENT_STARES)
            tables["profiles"] = estimate_profiles((layers, rings, pulses), settings.thresholds)["profiles"]
        return {f"turbulence.{name}": table for name, table in tables.items()}, left_out

    def _of_sweeps(self, measured: dict[str, pd.DataFrame], left_out: LeftOut) -> dict[str, pd.DataFrame]:
        """Where a batch run would refuse the model, these sweeps go without EDR, so that wind shear is still told."""
        settings, model, scans = self._settings, self._model, measured["scans"]
        sweeps = appended(self.recent["sweeps"], scans)
        self.recent["sweeps"] = sweeps.tail(_RECENT_SWEEPS)
        try:
            if model is None:
                raise AirsideError("There is no saved turbulence model.")
            survey = survey_scans(sweeps, self._site, settings.instrument)
        except AirsideError as error:
            left_out += _without_edr(scans, error)
            return {}
        is_new = survey.scans["scan_id"].isin(scans["scan_id"])
        for _, its in survey.scans[is_new].groupby("instrument"):
            try:
                model.check_covers([survey.instruments[its["instrument"].iloc[0]]], settings)
            except AirsideError as error:
                left_out += _without_edr(its, error)
                scans = scans[~scans["scan_id"].isin(its["scan_id"])]
        if scans.empty:
            return {}
        sectors = measured["sectors"][measured["sectors"]["scan_id"].isin(scans["scan_id"])].reset_index(drop=True)
        calibrations = survey.calibrations(model.calibrations)
        tables = estimate_sweeps(
            with_constants(Chunk(sectors), Chunk(scans), survey.of_each_scan(calibrations)), model, settings
        )
        summarised = summarise_scans(survey, calibrations, tables.pop("summaries"))
        finals = follow_finals((Chunk(tables["edr"]), summarised), self._site, settings.approaches)
        return tables | finals | {"scans": summarised}

    def _find_runways(self, places: pd.DataFrame) -> None:
        if not self._site.runway_ends:
            self._site = find_runways(self._site, places, self._airports, self._own_runways).site

    def _blank_tables(self, blank: dict[str, pd.DataFrame]) -> dict[str, pd.DataFrame]:
        settings, estimated = self._settings, no_estimates(blank["sectors"].head(0))
        survey = survey_scans(blank["scans"].head(0), self._site, settings.instrument)
        scans = summarise_scans(survey, (), estimated["summaries"])
        return {
            "edr": estimated["edr"],
            "scans": scans,
            "profiles": estimate_profiles((Chunk(blank["layers"]), None, {}), settings.thresholds)["profiles"],
            **follow_finals((Chunk(estimated["edr"]), scans), self._site, settings.approaches),
            **assess_scans([], self._site, settings, simulated=False),
        }


def _without_edr(scans: pd.DataFrame, error: AirsideError) -> LeftOut:
    return [(scan["source"], f"no EDR. {error}".rstrip("."), scan["rays"]) for scan in scans.to_dict("records")]
