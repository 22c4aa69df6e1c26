"""The register: each loss that the search finds, measured and judged on the tracks around it."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from airside.airports.places import elevations_ft, nearest_airports
from airside.arrays import ranges
from airside.conflict.losses.aerodrome import movements_by_flight
from airside.conflict.losses.airborne import airborne_of
from airside.conflict.losses.context import judge
from airside.conflict.losses.encounter import AROUND_S, Encounter, as_arrays
from airside.conflict.losses.search import PAIR, search
from airside.conflict.losses.severity import measure
from airside.conflict.minima import Minima
from airside.conflict.settings import LossSettings
from airside.flights.frames import as_times, unix_seconds
from airside.flights.point_arrays import Points
from airside.flights.timeline import Timeline
from airside.storage.memo import Memo, gathered
from airside.storage.regroup import regroup
from airside.storage.tables import Chunk, ChunkedTable

_DAY_S = 86_400
_JUDGED = {"closure_kt": float, "vertical_closure_fpm": float, "geometry": "string", "severity": "string"}
_JUDGED |= {"tcas_reached": bool, "context": "string", "counted": bool, "squawk_a": "string", "squawk_b": "string"}
_DECIMALS = {"duration_s": 1, "kept_share": 3, "latitude": 5, "longitude": 5, "altitude": 0, "closure_kt": 0}
_DECIMALS |= dict.fromkeys(["horizontal_m", "vertical_ft", "least_horizontal_m", "least_vertical_ft"], 0)
_DECIMALS |= {"vertical_closure_fpm": -1}
_COLUMNS = [
    *(*PAIR, "callsign_a", "callsign_b", "start", "stop", "duration_s", "minimum_nm", "minimum_ft"),
    *("worst_at", "horizontal_m", "vertical_ft", "kept_share", "closure_kt", "vertical_closure_fpm"),
    *("least_horizontal_m", "least_vertical_ft", "geometry", "near_collision", "tcas_reached", "severity"),
    *("context", "counted", "latitude", "longitude", "altitude", "place"),
    *("squawk_a", "squawk_b", "icao24_a", "icao24_b", "given_id_a", "given_id_b", "source", "dataset", "simulated"),
]


@dataclass(frozen=True, eq=False)
class _Day:
    """The losses that began on one day, with all that judging them needs."""

    losses: pd.DataFrame
    airborne: list[Chunk]
    movements: pd.DataFrame


@dataclass(frozen=True, eq=False)
class Register:
    minima: Minima
    runways: pd.DataFrame  # of `runway_ends`
    settings: LossSettings
    points_each: int = 1_000_000  # in memory at a time
    memo: Memo = Memo()  # noqa: RUF009 (frozen)

    def of(self, points: ChunkedTable, flights: pd.DataFrame, movements: pd.DataFrame) -> pd.DataFrame:
        """A row for each loss, from the partitions of cleaned points, the list of flights and their movements."""
        airborne = Timeline.of(airborne_of(points, self.runways, self.memo), self.memo, "conflict.airborne_minutes")
        max_gap_s = flights["max_gap_s"].max()
        losses = with_labels(search(airborne, self.minima, max_gap_s, self.points_each, self.memo), flights)
        days = [
            _Day(
                its.reset_index(drop=True),
                airborne.chunks_between(its["start_s"].min() - max_gap_s, its["stop_s"].max() + max_gap_s),
                movements[movements["flight_id"].isin(its[PAIR].to_numpy(object).ravel())],
            )
            for _, its in losses.groupby(losses["start_s"] // _DAY_S)
        ]
        with self.memo.step("conflict.judged", self.minima, self.settings) as step:
            judged = step.each(self._judged_day, days)
        return gathered(judged, "losses") if judged else self.judged(losses, [], movements)

    def _judged_day(self, day: _Day) -> dict[str, pd.DataFrame]:
        return {"losses": self.judged(day.losses, map(Chunk.load, day.airborne), day.movements)}

    def judged(self, losses: pd.DataFrame, airborne: Iterable[pd.DataFrame], movements: pd.DataFrame) -> pd.DataFrame:
        """The register's rows for these losses, which are numbered from 0 and have their labels."""
        parts = regroup(self._around(airborne, losses), lambda rows: rows["side"].to_numpy() // 2, self.points_each)
        judged = [row for part in parts for row in self._judged(part, losses, movements)]
        losses = losses.join(pd.DataFrame(judged, columns=list(_JUDGED)).astype(_JUDGED)).assign(
            **{name: as_times(losses[f"{name}_s"].to_numpy(float)) for name in ("start", "stop")},
            worst_at=as_times(losses["worst_s"].to_numpy(float)),
            duration_s=losses["stop_s"] - losses["start_s"],
            place=self.minima.places(*losses[["latitude", "longitude", "altitude"]].to_numpy(float).T.copy()),
        )
        return losses[_COLUMNS].round(_DECIMALS).astype({"place": "string"})

    def _around(self, chunks: Iterable[pd.DataFrame], losses: pd.DataFrame) -> Iterator[pd.DataFrame]:
        """The points around each loss. Their `side` is twice the loss's number, and one more for aircraft b."""
        wanted = losses[PAIR].to_numpy(object).ravel()
        start_s, stop_s = (losses[name].to_numpy(float).repeat(2) for name in ("start_s", "stop_s"))
        for chunk in chunks:
            if (is_wanted := chunk["flight_id"].isin(wanted)).any():
                airborne = chunk[is_wanted]
                its = Points.of(airborne)
                flight = pd.Index(airborne["flight_id"].take(its.bounds[:-1]).astype(object)).get_indexer(wanted)
                sides = np.flatnonzero(flight >= 0)
                first = its.latest(flight[sides], start_s[sides] - AROUND_S)
                end = np.minimum(its.latest(flight[sides], stop_s[sides] + AROUND_S) + 2, its.bounds[flight[sides] + 1])
                # In batches, since one point of a busy circuit is near many losses.
                batch = np.cumsum(end - first) // self.points_each
                for chosen in np.split(np.arange(len(sides)), np.flatnonzero(np.diff(batch)) + 1):
                    each, at = ranges(first[chosen], (end - first)[chosen])
                    yield airborne.drop(columns=["flight_id", "dataset"]).take(at).assign(side=sides[chosen][each])

    def _judged(self, part: pd.DataFrame, losses: pd.DataFrame, movements: pd.DataFrame) -> Iterator[dict[str, object]]:
        arrays = as_arrays(part.sort_values("side", kind="stable"))
        losses = losses.iloc[arrays["side"][0] // 2 : arrays["side"][-1] // 2 + 1]
        movements = movements[movements["flight_id"].isin(losses[PAIR].to_numpy(object).ravel())]
        of_flight = movements_by_flight(movements, unix_seconds(movements["timestamp"]))
        nearest = nearest_airports(losses["latitude"].to_numpy(), losses["longitude"].to_numpy())[1][:, 0]
        for number, loss, ground_ft in zip(losses.index, losses.itertuples(), elevations_ft(nearest), strict=True):
            first, middle, end = np.searchsorted(arrays["side"], 2 * number + np.arange(3))
            a, b = ({name: each[rows] for name, each in arrays.items()} for rows in np.s_[first:middle, middle:end])
            encounter = Encounter.of(loss, a, b, self.minima.tolerance_ft)
            its = (of_flight.get(getattr(loss, name), []) for name in PAIR)
            yield {
                **measure(encounter, ground_ft),
                **judge(encounter, next(its), next(its), self.settings.visual_squawks),
                "squawk_a": encounter.a.squawk[encounter.worst] or None,
                "squawk_b": encounter.b.squawk[encounter.worst] or None,
            }


def with_labels(losses: pd.DataFrame, flights: pd.DataFrame) -> pd.DataFrame:
    by_id = flights.set_index("flight_id")
    a, b = (by_id.loc[losses[name]].set_axis(losses.index) for name in PAIR)
    labels = {
        f"{name}_{side}": each[name].astype("string")
        for name in ("callsign", "icao24", "given_id")
        for side, each in (("a", a), ("b", b))
    }
    # Two aircraft may share an address by mistake, but then their callsigns differ.
    is_one = (a["icao24"] == b["icao24"]).fillna(False) & (a["callsign"] == b["callsign"]).fillna(True)
    return losses.assign(
        **labels,
        **{name: a[name].astype("string") for name in ("source", "dataset")},
        simulated=a["simulated"].astype(bool),
        is_one_aircraft=is_one.astype(bool),
    )
