"""Additional time in the terminal area (ASMA): the time from its edge to landing, less that of an unimpeded flight.

The method is that of EUROCONTROL's Performance Review Unit (PRU): Additional ASMA Time, edition 01.00, March 2023.
"""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from airside.airports.places import airports
from airside.arrays import wrap_deg
from airside.errors import AirsideError
from airside.flights.aircraft.types import HELICOPTER
from airside.holding.efficiency.arrivals import classes_of
from airside.holding.efficiency.fuel import LEG
from airside.holding.efficiency.sectors import entry_sectors
from airside.holding.efficiency.unimpeded import unimpeded_s
from airside.holding.settings import TerminalArea

GIVEN, PRU, ESTIMATED = "given", "pru", "estimated"
GROUP = ["simulated", "airport", "entry_sector", "runway"]
NOT_LANDED, NO_ENTRY, NO_RUNWAY = "not seen to land", "not seen to enter", "runway not known"
TOO_LONG, TOO_SLOW = "over 120 minutes", "helicopter or light aircraft"
_LONGEST_S = 7200.0
# The PRU sees only instrument flights. Tracks do not show the flight rules, so speed stands in for them.
_SLOWEST_KT = 150.0
_DAY_HOURS = range(7, 22)
_REFERENCE_SPAN = pd.DateOffset(months=12)
# An estimate rests on the least delayed flights of each sector and runway, up to so many.
_MOST_ROUTES = 20
_PARALLEL_DEG = 15.0


def with_additional_time(
    arrivals: pd.DataFrame, routes: Iterable[pd.DataFrame], given: pd.DataFrame, settings: TerminalArea
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The arrivals with their `entry_sector`, `reference_s`, `reference_basis` and `additional_s`, and the references.

    An arrival that has no additional time says why in `untimed_because`.
    """
    arrivals = _with_sectors(arrivals, given)
    references = _reference_times(arrivals, routes, given, settings)
    of_group = arrivals[GROUP].merge(references, how="left", on=GROUP).set_axis(arrivals.index)
    of_group = of_group[["reference_s", "basis"]].where(arrivals["untimed_because"].isna())
    arrivals = arrivals.assign(reference_s=of_group["reference_s"], reference_basis=of_group["basis"])
    return arrivals.assign(additional_s=arrivals["terminal_s"] - arrivals["reference_s"]), references


def _with_sectors(arrivals: pd.DataFrame, given: pd.DataFrame) -> pd.DataFrame:
    """Adds `entry_sector`, `is_night`, and `untimed_because` for arrivals that can have no additional time."""
    sector, is_night = pd.Series(pd.NA, arrivals.index, "string"), pd.Series(False, arrivals.index)
    for (_, airport), its in arrivals.groupby(["simulated", "airport"]):
        listed = given["entry_sector"][given["airport"] == airport].unique()
        sector[its.index] = entry_sectors(its["entry_bearing_deg"], listed)
        is_night[its.index] = ~its["arrived"].dt.tz_convert(airports().at[airport, "timezone"]).dt.hour.isin(_DAY_HOURS)
    reasons = {
        NOT_LANDED: ~arrivals["landed"],
        TOO_SLOW: classes_of(arrivals["typecode"]).isin([HELICOPTER]) | (arrivals["fastest_kt"] < _SLOWEST_KT),
        NO_ENTRY: arrivals["entered"].isna(),
        TOO_LONG: arrivals["terminal_s"] > _LONGEST_S,
        NO_RUNWAY: arrivals["runway"].isna(),
    }
    because = np.select([each.to_numpy(bool) for each in reasons.values()], list(reasons), "")
    return arrivals.assign(
        entry_sector=sector,
        is_night=is_night,
        untimed_because=pd.Series(because, arrivals.index, "string").replace("", pd.NA),
    )


def _reference_times(
    arrivals: pd.DataFrame, routes: Iterable[pd.DataFrame], given: pd.DataFrame, settings: TerminalArea
) -> pd.DataFrame:
    """The `reference_s` of each airport, entry sector and runway, its `basis`, and the `flights` timed in it.

    Rows of `given` that no flight uses are kept, for the run after this.
    """
    if len(other_nm := given["radius_nm"][(given["radius_nm"] - settings.radius_nm).abs() > 0.01]):
        raise AirsideError(
            f"reference_times: these are times from {other_nm.iloc[0]:g} NM, but holding.terminal_area.radius_nm is "
            f"{settings.radius_nm:g}. Set that radius, or leave the table out."
        )
    timed = arrivals[arrivals["untimed_because"].isna()]
    table = timed.groupby(GROUP).size().rename("flights").reset_index()
    table = table.merge(given[[*GROUP[1:], "reference_s"]], how="outer", on=GROUP[1:])
    table = table.assign(simulated=table["simulated"].eq(True), flights=table["flights"].fillna(0).astype(int))
    table = table.set_index(GROUP)
    reference_s = table["reference_s"].fillna(settings.reference_s or np.nan)
    basis = pd.Series(GIVEN, table.index, "string").where(reference_s.notna())
    reference_s = reference_s.fillna(_by_percentile(timed, settings))
    basis = basis.mask(basis.isna() & reference_s.notna(), PRU).fillna(ESTIMATED)
    lacking = table.index[reference_s.isna()].get_level_values("airport")
    reference_s = reference_s.fillna(_estimated(timed[timed["airport"].isin(lacking)], routes))
    table = table.assign(reference_s=reference_s.round(), basis=basis, radius_nm=settings.radius_nm)
    return table.sort_index().reset_index()[[*GROUP[1:], "reference_s", "flights", "basis", "radius_nm", "simulated"]]


def _by_percentile(timed: pd.DataFrame, settings: TerminalArea) -> pd.Series:
    """Of the daytime landings of the last twelve months, in the groups that have enough."""
    latest = timed.groupby(GROUP[:2])["arrived"].transform("max")
    sample = timed[~timed["is_night"] & (timed["arrived"] > latest - _REFERENCE_SPAN)]
    low_s = sample.groupby(GROUP)["terminal_s"].transform("quantile", settings.reference_percentile / 100)
    fastest = sample.assign(low_s=low_s)[sample["terminal_s"] <= low_s].groupby(GROUP)["low_s"]
    return fastest.first()[fastest.size() >= settings.fewest_unimpeded]


def _estimated(timed: pd.DataFrame, routes: Iterable[pd.DataFrame]) -> pd.Series:
    by_delay = timed.assign(unheld_s=timed["terminal_s"] - timed["inner_holding_s"]).sort_values(["unheld_s", *LEG])
    chosen = by_delay.groupby(GROUP).head(_MOST_ROUTES)
    labels = chosen[LEG].assign(arrival=chosen.index)
    flown = pd.concat(chunk.merge(labels, on=LEG) for chunk in routes).sort_values("arrival", kind="stable")
    quickest_s = pd.Series(np.nan, chosen.index)
    for _, left in chosen.groupby(GROUP[:2]):
        course_deg = left.groupby("runway")["track"].transform("first")
        while len(left):
            is_parallel = np.abs(wrap_deg(course_deg[left.index] - course_deg[left.index[0]])) <= _PARALLEL_DEG
            together, left = left[is_parallel], left[~is_parallel]
            quickest_s.update(unimpeded_s(flown[flown["arrival"].isin(together.index)], together))
    estimate_s = chosen.assign(quickest_s=quickest_s).groupby(GROUP)["quickest_s"].median()
    # Where hardly a flight is delayed, the estimate must not be slower than most of them.
    return estimate_s.clip(upper=timed.groupby(GROUP)["terminal_s"].median())
