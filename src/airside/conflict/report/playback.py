"""An encounter that plays back: a loss of separation, or a run of alerts."""

from collections.abc import Hashable, Iterator
from dataclasses import dataclass
from math import isnan
from typing import Any

import numpy as np
import pandas as pd

from airside.airports.ground import with_ground
from airside.arrays import Floats, ranges
from airside.conflict.losses.search import PAIR
from airside.conflict.minima import Minima
from airside.conflict.report.surroundings import MARGIN_S, PLACE, Seen, surroundings
from airside.flights.frames import as_times, unix_seconds
from airside.flights.geodesy import offsets
from airside.flights.tracks import Tracks
from airside.flights.units import M_PER_NM
from airside.reporting.style import BLUE, GREEN, INK, MUTED, ORANGE, PURPLE, RED
from airside.reporting.viewer import Case, Chart, Line, Map, Marks, Slider, Span, Track
from airside.reporting.viewer.maps import Layer
from airside.storage.tables import ChunkedTable

_BEFORE_S, _AFTER_S, _LONGEST_S = 120.0, 60.0, 900.0
_STEP_S, _MOST_STEPS = 2.0, 150
_MOST_OTHERS = 8
Row = dict[Hashable, Any]
_COLOURS = (BLUE, ORANGE)


@dataclass(frozen=True, eq=False)
class Playback:
    """Draws rows that have the `PAIR` and the place of an encounter, with these columns.

    `names` and `facts` are shown, and `at` is the moment that it opens at. It runs from `first` to `last`, and
    separation is lost from `lost_from` to `lost_until`, which may be empty.
    """

    points: ChunkedTable
    alerts: ChunkedTable
    minima: Minima
    runways: pd.DataFrame

    def __call__(self, rows: pd.DataFrame) -> Iterator[tuple[Hashable, Case]]:
        at_s = unix_seconds(rows["at"])
        rows = rows.assign(
            at_s=at_s,
            from_s=np.maximum(unix_seconds(rows["first"]), at_s - _LONGEST_S) - _BEFORE_S,
            until_s=np.minimum(unix_seconds(rows["last"]), at_s + _LONGEST_S) + _AFTER_S,
        )
        alerts = self._alerts_of(rows)
        of_pair, alerted_s = alerts.groupby(PAIR).indices, unix_seconds(alerts["timestamp"])
        records, chances = rows.to_dict("records"), alerts["probability"].to_numpy()
        for case, traffic in surroundings(self.points, rows).items():
            row = records[case]
            its = of_pair.get(tuple(row[name] for name in PAIR), np.zeros(0, int))
            its = its[(alerted_s[its] >= row["from_s"]) & (alerted_s[its] <= row["until_s"])]
            yield rows.index[case], self._case(row, traffic, alerted_s[its], chances[its])

    def sources(self, rows: pd.DataFrame, at: pd.Series) -> dict[Hashable, Any]:
        """By row, all that its picture shows but the minima and the runways. It opens `at` these times."""
        alerts, chunks = self._alerts_of(rows), list(self.points.chunks())
        of_pair = alerts.groupby(PAIR).indices
        alerted = np.c_[unix_seconds(alerts["timestamp"]), alerts["probability"]]
        first_s, last_s = np.array([[time.timestamp() for time in chunk.extent("timestamp")] for chunk in chunks]).T
        reach_s, at_s = _LONGEST_S + _BEFORE_S + MARGIN_S, unix_seconds(at)[:, None]
        is_seen = (first_s <= at_s + reach_s) & (last_s >= at_s - reach_s)
        contents = {number: chunks[number].fingerprint for number in np.flatnonzero(is_seen.any(axis=0))}
        pairs = rows[PAIR].itertuples(index=False, name=None)
        return {
            index: (str(cells), alerted[of_pair.get(pair, [])], [contents[number] for number in np.flatnonzero(seen)])
            for index, cells, pair, seen in zip(
                rows.index, rows.astype(object).to_numpy().tolist(), pairs, is_seen, strict=True
            )
        }

    def _alerts_of(self, rows: pd.DataFrame) -> pd.DataFrame:
        alerts = self.alerts.having(PAIR[0], rows[PAIR[0]], [*PAIR, "timestamp", "probability"])
        return alerts.to_pandas().sort_values("timestamp", kind="stable")

    def _case(self, row: Row, traffic: dict[str, Seen], alerted_s: Floats, chances: Floats) -> Case:
        step_s = _STEP_S * np.ceil((row["until_s"] - row["from_s"]) / _STEP_S / _MOST_STEPS)
        first, last = ((row[name] - row["at_s"]) // step_s for name in ("from_s", "until_s"))
        seconds = row["at_s"] + step_s * np.arange(first + 1, last + 1)
        times, alert_times = as_times(seconds), as_times(alerted_s)
        a, b = (_flown_at(traffic.get(row[name]), seconds) for name in PAIR)
        apart_nm, above_ft = np.hypot(*offsets(a[0], a[1], b[0], b[1])) / M_PER_NM, np.abs(a[2] - b[2])
        is_seen, minima = np.isfinite(apart_nm), np.full((2, len(seconds)), np.nan)
        minima[:, is_seen] = self.minima.between(a[:, is_seen], b[:, is_seen])
        minimum_nm, minimum_ft = minima
        pair = [_track(times, each) for each in (a, b)]

        spans: list[Layer] = []
        if pd.notna(row["lost_from"]):
            is_instant = pd.isna(row["lost_until"])
            spans.append(Span("separation lost", row["lost_from"], None if is_instant else row["lost_until"], RED))
        if len(alerted_s):
            spans.append(Span("first alert", alert_times[0], colour=PURPLE))
        heights = [Line(*each) for each in zip(row["names"], (times, times), (a[2], b[2]), _COLOURS, strict=True)]
        alerted_nm = np.interp(alerted_s, seconds, apart_nm)
        across = [
            Line("apart", times, apart_nm.round(2), INK),
            Line("minimum", times, minimum_nm, GREEN, "dash", is_stepped=True),
        ]
        if len(alerted_s):
            across.append(Line("alert", alert_times, alerted_nm.round(2), PURPLE, width=0, marker_size=7))
        up = [
            Line("apart", times, above_ft.round(), INK),
            Line("minimum", times, minimum_ft, GREEN, "dash", is_stepped=True),
        ]
        place = np.array([[row[name]] for name in PLACE], float)
        ring_nm = np.nan_to_num(minimum_nm[int(-first - 1)], nan=self.minima.at(*place)[0][0])
        return Case(
            " and ".join(row["names"]),
            [
                self._map(row, pair, traffic, ring_nm),
                Chart("Altitude (ft)", [*spans, *heights]),
                Chart("Horizontally apart (NM)", [*spans, *across], y_range=(0, 3 * ring_nm)),
                Chart("Vertically apart (ft)", [*spans, *up], y_range=(0, 3 * np.nanmax([*minimum_ft, 1000]))),
            ],
            row["facts"],
            [*row["notes"], f"The ring is the horizontal minimum, {ring_nm:g} NM. Altitudes are pressure altitudes."],
            Slider(times, row["at"], _slider_notes(seconds, apart_nm, above_ft, alerted_s, chances)),
            bool(row["simulated"]),
        )

    def _map(self, row: Row, pair: list[pd.DataFrame], traffic: dict[str, Seen], ring_nm: float) -> Map:
        others = sorted(set(traffic) - {row[name] for name in PAIR})
        nearest = sorted(others, key=lambda flight_id: traffic[flight_id].nearest_m)[:_MOST_OTHERS]
        layers: list[Layer] = [
            Track("other traffic", _broken_at_gaps(its), MUTED, width=1, opacity=0.5, moves=True, label=its.label)
            for its in map(traffic.__getitem__, sorted(nearest))
        ]
        for name, its, colour, ring_m in zip(row["names"], pair, _COLOURS, (ring_nm * M_PER_NM, 0.0), strict=True):
            layers.append(Track(name, its, colour, moves=True, ring_m=ring_m))
        place = pd.DataFrame({name: [float(row[name])] for name in PLACE[:2]})
        layers.append(Marks("closest", place, RED, "x"))
        centre = (float(row["latitude"]), float(row["longitude"]))
        return with_ground(Map(layers, centre, 2.5 * max(ring_nm, 2) * M_PER_NM), self.runways)


def _flown_at(seen: Seen | None, seconds: Floats) -> Floats:
    """As (`PLACE`, time), and NaN in a gap of the track."""
    if seen is None:
        return np.full((len(PLACE), len(seconds)), np.nan)
    bounds = np.append(np.flatnonzero(np.diff(seen.segment, prepend=-1)), len(seen.seconds))
    tracks = Tracks.from_numbers(seen.seconds, np.vstack([seen.place, np.zeros(seen.place.shape)]), bounds)
    return tracks.at((np.searchsorted(tracks.start_s, seconds + 1e-3) - 1).clip(0), seconds)[: len(PLACE)]


def _track(times: pd.DatetimeIndex, place: Floats) -> pd.DataFrame:
    return pd.DataFrame({"timestamp": times, **dict(zip(PLACE, place, strict=True))}, copy=False)


def _broken_at_gaps(seen: Seen) -> pd.DataFrame:
    ends = np.diff(seen.segment, append=seen.segment[-1]) != 0
    each, copy = ranges(np.zeros(len(ends), int), 1 + ends)
    place = seen.place[:, each]
    place[:2, copy > 0] = np.nan
    return _track(as_times(seen.seconds[each]), place)


def _slider_notes(seconds: Floats, apart_nm: Floats, above_ft: Floats, alerted_s: Floats, chances: Floats) -> list[str]:
    alerted_s = np.append(-np.inf, alerted_s)
    latest = np.searchsorted(alerted_s, seconds, side="right") - 1
    # An alert stands until the next tick, which is at most 12 s later.
    chances = np.where(seconds - alerted_s[latest] < 12, np.append(np.nan, chances)[latest], np.nan)
    return [
        ("one of the two is not seen" if isnan(nm) else f"{nm:.2f} NM and {ft:,.0f} ft apart")
        + ("" if isnan(chance) else f"; alert, {chance:.0%} likely")
        for nm, ft, chance in zip(apart_nm.tolist(), above_ft.tolist(), chances.tolist(), strict=True)
    ]
