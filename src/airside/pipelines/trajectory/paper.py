"""The dual-attention paper: its sections 2 to 4.4 on one data set, and its section 4.5 on a second."""

from typing import get_args

from kedro.pipeline import Node, Pipeline

from airside.pipelines.trajectory import paper_nodes as nodes
from airside.pipelines.wiring import SEED, bound, node, paper
from airside.prediction.settings import NetworkName

NAMESPACE = "trajectory.paper.dual_attention"
_FIRST, _SECOND = f"{NAMESPACE}.first_dataset", f"{NAMESPACE}.second_dataset"
_INGESTED, _PARAMETERS = "trajectory.ingested", "params:trajectory.paper"
_NETWORKS = {name.lower().replace("-", "_"): name for name in get_args(NetworkName)}
_BATCHES = {"batch_size": f"{_PARAMETERS}.batch_size", "seed": SEED}
_TRAINING = {"epochs": f"{_PARAMETERS}.epochs", **_BATCHES}
_WANTED = f"{_PARAMETERS}.networks"


def create_pipeline() -> Pipeline:
    choose = node(
        nodes.choose_datasets,
        [f"{_FIRST}.choice", f"{_SECOND}.choice"],
        ingested=_INGESTED,
        step_s=f"{_PARAMETERS}.step_s",
        wanted=_WANTED,
    )
    join = node(nodes.join_chapters, f"{NAMESPACE}.chapter", first=f"{_FIRST}.sections", second=f"{_SECOND}.sections")
    return paper(NAMESPACE, [choose, join]) + paper(_FIRST, _first_dataset()) + paper(_SECOND, _second_dataset())


def _shared_steps(at: str, most_windows: str) -> list[Node]:
    """Before and after the networks are trained."""
    choice, windows = f"{at}.choice", f"{at}.windows"
    predictions, scores = f"{at}.predictions", f"{at}.scores"
    networks = {key: f"{at}.{key}_network" for key in _NETWORKS}
    return [
        node(
            nodes.spline_flights,
            f"{at}.splined",
            ingested=_INGESTED,
            choice=choice,
            test_share="params:trajectory.test_share",
        ),
        node(
            nodes.cut_windows,
            windows,
            splined=f"{at}.splined",
            length=f"{_PARAMETERS}.window",
            most=most_windows,
            seed=SEED,
        ),
        node(nodes.predict_test_windows, predictions, windows=windows, **networks),
        node(nodes.score_networks, scores, predictions=predictions),
        node(nodes.plot_search, f"{at}.search_figure", candidates=f"{at}.candidates", choice=choice),
        node(nodes.plot_predicted_tracks, f"{at}.predicted_tracks_figure", predictions=predictions, choice=choice),
        node(nodes.plot_network_errors, f"{at}.network_errors_figure", scores=scores, choice=choice),
    ]


def _results(at: str, *figures: str) -> dict[str, str]:
    """What the sections on either data set are written from."""
    names = {name: f"{at}.{name}" for name in ("choice", "windows", "candidates", "scores")}
    pictures = {name: f"{at}.{name}_figure" for name in ("search", "predicted_tracks", "network_errors", *figures)}
    return {"ingested": _INGESTED, "epochs": f"{_PARAMETERS}.epochs", **names, **pictures}


def _first_dataset() -> list[Node]:
    at = _FIRST
    choice, windows, chosen = f"{at}.choice", f"{at}.windows", f"{at}.hyperparameters"
    dual_attention = f"{at}.da_cnn_bilstm_network"
    trainings = [
        node(
            bound(nodes.train_network, network=network),
            f"{at}.{key}_network",
            f"train_{key}",
            windows=windows,
            chosen=chosen,
            wanted=_WANTED,
            **_TRAINING,
        )
        for key, network in _NETWORKS.items()
    ]
    return [
        *_shared_steps(at, f"{_PARAMETERS}.windows"),
        node(nodes.genetic_search, f"{at}.candidates", windows=windows, search=f"{_PARAMETERS}.search", **_BATCHES),
        node(
            nodes.choose_hyperparameters,
            chosen,
            candidates=f"{at}.candidates",
            given=f"{_PARAMETERS}.hyperparameters",
            windows=windows,
            **_TRAINING,
        ),
        *trainings,
        node(nodes.improvement_ratios, f"{at}.improvements", scores=f"{at}.scores"),
        node(
            nodes.study_split_ratios,
            f"{at}.split_ratios",
            windows=windows,
            chosen=chosen,
            shares=f"{_PARAMETERS}.training_shares",
            **_TRAINING,
        ),
        node(nodes.plot_flight_paths, f"{at}.flight_paths_figure", splined=f"{at}.splined", choice=choice),
        node(nodes.plot_loss_curves, f"{at}.loss_curves_figure", networks=dual_attention, choice=choice),
        node(nodes.plot_split_ratios, f"{at}.split_ratios_figure", ratios=f"{at}.split_ratios", choice=choice),
        node(nodes.plot_attention, f"{at}.attention_figure", networks=dual_attention, windows=windows, choice=choice),
        node(
            nodes.write_first_sections,
            f"{at}.sections",
            chosen=chosen,
            improvements=f"{at}.improvements",
            ratios=f"{at}.split_ratios",
            **_results(at, "flight_paths", "loss_curves", "split_ratios", "attention"),
        ),
    ]


def _second_dataset() -> list[Node]:
    at, budget = _SECOND, f"{_PARAMETERS}.second_dataset"
    steps = _shared_steps(at, f"{budget}.windows")
    for key, network in _NETWORKS.items():
        search = node(
            bound(nodes.search_for_network, network=network),
            f"{at}.{key}_trials",
            f"genetic_search_{key}",
            windows=f"{at}.windows",
            wanted=_WANTED,
            search=f"{_PARAMETERS}.search",
            population=f"{budget}.population",
            generations=f"{budget}.generations",
            **_BATCHES,
        )
        train = node(
            bound(nodes.train_searched_network, network=network),
            f"{at}.{key}_network",
            f"train_{key}",
            windows=f"{at}.windows",
            candidates=f"{at}.{key}_trials",
            given=f"{_PARAMETERS}.hyperparameters",
            wanted=_WANTED,
            **_TRAINING,
        )
        steps += [search, train]
    return [
        *steps,
        node(nodes.gather_candidates, f"{at}.candidates", **{key: f"{at}.{key}_trials" for key in _NETWORKS}),
        node(nodes.write_second_sections, f"{at}.sections", **_results(at)),
    ]
