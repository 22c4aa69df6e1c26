"""Alerts on the traffic as it was flown, a span of time after another."""

from collections.abc import Iterable, Iterator

import numpy as np
import pandas as pd

from airside.arrays import Ints
from airside.conflict import outcomes as flown
from airside.conflict.events import merge_encounters
from airside.conflict.features import pair_sizes
from airside.conflict.geometry import Minima
from airside.conflict.model import ConflictModel, Scored, feature
from airside.conflict.runways import is_near_runway
from airside.conflict.settings import ConflictSettings
from airside.conflict.states import States
from airside.flights.frames import as_times
from airside.flights.geodesy import surface_degrees
from airside.flights.units import M_PER_FT
from airside.storage.regroup import Part, regroup

_STATES_A_PART = 100_000
# Pairs grow with the square of the traffic, so busy airspace is screened a few ticks at a time.
_CROWDING_A_BATCH = 20_000_000


def time_parts(
    states: Iterable[pd.DataFrame], settings: ConflictSettings, states_each: int = _STATES_A_PART
) -> Iterator[Part]:
    """Each part reaches a look-ahead past its end, so that it knows what came of its alerts."""
    margin = settings.look_ahead_s // settings.every_s + 2
    return regroup(states, lambda table: table["tick"].to_numpy(), states_each, margin)


def replay_part(part: Part, model: ConflictModel, settings: ConflictSettings) -> dict[str, pd.DataFrame]:
    """The `alerts` of one part; the `encounters` that ours and the `baseline`'s form; and the `hours` watched."""
    states = States.of(part.rows)
    own = np.flatnonzero(states.tick <= part.last_key)
    own = own[np.argsort(states.tick[own], kind="stable")]
    _, tick_of, at_once = np.unique(states.tick[own], return_inverse=True, return_counts=True)
    batch = (np.cumsum(at_once.astype(float) ** 2) // _CROWDING_A_BATCH)[tick_of]
    ours, theirs = [], []
    for rows in np.split(own, np.flatnonzero(np.diff(batch)) + 1):
        scored = model.score(states, settings.envelope, settings.threshold, rows)
        ours.append(
            _alerts(states, scored, np.flatnonzero(scored.probability[scored.near] >= settings.threshold), settings)
        )
        theirs.append(_alerts(states, scored, np.flatnonzero(scored.straight[scored.near] < 1), settings))
    alerts = pd.concat(ours).sort_values(["timestamp", "flight_id_a", "flight_id_b"], ignore_index=True)
    seen = pd.DataFrame({"flight_hours": states.is_known, "with_paths": np.isfinite(states.ahead).any(axis=(1, 2))})
    watched = seen.iloc[own].groupby(part.rows["dataset"].iloc[own].astype("string")).sum() * settings.every_s / 3600
    return {
        "alerts": alerts,
        "encounters": merge_encounters(alerts),
        "baseline": merge_encounters(pd.concat(theirs, ignore_index=True)),
        "hours": watched.reset_index(),
    }


def _alerts(states: States, scored: Scored, chosen: Ints, settings: ConflictSettings) -> pd.DataFrame:
    table, minima, features = states.table, Minima.of(settings.zone), scored.features[chosen].astype(float)
    pairs = scored.pairs[scored.near[chosen]]
    names = table["flight_id"].take(pairs.ravel()).to_numpy(str).reshape(-1, 2)
    pairs = np.where((names[:, 0] > names[:, 1])[:, None], pairs[:, ::-1], pairs)
    a, b = (table.take(rows).reset_index(drop=True) for rows in pairs.T)
    radius_m, height_ft = pair_sizes(states.place, states.rate, pairs, minima.bands, float(settings.look_ahead_s))

    def predicted(on_paths: str, straight: np.ndarray) -> np.ndarray:
        return np.where(np.isnan(feature(features, "path")), straight, feature(features, on_paths))

    entry_s, above = feature(features, "entry_s"), [feature(features, name) for name in ("above_from", "above_until")]
    least_above = np.abs(above).min(axis=0) * (above[0] * above[1] > 0)
    came = flown.outcomes(states, pairs, minima, settings.look_ahead_s, settings.every_s)
    seconds = a["tick"].to_numpy(float) * settings.every_s
    # Where they were closest, or else where they are.
    then = states.place[pairs] + states.rate[pairs] * np.nan_to_num(came[:, flown.CLOSEST_S])[:, None, None]
    latitude, longitude = surface_degrees(then.mean(axis=1)[:, :3])
    columns = ("latitude", "longitude", "altitude", "track", "vertical_rate")
    near_runway = [is_near_runway(*(each[name].to_numpy() for name in columns)) for each in (a, b)]
    labels = {
        f"{name}_{side}": each[name]
        for name in ("flight_id", "callsign", "icao24")
        for side, each in (("a", a), ("b", b))
    }
    return (
        pd.DataFrame(labels | {name: a[name] for name in ("source", "dataset")})
        .astype("string")
        .assign(
            timestamp=as_times(seconds),
            probability=scored.probability[scored.near[chosen]].round(4),
            time_to_conflict_s=np.where(
                entry_s <= settings.look_ahead_s, entry_s, predicted("path_s", feature(features, "steady_s"))
            ).round(1),
            min_horizontal_m=(predicted("path_miss", feature(features, "miss")) * radius_m).round(),
            min_vertical_m=(np.abs(predicted("path_above", least_above)) * height_ft * M_PER_FT).round(),
            near_runway=near_runway[0] & near_runway[1],
            lost_at=as_times(
                np.where(np.isfinite(came[:, flown.LOST_S]), seconds + came[:, flown.LOST_S], np.nan).round(1)
            ),
            seen_s=came[:, flown.SEEN_S],
            closest_at=as_times((seconds + came[:, flown.CLOSEST_S]).round()),
            margin=came[:, flown.MARGIN].round(3),
            closeness=came[:, flown.CLOSENESS],
            closest_horizontal_m=came[:, flown.HORIZONTAL_M].round(),
            closest_vertical_m=(came[:, flown.VERTICAL_FT] * M_PER_FT).round(),
            latitude=latitude.round(4),
            longitude=longitude.round(4),
            altitude=then.mean(axis=1)[:, 3].round(),
        )
    )
