"""The paper's experiment: samples, SMOTE, an SVM, and an RVM whose kernel is tuned by three searches."""

from kedro.pipeline import Node, Pipeline

from airside.pipelines.augmentation.pipeline import augmenting
from airside.pipelines.conflict import paper_nodes as nodes
from airside.pipelines.wiring import SEED, bound, node, paper

_ELLIPSOID = "params:conflict.zone.ellipsoid"
_NORMALISED = "conflict.paper.normalised_samples"
_SEARCHES = {method: f"conflict.paper.{method}_trials" for method in ("genetic", "swarm", "bayesian")}
_MACHINES = {
    "svm": "conflict.paper.svm",
    "rvm": "conflict.paper.rvm",
    **{name: f"conflict.paper.{name}_rvm" for name in (*_SEARCHES, "hybrid")},
}
_FIGURES = {
    name: f"conflict.paper.{name}_figure" for name in ("zone", "confusion", "predictions", "convergence", "bayesian")
}


def create_pipeline() -> Pipeline:
    return paper("conflict.paper", [*_samples(), *_machines(), *_results()])


def _samples() -> list[Node | Pipeline]:
    return [
        node(
            nodes.draw_samples,
            "conflict.paper.samples",
            sample="conflict.sampled_states",
            ellipsoid=_ELLIPSOID,
            shifting="conflict.shifting",
            seed=SEED,
        ),
        node(
            nodes.choose_rows_for_smote,
            ["conflict.paper.training_rows", "conflict.paper.label"],
            samples="conflict.paper.samples",
            rows_per_class="params:conflict.augmentation.rows_per_class",
        ),
        augmenting(
            "smote",
            table="conflict.paper.training_rows",
            label="conflict.paper.label",
            settings="conflict.augmentation",
            augmented="conflict.paper.smote_samples",
            facts="conflict.paper.smote_counts",
        ),
        node(
            nodes.normalise_samples,
            _NORMALISED,
            samples="conflict.paper.samples",
            augmented="conflict.paper.smote_samples",
            seed=SEED,
        ),
    ]


def _machines() -> list[Node]:
    steps = [
        node(nodes.train_svm, _MACHINES["svm"], normalised=_NORMALISED),
        node(nodes.train_rvm, _MACHINES["rvm"], normalised=_NORMALISED, seed=SEED),
        node(nodes.train_hybrid_rvm, _MACHINES["hybrid"], normalised=_NORMALISED, seed=SEED, **_SEARCHES),
    ]
    for method, trials in _SEARCHES.items():
        search = node(
            bound(nodes.search_kernel, method=method),
            trials,
            f"{method}_search",
            normalised=_NORMALISED,
            wanted="params:conflict.paper.searches",
            budget="params:conflict.paper.search",
            seed=SEED,
        )
        train = node(
            nodes.train_rvm, _MACHINES[method], f"train_{method}_rvm", normalised=_NORMALISED, seed=SEED, trials=trials
        )
        steps += [search, train]
    return steps


def _results() -> list[Node]:
    return [
        node(
            nodes.score_machines,
            ["conflict.paper.scores", "conflict.paper.single_predictions"],
            normalised=_NORMALISED,
            **{f"{method}_search": trials for method, trials in _SEARCHES.items()},
            **_MACHINES,
        ),
        node(nodes.draw_protected_zone, _FIGURES["zone"], ellipsoid=_ELLIPSOID),
        node(nodes.draw_confusion_matrices, _FIGURES["confusion"], scores="conflict.paper.scores"),
        node(nodes.draw_single_predictions, _FIGURES["predictions"], predictions="conflict.paper.single_predictions"),
        node(nodes.draw_convergence, _FIGURES["convergence"], **_SEARCHES),
        node(nodes.draw_bayesian_trials, _FIGURES["bayesian"], trials=_SEARCHES["bayesian"]),
        node(
            nodes.write_chapter,
            "conflict.paper.chapter",
            normalised=_NORMALISED,
            scores="conflict.paper.scores",
            augmentation="conflict.paper.smote_counts",
            **_FIGURES,
        ),
    ]
