"""Spells of simulated weather, written as METARs, each with its chance of being why aircraft hold."""

import numpy as np
import pandas as pd

# Each spell's share of the time.
_SPELLS = {"fair": 0.52, "cloudy": 0.14, "fog": 0.1, "gale": 0.1, "storm": 0.08, "snow": 0.06}
_PERIODS_A_SPELL = 4
_PERIODS_A_WIND = 14  # before it changes between west and east


def simulate_weather(station: str, starts: pd.DatetimeIndex, rng: np.random.Generator) -> pd.DataFrame:
    """For each half hour: its `metar`, `wind_kt`, `wind_from_deg` and `chance` that weather is the cause."""
    spell = np.cumsum(rng.random(len(starts)) < 1 / _PERIODS_A_SPELL)
    kinds = rng.choice(list(_SPELLS), spell[-1] + 1, p=list(_SPELLS.values()))[spell]
    strengths = (rng.random(spell[-1] + 1)[spell] + rng.normal(0, 0.1, len(starts))).clip(0, 1)
    prevailing_deg = np.where(np.cumsum(rng.random(len(starts)) < 1 / _PERIODS_A_WIND) % 2, 90, 270)
    rows = []
    times = starts + pd.Timedelta(minutes=20)
    for time, kind, strength, from_deg in zip(times, kinds, strengths, prevailing_deg, strict=True):
        speed = round(22 + 14 * strength if kind == "gale" else rng.uniform(2, 5 if kind == "fog" else 14))
        direction = from_deg + 10 * rng.integers(-5, 6)
        gust = f"G{speed + rng.integers(10, 18)}" if kind == "gale" else ""
        sky = {
            "fair": rng.choice(["CAVOK", "9999 FEW035", "9999 SCT028"]),
            "cloudy": f"9999 -RA BKN{round(25 - 17 * strength):03d}",
            "fog": f"{50 * round(18 - 15 * strength):04d} FG VV00{1 + (strength < 0.5)}",
            "gale": "9999 SCT030",
            "storm": f"{1000 * round(8 - 5 * strength)} TSRA BKN020CB",
            "snow": f"{100 * round(35 - 27 * strength):04d} SN OVC{round(10 - 6 * strength):03d}",
        }[kind]
        trend = rng.choice(["NOSIG", "TEMPO 0800 +TSRA BKN004CB"], p=[0.9, 0.1])
        report = f"{station} {time:%d%H%M}Z {direction:03d}{speed:02d}{gust}KT {sky} 03/01 Q1012 {trend}"
        chance = {"fair": 0.05, "cloudy": 0.1 + 0.3 * strength}.get(kind, 0.65 + 0.3 * strength)
        rows.append((f"{time:%Y%m%d%H%M} METAR {report}=", speed, direction, chance))
    return pd.DataFrame(rows, starts, ["metar", "wind_kt", "wind_from_deg", "chance"])
