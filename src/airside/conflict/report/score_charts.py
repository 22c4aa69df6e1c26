"""Pictures of the detector's scores on the test flights."""

from typing import Any

import pandas as pd
from matplotlib.figure import Figure

from airside.conflict.report.words import METHODS
from airside.conflict.training.evaluation import BASELINES
from airside.reporting.style import BLUE, GREEN, INK, MUTED, ORANGE, PURPLE, SKY, new_figure, styled
from airside.reporting.words import short_name

_COLOURS = {"straight": INK, "steady": PURPLE, "trees": BLUE, "rvm": ORANGE, "no_paths": SKY}


@styled
def misses_and_false_alerts(tests: dict[str, Any]) -> Figure:
    figure = new_figure(3.9)
    for axes, (dataset, test) in zip(figure.subplots(1, len(tests), squeeze=False)[0], tests.items(), strict=True):
        ours, per_cent = pd.DataFrame(test["by_threshold"]).set_index("threshold"), 100 / test["conflicts"]
        places = ours[["false_alerts", "missed"]] * per_cent
        axes.plot(*places.to_numpy().T, ".-", color=BLUE, label="The model, by threshold")
        in_use = [per_cent * test["at_threshold"][test["method"]][name] for name in ("false_alerts", "missed")]
        axes.plot(*in_use, "o", color=BLUE, markersize=9, label="At the threshold in use")
        for each, false_alerts, missed in places.itertuples():
            axes.annotate(f"{each:g}", (false_alerts, missed), (-7, -11), textcoords="offset points", ha="right")
        for name, marker in zip(BASELINES, "sD", strict=True):
            counts = test["at_threshold"][name]
            place = per_cent * counts["false_alerts"], per_cent * counts["missed"]
            axes.plot(*place, marker, color=_COLOURS[name], label=METHODS[name])
        axes.set(title=short_name(dataset), xlabel="False alerts for 100 conflicts", ylabel="Conflicts missed (%)")
        axes.margins(0.1)
        axes.set_ylim(bottom=0)
    figure.legend(*axes.get_legend_handles_labels(), loc="outside lower center", ncols=4)
    return figure


@styled
def precision_and_calibration(tests: dict[str, Any]) -> Figure:
    figure = new_figure(3.9)
    *curves, calibration = figure.subplots(1, len(tests) + 1)
    for axes, (dataset, test), style in zip(curves, tests.items(), ("o-", "s--"), strict=False):
        for method, colour in _COLOURS.items():
            if method in test["methods"]:
                axes.plot(*test["methods"][method]["curve"], color=colour, label=METHODS[method])
        axes.set(title=short_name(dataset), xlabel="Recall", ylabel="Precision", xlim=(0, 1), ylim=(0, 1.02))
        calibration.plot(*test["reliability"], style, markersize=4, color=GREEN, label=short_name(dataset))
    calibration.plot([0, 1], [0, 1], ":", color=MUTED)
    calibration.set(title="Calibration", xlabel="Stated chance", ylabel="Share that were conflicts")
    calibration.legend(fontsize=8)
    figure.legend(*curves[0].get_legend_handles_labels(), loc="outside lower center", ncols=3)
    return figure
