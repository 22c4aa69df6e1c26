from .align import align_to_takeoff as align_to_takeoff
from .align import align_to_waypoint as align_to_waypoint
from .cleaning import clean_flights as clean_flights
from .cleaning import clean_with_counts as clean_with_counts
from .ingest import ingest_flights as ingest_flights
from .report import cleaning_log_lines as cleaning_log_lines
from .report import flights_record as flights_record
from .resampling import resample_flights as resample_flights
