"""From flights to the register of losses and its rates, in one call."""

from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from airside.airports.movements import find_movements
from airside.airports.runways import runway_ends
from airside.conflict.losses.rates import loss_rates
from airside.conflict.losses.register import Register
from airside.conflict.losses.search import PAIR
from airside.conflict.minima import Minima
from airside.conflict.settings import ConflictSettings, Zone
from airside.flights.ingest import ingest_tables
from airside.flights.settings import IngestSettings
from airside.readers.airspace import read_airspace
from airside.readers.runways import read_runways
from airside.readers.sources import as_input
from airside.storage.memo import Memo, gathered
from airside.storage.tables import Chunk, ChunkedTable

_SILENCE = pd.Timedelta(seconds=120)


def find_losses(
    flights: Any,
    *,
    airspace: str | Path | None = None,
    runways: Any = None,
    events: pd.DataFrame | None = None,
    settings: ConflictSettings | None = None,
    ingest: IngestSettings | None = None,
) -> pd.DataFrame:
    """Each loss of separation as flown: the pipeline's table `conflict.losses`. It needs no model.

    Args:
        flights: A DataFrame in traffic's columns and units, a `Traffic`, or the path of files.
        airspace: GeoJSON polygons with `floor_ft`, `ceiling_ft`, `minimum_nm` and `minimum_ft`.
        runways: A table or file in the columns of OurAirports' `runways.csv`, in place of the packaged one.
        events: The result of `find_events` on the same flights. Without it, `warning_time_s` is empty.
        settings: The minima, and the squawks of visual flights.
        ingest: How the flights are read and cleaned.

    Returns:
        A row for each loss: the two flights, `start` and `stop` (UTC), `minimum_nm` and `minimum_ft`; at the worst
        moment `horizontal_m`, `vertical_ft`, `kept_share` and `closure_kt`; `least_horizontal_m` and
        `least_vertical_ft`; `geometry`, `severity`, `tcas_reached`, and the `context` of one that is not `counted`.

    Example:
        infringements = find_losses("sample:quickstart").query("counted")
    """
    return with_warnings(_registered(flights, airspace, runways, settings, ingest)[0], events)


def find_loss_rates(
    flights: Any,
    *,
    airspace: str | Path | None = None,
    runways: Any = None,
    settings: ConflictSettings | None = None,
    ingest: IngestSettings | None = None,
) -> pd.DataFrame:
    """Losses for each flight hour: the pipeline's table `conflict.loss_rates`. The arguments are as for `find_losses`.

    Returns:
        A row for each `dataset`, `day` (UTC), `level` and `place`: `flight_hours`, `losses`, how many of them are
        `counted`, and `counted_per_hour`.

    Example:
        by_place = find_loss_rates("sample:quickstart").groupby("place")[["counted", "flight_hours"]].sum()
    """
    losses, points, register = _registered(flights, airspace, runways, settings, ingest)
    return loss_rates(losses, points, register.minima, register.runways, Memo())


def movements_of(points: ChunkedTable, runways: pd.DataFrame, memo: Memo = Memo()) -> pd.DataFrame:  # noqa: B008
    with memo.step("conflict.movements", runways) as step:
        kept = step.each(partial(_movements, runways=runways), points.chunks(), are_small=True)
    return gathered(kept, "movements")


def _movements(chunk: Chunk, runways: pd.DataFrame) -> dict[str, pd.DataFrame]:
    return {"movements": find_movements(chunk.load(), runways=runways)}


def minima_of(points: ChunkedTable, zone: Zone, airspace: Any = None, runways: Any = None) -> Minima:
    """The minima for these cleaned points. `airspace` and `runways` are as a user gives them."""
    movements = movements_of(points, runway_ends(read_runways(runways)))
    return Minima.of(zone, movements["airport"], read_airspace(airspace))


def with_warnings(losses: pd.DataFrame, events: pd.DataFrame | None) -> pd.DataFrame:
    """Adds `warning_time_s`: from the first alert of the run that led up to a loss, and 0 if none came before it."""
    warning_s = pd.Series(np.nan if events is None else 0.0, losses.index)
    if events is not None:
        runs = losses[[*PAIR, "start"]].reset_index().merge(events[[*PAIR, "first_alert", "last_alert"]], on=PAIR)
        # A run that fell silent long before the loss warned of something else.
        runs = runs[runs["start"] - runs["last_alert"] <= _SILENCE]
        led_s = (runs["start"] - runs["first_alert"]).dt.total_seconds().groupby(runs["index"]).max()
        warning_s[led_s.index] = led_s.clip(lower=0).round(1)
    losses = losses.copy()
    losses.insert(list(losses).index("counted") + 1, "warning_time_s", warning_s)
    return losses


def _registered(
    flights: Any, airspace: Any, runways: Any, settings: ConflictSettings | None, ingest: IngestSettings | None
) -> tuple[pd.DataFrame, ChunkedTable, Register]:
    settings, ingest = settings or ConflictSettings(), ingest or IngestSettings()
    volumes, ends = read_airspace(airspace), runway_ends(read_runways(runways))
    ingested = ingest_tables(as_input("flights", flights), ingest)
    movements = movements_of(points := ingested["points"], ends)
    register = Register(
        Minima.of(settings.zone, movements["airport"], volumes), ends, settings.losses, ingest.partition_points
    )
    return register.of(points, ingested["flights"].to_pandas(), movements), points, register
