"""Nodes that give the answer: the register with the alerts' warnings, the cases, and the report."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from kedro.pipeline import Node

from airside import conflict, storage
from airside.pipelines.wiring import lead_figure, node
from airside.readers.sources import InputFiles

if TYPE_CHECKING:
    from airside.conflict.minima import Minima
    from airside.reporting.page import Report
    from airside.reporting.viewer import Cases
    from airside.storage.record import RunContext

Parts = dict[str, "storage.ChunkedTable"]

_SCENE = {"ingested": "conflict.ingested", "minima": "conflict.minima", "runways": "conflict.runways"}


def answer_nodes() -> list[Node]:
    return [
        node(add_warnings, "conflict.losses", register="conflict.register", events="conflict.events"),
        node(place_losses, "conflict.loss_places", losses="conflict.losses"),
        node(list_loss_cases, "conflict.loss_cases", losses="conflict.losses", alerts="conflict.alerts", **_SCENE),
        node(list_event_cases, "conflict.event_cases", events="conflict.events", alerts="conflict.alerts", **_SCENE),
        node(
            write_report,
            "conflict.report",
            files="conflict.flight_files",
            airspace="conflict.airspace_files",
            runway_files="conflict.runway_files",
            losses="conflict.loss_cases",
            loss_rates="conflict.loss_rates",
            events="conflict.event_cases",
            replayed="conflict.replayed",
            model="conflict.model",
            scores="conflict.scores",
            threshold="params:conflict.threshold",
            alerts="conflict.alerts",
            context="run_context",
            memo="memo",
            **_SCENE,
        ),
        lead_figure("conflict"),
    ]


def add_warnings(register: storage.Table, events: storage.Table) -> storage.Table:
    from airside.conflict.losses.finding import with_warnings

    return with_warnings(register, events)


def place_losses(losses: storage.Table) -> storage.Table:
    import shapely

    # In GeoJSON, `geometry` is the shape's own name.
    return losses.assign(
        encounter_geometry=losses["geometry"], geometry=shapely.points(losses["longitude"], losses["latitude"])
    )


def list_loss_cases(
    losses: storage.Table, alerts: storage.ChunkedTable, ingested: Parts, minima: Minima, runways: storage.Table
) -> Cases:
    from airside.conflict.report.cases import loss_cases
    from airside.conflict.report.playback import Playback

    return loss_cases(losses, Playback(ingested["points"], alerts, minima, runways))


def list_event_cases(
    events: storage.Table, alerts: storage.ChunkedTable, ingested: Parts, minima: Minima, runways: storage.Table
) -> Cases:
    from airside.conflict.report.cases import event_cases
    from airside.conflict.report.playback import Playback

    return event_cases(events, Playback(ingested["points"], alerts, minima, runways))


def write_report(
    *,
    files: InputFiles,
    airspace: InputFiles,
    runway_files: InputFiles,
    ingested: Parts,
    minima: Minima,
    runways: storage.Table,
    losses: Cases,
    loss_rates: storage.Table,
    events: Cases,
    replayed: Parts,
    model: conflict.ConflictModel,
    scores: dict[str, Any] | None,
    threshold: float | None,
    alerts: storage.ChunkedTable,
    context: RunContext,
    memo: storage.Memo,
) -> Report:
    """Draw the figures and write the report."""
    from airside.conflict.report.answer import Traffic, compose_report
    from airside.conflict.report.cases import with_kept_pictures
    from airside.conflict.report.playback import Playback
    from airside.flights.report import flights_record

    playback = Playback(ingested["points"], alerts, minima, runways)
    with memo.step("conflict.pictures", minima, runways) as step:
        losses, events = (with_kept_pictures(step, cases, playback) for cases in (losses, events))
    given = {name: its for name, its in (("airspace", airspace), ("runways", runway_files)) if its.paths}
    # Scores hold only at their own threshold and minima. Those of a model that is bound to its zone name none.
    scores = scores or {}
    hold = scores.get("threshold", -1) == threshold and scores.get("tested_minima") in (None, minima.assumed())
    return compose_report(
        files=files,
        ingested=ingested,
        traffic=Traffic(ingested["flights"].to_pandas(), losses, loss_rates, events),
        minima=minima,
        runways=runways,
        replayed=replayed,
        model=model,
        scores=scores if hold else {},
        record=flights_record(context, {"flights": files, **given}, ingested),
    )
