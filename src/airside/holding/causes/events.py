"""Which kind of weather is to blame, by Shapley values."""

import numpy as np

from airside.arrays import Floats
from airside.weather.metar import FEATURES, SKY_OBSCURED

EVENTS = {
    "wind": ("speed", "gust"),
    "visibility": ("visibility", "obscuration"),
    "ceiling": ("ceiling", "cover"),
    "thunderstorms": ("thunderstorms",),
    "convective cloud": ("clouds",),
    "precipitation": ("precipitation",),
    "snow": ("snow",),
}
# A regulation says weather, but the report shows nothing much.
MILD = "mild"
_MEMBERS = np.array([[name in features for features in EVENTS.values()] for name in FEATURES], float)


def strongest_events(shapley: Floats, weather: Floats, least: float) -> np.ndarray:
    """For each row, the event that adds most to the chance of weather.

    Snow and thunderstorms bring the low visibility and cloud that a model learns from, so where reported they go first.
    """
    by_event = shapley @ _MEMBERS
    names = np.where(by_event.max(axis=1) >= least, np.array(list(EVENTS), object)[by_event.argmax(axis=1)], MILD)
    # In fog, the vertical visibility is reported as the ceiling.
    names[(names == "ceiling") & (weather[:, FEATURES.index("cover")] == SKY_OBSCURED)] = "visibility"
    for event in ("snow", "thunderstorms"):
        names[weather[:, FEATURES.index(event)] > 0] = event
    return names
