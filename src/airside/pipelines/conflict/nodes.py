"""Nodes of the conflict pipeline."""

from __future__ import annotations

from dataclasses import replace
from functools import partial
from typing import Any

from airside import conflict, flights, prediction, reporting, storage
from airside.conflict.settings import ConflictSettings
from airside.flights.settings import IngestSettings
from airside.prediction.settings import PredictorSettings
from airside.readers.sources import InputFiles
from airside.workers import mapped

Parts = dict[str, "storage.ChunkedTable"]
_HORIZONS = 4


def list_flights(files: InputFiles, ingested: Parts, settings: ConflictSettings) -> storage.Table:
    from airside.prediction.splits import split_flights

    listed = split_flights(ingested["flights"].to_pandas(), settings.learning.test_share)
    return conflict.with_validation(listed)


def train_paths(
    ingested: Parts, listed: storage.Table, settings: ConflictSettings, ingest: IngestSettings, seed: int
) -> prediction.PathModel:
    """Train a trajectory predictor for the look-ahead."""
    from airside.prediction.ensemble.training import train_predictor
    from airside.prediction.splits import sample_points

    if not settings.paths.use:
        return prediction.PathModel(None)
    plan = PredictorSettings(
        networks=settings.paths.networks, steps=settings.paths.steps, training_moments=40 * settings.paths.steps + 100
    )
    horizons_s = [settings.look_ahead_s * (step + 1) // _HORIZONS for step in range(_HORIZONS)]
    points = sample_points(ingested["points"], listed[listed["split"] != "test"], plan.training_points)
    return prediction.PathModel(
        train_predictor(points, horizons_s, plan, ingest.cleaning, seed) if len(points) else None
    )


def describe_states(
    ingested: Parts, paths: prediction.PathModel, settings: ConflictSettings, ingest: IngestSettings
) -> dict[str, storage.ChunkedTable]:
    """Note each aircraft's state and predicted path at each tick."""
    describe = partial(
        conflict.state_table, every_s=settings.every_s, max_gap_s=ingest.cleaning.max_gap_s, path_model=paths
    )
    return storage.spooled({"states": states} for states in mapped(describe, ingested["points"]))


def shift_flights(
    states: Parts, listed: storage.Table, settings: ConflictSettings, seed: int
) -> tuple[conflict.Encounters, storage.Table, dict[str, int]]:
    """Shift the flights in time, and label their encounters by what they flew."""
    sized = listed.assign(points=(listed["stop"] - listed["start"]).dt.total_seconds() / settings.every_s)
    sample = conflict.sample_states(states["states"], sized, settings.learning.states)
    trained_on = (
        sample.table[sample.table["split"] != "test"].groupby("dataset", observed=True)["flight_id"].nunique().to_dict()
    )
    return conflict.encounter_table(sample, settings, seed), conflict.paper_table(sample, settings, seed), trained_on


def choose_paper_rows(table: storage.Table, settings: ConflictSettings) -> tuple[storage.Table, str]:
    return conflict.rows_to_augment(table, settings.augmentation.rows_per_class), conflict.LABEL


def run_paper(
    table: storage.Table, augmented: storage.Table, facts: dict[str, Any], settings: ConflictSettings, seed: int
) -> dict[str, Any]:
    """Search and train the paper's SVM and RVMs."""
    results = conflict.run_paper(table, augmented, settings.paper, seed)
    return results and results | {"sampler": facts["method"]}


def train_detector(
    encounters: conflict.Encounters,
    trained_on: dict[str, int],
    paper: dict[str, Any],
    paths: prediction.PathModel,
    settings: ConflictSettings,
    seed: int,
) -> conflict.ConflictModel:
    """Train, calibrate and test the detector."""
    model = conflict.train_detector(encounters, trained_on, settings, seed)
    return replace(model, facts=model.facts | {"paper": paper, "paths_fingerprint": paths.fingerprint})


def replay(
    states: Parts, model: conflict.ConflictModel, paths: prediction.PathModel, settings: ConflictSettings
) -> dict[str, storage.ChunkedTable]:
    """Replay the traffic as it was flown."""
    model.check(settings)
    model.check_paths(paths.fingerprint)
    parts = conflict.time_parts(states["states"], settings)
    return storage.spooled(mapped(partial(conflict.replay_part, model=model, settings=settings), parts))


def publish_tables(
    replayed: Parts, listed: storage.Table, context: storage.RunContext
) -> tuple[storage.ChunkedTable, storage.Table]:
    with_split = partial(conflict.with_split, by_id=listed.set_index("flight_id"), has_trained=context.trains)
    alerts = replayed["alerts"].map(conflict.alert_rows).map(with_split)
    return alerts, with_split(conflict.event_rows(replayed["encounters"].to_pandas()))


def write_report(
    files: InputFiles,
    ingested: Parts,
    listed: storage.Table,
    replayed: Parts,
    events: storage.Table,
    model: conflict.ConflictModel,
    settings: ConflictSettings,
    context: storage.RunContext,
) -> reporting.Report:
    """Draw the figures and write the report."""
    record = flights.flights_record(context, {"flights": files}, ingested)
    return conflict.compose_report(files, ingested, listed, replayed, events, model, settings, record)
