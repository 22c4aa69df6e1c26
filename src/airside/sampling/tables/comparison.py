"""Try each sampler on the training part, choose on the validation part, and score on the test part."""

import logging
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from airside.arrays import Floats
from airside.errors import AirsideError
from airside.learning.splits import TEST, TRAIN
from airside.sampling.samplers.methods import make_sampler
from airside.sampling.settings import TableAugmentation
from airside.sampling.step import loss_points
from airside.sampling.tables.choice import Choice
from airside.sampling.tables.fidelity import Inspector
from airside.sampling.tables.gain import Judge
from airside.sampling.tables.plan import FALLBACK, Plan, rows_to_add

logger = logging.getLogger(__name__)

NONE, REWEIGHTING, REPETITION = "none", "reweighting", "repetition"  # the controls


@dataclass(frozen=True)
class Trial:
    scores: dict[str, float]
    resampled_f1: Floats
    drawn: dict[str, Any]


def compare_samplers(plan: Plan, settings: TableAugmentation, seed: int, source: str) -> Choice:
    """`method: best` takes whichever of `compare` has the highest mean macro F1 on the validation folds."""
    named = [] if settings.method == "best" else [settings.method]
    unchosen = named[0] if named else FALLBACK
    scored = [name for name in plan.counts if name in set(plan.labels[plan.split == TEST])]
    trained_on = {
        "table": source,
        "label": plan.table.label,
        "rows": plan.split.value_counts().to_dict(),
        "group": plan.group_column,
        "scored_classes": scored,
        "seeds": settings.seeds,
    }
    if reason := _why_not(plan, settings, scored):
        return Choice(unchosen, trained_on, left_out=[f"No samplers were compared, because {reason}."])
    shown = next(name for name in plan.new_rows if name in scored)
    samplers = list(dict.fromkeys([REPETITION, *settings.compare, *named]))
    trials: dict[str, list[Trial]] = {method: [] for method in (NONE, REWEIGHTING, *samplers)}
    pictures: dict[str, Any] = {"class": shown, "real": Inspector(plan).densities(shown), "methods": {}}
    left_out = []
    for turn in range(settings.seeds):
        bench = _Bench(replace(plan, turn=turn), settings, (seed + turn) % 2**31, shown)
        for method in list(trials):
            try:
                trials[method].append(bench.try_method(method))
            except AirsideError as error:
                if method in named:
                    raise
                logger.warning("  %s is left out. %s", method, error)
                left_out.append(f"'{method}' was left out. {error}")
                del trials[method]
    pictures["methods"] = {method: trials[method][0].drawn for method in samplers if method in trials}
    scores = [_summary(method, each, trials[NONE]) for method, each in trials.items()]
    candidates = [row for row in scores if row["method"] in settings.compare and not named]
    best = max(candidates, key=lambda row: row["validation_f1"])["method"] if candidates else unchosen
    return Choice(best, trained_on, scores, pictures, left_out)


def _why_not(plan: Plan, settings: TableAugmentation, scored: list[str]) -> str:
    if not settings.compare:
        return "augmentation.compare is empty"
    if not plan.new_rows:
        return "no class needs new rows"
    if not set(scored) & set(plan.new_rows):
        spread = f", spread over five or more values of '{plan.group_column}'," if plan.group_column else ""
        return f"that needs two classes of 20 rows or more{spread} and new rows for one of them"
    return ""


class _Bench:
    """One seed, and one turn of the folds."""

    def __init__(self, plan: Plan, settings: TableAugmentation, seed: int, shown_class: str) -> None:
        self._plan, self._settings, self._seed, self._shown = plan, settings, seed, shown_class
        self._judge, self._inspector = Judge(plan), Inspector(plan)
        more = rows_to_add(plan.part(TRAIN)[1].value_counts().to_dict(), plan.counts, settings)
        self._new_rows = {name: more.get(name, 1) for name in plan.new_rows}

    def try_method(self, method: str) -> Trial:
        if method in {NONE, REWEIGHTING}:
            return Trial(*self._judge.score(self._seed, reweight=method == REWEIGHTING), {})
        logger.info("  Seed %d: %s", self._seed, method)
        sampler = make_sampler(method, self._settings, self._seed)
        made = self._plan.sample(sampler, self._new_rows)
        scores, resampled = self._judge.score(self._seed, made)
        measures = pd.DataFrame(self._inspector.measure(made)).query("held_out").set_index("class")
        drawn = {"densities": self._inspector.densities(self._shown, made), "losses": loss_points(sampler)}
        drawn |= measures.loc[self._shown, ["distances", "real_distances"]].to_dict()
        return Trial(scores | measures[["mmd", "med", "copies", "nearness"]].mean().to_dict(), resampled, drawn)


def _summary(method: str, trials: list[Trial], baseline: list[Trial]) -> dict[str, Any]:
    """Means and deviations over the seeds. The gain's error counts both the seeds and the luck of the test rows."""
    scores, plain = (pd.DataFrame([each.scores for each in side]) for side in (trials, baseline))
    resampled, plain_resampled = (np.mean([each.resampled_f1 for each in side], axis=0) for side in (trials, baseline))
    gains = scores["f1"] - plain["f1"]
    variance = np.var(resampled - plain_resampled) + (gains.var() / len(gains) if len(gains) > 1 else 0)
    return {
        "method": method,
        **scores.mean().to_dict(),
        **scores.std().add_suffix("_sd").to_dict(),
        "f1_by_seed": scores["f1"].tolist(),
        "gain": float(gains.mean()),
        "gain_se": float(np.sqrt(variance)),
    }
