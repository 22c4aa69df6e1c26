"""A climb or descent ends at the selected altitude, unless there is reason to expect a further clearance."""

import numpy as np

from airside.arrays import Floats

_UNDER_WAY_FPM, _AT_LEVEL_FT = 300.0, 300.0
# At Barcelona, 3% of aircraft had been cleared past their selection after 60 s, 15% after 120 s and 60% after 300 s.
_CLEARANCE_HOLDS_S = 120.0
_CRUISE_FT = 29_000.0


def levelled(
    height_ft: Floats,
    theirs_ft: Floats,
    selected_ft: Floats,
    altitude_ft: Floats,
    climb_fpm: Floats,
    horizons_s: Floats,
) -> Floats:
    """Changes of altitude as (moment, horizon), which go no further than the selection or than any similar flight.

    `theirs_ft` is the change to each similar flight's altitude, as (moment, flight, horizon), and NaN for none.
    Further ahead than a clearance holds, that is only so for a climb to cruise, or where most of them stopped there.
    """
    to_go_ft = (selected_ft - altitude_ft)[:, None]
    way = np.sign(to_go_ft)
    at_level = (np.abs(theirs_ft - to_go_ft[:, None]) < _AT_LEVEL_FT).sum(axis=1)
    is_usual_level = 2 * at_level > np.isfinite(theirs_ft).sum(axis=1)
    holds = (horizons_s <= _CLEARANCE_HOLDS_S) | is_usual_level | ((way > 0) & (selected_ft[:, None] >= _CRUISE_FT))
    furthest_ft = np.fmax(np.abs(to_go_ft), np.fmax.reduce(way[:, None] * theirs_ft, axis=1, initial=0))
    limit_ft = np.where(is_usual_level, np.abs(to_go_ft), furthest_ft)
    is_under_way = way * climb_fpm[:, None] > _UNDER_WAY_FPM
    return np.where(holds & is_under_way, way * np.minimum(way * height_ft, limit_ft), height_ft)
