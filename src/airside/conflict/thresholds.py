"""From which chance a pair is alerted."""

from dataclasses import dataclass

import numpy as np

from airside.arrays import Floats

# Geometry's chance is even at the zone's edge. As a baseline it alerts there, whatever the user's threshold.
AT_THE_EDGE = 0.5
# Geometry errs far less in the cruise than among climbs and descents, so each has a threshold of its own.
UPPER_AIRSPACE_FT = 28_500.0


@dataclass(frozen=True)
class Threshold:
    """One that was chosen in training, for the pairs at these levels and with this horizontal minimum."""

    is_upper: bool
    minimum_nm: float
    chance: float


def thresholds_at(chosen: tuple[Threshold, ...], upper_ft: Floats, minimum_nm: Floats) -> Floats:
    """For each pair, by its upper aircraft's altitude. Between the minima that have a threshold, it is interpolated."""
    thresholds = np.full(len(upper_ft), AT_THE_EDGE)
    for is_upper in (False, True) if chosen else ():
        its = [each for each in chosen if each.is_upper == is_upper] or chosen
        known_nm, chances = np.array(sorted((each.minimum_nm, each.chance) for each in its)).T
        rows = (upper_ft >= UPPER_AIRSPACE_FT) == is_upper
        thresholds[rows] = np.interp(minimum_nm[rows], known_nm, chances)
    return thresholds.round(3)
