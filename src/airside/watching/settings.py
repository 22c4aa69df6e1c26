"""The parameters of a watch."""

from airside.validation import Settings, from_conf


class QuietAfter(Settings):
    flights: float = from_conf(gt=0)
    scans: float = from_conf(gt=0)


class WatchSettings(Settings):
    BLOCK = "watch"

    poll_s: float = from_conf(gt=0, le=5)
    settle_s: float = from_conf(ge=0)
    quiet_after_s: QuietAfter = from_conf()
