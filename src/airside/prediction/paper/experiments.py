"""The paper's experiments on one set of flights: its search, its ablation and its study of split ratios."""

from dataclasses import asdict
from typing import Any, get_args

import numpy as np
import pandas as pd

from airside.arrays import Ints
from airside.learning.search import Span, search
from airside.prediction.motion import after_motion
from airside.prediction.paper.windows import Scaling, Targets, Windows, axis_errors, make_windows
from airside.prediction.settings import Hyperparameters, NetworkName, PaperSettings
from airside.progress import track

HEADLINE: NetworkName = "DA-CNN-BiLSTM"
# Its section 4.3, but for a single filter, over which attention would have no choice.
SPACE = {
    **dict.fromkeys(["filters_1", "filters_2"], Span(2, 60)),
    **dict.fromkeys(["kernel_1", "kernel_2"], Span(1, 3)),
    **dict.fromkeys(["stride_1", "stride_2"], Span(1, 2)),
    **dict.fromkeys(["units_1", "units_2"], Span(1, 100)),
    "dropout": Span(0.1, 0.9),
    "learning_rate": Span(1e-4, 1e-2, log=True),
}
# Its Table 4, as (better, baseline). It lists CNN-BiLSTM against itself where its text compares with CNN-LSTM.
COMPARISONS = (
    (HEADLINE, "T-CNN-BiLSTM"),
    (HEADLINE, "F-CNN-BiLSTM"),
    (HEADLINE, "CNN-BiLSTM"),
    ("CNN-LSTM", "LSTM"),
    ("CNN-BiLSTM", "BiLSTM"),
    ("BiLSTM", "LSTM"),
    ("CNN-BiLSTM", "CNN-LSTM"),
)
AXES = ("latitude", "longitude", "altitude")
# Its Table 3: RMSE, then MAE, of latitude (°), longitude (°) and altitude (m).
PUBLISHED = {
    name: dict(zip([f"{kind}_{axis}" for kind in ("rmse", "mae") for axis in AXES], errors, strict=True))
    for name, errors in {
        "LSTM": (0.196, 0.084, 446.52, 0.128, 0.059, 329.12),
        "BiLSTM": (0.092, 0.053, 189.64, 0.081, 0.045, 151.13),
        "CNN-LSTM": (0.189, 0.098, 310.13, 0.158, 0.08, 219.16),
        "CNN-BiLSTM": (0.043, 0.053, 78.07, 0.033, 0.048, 60.27),
        "T-CNN-BiLSTM": (0.036, 0.031, 60.05, 0.027, 0.025, 38.35),
        "F-CNN-BiLSTM": (0.069, 0.038, 127.17, 0.063, 0.033, 116.06),
        HEADLINE: (0.029, 0.018, 50.68, 0.022, 0.014, 32.37),
    }.items()
}
_FEWEST_WINDOWS = 20
_VALIDATION_SHARE = 0.2


def run_paper(flights: pd.DataFrame, settings: PaperSettings, test_share: float, seed: int) -> dict[str, Any]:
    """The results, or under `left_out` the reason why there are none. The set with the densest points is used."""
    steps_s = flights.groupby("flight_id", observed=True)["timestamp"].diff().dt.total_seconds()
    by_dataset = steps_s.groupby(flights["dataset"], observed=True).median()
    if not settings.networks:
        return {"left_out": "trajectory.paper.networks is empty"}
    if not by_dataset.min() <= 1.25 * settings.step_s:
        return {
            "left_out": f"it predicts {settings.step_s:g} s ahead, and these points are {by_dataset.min():g} s apart"
        }
    dataset = by_dataset.idxmin()
    windows = make_windows(
        flights[flights["dataset"] == dataset],
        settings.step_s,
        settings.window,
        settings.windows,
        np.random.default_rng(seed),
    )
    training, test = _split(windows, 1 - test_share)
    searching, validation = _split(windows, (1 - test_share) * (1 - _VALIDATION_SHARE), 1 - test_share)
    if min(map(len, (searching, validation, test))) < _FEWEST_WINDOWS:
        return {"left_out": "there are too few flights to train, tune and test its networks on"}
    from airside.prediction.paper import networks

    def trial(
        name: NetworkName,
        targets: Targets,
        sizes: Hyperparameters,
        epochs: int,
        learn: Ints,
        judge: Ints,
        attention: bool = False,
    ) -> dict[str, Any]:
        scaling = Scaling(windows, targets, learn)
        network = networks.trained_network(
            name, scaling.inputs[learn], scaling.labels[learn], sizes, epochs, settings.batch_size, seed
        )
        predicted = scaling.positions(networks.outputs_of(network, scaling.inputs[judge]), judge)
        errors = axis_errors(predicted, windows.numbers[:3, judge, -1])
        return errors | (networks.mean_attention(network, scaling.inputs[judge]) if attention else {})

    sizes, searched, plan = settings.hyperparameters, None, settings.search
    if plan.generations:

        def validation_m(options: dict[str, Any], epochs: int = plan.epochs) -> float:
            return trial(HEADLINE, "published", Hyperparameters(**options), epochs, searching, validation)["distance_m"]

        found = search(validation_m, SPACE, plan.method, plan.population, plan.generations, seed)
        # Short trainings favour networks that learn fast, so the winner must also win a full one.
        found_m, given_m = (validation_m(options, settings.epochs) for options in (found.best, sizes.model_dump()))
        searched = asdict(found) | {"method": plan.method, "found_m": found_m, "given_m": given_m}
        sizes = Hyperparameters(**found.best) if found_m < given_m else sizes

    runs = [(name, targets) for name in settings.networks for targets in get_args(Targets)]
    rows = [
        {"network": name, "targets": targets}
        | trial(name, targets, sizes, settings.epochs, training, test, name == HEADLINE)
        for name, targets in track(runs, "The paper's networks")
    ]
    splits = [(share, *_split(windows, share)) for share in settings.training_shares]
    reckoned = after_motion(windows.last_known[:, test], windows.reckoned()[test])[:3, :, 0]
    return {
        "dataset": dataset,
        "step_s": settings.step_s,
        "training_windows": len(training),
        "test_windows": len(test),
        "epochs": settings.epochs,
        "hyperparameters": sizes.model_dump(),
        "search": searched,
        "dead_reckoning": axis_errors(reckoned, windows.numbers[:3, test, -1]),
        "networks": rows,
        "improvements": improvement_ratios(rows),
        "split_ratios": [
            {"training_share": share} | trial(HEADLINE, "published", sizes, settings.epochs, learn, judge)
            for share, learn, judge in track(splits, "Split ratios")
            if min(len(learn), len(judge)) >= _FEWEST_WINDOWS
        ],
    }


def improvement_ratios(rows: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """Its equation 27 on RMSE, but signed, so that a network that does worse shows as negative."""
    errors = {(row["network"], row["targets"]): row for row in rows} | {
        (name, "paper"): row for name, row in PUBLISHED.items()
    }
    trained = {row["network"] for row in rows}
    return [
        {"network": better, "baseline": baseline, "targets": targets}
        | {
            axis: 1 - errors[better, targets][f"rmse_{axis}"] / errors[baseline, targets][f"rmse_{axis}"]
            for axis in AXES
        }
        for better, baseline in COMPARISONS
        if {better, baseline} <= trained
        for targets in ("paper", *get_args(Targets))
    ]


def _split(windows: Windows, share: float, end: float = 1.0) -> tuple[Ints, Ints]:
    """The windows of the first flights by start time, and those of the flights after them."""
    rank = windows.start_rank
    return np.flatnonzero(rank <= share + 1e-9), np.flatnonzero((rank > share + 1e-9) & (rank <= end + 1e-9))
