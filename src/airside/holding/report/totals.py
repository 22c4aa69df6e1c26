"""Totals of arrivals and of their holdings, in all and by airport, day, hour, runway, stack and airline."""

from typing import Any

import pandas as pd

from airside.arrays import ratio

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
    held = arrivals[arrivals["holdings"] > 0]
    sums = arrivals[["additional_fuel_kg", "additional_co2_kg", "cost_eur", "fuel_cost_eur", "co2_cost_eur"]]
    return {
        "arrivals": len(arrivals),
        "go_arounds": int(arrivals["go_arounds"].sum()),
        "held_share": (arrivals["holdings"] > 0).mean(),
        "holdings": int(held["holdings"].sum()),
        "orbits": int(held["orbits"].sum()),
        "minutes_per_arrival": arrivals["holding_s"].mean() / 60,
        "holdings_with_fuel": int(held["with_fuel"].sum()),
        "fuel_covers_minutes": float(ratio(held["fuelled_s"].sum(), held["holding_s"].sum())),
        "fuel_kg": held["fuel_kg"].sum(min_count=min(len(held), 1)),
        "level_minutes_per_arrival": arrivals["level_s"].mean() / 60,
        "timed_arrivals": int(arrivals["additional_s"].count()),
        "timed_arrivals_with_fuel": int(arrivals["additional_fuel_kg"].count()),
        "reference_minutes": arrivals["reference_s"].mean() / 60,
        "additional_minutes_per_arrival": arrivals["additional_s"].mean() / 60,
        **sums.sum(min_count=1).to_dict(),
    }


def breakdowns(arrivals: pd.DataFrame, holdings: pd.DataFrame) -> dict[str, list[dict[str, Any]]]:
    """The `totals` for each value of each of `BREAKDOWNS`, and the holding in each `stack`."""
    times = {name: arrivals["arrived"].dt.strftime(layout) for name, layout in _TIME_LAYOUTS.items()}
    arrivals = arrivals.assign(**times).fillna(dict.fromkeys(["runway", "entry_sector", "airline"], NOT_KNOWN))
    tables = {}
    for name in BREAKDOWNS:
        keys = ["airport", name] if name in _OF_ONE_AIRPORT else [name]
        tables[name] = [dict(zip(keys, key, strict=True)) | totals(its) for key, its in arrivals.groupby(keys)]
    tables["airline"].sort(key=lambda row: -row["arrivals"])
    tables["stack"] = [
        {"airport": airport, "stack": stack, "holdings": len(its), "minutes": its["holding_s"].sum() / 60}
        | {"altitude": its["altitude"].median(), "fuel_kg": its["fuel_kg"].sum(min_count=1)}
        for (airport, stack), its in holdings.fillna({"stack": "elsewhere"}).groupby(["airport", "stack"])
    ]
    return tables
