"""The paper's figures."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from airside.reporting import style
from airside.turbulence.classes import PAPER_CLASSES
from airside.turbulence.measuring.sweep import PAPER_LAGS_M, STRUCTURE_COLUMNS
from airside.turbulence.paper.comparison import AUGMENTED
from airside.turbulence.paper.evaluation import FOUR_CLASSIFIERS, REFERENCES
from airside.turbulence.paper.labelling import LABEL
from airside.turbulence.report.maps import CLASS_COLOURS, EDR_LABEL, edr_colours
from airside.turbulence.settings import Thresholds

F1_BY_CLASS = {f"{name}_f1": name.capitalize() for name in PAPER_CLASSES}
MEAN_SCORES = {"accuracy": "Accuracy", "precision": "Precision", "recall": "Recall", "f1": "F1"}
_LAG_M = dict(zip(STRUCTURE_COLUMNS, PAPER_LAGS_M, strict=True))


@style.styled
def gan_training(losses: list[list[float]], quality: pd.DataFrame) -> Figure:
    """Loss curves, where the sampler has them, and the errors of the new rows' means and deviations."""
    figure = style.new_figure(3.4)
    *loss_panel, means, deviations = figure.subplots(1, 3 if losses else 2)
    for axes in loss_panel:
        step, generator, discriminator = np.array(losses).T
        axes.plot(step, generator, linewidth=0.8, color=style.GREEN, label="generator")
        axes.plot(step, discriminator, linewidth=0.8, color=style.PURPLE, label="discriminator")
        axes.set(title="Loss", xlabel="Training step")
        axes.legend()
    for axes, column, title in ((means, "mean_error", "mean"), (deviations, "deviation_error", "standard deviation")):
        for name, rows in quality.groupby(LABEL):
            colour = CLASS_COLOURS[str(name)]
            axes.plot(rows["feature"].map(_LAG_M), rows[column], "o-", markersize=3, color=colour, label=name)
        axes.axhline(0, color=style.INK, linewidth=0.8)
        axes.set(title=f"Error of the {title}", xlabel="Lag (m)")
        axes.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
        axes.yaxis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10]))
    if len(quality):
        deviations.legend()
    style.mark_simulated(figure)
    return figure


@style.styled
def four_classifiers(scores: pd.DataFrame, shown: dict[str, str], title: str) -> Figure:
    """Bars of the `shown` scores of the classifiers that were trained on the augmented rows."""
    figure = style.new_figure(3.5)
    panels = figure.subplots(1, len(REFERENCES), sharey=True)
    for axes, (reference, description) in zip(panels, REFERENCES.items(), strict=True):
        rows = scores[(scores["training_set"] == AUGMENTED) & (scores["reference"] == reference)]
        for place, (classifier, name) in enumerate(FOUR_CLASSIFIERS.items()):
            heights = rows.set_index("classifier").loc[classifier, list(shown)].astype(float)
            bars = axes.bar(np.arange(len(shown)) + 0.22 * (place - 1.5), heights, 0.21, label=name)
            axes.bar_label(bars, fmt="%.2f", fontsize=7, padding=1)
        axes.set(title=f"{title}, against {description}", ylim=(0, 1.08))
        axes.set_xticks(range(len(shown)), list(shown.values()))
        axes.grid(axis="x", visible=False)
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside lower left", ncols=len(FOUR_CLASSIFIERS))
    style.mark_simulated(figure)
    return figure


@style.styled
def block_map(block: pd.DataFrame, thresholds: Thresholds) -> Figure:
    """The fitted EDR of each numbered sector, and the classifiers that give it another class."""
    figure = style.new_figure(5.0)
    axes = figure.subplots()
    # In the order of the sweep, which may cross north.
    azimuths, ranges = pd.Index(block["azimuth"].unique()), pd.Index(np.sort(block["range_m"].unique()))
    edr = block.pivot(index="range_m", columns="azimuth", values="edr_paper_fit").reindex(ranges, columns=azimuths)
    colours, norm = edr_colours(thresholds, float(block["edr_paper_fit"].max()))
    image = axes.imshow(edr.to_numpy(float), cmap=colours, norm=norm, origin="lower", aspect="auto")
    for sector in block.to_dict("records"):
        others = [name for name in FOUR_CLASSIFIERS.values() if sector[name] != sector[LABEL]]
        lines = [f"{sector['number']}: {sector['edr_paper_fit']:.2f}", *(f"{name}: {sector[name]}" for name in others)]
        axes.annotate(
            "\n".join(lines),
            (azimuths.get_loc(sector["azimuth"]), ranges.get_loc(sector["range_m"])),
            ha="center",
            va="center",
            fontsize=7.5,
            bbox={"facecolor": "white", "alpha": 0.8, "linewidth": 0, "pad": 1.5},
        )
    axes.set_xticks(range(len(azimuths)), [f"{azimuth:03.0f}°" for azimuth in azimuths])
    axes.set_yticks(range(len(ranges)), [f"{range_m:,.0f}" for range_m in ranges])
    axes.set(title="EDR by the paper's fit", xlabel="Azimuth", ylabel="Range (m)")
    axes.grid(False)
    figure.colorbar(image, label=EDR_LABEL)
    if block["simulated"].any():
        style.mark_simulated(figure)
    return figure


@style.styled
def shap_by_lag(shap: pd.DataFrame) -> Figure:
    figure = style.new_figure(3.0)
    axes = figure.subplots()
    for shift, name in enumerate(PAPER_CLASSES, start=-1):
        axes.bar(shap["lag_m"] + 8 * shift, shap[name], 7.7, color=CLASS_COLOURS[name], label=name)
    axes.set(title="Which lags drive each class", xlabel="Lag (m)", ylabel="Mean |SHAP value|", xticks=shap["lag_m"])
    axes.legend()
    style.mark_simulated(figure)
    return figure
