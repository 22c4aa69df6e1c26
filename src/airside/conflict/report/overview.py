"""Where the losses and the alerts were, over the traffic: to explore, and for paper."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from airside.airports.ground import with_ground
from airside.airports.places import airports
from airside.arrays import Bools
from airside.conflict.report.findings import place_words
from airside.flights.units import M_PER_NM
from airside.parallel.threads import threaded
from airside.reporting.style import BLUE, PURPLE, RED, Picture, mark_simulated, new_figure, styled
from airside.reporting.viewer import Case, Map, Marks
from airside.reporting.viewer.maps import on_plane_m
from airside.storage.labels import concat_tables
from airside.storage.tables import ChunkedTable

_MOST_MAPS, _POINTS_SAMPLED, _POINTS_DRAWN, _MOST_MARKS = 2, 50_000, 2000, 2000
# A map has one scale in all directions, which the Earth allows only so far.
_REGION_M = 2_000_000.0
_LEAST_REACH_M = 60_000.0
_TRAFFIC = "#b4bdc7"
_PLACE = ["latitude", "longitude"]
_ON_PAPER = {"circle": "o", "circle-open": "o", "square": "s", "x": "X"}


def overview(
    losses: pd.DataFrame, events: pd.DataFrame, points: ChunkedTable, flights: pd.DataFrame, runways: pd.DataFrame
) -> Case:
    """A map for each of the first data sets in `flights`, or for the first regions of one that is too wide for a map.

    `losses` come with the most important first.
    """
    datasets = list(dict.fromkeys([*losses["dataset"], *flights["dataset"]]))
    every = int(flights["points"].sum()) // _POINTS_SAMPLED + 1
    # Copies, since a slice would keep its whole partition in memory.
    thinned = threaded(lambda chunk: chunk.load(["dataset", *_PLACE])[::every].copy(), points.chunks())
    traffic = concat_tables(list(thinned))
    shown = [
        [table[table["dataset"] == dataset] for table in (losses, events, traffic)]
        for dataset in datasets[:_MOST_MAPS]
        if (traffic["dataset"] == dataset).any()
    ]
    regions = [each for tables in shown for each in islice(_regions(*tables), _MOST_MAPS // len(shown))]
    maps = [_map(its_losses, its_events, its_traffic, runways) for its_losses, its_events, its_traffic in regions]
    notes = [f"The maps show {_MOST_MAPS} of {len(datasets)} data sets."] if len(datasets) > _MOST_MAPS else []
    if elsewhere := _marks(shown) - _marks(regions):
        notes.append(f"The traffic is too wide for the maps. The tables have {elsewhere:,} more encounters elsewhere.")
    if max(len(losses), len(events)) > _MOST_MARKS:
        notes.append(f"A map marks the first {_MOST_MARKS:,} losses and alerted encounters of the tables below.")
    simulated = bool(flights["simulated"].all())
    name = "simulated_events" if simulated else "events"
    picture = Picture(
        name, "Losses and alerted encounters at their closest, over the traffic.", _on_paper(maps, simulated)
    )
    return Case("Where", [with_ground(each, runways) for each in maps], {}, notes, None, simulated, picture)


def _regions(losses: pd.DataFrame, events: pd.DataFrame, traffic: pd.DataFrame) -> Iterator[list[pd.DataFrame]]:
    """The three tables around the first loss or event, then around the first that lies elsewhere, and so on."""
    marks = [losses.dropna(subset=_PLACE), events.dropna(subset=_PLACE)]
    left = [each[_PLACE] for each in marks if len(each)]
    places = pd.concat(left or [traffic[_PLACE]])
    while len(places):
        centre = tuple(places.iloc[0])
        yield [each[_is_around(each, centre)] for each in (*marks, traffic)]
        places, *marks = (each[~_is_around(each, centre)] for each in (places, *marks))


def _is_around(places: pd.DataFrame, centre: tuple[float, ...]) -> Bools:
    return np.hypot(*on_plane_m(places, (centre[0], centre[1]))) < _REGION_M


def _marks(regions: list[list[pd.DataFrame]]) -> int:
    return sum(len(each.dropna(subset=_PLACE)) for losses, events, _ in regions for each in (losses, events))


def _map(losses: pd.DataFrame, events: pd.DataFrame, traffic: pd.DataFrame, runways: pd.DataFrame) -> Map:
    losses, events = losses.head(_MOST_MARKS), events.head(_MOST_MARKS)
    traffic = traffic[:: len(traffic) // _POINTS_DRAWN + 1]
    layers = [
        Marks("traffic", traffic[_PLACE], _TRAFFIC, size=2),
        Marks("alerts", events[_PLACE], BLUE, "circle-open", size=6),
        Marks("loss that does not count", losses.loc[~losses["counted"], _PLACE], PURPLE, "square", size=6),
        Marks("loss that counts", losses.loc[losses["counted"], _PLACE], RED, "x", size=12),
    ]
    # Long flights would shrink the encounters to a dot.
    marked = [table[_PLACE] for table in (losses, events) if len(table)] or [traffic[_PLACE]]
    chart = Map.around(pd.concat(marked), [layer for layer in layers if len(layer.points)], _LEAST_REACH_M)
    # It is named after the airport with the most runway in its middle, and a known one if there is any.
    near = runways[np.hypot(*on_plane_m(runways, chart.centre)) < chart.reach_m * 0.75]
    has_code = (airports()["iata"].reindex(near["airport"]) != "").to_numpy()
    lengths_m = (near[has_code] if has_code.any() else near).groupby("airport")["length_m"].sum()
    where = place_words(str(lengths_m.idxmax())) if len(near) else "far from any airport"
    return replace(chart, title=f"Traffic {where}")


@styled
def _on_paper(maps: list[Map], simulated: bool) -> Figure:
    figure, legend = new_figure(5.9), {}
    for axes, chart in zip(figure.subplots(1, max(len(maps), 1), squeeze=False)[0], maps, strict=False):
        for layer in chart.layers:
            assert isinstance(layer, Marks)
            (legend[layer.name],) = axes.plot(
                *on_plane_m(layer.points, chart.centre) / M_PER_NM,
                _ON_PAPER[layer.symbol],
                color=layer.colour,
                markersize=0.7 * layer.size,
                markeredgewidth=float(layer.symbol.endswith("open")),
                fillstyle="none" if layer.symbol.endswith("open") else "full",
            )
        reach_nm = np.array([-1, 1]) * chart.reach_m / M_PER_NM
        axes.set(title=chart.title, xlabel="East (NM)", ylabel="North (NM)", xlim=reach_nm, ylim=reach_nm, aspect=1)
    figure.legend(legend.values(), legend.keys(), loc="outside lower center", ncols=4)
    if simulated:
        mark_simulated(figure)
    return figure
