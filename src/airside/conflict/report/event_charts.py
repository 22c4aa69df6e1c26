"""Pictures of the events."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.patches import Circle

from airside.arrays import Floats, wrap_deg
from airside.flights.geodesy import distances_m, offsets
from airside.flights.units import M_PER_NM
from airside.reporting.style import BLUE, GREEN, ORANGE, PURPLE, RED, new_figure, styled

_LEAST_MAP_M = 150_000


@styled
def event_maps(events: pd.DataFrame, traffic: pd.DataFrame, names: dict[str, str]) -> Figure:
    figure = new_figure(4.8)
    for axes, (dataset, name) in zip(figure.subplots(1, len(names), squeeze=False)[0], names.items(), strict=True):
        its, points = (table[table["dataset"] == dataset] for table in (events, traffic))
        if len(its):
            points = _around(its, points)
        middle = np.degrees(np.angle(np.exp(1j * np.radians(points["longitude"])).sum()))
        axes.plot(
            middle + wrap_deg(points["longitude"] - middle), points["latitude"], ".", color="#c3cad2", markersize=1
        )
        is_lost = its["separation_lost"].fillna(False)
        for label, rows, marker, colour in (
            ("Near a runway", its["near_runway"], "s", PURPLE),
            ("No loss seen", ~its["near_runway"] & ~is_lost, "o", BLUE),
            ("Separation lost", ~its["near_runway"] & is_lost, "X", RED),
        ):
            axes.plot(
                middle + wrap_deg(its["longitude"][rows] - middle),
                its["latitude"][rows],
                marker,
                color=colour,
                markersize=5,
                alpha=0.8,
                label=label,
            )
        axes.set_aspect(1 / max(np.cos(np.radians(points["latitude"].mean())), 0.1), adjustable="datalim")
        axes.set(title=name, xlabel="Longitude (°)", ylabel="Latitude (°)")
    figure.legend(*axes.get_legend_handles_labels(), loc="outside lower center", ncols=3)
    return figure


def _around(events: pd.DataFrame, points: pd.DataFrame) -> pd.DataFrame:
    """The points near the events, since long flights would shrink those to a dot."""
    centre = events.iloc[len(events) // 2]

    def away_m(rows: pd.DataFrame) -> Floats:
        latitude, longitude = (np.full(len(rows), centre[name]) for name in ("latitude", "longitude"))
        return distances_m(latitude, longitude, rows["latitude"].to_numpy(), rows["longitude"].to_numpy())

    return points[away_m(points) <= max(1.5 * away_m(events).max(), _LEAST_MAP_M)]


@styled
def event_views(events: pd.DataFrame, points: pd.DataFrame, radii_m: list[float]) -> Figure:
    figure = new_figure(6.0)
    panels = figure.subplots(2, len(events), squeeze=False, height_ratios=[3, 2]).T
    for (plan, height), event, radius_m in zip(panels, events.itertuples(), radii_m, strict=True):
        for side, colour in (("a", BLUE), ("b", ORANGE)):
            track = points[points["flight_id"] == getattr(event, f"flight_id_{side}")]
            seconds = (track["timestamp"] - event.closest_at).dt.total_seconds()
            alerted_s = (event.first_alert - event.closest_at).total_seconds()
            track, seconds = (each[seconds.between(max(alerted_s, -600) - 70, 70)] for each in (track, seconds))
            centre = [np.full(len(track), each) for each in (event.latitude, event.longitude)]
            east, north = (
                offsets(centre[0], centre[1], track["latitude"].to_numpy(), track["longitude"].to_numpy()) / M_PER_NM
            )
            name = next(
                each
                for each in (getattr(event, f"callsign_{side}"), getattr(event, f"flight_id_{side}"))
                if pd.notna(each)
            )
            plan.plot(east, north, color=colour, label=name[:12])
            height.plot(seconds, track["altitude"], color=colour)
            if len(track):
                then = (np.interp(0, seconds, east), np.interp(0, seconds, north))
                plan.plot(*then, "o", color=colour)
                plan.plot(np.interp(alerted_s, seconds, east), np.interp(alerted_s, seconds, north), "^", color=colour)
                plan.add_patch(Circle(then, radius_m / M_PER_NM / 2, color=colour, alpha=0.12))
        plan.set_aspect("equal", adjustable="datalim")
        plan.set(title=f"{event.closest_at:%Y-%m-%d %H:%M:%S}", xlabel="East (NM)", ylabel="North (NM)")
        plan.legend(fontsize=8)
        height.axvline(alerted_s, color=GREEN, linestyle=":")
        height.set(xlabel="Seconds from closest approach", ylabel="Altitude (ft)")
    return figure
