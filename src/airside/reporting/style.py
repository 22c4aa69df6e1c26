"""The one plot style. Figures are made without pyplot, so they need no screen and leave no global state."""

import io
from collections.abc import Callable
from dataclasses import dataclass
from functools import wraps
from typing import Any, ParamSpec

import matplotlib as mpl
from cycler import cycler
from matplotlib.dates import AutoDateLocator, ConciseDateFormatter
from matplotlib.figure import Figure
from matplotlib.image import imread
from PIL import Image, ImageDraw, ImageOps, PngImagePlugin

Arguments = ParamSpec("Arguments")

INK, MUTED, FAINT = "#1c2733", "#5b6877", "#d9dee4"
# Okabe and Ito's colours, which colour-blind readers can tell apart.
BLUE, ORANGE, GREEN, RED, PURPLE, SKY = "#0072b2", "#e69f00", "#009e73", "#d55e00", "#cc79a7", "#56b4e9"
WIDTH_INCHES = 10.0
_DOTS_AN_INCH = 130
_PREVIEW_SHAPE = 0.75  # the least height, as a share of the width
_NOTHING_TO_DRAW = "This run had nothing to draw here."
_STYLE: dict[Any, Any] = {
    "axes.edgecolor": MUTED,
    "axes.grid": True,
    "axes.axisbelow": True,
    "axes.labelcolor": INK,
    "axes.prop_cycle": cycler(color=[BLUE, ORANGE, GREEN, RED, PURPLE, SKY]),
    "axes.spines.right": False,
    "axes.spines.top": False,
    "axes.titlelocation": "left",
    "axes.titlesize": 10.5,
    "axes.titleweight": "bold",
    "font.size": 9.5,
    "grid.color": FAINT,
    "grid.linewidth": 0.6,
    "legend.frameon": False,
    "text.color": INK,
    "text.parse_math": False,  # users' names may hold dollar signs
    "xtick.color": MUTED,
    "ytick.color": MUTED,
}


@dataclass(frozen=True)
class Picture:
    name: str
    caption: str
    png: bytes


def new_figure(height_inches: float) -> Figure:
    return Figure(figsize=(WIDTH_INCHES, height_inches), layout="constrained")


def styled(draw: Callable[Arguments, Figure]) -> Callable[Arguments, bytes]:
    """Draw in the house style, and return the PNG."""

    @wraps(draw)
    def as_png(*args: Arguments.args, **kwargs: Arguments.kwargs) -> bytes:
        with mpl.rc_context(_STYLE):
            buffer = io.BytesIO()
            draw(*args, **kwargs).savefig(buffer, format="png", dpi=_DOTS_AN_INCH, pil_kwargs={"compress_level": 3})
        return buffer.getvalue()

    return as_png


def placeholder() -> bytes:
    """For a figure's file where there is no figure, since an empty file looks damaged."""
    image, notes, buffer = Image.new("RGB", (480, 120), "white"), PngImagePlugin.PngInfo(), io.BytesIO()
    ImageDraw.Draw(image).text((240, 60), _NOTHING_TO_DRAW, MUTED, anchor="mm", font_size=20)
    notes.add_text("Title", _NOTHING_TO_DRAW)
    image.save(buffer, "png", pnginfo=notes)
    return buffer.getvalue()


def is_placeholder(png: bytes) -> bool:
    return f"tEXtTitle\0{_NOTHING_TO_DRAW}".encode() in png


def padded_for_preview(png: bytes) -> bytes:
    """kedro-viz scales an expanded image by its height, so a wide one needs margins above and below to fit."""
    if not png:
        return png
    image, buffer = Image.open(io.BytesIO(png)), io.BytesIO()
    height = max(image.height, round(image.width * _PREVIEW_SHAPE))
    ImageOps.pad(image.convert("RGB"), (image.width, height), color="white").save(buffer, "png")
    return buffer.getvalue()


def as_figure(png: bytes) -> Figure:
    """For a dataset that saves only Matplotlib's figures."""
    figure = Figure(dpi=_DOTS_AN_INCH)
    if png:
        figure.figimage(imread(io.BytesIO(png)), resize=True)
    return figure


def time_axis(axes: Any) -> None:
    locator = AutoDateLocator(minticks=3, maxticks=9)
    axes.xaxis.set_major_locator(locator)
    axes.xaxis.set_major_formatter(ConciseDateFormatter(locator))
    axes.set_xlabel("Time (UTC)")


def mark_simulated(figure: Figure) -> None:
    """A figure may be passed on without its page, so it carries the label itself."""
    figure.suptitle("Simulated", x=0.998, ha="right", color=RED, fontsize=8.5, fontweight="bold")
