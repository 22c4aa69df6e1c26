"""Pictures of the new rows, of their training, and of what they do for a classifier."""

import math
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from airside.reporting import style
from airside.sampling.report.words import METHOD_NAMES

_COLOURS = {
    "smote": style.ORANGE,
    "cgan": style.GREEN,
    "ctgan": style.BLUE,
    "paper_ctgan": style.SKY,
    "paper_ctgan_target": style.SKY,
    "paper_ctgan_one_hot": style.SKY,
    "original_ctgan": style.PURPLE,
}
LOSSES_CAPTION = "Adversarial training. A CTGAN critic's loss nears 0 where it cannot tell new rows from real."
_ENCODING_TRIALS = ("paper_ctgan_target", "paper_ctgan_one_hot")


def densities_caption(shown_class: str) -> str:
    return f"New rows of '{shown_class}' beside its real training rows, in the first columns."


def _colour(method: str) -> str:
    return _COLOURS.get(method, style.MUTED)


def _cut(text: str, most: int) -> str:
    return text if len(text) <= most else text[: most - 1] + "…"


def _panels(count: int, most_across: int, height_inches: float) -> tuple[Figure, list[Any]]:
    down = math.ceil(count / most_across)
    figure = style.new_figure(down * height_inches + 0.4)
    across = math.ceil(count / down)
    return figure, [figure.add_subplot(down, across, at + 1) for at in range(count)]


def _name_rows(axes: Any, names: list[str]) -> None:
    axes.set(yticks=range(len(names)), yticklabels=names, ylim=(len(names) - 0.5, -0.5))
    axes.grid(axis="y", visible=False)


@style.styled
def gains(scores: list[dict[str, Any]]) -> Figure:
    figure = style.new_figure(1.1 + 0.3 * len(scores))
    by_seed, gain = figure.subplots(1, 2, sharey=True)
    for at, row in enumerate(scores):
        colour = _colour(row["method"])
        by_seed.plot(row["f1_by_seed"], [at] * len(row["f1_by_seed"]), "o", color=colour, alpha=0.7)
        if at:
            gain.errorbar(row["gain"], at, xerr=2 * row["gain_se"], fmt="o", color=colour, capsize=3)
    gain.axvline(0, color=style.INK, linewidth=0.8)
    by_seed.set(title="Macro F1 on the test rows, for each seed")
    gain.set(title="Gain over no augmentation")
    gain.grid(axis="y", visible=False)
    gain.xaxis.set_major_locator(MaxNLocator(6))
    _name_rows(by_seed, [METHOD_NAMES[row["method"]] for row in scores])
    return figure


@style.styled
def densities(real: list[dict[str, Any]], methods: dict[str, dict[str, Any]]) -> Figure:
    # Repetition's would lie on the real ones, and three encodings would crowd the rest out.
    shown = [method for method in methods if method not in {"repetition", *_ENCODING_TRIALS}] or list(methods)
    figure, panels = _panels(len(real), 4, 1.9)
    for at, (axes, panel) in enumerate(zip(panels, real, strict=True)):
        made = {method: methods[method]["densities"][at]["y"] for method in shown}
        (_bars if "levels" in panel else _curves)(axes, panel, made)
        axes.set_title(_cut(panel["column"], 24))
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside lower left", ncols=min(len(shown) + 1, 6))
    return figure


def _curves(axes: Any, real: dict[str, Any], made: dict[str, list[float]]) -> None:
    axes.fill_between(real["x"], real["y"], color=style.FAINT, label="Real")
    for method, density in made.items():
        axes.plot(real["x"], density, color=_colour(method), linewidth=1.2, label=METHOD_NAMES[method])
    axes.set(yticks=[], ylim=(0, None), xlabel="Hours from the first" if real["is_time"] else "")
    axes.xaxis.set_major_locator(MaxNLocator(4))


def _bars(axes: Any, real: dict[str, Any], made: dict[str, list[float]]) -> None:
    rows = np.arange(len(real["levels"]))
    axes.barh(rows, real["y"], color=style.FAINT, label="Real")
    for shift, (method, shares) in zip(np.linspace(-0.4, 0.4, len(made) + 2)[1:-1], made.items(), strict=True):
        axes.plot(shares, rows + shift, "o", markersize=4, color=_colour(method), label=METHOD_NAMES[method])
    axes.xaxis.set_major_formatter("{x:.0%}")
    _name_rows(axes, [_cut(level, 10) for level in real["levels"]])


def losses(methods: dict[str, dict[str, Any]]) -> bytes:
    """Of the samplers that have any. Empty if none has."""
    curves = {method: drawn["losses"] for method, drawn in methods.items() if drawn["losses"]}
    return _loss_curves(curves) if curves else b""


@style.styled
def _loss_curves(curves: dict[str, list[list[float]]]) -> Figure:
    figure, panels = _panels(len(curves), 3, 2.3)
    for axes, (method, points) in zip(panels, curves.items(), strict=True):
        table = pd.DataFrame(points, columns=["step", "Generator", "Critic or discriminator"]).set_index("step")
        for (name, loss), colour in zip(table.items(), (style.GREEN, style.PURPLE), strict=True):
            axes.plot(loss, color=colour, linewidth=0.6, alpha=0.3)
            axes.plot(loss.rolling(len(loss) // 20 + 1, center=True, min_periods=1).mean(), color=colour, label=name)
        axes.set(title=METHOD_NAMES[method], xlabel="Epoch" if method == "original_ctgan" else "Step", ylabel="Loss")
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside lower left", ncols=2)
    return figure


@style.styled
def nearness(methods: dict[str, dict[str, Any]]) -> Figure:
    rows = {"Held-out real rows": (next(iter(methods.values()))["real_distances"], style.INK)}
    rows |= {METHOD_NAMES[method]: (drawn["distances"], _colour(method)) for method, drawn in methods.items()}
    figure = style.new_figure(1.1 + 0.3 * len(rows))
    axes = figure.subplots()
    for at, ((least, lower, median, upper, most), colour) in enumerate(rows.values()):
        axes.hlines([at, at], [least, lower], [most, upper], colour, linewidths=[1, 7])
        axes.plot(median, at, "o", color="white", markeredgecolor=colour, markersize=8)
    axes.set(title="Distance to the nearest training row", xlabel="Standard deviations")
    _name_rows(axes, list(rows))
    return figure
