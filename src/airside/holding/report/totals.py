"""Totals of arrivals and of their holdings, in all and by airport, day, hour, runway, stack and airline."""

from typing import Any

import pandas as pd

# Each table's columns, beside the airport where there are several. Times are those of the landing, in UTC.
BREAKDOWNS = ("airport", "runway", "entry_sector", "airline", "month", "day", "hour")
_TIME_LAYOUTS = {"month": "%Y-%m", "day": "%Y-%m-%d", "hour": "%H:00"}
_OF_ONE_AIRPORT = ("runway", "entry_sector")
NOT_KNOWN = "not known"


def with_holding_counts(arrivals: pd.DataFrame, holdings: pd.DataFrame) -> pd.DataFrame:
    """So that a holding counts where and when its flight arrives, and each row's figures are of the same flights."""
    has_fuel = holdings["fuel_kg"].notna()
    counts = pd.DataFrame(
        {"orbits": holdings["kind"] == "orbit", "with_fuel": has_fuel, "fuelled_s": holdings["holding_s"] * has_fuel}
    )
    counts = counts.astype(float).groupby([holdings["flight_id"], holdings["leg"]]).sum()
    return arrivals.join(counts, on=["flight_id", "leg"]).fillna(dict.fromkeys(counts, 0.0))


def totals(arrivals: pd.DataFrame) -> dict[str, Any]:
    """Of arrivals from `with_holding_counts`. A sum over flights that all lack the figure is NaN."""
    everyone = pd.Series(0, arrivals.index, pd.CategoricalDtype([0]))  # a group even with no arrivals
    return _totals_by(arrivals, [everyone]).to_dict("records")[0]


def _totals_by(arrivals: pd.DataFrame, keys: list[pd.Series]) -> pd.DataFrame:
    has_held = arrivals["holdings"] > 0
    of_held = arrivals[["holdings", "orbits", "with_fuel", "fuelled_s", "holding_s", "fuel_kg"]].where(has_held)
    held = of_held.groupby(keys, observed=False).sum(min_count=1)
    counted = held[["holdings", "orbits", "with_fuel"]].fillna(0).astype(int)
    groups = arrivals.assign(has_held=has_held).groupby(keys, observed=False)
    minutes = groups[["holding_s", "level_s", "reference_s", "additional_s"]].mean() / 60
    sums = groups[["additional_fuel_kg", "additional_co2_kg", "cost_eur", "fuel_cost_eur", "co2_cost_eur"]]
    return pd.DataFrame(
        {
            "arrivals": groups.size(),
            "go_arounds": groups["go_arounds"].sum().astype(int),
            "held_share": groups["has_held"].mean(),
            "holdings": counted["holdings"],
            "orbits": counted["orbits"],
            "minutes_per_arrival": minutes["holding_s"],
            "holdings_with_fuel": counted["with_fuel"],
            "fuel_covers_minutes": held["fuelled_s"] / held["holding_s"],
            "fuel_kg": held["fuel_kg"].where(counted["holdings"] > 0, 0.0),
            "level_minutes_per_arrival": minutes["level_s"],
            "timed_arrivals": groups["additional_s"].count(),
            "timed_arrivals_with_fuel": groups["additional_fuel_kg"].count(),
            "reference_minutes": minutes["reference_s"],
            "additional_minutes_per_arrival": minutes["additional_s"],
        }
    ).join(sums.sum(min_count=1))


def breakdowns(arrivals: pd.DataFrame, holdings: pd.DataFrame) -> dict[str, list[dict[str, Any]]]:
    """The `totals` for each value of each of `BREAKDOWNS`, and the holding in each `stack`."""
    codes, hours = pd.factorize(arrivals["arrived"].dt.floor("h"))
    times = {name: hours.strftime(layout).array.take(codes, allow_fill=True) for name, layout in _TIME_LAYOUTS.items()}
    arrivals = arrivals.assign(**times).fillna(dict.fromkeys(["runway", "entry_sector", "airline"], NOT_KNOWN))
    tables = {}
    for name in BREAKDOWNS:
        keys = ["airport", name] if name in _OF_ONE_AIRPORT else [name]
        tables[name] = _totals_by(arrivals, [arrivals[key] for key in keys]).reset_index().to_dict("records")
    tables["airline"].sort(key=lambda row: -row["arrivals"])
    tables["stack"] = [
        {"airport": airport, "stack": stack, "holdings": len(its), "minutes": its["holding_s"].sum() / 60}
        | {"altitude": its["altitude"].median(), "fuel_kg": its["fuel_kg"].sum(min_count=1)}
        for (airport, stack), its in holdings.fillna({"stack": "elsewhere"}).groupby(["airport", "stack"])
    ]
    return tables
