"""How often separation is lost for each flight hour: by day, level and place."""

from functools import partial

import numpy as np
import pandas as pd

from airside.arrays import Floats
from airside.conflict.losses.airborne import airborne_of, by_segment
from airside.conflict.minima import Minima
from airside.storage.memo import Memo, gathered
from airside.storage.tables import Chunk, ChunkedTable

# Each band of levels, with its top in feet. Those above FL195 end between two levels, so that noise moves no flight.
LEVELS = {
    "below 3,000 ft": 2_750,
    "3,000 ft to FL100": 10_500,
    "FL110 to FL190": 19_500,
    "FL200 to FL280": 28_500,
    "FL290 to FL410": 41_500,
    "above FL410": np.inf,
}
_GROUP = ["dataset", "day", "level", "place"]
_NO_HOURS = pd.DataFrame(columns=[*_GROUP, "flight_hours"]).astype({"flight_hours": float})


def loss_rates(
    losses: pd.DataFrame, points: ChunkedTable, minima: Minima, runways: pd.DataFrame, memo: Memo
) -> pd.DataFrame:
    """A row for each data set, UTC day, band of levels and place, also where it had no loss."""
    airborne = airborne_of(points, runways, memo)
    with memo.step("conflict.hours", minima) as step:
        kept = step.each(partial(_hours, minima=minima), airborne.chunks(), are_small=True)
    hours = gathered(kept, "hours") if kept else _NO_HOURS
    groups = _groups(losses["dataset"], losses["worst_at"], losses["altitude"].to_numpy(), losses["place"])
    counts = groups.assign(losses=1, counted=losses["counted"].to_numpy(int))
    labels = dict.fromkeys(["dataset", "day", "place"], "string")
    table = _summed(pd.concat([hours.astype(labels), counts.astype(labels)]))
    table = table.astype({"losses": int, "counted": int, "level": "string"})
    return with_rate(table.round({"flight_hours": 4}))


def with_rate(table: pd.DataFrame) -> pd.DataFrame:
    return table.assign(counted_per_hour=table["counted"] / table["flight_hours"].where(table["flight_hours"] > 0))


def _hours(chunk: Chunk, minima: Minima) -> dict[str, pd.DataFrame]:
    """Each point stands for the time until the next. Gaps in a track are not watched, so they are not counted."""
    airborne = chunk.load()
    points = by_segment(airborne)
    spans_s = np.diff(points.seconds, append=0)
    spans_s[points.bounds[1:] - 1] = 0
    places = minima.places(points.latitude, points.longitude, points.altitude)
    groups = _groups(airborne["dataset"], airborne["timestamp"], points.altitude, places)
    return {"hours": _summed(groups.assign(flight_hours=spans_s / 3600))}


def _summed(rows: pd.DataFrame) -> pd.DataFrame:
    return rows.groupby(_GROUP, as_index=False, observed=True, dropna=False).sum()


def _groups(dataset: pd.Series, times: pd.Series, altitude: Floats, place: pd.Series | pd.Categorical) -> pd.DataFrame:
    day, days = pd.factorize(times.dt.floor("D"))
    return pd.DataFrame(
        {
            "dataset": dataset.array,
            "day": pd.Categorical.from_codes(day, days.strftime("%Y-%m-%d")),
            "level": pd.Categorical.from_codes(np.searchsorted(list(LEVELS.values()), altitude), list(LEVELS)),
            "place": pd.Categorical(place),
        }
    )
