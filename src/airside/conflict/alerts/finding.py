"""From flights to the tables of alerts and events, in one call."""

import logging
from pathlib import Path
from typing import Any

import pandas as pd

from airside.conflict.alerts.events import alert_rows, event_rows, with_flight_facts
from airside.conflict.alerts.replay import Replay
from airside.conflict.losses.finding import minima_of
from airside.conflict.model import ConflictModel
from airside.conflict.pairs.states import PathSource
from airside.conflict.settings import ConflictSettings
from airside.flights.ingest import ingest_tables
from airside.flights.settings import IngestSettings
from airside.readers.sources import as_input
from airside.storage.memo import Memo
from airside.storage.tables import ChunkedTable

logger = logging.getLogger(__name__)


def find_alerts(
    flights: Any,
    model: ConflictModel | str | Path | None = None,
    paths: PathSource | None = None,
    *,
    airspace: str | Path | None = None,
    runways: Any = None,
    settings: ConflictSettings | None = None,
    ingest: IngestSettings | None = None,
) -> pd.DataFrame:
    """The pairs at risk of losing separation at each tick: the pipeline's table `conflict.alerts`.

    Args:
        flights: A DataFrame in traffic's columns and units, a `Traffic`, or the path of files.
        model: A saved model or its folder. It brings its own look-ahead. Without one, alerts are by geometry.
        paths: The predictor that was saved with the model: `PathModel.load(".../conflict_paths")`. Without
            it the model does as in airspace that it has not learnt, and misses more than the pipeline would.
        airspace: GeoJSON polygons with `floor_ft`, `ceiling_ft`, `minimum_nm` and `minimum_ft`.
        runways: A table or file in the columns of OurAirports' `runways.csv`, in place of the packaged one.
        settings: The minima, the threshold, the time between ticks and the envelope; for geometry, the look-ahead.
            A model of release 0.4 or earlier brings its own zone.
        ingest: How the flights are read and cleaned.

    Returns:
        A row for each pair and tick: `timestamp` (UTC), the two flights, the `probability` of a loss within the
        look-ahead, and as predicted, `time_to_conflict_s`, `min_horizontal_m` and `min_vertical_m`.

    Example:
        alerts = find_alerts("sample:quickstart", settings=ConflictSettings(zone={"radius_nm": 3}))
    """
    return alerts_table(*_replayed(flights, model, paths, airspace, runways, settings, ingest)).to_pandas()


def find_events(
    flights: Any,
    model: ConflictModel | str | Path | None = None,
    paths: PathSource | None = None,
    *,
    airspace: str | Path | None = None,
    runways: Any = None,
    settings: ConflictSettings | None = None,
    ingest: IngestSettings | None = None,
) -> pd.DataFrame:
    """Each pair's run of alerts, and what came of it: the pipeline's table `conflict.events`.

    The arguments are those of `find_alerts`.

    Returns:
        A row for each encounter: `first_alert` and `last_alert` (UTC), the two flights, `separation_lost`,
        `warning_time_s`, and at the closest approach as flown, `closest_horizontal_m` and `closest_vertical_m`.

    Example:
        losses = find_events("sample:quickstart").query("separation_lost and not near_runway")
    """
    return events_table(*_replayed(flights, model, paths, airspace, runways, settings, ingest))


def alerts_table(replayed: dict[str, ChunkedTable], flights: pd.DataFrame) -> ChunkedTable:
    by_id = flights.set_index("flight_id")
    return replayed["alerts"].map(lambda alerts: with_flight_facts(alert_rows(alerts), by_id))


def events_table(replayed: dict[str, ChunkedTable], flights: pd.DataFrame) -> pd.DataFrame:
    return with_flight_facts(event_rows(replayed["encounters"].to_pandas()), flights.set_index("flight_id"))


def _replayed(
    flights: Any,
    model: ConflictModel | str | Path | None,
    paths: PathSource | None,
    airspace: str | Path | None,
    runways: Any,
    settings: ConflictSettings | None,
    ingest: IngestSettings | None,
) -> tuple[dict[str, ChunkedTable], pd.DataFrame]:
    settings = settings or ConflictSettings()
    if model is None:
        model = ConflictModel(look_ahead_s=settings.look_ahead_s)
    elif not isinstance(model, ConflictModel):
        model = ConflictModel.load(model)
    if paths is not None:
        model.check_paths(paths)
    elif model.wants_paths:
        logger.warning("Without its predicted paths the model misses more conflicts. Give them as `paths`.")
    ingested = ingest_tables(as_input("flights", flights), ingest or IngestSettings())
    listed = ingested["flights"].to_pandas()
    replay = Replay(
        model=model,
        paths=paths,
        minima=minima_of(ingested["points"], settings.zone, airspace, runways),
        envelope=settings.envelope,
        threshold=settings.threshold,
        every_s=settings.every_s,
        max_gap_s=listed["max_gap_s"].max(),
    )
    return replay.of(ingested["points"], Memo()), listed
