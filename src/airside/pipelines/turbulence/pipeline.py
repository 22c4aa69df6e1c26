"""Scans in, EDR maps out. The nodes tagged `apply` are those that need no training."""

from collections.abc import Callable

from kedro.pipeline import Node, Pipeline

from airside.pipelines.augmentation.pipeline import create_pipeline as augmentation
from airside.pipelines.turbulence import nodes

_SETTINGS, _SEED = "params:turbulence", "params:seed"


def _node(function: Callable, inputs: list[str], outputs: str | list[str]) -> Node:
    return Node(function, inputs, outputs, name=function.__name__)


def create_pipeline() -> Pipeline:
    applying = [
        _node(nodes.load_site, ["site_file"], "site"),
        _node(nodes.load_pilot_reports, ["pilot_report_files", _SETTINGS], "pilot_reports"),
        _node(nodes.measure_scans, ["scan_files", "site", _SETTINGS], "measured"),
        _node(nodes.survey_instruments, ["measured", "site", _SETTINGS], "survey"),
        _node(nodes.estimate_edr, ["measured", "survey", "model", _SETTINGS], "edr"),
        _node(nodes.summarise_scans, ["edr", "survey"], "scans"),
        _node(nodes.grid_edr, ["edr", "scans"], "edr_field"),
        _node(nodes.follow_approaches, ["edr", "scans", "site", _SETTINGS], "approaches"),
        _node(nodes.check_pilot_reports, ["pilot_reports", "edr", _SETTINGS], "pilot_check"),
        _node(
            nodes.write_report,
            [
                *("scan_files", "site_file", "pilot_report_files", "edr", "scans", "survey", "measured"),
                *("approaches", "pilot_check", "model", "site", _SETTINGS, "run_context"),
            ],
            "report",
        ),
    ]
    training: list[Node | Pipeline] = [
        _node(nodes.simulate_fields, ["survey", _SETTINGS, _SEED], "simulated_sectors"),
        _node(nodes.train_edr_regressor, ["simulated_sectors", _SEED], "regressor"),
        _node(nodes.label_as_the_paper, ["simulated_sectors", _SETTINGS, _SEED], ["labelled_sectors", "label"]),
        augmentation(
            "augmentation",
            "labelled_sectors",
            "label",
            "turbulence.augmentation",
            "augmented",
            "augmentation_facts",
        ),
        augmentation(
            "control_augmentation",
            "labelled_sectors",
            "label",
            "turbulence.control_augmentation",
            "control_augmented",
            "control_facts",
        ),
        _node(
            nodes.train_paper_classifiers,
            [
                *("simulated_sectors", "augmented", "augmentation_facts"),
                *("control_augmented", "measured", "scan_files", _SETTINGS, _SEED),
            ],
            ["paper_classifier", "paper_results"],
        ),
        _node(
            nodes.evaluate,
            ["simulated_sectors", "regressor", "paper_classifier", "paper_results", "survey", _SETTINGS],
            "model",
        ),
    ]
    return Pipeline(
        Pipeline(applying, tags="apply") + Pipeline(training),
        namespace="turbulence",
        inputs="run_context",
        parameters={"seed", "turbulence", "turbulence.augmentation", "turbulence.control_augmentation"},
    )
