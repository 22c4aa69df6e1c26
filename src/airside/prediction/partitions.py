"""Predictions for the partitions of the cleaned points. Only those that something new bears on are worked on."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from airside.errors import AirsideError
from airside.flights.frames import unix_seconds
from airside.flights.selection import ListedChunk, listed_chunks
from airside.flights.settings import Cleaning
from airside.learning.splits import TEST
from airside.parallel.threads import threaded
from airside.prediction.ground import Thresholds
from airside.prediction.issuing import Issued, counted_misses, finished, issue, with_flight_facts
from airside.prediction.model import TrajectoryModel
from airside.prediction.moments import outcome
from airside.prediction.motion import HORIZONTAL
from airside.prediction.predictor import TrajectoryPredictor, misses
from airside.prediction.scoring import error_rows
from airside.prediction.similar.growing import GrowingLibrary, library_part
from airside.prediction.similar.leaders import TRAIL_S, trails
from airside.prediction.similar.library import label_codes
from airside.prediction.splits import cleaning_of, split_as_learnt
from airside.prediction.storms.forecasting import Weather
from airside.prediction.track_record import KIND, Factors, TrackRecord
from airside.storage.fingerprints import fingerprint
from airside.storage.memo import Kept, Memo, Step, gathered, joined
from airside.storage.tables import Chunk, ChunkedTable

_FACTS = ["flight_id", "given_id", "simulated", "split", "weather", "covered"]
Tables = Mapping[str, pd.DataFrame]


@dataclass(frozen=True)
class _Share:
    """The flights of one partition that are predicted alike."""

    part: ListedChunk
    predictor: TrajectoryPredictor
    library: GrowingLibrary
    weather: Weather | None
    first_s: float
    last_s: float  # no prediction is issued later
    aloft: list[Kept]  # the library's parts with flights that are in the air between these times
    aloft_flights: np.ndarray  # those of them that may inform this share

    @property
    def key(self) -> tuple[Any, ...]:
        parts, segments, turns_s = self.library.consulted(self.first_s, self.last_s)
        frames = self.weather and self.weather.tops.fingerprint_between(self.first_s, self.last_s)
        listed = self.part.flights.filter([*_FACTS, "dataset"])
        kept = [[_key_of(part) for part in each] for each in (parts, self.aloft)]
        return self.part.chunk, listed, kept, segments, turns_s, frames, self.aloft_flights

    def traffic(self) -> pd.DataFrame:
        tables = (part["trails"] for part in self.aloft)
        since_s = self.first_s - TRAIL_S
        return pd.concat(
            rows[rows["seconds"].between(since_s, self.last_s) & rows["flight"].isin(self.aloft_flights)]
            for rows in tables
        )


def predict_all(
    points: ChunkedTable,
    flights: pd.DataFrame,
    model: TrajectoryModel,
    every_s: float,
    weather: Weather | None = None,
    runways: pd.DataFrame | None = None,
    memo: Memo = Memo(),  # noqa: B008 (frozen)
) -> dict[str, ChunkedTable]:
    """The `predictions` and `paths` for the listed flights, and the `errors` of those not learnt from.

    With `weather`, the flights must have been surveyed.
    """
    cleaning, chunks = cleaning_of(flights), list(points.chunks())
    with memo.step("trajectory.library", cleaning) as step:
        parts = step.each(partial(_library_part, max_gap_s=cleaning.max_gap_s), chunks, are_small=True)
    shares = list(_shares(listed_chunks(chunks, flights), parts, model, weather, cleaning))
    draft = partial(
        _draft, every_s=every_s, cleaning=cleaning, thresholds=Thresholds.of(runways), tells_weather=weather is not None
    )
    with memo.step("trajectory.drafts", model, every_s, cleaning, runways, weather and weather.cubes) as step:
        work = ((share.key, partial(draft, share)) for share in shares)
        drafts = _done(step, work)
    issued = [(share, draft) for share, draft in zip(shares, drafts, strict=True) if draft.paths]
    if not issued:
        raise AirsideError(
            f"flights: no flight is in the air at a multiple of {every_s:g} s with 20 s of track behind it, so nothing "
            "can be predicted. Give longer tracks, or lower trajectory.issue_every_s."
        )
    with memo.step("trajectory.predictions") as step:
        bounded = _done(step, _bounding(issued, model.predictor.horizons_s))
    return joined(bounded) | {"paths": joined(draft for _, draft in issued)["paths"]}


def _library_part(chunk: Chunk, max_gap_s: float) -> Tables:
    points = chunk.load()
    return library_part(points, max_gap_s) | {"trails": trails(points, max_gap_s)}


def _key_of(kept: Any) -> list[Chunk]:
    return [Chunk(path) for path in kept.paths.values()]


def _done(step: Step, work: Iterable[tuple[Any, Callable[[], Tables]]]) -> list[Kept]:
    """In this process, since the library is too large to send to a worker with each partition."""
    keyed = ((fingerprint(key), make) for key, make in work)
    return list(threaded(lambda piece: step.recall(piece[0]) or step.keep(piece[0], piece[1]()), keyed))


def _shares(
    chunks: list[ListedChunk], parts: list[Kept], model: TrajectoryModel, weather: Weather | None, cleaning: Cleaning
) -> Iterator[_Share]:
    flights = pd.concat([each.flights for each in chunks], keys=range(len(chunks)), names=["chunk", None])
    segments = gathered(parts, "segments", number_as="part")
    own_predictor = flights["dataset"].where(flights["dataset"].isin(model.simulated_predictors), "")
    # Simulated flights never inform real ones.
    for (dataset, _), listed in flights.groupby([own_predictor, "simulated"]):
        predictor = model.predictor_for(dataset)
        library = GrowingLibrary(predictor.library, predictor.recent_points, cleaning.max_gap_s)
        theirs = segments[segments["flight"].isin(label_codes(listed["flight_id"]))]
        library.extend(parts, theirs)
        listed = listed.assign(split=split_as_learnt(listed, predictor.library))
        is_covered = listed["covered"] if weather else np.zeros(len(listed), bool)
        for (number, covered), its in listed.groupby(["chunk", is_covered]):
            first_s, last_s = unix_seconds(its["start"]).min(), unix_seconds(its["stop"]).max() + cleaning.max_gap_s
            part = replace(chunks[number], flights=its.reset_index(drop=True))
            aloft = theirs[(theirs["began_s"] <= last_s) & (theirs["ended_s"] >= first_s)]
            traffic = [parts[at] for at in np.union1d(aloft["part"], [number])], np.unique(aloft["flight"])
            yield _Share(part, predictor, library, weather if covered else None, first_s, last_s, *traffic)


def _draft(share: _Share, every_s: float, cleaning: Cleaning, thresholds: Thresholds, tells_weather: bool) -> Tables:
    """No tables, if there is nothing to predict."""
    points, by_id = share.part.load(), share.part.flights.set_index("flight_id")
    batches = [
        _tables(batch, by_id, tells_weather)
        for batch in issue(
            points,
            share.predictor,
            share.library,
            every_s,
            cleaning,
            share.weather,
            thresholds=thresholds,
            traffic=share.traffic,
        )
        if len(batch.moments)
    ]
    if not batches:
        return {}
    tables = {name: pd.concat([batch[name] for batch in batches], ignore_index=True) for name in batches[0]}
    tables["misses"] = counted_misses(tables.pop("awaited"), points, share.predictor.horizons_s, cleaning.max_gap_s)
    return tables


def _tables(batch: Issued, by_id: pd.DataFrame, tells_weather: bool) -> Tables:
    truth = outcome(batch.tracks, batch.moments, batch.horizons_s)
    errors = error_rows(batch.flights, batch.moments, batch.forecast, truth, batch.horizons_s)
    rows = with_flight_facts(batch.draft(), by_id)
    errors[KIND] = rows[KIND]
    if tells_weather:
        rows["weather"] = errors["weather"] = np.repeat(batch.severity, len(batch.horizons_s))
        errors["flight_weather"] = by_id["weather"].loc[rows["flight_id"]].to_numpy()
        errors["unaided_m"] = misses(batch.unaided.motion, truth)[..., HORIZONTAL].ravel()
    is_scored = (rows["split"] == TEST).to_numpy(bool) & errors["airside_m"].notna()
    # As `string`, text has its type in a partition with no errors too.
    errors = errors.astype(dict.fromkeys(errors.select_dtypes(object), "string"))[is_scored]
    return {"predictions": rows, "paths": batch.paths(), "errors": errors, "awaited": batch.awaited()}


def _bounding(issued: list[tuple[_Share, Kept]], horizons_s: np.ndarray) -> Iterator[tuple[Any, Callable[[], Tables]]]:
    """The record goes along with the drafts. It takes each one's misses just before they can matter."""
    first_s = np.array([share.first_s for share, _ in issued])
    still_asked_s = np.minimum.accumulate(first_s[::-1])[::-1]
    record, waiting = TrackRecord(horizons_s), list(np.argsort(-first_s, kind="stable"))
    for (share, draft), settled_s in zip(issued, still_asked_s, strict=True):
        while waiting and first_s[waiting[-1]] <= share.last_s:
            record.note(issued[waiting.pop()][1]["misses"])
        record.settle(settled_s)
        factors = record.factors(share.first_s, share.last_s)
        yield (_key_of(draft), factors), partial(_bounded, draft, factors)


def _bounded(draft: Kept, factors: Factors) -> Tables:
    return {"predictions": finished(draft["predictions"], factors), "errors": factors.rescaled(draft["errors"])}
