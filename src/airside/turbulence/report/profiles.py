"""The report's section on profiles, and the whole report where no scan is a PPI."""

from dataclasses import dataclass
from typing import Any

import pandas as pd

from airside.flights.units import MPS_PER_KT
from airside.readers.sources import InputFiles
from airside.reporting.page import Grid, Report, Section
from airside.reporting.style import Picture
from airside.reporting.viewer import Cases
from airside.reporting.words import counted, listed, number
from airside.storage.tables import ChunkedTable
from airside.turbulence.calibration import misstated_pulse
from airside.turbulence.classes import SMOOTH_CLASSES
from airside.turbulence.report.profile_cases import KIND_NAMES
from airside.turbulence.report.profile_charts import curtains_of, time_by_height
from airside.turbulence.report.shear_words import at_time
from airside.turbulence.settings import Thresholds

PROFILE_TABLE = {"turbulence/profiles.csv": "EDR and wind for each scan and height"}
# A pulse that is stated rightly is mostly fitted within this.
_MISSTATED_RATIO = 1.15


@dataclass(frozen=True)
class ProfileFindings:
    scans: pd.DataFrame  # the `summaries` of `profile_tables`
    section: Section

    @property
    def roughest(self) -> pd.Series | None:
        """The roughest layer of any stare or RHI. A PPI's own sectors say more than its profile."""
        return _highest(self.scans[self.scans["scan_kind"] != "ppi"], "edr")

    @property
    def metrics(self) -> dict[str, Any]:
        rows = {"roughest_layer": self.roughest, "strongest_wind": _highest(self.scans, "wind_speed_mps")}
        found = {name: None if row is None else row.to_dict() for name, row in rows.items()}
        return {"scans": self.scans["scan_kind"].value_counts().to_dict(), **found}

    @property
    def notices(self) -> list[str]:
        pulses = self.scans[["pulse_ns", "stated_pulse_ns"]].dropna().drop_duplicates()
        return [
            misstated_pulse("Stares and RHIs", fitted_ns, stated_ns)
            for fitted_ns, stated_ns in pulses.to_numpy()
            if max(fitted_ns / stated_ns, stated_ns / fitted_ns) > _MISSTATED_RATIO
        ]

    def __deepcopy__(self, _: object) -> "ProfileFindings":
        return self  # Kedro copies what passes between nodes, and this is never changed


def _highest(scans: pd.DataFrame, column: str) -> pd.Series | None:
    return scans.loc[scans[column].idxmax()] if scans[column].notna().any() else None


def describe_kinds(scans: pd.DataFrame) -> str:
    """As in "2 RHIs and 12 DBS cycles"."""
    counts = scans["scan_kind"].value_counts()
    return listed([counted(counts[kind], name) for kind, name in KIND_NAMES.items() if kind in counts], most=4)


def at_height(height_m: float) -> str:
    return f"{round(abs(height_m), -1):,.0f} m {'above' if height_m >= 0 else 'below'} the LiDAR"


def profile_findings(profiles: ChunkedTable, cases: Cases, thresholds: Thresholds) -> ProfileFindings:
    scans = cases.rows
    simulated = bool(scans["simulated"].all())
    caption = (
        "Each scan stands where it was made; white is time with no scan. Where scans share a column, it shows their "
        "highest EDR and their mean wind. A barb points to where the wind comes from, with 10 kt to a feather."
    )
    introduction = (
        f"From {describe_kinds(scans)}. A profile's EDR is the root mean square over all that a scan saw at that "
        "height, so a small rough patch is weaker here than on a map. Wind comes only from DBS cycles and from PPIs "
        "of about 90° or more, and is the mean over the circle that they scan. Its direction is true if the "
        "files' azimuths are, or the site gives their offset."
    )
    png = time_by_height(curtains_of(profiles, scans), thresholds, simulated)
    parts: list[Any] = [introduction, Picture("time_by_height", caption, png), cases]
    if pulses := [f"{pulse_ns:.0f}" for pulse_ns in sorted(scans["pulse_ns"].dropna().unique())]:
        parts.append(
            f"Stares and RHIs are corrected for a pulse of {listed(pulses)} ns, fitted to all the scans that share "
            "their gates. A stated turbulence.instrument.pulse_ns is believed unless the scans contradict it."
        )
    return ProfileFindings(scans, Section("Profiles", parts, simulated))


def profiles_report(
    files: InputFiles, found: ProfileFindings, left_out: pd.DataFrame, thresholds: Thresholds, record: dict[str, Any]
) -> Report:
    """The answer for stares, RHIs and DBS cycles alone."""
    scans, roughest, windiest = found.scans, found.roughest, _highest(found.scans, "wind_speed_mps")
    tiles = {"Worst turbulence (EDR)": "no data"}
    if roughest is not None:
        tiles = {
            "Worst turbulence (EDR)": f"{roughest['category']} ({roughest['edr']:.2f})",
            "Its 90% interval": f"{roughest['edr_low']:.2f} to {roughest['edr_high']:.2f}",
        }
    if windiest is not None:
        tiles["Strongest wind"] = _wind(windiest)
    if scans["highest_m"].notna().any():
        tiles["Heights seen (m)"] = (
            f"{number(scans['lowest_m'].min(), ',.0f')} to {number(scans['highest_m'].max(), ',.0f')}"
        )
    skipped = [
        {"File": row["source"], "Reason": row["reason"], "Rays": f"{row['rays']:,}" if row["rays"] else "all"}
        for row in left_out.to_dict("records")
    ]
    dropped = [Section("Dropped", [Grid("Files and rays that gave no scan.", skipped, text_columns=2, is_folded=True)])]
    return Report(
        title="Turbulence",
        headline=_headline(roughest, windiest, has_turbulence_scans=(scans["scan_kind"] != "dbs").any()),
        basis=(
            f"This rests on {describe_kinds(scans)} in {counted(scans['source'].nunique(), 'file')} ({files.name}), "
            f"from {scans['timestamp'].min():%Y-%m-%d %H:%M} to {scans['timestamp'].max():%Y-%m-%d %H:%M} UTC. "
            + (f"Data: {files.credit}. " if files.credit else "")
            + f"Moderate starts at an EDR of {thresholds.moderate:g} and severe at {thresholds.severe:g}."
        ),
        simulated=files.simulated,
        key_figures=tiles,
        sections=[found.section, *(dropped if skipped else [])],
        metrics={"scans": 0, "profiles": found.metrics, "left_out": left_out.to_dict("records")},
        record=record,
        headline_metrics={
            "Worst EDR (m^⅔/s)": None if roughest is None else roughest["edr"],
            "Strongest wind (kt)": None if windiest is None else windiest["wind_speed_mps"] / MPS_PER_KT,
        },
        notices=[
            "No scan is a PPI, so there are no maps, and wind shear, approaches and pilot reports were not assessed.",
            *found.notices,
        ],
        tables=PROFILE_TABLE,
    )


def _headline(roughest: pd.Series | None, windiest: pd.Series | None, has_turbulence_scans: bool) -> str:
    if roughest is not None and roughest["category"] not in SMOOTH_CLASSES:
        place = at_height(roughest["height_m"])
        return f"Turbulence reached {roughest['category']} {place} {at_time(roughest['timestamp'])}."
    wind = "" if windiest is None else f"wind reached {_wind(windiest)}, {at_height(windiest['wind_height_m'])}"
    if roughest is not None:
        level = "nil" if roughest["category"] == "nil" else "light at worst"
        return f"Turbulence was {level} wherever it could be measured" + (f"; the {wind}." if wind else ".")
    if not wind:
        return "Nothing stands out from the instrument's noise, so the turbulence is unknown, and so is the wind."
    return f"The {wind}; {'the turbulence is unknown' if has_turbulence_scans else 'turbulence was not measured'}."


def _wind(scan: pd.Series) -> str:
    return f"{scan['wind_speed_mps'] / MPS_PER_KT:.0f} kt from {scan['wind_direction_deg']:03.0f}°"
