"""An encounter that plays back: a loss of separation, or a run of alerts."""

from collections.abc import Hashable, Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from airside.airports.ground import with_ground
from airside.arrays import Floats, ranges
from airside.conflict.losses.encounter import on_plane_m
from airside.conflict.losses.search import PAIR
from airside.conflict.minima import Minima
from airside.flights.frames import as_times, unix_seconds
from airside.flights.geodesy import offsets
from airside.flights.tracks import Tracks
from airside.flights.units import M_PER_NM
from airside.readers.flights.layouts import NUMBERS
from airside.reporting.style import BLUE, GREEN, INK, MUTED, ORANGE, PURPLE, RED
from airside.reporting.viewer import Case, Chart, Line, Map, Marks, Slider, Span, Track
from airside.reporting.viewer.maps import Layer
from airside.reporting.words import number
from airside.storage.tables import ChunkedTable

_BEFORE_S, _AFTER_S, _LONGEST_S = 120.0, 60.0, 900.0
# Points are fetched this far beyond, to interpolate from.
_MARGIN_S = 130.0
_STEP_S, _MOST_STEPS = 2.0, 150
# The traffic around: so near to the encounter, and at most so many aircraft with a point so often.
_AROUND_M, _AROUND_FT, _MOST_OTHERS, _OTHERS_EVERY_S = 20 * M_PER_NM, 6000.0, 8, 10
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
        pairs = rows[PAIR].drop_duplicates()
        alerts = self.alerts.map(lambda chunk: chunk[[*PAIR, "timestamp", "probability"]].merge(pairs)).to_pandas()
        traffic = self.points.map(lambda chunk: _traffic(chunk, rows)).to_pandas()
        for case, its in traffic.groupby("case"):
            row = rows.iloc[case]
            is_its = (alerts[PAIR] == row[PAIR]).all(axis=1)
            is_its &= pd.Series(unix_seconds(alerts["timestamp"]), alerts.index).between(row["from_s"], row["until_s"])
            yield row.name, self._case(row, its, alerts[is_its].sort_values("timestamp"))

    def _case(self, row: pd.Series, traffic: pd.DataFrame, alerts: pd.DataFrame) -> Case:
        step_s = _STEP_S * np.ceil((row["until_s"] - row["from_s"]) / _STEP_S / _MOST_STEPS)
        first, last = ((row[name] - row["at_s"]) // step_s for name in ("from_s", "until_s"))
        seconds = row["at_s"] + step_s * np.arange(first + 1, last + 1)
        times, flown = as_times(seconds), [traffic[traffic["flight_id"] == row[name]] for name in PAIR]
        a, b = (_flown_at(each, seconds) for each in flown)
        apart_nm, above_ft = np.hypot(*offsets(a[0], a[1], b[0], b[1])) / M_PER_NM, np.abs(a[2] - b[2])
        is_seen, minima = np.isfinite(apart_nm), np.full((2, len(seconds)), np.nan)
        minima[:, is_seen] = self.minima.between(a[:, is_seen], b[:, is_seen])
        minimum_nm, minimum_ft = minima
        pair = [pd.DataFrame(dict(zip(NUMBERS[:3], each, strict=False))).assign(timestamp=times) for each in (a, b)]

        spans: list[Layer] = []
        if pd.notna(row["lost_from"]):
            is_instant = pd.isna(row["lost_until"])
            spans.append(Span("separation lost", row["lost_from"], None if is_instant else row["lost_until"], RED))
        if len(alerts):
            spans.append(Span("first alert", alerts["timestamp"].iloc[0], colour=PURPLE))
        heights = [Line(*each) for each in zip(row["names"], (times, times), (a[2], b[2]), _COLOURS, strict=True)]
        alerted_nm = np.interp(unix_seconds(alerts["timestamp"]), seconds, apart_nm)
        across = [
            Line("apart", times, apart_nm.round(2), INK),
            Line("minimum", times, minimum_nm, GREEN, "dash", is_stepped=True),
            *(
                [Line("alert", alerts["timestamp"], alerted_nm.round(2), PURPLE, width=0, marker_size=7)]
                if len(alerts)
                else []
            ),
        ]
        up = [
            Line("apart", times, above_ft.round(), INK),
            Line("minimum", times, minimum_ft, GREEN, "dash", is_stepped=True),
        ]
        place = row[["latitude", "longitude", "altitude"]].to_numpy(float)[:, None]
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
            Slider(times, row["at"], _slider_notes(seconds, apart_nm, above_ft, alerts)),
            bool(row["simulated"]),
        )

    def _map(self, row: pd.Series, pair: list[pd.DataFrame], traffic: pd.DataFrame, ring_nm: float) -> Map:
        others = traffic[~traffic["flight_id"].isin(row[PAIR])]
        nearest = others.groupby("flight_id")["away_m"].min().nsmallest(_MOST_OTHERS).index
        layers: list[Layer] = []
        for flight_id, its in others[others["flight_id"].isin(nearest)].groupby("flight_id"):
            label = next(iter(its["callsign"].dropna()), str(flight_id))
            layers.append(
                Track("other traffic", _broken_at_gaps(its), MUTED, width=1, opacity=0.5, moves=True, label=label)
            )
        for name, its, colour, ring_m in zip(row["names"], pair, _COLOURS, (ring_nm * M_PER_NM, 0.0), strict=True):
            layers.append(Track(name, its, colour, moves=True, ring_m=ring_m))
        place = pd.DataFrame([row[["latitude", "longitude"]]], dtype=float)
        layers.append(Marks("closest", place, RED, "x"))
        centre = (float(row["latitude"]), float(row["longitude"]))
        return with_ground(Map(layers, centre, 2.5 * max(ring_nm, 2) * M_PER_NM), self.runways)


def _traffic(chunk: pd.DataFrame, rows: pd.DataFrame) -> pd.DataFrame:
    """The points of each pair and, thinned, of the aircraft around it. `case` is the position of its row."""
    seconds = unix_seconds(chunk["timestamp"])
    order = np.argsort(seconds, kind="stable")
    first, end = np.searchsorted(seconds[order], [rows["from_s"] - _MARGIN_S, rows["until_s"] + _MARGIN_S])
    flight, names = pd.factorize(chunk["flight_id"])
    ours = np.column_stack([pd.Index(names, object).get_indexer(rows[name].to_numpy(object)) for name in PAIR])
    is_sampled = np.diff(seconds // _OTHERS_EVERY_S, prepend=0) != 0
    place = chunk[["latitude", "longitude", "altitude"]].to_numpy(float).T
    found = [np.zeros((3, 0))]
    for case in np.flatnonzero(end > first):
        at, row = np.sort(order[first[case] : end[case]]), rows.iloc[case]
        is_ours = np.isin(flight[at], ours[case])
        is_wanted = is_ours | (is_sampled[at] & (np.abs(place[2, at] - row["altitude"]) < _AROUND_FT))
        at, is_ours = at[is_wanted], is_ours[is_wanted]
        away_m = np.hypot(*on_plane_m((row["latitude"], row["longitude"]), place[0, at], place[1, at]))
        is_near = (away_m < _AROUND_M) & (seconds[at] >= row["from_s"]) & (seconds[at] <= row["until_s"])
        found.append(np.array([np.full(len(at), case), at, away_m])[:, is_ours | is_near])
    case, at, away_m = np.hstack(found)
    points = chunk[["flight_id", "callsign", "segment", "timestamp", *NUMBERS]].take(at.astype(int))
    return points.astype({"flight_id": "string", "callsign": "string"}).assign(case=case.astype(int), away_m=away_m)


def _flown_at(points: pd.DataFrame, seconds: Floats) -> Floats:
    """As (latitude, longitude or altitude, time), and NaN in a gap of the track."""
    if points.empty:
        return np.full((3, len(seconds)), np.nan)
    tracks = Tracks.of(points)
    return tracks.at((np.searchsorted(tracks.start_s, seconds + 1e-3) - 1).clip(0), seconds)[:3]


def _broken_at_gaps(points: pd.DataFrame) -> pd.DataFrame:
    shown, segment = points[["timestamp", "latitude", "longitude", "altitude"]], points["segment"].to_numpy()
    if not (ends := np.diff(segment, append=segment[-1]) != 0).any():
        return shown
    each, copy = ranges(np.zeros(len(points), int), 1 + ends)
    shown = shown.take(each).reset_index(drop=True)
    shown.loc[copy > 0, ["latitude", "longitude"]] = np.nan
    return shown


def _slider_notes(seconds: Floats, apart_nm: Floats, above_ft: Floats, alerts: pd.DataFrame) -> list[str]:
    alerted_s = np.r_[-np.inf, unix_seconds(alerts["timestamp"])]
    latest = np.searchsorted(alerted_s, seconds, side="right") - 1
    # An alert stands until the next tick, which is at most 12 s later.
    chances = np.where(seconds - alerted_s[latest] < 12, np.r_[np.nan, alerts["probability"]][latest], np.nan)
    return [
        ("one of the two is not seen" if np.isnan(nm) else f"{nm:.2f} NM and {number(ft, ',.0f')} ft apart")
        + ("" if np.isnan(chance) else f"; alert, {chance:.0%} likely")
        for nm, ft, chance in zip(apart_nm, above_ft, chances, strict=True)
    ]
