"""Which runway each arrival will use."""

import numpy as np
import pandas as pd

from airside.airports.approaches import TOUCHDOWN_PAST_THRESHOLD_M, ahead
from airside.airports.places import airports, elevations_ft, positions
from airside.arrays import ranges
from airside.flights.geodesy import offsets
from airside.prediction.landings.in_use import last_seen_s, shares_of_use
from airside.prediction.landings.routes import FLYING, Route

# After this long with no movement, the direction that was in use counts for half.
_STALE_S = 4 * 3600.0
_AIRLINERS_NEED_M = 1800.0
_SAME_WAY_DEG = 25.84


def choose_runways(
    arrivals: pd.DataFrame, similar: pd.DataFrame, seen: pd.DataFrame, runways: pd.DataFrame
) -> pd.DataFrame:
    """A target for each arrival, with its `runway`, `runway_probability` and `direction_probability`.

    `similar` are past flights to the same airport. One that has no runway in the table is approached straight in.
    """
    rows = np.flatnonzero(runways["airport"].isin(airports().index[arrivals["airport"].unique()]))
    ends = runways.take(rows).assign(row=rows, airport=airports().index.get_indexer(runways["airport"].take(rows)))
    pairs = arrivals[["airport", "issued_s"]].reset_index(names="state").merge(ends, on="airport")
    latitude, longitude, bearing_deg = (pairs[name].to_numpy() for name in ("latitude", "longitude", "bearing_deg"))
    touchdown = ahead(latitude, longitude, bearing_deg, np.full(len(pairs), TOUCHDOWN_PAST_THRESHOLD_M))
    airport, issued_s = pairs["airport"].to_numpy(), pairs["issued_s"].to_numpy()
    pairs = pairs.assign(
        latitude=touchdown["latitude"], longitude=touchdown["longitude"], elevation_ft=elevations_ft(airport)
    )

    of_movements, of_arrivals = shares_of_use(seen, runways, pairs.assign(runway=pairs["row"]))
    trust = 1 / (1 + last_seen_s(seen, airport, issued_s) / _STALE_S)
    votes = _votes(pairs, similar)
    direction = (trust * of_movements + (1 - trust) / 2 + 0.02) * (votes["direction"] + 0.7)
    among_parallels = 0.1 + trust * of_arrivals + 2 * votes["runway"] / (votes["direction"] + 0.3)
    among_parallels *= (pairs["length_m"] / _AIRLINERS_NEED_M).clip(upper=1) ** 4
    # Parallel runways share their direction's chance.
    parallels = [pairs["state"], _direction(pairs)]
    among_parallels /= among_parallels.groupby(parallels).transform("sum").clip(lower=0.1)
    odds = direction * among_parallels * _fit(Route.of(arrivals[FLYING].loc[pairs["state"]], pairs))
    chance = odds / odds.groupby(pairs["state"]).transform("sum")
    pairs = pairs.assign(runway_probability=chance, direction_probability=chance.groupby(parallels).transform("sum"))

    ranked = pairs.sort_values(["direction_probability", "runway_probability"], ascending=False, kind="stable")
    best = ranked.drop_duplicates("state").set_index("state").reindex(arrivals.index)
    straight_in = _straight_in(arrivals)
    return best[["runway", "runway_probability", "direction_probability", *straight_in]].fillna(straight_in)


def _direction(pairs: pd.DataFrame) -> pd.Series:
    """Parallel runways have the same one. Their numbers may differ by one, and their bearings by a degree."""
    ends = pairs.drop_duplicates("row")[["row", "airport", "bearing_deg"]]
    both = ends.merge(ends, on="airport", suffixes=("", "_other"))
    parallel = both[np.cos(np.radians(both["bearing_deg"] - both["bearing_deg_other"])) > 0.98]
    return pairs["row"].map(parallel.groupby("row")["row_other"].min())


def _votes(pairs: pd.DataFrame, similar: pd.DataFrame) -> pd.DataFrame:
    """The likeness of the similar flights that landed in each pair's direction, and on its runway."""
    first, end = (np.searchsorted(similar["state"], pairs["state"], side) for side in ("left", "right"))
    pair, past = ranges(first, end - first)
    turn_deg = np.abs(pairs["bearing_deg"].to_numpy()[pair] - similar["bearing_deg"].to_numpy()[past])
    runway = similar["runway"].cat.categories.get_indexer(pairs["runway"])
    is_same = {
        "direction": np.minimum(turn_deg, 360 - turn_deg) < _SAME_WAY_DEG,
        "runway": runway[pair] == similar["runway"].cat.codes.to_numpy()[past],
    }
    likeness = similar["likeness"].to_numpy()[past]
    return pd.DataFrame({name: np.bincount(pair, likeness * same, len(pairs)) for name, same in is_same.items()})


def _fit(route: Route) -> np.ndarray:
    """How well the height suits the way that is left, and how well the aircraft is lined up."""
    # From cruise a descent is at idle, and steeper than under vectors.
    off_profile = (route.steepness - 0.15 * (route.length_nm / 80).clip(max=1)) / 0.25
    on_profile = (1 + off_profile**2 / 4) ** -2.5
    towards_final = np.exp(-route.off_route_deg / 120 - route.length_nm / 100)
    is_on_final = (
        (route.before_nm > -2) & (route.off_course_deg < 15) & (route.height_ft < 1500 + 400 * route.before_nm)
    )
    # Close parallels lie 200 m apart. Further out, an aircraft may still be crossing the other's centre line.
    lined_up = np.exp(-0.5 * (route.aside_nm / (0.04 + 0.008 * route.before_nm.clip(0))) ** 2)
    near_line = np.exp(-route.aside_nm / 0.7)
    close_in = np.exp(-route.before_nm.clip(0) / 5)
    return on_profile * towards_final * (1 + is_on_final * close_in * (3000 * lined_up + 300 * near_line))


def _straight_in(arrivals: pd.DataFrame) -> pd.DataFrame:
    airport = arrivals["airport"].to_numpy()
    latitude, longitude = positions(airport)
    east_m, north_m = -offsets(latitude, longitude, arrivals["latitude"].to_numpy(), arrivals["longitude"].to_numpy())
    bearing_deg = np.degrees(np.arctan2(east_m, north_m))
    target = {"latitude": latitude, "longitude": longitude, "bearing_deg": bearing_deg}
    return pd.DataFrame(target | {"elevation_ft": elevations_ft(airport)}, arrivals.index)
