"""The table of half hours: how much holding each had, in what weather, and under what regulation."""

import numpy as np
import pandas as pd

from airside.errors import AirsideError
from airside.holding.efficiency.airspeeds import PERIOD_S
from airside.readers import read_metars
from airside.readers.metars import NIL
from airside.readers.regulations import read_regulations
from airside.readers.sources import InputFiles
from airside.weather.metar import FEATURES, decode_metars

PERIOD = pd.Timedelta(seconds=PERIOD_S)
KEYS = ["simulated", "airport", "start"]


def list_periods(
    arrivals: pd.DataFrame,
    slices: pd.DataFrame,
    metars: InputFiles,
    regulations: InputFiles,
    *,
    max_age_min: float,
    metar_month: str | None,
    day_first: bool | None,
) -> pd.DataFrame:
    """The half hours of `count_periods`, each with its weather and its regulation."""
    periods = count_periods(arrivals, slices)
    periods = with_weather(periods, read_metars(metars, periods["start"], metar_month, day_first), max_age_min)
    return numbered(with_regulations(periods, read_regulations(regulations, day_first)))


def count_periods(arrivals: pd.DataFrame, slices: pd.DataFrame) -> pd.DataFrame:
    """A row for each airport and half hour in which an arrival was seen near it. Other times are not covered."""
    first, last = arrivals["near_from"].dt.floor(PERIOD), arrivals["arrived"].dt.floor(PERIOD)
    each = arrivals.index.repeat((last - first) // PERIOD + 1)
    seen = arrivals.loc[each, ["simulated", "airport", "dataset"]].assign(start=first[each].array)
    seen["start"] += seen.groupby(level=0).cumcount().to_numpy() * PERIOD
    landing = arrivals.assign(start=last, has_held=arrivals["holdings"] > 0).groupby(KEYS)
    holding = slices.assign(fuelled_s=slices["holding_s"].where(slices["fuel_kg"].notna(), 0)).groupby(KEYS)
    periods = pd.DataFrame({"source": seen.groupby(KEYS)["dataset"].first()})
    periods = periods.reindex(periods.index.union(holding.size().index))

    def counted(totals: pd.Series) -> pd.Series:
        return totals.reindex(periods.index, fill_value=0)

    return periods.assign(
        arrivals=counted(landing.size()),
        held_arrivals=counted(landing["has_held"].sum()),
        holding_flights=counted(holding["flight_id"].nunique()),
        holding_s=counted(holding["holding_s"].sum()),
        fuelled_s=counted(holding["fuelled_s"].sum()),
        fuel_kg=counted(holding["fuel_kg"].sum(min_count=1)),
        go_arounds=counted(landing["go_arounds"].sum()),
        level_s=counted(landing["level_s"].sum()),
        timed_arrivals=counted(landing["additional_s"].count()),
        fuelled_arrivals=counted(landing["additional_fuel_kg"].count()),
        additional_s=landing["additional_s"].sum(min_count=1),
        additional_fuel_kg=landing["additional_fuel_kg"].sum(min_count=1),
    ).reset_index()


def with_weather(periods: pd.DataFrame, metars: pd.DataFrame, max_age_min: float) -> pd.DataFrame:
    """Adds the `FEATURES` of the report nearest each period's middle, if one is near enough."""
    reports = metars[metars["station"].isin(periods["airport"])].rename(
        columns={"station": "airport", "time": "metar_time"}
    )
    reports = reports[~reports["report"].str.contains(NIL).astype(bool)].astype({"airport": "string"})
    middles = periods[["airport"]].astype("string").assign(middle=periods["start"] + PERIOD / 2, row=periods.index)
    nearest = pd.merge_asof(
        middles.sort_values("middle").astype({"middle": reports["metar_time"].dtype}),
        reports.sort_values("metar_time"),
        left_on="middle",
        right_on="metar_time",
        by="airport",
        direction="nearest",
        tolerance=pd.Timedelta(minutes=max_age_min),
    ).set_index("row")
    if len(metars) and len(periods) and nearest["report"].isna().all():
        raise AirsideError(_mismatch(periods, metars))
    weather = decode_metars(nearest["report"].fillna("")).set_axis(nearest.index)
    return periods.join(weather[list(FEATURES)]).assign(metar=nearest["report"])


def _mismatch(periods: pd.DataFrame, metars: pd.DataFrame) -> str:
    ours = metars[metars["station"].isin(periods["airport"])]
    airports = ", ".join(periods["airport"].value_counts().index[:5])
    if ours.empty:
        stations = ", ".join(metars["station"].value_counts().index[:5])
        return f"metars: the reports are of {stations}, but the flights arrive at {airports}. Give that airport's own."
    return (
        f"metars: the reports run from {ours['time'].min():%Y-%m-%d %H:%M} to {ours['time'].max():%Y-%m-%d %H:%M}, but "
        f"the arrivals at {airports} from {periods['start'].min():%Y-%m-%d %H:%M} to "
        f"{periods['start'].max() + PERIOD:%Y-%m-%d %H:%M} UTC. Give reports of those hours."
    )


def with_regulations(periods: pd.DataFrame, regulations: pd.DataFrame) -> pd.DataFrame:
    """Adds the `given` cause: that of the regulations in force for longer in the period. A tie goes to weather."""
    covered = pd.DataFrame(0.0, periods.index, ["weather", "other"])
    for (airport, cause), rules in regulations[regulations["airport"].isin(periods["airport"])].groupby(
        ["airport", "cause"]
    ):
        starts = periods["start"][periods["airport"] == airport]
        covered.loc[starts.index, cause] = _seconds_until(rules, starts + PERIOD) - _seconds_until(rules, starts)
    given = pd.Series(np.where(covered["weather"] >= covered["other"], "weather", "other"), periods.index, "string")
    return periods.assign(given=given.where(covered.max(axis=1) >= 1))


def _seconds_until(rules: pd.DataFrame, times: pd.Series) -> np.ndarray:
    """How long any of the regulations had been in force by each time."""
    origin = rules["start"].min()
    edges = (pd.concat([rules["start"], rules["end"]]) - origin).dt.total_seconds().to_numpy()
    order = np.argsort(edges, kind="stable")
    in_force = np.cumsum(np.repeat([1, -1], len(rules))[order])[:-1] > 0
    so_far = np.append(0, np.cumsum(np.diff(edges[order]) * in_force))
    return np.interp((times - origin).dt.total_seconds(), edges[order], so_far)


def numbered(periods: pd.DataFrame) -> pd.DataFrame:
    """With a `period_id`, and `has_holding`. Every row of a ready table has, unless it counts no flight."""
    periods = periods.reset_index(drop=True)
    return periods.assign(period_id=periods.index, has_holding=periods["holding_flights"] != 0)
