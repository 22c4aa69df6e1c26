"""What stands at the top of the answer: the headline, the tiles, and the figures by which runs are compared."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from airside.airports.names import city_of
from airside.prediction.landings.scoring import BANDS
from airside.prediction.report.wording import shown_horizon_s
from airside.reporting.words import counted, number

_MOST_WORDS = 30
_UNNAMED = "on other routes"  # beside a place that has a name


@dataclass(frozen=True)
class Opening:
    """All of it is of real flights, or all of simulated ones."""

    simulated: bool
    flights: int
    longest_s: int
    positions: pd.DataFrame  # the scores at one horizon for each `place`, the one with the most predictions first
    landings: pd.DataFrame  # the totals within 40 NM for each `airport`, likewise

    @classmethod
    def of(
        cls, flights: pd.DataFrame, scores: pd.DataFrame, totals: pd.DataFrame, places: dict[str, str], longest_s: int
    ) -> Self:
        simulated = bool(flights["simulated"].all())
        scores = scores[scores["simulated"] == simulated]
        if len(scores):
            scores = scores[scores["horizon_s"] == shown_horizon_s(scores["horizon_s"])]
            scores = scores.assign(place=scores["dataset"].map(places)).sort_values("predictions", ascending=False)
        totals = totals[(totals["simulated"] == simulated) & (totals["band"] == BANDS[0])]
        return cls(simulated, len(flights), longest_s, scores, totals.sort_values("estimates", ascending=False))

    def headline(self) -> str:
        """One sentence, which names a second place if it has room."""
        longer = self._sentence(most_places=2)
        return longer if len(longer.split()) <= _MOST_WORDS else self._sentence(most_places=1)

    def _sentence(self, most_places: int) -> str:
        if self.positions.empty:
            sentence = (
                f"positions of {counted(self.flights, 'flight')} are predicted up to {_span(self.longest_s)} ahead"
            )
            sentence += "" if len(self.landings) else ", with no new flight to check them against"
        else:
            named = self._by_place().head(most_places)
            misses = " and ".join(f"{_length(miss_m)}{_around(place)}" for place, miss_m in named.items())
            sentence = f"on average, predictions {self._ahead} ahead miss by {misses}"
        if len(self.landings):
            sentence += f"; within 40 NM of {self._city}, landing times miss by {self._landing_s:.0f} s"
        return f"Simulated: {sentence}." if self.simulated else f"{sentence[0].upper()}{sentence[1:]}."

    def tiles(self) -> dict[str, str]:
        tiles = {}
        if len(self.positions):
            for place, miss_m in self._by_place().head(2).items():
                tiles[f"Mean miss {self._ahead} ahead{_around(place)}"] = _length(miss_m)
            tiles[f"Mean altitude miss {self._ahead} ahead"] = f"{self._mean('airside_ft'):,.0f} ft"
            tiles["Positions within their 90% radius"] = number(self._mean("radius_covers"), ".0%")
        if len(self.landings):
            tiles[f"Mean miss of {self._city} landing times, within 40 NM"] = f"{self._landing_s:,.0f} s"
        return tiles

    def headline_metrics(self) -> dict[str, float | None]:
        ahead = f", {self._ahead} ahead" if len(self.positions) else ""
        return {
            f"Mean position miss{ahead} (m)": self._mean("airside_m") if ahead else None,
            f"Mean altitude miss{ahead} (ft)": self._mean("airside_ft") if ahead else None,
            "Positions within their 90% radius (%)": 100 * self._mean("radius_covers") if ahead else None,
            "Mean miss of landing times, within 40 NM (s)": _miss_s(self.landings) if len(self.landings) else None,
        }

    @property
    def _ahead(self) -> str:
        return _span(self.positions["horizon_s"].iloc[0])

    @property
    def _city(self) -> str:
        return city_of(self.landings["airport"].iloc[0])

    @property
    def _landing_s(self) -> float:
        """At all of that city's airports."""
        return _miss_s(self.landings[self.landings["airport"].map(city_of) == self._city])

    def _mean(self, name: str) -> float:
        return float(np.average(self.positions[name], weights=self.positions["predictions"]))

    def _by_place(self) -> pd.Series:
        sums = self.positions.eval("miss_m = airside_m * predictions").groupby("place", sort=False)
        misses = sums["miss_m"].sum() / sums["predictions"].sum()
        return misses.rename({"": _UNNAMED}) if len(misses) > 1 else misses


def _miss_s(totals: pd.DataFrame) -> float:
    return float(totals["miss_s"].sum() / totals["estimates"].sum())


def _span(seconds: int) -> str:
    return counted(seconds // 60, "minute") if seconds % 60 == 0 else f"{seconds} s"


def _length(metres: float) -> str:
    return f"{metres / 1000:,.1f} km" if metres >= 1000 else f"{metres:.0f} m"


def _around(place: object) -> str:
    return f" {place}" if place == _UNNAMED else f" around {place}" if place else ""
