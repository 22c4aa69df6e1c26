"""What the register comes to: the headline, the tiles, and the rates."""

from typing import Any

import pandas as pd

from airside.airports.places import airports
from airside.conflict.losses.rates import LEVELS, with_rate
from airside.conflict.minima import EN_ROUTE
from airside.conflict.report.cases import CONTEXTS, flight_names, spoken
from airside.flights.units import M_PER_NM
from airside.reporting.page import Grid
from airside.reporting.viewer import Bars, Case, Chart
from airside.reporting.words import number

_MOST_WORDS_OF_A_PLACE, _MOST_WORDS_OF_A_FLIGHT, _MOST_PLACES = 3, 1, 50
# With fewer, one loss more or less would swamp a rate.
_FEWEST_HOURS = 1.0


def totals(losses: pd.DataFrame, rates: pd.DataFrame) -> dict[str, Any]:
    counted, hours = losses[losses["counted"]], float(rates["flight_hours"].sum())
    return {
        "flight_hours": hours,
        "losses": len(losses),
        "counted": len(counted),
        "counted_per_1000_hours": 1000 * len(counted) / hours if hours else None,
        "near_collisions": int(counted["near_collision"].sum()),
        "tcas_reached": int(counted["tcas_reached"].sum()),
        "least_kept_share": counted["kept_share"].min(),
        "warned": int((counted["warning_time_s"] > 0).sum()),
        "by_context": losses["context"][~losses["counted"]].value_counts().to_dict(),
    }


def headline(losses: pd.DataFrame, rates: pd.DataFrame) -> str:
    """`losses` come with the gravest first."""
    counted, total_hours = losses[losses["counted"]], rates["flight_hours"].sum()
    hours = f"{total_hours:,.{0 if total_hours >= 10 else 1}f} flight hours"
    if counted.empty:
        by_place = rates.groupby("place")["flight_hours"].sum()
        where = f", flown mostly {place_words(str(by_place.idxmax()))}" if len(by_place) else ""
        return f"No loss of separation that counts was found in {hours}{where}."
    worst = counted.iloc[0]
    a, b = (_first_words(flight_names(counted, side).iloc[0], _MOST_WORDS_OF_A_FLIGHT) for side in "ab")
    a, b = ("an unnamed aircraft" if name == "unnamed" else name for name in (a, b))
    metres = worst["horizontal_m"]
    apart = f"{metres:,.0f} m" if metres < M_PER_NM / 2 else f"{metres / M_PER_NM:.1f} NM"
    how_often = f"once in {hours}:" if len(counted) == 1 else f"{len(counted):,} times in {hours}; at worst,"
    return (
        f"Separation was lost {how_often} {a} and {b} were {apart} and {worst['vertical_ft']:,.0f} ft apart "
        f"{place_words(worst['place'])}."
    )


def place_words(place: str) -> str:
    if place == EN_ROUTE:
        return place
    if place not in airports().index:
        return f"in {_first_words(place, _MOST_WORDS_OF_A_PLACE)}"
    name = airports()["name"][place].replace(" International", "").removesuffix(" Airport")
    return f"near {name if len(name.split()) <= _MOST_WORDS_OF_A_PLACE and '.' not in name else place}"


def _first_words(text: str, most: int) -> str:
    return " ".join(text.split()[:most])


def tiles(total: dict[str, Any]) -> dict[str, str]:
    shown = {
        "Losses that count": f"{total['counted']:,}",
        "Per 1,000 flight hours": number(total["counted_per_1000_hours"], ",.1f"),
        "Near collisions": f"{total['near_collisions']:,}",
    }
    if not total["counted"]:
        return shown
    return shown | {
        "Least share of the minimum kept": f"{total['least_kept_share']:.0%}",
        "Warned of by an alert": f"{total['warned']:,} of {total['counted']:,}",
    }


def context_grid(total: dict[str, Any]) -> Grid:
    rows = [
        {"Context": spoken(name), "Meaning": CONTEXTS[name], "Losses": f"{count:,}"}
        for name, count in total["by_context"].items()
    ]
    return Grid("Why the others do not count.", rows, text_columns=2)


def rate_parts(rates: pd.DataFrame) -> list[Any]:
    by_place, by_level, by_day = (
        with_rate(rates.groupby(name)[["flight_hours", "losses", "counted"]].sum())
        for name in ("place", "level", "day")
    )
    by_place = by_place.sort_values(["counted", "flight_hours"], ascending=False)
    cut = f" These are the first {_MOST_PLACES} of {len(by_place):,}." if len(by_place) > _MOST_PLACES else ""
    daily = Chart(
        "Losses that count", [Bars("", pd.to_datetime(by_day.index, utc=True), by_day["counted"])], "Day (UTC)"
    )
    return [
        f"A rate needs {_FEWEST_HOURS:g} flight hour, and one that rests on a few losses is rough.",
        _rate_grid(
            f"By place: your polygon, or the nearest airport in a terminal area.{cut}", "Place", by_place[:_MOST_PLACES]
        ),
        _rate_grid("By level.", "Level", by_level.loc[[name for name in LEVELS if name in by_level.index]]),
        *([Case("By day", [daily])] if len(by_day) > 2 else []),
        _rate_grid("By day.", "Day (UTC)", by_day, is_folded=len(by_day) > 7),
    ]


def _rate_grid(caption: str, heading: str, rates: pd.DataFrame, is_folded: bool = False) -> Grid:
    per_1000 = 1000 * rates["counted_per_hour"].where(rates["flight_hours"] >= _FEWEST_HOURS)
    rows = [
        {
            heading: str(row.Index),
            "Flight hours": f"{row.flight_hours:,.1f}",
            "Losses that count": f"{row.counted:,}",
            "Per 1,000 flight hours": number(rate, ",.1f"),
            "Others": f"{row.losses - row.counted:,}",
        }
        for row, rate in zip(rates.itertuples(), per_1000, strict=True)
    ]
    return Grid(caption, rows, is_folded=is_folded)
