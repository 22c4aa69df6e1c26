"""The classes of turbulence."""

import numpy as np
import pandas as pd

from airside.arrays import Floats
from airside.turbulence.settings import Thresholds

PAPER_CLASSES = ("light", "moderate", "severe")
CLASSES = ("nil", *PAPER_CLASSES)
SMOOTH_CLASSES = ("nil", "light")
NO_DATA = "no_data"


def classify(edr: Floats, thresholds: Thresholds) -> np.ndarray:
    """The name of each EDR's class. An unknown EDR is `no_data`."""
    edr = np.asarray(edr, float)
    codes = 1 + np.digitize(edr, [thresholds.moderate, thresholds.severe])
    if thresholds.light is not None:
        codes = np.where(edr <= thresholds.light, 0, codes)
    return np.array([*CLASSES, NO_DATA], object)[np.where(np.isnan(edr), len(CLASSES), codes)]


def without_nil(classes: pd.Series) -> pd.Series:
    """On a scale that has no nil, such as the paper's, smooth air is light."""
    return classes.replace("nil", "light")
