"""The sections that say how much holding there was, where and when, and why."""

from typing import Any

import pandas as pd

from airside.flights.performance import CO2_PER_FUEL
from airside.holding.causes.attribution import NO_MODEL, NO_WEATHER, UNLIKE, UNSURE
from airside.holding.causes.model import CauseModel
from airside.holding.report.charts import by_cause_and_event, by_hour_and_day, stack_maps
from airside.holding.report.summary import Body, totals
from airside.holding.settings import HoldingSettings
from airside.reporting.page import Grid, Section
from airside.reporting.style import Picture
from airside.reporting.words import counted, listed, number
from airside.weather.metar import FEATURES

_MEASURES = {
    "periods": "Periods with holding",
    "minutes": "Holding minutes",
    "fuel": "Holding fuel",
    "additional": "Additional time",
}
_EUROPEAN_MODEL = (
    "To use the model of 45 European airports, train it once with `kedro run --pipeline=holding --params "
    "holding_table=public:holdings,out=europe`, then repeat this run with `--tags=apply` and `models=europe`."
)


def breakdowns(body: Body) -> dict[str, list[dict[str, Any]]]:
    """Totals for each airport, month, hour and stack."""
    if body.is_table:
        return {}
    arrivals, holdings = body.arrivals, body.holdings
    # A holding counts when its flight arrives, so that each row's figures are of the same flights.
    arrived = holdings["flight_id"].map(arrivals.drop_duplicates("flight_id").set_index("flight_id")["arrived"])
    arrived = pd.to_datetime(arrived, utc=True)
    keys = {"airport": (arrivals["airport"], holdings["airport"])} | {
        name: (arrivals["arrived"].dt.strftime(layout), arrived.dt.strftime(layout))
        for name, layout in (("month", "%Y-%m"), ("hour", "%H:00"))
    }
    tables = {
        name: [{name: key, **totals(its, holdings[of_holding == key])} for key, its in arrivals.groupby(of_arrival)]
        for name, (of_arrival, of_holding) in keys.items()
    }
    stacks = holdings.fillna({"stack": "elsewhere"}).groupby(["airport", "stack"])
    return tables | {
        "stack": [
            {"airport": airport, "stack": stack, "holdings": len(its), "minutes": its["holding_s"].sum() / 60}
            | {"altitude": its["altitude"].median(), "fuel_kg": its["fuel_kg"].sum(min_count=1)}
            for (airport, stack), its in stacks
        ]
    }


def holding_section(body: Body, title: str, settings: HoldingSettings, tag: str, opening: str = "") -> Section:
    tables, radius_nm = breakdowns(body), settings.terminal_area.radius_nm
    parts: list[Any] = [opening] * bool(opening)
    if len(body.holdings):
        caption = (
            "A sample of the holdings, and the count in each stack. The dotted circle is the terminal area, "
            f"{radius_nm:g} NM."
        )
        parts.append(Picture(f"stacks{tag}", caption, stack_maps(body, radius_nm)))
    parts += [_totals_grid("airport", tables), _notes(body, settings)]
    parts.append(
        Grid(
            "By stack.",
            [
                {"Airport": row["airport"], "Stack": row["stack"], "Holdings": f"{row['holdings']:,}"}
                | {"Minutes": f"{row['minutes']:,.0f}", "Median altitude (ft)": f"{row['altitude']:,.0f}"}
                | {"Fuel (kg)": number(row["fuel_kg"], ",.0f")}
                for row in tables["stack"]
            ],
            text_columns=2,
        )
    )
    if len(body.holdings):
        parts.append(Picture(f"hours{tag}", "Holding by cause. Hatched times have no data.", by_hour_and_day(body)))
    return Section(title, [*parts, _totals_grid("month", tables), _totals_grid("hour", tables)], body.simulated)


def _totals_grid(name: str, tables: dict[str, list[dict[str, Any]]]) -> Grid:
    rows = [
        {
            name.capitalize(): row[name],
            "Arrivals": f"{row['arrivals']:,}",
            "Held": f"{row['held_share']:.0%}",
            "Holdings": f"{row['holdings']:,}",
            "Of them orbits": f"{row['orbits']:,}",
            "Holding per arrival (min)": f"{row['minutes_per_arrival']:.1f}",
            "Additional time per arrival (min)": number(row["additional_minutes_per_arrival"], ".1f"),
            "Fuel (kg)": number(row["fuel_kg"], ",.0f"),
            "CO₂ (kg)": number(row["fuel_kg"] * CO2_PER_FUEL, ",.0f"),
            "Minutes with fuel": number(row["fuel_covers_minutes"], ".0%"),
        }
        for row in tables[name]
    ]
    return Grid(f"By {name}{' of arrival (UTC)' * (name != 'airport')}.", rows, is_folded=name == "hour")


def _notes(body: Body, settings: HoldingSettings) -> list[str]:
    holdings, arrivals, radius_nm = body.holdings, body.arrivals, settings.terminal_area.radius_nm
    timed = arrivals["terminal_s"].notna()
    unreferenced = arrivals["airport"][timed & arrivals["reference_s"].isna()].unique().tolist()
    unfuelled = holdings["typecode"][holdings["fuel_kg"].isna()].fillna("aircraft with no type").value_counts()
    borrowed = holdings[holdings["fuel_type"] != holdings["typecode"]].dropna(subset="fuel_type")
    pairs = sorted(set(borrowed["typecode"] + " as " + borrowed["fuel_type"]))
    entered = holdings["flight_id"].map(arrivals.drop_duplicates("flight_id").set_index("flight_id")["entered"])
    outside = int((holdings["start"] < pd.to_datetime(entered, utc=True)).sum())
    reported = body.periods["metar"].notna()
    notes = {
        "An hour is covered if an arrival was seen near the airport in it. Other hours have no data, which is not "
        "no holding.": True,
        f"No additional time at {listed(unreferenced)}: too few flights arrived without holding to give an unimpeded "
        "time. Set holding.terminal_area.reference_s.": unreferenced,
        f"No additional time for {counted(int((~timed).sum()), 'arrival')} not seen from {radius_nm:g} NM to the "
        "final approach.": not timed.all(),
        f"Additional time includes holding, except before a flight first comes within {radius_nm:g} NM, as "
        f"{counted(outside, 'holding')} began. Raise holding.terminal_area.radius_nm to take those in.": outside,
        f"No fuel for {listed([f'{name} ({count:,})' for name, count in unfuelled.items()], 8)}. Give types in "
        "`aircraft`, or a stand-in under holding.fuel.stand_ins.": len(unfuelled),
        f"Flown as a type of like size: {listed(pairs, 8)}.": pairs,
        f"Also flagged by traffic's network: {holdings['network_agrees'].sum():,} of {len(holdings):,}.": len(holdings),
        f"Of {len(body.periods):,} half hours, {reported.sum():,} have a METAR near enough, and "
        f"{(reported & body.periods[list(FEATURES)].isna().any(axis=1)).sum():,} of those lack a "
        "feature.": reported.any(),
    }
    return [note for note, applies in notes.items() if applies]


def advice(body: Body, model: CauseModel, has_metars: bool, settings: HoldingSettings) -> list[str]:
    """Why causes are unknown, and what to do about it."""
    counts = body.periods["unknown_because"][body.periods["has_holding"]].value_counts()
    labelled = model.facts["labelled"]
    too_few = (
        f"there are too few regulations to learn from: {labelled['weather']} periods of weather and "
        f"{labelled['other']} of "
        f"other causes, where {settings.learning.fewest_of_each_cause} of each are needed"
    )
    lacking = body.periods[list(FEATURES)][body.periods["unknown_because"] == NO_WEATHER].isna().sum().idxmax()
    reasons = {
        NO_WEATHER: f"the weather is missing, stale or incomplete: most often its {lacking}."
        if has_metars or body.is_table
        else "no METARs were given.",
        NO_MODEL: f"{'the model was trained on simulated data' if model.boosters else too_few}. {_EUROPEAN_MODEL}",
        UNLIKE: "the weather is unlike the model's training climate. Train on this airport's own regulations.",
        UNSURE: f"neither cause reaches a chance of {model.threshold:g}.",
    }
    return [
        f"The cause is unknown in {counted(count, 'period')} with holding, as {reasons[why]}"
        for why, count in counts.items()
    ]


def cause_section(body: Body, unknowns: list[str]) -> Section:
    if not body.has_causes:
        return Section("Causes", unknowns or ["There is no holding to explain."], body.simulated)
    measures = {name: label for name, label in _MEASURES.items() if name in body.shares}
    periods = body.periods[body.periods["has_holding"]]
    weather = periods[periods["cause"] == "weather"].fillna({"weather_event": "not known"}).groupby("weather_event")
    by_event, label = (
        (weather["fuel_kg"].sum() / 1000, "Fuel (t)") if "fuel" in measures else (weather.size(), "Periods")
    )
    origins = periods["cause_origin"].value_counts()
    rows = [
        {
            "Share of": label,
            "Weather": f"{share['weather']:.1%}",
            "90% interval": f"{share['low']:.1%} to {share['high']:.1%}",
        }
        | {"Under the shift": f"{share['shift_low']:.1%} to {share['shift_high']:.1%}"}
        | {"Other": f"{share['other']:.1%}", "Unknown": f"{share['unknown']:.1%}"}
        for name, label in measures.items()
        if (share := body.shares[name])
    ]
    return Section(
        "Causes",
        [
            f"Of {len(periods):,} periods with holding, a regulation gives the cause of "
            f"{origins.get('given', 0):,} and the "
            f"model infers {origins.get('inferred', 0):,}. {periods['fuel_kg'].isna().sum():,} have no fuel "
            "figure, and "
            "count in every share but that of fuel.",
            Picture(
                "causes",
                "Left: each cause's share, with weather's interval in black and its range under the shift in white. "
                "Right: periods whose cause is weather, by event. Mild means that the METAR shows little.",
                by_cause_and_event(body, measures, by_event, label),
            ),
            Grid("Weather's share. The interval and the range leave out the periods of unknown cause.", rows),
            Grid(
                "Periods whose cause is weather, by event.",
                [
                    {
                        "Event": event,
                        "Periods": f"{len(its):,}",
                        "Fuel (t)": number(its["fuel_kg"].sum(min_count=1) / 1000, ",.1f"),
                    }
                    for event, its in weather
                ],
            ),
            "An inferred period counts by its chance of weather, so these shares differ from a count of the cause "
            "column. "
            "The interval holds if like weather means like causes with and without a regulation. The range runs from "
            "that to the other extreme: each cause has its own weather, and only their mix changes.",
            *[unknowns] * bool(unknowns),
        ],
        body.simulated,
    )
