"""What the tracks of all partitions show together."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cache
from typing import Self

import pandas as pd

from airside.airports.inference import with_all_runways
from airside.airports.landings import LANDING
from airside.airports.runways import runway_ends
from airside.errors import AirsideError
from airside.flights.cleaning.steps import clean_flights
from airside.holding.efficiency.fuel import LEG
from airside.holding.efficiency.measure import measure_flights
from airside.holding.efficiency.stacks import name_stacks

Measured = Mapping[str, Iterable[pd.DataFrame]]
_MOST_POINTS_DRAWN, _MOST_ROUTES_DRAWN = 200_000, 200


@dataclass(frozen=True)
class Survey:
    """All that a report needs from the tracks."""

    holdings: pd.DataFrame
    arrivals: pd.DataFrame
    references: pd.DataFrame
    paths: pd.DataFrame  # of some holdings
    routes: pd.DataFrame  # of some arrivals
    tally: dict[str, int]

    @classmethod
    def of(cls, measured: Measured, holdings: pd.DataFrame, arrivals: pd.DataFrame, references: pd.DataFrame) -> Self:
        one_in = sum(map(len, chunks(measured, "paths"))) // _MOST_POINTS_DRAWN + 1
        paths = pd.concat([chunk.head(len(chunk) // one_in).copy() for chunk in chunks(measured, "paths")])
        shuffled = arrivals[[*LEG, "airport", "simulated"]].sample(frac=1, random_state=0)
        drawn = shuffled.groupby(["airport", "simulated"]).head(_MOST_ROUTES_DRAWN)
        routes = pd.concat(chunk.merge(drawn, on=LEG) for chunk in chunks(measured, "routes"))
        return cls(holdings, arrivals, references, paths, routes, _tally(measured))


def survey_flights(measured: Measured, runways: pd.DataFrame, named: list[str]) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The holdings with their stacks, and the arrivals with their runways, in an order that no partition affects."""
    holdings = _whole(measured, "holdings").sort_values(["start", "flight_id"], ignore_index=True)
    return holdings.assign(stack=name_stacks(holdings)), _arrivals(measured, holdings, runways, named)


def _arrivals(measured: Measured, holdings: pd.DataFrame, runways: pd.DataFrame, named: list[str]) -> pd.DataFrame:
    arrivals = _whole(measured, "arrivals").sort_values(["arrived", "flight_id"], ignore_index=True)
    if named and arrivals.empty and (flights := _tally(measured)["flights"]):
        raise AirsideError(
            f"airport: none of the {flights:,} flights arrives at {', '.join(named)}. "
            "Check the code, or leave it out to have each flight's airport inferred."
        )
    landings = arrivals.assign(movement=LANDING, timestamp=arrivals["arrived"])[arrivals["landed"]]
    used = with_all_runways(landings, runways)
    held = holdings[holdings["airport"].notna()].groupby(LEG)
    legs = pd.MultiIndex.from_frame(arrivals[LEG])
    return arrivals.assign(
        runway=used["runway"],
        runway_basis=used["runway_basis"],
        # An airline's callsign is its ICAO code and a flight number. A private flight's is its registration.
        airline=arrivals["callsign"].str.upper().str.extract(r"^([A-Z]{3})\d", expand=False),
        holdings=held.size().reindex(legs, fill_value=0).to_numpy(),
        holding_s=held["holding_s"].sum().reindex(legs, fill_value=0.0).to_numpy(),
        terminal_s=(arrivals["arrived"] - arrivals["entered"]).dt.total_seconds().where(arrivals["landed"]),
    )


def _tally(measured: Measured) -> dict[str, int]:
    return _whole(measured, "tally").sum().astype(int).to_dict()


def chunks(measured: Measured, name: str) -> Iterable[pd.DataFrame]:
    """Those of a table that have rows, or else one that has only the columns."""
    has_rows = False
    for chunk in filter(len, measured.get(name, ())):
        has_rows = True
        yield chunk
    if not has_rows:
        yield _no_rows()[name]


def _whole(measured: Measured, name: str) -> pd.DataFrame:
    return pd.concat(chunks(measured, name), ignore_index=True)


@cache
def _no_rows() -> dict[str, pd.DataFrame]:
    times = pd.date_range("2000", periods=4, freq="10s")
    cruise = pd.DataFrame(
        {"timestamp": times, "latitude": 0.0, "longitude": [0, 0.02, 0.04, 0.06], "altitude": 30_000.0}
    )
    flights = clean_flights(cruise.assign(source="", dataset=""))
    tables = measure_flights(
        flights, runways=runway_ends(), named=[], detector="combined", max_distance_nm=1.0, radius_nm=1.0
    )
    return {name: table[:0] for name, table in tables.items()}
