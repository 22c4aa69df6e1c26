"""Pictures of the predictions' errors, and of single predictions."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from matplotlib import colormaps
from matplotlib.figure import Figure
from matplotlib.patches import Circle
from matplotlib.ticker import NullLocator, ScalarFormatter

from airside.arrays import Floats
from airside.flights.geodesy import moved
from airside.flights.units import MPS_PER_KT
from airside.prediction.motion import offsets_from
from airside.prediction.report.lookup import Lookup
from airside.prediction.scoring import PHASES
from airside.readers.echo_tops.frames import EchoTops
from airside.readers.flights.layouts import NUMBERS
from airside.reporting import style
from airside.weather.cubes import CELLS, views_ahead

METHOD_NAMES = {
    "airside": "Airside",
    "dead_reckoning": "Dead reckoning",
    "constant_turn": "Constant turn rate",
    "fading_turn": "Fading turn and climb",
}
_COLOURS = dict(zip(METHOD_NAMES, [style.BLUE, style.ORANGE, style.PURPLE, style.GREEN], strict=True))
# The width and height of an aircraft's label, as shares of the map's longer side.
_LABEL_SIZE = np.array([0.2, 0.035])
_PAST_S = 180
_SHOWN_KM = 80.0


@dataclass(frozen=True)
class Example:
    title: str
    flown: pd.DataFrame  # the flight's cleaned points
    predicted: pd.DataFrame  # the rows issued at one moment


def examples_of(chosen: pd.DataFrame, lookup: Lookup) -> list[Example]:
    """For these rows of errors, each with the `kind` of example that it is."""
    flown = lookup.rows("points", chosen["flight_id"], ["flight_id", "timestamp", *NUMBERS]).to_pandas()
    issued = lookup.rows("predictions", chosen["flight_id"]).to_pandas()
    examples = []
    for _, row in chosen.iterrows():
        rows = issued[(issued["flight_id"] == row["flight_id"]) & (issued["issued_at"] == row["issued_at"])]
        title = f"{row['kind']}: {_name_of(rows)} {row['issued_at']:%H:%M}, {row['airside_m'] / 1000:.1f} km off"
        examples.append(Example(title, flown[flown["flight_id"] == row["flight_id"]], rows))
    return examples


def _name_of(rows: pd.DataFrame) -> str:
    return rows["callsign"].fillna(rows["flight_id"]).iloc[0][:12]


def finished(figure: Figure, simulated: bool, legend_columns: int) -> Figure:
    """With the first panel's legend below it, and its label if it is simulated."""
    place: Any = "outside lower left" if figure.get_constrained_layout() else "lower left"
    figure.legend(*figure.axes[0].get_legend_handles_labels(), loc=place, ncols=legend_columns)
    if simulated:
        style.mark_simulated(figure)
    return figure


def _with_margins(height_inches: float, **spaces: float) -> Figure:
    """For the figures of each run. Margins that are set by hand halve the time that drawing takes."""
    figure = Figure((style.WIDTH_INCHES, height_inches))
    figure.subplots_adjust(left=0.08, right=0.98, bottom=0.9 / height_inches, top=1 - 0.45 / height_inches, **spaces)
    return figure


def _horizon_axis(axes: Any, horizons_s: Sequence[int]) -> None:
    axes.set(xscale="log", xticks=horizons_s, xlabel="Horizon (s)")
    axes.xaxis.set_major_formatter(ScalarFormatter())
    axes.xaxis.set_minor_locator(NullLocator())


@style.styled
def error_against_horizon(scores: pd.DataFrame, simulated: bool) -> Figure:
    figure = style.new_figure(3.1)
    panels = {"m": "Position (m)", "along_m": "Along track (m)", "across_m": "Across track (m)", "ft": "Altitude (ft)"}
    for axes, (suffix, title) in zip(figure.subplots(1, 4), panels.items(), strict=True):
        for method, name in METHOD_NAMES.items():
            # A constant turn climbs as dead reckoning does.
            if (method, suffix) != ("constant_turn", "ft"):
                errors = scores[f"{method}_{suffix}"].clip(lower=1)
                axes.plot(scores["horizon_s"], errors, "o-", markersize=3.5, color=_COLOURS[method], label=name)
        axes.set(title=title, yscale="log")
        axes.yaxis.set_major_formatter("{x:,.0f}")
        axes.yaxis.set_minor_formatter("")
        _horizon_axis(axes, scores["horizon_s"].tolist())
    return finished(figure, simulated, len(METHOD_NAMES))


@style.styled
def error_by_phase(errors: pd.DataFrame, horizon_s: int, simulated: bool) -> Figure:
    """`errors` are those of one horizon."""
    figure = style.new_figure(3.0)
    by_phase = errors.groupby("phase")
    phases = [phase for phase in PHASES if phase in by_phase.groups]
    panels = {"along_m": "Along track (m)", "across_m": "Across track (m)", "ft": "Altitude (ft)"}
    for axes, (suffix, title) in zip(figure.subplots(1, 3), panels.items(), strict=True):
        for shift, (method, name) in enumerate(METHOD_NAMES.items()):
            means = by_phase[f"{method}_{suffix}"].mean()[phases]
            axes.bar(np.arange(len(phases)) + 0.21 * (shift - 1.5), means, 0.2, color=_COLOURS[method], label=name)
        axes.set_xticks(range(len(phases)), [f"{phase}\n{by_phase.size()[phase]:,}" for phase in phases])
        axes.set_title(f"{title} at {horizon_s} s")
    return finished(figure, simulated, len(METHOD_NAMES))


def _plan_km(origin: pd.Series, rows: pd.DataFrame) -> Floats:
    return offsets_from(origin, rows["latitude"], rows["longitude"]) / 1000


@style.styled
def traffic_map(predictions: pd.DataFrame, simulated: bool) -> Figure:
    """The rows issued at one moment: each aircraft's path, and its bounds at the last horizon."""
    figure = _with_margins(6.0)
    axes = figure.subplots()
    first = predictions.drop_duplicates("flight_id")
    centre = first.iloc[int(np.hypot(*_plan_km(first[["latitude", "longitude"]].median(), first)).argmin())]
    label_km, labelled_km = _LABEL_SIZE * np.ptp(_plan_km(centre, predictions), axis=1).max(), np.empty((0, 2))
    for number, (_, rows) in enumerate(predictions.groupby("flight_id")):
        path_km, last = _plan_km(centre, rows), rows.iloc[-1]
        labels = [f"In {rows['horizon_s'].iloc[0]} s", "Predicted path", f"90% bounds at {last['horizon_s']} s"]
        start, line, bounds = labels if number == 0 else [None] * 3
        axes.plot(*path_km[:, 0], "o", color=style.INK, markersize=3.5, label=start, zorder=3)
        axes.plot(*path_km, color=style.BLUE, label=line)
        circle = Circle(tuple(path_km[:, -1]), last["radius_m"] / 1000, color=style.BLUE, alpha=0.15, linewidth=0)
        axes.add_patch(circle).set_label(bounds)
        if not (np.abs(labelled_km - path_km[:, 0]) < label_km).all(axis=1).any():
            name = f"{_name_of(rows)} {rows['altitude'].iloc[0] / 100:03.0f}→{last['altitude'] / 100:03.0f}"
            axes.annotate(name, tuple(path_km[:, 0]), (4, 3), textcoords="offset points", fontsize=6.5)
            labelled_km = np.vstack([labelled_km, path_km[:, 0]])
    axes.set_aspect("equal", "datalim")
    origin = f"{centre['latitude']:.2f}° N, {centre['longitude']:.2f}° E"
    axes.set(xlabel=f"East of {origin} (km)", ylabel="North (km)")
    axes.set_title(f"{len(first):,} aircraft, with altitudes in hundreds of feet where there is room")
    return finished(figure, simulated, 3)


@style.styled
def example_maps(examples: Sequence[Example], simulated: bool, tops: EchoTops | None = None) -> Figure:
    rows = -(-len(examples) // 3)
    figure = style.new_figure(0.6 + 3.1 * rows) if tops else _with_margins(0.6 + 3.1 * rows, wspace=0.2, hspace=0.24)
    for number, example in enumerate(examples, start=1):
        axes = figure.add_subplot(rows, 3, number)
        predicted = example.predicted
        since_s = (example.flown["timestamp"] - predicted["issued_at"].iloc[0]).dt.total_seconds()
        past = example.flown[since_s.between(-_PAST_S, 0)]
        now, horizon_s = past.iloc[-1], predicted["horizon_s"].max()
        future = example.flown[since_s.between(since_s[past.index[-1]], horizon_s)]
        reach_km, heading = now["groundspeed"] * MPS_PER_KT * horizon_s / 1000, np.radians(now["track"])
        axes.plot(*_plan_km(now, past), color=style.MUTED, label="Known")
        axes.plot(*_plan_km(now, future), color=style.INK, label="Flown")
        axes.plot(
            [0, reach_km * np.sin(heading)],
            [0, reach_km * np.cos(heading)],
            "--",
            color=style.ORANGE,
            label="Dead reckoning",
        )
        centres = _plan_km(now, predicted)
        axes.plot(*centres, "o", color=style.BLUE, markersize=4, label="Predicted, with 90% bounds")
        for centre, radius_m in zip(centres.T, predicted["radius_m"], strict=True):
            axes.add_patch(Circle(centre, radius_m / 1000, color=style.BLUE, alpha=0.12, linewidth=0))
        if tops:
            shaded = _draw_tops(axes, tops, now, predicted["issued_at"].iloc[0])
        axes.set_aspect("equal", "box" if tops else "datalim")
        axes.set_title(example.title.replace(", ", "\n") if tops else example.title, fontsize=9)
        is_lowest, is_leftmost = number > len(examples) - 3, number % 3 == 1
        axes.set(xlabel="East (km)" if is_lowest else "", ylabel="North (km)" if is_leftmost else "")
    if tops:
        figure.colorbar(shaded, ax=figure.axes, label="Echo top (1,000 ft); grey is unknown", shrink=0.7)
    return finished(figure, simulated, 4)


def _draw_tops(axes: Any, tops: EchoTops, now: pd.Series, issued_at: pd.Timestamp) -> Any:
    """The frame that the prediction saw, on a square with north up, centred half way along the view."""
    cell_km, heading = 2 * _SHOWN_KM / CELLS, np.radians(now["track"])
    east_km, north_km = _SHOWN_KM / 2 * np.sin(heading), _SHOWN_KM / 2 * np.cos(heading) - _SHOWN_KM
    foot = moved(*np.array([[now["latitude"]], [now["longitude"]], [1000 * east_km], [1000 * north_km]]))
    view_ft = views_ahead(tops, np.array([issued_at.timestamp()]), foot[0], foot[1], np.zeros(1), 1000 * cell_km)[0]
    colours = colormaps["YlOrRd"].with_extremes(under="white", bad=style.FAINT)
    extent = (east_km - _SHOWN_KM, east_km + _SHOWN_KM, north_km, north_km + 2 * _SHOWN_KM)
    axes.set(xlim=extent[:2], ylim=extent[2:])
    return axes.imshow(
        view_ft / 1000, colours, vmin=5, vmax=70, origin="lower", extent=extent, interpolation="bilinear"
    )
