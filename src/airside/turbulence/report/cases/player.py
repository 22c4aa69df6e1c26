"""The sweeps around the worst moment, stepped through in time."""

import numpy as np
import pandas as pd

from airside.readers.sources import InputFiles
from airside.reporting.style import Picture
from airside.reporting.viewer import Case, Sectors, Slider
from airside.reporting.viewer.maps import Layer
from airside.reporting.words import counted
from airside.storage.tables import ChunkedTable
from airside.turbulence.report.cases.layers import (
    Backdrop,
    of_scans,
    reach_m,
    velocity_cells,
    velocity_scale,
    worst_mark,
)
from airside.turbulence.report.cases.shear import ramp_track
from airside.turbulence.report.headline import from_lidar
from airside.turbulence.report.maps import scan_map
from airside.turbulence.report.shear_words import alert_words, alerts_of
from airside.turbulence.results.approaches import glide_paths
from airside.turbulence.scans.files import measured_again
from airside.turbulence.settings import MeasuringSettings
from airside.turbulence.shear.velocities import air_velocity_mps

_MOST_STEPS = 24
_STEP_S = 0.7


def scan_player(
    *,
    worst_id: str,
    files: InputFiles,
    edr: ChunkedTable,
    scans: pd.DataFrame,
    shear: pd.DataFrame,
    backdrop: Backdrop,
    settings: MeasuringSettings,
) -> Case:
    worst = scans[scans["scan_id"] == worst_id].iloc[0]
    shown = _around(worst, scans)
    times = shown["timestamp"].dt.floor("s")  # as the tables have them
    by_scan, sweeps = of_scans(edr, set(shown["scan_id"])), measured_again(files, shown, backdrop.site, settings)
    reach = max(reach_m(by_scan[scan_id], worst) for scan_id in shown["scan_id"])
    winds = {name: air_velocity_mps(measured.sweep) for name, measured in sweeps.items()}
    cells = {name: velocity_cells(sweeps[name], wind, reach) for name, wind in winds.items()}
    scale, alerts = velocity_scale(pd.concat(cells.values())["value"]), alerts_of(shear)
    velocities, fields, marks, ramps = (list[Layer]() for _ in range(4))
    notes = []
    for index, scan in shown.iterrows():
        name, during = scan["scan_id"], (times[index], times[index])
        its_alerts = [row for _, row in alerts[alerts["scan_id"] == name].iterrows()]
        velocities.append(Sectors("", cells[name], scale, during=during))
        fields.append(backdrop.edr_layer(by_scan[name], scan, during))
        marks += worst_mark(scan, during)
        ramps += [ramp_track(row, backdrop.site, during) for row in its_alerts]
        notes.append(" ".join([*(f"{alert_words(row)}." for row in its_alerts[:1]), _note(scan)]))
    ground_reach = reach * np.cos(np.radians(worst["elevation_deg"]))
    paths, values = glide_paths(backdrop.site, backdrop.approaches), by_scan[worst_id]["edr"].to_numpy()
    png = scan_map(sweeps[worst_id], winds[worst_id], values, paths, backdrop.thresholds, files.simulated)
    caption = f"The worst moment: sweep {worst_id}, {worst['timestamp']:%Y-%m-%d %H:%M} UTC."
    return Case(
        "The worst moment, and the sweeps around it",
        [
            backdrop.map_of(worst, fields, [*marks, *ramps], ground_reach, "Turbulence"),
            backdrop.map_of(worst, velocities, ramps, ground_reach, "Radial velocity"),
        ],
        notes=[f"{len(shown):,} of {counted(len(scans), 'sweep')}: {sweeps[worst_id].instrument}. Grey is no data."],
        slider=Slider(times, times[worst.name], notes, _STEP_S),
        simulated=files.simulated,
        on_paper=Picture("worst_scan", caption, png),
    )


def _around(worst: pd.Series, scans: pd.DataFrame) -> pd.DataFrame:
    """The nearest in time of the same instrument in the same place, one for each moment."""
    place = scans[["latitude", "longitude"]].round(3).fillna(0)
    alike = scans[(scans["instrument"] == worst["instrument"]) & (place == place.loc[worst.name]).all(axis=1)]
    away = (alike["timestamp"] - worst["timestamp"]).abs().drop(worst.name)
    nearest = alike.loc[[worst.name, *away.nsmallest(_MOST_STEPS - 1).index]]
    return nearest[~nearest["timestamp"].dt.floor("s").duplicated()].sort_values("timestamp")


def _note(scan: pd.Series) -> str:
    if pd.isna(scan["worst_edr"]):
        return "No sector has enough signal."
    place = from_lidar(pd.Series({"azimuth": scan["worst_azimuth"], "range_m": scan["worst_range_m"]}))
    return f"Worst turbulence: {scan['worst_category']} ({scan['worst_edr']:.2f}), {place}."
