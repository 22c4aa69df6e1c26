"""The METARs for holding, as new ones come."""

from functools import partial
from pathlib import Path

from airside.errors import AirsideError
from airside.readers.following.arrivals import Arrival, Arrivals
from airside.readers.metars import find_metars
from airside.readers.sources import InputFiles
from airside.watching.desk import Workplace

# A report that is cut short may still be read, and as better weather, so a file must rest for longer than others.
_SETTLE_S = 2.0
# Arrivals get their cause within the hour. Older files are read once, by the first run.
_MOST_FILES = 500


class Metars:
    def __init__(self, place: Workplace) -> None:
        values = place.job.parameters
        zone = values["timezones"].get("metars")
        # Its notes are not kept, since the weather is read again after a restart.
        self._arrivals = Arrivals("metars", place.job.specs("metars"), {}, zone)
        self._check = partial(find_metars, day_first=values["ingest"].day_first, timezone=zone)
        self._sound: dict[Path, Arrival] = {}

    def so_far(self, now: float) -> InputFiles:
        waiting = self._arrivals.waiting(now)
        sound = [*waiting[:-_MOST_FILES], *filter(self._is_sound, waiting[-_MOST_FILES:])]
        return self._arrivals.as_files(sound, skip_damaged=True)

    def if_changed(self, now: float) -> InputFiles | None:
        """The latest files that can be read."""
        waiting = [each for each in self._arrivals.waiting(now) if now - each.changed_at >= _SETTLE_S]
        for each in waiting[:-_MOST_FILES]:
            self._arrivals.done(each)
        for each in waiting[-_MOST_FILES:]:
            self._sound.pop(each.path, None)
            if self._is_sound(each):
                self._arrivals.done(each)
                self._sound[each.path] = each
        if not waiting:
            return None
        self._sound = dict(list(self._sound.items())[-_MOST_FILES:])
        return self._arrivals.as_files(self._sound.values(), skip_damaged=True)

    def _is_sound(self, arrival: Arrival) -> bool:
        try:
            for path in self._arrivals.as_files([arrival], skip_damaged=False).paths:
                self._check(path)
        except (AirsideError, OSError) as error:
            self._arrivals.failed(arrival, error)
        return not arrival.fault
