"""Scans in, EDR maps out. The nodes tagged `apply` are those that need no training."""

from kedro.pipeline import Node, Pipeline

from airside.pipelines.augmentation.pipeline import create_pipeline as augmentation
from airside.pipelines.turbulence import nodes
from airside.pipelines.wiring import SEED, node

_SETTINGS = "params:turbulence"


def create_pipeline() -> Pipeline:
    applying = [
        node(nodes.load_site, ["site_file"], "site"),
        node(nodes.check_report_files, ["pilot_report_files", _SETTINGS], "sound_report_files"),
        node(nodes.load_pilot_reports, ["sound_report_files", _SETTINGS], "pilot_reports"),
        node(nodes.measure_scans, ["scan_files", "site", _SETTINGS], "measured"),
        node(nodes.survey_instruments, ["measured", "site", _SETTINGS], "survey"),
        node(nodes.estimate_edr, ["measured", "survey", "model", _SETTINGS], "edr"),
        node(nodes.summarise_scans, ["edr", "survey"], "scans"),
        node(nodes.grid_edr, ["edr", "scans"], "edr_field"),
        node(nodes.follow_approaches, ["edr", "scans", "site", _SETTINGS], "approaches"),
        node(nodes.check_pilot_reports, ["pilot_reports", "edr", _SETTINGS], "pilot_check"),
        node(
            nodes.write_report,
            [
                *("scan_files", "site_file", "sound_report_files", "edr", "scans", "survey", "measured"),
                *("approaches", "pilot_check", "model", "site", _SETTINGS, "run_context"),
            ],
            "report",
        ),
    ]
    training: list[Node | Pipeline] = [
        node(nodes.simulate_fields, ["survey", _SETTINGS, SEED], "simulated_sectors"),
        node(nodes.train_edr_regressor, ["simulated_sectors", SEED], "regressor"),
        node(nodes.label_as_the_paper, ["simulated_sectors", _SETTINGS, SEED], ["labelled_sectors", "label"]),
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
        node(
            nodes.train_paper_classifiers,
            [
                *("simulated_sectors", "augmented", "augmentation_facts"),
                *("control_augmented", "control_facts", "measured", "scan_files", _SETTINGS, SEED),
            ],
            ["paper_classifier", "paper_results"],
        ),
        node(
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
