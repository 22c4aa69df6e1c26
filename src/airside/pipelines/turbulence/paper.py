"""The LiDAR paper: sectors labelled by their structure function, a CGAN, and XGBoost against three rivals."""

from kedro.pipeline import Node, Pipeline

from airside.pipelines.augmentation.pipeline import augmenting
from airside.pipelines.turbulence import paper_nodes as nodes
from airside.pipelines.wiring import SEED, bound, node, paper

_THRESHOLDS = "params:turbulence.paper.thresholds"
_BOOSTING = "params:turbulence.paper.xgboost"
_COMPARISON_SECTORS = "params:turbulence.paper.comparison_sectors"
_SECTORS = "turbulence.paper.sectors"
_XGBOOST = "turbulence.paper.xgboost"
_TRAINING_SETS = {"sectors": _SECTORS, "augmented": "turbulence.augmented", "control": "turbulence.control_augmented"}
# For each search: the classifier's name in the tables, and the grid for each of its options.
_SEARCHES = {
    "xgboost": ("XGBoost, searched", {"learning_rate": "xgboost_learning_rate", "max_depth": "xgboost_max_depth"}),
    "random_forest": ("Random forest", {"max_depth": "forest_max_depth"}),
    "svm": ("SVM", {"C": "svm_c"}),
    "knn": ("KNN", {"n_neighbors": "knn_neighbours"}),
}


def create_paper() -> Pipeline:
    return paper("turbulence.paper", [*_augmenting(), *_classifying(), *_evaluating(), *_reporting()])


def _augmenting() -> list[Node | Pipeline]:
    rows = {"table": "turbulence.labelled_sectors", "label": "turbulence.paper.label"}
    return [
        node(
            nodes.label_by_structure_function,
            _SECTORS,
            simulated="turbulence.simulated_sectors",
            measured="turbulence.measured",
            thresholds=_THRESHOLDS,
            training_rows="params:turbulence.paper.training_sectors",
            test_rows="params:turbulence.paper.test_sectors",
            comparison_rows=_COMPARISON_SECTORS,
            seed=SEED,
        ),
        node(nodes.take_training_rows, ["turbulence.labelled_sectors", "turbulence.paper.label"], sectors=_SECTORS),
        augmenting(
            "cgan",
            **rows,
            settings="turbulence.augmentation",
            augmented="turbulence.augmented",
            facts="turbulence.paper.cgan_training",
            networks="turbulence.paper.cgan_networks",
        ),
        augmenting(
            "smote",
            **rows,
            settings="turbulence.control_augmentation",
            augmented="turbulence.control_augmented",
            facts="turbulence.paper.smote_counts",
        ),
    ]


def _classifying() -> list[Node]:
    boosting = {"boosting": _BOOSTING, "thresholds": _THRESHOLDS, "seed": SEED}
    searches = [
        node(
            bound(nodes.search_classifier, classifier=classifier),
            [f"turbulence.paper.{name}_search", f"turbulence.paper.{name}_search_answers"],
            f"search_{name}",
            method="params:turbulence.paper.search_method",
            most_rows=_COMPARISON_SECTORS,
            seed=SEED,
            **_TRAINING_SETS,
            **({"boosting": _BOOSTING} if name == "xgboost" else {}),
            **{option: f"params:turbulence.paper.grids.{key}" for option, key in grid.items()},
        )
        for name, (classifier, grid) in _SEARCHES.items()
    ]
    return [
        node(nodes.train_xgboost, _XGBOOST, augmented="turbulence.augmented", **boosting),
        node(
            nodes.compare_xgboost_without_cgan,
            "turbulence.paper.xgboost_answers",
            classifier=_XGBOOST,
            **_TRAINING_SETS,
            **boosting,
        ),
        *searches,
    ]


def _evaluating() -> list[Node]:
    searched = {name: f"turbulence.paper.{name}_search_answers" for name in _SEARCHES}
    return [
        node(
            nodes.score_classifiers,
            ["turbulence.paper.scores", "turbulence.paper.block"],
            sectors=_SECTORS,
            published="turbulence.paper.xgboost_answers",
            **searched,
        ),
        node(
            nodes.assess_cgan_rows,
            ["turbulence.paper.cgan_quality", "turbulence.paper.cgan_figure"],
            augmented="turbulence.augmented",
            facts="turbulence.paper.cgan_training",
            thresholds=_THRESHOLDS,
        ),
        node(
            nodes.compare_with_crew_reports,
            ["turbulence.paper.crew_check", "turbulence.paper.crew_figure"],
            reports="turbulence.pilot_reports",
            measured="turbulence.measured",
            classifier=_XGBOOST,
            limits="params:turbulence.pilot_matching",
        ),
        node(
            nodes.explain_by_shap,
            ["turbulence.paper.shap", "turbulence.paper.shap_figure"],
            classifier=_XGBOOST,
            sectors=_SECTORS,
        ),
    ]


def _reporting() -> list[Node]:
    return [
        node(
            nodes.draw_scores,
            ["turbulence.paper.f1_figure", "turbulence.paper.scores_figure"],
            scores="turbulence.paper.scores",
        ),
        node(nodes.draw_block, "turbulence.paper.block_figure", block="turbulence.paper.block", thresholds=_THRESHOLDS),
        node(
            nodes.write_chapter,
            "turbulence.paper.chapter",
            scores="turbulence.paper.scores",
            facts="turbulence.paper.cgan_training",
            control_facts="turbulence.paper.smote_counts",
            quality="turbulence.paper.cgan_quality",
            block="turbulence.paper.block",
            crew_check="turbulence.paper.crew_check",
            sampler_figure="turbulence.paper.cgan_figure",
            f1_figure="turbulence.paper.f1_figure",
            scores_figure="turbulence.paper.scores_figure",
            block_figure="turbulence.paper.block_figure",
            crew_figure="turbulence.paper.crew_figure",
            shap_figure="turbulence.paper.shap_figure",
        ),
    ]
