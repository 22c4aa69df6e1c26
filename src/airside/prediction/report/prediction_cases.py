"""Each flight's predictions, as cases that open to their paths against what was flown."""

from collections.abc import Hashable, Iterator
from functools import partial

import numpy as np
import pandas as pd

from airside.airports.ground import with_ground
from airside.prediction.report.digest import Digest
from airside.prediction.report.lookup import Lookup
from airside.prediction.report.path_lines import as_one_line
from airside.prediction.report.wording import shown_horizon_s
from airside.reporting.style import BLUE, INK, MUTED, ORANGE
from airside.reporting.viewer import Band, Case, Cases, Chart, Circle, Column, Line, Map, Marks, Slider, Track
from airside.reporting.viewer.maps import Layer
from airside.reporting.words import counted, short_name

NAME = "trajectory.prediction_cases"
FLOWN = ["flight_id", "segment", "timestamp", "latitude", "longitude", "altitude"]
_PLACES = ["flight_id", "issued_at", "horizon_s", "latitude", "longitude", "altitude"]
_MOST_DRAWN = 24
# A page holds so many predictions on either side of a row's own. A case that is drawn alone has all of its flight's.
_AROUND = 3
_PAST = pd.Timedelta(minutes=3)
_COLUMNS = [
    Column("name", "Flight"),
    Column("flights", "Data set"),
    Column("issued_at", "Issued (UTC)", "%Y-%m-%d %H:%M"),
    Column("horizon_s", "Ahead (s)"),
    Column("airside_m", "Missed by (km)", ",.1f", per=1000),
    Column("radius_m", "90% radius (km)", ",.1f", per=1000),
    Column("nearest_path_m", "Nearest path missed by (km)", ",.1f", per=1000),
    Column("airside_ft", "Altitude missed by (ft)"),
]


def prediction_cases(digest: Digest, flights: pd.DataFrame, runways: pd.DataFrame) -> Cases:
    """A row for each flight: its worst prediction if it is held out, and otherwise its first."""
    horizon_s = shown_horizon_s(digest.first["horizon_s"])
    first, scored = (table[table["horizon_s"] == horizon_s] for table in (digest.first, digest.worst))
    scored = scored.drop(columns="dataset")
    rows = pd.concat([scored, first] if len(scored) else [first.reindex(columns=scored.columns)])
    rows = rows.drop_duplicates("flight_id").merge(flights[["flight_id", "callsign", "dataset", "simulated"]])
    rows = rows.assign(
        name=rows["callsign"].fillna(rows["flight_id"]),
        flights=rows["dataset"].map({name: short_name(name) for name in rows["dataset"].unique()}),
        is_unscored=rows["airside_m"].isna(),
        rank=rows.groupby("dataset").cumcount(),
    ).sort_values(["is_unscored", "rank"], kind="stable", ignore_index=True)
    caption = (
        "Each flight's worst prediction, the largest misses of each data set first. "
        "Flights that the model learnt from are not scored, and open at their first prediction."
    )
    draw = partial(_draw, digest.lookup, runways)
    columns = [each for each in _COLUMNS if each.name != "flights" or rows["flights"].nunique() > 1]
    return Cases(NAME, caption, "flight", rows, columns, ["flight_id"], draw, _MOST_DRAWN)


def with_breaks(flown: pd.DataFrame) -> pd.DataFrame:
    """With an empty row in each gap between segments, so that no line crosses what was not seen."""
    flown = flown.reset_index(drop=True)
    gaps = flown[flown["segment"].diff(-1).fillna(0) != 0].assign(latitude=np.nan, longitude=np.nan, altitude=np.nan)
    return pd.concat([flown, gaps]).sort_index(kind="stable") if len(gaps) else flown


def _draw(lookup: Lookup, runways: pd.DataFrame, rows: pd.DataFrame) -> Iterator[tuple[Hashable, Case]]:
    flown = lookup.by_flight("points", rows["flight_id"], FLOWN)
    best = lookup.by_flight("predictions", rows["flight_id"], [*_PLACES, "radius_m", "altitude_low", "altitude_high"])
    forks = lookup.by_flight("paths", rows["flight_id"], [*_PLACES, "path", "probability"])
    for index, row in rows.iterrows():
        its, its_paths = best[row["flight_id"]], forks[row["flight_id"]]
        times = pd.DatetimeIndex(its["issued_at"].unique()).sort_values()
        if len(rows) > 1:
            own = times.searchsorted(row["issued_at"])
            times = times[max(own - _AROUND, 0) : own + _AROUND + 1]
        its, its_paths = (table[table["issued_at"].isin(times)] for table in (its, its_paths))
        yield index, _case(row, times, flown[row["flight_id"]], its, its_paths, runways)


def _case(
    row: pd.Series,
    times: pd.DatetimeIndex,
    flown: pd.DataFrame,
    predictions: pd.DataFrame,
    paths: pd.DataFrame,
    runways: pd.DataFrame,
) -> Case:
    reach = pd.to_timedelta(predictions["horizon_s"].max(), "s")
    flown = with_breaks(flown[flown["timestamp"].between(times[0] - _PAST, times[-1] + reach)])
    above: list[Layer] = [Track("flown", flown, INK, moves=True, label=row["name"])]
    profile: list[Layer] = [Line("flown", flown["timestamp"], flown["altitude"], INK)]
    notes = []
    for (time, best), (_, forks) in zip(predictions.groupby("issued_at"), paths.groupby("issued_at"), strict=True):
        during, due = (time, time), time + pd.to_timedelta(best["horizon_s"], "s")
        shown, ends = best[best["horizon_s"] == row["horizon_s"]], forks.drop_duplicates("path", keep="last")
        chances = [f"{chance:.0%}" for chance in ends["probability"]]
        if len(ends) > 1:
            above += [
                Track("possible paths", as_one_line(forks, len(ends)), ORANGE, width=1.5, during=during),
                Marks("possible paths", ends.assign(label=chances), ORANGE, size=5, during=during),
            ]
        above += [
            Track("best estimate", best.assign(timestamp=due), BLUE, during=during),
            Circle(f"90% bounds at {row['horizon_s']} s", shown["radius_m"].iloc[0], shown, BLUE, during=during),
        ]
        profile += [
            Band("90% bounds", due, best["altitude_low"], best["altitude_high"], during=during),
            Line("best estimate", due, best["altitude"], marker_size=5, during=during),
        ]
        notes.append(f"{counted(len(ends), 'path')}: {', '.join(chances)}")
    due_at = row["issued_at"] + pd.to_timedelta(row["horizon_s"], "s")
    if len(seen := flown.dropna(subset="latitude")) and seen["timestamp"].iloc[-1] >= due_at:
        then = seen.iloc[[(seen["timestamp"] - due_at).abs().argmin()]]
        above.append(Marks(f"flown, at {row['horizon_s']} s", then, MUTED, "x", during=(row["issued_at"],) * 2))
    places = pd.concat([table[["latitude", "longitude"]] for table in (flown, paths)])
    panels: list[Map | Chart] = [with_ground(Map.around(places, above), runways), Chart("Altitude (ft)", profile)]
    slider = Slider(times, row["issued_at"], notes, step_s=0.8)
    return Case(row["name"], panels, {"Flight id": row["flight_id"]}, slider=slider, simulated=bool(row["simulated"]))
