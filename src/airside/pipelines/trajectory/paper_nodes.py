"""Nodes of the dual-attention paper. A step that has nothing to work on, or is switched off, gives an empty result."""

from __future__ import annotations

import logging
from typing import TYPE_CHECKING, Any

from airside import storage
from airside.prediction.settings import Hyperparameters, NetworkName, SearchSettings

if TYPE_CHECKING:
    from airside.prediction.paper.trained import TrainedNetworks
    from airside.prediction.paper.windows import Targets
    from airside.reporting.page import Chapter
    from airside.storage.tables import ChunkedTable, Table

    Tables = dict[str, ChunkedTable]

logger = logging.getLogger(__name__)

Facts = dict[str, Any]
_MOST_POINTS = 1_000_000


def choose_datasets(ingested: Tables, step_s: float, wanted: list[NetworkName]) -> tuple[Facts, Facts]:
    from airside.prediction.paper import samples

    off = {"left_out": "trajectory.paper.networks is empty"}
    return samples.choose_datasets(ingested["flights"].to_pandas(), step_s) if wanted else (off, off)


def spline_flights(ingested: Tables, choice: Facts, test_share: float) -> Table:
    from airside.prediction.paper.samples import spline
    from airside.prediction.splits import sample_points

    if "left_out" in choice:
        return storage.Table()
    flights = ingested["flights"].to_pandas()
    points = sample_points(ingested["points"], flights[flights["dataset"] == choice["dataset"]], _MOST_POINTS)
    return spline(points, choice["step_s"], test_share)


def cut_windows(splined: Table, length: int, most: int, seed: int) -> Table:
    from airside.prediction.paper import samples

    return samples.cut_windows(splined, length, most, seed)


def genetic_search(windows: Table, search: SearchSettings, batch_size: int, seed: int) -> Table:
    from airside.prediction.paper.experiments import search_hyperparameters
    from airside.prediction.paper.published import DUAL_ATTENTION

    return search_hyperparameters(DUAL_ATTENTION, windows, search, batch_size, seed)


def choose_hyperparameters(candidates: Table, given: Hyperparameters, windows: Table, **training: int) -> Facts:
    from airside.prediction.paper import experiments

    return experiments.choose_hyperparameters(candidates, given, windows, experiments.Training(**training))


def train_network(
    windows: Table, chosen: Facts, wanted: list[NetworkName], *, network: NetworkName, **training: int
) -> TrainedNetworks:
    from airside.prediction.paper import experiments

    kinds: list[Targets] = ["published", "relative"] if network in wanted else []
    sizes = Hyperparameters(**chosen["hyperparameters"])
    return experiments.train_network(network, kinds, sizes, windows, experiments.Training(**training))


def search_for_network(
    windows: Table,
    wanted: list[NetworkName],
    search: SearchSettings,
    population: int,
    generations: int,
    batch_size: int,
    seed: int,
    *,
    network: NetworkName,
) -> Table:
    from airside.prediction.paper.experiments import search_hyperparameters

    budget = {"population": population, "generations": generations if network in wanted else 0}
    return search_hyperparameters(network, windows, search.model_copy(update=budget), batch_size, seed)


def train_searched_network(
    windows: Table,
    candidates: Table,
    given: Hyperparameters,
    wanted: list[NetworkName],
    *,
    network: NetworkName,
    **training: int,
) -> TrainedNetworks:
    from airside.prediction.paper import experiments

    kinds: list[Targets] = ["published"] if network in wanted else []
    sizes = experiments.best_candidate(candidates, given)
    return experiments.train_network(network, kinds, sizes, windows, experiments.Training(**training))


def gather_candidates(**searches: Table) -> Table:
    return storage.ChunkedTable(lambda: iter(searches.values())).to_pandas()


def study_split_ratios(windows: Table, chosen: Facts, shares: list[float], **training: int) -> Table:
    from airside.prediction.paper import experiments

    sizes = Hyperparameters(**chosen["hyperparameters"])
    return experiments.study_split_ratios(shares, sizes, windows, experiments.Training(**training))


def predict_test_windows(windows: Table, **networks: TrainedNetworks) -> Table:
    from airside.prediction.paper.scores import predict_windows

    return predict_windows(windows, networks.values())


def score_networks(predictions: Table) -> Table:
    from airside.prediction.paper import scores

    return scores.score_networks(predictions)


def improvement_ratios(scores: Table) -> Table:
    from airside.prediction.paper.scores import improvement_ratios

    return improvement_ratios(scores)


def plot_flight_paths(splined: Table, choice: Facts) -> bytes:
    from airside.prediction.paper.maps import flight_paths

    return flight_paths(splined, choice["simulated"]) if len(splined) else b""


def plot_search(candidates: Table, choice: Facts) -> bytes:
    from airside.prediction.paper.charts import search_convergence

    return search_convergence(candidates, choice["simulated"]) if len(candidates) else b""


def plot_loss_curves(networks: TrainedNetworks, choice: Facts) -> bytes:
    from airside.prediction.paper.charts import loss_curves

    return loss_curves(networks.members, choice["simulated"]) if networks.members else b""


def plot_split_ratios(ratios: Table, choice: Facts) -> bytes:
    from airside.prediction.paper.charts import split_ratios

    return split_ratios(ratios, choice["simulated"]) if len(ratios) else b""


def plot_predicted_tracks(predictions: Table, choice: Facts) -> bytes:
    from airside.prediction.paper.maps import predicted_tracks

    return predicted_tracks(predictions, choice["simulated"]) if len(predictions) else b""


def plot_network_errors(scores: Table, choice: Facts) -> bytes:
    from airside.prediction.paper.charts import error_bars

    return error_bars(scores, choice["simulated"]) if len(scores) else b""


def plot_attention(networks: TrainedNetworks, windows: Table, choice: Facts) -> bytes:
    from airside.prediction.paper.charts import attention_weights

    return attention_weights(networks.members, windows, choice["simulated"]) if networks.members else b""


def write_first_sections(
    ingested: Tables,
    choice: Facts,
    windows: Table,
    candidates: Table,
    scores: Table,
    epochs: int,
    chosen: Facts,
    improvements: Table,
    ratios: Table,
    **figures: bytes,
) -> Chapter:
    from airside.prediction.paper.chapter import Experiment, first_chapter

    experiment = Experiment(choice, windows, candidates, scores, epochs, figures, ingested["files"].to_pandas())
    logger.info("  The dual-attention paper: %s", experiment.summary)
    return first_chapter(experiment, chosen, improvements, ratios)


def write_second_sections(
    ingested: Tables, choice: Facts, windows: Table, candidates: Table, scores: Table, epochs: int, **figures: bytes
) -> Chapter:
    from airside.prediction.paper.chapter import Experiment, second_chapter

    return second_chapter(
        Experiment(choice, windows, candidates, scores, epochs, figures, ingested["files"].to_pandas())
    )


def join_chapters(first: Chapter, second: Chapter) -> Chapter:
    from airside.prediction.paper.chapter import joined

    return joined(first, second)
