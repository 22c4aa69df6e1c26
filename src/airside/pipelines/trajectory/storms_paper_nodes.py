"""Nodes of the paper on severe weather. A step with nothing to work on, or switched off, gives an empty result."""

from __future__ import annotations

import logging
from typing import TYPE_CHECKING

from airside import storage
from airside.pipelines.trajectory.storms import open_echo_tops
from airside.prediction.storms.settings import AlignmentSettings, PaperSamplerName, StormNetworkName, StormTargets
from airside.readers.sources import InputFiles
from airside.weather.settings import CubeSettings

if TYPE_CHECKING:
    from airside.prediction.storms.paper.cubes import WeatherCubes
    from airside.prediction.storms.paper.training import NetworkWeights
    from airside.prediction.storms.windows.synthesis import Synthetic
    from airside.reporting.page import Chapter
    from airside.storage.tables import ChunkedTable, Table

logger = logging.getLogger(__name__)


def select_flights(
    ingested: dict[str, ChunkedTable],
    flights: Table,
    data: str,
    networks: list[StormNetworkName],
    test_share: float,
    settings: CubeSettings,
) -> Table:
    if "covered" not in flights or not networks:
        return storage.Table()
    from airside.prediction.storms.paper.flights import covered_tracks, simulated_tracks

    logger.info("Trajectory: Prepare the flights and weather cubes of the severe-weather paper")
    return (
        simulated_tracks(test_share, settings) if data == "simulated" else covered_tracks(ingested["points"], flights)
    )


def align_to_takeoff_and_waypoint(tracks: Table, alignment: AlignmentSettings) -> Table:
    from airside.prediction.storms.paper.flights import time_origins

    return tracks if tracks.empty else time_origins(tracks, alignment)


def cut_weather_cubes(
    tracks: Table,
    time_origins: Table,
    echo_tops: InputFiles,
    delay_s: float,
    data: str,
    settings: CubeSettings,
    **sampling: int,
) -> WeatherCubes:
    from airside.prediction.storms.paper.cubes import WeatherCubes, cut_cubes
    from airside.weather.simulator import simulate_storms

    if tracks.empty or (tops := open_echo_tops(echo_tops, delay_s)) is None:
        return WeatherCubes()
    if data == "simulated":
        _, tops = simulate_storms()
    return cut_cubes(tracks, time_origins, tops, settings=settings, **sampling)


def filter_severe_weather(cubes: WeatherCubes, settings: CubeSettings) -> Table:
    from airside.prediction.storms.paper.cubes import filtered_points

    return filtered_points(cubes, settings) if cubes.parts else storage.Table()


def encode_cubes_with_cnn(cubes: WeatherCubes, seed: int) -> tuple[NetworkWeights, Table]:
    from airside.prediction.storms.paper.training import NetworkWeights, encoded_cubes

    return encoded_cubes(cubes, seed) if cubes.parts else (NetworkWeights(), storage.Table())


def condition_on_weather(filtered_points: Table, cube_features: Table, seed: int) -> Table:
    from airside.prediction.storms.paper.points import with_weather_kinds

    return filtered_points if filtered_points.empty else with_weather_kinds(filtered_points, cube_features, seed)


def make_points_with_ctgan(
    points: Table, encodings: list[str], ctgan_epochs: int, repeats: int, seed: int
) -> tuple[Table, Table]:
    if points.empty:
        return points, points
    from airside.prediction.storms.paper.points import ctgan_points

    logger.info("Trajectory: Make points of severe flights with the CTGAN, conditioned on the weather")
    return ctgan_points(points, encodings, ctgan_epochs, repeats, seed)


def make_points_with_smote(points: Table, repeats: int, seed: int) -> Table:
    from airside.prediction.storms.paper.points import smote_points

    return points if points.empty else smote_points(points, repeats, seed)


def score_mmd_and_med(points: Table, ctgan_points: Table, smote_points: Table, seed: int) -> Table:
    from airside.prediction.storms.paper.points import score_points

    return points if points.empty else score_points(points, [ctgan_points, smote_points], seed)


def augment(
    cubes: WeatherCubes,
    cube_features: Table,
    samplers: list[PaperSamplerName],
    severe_shares: list[float],
    ctgan_epochs: int,
    seed: int,
    *,
    sampler: PaperSamplerName,
) -> Synthetic:
    from airside.prediction.storms.paper.training import more_severe_windows
    from airside.prediction.storms.windows.synthesis import Synthetic

    if not cubes.has_windows or sampler not in samplers:
        return Synthetic()
    return more_severe_windows(cubes, cube_features, sampler, max(severe_shares), ctgan_epochs, seed)


def train_network(
    cubes: WeatherCubes,
    networks: list[StormNetworkName],
    targets: list[StormTargets],
    samplers: list[PaperSamplerName],
    severe_shares: list[float],
    epochs: int,
    units: int,
    seed: int,
    *,
    network: StormNetworkName,
    **synthetic: Synthetic,
) -> tuple[NetworkWeights, Table]:
    from airside.prediction.storms.paper.training import NetworkWeights, planned_runs, train_runs

    runs = [run for run in planned_runs(networks, targets, samplers, severe_shares) if run.network == network]
    if not cubes.has_windows or not runs:
        return NetworkWeights(), storage.Table()
    logger.info("Trajectory: Train the severe-weather paper's %s, with and without augmentation", network)
    return train_runs(runs, cubes, synthetic, epochs, units, seed)


def join_predictions(networks: list[StormNetworkName], **by_network: Table) -> Table:
    import pandas as pd

    tables = [table for table in by_network.values() if len(table)]
    tables.sort(key=lambda table: networks.index(table["network"].iloc[0]))
    return pd.concat(tables, ignore_index=True) if tables else storage.Table()


def score_rmse(predictions: Table, cubes: WeatherCubes) -> Table:
    if predictions.empty:
        return predictions
    from airside.prediction.report.storms.paper_section import paper_finding
    from airside.prediction.storms.paper.scores import rmse_by_run

    rmse = rmse_by_run(predictions, cubes.test)
    logger.info("  %s", paper_finding(rmse))
    return rmse


def compare_before_and_after(predictions: Table, cubes: WeatherCubes) -> tuple[Table, Table]:
    from airside.prediction.storms.paper.scores import before_and_after, mean_errors

    if predictions.empty:
        return predictions, predictions
    lines = before_and_after(predictions, cubes.test)
    return lines, mean_errors(lines)


def plot_aligned_flights(tracks: Table, time_origins: Table, cubes: WeatherCubes) -> bytes:
    from airside.prediction.report.storms.paper_charts import aligned_flights

    return aligned_flights(tracks, time_origins, cubes.simulated) if cubes.parts else b""


def plot_echo_top_filter(filtered_points: Table, cubes: WeatherCubes, settings: CubeSettings) -> bytes:
    from airside.prediction.report.storms.paper_charts import echo_top_filter

    return echo_top_filter(filtered_points, settings, cubes.simulated) if cubes.parts else b""


def plot_densities(points: Table, ctgan_points: Table, smote_points: Table, cubes: WeatherCubes) -> bytes:
    from airside.prediction.report.storms.paper_charts import densities

    return densities(points, [ctgan_points, smote_points], cubes.simulated) if cubes.parts else b""


def plot_ctgan_losses(ctgan_losses: Table, cubes: WeatherCubes) -> bytes:
    from airside.prediction.report.storms.paper_charts import losses_by_epoch

    return losses_by_epoch(ctgan_losses, cubes.simulated) if cubes.parts else b""


def plot_rmse(rmse: Table, cubes: WeatherCubes, *, by: str) -> bytes:
    from airside.prediction.report.storms.paper_charts import share_sweep

    return share_sweep(rmse, by, cubes.simulated) if len(rmse) else b""


def plot_before_and_after(before_and_after: Table, cubes: WeatherCubes) -> bytes:
    from airside.prediction.report.storms.paper_charts import one_flight

    return one_flight(before_and_after, cubes.simulated) if len(before_and_after) else b""


def write_chapter(
    cubes: WeatherCubes,
    time_origins: Table,
    mmd_and_med: Table,
    rmse: Table,
    mean_errors: Table,
    ctgan: Synthetic,
    smote: Synthetic,
    **figures: bytes,
) -> Chapter:
    from airside.prediction.report.storms.paper_section import paper_chapter

    return paper_chapter(
        cubes=cubes,
        origins=time_origins,
        fidelity=mmd_and_med,
        rmse=rmse,
        mean_errors=mean_errors,
        rejected={name: made.counts for name, made in (("ctgan", ctgan), ("smote", smote)) if made.counts},
        figures=figures,
    )
