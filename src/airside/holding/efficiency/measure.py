"""All that is taken from the tracks, for one partition of flights."""

from collections.abc import Collection

import numpy as np
import pandas as pd

from airside.airports.landings import find_landings
from airside.airports.places import airports
from airside.flights.geodesy import distances_m
from airside.flights.point_arrays import Points
from airside.flights.units import M_PER_NM
from airside.holding.detection.search import Detector, find_holdings, labelled
from airside.holding.efficiency.airspeeds import fit_winds, steps_flown
from airside.holding.efficiency.arrivals import list_legs
from airside.holding.efficiency.transits import Inbound, routes_flown, time_arrivals

_LABELS = ("flight_id", "given_id", "icao24", "callsign", "typecode", "source", "dataset")


def measure_flights(
    flights: pd.DataFrame,
    *,
    runways: pd.DataFrame,
    named: list[str],
    detector: Detector,
    max_distance_nm: float,
    radius_nm: float,
    simulated_datasets: Collection[str] = (),
) -> dict[str, pd.DataFrame]:
    """The tables `holdings`, `arrivals`, `routes` (of arrivals), `steps` and `paths` (of holdings) and `tally`.

    A flight's arrivals are told apart by their `leg`. With airports `named`, flights to any other are left out, and
    only counted in the tally.
    """
    points, reach_m = Points.of(flights), max_distance_nm * M_PER_NM
    holdings = labelled(find_holdings(points, detector), flights, _LABELS)
    movements = find_landings(points, runways)
    legs = list_legs(flights, points, movements, named, holdings["first"].to_numpy(), reach_m)
    holdings = _placed(holdings.assign(leg=np.searchsorted(legs["last"], holdings["first"])), legs, points, reach_m)
    found = len(holdings)
    if named:
        holdings = holdings[holdings["airport"].isin(named)].reset_index(drop=True)
    wind_kt, equivalent_kt = fit_winds(points, holdings)
    holdings = holdings.assign(
        holding_s=(holdings["stop"] - holdings["start"]).dt.total_seconds(),
        wind_kt=np.hypot(*wind_kt).round(),
        simulated=holdings["dataset"].isin(simulated_datasets),
    )

    arrivals = legs[legs["airport"].isin(named) if named else legs["airport"].notna()]
    touchdowns = movements.reindex(arrivals["landing"]).set_axis(arrivals.index)
    arrivals = arrivals.join(touchdowns[["runway", "latitude", "longitude", "track", "height_ft"]])
    inbound = Inbound.of(points, arrivals)
    of_arrivals = holdings[holdings["airport"].notna() & holdings["leg"].isin(arrivals.index)]
    arrivals = time_arrivals(
        inbound, arrivals.assign(landed_s=touchdowns["seconds"]), of_arrivals, radius_nm * M_PER_NM, reach_m
    )
    arrivals = labelled(arrivals.assign(last=arrivals["end"]), flights, _LABELS)
    routes = routes_flown(inbound, arrivals, of_arrivals)
    tally = {
        "flights": len(points.bounds) - 1,
        "holdings_elsewhere": found - len(holdings),
        "arrivals_elsewhere": int(legs["airport"].notna().sum()) - len(arrivals),
    }
    number = legs.groupby(points.flight_of(legs["first"].to_numpy())).cumcount()
    arrivals["leg"] = number[arrivals.index]
    return {
        "holdings": holdings.drop(columns=["first", "last", "flight"]).assign(leg=holdings["leg"].map(number)),
        "arrivals": arrivals.drop(columns=["first", "last", "end", "row", "landing", "landed_s"]).assign(
            simulated=arrivals["dataset"].isin(simulated_datasets)
        ),
        "routes": routes.join(arrivals[["flight_id", "leg"]].reset_index(drop=True), on="arrival").drop(
            columns="arrival"
        ),
        "steps": steps_flown(points, holdings, equivalent_kt),
        "paths": _paths(points, holdings),
        "tally": pd.DataFrame([tally]),
    }


def _placed(holdings: pd.DataFrame, legs: pd.DataFrame, points: Points, reach_m: float) -> pd.DataFrame:
    """Adds each holding's middle, where its first turn begins, and the airport of its leg if that is within reach."""
    spans = [slice(first, last + 1) for first, last in zip(holdings["first"], holdings["last"], strict=True)]
    latitude, altitude = (
        np.array([np.median(each[span]) for span in spans]) for each in (points.latitude, points.altitude)
    )
    longitude = np.degrees(np.angle([np.exp(1j * np.radians(points.longitude[span])).sum() for span in spans]))
    airport = legs["airport"].take(holdings["leg"]).reset_index(drop=True)
    home = airports().reindex(airport)
    away_m = distances_m(latitude, longitude, home["latitude"].to_numpy(), home["longitude"].to_numpy())
    return holdings.assign(
        airport=airport.where(away_m <= reach_m),
        latitude=latitude,
        longitude=longitude,
        altitude=altitude,
        distance_nm=np.where(away_m <= reach_m, away_m / M_PER_NM, np.nan).round(1),
        start_latitude=points.latitude[holdings["first"]],
        start_longitude=points.longitude[holdings["first"]],
    )


def _paths(points: Points, holdings: pd.DataFrame) -> pd.DataFrame:
    """The points of each holding, about ten seconds apart."""
    spans = [np.arange(first, last + 1) for first, last in zip(holdings["first"], holdings["last"], strict=True)]
    spans = [np.union1d(span[np.unique(points.seconds[span] // 10, return_index=True)[1]], span[-1]) for span in spans]
    at = np.concatenate([np.zeros(0, int), *spans])
    columns = ["flight_id", "start", "airport", "kind", "simulated"]
    paths = holdings.loc[holdings.index.repeat(list(map(len, spans))), columns]
    return paths.assign(latitude=points.latitude[at], longitude=points.longitude[at])
