"""EDR and wind, as time by height."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.colors import Colormap, ListedColormap
from matplotlib.dates import date2num
from matplotlib.figure import Figure
from matplotlib.image import AxesImage
from matplotlib.patches import Patch
from scipy.ndimage import binary_erosion

from airside.arrays import Bools, Floats, Ints, as_durations, ratio
from airside.flights.units import MPS_PER_KT
from airside.parallel.threads import prefetched
from airside.reporting import style
from airside.storage.tables import ChunkedTable
from airside.turbulence.report.maps import EDR_LABEL, edr_colours
from airside.turbulence.settings import Thresholds

_DRAWN = ["scan_id", "timestamp", "duration_s", "height_m", "edr", "wind_speed_mps", "wind_direction_deg"]
_TIMES, _HEIGHTS = 600, 160
_BARB_COLUMNS, _BARB_ROWS = 30, 10
_MOST_PERIODS = 3
_LEAST_BREAK = pd.Timedelta(hours=6)
_SCANNED_COLOUR = "#d4d4d4"


@dataclass(frozen=True)
class Curtain:
    """One period on a fixed grid of (time, height), so that a year takes no more memory than an hour."""

    time_edges: pd.DatetimeIndex
    height_edges_m: Floats
    is_scanned: np.ndarray  # by time
    edr: Floats  # the highest
    wind_sum: np.ndarray  # as east + i north, in m/s
    wind_count: Floats

    @classmethod
    def covering(cls, scans: pd.DataFrame) -> "Curtain":
        ends = scans["timestamp"] + as_durations(scans["duration_s"].clip(1))
        lowest_m, highest_m = min(0.0, scans["lowest_m"].min()), max(0.0, scans["highest_m"].max())
        margin_m = max(0.08 * (highest_m - lowest_m), 1.0)
        shape = (_TIMES, _HEIGHTS)
        return cls(
            pd.date_range(scans["timestamp"].min(), ends.max(), _TIMES + 1),
            np.linspace(lowest_m - margin_m * (lowest_m < 0), highest_m + margin_m, _HEIGHTS + 1),
            np.zeros(_TIMES, bool),
            np.full(shape, np.nan),
            np.zeros(shape, complex),
            np.zeros(shape),
        )

    def add(self, rows: pd.DataFrame) -> None:
        """The rows of some scans. A scan of another period is passed over."""
        rows = rows[rows["timestamp"].between(self.time_edges[0], self.time_edges[-1])]
        scans = rows.drop_duplicates("scan_id")
        times = scans["timestamp"], scans["timestamp"] + as_durations(scans["duration_s"])
        firsts, lasts = (np.clip(self.time_edges.searchsorted(each, "right") - 1, 0, _TIMES - 1) for each in times)
        from_rad, edr = np.radians(rows["wind_direction_deg"].to_numpy()), rows["edr"].to_numpy()
        wind = -rows["wind_speed_mps"].to_numpy() * (np.sin(from_rad) + 1j * np.cos(from_rad))
        height_m, rows_of = rows["height_m"].to_numpy(), rows.groupby("scan_id").indices
        for scan_id, first, last in zip(scans["scan_id"], firsts, lasts, strict=True):
            during = np.s_[max(first - 1, 0) : last + 2]
            nearest, is_inside = self._nearest(height_m[rows_of[scan_id]])
            its_edr, its_wind = (np.where(is_inside, each[rows_of[scan_id][nearest]], np.nan) for each in (edr, wind))
            has_wind = np.isfinite(its_wind)
            self.is_scanned[during] = True
            self.edr[during] = np.fmax(self.edr[during], its_edr)
            self.wind_sum[during] += np.where(has_wind, its_wind, 0)
            self.wind_count[during] += has_wind

    def _nearest(self, height_m: Floats) -> tuple[Ints, Bools]:
        """For each of the grid's heights: the nearest of these, and whether that reaches it."""
        edges_m, order = self.height_edges_m, np.argsort(height_m)
        middles_m, rising_m = (edges_m[1:] + edges_m[:-1]) / 2, height_m[order]
        nearest = order[np.searchsorted((rising_m[1:] + rising_m[:-1]) / 2, middles_m)]
        reach_m = max(np.diff(rising_m).max(initial=0), edges_m[1] - edges_m[0]) / 2
        return nearest, np.abs(height_m[nearest] - middles_m) <= reach_m

    @property
    def wind_kt(self) -> np.ndarray:
        return self.wind_sum * ratio(np.ones(1), self.wind_count) / MPS_PER_KT


def curtains_of(profiles: ChunkedTable, scans: pd.DataFrame) -> list[Curtain]:
    """One for each period of scanning, if there are few. `scans` is the `summaries` of `profile_tables`."""
    scans = scans.sort_values("timestamp")
    period = (scans["timestamp"].diff() > _LEAST_BREAK).cumsum()
    periods = [each for _, each in scans.groupby(period)] if period.max() < _MOST_PERIODS else [scans]
    curtains = [Curtain.covering(each) for each in periods]
    for chunk in prefetched(profiles.with_columns(_DRAWN)):
        for curtain in curtains:
            curtain.add(chunk)
    return curtains


@style.styled
def time_by_height(curtains: list[Curtain], thresholds: Thresholds, simulated: bool) -> Figure:
    """A column for each period, on shared colour scales. EDR or wind is left out if no scan gave any."""
    strongest_edr = max(np.nan_to_num(curtain.edr).max() for curtain in curtains)
    strongest_kt = max(np.nan_to_num(np.abs(curtain.wind_kt)).max() for curtain in curtains)
    titles = [title for title, most in (("EDR", strongest_edr), ("Wind", strongest_kt)) if most > 0] or ["EDR"]
    figure = style.new_figure(0.9 + 2.6 * len(titles))
    panels = figure.subplots(len(titles), len(curtains), sharex="col", sharey="col", squeeze=False)
    edr_map, edr_norm = edr_colours(thresholds, strongest_edr)
    for title, row in zip(titles, panels, strict=True):
        for axes, curtain in zip(row, curtains, strict=True):
            _draw(axes, curtain, np.where(curtain.is_scanned, 0, np.nan)[:, None], ListedColormap([_SCANNED_COLOUR]))
            if title == "EDR":
                image = _draw(axes, curtain, curtain.edr, edr_map, norm=edr_norm)
            else:
                image = _draw(axes, curtain, np.abs(curtain.wind_kt), _wind_colours(), vmin=0, vmax=strongest_kt)
                _barbs(axes, curtain, _BARB_COLUMNS // len(curtains))
            axes.grid(False)
        row[0].set(title=title, ylabel="Height above the LiDAR (m)")
        figure.colorbar(image, ax=row, pad=0.01, label=EDR_LABEL if title == "EDR" else "Wind speed (kt)")
    for axes in panels[-1]:
        style.time_axis(axes)
        axes.set_xlabel("UTC", loc="left")  # clear of the date
    figure.legend(handles=[Patch(color=_SCANNED_COLOUR, label="Scanned, with no answer")], loc="outside lower left")
    if simulated:
        style.mark_simulated(figure)
    return figure


def _wind_colours() -> Colormap:
    """Pale enough for barbs to show on all of it."""
    return ListedColormap(colormaps["YlGn"](np.linspace(0.05, 0.7, 64)))


def _draw(axes: Axes, curtain: Curtain, values: Floats, colours: Colormap, **scale: Any) -> AxesImage:
    start, stop = date2num(curtain.time_edges[[0, -1]])
    extent = (start, stop, curtain.height_edges_m[0], curtain.height_edges_m[-1])
    colours = colours.with_extremes(bad="none")
    return axes.imshow(values.T, colours, aspect="auto", interpolation="none", origin="lower", extent=extent, **scale)


def _barbs(axes: Axes, curtain: Curtain, columns: int) -> None:
    wind_kt, rows = curtain.wind_kt, np.linspace(0, _HEIGHTS, 2 * _BARB_ROWS + 1).astype(int)[1::2]
    times: list[int] = []
    step = _TIMES / columns
    for column in np.flatnonzero(binary_erosion(np.isfinite(wind_kt).any(axis=1), border_value=1)).tolist():
        if column >= (times[-1] + step if times else step / 2):
            times.append(column)
    shown = wind_kt[times][:, rows]
    at, level = np.nonzero(np.isfinite(shown))
    if len(at):
        place = date2num(curtain.time_edges[times])[at], curtain.height_edges_m[rows][level]
        axes.barbs(
            *place,
            shown[at, level].real,
            shown[at, level].imag,
            length=4.5,
            linewidth=0.6,
            color=style.INK,
            clip_on=False,
        )
