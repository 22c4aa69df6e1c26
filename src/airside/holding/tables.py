"""The tables that a run publishes: holdings, arrivals, half hours and days, with their causes and costs."""

import pandas as pd

from airside.flights.aircraft.performance import CO2_PER_FUEL
from airside.holding.causes.periods import KEYS, PERIOD
from airside.holding.settings import Prices
from airside.reporting.geojson import lines
from airside.weather.metar import FEATURES, FLAGS

CAUSES = ("weather", "other", "unknown")
_CAUSE = ["cause", "p_weather", "weather_share", "weather_event", "cause_origin", "split"]
_FLIGHT = ["flight_id", "given_id", "icao24", "callsign", "airport"]
_AIRCRAFT = ["typecode", "fuel_type", "fuel_basis", "mass_kg"]
_COUNTS = ["arrivals", "held_arrivals", "timed_arrivals", "fuelled_arrivals", "go_arounds"]
_ADDITIONAL = ["additional_s", "additional_fuel_kg", "additional_co2_kg", "cost_eur", "fuel_cost_eur", "co2_cost_eur"]


def with_costs(rows: pd.DataFrame, prices: Prices) -> pd.DataFrame:
    """Of the additional time. `cost_eur` includes `fuel_cost_eur`, and `co2_cost_eur` comes on top."""
    co2_kg = rows["additional_fuel_kg"] * CO2_PER_FUEL
    return rows.assign(
        additional_co2_kg=co2_kg,
        cost_eur=rows["additional_s"] / 60 * prices.delay_eur_per_min,
        fuel_cost_eur=rows["additional_fuel_kg"] * prices.fuel_eur_per_kg,
        co2_cost_eur=co2_kg / 1000 * prices.co2_eur_per_t,
    )


def holding_rows(holdings: pd.DataFrame, periods: pd.DataFrame) -> pd.DataFrame:
    """Each takes the cause of the period that holds its middle."""
    rows = _with_cause(holdings, holdings["start"] + (holdings["stop"] - holdings["start"]) / 2, periods)
    place = ["stack", "latitude", "longitude", "altitude", "distance_nm", "laps", "wind_kt", "network_agrees"]
    amounts = ["start", "stop", "holding_s", "kind", *_AIRCRAFT, "fuel_kg", "co2_kg"]
    return rows[[*_FLIGHT, *amounts, *_CAUSE, *place, "period_id", "source", "simulated"]]


def holding_lines(holdings: pd.DataFrame, paths: pd.DataFrame) -> pd.DataFrame:
    """The rows of the holdings whose points these are, each with its laps as its `geometry`."""
    return holdings.merge(lines(paths, ["flight_id", "start"]), on=["flight_id", "start"])


def arrival_rows(arrivals: pd.DataFrame, periods: pd.DataFrame, prices: Prices) -> pd.DataFrame:
    """Each takes the cause of the period in which it arrives, as its additional time does."""
    rows = _with_cause(with_costs(arrivals, prices), arrivals["arrived"], periods)
    way_in = ["entered", "entry_bearing_deg", "entry_sector", "arrived", "landed", "runway", "runway_basis", "is_night"]
    flown = ["go_arounds", "level_s", "holdings", "holding_s", "fuel_kg", "co2_kg"]
    timed = ["terminal_s", "reference_s", "reference_basis", *_ADDITIONAL, "untimed_because"]
    return rows[[*_FLIGHT, "airline", *_AIRCRAFT, *way_in, *flown, *timed, *_CAUSE, "period_id", "source", "simulated"]]


def period_rows(periods: pd.DataFrame, prices: Prices) -> pd.DataFrame:
    """A ready table of half hours lacks most of the amounts, which are then empty."""
    amounts = [*_COUNTS, "holding_flights", "holding_s", "fuel_kg", "co2_kg", "level_s", *_ADDITIONAL]
    columns = ["period_id", "airport", "start", *amounts, *FEATURES, "metar", *_CAUSE[:-1], "unknown_because"]
    rows = periods.reindex(columns=[*columns, "source", "simulated", "split"])
    rows = with_costs(rows.assign(co2_kg=rows["fuel_kg"] * CO2_PER_FUEL), prices)
    types = dict.fromkeys(FLAGS, "boolean") | dict.fromkeys(["airport", "metar", "source"], "string")
    return rows.astype(types | dict.fromkeys(_COUNTS, "Int64") | {"holding_flights": "Float64"})


def day_rows(periods: pd.DataFrame) -> pd.DataFrame:
    """Sums of `period_rows` for each airport and UTC day: in all, and for each cause, as in `weather_fuel_kg`.

    A period is divided between weather and other causes by its `weather_share`.
    """
    minutes = {f"{name}_min": periods[f"{name}_s"] / 60 for name in ("holding", "additional", "level")}
    periods = periods.assign(day=periods["start"].dt.floor("D"), **minutes)
    keys = [periods[name] for name in ("airport", "day", "simulated")]
    split = ["arrivals", "holding_min", "fuel_kg", "co2_kg", "additional_min", *_ADDITIONAL[1:4]]
    totals = periods[[*_COUNTS, *split[1:], *_ADDITIONAL[4:], "level_min"]].groupby(keys).sum(min_count=1)
    totals.insert(0, "hours_covered", periods.groupby(keys).size() * (PERIOD / pd.Timedelta(hours=1)))
    by_cause = []
    weather = periods["weather_share"]
    for cause, part in zip(CAUSES, (weather, 1 - weather, weather.isna().astype(float)), strict=True):
        amounts = periods[split].astype(float).mul(part, axis=0)[part > 0]
        # A cause that no period has took nothing. One whose periods lack a figure took an unknown amount.
        sums = amounts.groupby(keys).sum(min_count=1).reindex(totals.index, fill_value=0)
        by_cause.append(sums.where(totals[split].notna()).add_prefix(f"{cause}_"))
    return pd.concat([totals, *by_cause], axis=1).reset_index()


def _with_cause(rows: pd.DataFrame, when: pd.Series, periods: pd.DataFrame) -> pd.DataFrame:
    by_key = periods.dropna(subset=KEYS).drop_duplicates(KEYS).astype({"period_id": "Int64"})
    keys = rows[KEYS[:-1]].assign(start=when.dt.floor(PERIOD))
    causes = keys.merge(by_key[[*KEYS, "period_id", *_CAUSE]], how="left", on=KEYS).set_axis(rows.index)
    return rows.join(causes[["period_id", *_CAUSE]].fillna({"cause": "unknown"}))
