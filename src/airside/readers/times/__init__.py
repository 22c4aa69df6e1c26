"""Times as users write them, in UTC. A zone is honoured or refused, never dropped."""

from airside.readers.times.clock import Clock
from airside.readers.times.columns import Times, in_utc, own_times, read_times, utc_times

__all__ = ["Clock", "Times", "in_utc", "own_times", "read_times", "utc_times"]
