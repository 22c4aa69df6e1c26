"""The figures of one body of data, simulated or real, and the sentence that gives them."""

from dataclasses import dataclass
from typing import Any, Self

import pandas as pd

from airside.arrays import ratio
from airside.flights.performance import CO2_PER_FUEL
from airside.holding.causes.attribution import Attribution, holding_rows
from airside.holding.causes.model import CauseModel
from airside.holding.causes.shares import weather_shares
from airside.holding.efficiency.survey import Survey
from airside.reporting.words import counted, listed, mass


@dataclass(frozen=True)
class Body:
    simulated: bool
    holdings: pd.DataFrame  # those of arrivals
    elsewhere: pd.DataFrame  # those with no airport
    arrivals: pd.DataFrame
    periods: pd.DataFrame
    paths: pd.DataFrame
    shares: dict[str, dict[str, float]]

    @classmethod
    def of(cls, simulated: bool, survey: Survey, attribution: Attribution, model: CauseModel) -> Self:
        holdings, arrivals, paths = (
            table[table["simulated"] == simulated]
            for table in (holding_rows(survey.holdings, attribution.periods), survey.arrivals, survey.paths)
        )
        its = (attribution.periods["simulated"] == simulated).to_numpy(bool)
        periods, is_placed = attribution.periods[its], holdings["airport"].notna()
        shares = (
            weather_shares(periods, attribution.chances[:, its], model.prior, model.threshold > 0.5)
            if its.any()
            else {}
        )
        return cls(simulated, holdings[is_placed], holdings[~is_placed], arrivals, periods, paths, shares)

    @property
    def is_table(self) -> bool:
        return "arrivals" not in self.periods

    @property
    def has_causes(self) -> bool:
        return bool(self.shares.get("periods", {"unknown": 1})["unknown"] < 0.9999)

    def metrics(self) -> dict[str, Any]:
        held = self.periods[self.periods["has_holding"]]
        return {
            **({} if self.is_table else totals(self.arrivals, self.holdings)),
            "hours_covered": None if self.is_table else self.periods["start"].nunique() / 2,
            "periods_with_holding": len(held),
            "periods_without_fuel": int(held["fuel_kg"].isna().sum()),
            "fuel_kg": held["fuel_kg"].sum(min_count=min(len(held), 1)),
            "holdings_without_airport": len(self.elsewhere),
            "shares": self.shares,
            "unknown_because": held["unknown_because"].value_counts().to_dict(),
        }

    def headline(self) -> str:
        facts = self.metrics()
        fuel = f"{mass(facts['fuel_kg'])} of fuel ({mass(facts['fuel_kg'] * CO2_PER_FUEL)} of CO₂)"
        if self.is_table:
            burnt = f" The others burnt {fuel}." if pd.notna(facts["fuel_kg"]) else ""
            return (
                f"Of {facts['periods_with_holding']:,} half hours with holding, {facts['periods_without_fuel']:,} have "
                f"no fuel figure.{burnt} {self._blame()}"
            )
        others = len(self.elsewhere)
        apart = (
            f" {counted(others, 'holding')} with no arrival airport took "
            f"{self.elsewhere['holding_s'].sum() / 60:,.0f} min." * bool(others)
        )
        if self.arrivals.empty:
            return f"No flight is seen to arrive, so nothing is known of holding at any airport.{apart}"
        where = listed(self.arrivals["airport"].value_counts().index.tolist())
        opening = (
            f"{'Simulated: ' * self.simulated}{facts['held_share']:.0%} of "
            f"{counted(facts['arrivals'], 'arrival')} at {where} held"
        )
        hours = f"in the {facts['hours_covered']:,g} h covered"
        if self.holdings.empty:
            return f"{opening} {hours}.{apart}"
        covers = (
            f"Fuel covers {facts['holdings_with_fuel']:,} of {counted(facts['holdings'], 'holding')} and "
            f"{facts['fuel_covers_minutes']:.0%} of their minutes"
        )
        extra = facts["additional_minutes_per_arrival"]
        additional = f", with {extra:.1f} min of additional time in the terminal area" * bool(pd.notna(extra))
        burnt = f"{covers}: {fuel}." if facts["holdings_with_fuel"] else f"{covers}, for lack of known aircraft types."
        return (
            f"{opening} {hours}, {facts['minutes_per_arrival']:.1f} min per arrival{additional}. {burnt} "
            f"{self._blame()}{apart}"
        )

    def _blame(self) -> str:
        if not self.has_causes:
            return "The cause is unknown."
        name = "fuel" if "fuel" in self.shares else "minutes" if "minutes" in self.shares else "periods"
        share = self.shares[name]
        is_partly_known = share["unknown"] >= 0.005
        text = f"Weather caused {'at least ' * bool(is_partly_known)}{share['weather']:.0%} of the {name}"
        if share["inferred"] >= 0.005:
            text += (
                f" (90% interval {share['low']:.0%} to {share['high']:.0%}; {share['shift_low']:.0%} to "
                f"{share['shift_high']:.0%} under the shift from regulated periods)"
            )
        if is_partly_known:
            text += f", and may have caused the {share['unknown']:.0%} whose cause is unknown"
        if share["in_fair_weather"] > share["weather"] / 2:
            text += (
                f". But {share['in_fair_weather']:.0%} is only the model's floor: those METARs show nothing adverse, "
                "and some weather regulations have had such reports"
            )
        return f"{text}."


def totals(arrivals: pd.DataFrame, holdings: pd.DataFrame) -> dict[str, Any]:
    seconds, has_fuel = holdings["holding_s"], holdings["fuel_kg"].notna()
    return {
        "arrivals": len(arrivals),
        "held_share": (arrivals["holdings"] > 0).mean(),
        "holdings": len(holdings),
        "orbits": int((holdings["kind"] == "orbit").sum()),
        "minutes_per_arrival": arrivals["holding_s"].mean() / 60,
        "additional_minutes_per_arrival": arrivals["additional_s"].mean() / 60,
        "holdings_with_fuel": int(has_fuel.sum()),
        "fuel_covers_minutes": float(ratio(seconds[has_fuel].sum(), seconds.sum())),
        "fuel_kg": holdings["fuel_kg"].sum(min_count=min(len(holdings), 1)),
    }
