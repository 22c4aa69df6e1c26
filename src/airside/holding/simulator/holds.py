"""The stacks, and the legs of a holding at one of them."""

from dataclasses import dataclass

import numpy as np

from airside.arrays import Floats
from airside.flights.aircraft.performance import true_per_indicated, usual_turn_rate_dps
from airside.flights.geodesy import turn_deg
from airside.holding.simulator.pilot import Do, Leg

_TEARDROP_DEG = 30.0


@dataclass(frozen=True)
class Stack:
    name: str
    east_nm: float
    north_nm: float
    inbound_deg: float
    hand: int


# Two face the airport. The others lie across their routes, so that they take teardrop and parallel entries.
STACKS = (
    Stack("NW", -9.0, 17.0, 150.0, 1),
    Stack("NE", 19.0, 16.0, 100.0, 1),
    Stack("SW", -12.0, -16.0, 292.0, -1),
    Stack("SE", 16.0, -19.0, 335.0, -1),
)


def entry_for(stack: Stack, heading_deg: float) -> str:
    """ICAO's three entry sectors, by the heading on which the aircraft reaches the fix."""
    off_inbound = stack.hand * turn_deg(stack.inbound_deg, heading_deg)
    if off_inbound > 110:
        return "teardrop"
    return "parallel" if off_inbound < -70 else "direct"


def racetrack(
    stack: Stack, entry: str, laps: int, leg_s: float, lowest_ft: float, indicated_kt: float, wind_kt: Floats
) -> list[Leg]:
    """From the fix back to the fix: the entry, then the laps, each 1,000 ft lower. The last leg is the inbound one."""
    true_kt, course = indicated_kt * true_per_indicated(lowest_ft), np.radians(stack.inbound_deg)
    turn_s = 180 / usual_turn_rate_dps(true_kt)
    drift_deg = np.degrees((wind_kt[0] * np.cos(course) - wind_kt[1] * np.sin(course)) / true_kt)
    tailwind = (wind_kt[0] * np.sin(course) + wind_kt[1] * np.cos(course)) / true_kt
    # Outbound, a pilot allows for what the wind does in the turns too.
    reverse_deg, outbound_s = stack.inbound_deg + 180, max(leg_s + tailwind * (leg_s + turn_s), 15)
    outbound_deg, inbound_deg = reverse_deg + drift_deg * (1 + turn_s / leg_s), stack.inbound_deg - drift_deg

    def out_and_back(height_ft: float, out_deg: float, out_hand: int, back_deg: float, back_hand: int) -> list[Leg]:
        return [
            Leg(Do.TURN_TO, height_ft, indicated_kt, degrees=out_deg, hand=out_hand),
            Leg(Do.STRAIGHT, height_ft, indicated_kt, seconds=outbound_s if out_hand else entry_s),
            Leg(Do.TURN_TO, height_ft, indicated_kt, degrees=back_deg, hand=back_hand),
            Leg(Do.FLY_OVER, height_ft, indicated_kt, stack.east_nm, stack.north_nm),
        ]

    legs, top_ft = [], lowest_ft + 1000 * (laps - 1)
    entry_s = min(leg_s, 90) * (1 + tailwind) + 25
    if entry == "teardrop":
        legs += out_and_back(top_ft, reverse_deg + drift_deg - stack.hand * _TEARDROP_DEG, 0, inbound_deg, stack.hand)
    elif entry == "parallel":
        legs += out_and_back(top_ft, reverse_deg + drift_deg, 0, inbound_deg - stack.hand * 20, -stack.hand)
    for lap in range(laps):
        legs += out_and_back(top_ft - 1000 * lap, outbound_deg, stack.hand, inbound_deg, stack.hand)
    return legs
