"""Augmentation of a labelled table: as a pipeline of its own, and as a step of the others."""

from typing import get_args

from kedro.pipeline import Node, Pipeline

from airside.pipelines.augmentation import nodes
from airside.pipelines.augmentation.paper import create_paper
from airside.pipelines.wiring import SEED, applying, bound, lead_figure, node, reading, training
from airside.sampling.settings import CONTROLS, PaperMethod, PlanSettings, SamplerSettings

_FILES, _PLAN, _CHOICE = "augmentation.sound_table_files", "augmentation.plan", "augmentation.choice"
_LABEL = "params:chosen_inputs.augmentation.label"
# For each node that tries samplers: its methods, and the parameters that they use.
_FAMILIES = {
    "controls": (CONTROLS, []),
    "smote": (["smote"], ["smote_neighbours"]),
    "cgan": (["cgan"], ["cgan"]),
    "ctgan": (["ctgan", *get_args(PaperMethod)], ["ctgan"]),
}


def create_pipeline() -> Pipeline:
    return applying("augmentation", _adding_rows()) + training("augmentation", _comparing()) + create_paper()


def _parameters(*keys: str) -> dict[str, str]:
    return {key: f"params:augmentation.{key}" for key in keys}


def _adding_rows() -> list[Node]:
    return [
        reading("table", "augmentation.table_files"),
        node(nodes.check_table_files, _FILES, files="augmentation.table_files", label=_LABEL),
        node(
            nodes.plan_table,
            _PLAN,
            files=_FILES,
            label=_LABEL,
            seed=SEED,
            context="run_context",
            **_parameters(*PlanSettings.model_fields),
        ),
        node(
            nodes.add_rows,
            ["augmentation.augmented", "augmentation.made"],
            files=_FILES,
            plan=_PLAN,
            choice=_CHOICE,
            seed=SEED,
            context="run_context",
            **_parameters(*SamplerSettings.model_fields),
        ),
        node(
            nodes.list_column_cases,
            "augmentation.column_cases",
            files=_FILES,
            plan=_PLAN,
            augmented="augmentation.augmented",
        ),
        node(
            nodes.write_report,
            "augmentation.report",
            files=_FILES,
            plan=_PLAN,
            choice=_CHOICE,
            made="augmentation.made",
            cases="augmentation.column_cases",
            context="run_context",
        ),
        lead_figure("augmentation"),
    ]


def _comparing() -> list[Node]:
    tries = [
        node(
            bound(nodes.try_samplers, family=methods),
            f"augmentation.{name}_trials",
            f"try_{name}",
            plan=_PLAN,
            seed=SEED,
            **_parameters("compare", "seeds", *keys),
        )
        for name, (methods, keys) in _FAMILIES.items()
    ]
    return [
        *tries,
        node(nodes.gather_trials, "augmentation.trials", **{name: f"augmentation.{name}_trials" for name in _FAMILIES}),
        node(
            nodes.choose_sampler,
            [_CHOICE, "augmentation.scores"],
            files=_FILES,
            plan=_PLAN,
            trials="augmentation.trials",
            **_parameters("compare", "seeds"),
        ),
        node(
            nodes.draw_comparison,
            ["augmentation.gain_figure", "augmentation.nearness_figure"],
            choice=_CHOICE,
            trials="augmentation.trials",
        ),
        node(
            nodes.write_validation,
            "augmentation.validation",
            files=_FILES,
            plan=_PLAN,
            choice=_CHOICE,
            gain_figure="augmentation.gain_figure",
            nearness_figure="augmentation.nearness_figure",
            paper="augmentation.paper.chapter",
        ),
    ]


def augmenting(
    namespace: str, table: str, label: str, settings: str, augmented: str, facts: str, networks: str = ""
) -> Pipeline:
    """The step for another pipeline, whose datasets and block of parameters the arguments after `namespace` name."""
    step = node(
        bound(nodes.augment, with_networks=bool(networks)),
        {"table": augmented, "facts": facts} | ({"networks": networks} if networks else {}),
        f"augment_by_{namespace}",
        table=table,
        label=label,
        settings=f"params:{settings}",
        seed=SEED,
    )
    return Pipeline([step], namespace=namespace, prefix_datasets_with_namespace=False)
