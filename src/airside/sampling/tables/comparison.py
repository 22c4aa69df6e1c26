"""Which methods to try, and which sampler to choose: on the validation part, with the test part only for scores."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from airside.sampling.settings import CONTROLS, NONE
from airside.sampling.tables.choice import Choice
from airside.sampling.tables.plan import FALLBACK, Plan
from airside.sampling.tables.trials import Trial, Trials

_PAPERS_MEASURES = ("mmd", "med")


def methods_to_try(plan: Plan, compare: Sequence[str]) -> list[str]:
    """The controls, those of `compare`, and the one that the user named. Empty if nothing can be compared."""
    if _why_not(plan, compare):
        return []
    named = [] if plan.settings.method == "best" else [plan.settings.method]
    return list(dict.fromkeys([*CONTROLS, *compare, *named]))


def choose_sampler(plan: Plan, trials: Trials, compare: Sequence[str], seeds: int, source: str) -> Choice:
    """`method: best` takes whichever of `compare` has the highest mean macro F1 on the validation folds."""
    trained_on = {
        "table": source,
        "label": plan.table.label,
        "rows": plan.split.value_counts().to_dict(),
        "group": plan.group_column,
        "scored_classes": plan.scored_classes,
        "seeds": seeds,
    }
    scores = [
        {name: value for name, value in row.items() if not name.startswith(_PAPERS_MEASURES)}
        for row in summarise(trials)
    ]
    method: str = plan.settings.method
    if method == "best":
        candidates = [row for row in scores if row["method"] in compare]
        method = max(candidates, key=lambda row: row["validation_f1"])["method"] if candidates else FALLBACK
    reason = _why_not(plan, compare)
    left_out = [f"No samplers were compared, because {reason}."] if reason else trials.left_out
    return Choice(method, trained_on, scores, left_out=left_out)


def _why_not(plan: Plan, compare: Sequence[str]) -> str:
    if not compare:
        return "augmentation.compare is empty"
    if not plan.new_rows:
        return "no class needs new rows"
    if not set(plan.scored_classes) & set(plan.new_rows):
        spread = f", spread over five or more values of '{plan.group_column}'," if plan.group_column else ""
        return f"that needs two classes of 20 rows or more{spread} and new rows for one of them"
    return ""


def summarise(trials: Trials) -> list[dict[str, Any]]:
    """For each method, means and deviations over the seeds, and its gain over no augmentation."""
    return [_summary(method, each, trials.by_method[NONE]) for method, each in trials.by_method.items()]


def _summary(method: str, trials: list[Trial], baseline: list[Trial]) -> dict[str, Any]:
    """The gain's error counts both the seeds and the luck of the test rows."""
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


def as_table(scores: list[dict[str, Any]]) -> pd.DataFrame:
    return pd.DataFrame(scores).drop(columns="f1_by_seed") if scores else pd.DataFrame({"method": []}, dtype="string")
