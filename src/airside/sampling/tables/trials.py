"""Try a method: fit it to the training part, train a classifier with its rows, and measure both on held-out rows."""

import json
import logging
from collections.abc import Collection, Iterable
from dataclasses import asdict, dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any, Self

import pandas as pd

from airside.errors import AirsideError
from airside.learning.splits import TRAIN
from airside.parallel.threads import threaded
from airside.sampling.samplers.methods import make_sampler
from airside.sampling.settings import NONE, REWEIGHTING, SamplerSettings
from airside.sampling.step import loss_points
from airside.sampling.tables.fidelity import Inspector
from airside.sampling.tables.gain import Judge
from airside.sampling.tables.plan import Plan, rows_to_add

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Trial:
    """One method, with one seed and one turn of the folds."""

    scores: dict[str, float]
    resampled_f1: list[float]
    drawn: dict[str, Any] = field(default_factory=dict)  # the numbers behind a sampler's figures


@dataclass(frozen=True)
class Trials:
    by_method: dict[str, list[Trial]]
    left_out: list[str]  # a sentence for each method that failed

    @classmethod
    def together(cls, parts: Collection["Trials"]) -> Self:
        by_method = {method: trials for part in parts for method, trials in part.by_method.items()}
        return cls(by_method, [sentence for part in parts for sentence in part.left_out])

    def drawn(self) -> dict[str, dict[str, Any]]:
        """Of each sampler's first seed."""
        return {method: first.drawn for method, (first, *_) in self.by_method.items() if first.drawn}

    def save(self, folder: Path) -> None:
        (folder / "trials.json").write_text(json.dumps(asdict(self)), encoding="utf-8")

    @classmethod
    def load(cls, folder: Path) -> Self:
        saved = json.loads((folder / "trials.json").read_bytes())
        by_method = {method: [Trial(**each) for each in trials] for method, trials in saved["by_method"].items()}
        return cls(by_method, saved["left_out"])


def try_methods(plan: Plan, methods: Iterable[str], samplers: SamplerSettings, seeds: int, seed: int) -> Trials:
    """A method that fails is left out, unless it is the one that the user named."""
    by_method, left_out = {}, []
    for method in methods:
        # The package ctgan seeds all of PyTorch, so its fits must not overlap.
        each = map if method == "original_ctgan" else threaded
        try:
            by_method[method] = list(each(partial(_try_once, plan, method, samplers, seed), range(seeds)))
        except AirsideError as error:
            if method == plan.settings.method:
                raise
            logger.warning("  %s is left out. %s", method, error)
            left_out.append(f"'{method}' was left out. {error}")
    return Trials(by_method, left_out)


def _try_once(plan: Plan, method: str, samplers: SamplerSettings, first_seed: int, turn: int) -> Trial:
    plan, seed = replace(plan, turn=turn), (first_seed + turn) % 2**31
    if method in {NONE, REWEIGHTING}:
        scores, resampled = Judge(plan).score(seed, reweight=method == REWEIGHTING)
        return Trial(scores, resampled.tolist())
    logger.info("Augmentation: Try %s with seed %d", method, seed)
    sampler, inspector = make_sampler(method, samplers, seed), Inspector(plan)
    more = rows_to_add(plan.part(TRAIN)[1].value_counts().to_dict(), plan.counts, plan.settings)
    made = plan.sample(sampler, {name: more.get(name, 1) for name in plan.new_rows})
    scores, resampled = Judge(plan).score(seed, made)
    measures = pd.DataFrame(inspector.measure(made)).query("held_out").set_index("class")
    scores |= measures[["mmd", "med", "copies", "nearness"]].mean().to_dict()
    drawn = {"densities": inspector.densities(plan.shown_class, made), "losses": loss_points(sampler)}
    drawn |= measures.loc[plan.shown_class, ["distances", "real_distances"]].to_dict()
    return Trial(scores, resampled.tolist(), drawn)
