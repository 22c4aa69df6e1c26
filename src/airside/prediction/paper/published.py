"""What the paper itself reports."""

import pandas as pd

from airside.learning.search import Span
from airside.prediction.settings import NetworkName

DUAL_ATTENTION: NetworkName = "DA-CNN-BiLSTM"
AXES = ("latitude", "longitude", "altitude")
MEASURES = [f"{kind}_{axis}" for kind in ("rmse", "mae") for axis in AXES]
# Its Table 3. Latitude and longitude are in degrees, and altitude in metres.
TABLE_3 = pd.DataFrame(
    [
        ("LSTM", 0.196, 0.084, 446.52, 0.128, 0.059, 329.12),
        ("BiLSTM", 0.092, 0.053, 189.64, 0.081, 0.045, 151.13),
        ("CNN-LSTM", 0.189, 0.098, 310.13, 0.158, 0.08, 219.16),
        ("CNN-BiLSTM", 0.043, 0.053, 78.07, 0.033, 0.048, 60.27),
        ("T-CNN-BiLSTM", 0.036, 0.031, 60.05, 0.027, 0.025, 38.35),
        ("F-CNN-BiLSTM", 0.069, 0.038, 127.17, 0.063, 0.033, 116.06),
        (DUAL_ATTENTION, 0.029, 0.018, 50.68, 0.022, 0.014, 32.37),
    ],
    columns=["network", *MEASURES],
).assign(targets="paper")
# Its Table 4, as (network, baseline). It lists CNN-BiLSTM against itself where its text compares with CNN-LSTM.
COMPARISONS = (
    (DUAL_ATTENTION, "T-CNN-BiLSTM"),
    (DUAL_ATTENTION, "F-CNN-BiLSTM"),
    (DUAL_ATTENTION, "CNN-BiLSTM"),
    ("CNN-LSTM", "LSTM"),
    ("CNN-BiLSTM", "BiLSTM"),
    ("BiLSTM", "LSTM"),
    ("CNN-BiLSTM", "CNN-LSTM"),
)


def search_space(network: NetworkName) -> dict[str, Span]:
    """The ranges of its section 4.3, but for a single filter, over which attention would have no choice."""
    convolutions = {
        **dict.fromkeys(["filters_1", "filters_2"], Span(2, 60)),
        **dict.fromkeys(["kernel_1", "kernel_2"], Span(1, 3)),
        **dict.fromkeys(["stride_1", "stride_2"], Span(1, 2)),
    }
    return {
        **(convolutions if "CNN" in network else {}),
        **dict.fromkeys(["units_1", "units_2"], Span(1, 100)),
        "dropout": Span(0.1, 0.9),
        "learning_rate": Span(1e-4, 1e-2, log=True),
    }
