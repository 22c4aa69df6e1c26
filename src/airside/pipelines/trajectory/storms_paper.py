"""The paper on severe weather, in the order of its Figure 1: prepare the data, augment it, train, and predict."""

from typing import get_args

from kedro.pipeline import Node, Pipeline

from airside.pipelines.trajectory import storms
from airside.pipelines.trajectory import storms_paper_nodes as nodes
from airside.pipelines.wiring import SEED, bound, node, paper
from airside.prediction.storms.settings import PaperSamplerName, StormNetworkName

NAMESPACE = "trajectory.paper.severe_weather"
_NETWORKS = {name.lower().replace("-", "_"): name for name in get_args(StormNetworkName)}
_SYNTHETIC = {sampler: f"{NAMESPACE}.{sampler}_windows" for sampler in get_args(PaperSamplerName)}
_FIGURES = (
    "aligned_flights",
    "echo_top_filter",
    "densities",
    "ctgan_losses",
    "rmse_by_network",
    "rmse_by_sampler",
    "before_and_after",
)


def create_pipeline() -> Pipeline:
    chapter = node(
        nodes.write_chapter,
        _at("chapter"),
        **_datasets("cubes", "time_origins", "mmd_and_med", "rmse", "mean_errors"),
        ctgan=_SYNTHETIC["ctgan"],
        smote=_SYNTHETIC["smote"],
        **{name: _at(f"{name}_figure") for name in _FIGURES},
    )
    return paper(NAMESPACE, [*_prepare(), *_compare_samplers(), *_train(), *_score(), chapter])


def _at(name: str) -> str:
    return f"{NAMESPACE}.{name}"


def _datasets(*names: str) -> dict[str, str]:
    return {name: _at(name) for name in names}


def _parameters(*names: str) -> dict[str, str]:
    return {name: f"{storms.PARAMETERS}.paper.{name}" for name in names}


def _prepare() -> list[Node]:
    """Its section 3.1."""
    return [
        node(
            nodes.select_flights,
            _at("tracks"),
            ingested="trajectory.ingested",
            flights="trajectory.flights",
            test_share="params:trajectory.test_share",
            settings=storms.CUBES,
            **_parameters("data", "networks"),
        ),
        node(
            nodes.align_to_takeoff_and_waypoint, _at("time_origins"), **_datasets("tracks"), **_parameters("alignment")
        ),
        node(
            nodes.cut_weather_cubes,
            _at("cubes"),
            settings=storms.CUBES,
            seed=SEED,
            **storms.ECHO_TOPS,
            **_datasets("tracks", "time_origins"),
            **_parameters("data", "window", "windows", "points"),
        ),
        node(nodes.filter_severe_weather, _at("filtered_points"), settings=storms.CUBES, **_datasets("cubes")),
        node(nodes.encode_cubes_with_cnn, [_at("cube_encoder"), _at("cube_features")], seed=SEED, **_datasets("cubes")),
        node(nodes.plot_aligned_flights, _at("aligned_flights_figure"), **_datasets("tracks", "time_origins", "cubes")),
        node(
            nodes.plot_echo_top_filter,
            _at("echo_top_filter_figure"),
            settings=storms.CUBES,
            **_datasets("filtered_points", "cubes"),
        ),
    ]


def _compare_samplers() -> list[Node]:
    """Its sections 4.3.1 and 4.3.3, on single points."""
    real = {"points": _at("conditioned_points")}
    made = _datasets("ctgan_points", "smote_points")
    return [
        node(nodes.condition_on_weather, real["points"], seed=SEED, **_datasets("filtered_points", "cube_features")),
        node(
            nodes.make_points_with_ctgan,
            [made["ctgan_points"], _at("ctgan_losses")],
            seed=SEED,
            **real,
            **_parameters("encodings", "ctgan_epochs", "repeats"),
        ),
        node(nodes.make_points_with_smote, made["smote_points"], seed=SEED, **real, **_parameters("repeats")),
        node(nodes.score_mmd_and_med, _at("mmd_and_med"), seed=SEED, **real, **made),
        node(nodes.plot_densities, _at("densities_figure"), **real, **made, **_datasets("cubes")),
        node(nodes.plot_ctgan_losses, _at("ctgan_losses_figure"), **_datasets("ctgan_losses", "cubes")),
    ]


def _train() -> list[Node]:
    """Its sections 3.2 and 3.3, on whole windows."""
    augment = [
        node(
            bound(nodes.augment, sampler=sampler),
            windows,
            f"augment_with_{sampler}",
            seed=SEED,
            **_datasets("cubes", "cube_features"),
            **_parameters("samplers", "severe_shares", "ctgan_epochs"),
        )
        for sampler, windows in _SYNTHETIC.items()
    ]
    train = [
        node(
            bound(nodes.train_network, network=network),
            [_at(f"{key}_networks"), _at(f"{key}_predictions")],
            f"train_{key}",
            seed=SEED,
            **_SYNTHETIC,
            **_datasets("cubes"),
            **_parameters("networks", "targets", "samplers", "severe_shares", "epochs", "units"),
        )
        for key, network in _NETWORKS.items()
    ]
    return [*augment, *train]


def _score() -> list[Node]:
    """Its sections 4.3.2 and 4.3.3."""
    by_network = {key: _at(f"{key}_predictions") for key in _NETWORKS}
    sweeps = [
        node(
            bound(nodes.plot_rmse, by=by),
            _at(f"rmse_by_{by}_figure"),
            f"plot_rmse_by_{by}",
            **_datasets("rmse", "cubes"),
        )
        for by in ("network", "sampler")
    ]
    return [
        node(nodes.join_predictions, _at("predictions"), **by_network, **_parameters("networks")),
        node(nodes.score_rmse, _at("rmse"), **_datasets("predictions", "cubes")),
        node(
            nodes.compare_before_and_after,
            [_at("before_and_after"), _at("mean_errors")],
            **_datasets("predictions", "cubes"),
        ),
        node(nodes.plot_before_and_after, _at("before_and_after_figure"), **_datasets("before_and_after", "cubes")),
        *sweeps,
    ]
