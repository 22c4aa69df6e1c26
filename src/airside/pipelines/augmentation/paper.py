"""What the paper on severe weather asks of a sampler: its three encodings, MMD and MED, and the density plots."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from kedro.pipeline import Pipeline

from airside.pipelines.augmentation.nodes import gather_trials
from airside.pipelines.wiring import SEED, bound, node, paper
from airside.sampling.settings import ENCODING_METHODS, CtganSettings, SamplerSettings

if TYPE_CHECKING:
    from airside.reporting.page import Chapter
    from airside.sampling.tables.plan import Plan
    from airside.sampling.tables.trials import Trials
    from airside.storage import Table

_STEPS = {f"ctgan_{encoding}": method for method, encoding in ENCODING_METHODS.items()} | {
    "original_ctgan": "original_ctgan"
}
_PLAN, _TRIALS = "augmentation.plan", "augmentation.paper.trials"


def create_paper() -> Pipeline:
    tries = [
        node(
            bound(try_variant, method=method),
            f"augmentation.paper.{step}_trials",
            f"try_{step}",
            plan=_PLAN,
            wanted="params:augmentation.paper.samplers",
            compare="params:augmentation.compare",
            ctgan="params:augmentation.ctgan",
            seeds="params:augmentation.seeds",
            seed=SEED,
        )
        for step, method in _STEPS.items()
    ]
    variants = {step: f"augmentation.paper.{step}_trials" for step in _STEPS}
    steps = [
        node(gather_trials, _TRIALS, compared="augmentation.trials", **variants),
        node(tabulate_mmd_and_med, "augmentation.paper.scores", trials=_TRIALS),
        node(draw_densities, "augmentation.paper.densities_figure", plan=_PLAN, trials=_TRIALS),
        node(draw_losses, "augmentation.paper.losses_figure", trials=_TRIALS),
        node(
            write_chapter,
            "augmentation.paper.chapter",
            plan=_PLAN,
            trials=_TRIALS,
            scores="augmentation.paper.scores",
            densities="augmentation.paper.densities_figure",
            losses="augmentation.paper.losses_figure",
        ),
    ]
    return paper("augmentation.paper", [*tries, *steps])


def try_variant(
    plan: Plan,
    wanted: Sequence[str],
    compare: Sequence[str],
    ctgan: CtganSettings,
    seeds: int,
    seed: int,
    *,
    method: str,
) -> Trials:
    from airside.sampling.tables.comparison import methods_to_try
    from airside.sampling.tables.trials import try_methods

    compared = methods_to_try(plan, compare)
    is_tried = compared and method in wanted and method not in compared
    return try_methods(plan, [method] if is_tried else [], SamplerSettings(ctgan=ctgan), seeds, seed)


def tabulate_mmd_and_med(trials: Trials) -> Table:
    from airside.sampling.tables.comparison import as_table, summarise

    return as_table(summarise(trials))


def draw_densities(plan: Plan, trials: Trials) -> bytes:
    from airside.sampling.report import charts
    from airside.sampling.tables.fidelity import Inspector

    real = Inspector(plan).densities(plan.shown_class) if trials.drawn() else []
    return charts.densities(real, trials.drawn()) if real else b""


def draw_losses(trials: Trials) -> bytes:
    from airside.sampling.report import charts

    return charts.losses(trials.drawn())


def write_chapter(plan: Plan, trials: Trials, scores: Table, densities: bytes, losses: bytes) -> Chapter:
    from airside.reporting.page import Chapter
    from airside.sampling.report.paper import paper_chapter

    if not trials.drawn():
        return Chapter([], {})
    return paper_chapter(scores, plan.shown_class, plan.scored_classes[0], densities, losses, trials.left_out)
