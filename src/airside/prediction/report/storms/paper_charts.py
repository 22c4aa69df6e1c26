"""The figures of the CTGAN-LSTM paper, drawn from our run of it."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from scipy.ndimage import gaussian_filter1d

from airside.arrays import wrap_deg
from airside.flights.geodesy import distances_m
from airside.prediction.report.charts import finished
from airside.prediction.report.storms.charts import METHOD_NAMES
from airside.prediction.storms.paper.cubes import COLUMNS, VARIABLES
from airside.prediction.storms.paper.flights import TAKEOFF, WAYPOINT
from airside.prediction.storms.paper.points import RUN
from airside.prediction.storms.paper.scores import AFTER, BEFORE, DEAD_RECKONING, FLOWN
from airside.prediction.storms.paper.training import NO_SAMPLER
from airside.reporting import style
from airside.weather.settings import CubeSettings
from airside.weather.severity import SEVERE

AXIS_NAMES = {
    "aligned_s": "Aligned time (s)",
    "latitude": "Latitude (°)",
    "longitude": "Longitude (°)",
    "altitude": "Altitude (ft)",
    "groundspeed": "Speed (kt)",
    "track": "Track (°)",
}
ENCODING_NAMES = {"leave_one_out": "Leave-one-out", "target": "Target", "one_hot": "One-hot"}
LINE_NAMES = {
    FLOWN: "Flown",
    DEAD_RECKONING: "Dead reckoning",
    BEFORE: "Before augmentation",
    AFTER: "After augmentation",
}
_LINE_COLOURS = {FLOWN: style.INK, DEAD_RECKONING: style.MUTED, BEFORE: style.ORANGE, AFTER: style.BLUE}
_EVENT_COLOURS = {TAKEOFF: style.ORANGE, WAYPOINT: style.BLUE}
_MOST_FLIGHTS_DRAWN = 60
_BINS = 60


@style.styled
def aligned_flights(tracks: pd.DataFrame, origins: pd.DataFrame, simulated: bool) -> Figure:
    """Its Figures 6 and 3."""
    figure, origins = style.new_figure(3.8), origins.set_index("flight_id")
    plan, timeline = figure.subplots(1, 2)
    latitude, longitude = origins[["waypoint_latitude", "waypoint_longitude"]].iloc[0]
    severe = tracks[(tracks["weather"] == SEVERE) & tracks["flight_id"].isin(origins.index)]
    drawn = severe[severe["flight_id"].isin(severe["flight_id"].unique()[:_MOST_FLIGHTS_DRAWN])]
    for flight_id, points in drawn.groupby("flight_id", observed=True):
        event, origin = origins.loc[flight_id, ["aligned_to", "origin"]]
        line = {"color": _EVENT_COLOURS[event], "linewidth": 0.7, "alpha": 0.6}
        plan.plot(longitude + wrap_deg(points["longitude"].to_numpy() - longitude), points["latitude"], **line)
        places = points[["latitude", "longitude"]].to_numpy(float).T
        centre = places[:, 0] if event == TAKEOFF else (latitude, longitude)
        away_m = distances_m(*places, *(np.full(len(points), each) for each in centre))
        timeline.plot((points["timestamp"] - origin).dt.total_seconds() / 60, away_m / 1000, **line)
    for event in origins["aligned_to"].unique():
        plan.plot([], [], color=_EVENT_COLOURS[event], label=f"Aligned to the {event}")
    plan.plot(longitude, latitude, "^", color=style.INK, label="Waypoint")
    plan.set(title="Severe flights", xlabel=AXIS_NAMES["longitude"], ylabel=AXIS_NAMES["latitude"])
    plan.set_aspect(1 / np.cos(np.radians(latitude)), "datalim")
    timeline.set(title="Distance from where time begins (km)", xlabel="Aligned time (min)", ylim=(0, None))
    return finished(figure, simulated, 3)


@style.styled
def echo_top_filter(points: pd.DataFrame, settings: CubeSettings, simulated: bool) -> Figure:
    """Its Figure 4."""
    figure, is_severe = style.new_figure(3.2), points["weather"] == SEVERE
    panels = {
        "max_top_ft": ("(a) Highest echo top in the cube (ft)", settings.severe_max_ft),
        "mean_top_ft": ("(b) Mean echo top in the cube (ft)", settings.severe_mean_ft),
    }
    for axes, (column, (title, threshold_ft)) in zip(figure.subplots(1, 2), panels.items(), strict=True):
        axes.plot(points[column][~is_severe], ".", markersize=2, color=style.MUTED, label="Not severe")
        axes.plot(points[column][is_severe], ".", markersize=2, color=style.BLUE, label="Passes both thresholds")
        axes.axhline(threshold_ft, color=style.RED, label="Threshold")
        axes.set(title=title, xlabel="Pair of a point and its cube")
        axes.yaxis.set_major_formatter("{x:,.0f}")
    return finished(figure, simulated, 3)


@style.styled
def densities(points: pd.DataFrame, made: Sequence[pd.DataFrame], simulated: bool) -> Figure:
    """Its Figure 7, of each sampler's first run."""
    figure, tables = style.new_figure(4.6), {"Original": points[points["severe_flight"]]}
    for table in made:
        first_run = table[(table[RUN] == table[RUN].iloc[0]).all(axis=1)]
        tables[METHOD_NAMES[first_run["sampler"].iloc[0]]] = first_run
    for axes, column in zip(figure.subplots(2, 3).ravel(), COLUMNS, strict=True):
        edges = np.histogram_bin_edges(np.concatenate([each[column] for each in tables.values()]), _BINS)
        for (name, rows), colour in zip(tables.items(), (style.INK, style.BLUE, style.ORANGE), strict=True):
            density = gaussian_filter1d(np.histogram(rows[column], edges, density=True)[0], 1.5)
            axes.plot((edges[1:] + edges[:-1]) / 2, density, color=colour, label=name)
        axes.set(title=AXIS_NAMES[column], yticks=[], ylim=(0, None))
    return finished(figure, simulated, 3)


@style.styled
def losses_by_epoch(losses: pd.DataFrame, simulated: bool) -> Figure:
    """Its Figure 8, of each encoding's first run."""
    figure = style.new_figure(2.9)
    for axes, network in zip(figure.subplots(1, 2), ("generator", "critic"), strict=True):
        for encoding, rows in losses[losses["repeat"] == 0].groupby("encoding", sort=False):
            axes.plot(rows["epoch"], rows[network], linewidth=1, label=ENCODING_NAMES[encoding])
        axes.set(title=f"Loss of the {network}", xlabel="Epoch")
    return finished(figure, simulated, 3)


@style.styled
def share_sweep(rmse: pd.DataFrame, by: str, simulated: bool) -> Figure:
    """Its Figure 9 if `by` is "network", and its Figure 11 if it is "sampler". All else is as in the first run."""
    figure, reckoned, runs = style.new_figure(3.2), rmse.iloc[0], rmse.iloc[1:]
    augmented = runs[runs["sampler"] != NO_SAMPLER]
    held = [name for name in ("network", "targets", "sampler") if name != by]
    augmented = augmented[(augmented[held] == augmented[held].iloc[0]).all(axis=1)]
    plain = runs[runs["sampler"] == NO_SAMPLER].set_index(["network", "targets"])
    for axes, variable in zip(figure.subplots(1, len(VARIABLES)), VARIABLES, strict=True):
        for (network, targets, sampler), rows in augmented.groupby(["network", "targets", "sampler"], sort=False):
            line = pd.concat([plain.loc[[(network, targets)]], rows.sort_values("share")])
            label = f"{network}, {METHOD_NAMES[sampler]}"
            axes.plot(100 * line["share_reached"], line[variable], "o-", markersize=3, label=label)
        axes.axhline(reckoned[variable], color=style.MUTED, linestyle="--", label=LINE_NAMES[DEAD_RECKONING])
        axes.set(title=AXIS_NAMES[variable], xlabel="Severe (%)")
        axes.set_ylim(0, 1.1 * axes.get_ylim()[1])
    return finished(figure, simulated, 3)


@style.styled
def one_flight(lines: pd.DataFrame, simulated: bool) -> Figure:
    """Its Figure 10."""
    figure = style.new_figure(2.9)
    for axes, variable in zip(figure.subplots(1, len(VARIABLES)), VARIABLES, strict=True):
        for line, rows in lines[lines["is_example"]].groupby("line", sort=False):
            dashes = "--" if line == DEAD_RECKONING else "-"
            axes.plot(rows["aligned_s"] / 60, rows[variable], dashes, color=_LINE_COLOURS[line], label=LINE_NAMES[line])
        axes.set(title=AXIS_NAMES[variable], xlabel="Aligned time (min)")
    return finished(figure, simulated, 4)
