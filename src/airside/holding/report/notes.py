"""What a reader must know about the figures: their method, and the flights that they leave out."""

import pandas as pd

from airside.airports.inference import IN_USE, TRACKS
from airside.holding.efficiency.terminal_area import ESTIMATED, GIVEN, PRU
from airside.holding.report.summary import Body
from airside.holding.settings import HoldingSettings, Prices, TerminalArea
from airside.reporting.words import counted, listed
from airside.weather.metar import FEATURES

_PRU_RULES = {"radius_nm": 40, "reference_percentile": 5, "fewest_unimpeded": 20}
_STANDARD_PRICES = {"delay_eur_per_min": 84, "fuel_eur_per_kg": 0.84, "co2_eur_per_t": 129}
# A jet's descent begins about this far out.
_WHOLE_DESCENT_NM = 120
_UNMATCHED_S = 120


def method_notes(body: Body, settings: HoldingSettings) -> list[str]:
    """How additional time was measured, with each departure from the PRU's rules."""
    arrivals, area = body.arrivals, settings.terminal_area
    timed = arrivals[arrivals["additional_s"].notna()]
    notes = [
        f"Additional time runs from the first entry into {area.radius_nm:g} NM to the landing, less the unimpeded time "
        "of the entry sector and runway, after EUROCONTROL's Performance Review Unit (PRU), 2023."
    ]
    if len(untimed := arrivals["untimed_because"].value_counts()):
        reasons = "; ".join(f"{reason}: {count:,}" for reason, count in untimed.items())
        notes.append(f"{untimed.sum():,} of {counted(len(arrivals), 'arrival')} have none ({reasons}).")
    if timed.empty:
        return notes
    notes += _departures(timed, area)
    outside_s = (arrivals["holding_s"] - arrivals["inner_holding_s"]).clip(0)
    if outside_s.sum() >= 60:
        notes.append(
            f"{outside_s.sum() / 60:,.0f} min of holding were flown before the entry, and are no part of the "
            "additional time or its cost. Raise holding.terminal_area.radius_nm to take them in."
        )
    return notes + _cost_notes(timed, settings.prices) + _type_notes(timed)


def level_note(arrivals: pd.DataFrame) -> str:
    text = "Level time is the PRU's level flight in descent, from 200 NM to 1,800 ft above the airport, with holding."
    if len(late_nm := arrivals["seen_from_nm"][arrivals["seen_from_nm"] < _WHOLE_DESCENT_NM]):
        text += (
            f" It may be too short for {counted(len(late_nm), 'arrival')} seen only within {_WHOLE_DESCENT_NM} NM, "
            f"typically from {late_nm.median():.0f} NM."
        )
    return text


def _cost_notes(timed: pd.DataFrame, prices: Prices) -> list[str]:
    own = [name for name, price in _STANDARD_PRICES.items() if getattr(prices, name) != price]
    source = "These are from EUROCONTROL's Standard Inputs for Economic Analyses 10.0.1, with delay at 2022 prices"
    if own:
        source = "These are your own" if len(own) == len(_STANDARD_PRICES) else f"{source}, but for your {listed(own)}"
    notes = [
        f"A minute costs €{prices.delay_eur_per_min:g}, fuel included, whatever the aircraft. Fuel is at "
        f"€{prices.fuel_eur_per_kg:g} a kg, and CO₂, which comes on top, at €{prices.co2_eur_per_t:g} a tonne. "
        f"{source}."
    ]
    if (fuelled := timed["additional_fuel_kg"].count()) > 0:
        notes.append(
            f"The fuel of the {counted(fuelled, 'arrival')} of known type cost "
            f"€{timed['fuel_cost_eur'].sum():,.0f}, and its CO₂ €{timed['co2_cost_eur'].sum():,.0f}."
        )
    if (heavy := (timed["fuel_cost_eur"] > timed["cost_eur"])[timed["additional_s"] > 0].sum()) > 0:
        notes.append(
            f"For {counted(heavy, 'arrival')}, fuel alone cost more than that price of a minute. It is an average "
            "over all aircraft, so do not compare airlines or flights by cost."
        )
    return notes


def _departures(timed: pd.DataFrame, area: TerminalArea) -> list[str]:
    bases, runways = timed["reference_basis"].value_counts(), timed["runway_basis"].value_counts()
    notes = []
    if PRU in bases:
        by_the_rules = timed["additional_s"][(timed["reference_basis"] == PRU) & ~timed["is_night"]]
        days = (timed["arrived"].max() - timed["arrived"].min()).days + 1
        notes.append(
            f"By the PRU's rules alone, the mean is {by_the_rules.mean() / 60:.1f} min over "
            f"{counted(len(by_the_rules), 'daytime arrival')}. The references rest on the last "
            f"{counted(min(days, 365), 'day')} of these flights; the PRU's rest on twelve rolling months."
        )
    if ESTIMATED in bases:
        notes.append(
            f"For {counted(bases[ESTIMATED], 'arrival')}, the sector and runway have too few flights for the PRU's "
            "reference, and the PRU would give no value. Their unimpeded time is estimated, as the quickest way along "
            "the tracks that were flown. A delay that every flight had in the same place is not seen."
        )
        notes += _unmatched(timed[timed["reference_basis"] == ESTIMATED])
    if GIVEN in bases:
        notes.append(f"For {counted(bases[GIVEN], 'arrival')}, the unimpeded time is one that you gave.")
    if (nights := timed["is_night"].sum()) > 0:
        by_day_min = timed["additional_s"][~timed["is_night"]].mean() / 60
        without = f" Without them, the mean is {by_day_min:.1f} min." if nights < len(timed) else ""
        notes.append(f"The PRU leaves out landings from 22:00 to 06:59 local time. Here {nights:,} count.{without}")
    if changed := [
        f"{name} is {getattr(area, name):g}" for name, rule in _PRU_RULES.items() if getattr(area, name) != rule
    ]:
        notes.append(f"Unlike the PRU's rules, {listed(changed)}.")
    notes.append(
        "The PRU has flight plans, airports' landing times and its own sectors. Here all three come from the tracks, "
        "and aircraft that never reach 150 kt are left out as visual flights."
    )
    if TRACKS in runways:
        notes.append(
            f"The runway of {counted(runways[TRACKS], 'arrival')} is in no table, and is inferred from the tracks."
        )
    if IN_USE in runways:
        notes.append(
            f"The runway of {counted(runways[IN_USE], 'arrival')} is not seen, and is taken as the one in use."
        )
    return notes


def _unmatched(estimated: pd.DataFrame) -> list[str]:
    """An estimate joins the best stretches of several flights, so it may be a time that none came near."""
    unheld_s = estimated["additional_s"] - estimated["inner_holding_s"]
    groups = unheld_s.groupby([estimated[name] for name in ("airport", "entry_sector", "runway")]).agg(["min", "size"])
    groups = groups[groups["min"] > _UNMATCHED_S].sort_values("size", ascending=False, kind="stable")
    if groups.empty:
        return []
    names = listed([f"{airport} {sector} to {runway}" for airport, sector, runway in groups.index])
    return [
        f"No flight of {names} ({counted(groups['size'].sum(), 'arrival')}) came within {_UNMATCHED_S // 60} min of "
        "its estimated time, even without its holding. If the short ways that others flew are seldom open, the PRU "
        "would find less additional time there."
    ]


def _type_notes(rows: pd.DataFrame) -> list[str]:
    notes = []
    unknown = rows["typecode"][rows["fuel_basis"].isna()].fillna("aircraft with no type").value_counts()
    if len(unknown):
        notes.append(
            f"No fuel for {listed([f'{name} ({count:,})' for name, count in unknown.items()], 8)}. Give types in "
            "`aircraft`, or a stand-in under holding.fuel.stand_ins."
        )
    if by_class := sorted(set(rows["typecode"][rows["fuel_basis"].isin(["class"])])):
        notes.append(f"With no model of their own, and so at the rate of their class: {listed(by_class, 8)}.")
    borrowed = rows[rows["fuel_basis"].isin(["stand-in"])]
    if pairs := sorted(set(borrowed["typecode"] + " as " + borrowed["fuel_type"])):
        notes.append(f"Flown as a type of like size: {listed(pairs, 8)}.")
    return notes


def holding_notes(body: Body) -> list[str]:
    holdings, periods = body.holdings, body.periods
    notes = [
        "An hour is covered if an arrival was seen near the airport in it. Other hours have no data, which is not "
        "no holding.",
        *_type_notes(holdings),
    ]
    if len(holdings):
        notes.append(
            f"Of {counted(len(holdings), 'holding')}, {(holdings['kind'] == 'orbit').sum():,} are orbits, and "
            f"traffic's network also flags {holdings['network_agrees'].sum():,}."
        )
    if (reported := periods["metar"].notna()).any():
        notes.append(
            f"Of {len(periods):,} half hours, {reported.sum():,} have a METAR near enough, and "
            f"{(reported & periods[list(FEATURES)].isna().any(axis=1)).sum():,} of those lack a feature."
        )
    return notes
