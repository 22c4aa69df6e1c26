from .align import align_to_takeoff as align_to_takeoff
from .align import align_to_waypoint as align_to_waypoint
from .cleaning.steps import clean_flights as clean_flights
from .resampling import resample_flights as resample_flights
