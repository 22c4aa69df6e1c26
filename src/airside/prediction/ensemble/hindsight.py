"""The intent that training flights would have sent, worked out from what they went on to do.

Most archives have no selected altitude or heading. A network that is shown these on some of its training flights can
use the real ones when it is applied. No prediction is ever given them.
"""

import numpy as np
import pandas as pd

from airside.arrays import Bools, Floats, Ints, wrap_deg
from airside.flights.tracks import ALTITUDE, CLIMB, TRACK, Tracks
from airside.prediction.ensemble.intent import SELECTED_ALTITUDE, SELECTED_HEADING
from airside.prediction.similar.library import airports_reached, destinations

# The share of segments that are shown each kind.
_SHOWN = {SELECTED_ALTITUDE: 0.8, SELECTED_HEADING: 0.4, "destination": 0.5}
_LEVEL_FPM, _STRAIGHT_DPS, _STEADY_FOR_S = 250.0, 0.3, 15.0
_TURN_OVER_S = 6.0
# How long before an aircraft responds a selection is made.
_ALTITUDE_LEAD_S, _HEADING_LEAD_S = (5.0, 30.0), (1.0, 8.0)
# Controllers clear most climbs and descents in steps, and give the next before the last is reached.
_STEPS_FT = (2000, 3000, 4000, 6000, 8000, 12_000, 60_000)
_NEXT_STEP_LEAD_S = (10.0, 70.0)
# On the glide slope, the selector stays at the altitude of the intercept or of the missed approach.
_LANDS_BELOW_FT, _INTERCEPT_FT = 5000.0, (2000.0, 4000.0)
# Of the crews: those who steer by heading, those who reset it after each turn, and those who leave it.
_HEADING_HABITS = (0.4, 0.35, 0.25)
_VARIATION_AND_DRIFT_DEG = 8.0


def with_hindsight(flights: pd.DataFrame, rng: np.random.Generator) -> pd.DataFrame:
    """Each segment has each kind of intent by lot: its own where it gave any, or else the one that hindsight gives."""
    tracks = Tracks.of(flights)
    segment = np.repeat(np.arange(len(tracks.start_s)), np.diff(tracks.bounds))
    reached = airports_reached(flights.iloc[tracks.bounds[1:] - 1]).iloc[segment].set_axis(flights.index)
    given = flights.reindex(columns=[SELECTED_ALTITUDE, SELECTED_HEADING]).astype(float)
    given["destination"] = destinations(flights)
    guessed = {
        SELECTED_ALTITUDE: _selected_altitude(tracks, segment, rng),
        SELECTED_HEADING: _selected_heading(tracks, segment, rng),
        "destination": reached,
    }
    shown = {}
    for name, share in _SHOWN.items():
        is_given = np.bincount(segment, given[name].notna().to_numpy())[segment] > 0
        shown[name] = given[name].where(is_given, guessed[name]).where((rng.random(segment[-1] + 1) < share)[segment])
    return flights.assign(**shown)


def without_intent(flights: pd.DataFrame) -> pd.DataFrame:
    return flights.drop(columns=[*_SHOWN, "typecode"], errors="ignore")


def _selected_altitude(tracks: Tracks, segment: Ints, rng: np.random.Generator) -> Floats:
    altitude, climb = tracks.states[:, ALTITUDE], tracks.states[:, CLIMB]
    is_held, run = _steady(tracks, segment, np.abs(climb) < _LEVEL_FPM, _ALTITUDE_LEAD_S, rng)
    runs = run[-1] + 1
    level = pd.Series(altitude).groupby(run).transform("median").where(is_held).groupby(segment).bfill().to_numpy()
    # A track that ends on its way up or down was cleared further.
    last = tracks.bounds[1:][segment] - 1
    further = altitude[last] + np.sign(climb[last]) * rng.uniform(0, 5000, runs)[run[last]]
    lands = (altitude[last] < _LANDS_BELOW_FT) & (climb[last] < _LEVEL_FPM)
    intercept = np.where(lands, altitude[last] + rng.uniform(*_INTERCEPT_FT, runs)[run[last]], 0)
    goal = np.where(np.isnan(level), np.where(lands, intercept, further), level)
    goal = np.round(np.where(lands & (goal < altitude[last] + 1000), intercept, goal), -3)

    way = np.sign(goal - altitude)
    step_ft, shift_ft = rng.choice(_STEPS_FT, runs)[run], 1000 * rng.integers(60, size=runs)[run]
    soon_ft = way * altitude + np.maximum(np.abs(climb) * rng.uniform(*_NEXT_STEP_LEAD_S, runs)[run] / 60, 500)
    next_step = np.ceil((soon_ft - shift_ft) / step_ft) * step_ft + shift_ft
    return np.where(is_held | (way == 0), goal, way * np.minimum(way * goal, next_step))


def _selected_heading(tracks: Tracks, segment: Ints, rng: np.random.Generator) -> Floats:
    track, segments = tracks.states[:, TRACK], segment[-1] + 1
    earlier = tracks.last_point(segment, tracks.seconds - _TURN_OVER_S)
    rate_dps = wrap_deg(track - track[earlier]) / (tracks.seconds - tracks.seconds[earlier]).clip(1)
    is_held, run = _steady(tracks, segment, np.abs(rate_dps) < _STRAIGHT_DPS, _HEADING_LEAD_S, rng)
    leg = pd.Series(track).groupby(run).transform("first").where(is_held).groupby(segment)
    habits = [leg.bfill(), leg.ffill(), rng.uniform(0, 360, segments)[segment]]
    heading = np.choose(rng.choice(len(habits), segments, p=_HEADING_HABITS)[segment], habits)
    return (heading + rng.normal(0, _VARIATION_AND_DRIFT_DEG, segments)[segment]) % 360


def _steady(
    tracks: Tracks, segment: Ints, is_calm: Bools, lead_s: tuple[float, float], rng: np.random.Generator
) -> tuple[Bools, Ints]:
    """Whether each point is in a lasting calm stretch whose end is not yet selected, and the number of its stretch."""

    def stretches(flags: Bools) -> Ints:
        return np.cumsum(np.r_[False, (flags[1:] != flags[:-1]) | (segment[1:] != segment[:-1])])

    run = stretches(is_calm)
    first_s, last_s = (pd.Series(tracks.seconds).groupby(run).transform(end).to_numpy() for end in ("first", "last"))
    is_next_selected = last_s - tracks.seconds < rng.uniform(*lead_s, run[-1] + 1)[run]
    is_next_selected &= (last_s < tracks.stop_s[segment]) & (tracks.seconds > first_s)
    is_held = is_calm & (last_s - first_s >= _STEADY_FOR_S) & ~is_next_selected
    return is_held, stretches(is_held)
