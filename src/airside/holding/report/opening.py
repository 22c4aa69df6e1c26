"""What stands at the top of the report: the headline, its notices, and the tiles. All are of one body of data."""

import re
from typing import Any

from airside.airports.places import airports
from airside.holding.efficiency.terminal_area import ESTIMATED
from airside.holding.report.summary import Body
from airside.reporting.words import UNKNOWN, counted, mass, number

_MOST_WORDS = 30
_LEAST_SHARE = 0.005  # a smaller one reads as 0%


def headline(body: Body) -> str:
    """One sentence, which names as many places as its 30 words allow."""
    if body.arrivals.empty and not body.is_table:
        return "No flight is seen to arrive, so nothing is known of holding at any airport."
    finding = _of_table(body) if body.is_table else _of_arrivals(body)
    codes = (body.periods if body.is_table else body.arrivals)["airport"].value_counts().index.tolist()
    if not codes:  # a ready table need not name its airports
        return f"{finding[0].upper()}{finding[1:]}."
    opening = "Simulated: at" if body.simulated else "At"
    sentences = (f"{opening} {where}, {finding}." for where in _places(codes))
    return next(sentence for sentence in sentences if len(sentence.split()) <= _MOST_WORDS)


def _of_arrivals(body: Body) -> str:
    facts, held = body.metrics(), (body.arrivals["holdings"] > 0).sum()
    arrivals, lost_min = facts["arrivals"], facts["additional_minutes_per_arrival"]
    blame = _weathers_part(body) if held else ""
    if not facts["timed_arrivals"]:
        each = f", for {facts['minutes_per_arrival'] * arrivals / held:.1f} min on average" if held else ""
        return f"{held:,} of {counted(arrivals, 'arrival')} held{each}{blame}"
    lost = f"{lost_min:.1f} min{' each' if arrivals > 1 else ''}" if lost_min >= 0.05 else "no time"
    how_many = {0: "none", arrivals: "all" if held > 1 else "it"}.get(held, f"{held:,}")
    return f"{counted(arrivals, 'arrival')} lost {lost} on the way in; {how_many} held{blame}"


def _of_table(body: Body) -> str:
    facts = body.metrics()
    over = "over " if facts["periods_without_fuel"] else ""
    burnt = f", burning {over}{mass(facts['fuel_kg'])} of fuel" if facts["fuel_kg"] > 0 else ""
    return f"flights held in {counted(facts['periods_with_holding'], 'half hour')}{burnt}{_weathers_part(body)}"


def _weathers_part(body: Body) -> str:
    if not body.has_causes:
        return ""
    name, share = body.main_share
    at_least = "at least " if share["unknown"] >= _LEAST_SHARE else ""
    what = "holding" if name == "periods" else f"holding {name}"
    return f", and weather caused {at_least}{share['weather']:.0%} of the {what}"


def _places(codes: list[str]) -> list[str]:
    """Ways to name these airports, the busiest first, from the fullest to the shortest."""
    names = [re.sub(r"( International)? Airport$|\.", "", airports()["name"].get(code, code)) for code in codes[:2]]
    if len(codes) == 1:
        return [names[0], codes[0], "one airport"]
    both = [" and ".join(names)] if len(codes) == 2 else []
    others = counted(len(codes) - 1, "other airport")
    return [*both, f"{names[0]} and {others}", f"{codes[0]} and {others}", counted(len(codes), "airport")]


def notices(body: Body) -> list[str]:
    """What the headline and the tiles do not cover."""
    facts = body.metrics()
    lines = [] if body.is_table or body.arrivals.empty else [*_on_time(body, facts), *_on_fuel(facts)]
    if body.is_table and facts["periods_without_fuel"]:
        lines.append(f"{counted(facts['periods_without_fuel'], 'half hour')} with holding have no fuel figure.")
    if len(body.elsewhere):
        minutes = body.elsewhere["holding_s"].sum() / 60
        lines.append(f"{counted(len(body.elsewhere), 'holding')} with no arrival airport took {minutes:,.0f} min.")
    if body.has_causes and (share := body.main_share[1])["in_fair_weather"] > share["weather"] / 2:
        lines.append("Most of weather's share is only the model's floor: those METARs show nothing adverse.")
    return lines


def _on_time(body: Body, facts: dict[str, Any]) -> list[str]:
    timed, estimated = facts["timed_arrivals"], (body.arrivals["reference_basis"] == ESTIMATED).sum()
    lines = []
    if timed < facts["arrivals"]:
        why = body.arrivals["untimed_because"].mode()[0]
        lines.append(
            f"Time lost is known for {timed:,} of {counted(facts['arrivals'], 'arrival')} (the commonest gap: {why})."
        )
    if estimated:
        whose = "" if estimated == timed else f" of {counted(estimated, 'arrival')}"
        lines.append(f"The unimpeded time{whose} is estimated, as there are too few flights for EUROCONTROL's method.")
    return lines


def _on_fuel(facts: dict[str, Any]) -> list[str]:
    if (facts["holdings"] or facts["timed_arrivals"]) and not facts["holdings_with_fuel"] + facts[
        "timed_arrivals_with_fuel"
    ]:
        return ["No fuel is known, for lack of aircraft types. Give them as `aircraft`."]
    parts = []
    if facts["holdings_with_fuel"] < facts["holdings"]:
        held = f"{facts['holdings_with_fuel']:,} of {counted(facts['holdings'], 'holding')}"
        parts.append(f"{held} and {facts['fuel_covers_minutes']:.0%} of their minutes")
    if facts["timed_arrivals_with_fuel"] < facts["timed_arrivals"]:
        parts.append(f"{facts['timed_arrivals_with_fuel']:,} of {counted(facts['timed_arrivals'], 'arrival')}")
    return [f"Fuel covers {', and '.join(parts)}, for lack of aircraft types."] if parts else []


def tiles(body: Body) -> dict[str, str]:
    facts = body.metrics()
    weather = {
        f"Weather's share of holding {name}": ("≥ " if share["unknown"] >= _LEAST_SHARE else "")
        + f"{share['weather']:.0%}"
        for name in (("periods", "fuel") if body.is_table else (body.main_share[0],) if body.has_causes else ())
        if body.has_causes and (share := body.shares.get(name))
    }
    if body.is_table:
        return {"Holding fuel": mass(facts["fuel_kg"]), **(weather or {"Weather's share": "unknown"})}
    fuelled = facts["timed_arrivals_with_fuel"]
    whose = f", in {counted(fuelled, 'flight')}" if 0 < fuelled < facts["timed_arrivals"] else ""
    return {
        "Additional minutes per arrival": number(facts["additional_minutes_per_arrival"], ".1f"),
        f"Their fuel{whose}": mass(facts["additional_fuel_kg"]) if fuelled else UNKNOWN,
        "Their cost (€)": number(facts["cost_eur"], ",.0f"),
        "Arrivals that held": number(facts["held_share"], ".0%"),
        **(weather or {"Go-arounds": f"{facts['go_arounds']:,}" if facts["arrivals"] else UNKNOWN}),
    }


def headline_metrics(body: Body) -> dict[str, float | None]:
    """Rates and shares, so that runs of different lengths compare."""
    facts = body.metrics()
    weather = {"Weather's share of holding (%)": 100 * body.main_share[1]["weather"] if body.has_causes else None}
    if body.is_table:
        fuelled = facts["periods_with_holding"] - facts["periods_without_fuel"]
        return {"Fuel per half hour with holding (kg)": facts["fuel_kg"] / fuelled if fuelled else None, **weather}
    return {
        "Additional time per arrival (min)": facts["additional_minutes_per_arrival"],
        "Additional fuel per arrival (kg)": body.arrivals["additional_fuel_kg"].mean(),
        "Arrivals that held (%)": 100 * facts["held_share"],
        **weather,
    }
