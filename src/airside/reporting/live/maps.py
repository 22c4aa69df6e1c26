"""A report's map as a plan, which needs no script."""

import numpy as np

from airside.reporting.live.plan import Plan
from airside.reporting.viewer.maps import Map, Marks, Sectors, Track, on_plane_m

_NO_DATA = "#d9dee4"
_ALONG_ARC = np.array([-0.5, 0, 0.5, 0.5, 0, -0.5])


def plan_of(chart: Map, caption: str) -> Plan:
    """Its sectors, tracks and marks."""
    plan = Plan.around(np.array([[-1.0, -1.0], [1.0, 1.0]]) * chart.reach_m, 0)
    plan.caption = caption
    for layer in chart.layers:
        if isinstance(layer, Sectors):
            _draw_sectors(plan, layer)
        elif isinstance(layer, Track):
            plan.lines([on_plane_m(layer.points, chart.centre).T], layer.colour, layer.width)
        elif isinstance(layer, Marks):
            places_m = on_plane_m(layer.points, chart.centre).T
            plan.dots(places_m, layer.colour, layer.size)
            for place_m, label in zip(places_m, layer.points.get("label", [layer.name]), strict=False):
                if label and np.isfinite(place_m).all():
                    plan.label(place_m, label, layer.colour)
    return plan


def _draw_sectors(plan: Plan, layer: Sectors) -> None:
    cells, scale = layer.cells, layer.scale
    azimuth = np.radians(cells[["azimuth_deg"]].to_numpy(float) + cells[["width_deg"]].to_numpy(float) * _ALONG_ARC)
    distance_m = np.repeat(cells[["near_m", "far_m"]].to_numpy(float), len(_ALONG_ARC) // 2, axis=1)
    outlines_m = np.stack([np.sin(azimuth), np.cos(azimuth)], axis=-1) * distance_m[..., None]
    values = cells["value"].to_numpy(float)
    classes = np.where(np.isnan(values), len(scale.colours), np.digitize(values, scale.edges))
    for number, (colour, name) in enumerate(zip([*scale.colours, _NO_DATA], [*scale.labels, "no data"], strict=True)):
        plan.areas(outlines_m[classes == number], colour, name)
