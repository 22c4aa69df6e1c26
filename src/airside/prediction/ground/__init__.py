"""Aircraft land: no prediction goes under the ground, and one on final approach stops on its runway."""

from airside.prediction.ground.finals import Thresholds
from airside.prediction.ground.grounded import Grounded

__all__ = ["Grounded", "Thresholds"]
