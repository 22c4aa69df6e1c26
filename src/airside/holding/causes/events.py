"""Which kind of weather is to blame, by Shapley values."""

import numpy as np
from sklearn.cluster import AgglomerativeClustering, Birch

from airside.arrays import Floats, Ints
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
_LEAST_SHARE_OF_USUAL = 0.25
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


def cluster(shapley: Floats, count: int, threshold: float) -> tuple[Ints, list[str]]:
    """Birch's cluster of each row, and each cluster's name, from its strongest feature."""
    # A tree explains chances and boosted trees log odds. At one scale, one threshold serves both.
    scaled = shapley / max(np.sqrt((shapley**2).sum(axis=1).mean()), 1e-12)
    kinds, kind_of = np.unique(scaled, axis=0, return_inverse=True)
    birch = Birch(threshold=threshold, n_clusters=None).fit(kinds)
    centres = birch.subcluster_centers_
    merged = AgglomerativeClustering(count).fit_predict(centres) if len(centres) > count else np.arange(len(centres))
    labels = np.unique(merged[birch.labels_][kind_of], return_inverse=True)[1]
    means = np.array([scaled[labels == label].mean(axis=0) for label in range(labels.max() + 1)])
    names = [""] * len(means)
    for label in np.argsort(-means.max(axis=1)):
        ranked = [FEATURES[feature] for feature in np.argsort(-means[label])]
        first = ranked[0] if means[label].max() >= _LEAST_SHARE_OF_USUAL else MILD
        names[label] = next(
            name for name in (first, *(f"{first}, {other}" for other in ranked if other != first)) if name not in names
        )
    return labels, names
