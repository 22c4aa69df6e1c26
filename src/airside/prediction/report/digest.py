"""What the report needs of all the predictions and landings. Each partition is summed up only once."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, Self

import pandas as pd

from airside.flights.selection import ListedChunk, listed_chunks
from airside.learning.splits import TEST
from airside.prediction.landings.scoring import with_errors
from airside.prediction.report.lookup import Lookup
from airside.prediction.scoring import counted_values, error_sums, medians, scores_of_sums
from airside.storage.memo import Memo, gathered
from airside.storage.tables import Chunk, ChunkedTable

_SUMMED = ("predictions", "errors", "details")
_PREDICTED = ["flight_id", "issued_at", "horizon_s", "latitude", "longitude", "altitude", "altitude_high", "radius_m"]
_PREDICTED += ["familiar", "split"]
_MISSED = ["flight_id", "dataset", "issued_at", "horizon_s", "radius_m", "airside_m", "airside_ft", "nearest_path_m"]
# How an arrival's estimates, or its rows of several chunks, become one row.
_ARRIVAL = dict.fromkeys(["first_issued_at", "first_landing_at", "distance_nm", "simulated"], "first")
_ARRIVAL |= dict.fromkeys(["callsign", "airport", "runway", "landing_at", "landed_at"], "last")
_ARRIVAL |= dict.fromkeys(["ahead", "worst_s"], "max")
_TOTALS_BY = ["simulated", "airport", "band"]


@dataclass(frozen=True)
class Digest:
    """Its tables grow with the number of flights, and not of their predictions."""

    lookup: Lookup  # of `points`, `predictions`, `paths` and `details`
    predicted: pd.DataFrame  # by flight: its counts of `predictions` and of `familiar` ones, its times and its middle
    first: pd.DataFrame  # each flight's first prediction at each horizon
    bounds: pd.DataFrame  # the medians of `radius_m` and `half_height_ft`, by data set and horizon
    worst: pd.DataFrame  # each held-out flight's greatest error at each horizon
    typical: pd.DataFrame  # likewise, its median one at the longest
    scores: pd.DataFrame
    arrivals: pd.DataFrame  # a row for each
    landing_totals: pd.DataFrame  # sums over the held-out estimates, by `simulated`, `airport` and `band` of distance

    def __deepcopy__(self, _: object) -> Self:
        return self  # Kedro copies what passes between nodes, and this is never changed


def digest_of(tables: Mapping[str, ChunkedTable], flights: pd.DataFrame, memo: Memo) -> Digest:
    """`tables` are the `points`, the `predictions`, their `paths` and `errors`, and the `details` of landings."""
    lookup = Lookup.of({name: table for name, table in tables.items() if name != "errors"}, flights)
    # A table with no rows still gives the summaries their columns.
    chunks = {name: list(tables[name].chunks()) or [Chunk(tables[name].to_pandas())] for name in _SUMMED}
    by_dataset = flights[["flight_id", "dataset"]]
    work: list[tuple[Callable[[Any], dict[str, pd.DataFrame]], list[Any]]] = [
        (_of_predictions, listed_chunks(chunks["predictions"], by_dataset)),
        (_of_errors, chunks["errors"]),
        (_of_landings, chunks["details"]),
    ]
    found: dict[str, pd.DataFrame] = {}
    for name, (summary, items) in zip(_SUMMED, work, strict=True):
        with memo.step(f"trajectory.digest_of_{name}") as step:
            kept = step.each(summary, items, are_small=True)
        found |= {part: gathered(kept, part) for part in kept[0].paths}
    return Digest(
        lookup=lookup,
        predicted=found["predicted"].merge(flights[["flight_id", "dataset", "simulated"]]),
        first=found["first"],
        bounds=medians(found["bounds"], by=["dataset", "horizon_s"]),
        worst=found["worst"].sort_values("airside_m", ascending=False, kind="stable"),
        typical=found["typical"],
        scores=scores_of_sums(found["sums"], found["counts"], flights),
        arrivals=found["arrivals"].groupby("flight_id", as_index=False).agg(_ARRIVAL),
        landing_totals=found["totals"].groupby(_TOTALS_BY, as_index=False).sum(),
    )


def _of_predictions(part: ListedChunk) -> dict[str, pd.DataFrame]:
    rows = part.chunk.load(_PREDICTED).join(part.flights.set_index("flight_id"), on="flight_id")
    by_flight = rows.groupby("flight_id", sort=False)
    predicted = by_flight.agg(
        predictions=("familiar", "size"),
        familiar=("familiar", "sum"),
        first_at=("issued_at", "min"),
        last_at=("issued_at", "max"),
        split=("split", "first"),
    )
    middles = rows[by_flight.cumcount() == by_flight["familiar"].transform("size") // 2].set_index("flight_id")
    rows = rows.assign(half_height_ft=rows["altitude_high"] - rows["altitude"])
    return {
        "predicted": predicted.join(middles[["latitude", "longitude"]]).reset_index(),
        "first": rows.drop_duplicates(["flight_id", "horizon_s"])[["flight_id", "issued_at", "horizon_s", "radius_m"]],
        "bounds": counted_values(rows, ["radius_m", "half_height_ft"], by=["dataset", "horizon_s"]),
    }


def _of_errors(chunk: Chunk) -> dict[str, pd.DataFrame]:
    errors = chunk.load()
    ranked = errors[_MISSED].sort_values("airside_m", ascending=False, kind="stable")
    by_flight = ranked[ranked["horizon_s"] == ranked["horizon_s"].max()].groupby("flight_id")
    is_median = by_flight.cumcount() == by_flight["airside_m"].transform("size") // 2
    worst, typical = ranked.drop_duplicates(["flight_id", "horizon_s"]), ranked.loc[is_median.index[is_median]]
    return {"worst": worst, "typical": typical, **error_sums(errors)}


def _of_landings(chunk: Chunk) -> dict[str, pd.DataFrame]:
    estimates = chunk.load()
    scored = with_errors(estimates[estimates["split"] == TEST])
    scored = scored.assign(airport=scored["true_airport"], miss_s=scored["error_s"].abs(), estimates=1)
    scored = scored.assign(runways=scored["runway_right"].notna())
    sums = ["estimates", "miss_s", "width_s", "covers", "airport_right", "runway_right", "runways"]
    firsts = {"first_issued_at": estimates["issued_at"], "first_landing_at": estimates["landing_at"]}
    by_arrival = estimates.assign(worst_s=scored["miss_s"], **firsts).groupby("flight_id", as_index=False)
    return {"arrivals": by_arrival.agg(_ARRIVAL), "totals": scored.groupby(_TOTALS_BY, as_index=False)[sums].sum()}
