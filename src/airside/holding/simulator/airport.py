"""Days of arrivals at one airport, as the raw files that a user would bring, and the truth beside them."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from airside.airports.places import airports
from airside.flights.frames import as_times
from airside.flights.simulator import as_received, fly
from airside.holding.simulator.arrival import simulate_arrival
from airside.holding.simulator.weather import simulate_weather

# Only its position is borrowed.
AIRPORT = "EKBI"
TRUE_HOLDINGS, TRUE_CAUSES = "true_holdings.csv", "true_causes.csv"
_PERIOD = pd.Timedelta(minutes=30)
_TYPES = {"A320": 0.34, "B738": 0.26, "A321": 0.1, "E190": 0.1, "B789": 0.08, "A333": 0.06, "AT76": 0.06}
_DECOYS = {"": 0.73, "long downwind": 0.15, "procedure turn": 0.08, "go-around": 0.04}
_ARRIVALS_A_PERIOD = 3.0
_TO_THE_STACK_S = 450


@dataclass(frozen=True)
class SimulatedAirport:
    points: pd.DataFrame
    metars: list[str]
    regulations: pd.DataFrame
    holdings: pd.DataFrame  # icao24, start, stop, kind
    causes: pd.DataFrame  # start, cause: why any aircraft held in each half hour


def simulate_airport(days: int = 16, step_s: int = 10, seed: int = 0) -> SimulatedAirport:
    """Arrivals from 06:00 to 22:00. Regulations are likelier in bad weather, so the labelled periods are untypical."""
    rng = np.random.default_rng(seed)
    starts = pd.date_range("2024-02-05", periods=48 * days, freq=_PERIOD, tz="UTC")
    weather = simulate_weather(AIRPORT, starts, rng)
    is_weather = rng.random(len(starts)) < weather["chance"].to_numpy()
    is_open = (starts.hour >= 6) & (starts.hour < 22)
    is_regulated = is_open & (rng.random(len(starts)) < 0.35 + 0.35 * weather["chance"].to_numpy())
    tracks: list[pd.DataFrame] = []
    holdings = []
    for start, wind, by_weather in zip(
        starts[is_open], weather[is_open].itertuples(), is_weather[is_open], strict=True
    ):
        towards = np.radians(wind.wind_from_deg + 180)
        wind_kt = (1.4 * wind.wind_kt * np.sin(towards), 1.4 * wind.wind_kt * np.cos(towards))
        for _ in range(rng.poisson(_ARRIVALS_A_PERIOD)):
            start_s = round(start.timestamp() + rng.uniform(0, 1500)) - _TO_THE_STACK_S
            track, holding = _arrival(len(tracks), start_s, step_s, wind_kt, by_weather, rng)
            tracks.append(track)
            holdings += holding
    regulations = pd.DataFrame({"airport": AIRPORT, "start_time": starts, "end_time": starts + _PERIOD})
    regulations["reason"] = np.where(is_weather, "W", rng.choice(["C", "G", "S"], len(starts)))
    return SimulatedAirport(
        pd.concat(tracks, ignore_index=True),
        weather["metar"].tolist(),
        regulations[is_regulated],
        pd.DataFrame(holdings, columns=["icao24", "start", "stop", "kind"]),
        pd.DataFrame({"start": starts, "cause": np.where(is_weather, "weather", "other")}),
    )


def _arrival(
    number: int, start_s: float, step_s: int, wind_kt: tuple[float, float], by_weather: bool, rng: np.random.Generator
) -> tuple[pd.DataFrame, list[tuple]]:
    latitude, longitude, elevation = airports().loc[AIRPORT, ["latitude", "longitude", "elevation_ft"]]
    holds, is_orbit = rng.random() < (0.6 if by_weather else 0.35), rng.random() < 0.2
    arrival = simulate_arrival(
        (latitude, longitude, elevation),
        wind_kt,
        rng,
        laps=(1 + rng.poisson(1.3 if by_weather else 0.5)) * (holds and not is_orbit),
        orbits=rng.choice([1, 1, 1, 2]) * (holds and is_orbit),
        decoy=rng.choice(list(_DECOYS), p=list(_DECOYS.values())),
    )
    seconds = np.arange(240.0)
    taxiing = fly(latitude, longitude, 270 + 2 * seconds, np.full(240, 14.0), np.full(240, elevation))
    flown = np.hstack([arrival.flown, taxiing])
    labels = {"icao24": f"f{number:05x}", "callsign": f"SIM{number}"}
    typecode = rng.choice(list(_TYPES), p=list(_TYPES.values()))
    track = as_received(flown, start_s, step_s, rng, **labels, typecode=typecode)
    if rng.random() < 0.05:  # the position freezes for a minute or so, anywhere in the flight
        first = rng.integers(len(track))
        track.loc[first : first + 70 // step_s, ["latitude", "longitude"]] = track.loc[
            first, ["latitude", "longitude"]
        ].array
    times = as_times(start_s + np.array(arrival.hold_s, float))
    return track, [(labels["icao24"], *times, arrival.kind)] * bool(arrival.kind)


def write_airport(folder: Path) -> None:
    airport = simulate_airport()
    airport.points.to_parquet(folder / "flights.parquet", index=False)
    (folder / "metars.txt").write_text("\n".join(airport.metars) + "\n", encoding="utf-8")
    airport.regulations.to_csv(folder / "regulations.csv", index=False)
    airport.holdings.to_csv(folder / TRUE_HOLDINGS, index=False)
    airport.causes.to_csv(folder / TRUE_CAUSES, index=False)
