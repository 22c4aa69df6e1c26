"""Kinds of weather, which are the condition that a sampler is given.

The improved CTGAN encodes a category by leave-one-out. So cubes that are alike are made one category.
"""

import numpy as np
from sklearn.cluster import KMeans
from sklearn.metrics import pairwise_distances_argmin

from airside.arrays import Floats, Ints

FEWEST_OF_A_KIND = 20
_MOST_KINDS = 8


def weather_kinds(features: Floats, seed: int) -> Ints:
    """Clusters of the cubes' features, numbered from 0. One too small to learn from joins the nearest others."""
    distinct = len(np.unique(features.round(4), axis=0))
    count = min(_MOST_KINDS, distinct, len(features) // FEWEST_OF_A_KIND)
    if count < 2:
        return np.zeros(len(features), int)
    clusters = KMeans(count, n_init=3, random_state=seed).fit(features)
    is_large = np.bincount(clusters.labels_, minlength=count) >= FEWEST_OF_A_KIND
    return pairwise_distances_argmin(features, clusters.cluster_centers_[is_large])
