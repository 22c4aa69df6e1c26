"""One sweep as a picture, for paper and for kedro-viz."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.colors import Colormap, LinearSegmentedColormap, Normalize
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from airside.arrays import Floats
from airside.reporting import style
from airside.turbulence.classes import CLASSES
from airside.turbulence.measuring.sweep import MeasuredSweep
from airside.turbulence.results.approaches import GlidePath
from airside.turbulence.scans.ground import bearings
from airside.turbulence.settings import Thresholds

CLASS_COLOURS = dict(zip(CLASSES, ("#92c5de", style.BLUE, style.ORANGE, "#b2182b"), strict=True))
EDR_LABEL = "EDR (m^⅔/s)"
_NO_DATA_COLOUR = "#d4d4d4"


def edr_colours(thresholds: Thresholds, strongest: float) -> tuple[Colormap, Normalize]:
    """Blues for nil and light, oranges for moderate and reds for severe. Quiet scans use only the blues, stretched."""
    top = max(thresholds.severe * 1.6, strongest)
    light = [(0.0, "#f2f8fd"), (thresholds.moderate, "#2a7ab9")]
    if strongest < thresholds.moderate:
        top = min(thresholds.moderate, max(1.05 * strongest, 0.02))
        stops = [light[0], (top, light[1][1])]
    else:
        stops = [*light, (thresholds.moderate, "#fee391"), (thresholds.severe, "#f29a1f")]
        stops += [(thresholds.severe, "#dc3b2c"), (top, "#5c000c")]
    colours = LinearSegmentedColormap.from_list("edr", [(at / top, colour) for at, colour in stops], N=1024)
    return colours.with_extremes(bad=_NO_DATA_COLOUR), Normalize(0, top)


def _wedges(axes: Any, azimuth_edges_deg: Floats, range_edges_km: Floats, values: Floats, **options: Any) -> Any:
    """Cells are split finely in azimuth, so that their arcs are round."""
    pieces = max(1, round(float(np.median(np.diff(azimuth_edges_deg)))))
    edges = np.interp(np.arange(len(values) * pieces + 1) / pieces, np.arange(len(values) + 1), azimuth_edges_deg)
    east, north = (np.outer(part(np.radians(edges)), range_edges_km) for part in (np.sin, np.cos))
    axes.grid(False)
    return axes.pcolormesh(east, north, np.repeat(values, pieces, axis=0), shading="flat", **options)


def _edges(centres: Floats, step: float) -> Floats:
    return np.concatenate([[centres[0] - step / 2], (centres[1:] + centres[:-1]) / 2, [centres[-1] + step / 2]])


@style.styled
def scan_map(
    measured: MeasuredSweep,
    velocity_mps: Floats,
    edr: Floats,
    paths: Sequence[GlidePath],
    thresholds: Thresholds,
    simulated: bool,
) -> Figure:
    """Radial velocity and EDR of one sweep, seen from above, out to a little past the signal."""
    sweep, grid, instrument = measured.sweep, measured.grid, measured.instrument
    to_km = np.cos(np.radians(instrument.elevation_deg)) / 1000
    edr = edr.reshape(len(grid.azimuth_deg), len(grid.range_m))
    has_edr = np.isfinite(edr).any(axis=0)
    farthest_m = 1.08 * grid.range_m[has_edr].max() + grid.length_m if has_edr.any() else sweep.range_m[-1]
    gates, rings = sweep.range_m <= farthest_m, grid.range_m <= farthest_m
    velocity = velocity_mps[:, gates]
    fastest = max(float(np.quantile(np.abs(np.nan_to_num(velocity)), 0.995)), 1.0)

    figure = style.new_figure(4.7)
    left, right = figure.subplots(1, 2, sharex=True, sharey=True)
    mesh = _wedges(
        left,
        _edges(sweep.azimuth_deg, instrument.ray_spacing_deg),
        _edges(sweep.range_m[gates], instrument.gate_spacing_m) * to_km,
        velocity,
        cmap=colormaps["PuOr_r"].with_extremes(bad=_NO_DATA_COLOUR),
        norm=Normalize(-fastest, fastest),
    )
    figure.colorbar(mesh, ax=left, shrink=0.8, label="Radial velocity (m/s)")
    colours, norm = edr_colours(thresholds, float(np.nan_to_num(edr).max()))
    mesh = _wedges(
        right,
        _edges(np.unwrap(grid.azimuth_deg, period=360), grid.width_deg / 2),
        _edges(grid.range_m[rings], grid.length_m / 2) * to_km,
        edr[:, rings],
        cmap=colours,
        norm=norm,
    )
    figure.colorbar(mesh, ax=right, shrink=0.8, label=EDR_LABEL)
    limits = left.get_xlim(), left.get_ylim()
    for axes, title in ((left, "Radial velocity"), (right, "EDR")):
        axes.plot(0, 0, "^", color=style.INK, markersize=5, clip_on=False)
        axes.set(title=title, xlabel="East of the LiDAR (km)", aspect="equal", xlim=limits[0], ylim=limits[1])
    left.set_ylabel("North of the LiDAR (km)")
    if sweep.latitude is not None and sweep.longitude is not None:
        for path in paths:
            bearing_deg, distance_m = bearings(sweep.latitude, sweep.longitude, path.latitude, path.longitude)
            east, north = (part(np.radians(bearing_deg)) * distance_m / 1000 for part in (np.sin, np.cos))
            right.plot(east, north, "--", color=style.INK, linewidth=1)
            right.plot(east[0], north[0], "s", color=style.INK, markersize=3)
            right.annotate(path.runway, (east[0], north[0]), (4, -3), textcoords="offset points", fontweight="bold")
    figure.legend(handles=[Patch(color=_NO_DATA_COLOUR, label="No data")], loc="outside lower left")
    if simulated:
        style.mark_simulated(figure)
    return figure
