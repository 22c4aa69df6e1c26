"""Scans in, EDR maps out."""

from kedro.pipeline import Pipeline

from airside.pipelines.augmentation.pipeline import augmenting
from airside.pipelines.turbulence import nodes
from airside.pipelines.wiring import SEED, applying, lead_figure, node, reading, training


def create_pipeline() -> Pipeline:
    to_apply = [
        reading("scans", "turbulence.scan_files"),
        node(nodes.read_site, ["turbulence.site", "turbulence.site_file"], given="raw.site"),
        reading("pilot_reports", "turbulence.pilot_report_files"),
        node(
            nodes.check_report_files,
            "turbulence.sound_report_files",
            files="turbulence.pilot_report_files",
            settings="params:turbulence",
        ),
        node(
            nodes.load_pilot_reports,
            "turbulence.pilot_reports",
            files="turbulence.sound_report_files",
            settings="params:turbulence",
        ),
        node(
            nodes.measure_scans,
            "turbulence.measured",
            files="turbulence.scan_files",
            site="turbulence.site",
            settings="params:turbulence",
        ),
        node(
            nodes.survey_instruments,
            "turbulence.survey",
            measured="turbulence.measured",
            site="turbulence.site",
            settings="params:turbulence",
        ),
        node(
            nodes.estimate_edr,
            "turbulence.edr",
            measured="turbulence.measured",
            survey="turbulence.survey",
            model="turbulence.model",
            settings="params:turbulence",
        ),
        node(
            nodes.check_pilot_reports,
            "turbulence.pilot_check",
            reports="turbulence.pilot_reports",
            edr="turbulence.edr",
            settings="params:turbulence",
        ),
        node(nodes.summarise_scans, "turbulence.scans", edr="turbulence.edr", survey="turbulence.survey"),
        node(
            nodes.follow_approaches,
            "turbulence.approaches",
            edr="turbulence.edr",
            scans="turbulence.scans",
            site="turbulence.site",
            settings="params:turbulence",
        ),
        node(nodes.grid_edr, "turbulence.edr_field", edr="turbulence.edr", scans="turbulence.scans"),
        node(
            nodes.write_report,
            "turbulence.report",
            scan_files="turbulence.scan_files",
            site_file="turbulence.site_file",
            report_files="turbulence.sound_report_files",
            edr="turbulence.edr",
            scans="turbulence.scans",
            survey="turbulence.survey",
            measured="turbulence.measured",
            approaches="turbulence.approaches",
            pilot_check="turbulence.pilot_check",
            model="turbulence.model",
            site="turbulence.site",
            settings="params:turbulence",
            context="run_context",
        ),
        lead_figure("turbulence"),
    ]
    to_train = [
        node(
            nodes.simulate_fields,
            "turbulence.simulated_sectors",
            survey="turbulence.survey",
            settings="params:turbulence",
            seed=SEED,
        ),
        node(
            nodes.label_as_the_paper,
            ["turbulence.labelled_sectors", "turbulence.label"],
            simulated="turbulence.simulated_sectors",
            settings="params:turbulence",
            seed=SEED,
        ),
        node(nodes.train_edr_regressor, "turbulence.regressor", simulated="turbulence.simulated_sectors", seed=SEED),
        node(
            nodes.train_paper_classifiers,
            ["turbulence.paper_classifier", "turbulence.paper_results"],
            simulated="turbulence.simulated_sectors",
            augmented="turbulence.augmented",
            facts="turbulence.augmentation_facts",
            control="turbulence.control_augmented",
            control_facts="turbulence.control_facts",
            measured="turbulence.measured",
            files="turbulence.scan_files",
            settings="params:turbulence",
            seed=SEED,
        ),
        node(
            nodes.evaluate,
            "turbulence.model",
            simulated="turbulence.simulated_sectors",
            regressor="turbulence.regressor",
            classifier="turbulence.paper_classifier",
            paper_results="turbulence.paper_results",
            survey="turbulence.survey",
            settings="params:turbulence",
        ),
    ]
    return (
        applying("turbulence", to_apply)
        + training("turbulence", to_train)
        + training(
            "turbulence",
            [
                augmenting(
                    "augmentation",
                    "turbulence.labelled_sectors",
                    "turbulence.label",
                    "turbulence.augmentation",
                    "turbulence.augmented",
                    "turbulence.augmentation_facts",
                ),
                augmenting(
                    "control_augmentation",
                    "turbulence.labelled_sectors",
                    "turbulence.label",
                    "turbulence.control_augmentation",
                    "turbulence.control_augmented",
                    "turbulence.control_facts",
                ),
            ],
        )
    )
