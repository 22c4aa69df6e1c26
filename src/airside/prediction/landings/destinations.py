"""Which airport each aircraft is bound for, if any within reach."""

import numpy as np
import pandas as pd
from scipy.spatial import KDTree
from scipy.special import expit

from airside.airports.places import airports, elevations_ft, has_airline_service, positions
from airside.arrays import Bools, Floats, Ints, wrap_deg
from airside.flights.geodesy import EARTH_RADIUS_M, distances_m, offsets, unit_vectors
from airside.flights.units import M_PER_NM
from airside.prediction.landings.in_use import last_seen_s
from airside.prediction.landings.routes import REACH_NM
from airside.prediction.landings.states import ORBITING_DEG

# An estimate is issued when a landing within reach is at least this likely.
_LIKELY = 0.75
_NEAREST, _HUB_RUNWAYS_M = 6, 8000.0
# What the geometry and a place on short final weigh, in similar past flights.
_GEOMETRY_VOTES, _FINAL_VOTES = 0.15, 3.0
# Against a landing, for a flight that has neither descended nor turned.
_PASSING_VOTES = 0.3
# An airline keeps to its airport, so its own flights count several times.
_COLLEAGUE = 5.0
# On another airport's short final, and this far from its destination, a flight has diverted.
_DIVERTED_NM = 25.0


def may_be_arriving(states: pd.DataFrame) -> Bools:
    """False where no search is needed: for a departure, and for a flight whose stated destination is out of reach."""
    destination = states["destination"].to_numpy()
    away_m = distances_m(states["latitude"].to_numpy(), states["longitude"].to_numpy(), *positions(destination))
    may_land = np.where(destination >= 0, away_m < 1.1 * REACH_NM * M_PER_NM, ~states["is_departing"])
    return may_land | (states["on_final_to"].to_numpy() >= 0)


def bound_for(states: pd.DataFrame, similar: pd.DataFrame, seen: pd.DataFrame, runways: pd.DataFrame) -> pd.DataFrame:
    """For the states that are likely to be arrivals, by position: `airport`, `airport_probability`, `distance_nm`.

    A stated destination decides. Otherwise similar past flights vote, and where they are few the geometry does.
    """
    runways_m = _runways_m(runways)
    operator = similar["operator"].cat.categories.get_indexer(states["operator"].replace("", None))[similar["state"]]
    is_colleague = similar["operator"].cat.codes == operator
    votes = similar[["state", "airport"]].assign(likeness=similar["likeness"] * np.where(is_colleague, _COLLEAGUE, 1))
    # However near to the arrivals' route, a flight that is passing by is like only those that were too.
    votes = votes[similar["is_passing"] | ~states["is_passing"].to_numpy()[similar["state"]]]
    named = [pd.DataFrame({"state": states.index, "airport": states[name]}) for name in ("destination", "on_final_to")]
    pairs = pd.concat([votes, *named, *_nearby(states, runways_m)]).groupby(["state", "airport"], as_index=False).sum()
    pairs = pairs[pairs["airport"] >= 0]
    state, airport = pairs["state"].to_numpy(), pairs["airport"].to_numpy()
    its = states.select_dtypes(["number", "bool"]).take(state)

    distance_nm, fit = _geometry(its, airport)
    is_active = last_seen_s(seen, airport, its["issued_s"].to_numpy()) < 86_400
    size = (runways_m[airport].clip(2000, 25_000) / 12_000) ** 2 * np.where(has_airline_service(airport), 1.0, 0.1)
    traffic = np.where(is_active, np.maximum(10 * size, 1.0), size)
    # What makes an airport busy is its airliners, and a much slower aircraft is none of them.
    is_fast = expit((its["groundspeed"].to_numpy() - (100 + its["altitude"].to_numpy() / 150).clip(max=170)) / 10)
    odds = fit * (is_fast * traffic + (1 - is_fast) * traffic.clip(max=1))
    by_geometry = odds / (1 + np.bincount(state, odds, len(states))[state])
    destination, on_final_to = its["destination"].to_numpy(), its["on_final_to"].to_numpy()
    its_votes = pairs["likeness"].to_numpy() + _GEOMETRY_VOTES * by_geometry + _FINAL_VOTES * (on_final_to == airport)
    all_votes = np.bincount(votes["state"], votes["likeness"], len(states))[state].astype(float)
    all_votes += _GEOMETRY_VOTES + np.where(
        on_final_to >= 0, _FINAL_VOTES, _PASSING_VOTES * its["is_passing"].to_numpy()
    )
    probability = its_votes / all_votes
    probability = np.where(its["is_departing"], 0.0, probability)
    is_near_destination = np.bincount(state, (destination == airport) & (distance_nm < _DIVERTED_NM))[state] > 0
    is_diverting = (on_final_to >= 0) & ~is_near_destination
    probability = np.where((destination >= 0) & ~is_diverting, destination == airport, probability)

    pairs = pairs.assign(airport_probability=probability, distance_nm=distance_nm)
    best = pairs.sort_values("airport_probability", ascending=False, kind="stable").drop_duplicates("state")
    is_likely = np.bincount(state, probability, len(states))[best["state"]] >= _LIKELY
    best = best[is_likely & (best["distance_nm"] <= REACH_NM)]
    return best.drop(columns="likeness").set_index("state").sort_index()


def _runways_m(runways: pd.DataFrame) -> Floats:
    """For each row of `airports()`, the lengths of its runways in both directions together."""
    return runways.groupby("airport")["length_m"].sum().reindex(airports().index.astype("string")).fillna(0).to_numpy()


def _nearby(states: pd.DataFrame, runways_m: Floats) -> list[pd.DataFrame]:
    """The nearest fields of any size, the nearest with airlines, and the nearest large ones."""
    where, pairs = unit_vectors(states["latitude"].to_numpy(), states["longitude"].to_numpy()), []
    is_served = has_airline_service(np.arange(len(runways_m)))
    for is_kind, reach_nm in [(runways_m > 0, 10), (is_served, 60), (is_served & (runways_m > _HUB_RUNWAYS_M), 120)]:
        rows = np.flatnonzero(is_kind)
        reach = reach_nm * M_PER_NM / EARTH_RADIUS_M
        chords, near = KDTree(unit_vectors(*positions(rows))).query(where, _NEAREST, distance_upper_bound=reach)
        state, rank = np.nonzero(np.isfinite(chords))
        pairs.append(pd.DataFrame({"state": state, "airport": rows[near[state, rank]]}))
    return pairs


def _geometry(states: pd.DataFrame, airport: Ints) -> tuple[Floats, Floats]:
    """The distance to each airport, and the odds of an arrival there if it is a large one."""
    east_m, north_m = offsets(states["latitude"].to_numpy(), states["longitude"].to_numpy(), *positions(airport))
    distance_nm = np.hypot(east_m, north_m) / M_PER_NM
    off_deg = np.abs(wrap_deg(np.degrees(np.arctan2(east_m, north_m)) - states["track"].to_numpy()))
    altitude, climb_fpm = states["altitude"].to_numpy(), states["climb_fpm"].to_numpy()
    height_ft = (altitude - elevations_ft(airport)).clip(0)

    # Arrivals come down about 250 ft a mile. Near the field the path is longer than the distance, except on final.
    is_on_final = (off_deg < 15) & (height_ft < 1000 + 350 * distance_nm)
    usual_ft = np.where(is_on_final & (distance_nm < 15), 300 * distance_nm, 240 * distance_nm + 2500)
    on_profile = np.exp(-0.5 * (np.log((height_ft + 1000) / (usual_ft + 1000)) / 0.3) ** 2)
    # Close in, and in a holding, an arrival may point anywhere.
    is_orbiting = states["turned_deg"].to_numpy() > ORBITING_DEG
    anywhere = np.maximum(0.3 * expit((25 - distance_nm) / 5), 0.3 * is_orbiting)
    heading = np.maximum(np.exp(-0.5 * (off_deg / 30) ** 2), anywhere)
    descended_ft = states["altitude_then"].to_numpy() - altitude
    descending = np.select(
        [climb_fpm > 300, descended_ft < -1000, (climb_fpm < -400) | (descended_ft > 1500)], [0.0, 0.02, 1.0], 0.03
    )
    # High up, most descents are for an airport further on, or only to another level.
    low = 60 * np.exp(-height_ft / 9000) * expit((29_000 - altitude) / 1000)
    return distance_nm, on_profile * heading * descending * low * np.where(is_on_final & (distance_nm < 8), 30, 1)
