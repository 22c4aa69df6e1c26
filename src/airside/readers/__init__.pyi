from .echo_tops.files import read_echo_tops as read_echo_tops
from .flights.files import read_flights as read_flights
from .metars import read_metars as read_metars
from .scans.files import read_rays as read_rays
from .scans.sweeps import split_sweeps as split_sweeps
