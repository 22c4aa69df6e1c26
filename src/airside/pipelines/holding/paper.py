"""The paper's experiments: self-training, Shapley values, Birch and fuel by cause."""

from __future__ import annotations

import logging
from typing import TYPE_CHECKING, Any

from kedro.pipeline import Node, Pipeline

from airside.holding.settings import LearningSettings, PaperSettings
from airside.pipelines.holding.causes import SELF_TRAINING
from airside.pipelines.wiring import bound, node, paper

if TYPE_CHECKING:
    from airside.holding.paper.labels import SelfTrained
    from airside.reporting.page import Chapter
    from airside.storage import ChunkedTable, Table

logger = logging.getLogger(__name__)

_PAPER = "holding.paper"
_MODELS = {"lightgbm": "lightgbm", "tree": "decision_tree"}
# Each of these charts is drawn from one table of each model.
_CHARTS = {
    "self_training": "labels",
    "shap_values": "shap",
    "birch_clusters": "clusters",
    "cluster_weather": "clusters",
    "sankey": "clusters",
}


def split_labelled_periods(periods: Table) -> Table:
    from airside.holding.paper.labels import paper_table

    if periods["split"].notna().any():
        logger.info("The paper: self-training, Shapley values and their clusters")
    return paper_table(periods)


def self_train(table: Table, seed: int, *, model: str, **self_training: Any) -> tuple[SelfTrained, Table]:
    from airside.holding.paper.labels import label_periods

    return label_periods(model, table, PaperSettings(**self_training), seed)


def score_both_causes(
    lightgbm: Table, tree: Table, learning: LearningSettings, **self_training: Any
) -> tuple[Table, bytes]:
    from airside.holding.causes.scores import scores_of
    from airside.holding.paper.labels import held_out_chances
    from airside.holding.report.scores import calibration

    chances = held_out_chances({"lightgbm": lightgbm, "tree": tree}, learning, PaperSettings(**self_training))
    return scores_of(chances), calibration(chances, tree["simulated"].any()) if len(chances) else b""


def shap_values(model: SelfTrained, labelled: Table) -> Table:
    from airside.holding.paper.clusters import with_shapley_values

    return with_shapley_values(model, labelled)


def birch(explained: Table, clusters: int, threshold: float) -> Table:
    from airside.holding.paper.clusters import with_clusters

    return with_clusters(explained, clusters, threshold)


def fuel_by_cause(lightgbm_labels: Table, tree_labels: Table, **clustered: Table) -> tuple[Table, bytes]:
    from airside.holding.paper import charts, clusters

    fuel = clusters.fuel_by_cause({"lightgbm": lightgbm_labels, "tree": tree_labels}, clustered)
    return fuel, charts.fuel_by_cause(fuel, clustered) if fuel["fuel_share"].notna().any() else b""


def draw(lightgbm: Table, tree: Table, *, chart: str) -> bytes:
    from airside.holding.paper import charts

    return getattr(charts, chart)({"lightgbm": lightgbm, "tree": tree}) if len(tree) else b""


def draw_example_holdings(periods: Table, arrivals: Table, holdings: Table, ingested: dict[str, ChunkedTable]) -> bytes:
    from airside.holding.paper.examples import example_holdings, example_tracks

    if periods["split"].isna().all():
        return b""
    tracks = example_tracks(periods, arrivals, holdings, ingested["points"])
    return example_holdings(tracks) if len(tracks) else b""


def write_chapter(table: Table, scores: Table, lightgbm: Table, tree: Table, fuel: Table, **figures: bytes) -> Chapter:
    from airside.holding.paper import chapter

    return chapter.write_chapter(table, scores, {"lightgbm": lightgbm, "tree": tree}, fuel, figures)


def _steps_of(model: str, name: str) -> list[Node]:
    its = f"{_PAPER}.{name}"
    return [
        node(
            bound(self_train, model=model),
            [its, f"{its}_labels"],
            f"self_train_{name}",
            table=f"{_PAPER}.periods",
            seed="params:holding.learning.split_seed",
            **SELF_TRAINING,
        ),
        node(shap_values, f"{its}_shap", f"shap_values_of_{name}", model=its, labelled=f"{its}_labels"),
        node(
            birch,
            f"{its}_clusters",
            f"birch_on_{name}",
            explained=f"{its}_shap",
            clusters="params:holding.paper.clusters",
            threshold="params:holding.paper.birch_threshold",
        ),
    ]


def _of_both(table: str) -> dict[str, str]:
    return {model: f"{_PAPER}.{name}_{table}" for model, name in _MODELS.items()}


def create_pipeline() -> Pipeline:
    figures = {name: f"{_PAPER}.{name}_figure" for name in (*_CHARTS, "example_holdings", "fuel_by_cause")}
    figures["paper_calibration"] = f"{_PAPER}.calibration_figure"
    nodes = [
        node(split_labelled_periods, f"{_PAPER}.periods", periods="holding.labelled_periods"),
        *(step for model, name in _MODELS.items() for step in _steps_of(model, name)),
        node(
            score_both_causes,
            [f"{_PAPER}.scores", figures["paper_calibration"]],
            learning="params:holding.learning",
            **_of_both("labels"),
            **SELF_TRAINING,
        ),
        node(
            fuel_by_cause,
            [f"{_PAPER}.fuel", figures["fuel_by_cause"]],
            lightgbm_labels=f"{_PAPER}.lightgbm_labels",
            tree_labels=f"{_PAPER}.decision_tree_labels",
            **_of_both("clusters"),
        ),
        *(
            node(bound(draw, chart=chart), figures[chart], f"draw_{chart}", **_of_both(table))
            for chart, table in _CHARTS.items()
        ),
        node(
            draw_example_holdings,
            figures["example_holdings"],
            periods="holding.labelled_periods",
            arrivals="holding.arrivals",
            holdings="holding.holdings",
            ingested="holding.ingested",
        ),
        node(
            write_chapter,
            f"{_PAPER}.chapter",
            table=f"{_PAPER}.periods",
            scores=f"{_PAPER}.scores",
            fuel=f"{_PAPER}.fuel",
            **_of_both("clusters"),
            **figures,
        ),
    ]
    return paper(_PAPER, nodes)
