"""The paper's Figures 1 to 4: one airport at one hour of three days, holding for weather, for another cause, or not."""

from collections.abc import Iterable

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from airside.airports.places import from_airport_m
from airside.flights.units import M_PER_NM
from airside.holding.causes.periods import PERIOD
from airside.holding.report.charts import CAUSE_COLOURS
from airside.reporting.style import INK, MUTED, mark_simulated, new_figure, styled

_NO_HOLDING = "none"
_TITLES = {"weather": "Regulated for weather", "other": "Regulated for another cause", _NO_HOLDING: "No holding"}
_REACH_NM = 75.0


def example_periods(periods: pd.DataFrame) -> pd.DataFrame:
    """A period for each `example` that there is, at the airport and time of day that has the most and the busiest."""
    if "arrivals" not in periods:  # a ready table has no tracks
        return periods[:0].assign(example="")
    is_free = ~periods["has_holding"] & (periods["held_arrivals"] == 0)
    example = periods["given"].where(periods["has_holding"]).mask(is_free, _NO_HOLDING)
    flights = periods["holding_flights"].where(periods["has_holding"], periods["arrivals"])
    choices = periods.assign(example=example, flights=flights, time=periods["start"].dt.time)
    keys = ["simulated", "airport", "time"]
    busiest = choices[example.notna() & (flights > 0)].sort_values("flights", kind="stable")
    busiest = busiest.drop_duplicates([*keys, "example"], keep="last")
    ranked = busiest.groupby(keys)["flights"].agg(["size", "min", "sum"]).sort_values(["size", "min", "sum"])
    return busiest.merge(ranked.tail(1).reset_index()[keys])


def example_tracks(
    periods: pd.DataFrame, arrivals: pd.DataFrame, holdings: pd.DataFrame, points: Iterable[pd.DataFrame]
) -> pd.DataFrame:
    """The points of the flights that held in each example period, or that landed in the one without holding."""
    examples = example_periods(periods)[["example", "simulated", "airport", "start"]]
    columns = [*examples.columns, "flight_id", "east_nm", "north_nm", "is_holding"]
    if examples.empty:
        return pd.DataFrame(columns=columns)
    chosen = []
    for period in examples.itertuples():
        if period.example == _NO_HOLDING:
            flights = arrivals[arrivals["arrived"].dt.floor(PERIOD) == period.start]
        else:
            flights = holdings[(holdings["start"] < period.start + PERIOD) & (holdings["stop"] > period.start)]
        is_there = (flights["airport"] == period.airport) & (flights["simulated"] == period.simulated)
        chosen.append(flights.loc[is_there, ["flight_id"]].drop_duplicates().assign(example=period.example))
    wanted, kept = pd.concat(chosen), ["flight_id", "timestamp", "latitude", "longitude"]
    tracks = pd.concat(
        chunk.loc[chunk["flight_id"].isin(wanted["flight_id"]), kept].astype({"flight_id": "string"})
        for chunk in points
    )
    tracks = tracks.merge(wanted).merge(examples)
    tracks[["east_nm", "north_nm"]] = from_airport_m(tracks, examples["airport"].iloc[0]) / M_PER_NM
    tracks["is_holding"] = False
    for holding in holdings[holdings["flight_id"].isin(wanted["flight_id"])].itertuples():
        is_during = tracks["timestamp"].between(holding.start, holding.stop)
        tracks.loc[is_during & (tracks["flight_id"] == holding.flight_id), "is_holding"] = True
    return tracks.loc[np.hypot(tracks["east_nm"], tracks["north_nm"]) <= _REACH_NM, columns]


@styled
def example_holdings(tracks: pd.DataFrame) -> Figure:
    figure = new_figure(4.5)
    for axes, (example, title) in zip(figure.subplots(1, 3, sharex=True, sharey=True), _TITLES.items(), strict=True):
        its = tracks[tracks["example"] == example]
        for _, flight in its.groupby("flight_id"):
            axes.plot(flight["east_nm"], flight["north_nm"], color=MUTED, linewidth=0.6)
            holding = flight[["east_nm", "north_nm"]].where(flight["is_holding"])
            axes.plot(holding["east_nm"], holding["north_nm"], color=CAUSE_COLOURS.get(example), linewidth=1.4)
        when = f"{its['airport'].iloc[0]}, {its['start'].iloc[0]:%Y-%m-%d %H:%M} UTC" if len(its) else "No example"
        axes.plot(0, 0, marker="P", color=INK)
        axes.set(title=f"{title}\n{when}", xlabel="East of the airport (NM)", aspect="equal")
    reach_nm = tracks[["east_nm", "north_nm"]].abs().max(axis=None)
    figure.axes[0].set(ylabel="North (NM)", xlim=(-reach_nm, reach_nm), ylim=(-reach_nm, reach_nm))
    if tracks["simulated"].any():
        mark_simulated(figure)
    return figure
