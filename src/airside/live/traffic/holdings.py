"""The rows of `holdings` and `arrivals`, once a flight is over."""

from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from airside.flights.cleaning.screening import HIGHEST_AIRPORT_FT
from airside.flights.frames import unix_seconds
from airside.holding.causes.attribution import attribute
from airside.holding.causes.model import CauseModel
from airside.holding.causes.periods import count_periods, numbered, with_regulations, with_weather
from airside.holding.efficiency.fuel import with_fuel
from airside.holding.efficiency.survey import chunks, survey_flights
from airside.holding.efficiency.terminal_area import with_additional_time
from airside.holding.settings import HoldingSettings, WeatherSettings
from airside.holding.tables import arrival_rows, holding_rows
from airside.live.traffic.flights import Flight, OpenFlights, as_table, simulated_datasets
from airside.live.traffic.stage import REVIEW_EVERY_S, Stage, Tables, appended
from airside.readers import read_metars
from airside.readers.regulations import read_regulations
from airside.readers.sources import InputFiles

NO_REFERENCE = "no reference time"
# A track that ends on final and stays silent for so long has landed.
_LANDED_AFTER_S = 300.0
# Stacks are named, and runways in use presumed, from so many of an airport's latest holdings and arrivals.
_RECENT_ROWS = {"holdings": 200, "arrivals": 30}


class Causes:
    """The weather and the regulations, which may be replaced as new ones come."""

    def __init__(self, model: CauseModel, settings: WeatherSettings) -> None:
        self.model, self.settings = model, settings
        self.use(InputFiles(), InputFiles())

    def use(self, metars: InputFiles, regulations: InputFiles) -> None:
        self._metar_files, self._regulations = metars, read_regulations(regulations, None)
        self._metars: dict[Any, pd.DataFrame] = {}

    def of(self, arrivals: pd.DataFrame, slices: pd.DataFrame) -> pd.DataFrame:
        periods = count_periods(arrivals, slices)
        # Reports that name no month take it from the flights.
        if (day := str(periods["start"].max())[:10]) not in self._metars:
            self._metars = {day: read_metars(self._metar_files, periods["start"], self.settings.metar_month, None)}
        periods = with_weather(periods, self._metars[day], self.settings.max_age_min)
        periods = numbered(with_regulations(periods, self._regulations)).assign(split=None).astype({"split": "string"})
        return attribute(periods, self.model, self.settings.unlike_beyond).periods.assign(period_id=pd.NA)


class Holdings(Stage):
    OFFSET_S = 30.0
    SAVED = ("recent", "told_until_s")

    def __init__(
        self,
        flights: OpenFlights,
        *,
        measure: "partial[Tables]",
        settings: HoldingSettings,
        aircraft: pd.DataFrame,
        reference_times: pd.DataFrame,
        causes: Causes,
    ) -> None:
        self.flights, self.measure, self.settings, self.causes = flights, measure, settings, causes
        self.aircraft, self.reference_times = aircraft, reference_times
        self.recent: Tables = {}
        self.told_until_s: dict[str, float] = {}

    def review(self, now_s: float) -> Tables:
        """Flights that have just landed. Any other may yet come back into sight."""
        silent = self.flights.silent_since(now_s - _LANDED_AFTER_S - REVIEW_EVERY_S, now_s - _LANDED_AFTER_S)
        if not (low := [each for each in silent if each.points["altitude"][-1] < HIGHEST_AIRPORT_FT]):
            return {}
        measured = self._measured(as_table(low))
        last = measured["arrivals"].drop_duplicates("flight_id", keep="last").query("landed")
        arrived_s = dict(zip(last["flight_id"], unix_seconds(last["arrived"]), strict=True))
        landed = [each for each in low if arrived_s.get(each.name, -np.inf) > each.stop_s - _LANDED_AFTER_S]
        rows = self._rows(measured, landed) if landed else {}
        self.told_until_s |= {each.name: max(each.stop_s, arrived_s[each.name]) for each in landed}
        return rows

    def let_go(self, over: list[Flight], shortened: list[Flight], before_s: float) -> Tables:
        untold = [each for each in over if self.told_until_s.get(each.name, -np.inf) < each.stop_s]
        spans = [slice(None)] * len(untold)
        spans += [slice(np.searchsorted(each.points["seconds"], before_s)) for each in shortened]
        rows: Tables = {}
        if flights := untold + shortened:
            measured = self._measured(as_table(flights, spans))
            arrivals, names = measured["arrivals"], [each.name for each in untold]
            measured["arrivals"] = arrivals[arrivals["landed"] | arrivals["flight_id"].isin(names)]
            if len(measured["holdings"]) or len(measured["arrivals"]) or not self.recent:
                rows = self._rows(measured, flights)
        for each in over:
            self.told_until_s.pop(each.name, None)
        return rows

    def take_over(self, now_s: float) -> None:
        self.told_until_s = {each.name: each.stop_s for each in self.flights.silent_since(0, now_s - _LANDED_AFTER_S)}

    def _measured(self, points: pd.DataFrame) -> Tables:
        return self.measure(points, simulated_datasets=simulated_datasets(points))

    def _rows(self, measured: Tables, flights: list[Flight]) -> Tables:
        told_s = {each.name: self.told_until_s.get(each.name, -np.inf) for each in flights}
        together = {}
        for name, when in (("holdings", "start"), ("arrivals", "arrived")):
            rows = measured[name]
            rows = rows[unix_seconds(rows[when]) > rows["flight_id"].map(told_s).to_numpy(float)].assign(is_new=True)
            recent = self.recent.get(name, rows[:0])
            needy = rows["airport"][rows["runway"].isna()] if name == "arrivals" else rows["airport"]
            together[name] = appended(recent[recent["airport"].isin(needy)], rows)
            self.recent[name] = appended(recent, rows).groupby("airport").tail(_RECENT_ROWS[name]).assign(is_new=False)
        surveyed = survey_flights({name: [rows] for name, rows in together.items()}, self._runways, [])
        holdings, arrivals = (_flagged(rows) for rows in surveyed)
        parts_of = partial(chunks, {name: [rows] for name, rows in measured.items()})
        arrivals = self._with_additional_time(arrivals, parts_of("routes"))
        steps = [each[each["flight_id"].isin(holdings["flight_id"])] for each in parts_of("steps")]
        listed = self.flights.listed(flights)
        fuelled = with_fuel(holdings, arrivals, steps, listed, self.aircraft, self.settings.fuel)
        periods = self.causes.of(fuelled["arrivals"], fuelled["slices"])
        return {
            "holding.holdings": holding_rows(fuelled["holdings"], periods),
            "holding.arrivals": arrival_rows(fuelled["arrivals"], periods, self.settings.prices),
        }

    @property
    def _runways(self) -> pd.DataFrame:
        return self.measure.keywords["runways"]

    def _with_additional_time(self, arrivals: pd.DataFrame, routes: Any) -> pd.DataFrame:
        """Only from given references. One estimated from the few arrivals at hand would hide their delay."""
        area = self.settings.terminal_area
        # Where none is given, an endless one keeps it from being estimated.
        area = area.model_copy(update={"reference_s": area.reference_s or np.inf})
        rows, _ = with_additional_time(arrivals, routes, self.reference_times, area)
        is_given = np.isfinite(rows["reference_s"])
        given = pd.MultiIndex.from_frame(self.reference_times[["airport", "entry_sector"]])
        has_sector = pd.MultiIndex.from_frame(rows[["airport", "entry_sector"]]).isin(given)
        return rows.assign(
            **{name: rows[name].where(is_given) for name in ("reference_s", "reference_basis", "additional_s")},
            entry_sector=rows["entry_sector"].where(has_sector),
            untimed_because=rows["untimed_because"].mask(rows["untimed_because"].isna() & ~is_given, NO_REFERENCE),
        )


def _flagged(rows: pd.DataFrame) -> pd.DataFrame:
    return rows[rows.pop("is_new").to_numpy(bool)].reset_index(drop=True) if len(rows) else rows
