"""From partitions of flights to the table of landings. The nodes and the Python API share this."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from airside.airports.runways import runway_ends
from airside.flights.ingest import ingest_tables
from airside.flights.settings import IngestSettings
from airside.prediction.landings.estimator import LandingEstimator, no_rows, published
from airside.prediction.landings.model import LandingModel
from airside.prediction.landings.states import COLUMNS, observe
from airside.prediction.landings.stream import STATES_A_BLOCK
from airside.prediction.landings.training import train_landings
from airside.prediction.settings import TrajectorySettings
from airside.prediction.splits import main_flights, split_flights
from airside.readers.sources import as_input
from airside.storage.fingerprints import fingerprint
from airside.storage.memo import Kept, Memo, Step, joined
from airside.storage.tables import Chunk, ChunkedTable

_DAY_S = 86_400
_MOST_PARTITIONS_A_BLOCK = 16
_RESULTS = ("details", "landings")


def predict_landings(
    flights: Any,
    model: LandingModel | str | Path | None = None,
    *,
    runways: pd.DataFrame | None = None,
    settings: TrajectorySettings = TrajectorySettings(),  # noqa: B008 (frozen)
    ingest: IngestSettings = IngestSettings(),  # noqa: B008
    seed: int = 0,
) -> pd.DataFrame:
    """Where and when each arrival will land: the table `trajectory/landings`, as the pipeline writes it.

    Args:
        flights: A DataFrame, a `Traffic`, or a path, glob or sample, or a list of them.
        model: A saved model or its folder. Without one, a model is first trained on the earlier arrivals.
            `LandingModel()` trains nothing, and learns only from each flight as it lands.
        runways: The result of `runway_ends`. By default, the packaged runways.
        settings: The parameters under `trajectory`, of which training uses `test_share` and `training_points`.
        ingest: How to read and clean the flights.
        seed: Of the training.

    Returns:
        A row for each arrival and minute (`issued_at`, UTC) within 100 NM, with its `airport`, `runway` and
        `landing_at`, and the 90% interval from `landing_low` to `landing_high`. docs/landings.md has the other columns.

    Example:
        >>> landings = predict_landings("sample:quickstart", "data/06_models/trajectory_landings")
        >>> now = landings[landings["issued_at"] == "2021-10-07 14:30Z"]
        >>> orly = now[now["airport"] == "LFPO"].sort_values("landing_at")
    """
    ingested = ingest_tables(as_input("flights", flights), ingest)
    points, runways = ingested["points"], runway_ends() if runways is None else runways
    listed = split_flights(ingested["flights"].to_pandas(), settings.test_share)
    if model is None:
        model = train_landings(points, main_flights(listed), runways, settings.predictor.training_points, seed)
    elif not isinstance(model, LandingModel):
        model = LandingModel.load(model)
    return estimate_all(points, listed, model, runways, Memo())["landings"].to_pandas()


@dataclass(frozen=True)
class _Turn:
    """A partition's place in the chain of estimates. Its `key` stands for it and for all that went before."""

    key: str
    observed: Kept | None
    states: int
    until_s: float


def estimate_all(
    points: ChunkedTable, flights: pd.DataFrame, model: LandingModel, runways: pd.DataFrame, memo: Memo
) -> dict[str, ChunkedTable]:
    """The `landings`, and the same with their `details`. Simulated flights keep to themselves.

    Each estimate rests on all that came before it, so the work is done anew from the first partition that is new.
    """
    with memo.step("trajectory.landing_states", runways) as step:
        partitions = step.each(partial(_observed, runways=runways), points.chunks(), are_small=True)
    spans = [partition["spans"] for partition in partitions]
    with memo.step("trajectory.landings", model, runways) as step:
        blocks = [step.keep("no rows", {"details": no_rows(), "landings": published(no_rows())})]
        for simulated, datasets in flights.groupby("simulated")["dataset"].unique().items():
            start = partial(LandingEstimator, model, runways, bool(simulated))
            turns = _turns(partitions, spans, sorted(datasets), bool(simulated))
            blocks += _blocks(step, turns, start, sorted(datasets))
    return {name: table for name, table in joined(blocks).items() if name in _RESULTS}


def _observed(chunk: Chunk, runways: pd.DataFrame) -> dict[str, pd.DataFrame]:
    observed = observe(chunk.load(COLUMNS), runways)
    spans = observed["states"].groupby("dataset")["issued_s"].agg(["min", "size"])
    return observed | {"spans": spans.reset_index()}


def _turns(partitions: list[Kept], spans: list[pd.DataFrame], datasets: list[str], simulated: bool) -> list[_Turn]:
    """A minute waits until no later partition can be in it. A last turn answers those that still wait."""
    own = [span[span["dataset"].isin(datasets)] for span in spans]
    taken = [(partition, span) for partition, span in zip(partitions, own, strict=True) if len(span)]
    first_s = np.array([span["min"].min() for _, span in taken])
    next_s = np.minimum.accumulate(np.append(first_s[1:], np.inf)[::-1])[::-1]
    # By stopping at midnight, a day's turn stays the same when the next day comes.
    until_s = np.minimum(next_s, (first_s // _DAY_S + 1) * _DAY_S)
    turns, key = [], fingerprint(simulated)
    for (partition, span), its_s in zip(taken, until_s.tolist(), strict=True):
        key = fingerprint(key, [Chunk(path) for path in partition.paths.values()], span["dataset"].tolist(), its_s)
        turns.append(_Turn(key, partition, span["size"].sum(), its_s))
    return [*turns, _Turn(fingerprint(key), None, 0, np.inf)]


def _blocks(step: Step, turns: list[_Turn], start: partial[LandingEstimator], datasets: list[str]) -> Iterator[Kept]:
    """Runs of turns, since one alone is mostly overhead. Each is kept with the estimator's state after it."""
    first, before, estimator = 0, None, None
    while first < len(turns):
        ends = range(min(first + _MOST_PARTITIONS_A_BLOCK, len(turns)), first, -1)
        recalled = ((end, step.recall((turns[first].key, turns[end - 1].key))) for end in ends)
        end, block = next(((end, kept) for end, kept in recalled if kept), (_end_of_block(turns, first), None))
        if block is None:
            estimator = estimator or start(state=before and _state(before))
            rows = estimator.feed_observed(_together(turns[first:end], datasets), turns[end - 1].until_s)
            tables = {"details": rows, "landings": published(rows), **estimator.state()}
            block = step.keep((turns[first].key, turns[end - 1].key), tables)
        else:
            estimator = None
        yield block
        first, before = end, block


def _end_of_block(turns: list[_Turn], first: int) -> int:
    """The last partition is the likeliest to change, and so is a block of its own."""
    states = np.cumsum([turn.states for turn in turns[first:-2][:_MOST_PARTITIONS_A_BLOCK]])
    return first + max(int((states <= STATES_A_BLOCK).sum()), 1)


def _state(block: Kept) -> dict[str, pd.DataFrame]:
    return {name: block[name] for name in block.paths if name not in _RESULTS}


def _together(turns: list[_Turn], datasets: list[str]) -> dict[str, pd.DataFrame]:
    if not (partitions := [turn.observed for turn in turns if turn.observed]):
        return {}
    states, endings = (pd.concat([each[name] for each in partitions]) for name in ("states", "endings"))
    states = states[states["dataset"].isin(datasets)]
    return {"states": states, "endings": endings[endings["flight_id"].isin(states["flight_id"])]}
