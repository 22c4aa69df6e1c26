"""The present traffic, for the pages of trajectory, conflict and holding."""

import numpy as np
import pandas as pd

from airside.airports.runways import runway_ends
from airside.arrays import Floats
from airside.flights.geodesy import offsets
from airside.flights.units import M_PER_NM
from airside.live import Picture
from airside.readers.runways import read_runways
from airside.readers.sources import InputFiles
from airside.reporting import style
from airside.reporting.grid import Grid
from airside.reporting.live.page import LiveView
from airside.reporting.live.plan import Plan
from airside.reporting.words import UNKNOWN, counted, listed, number
from airside.watching.alerts import Alert
from airside.watching.views.words import aircraft_name, clock_time, conflict_alerts, holding_alerts

_OTHERS, _ALERTED = "#8794a3", "#b2182b"
_LEAST_VIEW_M = 20 * M_PER_NM
_MOST_LABELS, _MOST_AIRPORTS = 25, 8
# The view leaves out the furthest few, or one stray position would shrink it to nothing.
_OUTER_SHARE = 0.01


class TrafficViews:
    def __init__(self, runways: InputFiles) -> None:
        self._runways = runway_ends(read_runways(runways))

    def of(self, pipeline: str, picture: Picture) -> LiveView:
        draw = {"trajectory": _trajectory, "conflict": _conflict, "holding": _holding}[pipeline]
        return draw(picture, _Radar(picture.aircraft, self._runways) if len(picture.aircraft) else None)


class _Radar:
    """Each aircraft with a minute of its track ahead, over the runways of the largest airports."""

    def __init__(self, aircraft: pd.DataFrame, runways: pd.DataFrame) -> None:
        self._aircraft, self._runways = aircraft.set_index("flight_id", drop=False), runways
        east = np.degrees(np.angle(np.exp(1j * np.radians(aircraft["longitude"].to_numpy())).mean()))
        self._origin = round(aircraft["latitude"].median()), round(east)

    def places_m(self, rows: pd.DataFrame) -> Floats:
        latitude, longitude = rows[["latitude", "longitude"]].to_numpy(float).T
        origin = np.full((len(rows), 2), self._origin, float)
        east_m, north_m = offsets(origin[:, 0], origin[:, 1], latitude, longitude)
        return np.stack([east_m, north_m], axis=-1)

    def plan(self, marked: list[str], name: str, caption: str, with_leaders: bool = True) -> Plan:
        places_m, is_marked = self.places_m(self._aircraft), self._aircraft.index.isin(marked)
        low, high = (
            np.quantile(places_m, share, axis=0, method="nearest") for share in (_OUTER_SHARE, 1 - _OUTER_SHARE)
        )
        plan = Plan.around(np.vstack([low, high, places_m[is_marked]]), _LEAST_VIEW_M)
        plan.caption = caption
        for at in np.flatnonzero(is_marked):
            plan.label(places_m[at], _tag(self._aircraft.iloc[at].to_dict()), _ALERTED)
        self._draw_airports(plan)
        for at in np.flatnonzero(~is_marked) if len(places_m) <= _MOST_LABELS else ():
            plan.label(places_m[at], _tag(self._aircraft.iloc[at].to_dict()), style.MUTED)
        minute_m = self._aircraft["groundspeed"].to_numpy(float) * M_PER_NM / 60
        leaders_m = _lines_m(places_m, self._aircraft["track"].to_numpy(float), minute_m)
        for chosen, colour, size, key in ((~is_marked, _OTHERS, 5, "Aircraft"), (is_marked, _ALERTED, 9, name)):
            plan.lines(leaders_m[chosen] if with_leaders else [], colour, size / 5)
            plan.dots(places_m[chosen], colour, size, key)
        return plan

    def place_of(self, flight_ids: pd.Series) -> Floats:
        return self.places_m(self._aircraft.reindex(flight_ids))

    def _draw_airports(self, plan: Plan) -> None:
        reach_deg = plan.m_per_dot / 100
        near = self._runways[(self._runways["latitude"] - self._origin[0]).abs() < reach_deg + 1]
        near = near[plan.shows(self.places_m(near))]
        sizes = (near["length_m"] ** 3).groupby(near["airport"]).sum()
        near = near[near["airport"].isin(sizes.nlargest(_MOST_AIRPORTS).index)]
        ends_m = self.places_m(near)
        plan.lines(_lines_m(ends_m, near["bearing_deg"].to_numpy(), near["length_m"].to_numpy()), style.INK, 1.5)
        for at in np.flatnonzero(~near["airport"].duplicated()):
            plan.label(ends_m[at], near["airport"].iloc[at], style.INK)


def _lines_m(starts_m: Floats, bearing_deg: Floats, length_m: Floats) -> Floats:
    along = np.stack([np.sin(np.radians(bearing_deg)), np.cos(np.radians(bearing_deg))], axis=-1)
    return np.stack([starts_m, starts_m + along * length_m[:, None]], axis=1)


def _tag(row: dict) -> str:
    return f"{aircraft_name(row)} {number(row['altitude'] / 100, '03.0f')}"


def _in_force(alerts: list[Alert]) -> Grid:
    return Grid("In force", [{"Alert": each.kind.capitalize(), "Now": each.text} for each in alerts], 2)


def _conflict(picture: Picture, radar: _Radar | None) -> LiveView:
    alerts, plan = picture.alerts.sort_values("time_to_conflict_s"), None
    pairs = [f"{aircraft_name(row, '_a')} with {aircraft_name(row, '_b')}" for row in alerts.to_dict("records")]
    if radar:
        caption = "Each line is a minute of flight. Labels give the altitude in hundreds of feet."
        plan = radar.plan([*alerts["flight_id_a"], *alerts["flight_id_b"]], "In an alerted pair", caption)
        ends_m = [radar.place_of(alerts[name]) for name in ("flight_id_a", "flight_id_b")]
        plan.lines(np.stack(ends_m, axis=1), style.ORANGE, 2, "The pair")
    clear = f"No conflict is foreseen among the {len(picture.aircraft):,} aircraft in view."
    return LiveView(
        clock_time(picture.last_data),
        f"{counted(len(pairs), 'conflict alert')} in force: {listed(pairs)}." if pairs else clear,
        is_alerted=bool(pairs),
        key_figures={"Aircraft in view": f"{len(picture.aircraft):,}", "Alerts in force": str(len(pairs))},
        plan=plan,
        grids=[_in_force(conflict_alerts(alerts))],
    )


def _holding(picture: Picture, radar: _Radar | None) -> LiveView:
    holding = picture.holding.sort_values("start")
    names = [aircraft_name(row) for row in holding.to_dict("records")]
    caption = "Each line is a minute of flight. Labels give the altitude in hundreds of feet."
    longest = f"{(picture.time - holding['start'].min()).total_seconds() / 60:.0f} min" if names else UNKNOWN
    clear = f"None of the {len(picture.aircraft):,} aircraft in view is seen to be holding."
    return LiveView(
        clock_time(picture.last_data),
        f"{len(names)} aircraft {'is' if len(names) == 1 else 'are'} holding: {listed(names)}." if names else clear,
        is_alerted=bool(names),
        key_figures={"Aircraft in view": f"{len(picture.aircraft):,}", "Holding": str(len(names)), "Longest": longest},
        plan=radar.plan(list(holding["flight_id"]), "Holding", caption) if radar else None,
        grids=[_in_force(holding_alerts(holding))],
    )


def _trajectory(picture: Picture, radar: _Radar | None) -> LiveView:
    ahead = picture.predictions[picture.predictions["flight_id"].isin(picture.aircraft["flight_id"])]
    plan, flights = None, ahead["flight_id"].nunique()
    if radar:
        plan = radar.plan([], "", "Where each aircraft is, and the path that was last predicted.", with_leaders=False)
        ahead = ahead.sort_values(["flight_id", "horizon_s"])
        firsts = np.flatnonzero(~ahead["flight_id"].duplicated())
        plan.lines(np.split(radar.places_m(ahead), firsts[1:]), style.BLUE, 1.2, "Predicted path")
    landings = [
        {
            "Flight": aircraft_name(row),
            "Airport": row["airport"],
            "Runway": UNKNOWN if pd.isna(row["runway"]) else row["runway"],
            "Landing (UTC)": f"{row['landing_at']:%H:%M:%S}",
            "90% between": f"{row['landing_low']:%H:%M:%S} and {row['landing_high']:%H:%M:%S}",
        }
        for row in picture.landings.dropna(subset=["landing_low"]).sort_values("landing_at").head(15).to_dict("records")
    ]
    reach = f", up to {ahead['horizon_s'].max() / 60:g} minutes ahead" if flights else ""
    return LiveView(
        clock_time(picture.last_data),
        f"{flights:,} of the {len(picture.aircraft):,} aircraft in view are predicted{reach}.",
        key_figures={"Aircraft in view": f"{len(picture.aircraft):,}", "Arriving": f"{len(picture.landings):,}"},
        plan=plan,
        grids=[Grid("The next landings", landings, 3, is_folded=True)],
    )
