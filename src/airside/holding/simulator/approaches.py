"""The ways from a stack to the runway. All but the direct one delay a flight without holding it."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from airside.arrays import Floats
from airside.holding.simulator.pilot import Do, Leg

_GLIDE_FT_PER_NM = 318.0
_SHORTEST_FINAL_NM, _DOWNWIND_NM = 10.0, 5.0


@dataclass(frozen=True)
class Approach:
    """A point is so many NM `out` along the final approach from the touchdown, and `aside` towards the stack."""

    touchdown_nm: Floats
    course_deg: float
    fix_nm: Floats
    level_ft: float  # at which the flight leaves its stack

    @property
    def _outwards(self) -> Floats:
        return -np.array([np.sin(np.radians(self.course_deg)), np.cos(np.radians(self.course_deg))])

    @property
    def hand(self) -> int:
        """Of the turns onto base and final. It is 1 if the stack lies to the right of a landing aircraft."""
        east, north = self._outwards
        return int(np.sign((self.fix_nm - self.touchdown_nm) @ [-north, east]))

    @property
    def fix_out_nm(self) -> float:
        return float((self.fix_nm - self.touchdown_nm) @ self._outwards)

    def point(self, out_nm: float, aside_nm: float, height_ft: float, speed_kt: float, do: Do = Do.FLY_BY) -> Leg:
        east, north = self._outwards
        place = self.touchdown_nm + out_nm * self._outwards + aside_nm * self.hand * np.array([-north, east])
        return Leg(do, min(height_ft, self.level_ft), speed_kt, *place)

    def base(self, out_nm: float, aside_nm: float = _DOWNWIND_NM) -> list[Leg]:
        """To the end of the downwind leg, and round onto the glide path."""
        glide_ft = _GLIDE_FT_PER_NM * out_nm
        return [
            self.point(out_nm, aside_nm, glide_ft + 900, 200),
            self.point(out_nm, 0.1 * aside_nm, glide_ft, 180),
            self.point(out_nm - 3, 0, glide_ft - 600, 180),
        ]

    def final(self) -> list[Leg]:
        return [self.point(out_nm, 0, _GLIDE_FT_PER_NM * out_nm, speed, Do.FLY_OVER) for out_nm, speed in _FINAL]

    def direct(self, longer_nm: float = 0.0) -> list[Leg]:
        downwind = [self.point(1, _DOWNWIND_NM, 6000 + 300 * longer_nm, 220)] if self.fix_out_nm < 0 else []
        return [*downwind, *self.base(_SHORTEST_FINAL_NM + longer_nm), *self.final()]

    def headings(self, turns_deg: Floats, legs_s: Floats, height_ft: float) -> list[Leg]:
        """Radar vectors: each turn, positive to the right, and then a straight leg."""
        legs = []
        for degrees, seconds in zip(turns_deg, legs_s, strict=True):
            legs.append(Leg(Do.TURN_BY, height_ft, 210, degrees=abs(degrees), hand=np.sign(degrees)))
            legs.append(Leg(Do.STRAIGHT, height_ft, 210, seconds=seconds))
        return legs


# NM from the touchdown, and the indicated airspeed.
_FINAL = ((5.0, 165), (1.5, 140), (0.0, 140))


def _direct(way: Approach, rng: np.random.Generator) -> list[Leg]:
    return way.direct(rng.uniform(0, 1.5))


def _long_downwind(way: Approach, rng: np.random.Generator) -> list[Leg]:
    return [way.point(4, _DOWNWIND_NM + 1, 7000, 220), *way.base(rng.uniform(16, 26)), *way.final()]


def _s_turns(way: Approach, rng: np.random.Generator) -> list[Leg]:
    swings = rng.uniform(55, 85) * rng.choice([1, -1]) * np.array([1, -2, 2, -2])[: rng.integers(2, 5)]
    legs = way.headings(swings, rng.uniform(20, 70, len(swings)), way.level_ft)
    return [*legs, way.point(4, _DOWNWIND_NM + 1, 6000, 220), *way.base(rng.uniform(11, 16)), *way.final()]


def _trombone(way: Approach, rng: np.random.Generator) -> list[Leg]:
    """Parallel legs, joined by half turns one way and then the other."""
    far_nm, near_nm, apart_nm = rng.uniform(12, 20), rng.uniform(-4, 3), rng.uniform(4.5, 6)
    outer = [way.point(far_nm, _DOWNWIND_NM + 2 * apart_nm, 9000, 220)] if way.fix_out_nm < 0 else []
    corners = [(far_nm, apart_nm), (near_nm, apart_nm), (near_nm, 0)]
    middle = [way.point(out_nm, _DOWNWIND_NM + aside_nm, 8000, 220) for out_nm, aside_nm in corners]
    return [*outer, *middle[0 if outer else 1 :], *way.base(rng.uniform(14, 24)), *way.final()]


def _overhead(way: Approach, rng: np.random.Generator) -> list[Leg]:
    """Across the airport to the far downwind leg. From a stack on the approach side, that is a whole turn one way."""
    across_nm = rng.uniform(-4, 2)
    crossing = [way.point(across_nm, aside_nm, 8000, 220) for aside_nm in (rng.uniform(2, 5), -_DOWNWIND_NM)]
    return [*crossing, *way.base(rng.uniform(16, 24), -_DOWNWIND_NM), *way.final()]


def _point_merge(way: Approach, rng: np.random.Generator) -> list[Leg]:
    """Level along an arc round the merge point, until the flight is sent straight to it."""
    merge_nm, radius_nm = 15.0, 14.0
    angles = np.radians(np.arange(125, rng.uniform(0, 70), -12))
    arc = [way.point(merge_nm + radius_nm * np.cos(at), radius_nm * np.sin(at), 9000, 220) for at in angles]
    return [*arc, way.point(merge_nm, 0, 4800, 190), way.point(9, 0, 2900, 180), *way.final()]


def _wide_loop(way: Approach, rng: np.random.Generator) -> list[Leg]:
    """Vectors right round a triangle or a box, at the stack's level."""
    sides = rng.choice([3, 4])
    turns = rng.choice([1, -1]) * (rng.uniform(320, 370) / sides + rng.uniform(-15, 15, sides))
    legs = way.headings(turns, np.append(rng.uniform(70, 160, sides - 1), 30), way.level_ft)
    return [*legs, way.point(4, _DOWNWIND_NM + 1, 6000, 220), *way.base(rng.uniform(11, 16)), *way.final()]


def _procedure_turn(way: Approach, rng: np.random.Generator) -> list[Leg]:
    outbound = [way.point(0, 0, 4000, 190), way.point(9, 0, 3000, 180, Do.FLY_OVER)]
    reversal = way.headings(rng.choice([1, -1]) * np.array([45, -180]), np.array([70, 20]), 3000)
    return [*outbound, *reversal, way.point(8, 0, 2600, 170), *way.final()]


def _broken_off(way: Approach, rng: np.random.Generator) -> list[Leg]:
    """Taken off a long final while still high, and sent round a box to join it again."""
    joined_nm, level_ft = rng.uniform(19, 23), 1000.0 * rng.integers(5, 7)
    left_nm, aside_nm = joined_nm - rng.uniform(5, 7), rng.uniform(6.5, 9)
    first = [way.point(8, _DOWNWIND_NM + 1, 7000, 220), *way.base(joined_nm)[:2]]
    box = [way.point(left_nm, 0, level_ft, 190), way.point(left_nm, aside_nm, level_ft, 200)]
    return [*first, *box, *way.base(joined_nm + rng.uniform(-1, 3), aside_nm), *way.final()]


def _go_around(way: Approach, rng: np.random.Generator) -> list[Leg]:
    """From short final up to a holding level, and round again."""
    level_ft = 1000.0 * rng.integers(5, 8)
    climb = Leg(Do.STRAIGHT, level_ft, 190, seconds=rng.uniform(100, 150))
    crosswind = Leg(Do.TURN_BY, level_ft, 200, degrees=rng.uniform(90, 170), hand=way.hand)
    downwind = way.point(0, _DOWNWIND_NM, level_ft, 210)
    return [*way.direct()[:-1], climb, crosswind, downwind, *way.base(rng.uniform(12, 20)), *way.final()]


# Each with its share of the arrivals, which is far from a real airport's: these are there to deceive a detector.
VECTORS: dict[str, tuple[Callable[[Approach, np.random.Generator], list[Leg]], float]] = {
    "direct": (_direct, 0.28),
    "long downwind": (_long_downwind, 0.08),
    "S-turns": (_s_turns, 0.08),
    "trombone": (_trombone, 0.09),
    "overhead": (_overhead, 0.14),
    "point merge": (_point_merge, 0.09),
    "wide loop": (_wide_loop, 0.1),
    "procedure turn": (_procedure_turn, 0.03),
    "broken off": (_broken_off, 0.06),
    "go-around": (_go_around, 0.05),
}
