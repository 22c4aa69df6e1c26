"""The paper's section 4: its search, its trainings and its study of split ratios. No windows give an empty result."""

import logging
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from importlib import import_module
from typing import Any

import pandas as pd

from airside.learning.search import search
from airside.learning.splits import TEST, TRAIN, VALIDATION, is_latest
from airside.parallel.progress import track
from airside.parallel.threads import threaded
from airside.prediction.paper.published import DUAL_ATTENTION, search_space
from airside.prediction.paper.samples import FEWEST_WINDOWS
from airside.prediction.paper.scores import predicted_rows, score
from airside.prediction.paper.trained import TrainedNetwork, TrainedNetworks
from airside.prediction.paper.windows import Targets, Windows
from airside.prediction.settings import Hyperparameters, NetworkName, SearchSettings

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Training:
    epochs: int
    batch_size: int
    seed: int

    def errors(self, name: NetworkName, sizes: Hyperparameters, learnt: Windows, judged: Windows) -> dict[str, float]:
        """Of a network that is trained as published, and not kept."""
        network = TrainedNetwork.fit(name, "published", sizes, learnt, **vars(self))
        return score(predicted_rows(judged, network.predict(judged)))


def search_hyperparameters(
    name: NetworkName, table: pd.DataFrame, settings: SearchSettings, batch_size: int, seed: int
) -> pd.DataFrame:
    """A row for each candidate. Its `loss` is the mean distance in metres on validation flights (equation 26)."""
    if table.empty or not settings.generations:
        return pd.DataFrame()
    logger.info("Trajectory: Search the hyperparameters of %s", name)
    windows, training = Windows.of(table), Training(settings.epochs, batch_size, seed)
    learnt, judged = (windows.of_splits(split).at_most(settings.windows) for split in (TRAIN, VALIDATION))
    found = search(
        lambda options: training.errors(name, Hyperparameters(**options), learnt, judged)["distance_m"],
        search_space(name),
        settings.method,
        settings.population,
        settings.generations,
        seed,
        mutation_rate=settings.mutation_rate,
    )
    return found.history().assign(network=name)


def best_candidate(candidates: pd.DataFrame, given: Hyperparameters) -> Hyperparameters:
    """The given hyperparameters stand wherever the search has nothing to say."""
    if candidates.empty or candidates["loss"].isna().all():
        return given
    best = candidates.nsmallest(1, "loss").filter(Hyperparameters.model_fields).to_dict("records")[0]
    return Hyperparameters(**given.model_dump() | best)


def choose_hyperparameters(
    candidates: pd.DataFrame, given: Hyperparameters, table: pd.DataFrame, training: Training
) -> dict[str, Any]:
    """Short trainings favour networks that learn fast, so the search's winner must also win a full one."""
    if candidates.empty:
        return {"hyperparameters": given.model_dump()}
    windows, found = Windows.of(table), best_candidate(candidates, given)
    learnt, judged = windows.of_splits(TRAIN), windows.of_splits(VALIDATION)
    errors = _side_by_side(partial(training.errors, DUAL_ATTENTION, learnt=learnt, judged=judged), [found, given])
    found_m, given_m = (each["distance_m"] for each in errors)
    chosen = found if found_m < given_m else given
    return {"hyperparameters": chosen.model_dump(), "found_m": found_m, "given_m": given_m}


def train_network(
    name: NetworkName, kinds: Sequence[Targets], sizes: Hyperparameters, table: pd.DataFrame, training: Training
) -> TrainedNetworks:
    """On all but the test flights, once for each kind of target."""
    if table.empty or not kinds:
        return TrainedNetworks()
    logger.info("Trajectory: Train the dual-attention paper's %s", name)
    windows = Windows.of(table)
    learnt, test = windows.of_splits(TRAIN, VALIDATION), windows.of_splits(TEST)
    fit = partial(TrainedNetwork.fit, name, hyperparameters=sizes, training=learnt, monitored=test, **vars(training))
    return TrainedNetworks(_side_by_side(fit, kinds))


def _side_by_side(fit: Callable[[Any], Any], choices: Sequence[Any]) -> list[Any]:
    import_module("airside.prediction.paper.networks")  # TensorFlow is not safe to import in two threads at once
    return list(threaded(fit, choices))


def study_split_ratios(
    shares: Sequence[float], sizes: Hyperparameters, table: pd.DataFrame, training: Training
) -> pd.DataFrame:
    """Its Figure 11: the errors when the first flights train, in each of these shares, and the others test."""
    if table.empty:
        return pd.DataFrame()
    windows, rows = Windows.of(table).of_splits(TRAIN, VALIDATION, TEST), []
    starts = windows.rows.groupby("flight_id", observed=True)["flight_start"].first()
    for share in track(shares, "Split ratios"):
        is_test = windows.rows["flight_id"].isin(starts.index[is_latest(starts, 1 - share)]).to_numpy()
        learnt, judged = windows.where(~is_test), windows.where(is_test)
        if min(len(learnt), len(judged)) >= FEWEST_WINDOWS:
            rows.append({"training_share": share} | training.errors(DUAL_ATTENTION, sizes, learnt, judged))
    return pd.DataFrame(rows)
