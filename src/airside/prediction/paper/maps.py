"""The paper's figures of flights: its data, and one test flight as each network predicts it."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure

from airside.arrays import Floats, wrap_deg
from airside.flights.units import M_PER_FT
from airside.learning.splits import TEST
from airside.prediction.motion import offsets_from
from airside.prediction.paper.charts import COLOURS, TARGET_NAMES
from airside.prediction.paper.published import AXES
from airside.prediction.paper.samples import TRACK
from airside.prediction.paper.scores import DEAD_RECKONING
from airside.prediction.report.charts import finished
from airside.reporting import style

_MOST_POINTS_DRAWN = 40_000
_TURN_STEPS = 10


@style.styled
def flight_paths(splined: pd.DataFrame, simulated: bool) -> Figure:
    figure = style.new_figure(4.4)
    axes = figure.subplots()
    points = splined[:: len(splined) // _MOST_POINTS_DRAWN + 1]
    # About one of its own meridians, so that flights across 180° stay whole.
    meridian = points["longitude"].iloc[0]
    points = points.assign(longitude=meridian + wrap_deg(points["longitude"].to_numpy() - meridian))
    is_test = points["split"] == TEST
    for rows, colour, label in ((points[~is_test], style.SKY, "Training"), (points[is_test], style.RED, "Test")):
        segments = rows[["longitude", "latitude"]].groupby([rows["flight_id"], rows["segment"]], observed=True)
        lines = [segment.to_numpy() for _, segment in segments]
        label_with_count = f"{label}: {rows['flight_id'].nunique():,} flights"
        axes.add_collection(LineCollection(lines, colors=colour, linewidths=0.6, label=label_with_count))
    axes.autoscale()
    axes.set_aspect(1 / np.cos(np.radians(points["latitude"].median())), "datalim")
    axes.set(title="The splined flights", xlabel="Longitude (°)", ylabel="Latitude (°)")
    return finished(figure, simulated, 2)


@style.styled
def predicted_tracks(predictions: pd.DataFrame, simulated: bool) -> Figure:
    """A row for each kind of target: from above, in altitude, and in three dimensions.

    With relative targets the lines would lie on one another, so the first two panels show only the sharpest turn.
    """
    track = predictions[predictions["split"] == TRACK]
    reckoned = track[track["network"] == DEAD_RECKONING]
    kinds = track[track["network"] != DEAD_RECKONING].groupby("targets", sort=False)
    minutes = (reckoned["timestamp"] - reckoned["timestamp"].iloc[0]).dt.total_seconds().to_numpy() / 60
    figure = style.new_figure(0.7 + 3.2 * len(kinds))
    for row, (targets, rows) in enumerate(kinds):
        above, profile = (figure.add_subplot(len(kinds), 3, 3 * row + column) for column in (1, 2))
        solid: Any = figure.add_subplot(len(kinds), 3, 3 * row + 3, projection="3d")
        shown = slice(None) if targets == "published" else _sharpest_turn(reckoned["track"].to_numpy())
        lines = {"Flown": _local(reckoned, "", reckoned)}
        for name, each in pd.concat([rows, reckoned]).groupby("network", sort=False):
            lines[name] = _local(each, "predicted_", reckoned)
        for name, (east_km, north_km, altitude_m) in lines.items():
            look: dict[str, Any] = {"color": COLOURS.get(name, style.INK), "linewidth": 2.6 if name == "Flown" else 1.0}
            above.plot(east_km[shown], north_km[shown], label=name, **look)
            profile.plot(minutes[shown], altitude_m[shown], **look)
            solid.plot(east_km, north_km, altitude_m / 1000, **look)
        above.set_aspect("equal", "datalim")
        above.set(title=f"From above, {TARGET_NAMES[targets]}", xlabel="East (km)", ylabel="North (km)")
        profile.set(title="Altitude (m)", xlabel="Minutes")
        solid.set(title="In three dimensions (km)", xlabel="East", ylabel="North")
        solid.set_box_aspect(None, zoom=0.92)
        solid.locator_params(nbins=4)
    return finished(figure, simulated, 5)


def _local(rows: pd.DataFrame, prefix: str, flown: pd.DataFrame) -> Floats:
    """Kilometres east and north of where the flown track ends, and the altitude in metres."""
    latitude, longitude, altitude_ft = (rows[prefix + axis] for axis in AXES)
    return np.vstack([offsets_from(flown.iloc[-1], latitude, longitude) / 1000, altitude_ft * M_PER_FT])


def _sharpest_turn(track_deg: Floats) -> slice:
    turned = pd.Series(np.unwrap(track_deg, period=360)).diff(_TURN_STEPS).abs().fillna(0)
    last = max(int(turned.argmax()), _TURN_STEPS)
    return slice(last - _TURN_STEPS, last + 1)
