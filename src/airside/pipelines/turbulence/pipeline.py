"""Scans in, EDR maps out."""

from kedro.pipeline import Node, Pipeline

from airside.pipelines.turbulence import nodes
from airside.pipelines.turbulence.cases import case_nodes
from airside.pipelines.turbulence.paper import create_paper
from airside.pipelines.turbulence.profiles import profile_nodes
from airside.pipelines.turbulence.shear import shear_nodes, shear_test_node
from airside.pipelines.wiring import SEED, applying, lead_figure, node, reading, training

_SWEEP_BLOCKS = {"instrument": "params:turbulence.instrument", "sectors": "params:turbulence.sectors"}


def create_pipeline() -> Pipeline:
    answer = applying("turbulence", [*_measuring(), *shear_nodes(), *_estimating()])
    return answer + training("turbulence", [*_training(), shear_test_node()]) + create_paper()


def _measuring() -> list[Node]:
    return [
        reading("scans", "turbulence.scan_files"),
        node(nodes.read_site, ["turbulence.site", "turbulence.site_file"], given="raw.site"),
        reading("pilot_reports", "turbulence.pilot_report_files"),
        node(
            nodes.check_report_files,
            "turbulence.sound_report_files",
            files="turbulence.pilot_report_files",
            day_first="params:turbulence.reading.day_first",
        ),
        node(
            nodes.load_pilot_reports,
            "turbulence.pilot_reports",
            files="turbulence.sound_report_files",
            day_first="params:turbulence.reading.day_first",
        ),
        node(
            nodes.measure_scans,
            "turbulence.measured",
            files="turbulence.scan_files",
            site="turbulence.site",
            reading="params:turbulence.reading",
            profiles="params:turbulence.profiles",
            memo="memo",
            **_SWEEP_BLOCKS,
        ),
        node(
            nodes.survey_instruments,
            "turbulence.survey",
            measured="turbulence.measured",
            site="turbulence.site",
            instrument="params:turbulence.instrument",
        ),
    ]


def _training() -> list[Node]:
    return [
        node(
            nodes.simulate_fields,
            "turbulence.simulated_sectors",
            survey="turbulence.survey",
            simulation="params:turbulence.simulation",
            seed=SEED,
            **_SWEEP_BLOCKS,
        ),
        node(
            nodes.train_edr_regressor,
            "turbulence.regressor",
            simulated="turbulence.simulated_sectors",
            survey="turbulence.survey",
            seed=SEED,
            **_SWEEP_BLOCKS,
        ),
        node(
            nodes.bundle_model,
            "turbulence.model",
            regressor="turbulence.regressor",
            classifier="turbulence.paper.xgboost",
        ),
        node(
            nodes.evaluate,
            ["turbulence.scores", "turbulence.instrument_scores", "turbulence.accuracy_figure"],
            simulated="turbulence.simulated_sectors",
            regressor="turbulence.regressor",
            thresholds="params:turbulence.thresholds",
        ),
        node(
            nodes.write_validation,
            "turbulence.validation",
            scores="turbulence.scores",
            instrument_scores="turbulence.instrument_scores",
            figure="turbulence.accuracy_figure",
            shear_scores="turbulence.shear_scores",
            survey="turbulence.survey",
            files="turbulence.scan_files",
            paper="turbulence.paper.chapter",
        ),
    ]


def _estimating() -> list[Node]:
    return [
        node(
            nodes.calibrate_instruments, "turbulence.calibrations", survey="turbulence.survey", model="turbulence.model"
        ),
        node(
            nodes.estimate_edr,
            ["turbulence.edr", "turbulence.estimated"],
            memo="memo",
            measured="turbulence.measured",
            survey="turbulence.survey",
            model="turbulence.model",
            method="params:turbulence.method",
            thresholds="params:turbulence.thresholds",
            **_SWEEP_BLOCKS,
        ),
        node(
            nodes.check_pilot_reports,
            "turbulence.pilot_check",
            reports="turbulence.pilot_reports",
            edr="turbulence.edr",
            limits="params:turbulence.pilot_matching",
            method="params:turbulence.method",
            thresholds="params:turbulence.thresholds",
        ),
        node(
            nodes.summarise_scans,
            "turbulence.scans",
            estimated="turbulence.estimated",
            survey="turbulence.survey",
            calibrations="turbulence.calibrations",
        ),
        node(
            nodes.follow_approaches,
            "turbulence.approaches",
            estimated="turbulence.estimated",
            memo="memo",
            scans="turbulence.scans",
            runways="turbulence.runways",
            approaches="params:turbulence.approaches",
        ),
        *profile_nodes(),
        *case_nodes(),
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
            profiles="turbulence.profile_findings",
            model="turbulence.model",
            scores="turbulence.scores",
            instrument_scores="turbulence.instrument_scores",
            runways="turbulence.runways",
            shear="turbulence.shear",
            runway_files="turbulence.runway_files",
            backdrop="turbulence.backdrop",
            scan_cases="turbulence.scan_cases",
            approach_cases="turbulence.approach_cases",
            shear_cases="turbulence.shear_cases",
            settings="params:turbulence",
            context="run_context",
        ),
        lead_figure("turbulence"),
    ]
