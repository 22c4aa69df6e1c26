"""Which results are current, and the partial runs that build on them."""

import json
import shutil

import pytest

from airside.catalog import open_catalog
from airside.reporting.history import HISTORY, past_runs
from airside.runs import recipes
from tests.support import ROOT, digests


def made_again(out, run):
    """The datasets that a run makes."""
    before = json.loads((out / "made_with.json").read_bytes())
    done = run()
    assert done.code == 0, done.errors
    after = json.loads((out / "made_with.json").read_bytes())
    return {name for name in after if name not in before or after[name]["run"] != before[name]["run"]}


def test_after_a_parameter_edit_no_result_passes_for_current(holding, tmp_path):
    report, marker = (
        tmp_path / "out/08_reporting/holding/report.html",
        tmp_path / "out/07_model_output/holding/OUT_OF_DATE.txt",
    )
    assert holding().code == holding("--status").code == 0
    assert not marker.exists()

    (tmp_path / "conf/local/parameters.yml").write_text("holding: {detector: network}")
    with pytest.warns(UserWarning, match="holding results .* out of date: holding.detector was combined"):
        open_catalog(tmp_path / "out")
    assert holding("--status").code == 0

    for path in (report, marker, report.parents[1] / "index.html"):
        assert "holding.detector was combined and is now network" in path.read_text(encoding="utf-8")
    assert "cannot build on" in holding("--from-nodes=holding.attribute").errors
    assert holding().code == 0
    assert not marker.exists()
    assert "Out of date" not in report.read_text(encoding="utf-8")
    # Each run that reported, and neither the refused one nor --status.
    first, second = past_runs((report.parents[1] / HISTORY).read_bytes())
    assert second.headline_metrics == json.loads(report.with_name("metrics.json").read_bytes())["headline_metrics"]
    assert first.headline_metrics != second.headline_metrics


def test_a_partial_run_or_a_changed_input_outdates_the_results(holding, points, tmp_path):
    holding()
    partial = holding("--to-nodes=holding.measure_flights", "--params=holding.detector=network")
    assert "holding.detector was combined and is now network" in partial.log

    holding()
    points[:2000].to_csv(tmp_path / "in" / "day.csv", index=False)
    holding("--status")
    assert "day.csv has changed" in (tmp_path / "out/07_model_output/holding/OUT_OF_DATE.txt").read_text(
        encoding="utf-8"
    )


def test_a_file_that_comes_or_goes_outdates_the_results_and_our_own_files_are_no_input(holding, points, tmp_path):
    marker, more = tmp_path / "out/07_model_output/holding/OUT_OF_DATE.txt", tmp_path / "in" / "more.csv"
    assert holding().code == holding(f"--params=out={tmp_path}/in/results").code == holding("--status").code == 0
    assert not marker.exists()

    points[:500].assign(icao24="aaaaaa").to_csv(more, index=False)
    holding("--status")
    assert "more.csv is new" in marker.read_text(encoding="utf-8")

    assert holding().code == 0
    more.unlink()
    holding("--status")
    assert "more.csv has gone" in marker.read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("option", "message"),
    [
        ("--from-nodes=holding.attribute", "it is missing. Run the whole pipeline"),
        ("--nodes=holding.train_causes --tags=apply", "No node fits"),
        ("--to-nodes=holding.atribute", "Did you mean 'holding.attribute'"),
        ("--to-outputs=holding.period", "Did you mean 'holding.periods'"),
        ("--runner=Paralel", "Did you mean 'ParallelRunner'"),
    ],
)
def test_options_that_cannot_work_get_one_line(holding, option, message):
    assert message in holding(*option.split()).errors


@pytest.mark.parametrize(
    "steps",
    [
        ["--to-nodes=holding.list_periods", "--from-nodes=holding.train_causes"],
        ["--to-outputs=holding.model", "--from-nodes=holding.attribute"],
        ["--to-nodes=holding.measure_flights", "--only-missing-outputs"],
    ],
    ids=" ".join,
)
def test_a_run_in_two_parts_gives_the_tables_of_a_whole_one(holding, airport, tmp_path, steps):
    (tmp_path / "metars.txt").write_text("\n".join(airport.metars))
    airport.regulations.to_csv(tmp_path / "regulations.csv", index=False)
    given = f"--params=metars={tmp_path}/metars.txt,regulations={tmp_path}/regulations.csv"
    assert holding(given).code == 0
    whole = digests(tmp_path / "out" / "07_model_output")
    shutil.rmtree(tmp_path / "out")

    assert [holding(given, step).code for step in steps] == [0, 0]

    assert digests(tmp_path / "out" / "07_model_output") == whole
    assert json.loads((tmp_path / "out/08_reporting/holding/run.json").read_bytes())["mode"] == "train and apply"


def test_only_what_is_missing_or_out_of_date_is_made_again(holding, points, tmp_path):
    out = tmp_path / "out"

    def remade(*options):
        return made_again(out, lambda: holding("--only-missing-outputs", *options))

    assert holding().code == 0
    assert remade() == set()

    (out / "07_model_output/holding/arrivals.csv").unlink()
    assert remade() & {"holding.arrivals", "holding.model", "holding.report"} == {"holding.arrivals"}
    (out / "08_reporting/holding/report.html").unlink()
    assert remade() == {"holding.report"}
    after_edit = remade("--params=holding.detector=network")
    assert {"holding.holdings", "holding.model", "holding.report"} <= after_edit
    assert "ingest.points" not in after_edit
    points[:2000].to_csv(tmp_path / "in" / "day.csv", index=False)
    assert "ingest.points" in remade("--params=holding.detector=network")


def test_a_plain_run_reuses_what_is_current_unless_the_code_has_changed(holding, tmp_path, monkeypatch):
    assert holding().code == 0

    assert not {"ingest.points", "holding.model"} & made_again(tmp_path / "out", holding)

    monkeypatch.setattr(recipes, "source_fingerprint", lambda: "edited")
    assert "holding: current" in holding("--status").printed
    assert {"ingest.points", "holding.model"} <= made_again(tmp_path / "out", holding)


def test_one_file_moved_away_and_another_edited_is_out_of_date(holding, points, tmp_path):
    first, second = tmp_path / "in" / "day.csv", tmp_path / "more.csv"
    points[:500].assign(icao24="aaaaaa").to_csv(second, index=False)
    assert holding(f"--params=flights=[{first},{second}]").code == 0

    first.rename(tmp_path / "elsewhere.csv")
    points[:400].assign(icao24="aaaaaa").to_csv(second, index=False)

    assert "holding: out of date" in holding("--status").printed


@pytest.mark.parametrize(
    "name",
    ["07_model_output/holding/arrivals.csv", "08_reporting/holding/report.html", "06_models/holding/model.json"],
)
def test_a_deleted_or_altered_result_is_not_vouched_for(holding, tmp_path, name):
    assert holding().code == 0
    assert "holding: current" in holding("--status").printed

    if not name.endswith(".html"):
        (tmp_path / "out" / name).write_text("{}")
        assert "has been altered" in holding("--status").printed
    (tmp_path / "out" / name).unlink()

    assert "is missing" in holding("--status").printed


def test_a_commit_that_cannot_finish_changes_nothing(holding, tmp_path):
    assert holding().code == 0
    shutil.rmtree(tables := tmp_path / "out/07_model_output/holding")
    tables.write_text("a file in the way, which stops even root")
    before = digests(tmp_path / "out")

    assert "Earlier results are unchanged" in holding("--params=holding.detector=network").errors

    assert digests(tmp_path / "out") == before


def test_results_of_one_model_do_not_pass_for_those_of_another(holding, tmp_path):
    shutil.copytree(ROOT / "tests" / "stored" / "holding_1", theirs := tmp_path / "theirs")
    applying = ["--tags=apply", "--only-missing-outputs", f"--params=models={theirs}"]
    assert holding().code == 0

    assert "holding.holdings" in made_again(tmp_path / "out", lambda: holding(*applying))
    assert made_again(tmp_path / "out", lambda: holding(*applying)) == set()

    (theirs / "model.json").write_text((theirs / "model.json").read_text() + "\n")
    assert "holding.holdings" in made_again(tmp_path / "out", lambda: holding(*applying))


def test_nothing_is_trained_on_what_an_applying_run_left_unsplit(holding):
    assert holding().code == holding("--tags=apply").code == 0

    assert "it was made with --tags=apply" in holding("--from-nodes=holding.train_causes").errors
    assert holding("--from-nodes=holding.attribute").code == 0


def test_a_newer_table_of_runways_in_a_library_ends_all_reuse(monkeypatch):
    before, installed = recipes.source_fingerprint(), recipes.versions()
    monkeypatch.setattr(recipes, "versions", lambda: installed | {"ourairports": "1.99"})

    assert "ourairports" in installed
    assert recipes.source_fingerprint() != before


def test_results_with_the_ledger_of_0_3_are_still_judged(holding, points, tmp_path):
    assert holding().code == 0
    ledger = tmp_path / "out" / "made_with.json"
    entries = json.loads(ledger.read_bytes())
    for entry in entries.values():
        for key in ("code", "without", "unchecked", "folder", "project", "size"):
            del entry[key]
        entry |= {"sources": {}, "places": [], "applied": []}
        if isinstance(entry["files"], dict):
            entry["files"] = {path: mark[:2] for path, mark in entry["files"].items()}
        entry["parameters"]["holding.a_key_of_that_release"] = 1
    ledger.write_text(json.dumps(entries))

    assert "holding: current" in holding("--status").printed
    points[:2000].to_csv(tmp_path / "in" / "day.csv", index=False)
    assert "day.csv has changed" in holding("--status").printed

    # Its report had the scores too.
    reports = tmp_path / "out/08_reporting/holding"
    (reports / "validation.html").unlink()
    (reports / "report.html").write_text("The answer and its scores")
    assert holding("--tags=apply").code == 0
    assert (reports / "validation.html").read_text() == "The answer and its scores"


def test_options_on_the_command_line_go_over_those_of_a_file(holding, tmp_path):
    (tmp_path / "options.yml").write_text("run: {params: {seed: 7, out: elsewhere}}")

    assert holding(f"--config={tmp_path}/options.yml").code == 0

    assert json.loads((tmp_path / "out/08_reporting/holding/run.json").read_bytes())["parameters"]["seed"] == 7


def test_tables_made_without_a_report_go_out_of_date_too(holding, tmp_path):
    marker = tmp_path / "out/07_model_output/holding/OUT_OF_DATE.txt"
    assert holding("--to-outputs=holding.holdings").code == 0
    assert not marker.exists()

    (tmp_path / "conf/local/parameters.yml").write_text("holding: {detector: network}")

    assert holding("--status").code == 0
    assert "holding.detector" in marker.read_text(encoding="utf-8")
