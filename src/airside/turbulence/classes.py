"""The three classes of turbulence."""

import numpy as np

from airside.arrays import Floats
from airside.turbulence.settings import Thresholds

CLASSES = ("light", "moderate", "severe")
NO_DATA = "no_data"


def classify(edr: Floats, thresholds: Thresholds) -> np.ndarray:
    """The name of each EDR's class. An unknown EDR is `no_data`."""
    edr = np.asarray(edr, float)
    codes = np.where(np.isnan(edr), len(CLASSES), np.digitize(edr, [thresholds.moderate, thresholds.severe]))
    return np.array([*CLASSES, NO_DATA], object)[codes]
