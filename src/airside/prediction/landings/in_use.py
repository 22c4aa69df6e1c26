"""Which runways are in use, from the aircraft that have been seen on their centre lines."""

import numpy as np
import pandas as pd

from airside.airports.approaches import OFF_COURSE_DEG, PRESSURE_FT
from airside.airports.places import has_airline_service
from airside.airports.runways import Alignment
from airside.arrays import Floats, Ints, ranges
from airside.flights.point_arrays import Points
from airside.flights.units import M_PER_NM
from airside.prediction.landings.routes import GLIDE_FT_PER_NM

_FINAL_M, _CLIMB_OUT_M, _ASIDE_M = 9 * M_PER_NM, 5 * M_PER_NM, 500.0
_SHORT_FINAL_M = 5 * M_PER_NM
_HIGHEST_FT = 19_000.0
_SIGHTINGS_KEPT = 40


def sightings(states: pd.DataFrame, runways: pd.DataFrame) -> pd.DataFrame:
    """The states on a final or just after take-off: `issued_s`, `airport`, `runway` (its row), `is_arrival`."""
    low = states[states["altitude"] < _HIGHEST_FT]
    names = ("seconds", "latitude", "longitude", "altitude", "groundspeed", "track")
    points = Points(np.arange(len(low) + 1), *(low[name].to_numpy(float) for name in names))
    fit = Alignment.of(points, np.arange(len(low))[:, None], runways, _FINAL_M)
    past_m, aside_m, height_ft = fit.past_m[:, 0], fit.aside_m[:, 0], fit.height_ft[:, 0]
    climb_fpm, glide_ft = low["climb_fpm"].to_numpy()[fit.stretch], -past_m / M_PER_NM * GLIDE_FT_PER_NM
    is_arrival = (past_m < 0) & (climb_fpm < -300) & (np.abs(height_ft - glide_ft) < PRESSURE_FT)
    is_departure = (past_m > 0) & (past_m < _CLIMB_OUT_M) & (climb_fpm > 500) & (height_ft < PRESSURE_FT + past_m / 2)
    fits = (is_arrival | is_departure) & (aside_m < _ASIDE_M) & (fit.off_course_deg[:, 0] < OFF_COURSE_DEG)
    best = fit.best(np.where(fits, aside_m + 0.01 * np.abs(past_m) + 500 * ~has_airline_service(fit.airport), np.inf))
    return pd.DataFrame(
        {
            "airport": fit.airport[best],
            "issued_s": low["issued_s"].to_numpy()[fit.stretch[best]],
            "runway": fit.runway[best],
            "is_arrival": is_arrival[best],
            "before_m": -past_m[best],
        },
        low.index[fit.stretch[best]],
    )


def on_short_final(sighted: pd.DataFrame) -> pd.Series:
    """The airport of those that are about to land."""
    return sighted["airport"][sighted["is_arrival"] & (sighted["before_m"] < _SHORT_FINAL_M)]


def in_order(seen: pd.DataFrame) -> pd.DataFrame:
    return seen.sort_values(list(seen), ignore_index=True)


def latest(seen: pd.DataFrame) -> pd.DataFrame:
    """All that later minutes need."""
    return seen.groupby("airport").tail(_SIGHTINGS_KEPT)


def seen_before(seen: pd.DataFrame, airport: Ints, issued_s: Floats) -> tuple[Ints, Ints]:
    """The first row and the number of the latest sightings at each airport, up to and at each time."""
    clock = _clock(seen["airport"].to_numpy(), seen["issued_s"].to_numpy())
    end = np.searchsorted(clock, _clock(airport, issued_s), side="right")
    first = np.maximum(np.searchsorted(seen["airport"].to_numpy(), airport), end - _SIGHTINGS_KEPT)
    return first, end - first


def last_seen_s(seen: pd.DataFrame, airport: Ints, issued_s: Floats) -> Floats:
    """How long ago. Infinite where nothing has been seen."""
    first, count = seen_before(seen, airport, issued_s)
    return issued_s - np.append(seen["issued_s"], -np.inf)[np.where(count > 0, first + count - 1, -1)]


def shares_of_use(seen: pd.DataFrame, runways: pd.DataFrame, asked: pd.DataFrame) -> tuple[Floats, Floats]:
    """For each `airport`, `issued_s` and `runway`: its direction's share of movements, and its own of arrivals."""
    code = asked.groupby(["issued_s", "runway"], sort=False).ngroup().to_numpy()
    asked = asked.drop_duplicates(["issued_s", "runway"])
    first, count = seen_before(seen, asked["airport"].to_numpy(), asked["issued_s"].to_numpy())
    each, row = ranges(first, count)
    seen_s, used, runway = seen["issued_s"].to_numpy(), seen["runway"].to_numpy()[row], asked["runway"].to_numpy()[each]
    older_s, bearing = seen_s[(first + count - 1)[each]] - seen_s[row], np.radians(runways["bearing_deg"].to_numpy())
    is_arrival = seen["is_arrival"].to_numpy()[row]

    def share(is_counted: np.ndarray, weights: Floats) -> Floats:
        sums = [np.bincount(each, its, len(asked)) for its in (weights * is_counted, weights)]
        return (sums[0] / sums[1].clip(1e-9))[code]

    # A change of direction shows within minutes. Parallel runways take turns, so their shares need longer.
    goes_its_way = np.cos(bearing[used] - bearing[runway]) > 0.9
    direction = share(goes_its_way, np.exp(-older_s / 240) * np.where(is_arrival, 1.0, 0.5))
    return direction, share(used == runway, np.exp(-older_s / 1800) * is_arrival)


def _clock(airport: Ints, seconds: Floats) -> Ints:
    return airport.astype(np.int64) * 2**40 + seconds.astype(np.int64)
