"""Weather's share against the truth, when half of the known causes are hidden: at random, and in three unfair ways."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from airside import holding
from airside.holding.causes.attribution import attribute
from airside.holding.causes.periods import numbered
from airside.holding.causes.shares import MEASURES, weather_shares
from airside.holding.causes.training import split_periods, train_causes
from airside.holding.settings import HoldingSettings
from airside.holding.simulator import simulate_airport
from airside.readers.holding_table import read_holding_table
from airside.weather.metar import FLAGS, MOST_VISIBILITY_M

# The chance that each period's cause is hidden.
HIDING: dict[str, Callable[[pd.DataFrame], Any]] = {
    "at random": lambda periods: 0.5,
    "light holding": lambda periods: 0.9 - 0.8 * periods["fuel_kg"].fillna(0).rank(pct=True),
    "fair weather": lambda periods: np.where(
        (periods["visibility"] >= MOST_VISIBILITY_M) & ~periods[list(FLAGS)].any(axis=1), 0.7, 0.3
    ),
    "other causes": lambda periods: np.where(periods["given"] == "other", 0.7, 0.3),
}


def labelled_periods(table: Any = "public:holdings") -> pd.DataFrame:
    periods = read_holding_table(table).assign(simulated=False)
    return numbered(periods[periods["given"].notna()])


def simulated_periods() -> pd.DataFrame:
    airport = simulate_airport()
    periods = holding.attribute_periods(airport.points, metars=pd.DataFrame({"metar": airport.metars}))
    causes = periods["start"].map(airport.causes.set_index("start")["cause"])
    return numbered(periods.assign(given=causes.astype("string")))


def trials(periods: pd.DataFrame, hiding: str, seeds: int) -> pd.DataFrame:
    """A row for each seed and measure: the shares as in the report, the `truth`, and that by `weather_alone`."""
    settings, is_weather, rows = HoldingSettings(), periods["given"] == "weather", []
    for seed in range(seeds):
        is_hidden = np.random.default_rng(seed).random(len(periods)) < HIDING[hiding](periods)
        seen = periods.assign(given=periods["given"].mask(is_hidden))
        seen["split"] = split_periods(seen, settings.learning)
        model = train_causes(seen, settings.learning.resamples, seed)
        both = [
            attribute(seen, each, settings.weather.unlike_beyond) for each in (model, replace(model, severity=None))
        ]
        ours, alone = (weather_shares(each.periods, each.chances, model.prior, False) for each in both)
        for name in ours.keys() & MEASURES.keys():
            truth = periods.loc[is_weather, MEASURES[name]].sum() / periods[MEASURES[name]].sum()
            rows.append({"measure": name, "truth": truth, "weather_alone": alone[name]["weather"], **ours[name]})
    return pd.DataFrame(rows)


def summary(table: pd.DataFrame) -> pd.DataFrame:
    truth = table["truth"]
    columns = {
        "truth": truth,
        "estimate": table["weather"],
        "weather_alone": table["weather_alone"],
        "width": table["high"] - table["low"],
        "covered": truth.between(table["low"], table["high"]),
        "in_shift_range": truth.between(table["shift_low"], table["shift_high"]),
    }
    worst = (table["weather"] - truth).abs().groupby(table["measure"]).max()
    return pd.DataFrame(columns).groupby(table["measure"]).mean().assign(worst_error=worst).round(3)


def run() -> dict[str, Any]:
    bodies = {"paper": labelled_periods(), "simulated": simulated_periods()}
    summaries = {
        (name, hiding): summary(trials(periods, hiding, seeds=20 if hiding == "at random" else 5))
        for name, periods in bodies.items()
        for hiding in HIDING
    }
    table = pd.concat(summaries, names=["data", "hidden"]).reset_index()
    print(table.to_string(index=False))
    return {"rows": table.to_dict("records")}
