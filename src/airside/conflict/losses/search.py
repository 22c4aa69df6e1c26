"""Every stretch of time in which two aircraft were within the minima, on straight lines between their points."""

from functools import partial

import numpy as np
import pandas as pd
from scipy.spatial import KDTree

from airside.arrays import Floats, Ints, ranges
from airside.conflict.losses.airborne import by_segment
from airside.conflict.losses.steps import Steps
from airside.conflict.minima import Minima
from airside.flights.geodesy import surface_degrees, surface_points_m
from airside.flights.point_arrays import Points
from airside.flights.timeline import Span, Timeline
from airside.flights.units import M_PER_NM
from airside.storage.memo import Memo, gathered

PAIR = ["flight_id_a", "flight_id_b"]
# A near mid-air collision, as collision-avoidance work has it: 500 ft across and 100 ft up.
NEAR_COLLISION_M, NEAR_COLLISION_FT = 152.4, 100.0
# A pair that is back within the minima so soon is in the same loss.
_SAME_LOSS_S = 60.0
_SLOT_S, _SLOTS_A_BATCH = 20, 10_000
_OVER_THE_LOSS = {
    "start_s": "min",
    "stop_s": "max",
    "least_horizontal_m": "min",
    "least_vertical_ft": "min",
    "near_collision": "max",
}


def search(airborne: Timeline, minima: Minima, max_gap_s: float, points_each: int, memo: Memo) -> pd.DataFrame:
    """A row for each loss, in order of start: its `PAIR`, its times in Unix seconds, and its distances.

    Each span of time has a gap for its margins, so its moments are whole. What two spans find is joined.
    """
    spans = airborne.spans(points_each, max_gap_s + 1, max_gap_s + 1)
    with memo.step("conflict.searched", minima) as step:
        found = step.each(partial(_search_span, minima=minima), spans, are_small=True)
    return in_order(gathered(found, "losses") if found else losses_among(airborne.points.to_pandas(), minima))


def in_order(pieces: pd.DataFrame) -> pd.DataFrame:
    return _joined(pieces).drop(columns="rank").sort_values(["start_s", *PAIR], ignore_index=True)


def _search_span(span: Span, minima: Minima) -> dict[str, pd.DataFrame]:
    return {"losses": losses_among(span.load(), minima)}


def losses_among(airborne: pd.DataFrame, minima: Minima) -> pd.DataFrame:
    """Those of these points alone. `in_order` joins them with what other points gave."""
    points = by_segment(airborne)
    place = np.c_[surface_points_m(points.latitude, points.longitude), points.altitude].T.copy()
    flight, names = pd.factorize(airborne["flight_id"].take(points.bounds[:-1]).to_numpy(object), sort=True)
    pairs, start_s, stop_s = _near_slots(points, place, minima)
    pairs = np.take_along_axis(pairs, flight[pairs].argsort(axis=1), axis=1)
    rows = np.flatnonzero(flight[pairs[:, 0]] != flight[pairs[:, 1]])
    found = []
    for batch in np.array_split(rows, len(rows) // _SLOTS_A_BATCH + 1):
        slot, from_s, until_s = _cut_into_steps(points, pairs[batch], start_s[batch], stop_s[batch])
        segments = pairs[batch][slot]
        lost = _lost_steps(points, place, segments, from_s, until_s, minima)
        found.append(_joined(lost.assign(**dict(zip(PAIR, flight[segments[lost.index]].T, strict=True)))))
    losses = pd.concat(found, ignore_index=True)
    return losses.assign(**{name: pd.array(names[losses[name].to_numpy(int)], "string") for name in PAIR})


def _places(points: Points, place: Floats, segment: Ints, seconds: Floats) -> Floats:
    """As (time, x, y, z or altitude)."""
    return np.column_stack([points.between(axis, segment, seconds) for axis in place])


def _near_slots(points: Points, place: Floats, minima: Minima) -> tuple[Ints, Floats, Floats]:
    """The pairs of segments that may be within the largest minima during a slot of the clock, and from when to when.

    No point of a path is further from the middle of its two ends than half its length, so no loss is dropped here.
    """
    first_s, last_s = points.seconds[points.bounds[:-1]], points.seconds[points.bounds[1:] - 1]
    first = (first_s // _SLOT_S).astype(np.int64)
    segment, slot = ranges(first, np.ceil(last_s / _SLOT_S).astype(np.int64) - first)
    start_s, stop_s = np.maximum(slot * _SLOT_S, first_s[segment]), np.minimum((slot + 1) * _SLOT_S, last_s[segment])
    middle = (_places(points, place, segment, start_s) + _places(points, place, segment, stop_s)) / 2
    legs = np.diff(place, prepend=place[:, :1])
    reach_m, reach_ft = (
        (points.between(flown, segment, stop_s) - points.between(flown, segment, start_s)) / 2
        for flown in np.cumsum([np.linalg.norm(legs[:3], axis=0), np.abs(legs[3])], axis=1)
    )
    radius_m, height_ft = minima.largest[0] * M_PER_NM, minima.largest[1] - minima.tolerance_ft
    farthest_m = radius_m + 2 * reach_m.max(initial=0)
    # Time is a fourth axis, on which the next slot is out of anyone's reach.
    tree = KDTree(np.c_[middle[:, :3], (slot - first.min(initial=2**40)) * 2 * farthest_m], balanced_tree=False)
    a, b = tree.query_pairs(farthest_m, output_type="ndarray").T
    is_near = np.abs(middle[a, 3] - middle[b, 3]) < height_ft + reach_ft[a] + reach_ft[b]
    a, b = a[is_near], b[is_near]
    from_s, until_s = np.maximum(start_s[a], start_s[b]), np.minimum(stop_s[a], stop_s[b])
    is_near = np.linalg.norm(middle[a, :3] - middle[b, :3], axis=1) < radius_m + reach_m[a] + reach_m[b]
    is_near &= from_s < until_s
    return np.c_[segment[a], segment[b]][is_near], from_s[is_near], until_s[is_near]


def _cut_into_steps(points: Points, pairs: Ints, start_s: Floats, stop_s: Floats) -> tuple[Ints, Floats, Floats]:
    """Each step's slot, start and stop. Slots are cut at each point of either aircraft, and at each whole second."""
    cuts: list[tuple[Ints, np.ndarray]] = [ranges(np.floor(start_s).astype(np.int64), np.full(len(pairs), _SLOT_S + 1))]
    for segment in pairs.T:
        first = points.latest(segment, start_s)
        slot, at = ranges(first, points.latest(segment, stop_s) - first + 1)
        cuts.append((slot, points.seconds[at]))
    slot, seconds = (np.concatenate(each) for each in zip(*cuts, strict=True))
    order = np.lexsort([seconds, slot])
    slot, seconds = slot[order], seconds[order].clip(start_s[slot[order]], stop_s[slot[order]])
    at = np.flatnonzero((np.diff(slot) == 0) & (np.diff(seconds) > 0))
    return slot[at], seconds[at], seconds[at + 1]


def _lost_steps(
    points: Points, place: Floats, segments: Ints, from_s: Floats, until_s: Floats, minima: Minima
) -> pd.DataFrame:
    """A row for each step with a loss, under the step's number."""
    (a, later_a), (b, later_b) = (
        [_places(points, place, segment, seconds) for seconds in (from_s, until_s)] for segment in segments.T
    )
    gap, change = a - b, (later_a - later_b) - (a - b)
    steps = Steps(gap[:, :3], change[:, :3], gap[:, 3], change[:, 3])
    sides = [(*surface_degrees(each[:, :3]), each[:, 3]) for each in ((a + later_a) / 2, (b + later_b) / 2)]
    minimum_nm, minimum_ft = minima.between(*(np.array(side) for side in sides))
    enters, leaves = steps.within(minimum_nm * M_PER_NM, minimum_ft - minima.tolerance_ft, minima.is_round)

    at = np.flatnonzero(is_lost := enters < leaves)
    steps, enters, leaves, radius_m = steps.take(is_lost), enters[at], leaves[at], minimum_nm[at] * M_PER_NM
    moments = np.vstack([enters, leaves, steps.turning_points(radius_m, minimum_ft[at]).clip(enters, leaves)])
    horizontal_m, vertical_ft = steps.horizontal_m(moments), steps.vertical_ft(moments)
    across, up = horizontal_m / radius_m, vertical_ft / minimum_ft[at]
    kept = np.hypot(across, up) if minima.is_round else np.maximum(across, up)
    # Where one distance holds steady and sets the share, the worst moment is when the other is least.
    rank = kept + 1e-4 * (across + up)
    worst, step_s = (rank.argmin(axis=0), np.arange(len(at))), (until_s - from_s)[at]
    middle = ((a + b)[at] + (later_a + later_b - a - b)[at] * moments[worst][:, None]) / 2
    latitude, longitude = surface_degrees(middle[:, :3])
    columns = {
        "start_s": from_s[at] + enters * step_s,
        "stop_s": from_s[at] + leaves * step_s,
        "least_horizontal_m": horizontal_m.min(axis=0),
        "least_vertical_ft": vertical_ft.min(axis=0),
        "near_collision": np.less(*steps.within(NEAR_COLLISION_M, NEAR_COLLISION_FT)),
        "rank": rank[worst],
        "worst_s": from_s[at] + moments[worst] * step_s,
        "horizontal_m": horizontal_m[worst],
        "vertical_ft": vertical_ft[worst],
        "kept_share": kept[worst],
        "minimum_nm": minimum_nm[at],
        "minimum_ft": minimum_ft[at],
        "latitude": latitude,
        "longitude": longitude,
        "altitude": middle[:, 3],
    }
    return pd.DataFrame(columns, at)


def _joined(pieces: pd.DataFrame) -> pd.DataFrame:
    """One row for the pieces of each loss, which may overlap."""
    pieces = pieces.sort_values([*PAIR, "start_s"], ignore_index=True)
    pair = pieces.groupby(PAIR).ngroup()
    reached_s = pieces["stop_s"].groupby(pair).cummax().groupby(pair).shift()
    loss = (~(pieces["start_s"] - reached_s <= _SAME_LOSS_S)).cumsum()
    over = pieces.groupby(loss).agg(_OVER_THE_LOSS)
    at_worst = pieces.loc[pieces["rank"].groupby(loss).idxmin()].drop(columns=list(over))
    return at_worst.set_axis(over.index).join(over).reset_index(drop=True)
