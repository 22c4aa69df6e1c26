"""The figures of one body of data, simulated or real, and the paragraph that gives them."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import pandas as pd

from airside.flights.aircraft.performance import CO2_PER_FUEL
from airside.holding.causes.attribution import Attribution
from airside.holding.causes.model import CauseModel
from airside.holding.causes.shares import weather_shares
from airside.holding.efficiency.survey import Survey
from airside.holding.efficiency.terminal_area import ESTIMATED
from airside.holding.report.totals import breakdowns, totals, with_holding_counts
from airside.holding.settings import Prices
from airside.holding.tables import with_costs
from airside.reporting.words import counted, listed, mass, number


@dataclass(frozen=True)
class Body:
    simulated: bool
    holdings: pd.DataFrame  # those of arrivals
    elsewhere: pd.DataFrame  # those with no airport
    arrivals: pd.DataFrame
    periods: pd.DataFrame
    references: pd.DataFrame
    paths: pd.DataFrame
    routes: pd.DataFrame
    shares: dict[str, dict[str, float]]

    @classmethod
    def of(cls, simulated: bool, survey: Survey, attribution: Attribution, model: CauseModel, prices: Prices) -> Self:
        holdings, arrivals, references, paths, routes = (
            table[table["simulated"] == simulated]
            for table in (survey.holdings, survey.arrivals, survey.references, survey.paths, survey.routes)
        )
        its = (attribution.periods["simulated"] == simulated).to_numpy(bool)
        periods, is_placed = attribution.periods[its], holdings["airport"].notna()
        shares = (
            weather_shares(periods, attribution.chances[:, its], model.prior, model.threshold > 0.5)
            if its.any()
            else {}
        )
        return cls(
            simulated=simulated,
            holdings=holdings[is_placed],
            elsewhere=holdings[~is_placed],
            arrivals=with_holding_counts(with_costs(arrivals, prices), holdings[is_placed]),
            periods=periods,
            references=references[references["flights"] > 0],
            paths=paths,
            routes=routes,
            shares=shares,
        )

    @cached_property
    def by(self) -> dict[str, list[dict[str, Any]]]:
        return {} if self.is_table else breakdowns(self.arrivals, self.holdings)

    @property
    def is_table(self) -> bool:
        return "arrivals" not in self.periods

    @property
    def has_causes(self) -> bool:
        return bool(self.shares.get("periods", {"unknown": 1})["unknown"] < 0.9999)

    @property
    def main_share(self) -> tuple[str, dict[str, float]]:
        """Of the holding's fuel, or else of what is known."""
        name = next(name for name in ("fuel", "minutes", "periods") if name in self.shares)
        return name, self.shares[name]

    def metrics(self) -> dict[str, Any]:
        held = self.periods[self.periods["has_holding"]]
        return {
            **({} if self.is_table else totals(self.arrivals)),
            "hours_covered": None if self.is_table else self.periods["start"].nunique() / 2,
            "periods_with_holding": len(held),
            "periods_without_fuel": int(held["fuel_kg"].isna().sum()),
            "fuel_kg": held["fuel_kg"].sum(min_count=min(len(held), 1)),
            "holdings_without_airport": len(self.elsewhere),
            "shares": self.shares,
            "unknown_because": held["unknown_because"].value_counts().to_dict(),
        }

    def paragraph(self) -> str:
        facts = self.metrics()
        if self.is_table:
            burnt = f" The others burnt {_fuel(facts['fuel_kg'])}." if pd.notna(facts["fuel_kg"]) else ""
            return (
                f"Of {facts['periods_with_holding']:,} half hours with holding, {facts['periods_without_fuel']:,} have "
                f"no fuel figure.{burnt} {self._blame()}"
            )
        return f"{self._additional_time(facts)} {self._holding(facts)}"

    def _additional_time(self, facts: dict[str, Any]) -> str:
        where = listed(self.arrivals["airport"].value_counts().index.tolist())
        opening = (
            f"{'Simulated: ' if self.simulated else ''}{counted(facts['arrivals'], 'arrival')} at {where} in the "
            f"{facts['hours_covered']:,g} h covered, with {counted(facts['go_arounds'], 'go-around')}."
        )
        timed, fuelled = facts["timed_arrivals"], facts["timed_arrivals_with_fuel"]
        if not timed:
            return f"{opening} None has an additional time ({self.arrivals['untimed_because'].mode()[0]})."
        estimated = (self.arrivals["reference_basis"] == ESTIMATED).sum()
        remarks = [f"{timed:,} timed"] if timed < facts["arrivals"] else []
        if estimated:
            remarks.append("reference estimated" + (f" for {estimated:,}" if estimated < timed else ""))
        text = f"{opening} Additional time was {number(facts['additional_minutes_per_arrival'], '.1f')} min per arrival"
        text += f" ({'; '.join(remarks)})" if remarks else ""
        text += f", which cost €{number(facts['cost_eur'], ',.0f')}"
        if fuelled:
            text += f" and burnt {_fuel(facts['additional_fuel_kg'])}"
            text += f" in the {fuelled:,} of known type" if fuelled < timed else ""
        return f"{text}.{self._overlap()}"

    def _overlap(self) -> str:
        """So that no reader adds the holding to the additional time, or takes it all to be in there."""
        if not (held_s := self.arrivals["holding_s"].sum()):
            return ""
        share = self.arrivals["inner_holding_s"][self.arrivals["additional_s"].notna()].sum() / held_s
        return " That includes the holding." if share >= 0.995 else f" That includes {share:.0%} of the holding."

    def _holding(self, facts: dict[str, Any]) -> str:
        if self.holdings.empty:
            return "None held."
        covers = (
            f"Fuel covers {facts['holdings_with_fuel']:,} of {counted(facts['holdings'], 'holding')} and "
            f"{facts['fuel_covers_minutes']:.0%} of their minutes"
        )
        burnt = f": {_fuel(facts['fuel_kg'])}" if facts["holdings_with_fuel"] else ", for lack of known aircraft types"
        held = f"{facts['held_share']:.0%} held, {facts['minutes_per_arrival']:.1f} min per arrival"
        return f"{held}. {covers}{burnt}. {self._blame()}"

    def _blame(self) -> str:
        if not self.has_causes:
            return "The cause is unknown."
        name, share = self.main_share
        is_partly_known = share["unknown"] >= 0.005
        what = "periods" if name == "periods" else f"holding {name}"
        text = f"Weather caused {'at least ' if is_partly_known else ''}{share['weather']:.0%} of the {what}"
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


def _fuel(fuel_kg: float) -> str:
    return f"{mass(fuel_kg)} of fuel ({mass(fuel_kg * CO2_PER_FUEL)} of CO₂)"
