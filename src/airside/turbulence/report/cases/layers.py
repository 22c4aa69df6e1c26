"""What the page's maps are made of."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from airside.airports.ground import with_ground
from airside.arrays import ratio
from airside.flights.units import M_PER_NM
from airside.readers.site import Site, opposite_end
from airside.reporting import style
from airside.reporting.viewer import Level, Map, Marks, Scale, Sectors, Span, Track
from airside.reporting.viewer.maps import Layer
from airside.storage.tables import ChunkedTable
from airside.turbulence.classes import classify
from airside.turbulence.measuring.sweep import MeasuredSweep
from airside.turbulence.report.maps import CLASS_COLOURS, EDR_LABEL
from airside.turbulence.results.approaches import glide_paths
from airside.turbulence.results.outlines import cells_of
from airside.turbulence.settings import Approaches, Thresholds

During = tuple[pd.Timestamp, pd.Timestamp] | None

_SHADES = {
    "nil": ["#e8f1f9"],
    "light": ["#a9cfe8", "#5b9fd0"],
    "moderate": ["#fee391", "#f5a623"],
    "severe": ["#dc3b2c", "#8c0d17"],
}
_VELOCITY_COLOURS = ["#2d004b", "#542788", "#8073ac", "#b2abd2", "#f7f7f7", "#fee0b6", "#fdb863", "#e08214", "#7f3b08"]
_VELOCITY_STEPS_MPS = (0.5, 1.0, 2.0, 4.0, 6.0)
_VELOCITY_CELLS = (72, 40)  # rays, gates


@dataclass(frozen=True)
class Backdrop:
    """What every picture of a run shares."""

    site: Site
    approaches: Approaches
    thresholds: Thresholds

    @cached_property
    def edr_scale(self) -> Scale:
        """The same in every scan and run. Each class but nil has a paler and a darker half."""
        light, moderate, severe = self.thresholds.light or 0.0, self.thresholds.moderate, self.thresholds.severe
        starts = np.unique([0, light, (light + moderate) / 2, moderate, (moderate + severe) / 2, severe, severe + 0.15])
        classes = classify(starts + 1e-6, self.thresholds)
        colours = [_SHADES[name][list(classes[:at]).count(name)] for at, name in enumerate(classes)]
        labels = [f"{name} {start:.2g}+" if start else name for name, start in zip(classes, starts, strict=True)]
        return Scale(EDR_LABEL, starts[1:].tolist(), colours, labels)

    @property
    def class_levels(self) -> list[Layer]:
        starts = {"moderate": self.thresholds.moderate, "severe": self.thresholds.severe}
        return [Level(f"start of {name}", level, CLASS_COLOURS[name]) for name, level in starts.items()]

    @property
    def start_of_final(self) -> Span:
        """On a chart along the path, so that the part that was not seen shows as a blank."""
        return Span("start of final", -self.approaches.length_m / M_PER_NM, colour=style.MUTED)

    def edr_layer(self, sectors: pd.DataFrame, scan: pd.Series, during: During = None) -> Sectors:
        sectors = sectors[sectors["range_m"] <= reach_m(sectors, scan)]
        cells = cells_of(sectors, scan["sector_width_deg"], scan["sector_length_m"])
        return Sectors("", cells.assign(value=sectors["edr"].round(3)), self.edr_scale, during=during)

    def map_of(self, scan: pd.Series, fields: list[Layer], marks: list[Layer], reach: float, title: str = "") -> Map:
        """Around the LiDAR, with the runways over the fields and under the marks."""
        centre = None if pd.isna(scan["latitude"]) else (scan["latitude"], scan["longitude"])
        lidar = Marks("LiDAR", pd.DataFrame({"east_m": [0], "north_m": [0]}), style.INK, "triangle-up")
        ground = self._runways if centre else []
        if centre and not ground:
            ground = list(with_ground(Map([], centre, reach)).layers)
        return Map([*fields, *ground, lidar, *marks], centre, reach, "km", title, "the LiDAR")

    @cached_property
    def _runways(self) -> list[Layer]:
        ends, layers = self.site.runway_ends, list[Layer]()
        for path in glide_paths(self.site, self.approaches):
            final = pd.DataFrame({"latitude": path.latitude[[0, -1]], "longitude": path.longitude[[0, -1]]})
            strip = pd.DataFrame([ends[name].model_dump() for name in (path.runway, opposite_end(path.runway))])
            # A little out on final, where the runway does not hide it.
            at = len(path.distance_m) // 6
            label = pd.DataFrame(
                [{"latitude": path.latitude[at], "longitude": path.longitude[at], "label": path.runway}]
            )
            layers += [
                Track("runway", strip, style.INK, width=4),
                Track("final approach", final, style.INK, "dash", 1),
                Marks("", label, size=1),
            ]
        return layers


def reach_m(sectors: pd.DataFrame, scan: pd.Series) -> float:
    """A little past the last sector with signal."""
    seen = sectors.loc[sectors["edr"].notna(), "range_m"]
    return float(seen.max() + scan["sector_length_m"] if len(seen) else sectors["range_m"].max())


def spot(name: str, place: pd.DataFrame, during: During = None) -> list[Layer]:
    """A cross on white, which shows on any colour."""
    return [Marks("", place, "white", size=15, during=during), Marks(name, place, style.INK, "x", during=during)]


def worst_mark(scan: pd.Series, during: During = None) -> list[Layer]:
    ground_m, azimuth = (
        scan["worst_range_m"] * np.cos(np.radians(scan["elevation_deg"])),
        np.radians(scan["worst_azimuth"]),
    )
    place = pd.DataFrame({"east_m": [ground_m * np.sin(azimuth)], "north_m": [ground_m * np.cos(azimuth)]})
    return spot("worst sector", place, during)


def velocity_cells(measured: MeasuredSweep, velocity_mps: np.ndarray, farthest_m: float) -> pd.DataFrame:
    """Means over blocks of gates, few enough for a page."""
    sweep, instrument = measured.sweep, measured.instrument
    range_m = sweep.range_m[sweep.range_m <= farthest_m]
    velocity_mps = velocity_mps[:, : len(range_m)]
    rays, gates = (
        np.arange(0, size, -(-size // most)) for size, most in zip(velocity_mps.shape, _VELOCITY_CELLS, strict=True)
    )
    totals = (
        np.add.reduceat(np.add.reduceat(each, rays), gates, axis=1)
        for each in (np.nan_to_num(velocity_mps), np.isfinite(velocity_mps).astype(float))
    )
    first_deg, last_deg = sweep.azimuth_deg[rays], sweep.azimuth_deg[np.append(rays[1:], 0) - 1]
    edges_m = np.append(range_m[gates], range_m[-1] + instrument.gate_spacing_m) - instrument.gate_spacing_m / 2
    edges_m = (edges_m * np.cos(np.radians(instrument.elevation_deg))).round()
    return pd.DataFrame(
        {
            "azimuth_deg": np.repeat((first_deg + last_deg) / 2, len(gates)),
            "width_deg": np.repeat(last_deg - first_deg + instrument.ray_spacing_deg, len(gates)),
            "near_m": np.tile(edges_m[:-1], len(rays)),
            "far_m": np.tile(edges_m[1:], len(rays)),
            "value": ratio(*totals).ravel().round(1),
        }
    )


def velocity_scale(velocity_mps: pd.Series) -> Scale:
    """Even steps about nil, that hold nearly all of these."""
    halves = np.arange(len(_VELOCITY_COLOURS) - 1) - (len(_VELOCITY_COLOURS) - 2) / 2
    fastest_mps = velocity_mps.abs().quantile(0.999)
    step = next(
        (step for step in _VELOCITY_STEPS_MPS if step * (halves[-1] + 1) >= fastest_mps), _VELOCITY_STEPS_MPS[-1]
    )
    return Scale("Away from the LiDAR (m/s)", (step * halves).tolist(), _VELOCITY_COLOURS)


def of_scans(table: ChunkedTable, scan_ids: Collection[str]) -> dict[str, pd.DataFrame]:
    """The rows of each of a few scans."""
    rows = table.having("scan_id", scan_ids).to_pandas()
    return {str(scan_id): its for scan_id, its in rows.groupby("scan_id")}
