"""Days of arrivals at one airport, as the raw files that a user would bring, and the truth beside them."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from airside.flights.frames import as_times
from airside.flights.simulator import as_received
from airside.holding.simulator.arrival import AIRPORT, Arrival, simulate_arrival
from airside.holding.simulator.pilot import Wind
from airside.holding.simulator.weather import simulate_weather

TRUE_HOLDINGS, TRUE_ARRIVALS, TRUE_CAUSES = "true_holdings.csv", "true_arrivals.csv", "true_causes.csv"
_PERIOD = pd.Timedelta(minutes=30)
_TYPES = {"A320": 0.34, "B738": 0.26, "A321": 0.1, "E190": 0.1, "B789": 0.08, "A333": 0.06, "AT76": 0.06}
_ARRIVALS_A_PERIOD = 3.0
_TO_THE_STACK_S = 450
# Aloft, the wind is stronger than at the ground, and veers.
_ALOFT_FACTOR, _VEER_DEG = 1.8, 20.0


@dataclass(frozen=True)
class SimulatedAirport:
    points: pd.DataFrame
    metars: list[str]
    regulations: pd.DataFrame
    holdings: pd.DataFrame  # icao24, start, stop, kind, entry, leg_s, wind_kt
    # icao24, runway, stack, vectors, go_arounds, entered (40 NM), touchdown, and unimpeded_s: the time between those
    # two for the same flight, in the same wind, with no holding and no vectors
    arrivals: pd.DataFrame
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
    arrivals, holdings = [], []
    for start, report, by_weather in zip(
        starts[is_open], weather[is_open].itertuples(), is_weather[is_open], strict=True
    ):
        for _ in range(rng.poisson(_ARRIVALS_A_PERIOD)):
            arrival = _arrival(report.wind_kt, report.wind_from_deg, by_weather, rng)
            start_s = round(start.timestamp() + rng.uniform(0, 1500)) - _TO_THE_STACK_S
            flight = {"icao24": f"f{len(tracks):05x}", "start_s": start_s}
            tracks.append(_received(arrival, flight["icao24"], f"SIM{len(tracks)}", start_s, step_s, rng))
            arrivals.append(flight | arrival.truth)
            if arrival.holding:
                holdings.append(flight | arrival.holding)
    regulations = pd.DataFrame({"airport": AIRPORT, "start_time": starts, "end_time": starts + _PERIOD})
    regulations["reason"] = np.where(is_weather, "W", rng.choice(["C", "G", "S"], len(starts)))
    return SimulatedAirport(
        pd.concat(tracks, ignore_index=True),
        weather["metar"].tolist(),
        regulations[is_regulated],
        _dated(holdings, "start", "stop"),
        _dated(arrivals, "entered", "touchdown"),
        pd.DataFrame({"start": starts, "cause": np.where(is_weather, "weather", "other")}),
    )


def _arrival(wind_kt: float, wind_from_deg: float, by_weather: bool, rng: np.random.Generator) -> Arrival:
    towards = np.radians(wind_from_deg + 180 + np.array([0, _VEER_DEG]))
    ground_kt, aloft_kt = wind_kt * np.c_[np.sin(towards), np.cos(towards)]
    runway, wind = "27" if wind_from_deg > 180 else "09", Wind(ground_kt, _ALOFT_FACTOR * aloft_kt)
    if rng.random() >= (0.6 if by_weather else 0.35):
        return simulate_arrival(runway, wind, rng)
    if rng.random() < 0.2:
        return simulate_arrival(runway, wind, rng, orbits=rng.choice([1, 1, 1, 2]))
    return simulate_arrival(runway, wind, rng, laps=1 + rng.poisson(1.3 if by_weather else 0.5))


def _received(
    arrival: Arrival, icao24: str, callsign: str, start_s: float, step_s: int, rng: np.random.Generator
) -> pd.DataFrame:
    # The receiver draws by itself, so that one seed gives the same flights at any sampling.
    receiver = np.random.default_rng(rng.integers(2**32))
    typecode = rng.choice(list(_TYPES), p=list(_TYPES.values()))
    track = as_received(arrival.flown, start_s, step_s, receiver, icao24=icao24, callsign=callsign, typecode=typecode)
    if rng.random() < 0.05:  # the position freezes for a minute or so, anywhere in the flight
        first, position = receiver.integers(len(track)), ["latitude", "longitude"]
        track.loc[first : first + 70 // step_s, position] = track.loc[first, position].array
    return track


def _dated(rows: list[dict[str, Any]], *columns: str) -> pd.DataFrame:
    """The `columns` were seconds from each flight's start."""
    table = pd.DataFrame(rows)
    times = {name: as_times((table["start_s"] + table[name]).to_numpy(float)) for name in columns}
    return table.assign(**times).drop(columns="start_s")


def write_airport(folder: Path) -> None:
    airport = simulate_airport()
    airport.points.to_parquet(folder / "flights.parquet", index=False)
    (folder / "metars.txt").write_text("\n".join(airport.metars) + "\n", encoding="utf-8")
    airport.regulations.to_csv(folder / "regulations.csv", index=False)
    airport.holdings.to_csv(folder / TRUE_HOLDINGS, index=False)
    airport.arrivals.to_csv(folder / TRUE_ARRIVALS, index=False)
    airport.causes.to_csv(folder / TRUE_CAUSES, index=False)
