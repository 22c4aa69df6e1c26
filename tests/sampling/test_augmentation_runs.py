"""The augmentation pipeline, from the command line."""

import json
import shutil

import numpy as np
import pandas as pd
import pytest

from airside import sampling
from airside.sampling import Choice, TableAugmentation
from tests.support import ROOT


def users_table(light=300, moderate=60, severe=40):
    """`edr` shows the class, with some overlap."""
    rng, kind = np.random.default_rng(0), np.repeat(["light", "=1+1", "<b>severe</b>"], [light, moderate, severe])
    edr = np.repeat([0.1, 0.4, 0.7], [light, moderate, severe]) + rng.normal(0, 0.08, len(kind))
    return pd.DataFrame(
        {
            "Kind": kind,
            "edr": edr.round(4),
            "gust": pd.Series(rng.integers(5, 40, len(kind)), dtype="Int64").mask(rng.random(len(kind)) < 0.2),
            "stand": rng.choice(["007", "3944e1"], len(kind)).astype(object),
            "source": "tower",
            "synthetic": "no",
        }
    )


@pytest.fixture
def augment(airside, tmp_path):
    def run(table, *parameters, label="kind", options=()):
        path = tmp_path / "mine.csv"
        path.write_text("Reports of May\n\n" + table.to_csv(sep=";", decimal=",", index=False))
        inputs = [f"table={path}", f"out={tmp_path / 'out'}", *([f"label={label}"] if label else []), *parameters]
        return airside("--pipelines=augmentation", "--env=test", f"--params={','.join(inputs)}", *options)

    return run


def results(out):
    metrics = json.loads((out / "08_reporting/augmentation/metrics.json").read_text())
    return pd.read_parquet(out / "07_model_output/augmentation/augmented.parquet"), metrics


def test_a_users_table_is_balanced_scored_and_then_applied_to_all_of_it(augment, tmp_path):
    table, out = users_table(), tmp_path / "out"
    table.loc[0, "Kind"] = None

    run = augment(table)

    rows, metrics = results(out)
    given = rows[:400].drop(columns="synthetic").rename(columns={"input_synthetic": "synthetic"})
    pd.testing.assert_frame_equal(given[table.columns], table)
    assert rows.query("split == 'train'")["Kind"].value_counts().tolist() == [179] * 3
    assert rows["synthetic"].tolist() == [False] * 400 + [True] * 298
    assert rows["airside_source"].unique().tolist() == ["mine.csv", "smote"]
    assert rows["split"][:400].value_counts().tolist() == pytest.approx([240, 80, 80], abs=2)
    assert set(rows["split"][400:]) == {"train"}
    scores = {row["method"]: row for row in metrics["scores"]}
    assert list(scores) == ["none", "reweighting", "repetition", "smote"]
    # The classes lie 3.75 deviations apart, so about 3% of each falls over a border.
    assert all(0.8 < row["f1"] <= 1 for row in scores.values())
    assert (scores["repetition"]["copies"], scores["repetition"]["nearness"]) == pytest.approx((1, 0), abs=1e-4)
    assert "298 synthetic rows were added to the 400 given" in run.log
    assert "With SMOTE, a classifier's macro F1" in run.log
    assert "<b>severe" not in (out / "08_reporting/augmentation/report.html").read_text()
    assert '"=1+1' not in (out / "07_model_output/augmentation/augmented.csv").read_text()

    applied = augment(users_table(50, 8, 7), "augmentation.rows_per_class=60", options=["--tags=apply"])

    rows = results(out)[0]
    assert (rows["Kind"].value_counts().tolist(), "split" in rows) == ([60] * 3, False)
    assert "Compare" not in applied.log
    assert "MMD and MED" in (out / "08_reporting/augmentation/validation.html").read_text("utf-8")
    assert "mmd" not in (out / "06_models/augmentation/model.json").read_text()


@pytest.mark.full
def test_python_gives_the_pipelines_table_with_and_without_a_saved_choice(augment, tmp_path):
    settings, out = TableAugmentation(compare=["smote"], seeds=1), tmp_path / "out"

    augment(users_table(90, 30, 30), "augmentation.seeds=1", options=["--tags=answer"])

    pd.testing.assert_frame_equal(sampling.augment(tmp_path / "mine.csv", "kind", settings=settings), results(out)[0])
    assert not list(out.rglob("paper"))

    augment(users_table(90, 30, 30), options=["--tags=apply"])

    applied = Choice.load(out / "06_models/augmentation").predict(tmp_path / "mine.csv", "kind", settings=settings)
    pd.testing.assert_frame_equal(applied, results(out)[0])


def test_a_table_from_another_dataset_keeps_the_types_of_its_columns(airside, tmp_path):
    table = users_table(30, 10, 10).drop(columns=["source", "synthetic"])
    table = table.astype({"Kind": "category", "edr": "float32", "stand": "string"}).assign(
        seen=pd.date_range("2024-03-30", periods=50, freq="h", tz="Europe/Paris"),
        wet=pd.array([True, False, None, True, False] * 10, "boolean"),
        level=pd.Categorical(["low", "high"] * 25, ["low", "mid", "high"], ordered=True),
    )
    table.to_parquet(tmp_path / "mine.parquet")
    shutil.copytree(ROOT / "conf", tmp_path / "conf", ignore=shutil.ignore_patterns("local"))
    (tmp_path / "conf/local").mkdir()
    entry = {"raw.table": {"type": "pandas.ParquetDataset", "filepath": str(tmp_path / "mine.parquet")}}
    (tmp_path / "conf/local/catalog.yml").write_text(json.dumps(entry))
    given = f"--params=label=kind,out={tmp_path / 'out'},augmentation.compare=[]"

    run = airside("--pipeline=augmentation", "--tags=answer", f"--conf-source={tmp_path / 'conf'}", given)

    assert run.code == 0, run.errors
    rows = results(tmp_path / "out")[0]
    pd.testing.assert_frame_equal(rows.loc[:49, table.columns], table)
    assert rows["synthetic"].sum() == 40


def test_apply_takes_the_saved_choice_unless_a_class_is_too_rare_for_it(augment, tmp_path):
    for method, used in (("repetition", "repetition"), ("ctgan", "smote")):
        (folder := tmp_path / method).mkdir()
        Choice(method, {"table": "other.csv"}).save(folder)

        augment(users_table(50, 8, 7), f"models={folder}", options=["--tags=apply"])

        assert results(tmp_path / "out")[0]["airside_source"].iloc[-1] == used


def test_no_new_row_comes_from_a_held_out_one(augment, tmp_path):
    table = users_table().assign(flight_id=[f"F{row % 50}" for row in range(400)])

    augment(table, "augmentation.method=repetition", "augmentation.compare=[]", "augmentation.class_rows={=1+1: 500}")

    rows = results(tmp_path / "out")[0]
    assert rows["Kind"].value_counts().tolist() == [500, 300, 40]
    assert rows.groupby("flight_id")["split"].nunique().max() == 1
    assert set(rows["split"]) == {"train", "validation", "test"}


@pytest.mark.parametrize(
    ("counts", "parameters", "after", "reason"),
    [
        ((30, 30, 30), [], [30, 30, 30], "no class needs new rows"),
        ((30, 8, 3), ["augmentation.rare_classes=keep"], [30, 30, 3], "two classes of 20 rows"),
    ],
)
def test_a_table_that_cannot_be_scored_is_still_served(augment, tmp_path, counts, parameters, after, reason):
    augment(users_table(*counts), *parameters)

    rows, metrics = results(tmp_path / "out")
    assert rows["Kind"].value_counts().tolist() == after
    assert reason in metrics["left_out"][0]


@pytest.mark.parametrize(
    ("label", "parameter", "message"),
    [
        ("kind", "seed=0", "at least 6 rows of each class, but '<b>severe</b>' has 3."),
        (None, "seed=0", "'label' is missing. Add label=NAME to --params, with one of: Kind, edr"),
        ("edr", "seed=0", "a column of classes has from 1 to 50"),
        ("kind", "augmentation.class_rows={lihgt: 500}", "Did you mean 'light'?"),
        ("kind", "augmentation.class_rows={light: 5}", "none is ever removed"),
        ("kind", "augmentation.method=ctgn", "Did you mean 'ctgan'?"),
    ],
)
def test_a_fault_stops_the_run_with_one_line(augment, tmp_path, label, parameter, message):
    run = augment(users_table(300, 40, 3), parameter, label=label)

    assert (run.code, run.errors.count("\n")) == (1, 1)
    assert message in run.errors
    assert not (tmp_path / "out/07_model_output").exists()


@pytest.mark.full
def test_the_sample_of_real_flights_is_augmented_by_the_ctgan(airside, tmp_path):
    parameters = f"out={tmp_path},augmentation.method=ctgan,augmentation.seeds=1,augmentation.ctgan.warm_up_steps=300"

    airside("--pipelines=augmentation", "--env=test", f"--params={parameters}")

    rows, metrics = results(tmp_path)
    assert rows.query("split == 'train'")["next_turn"].value_counts().nunique() == 1
    assert rows["icao24"].str.fullmatch("[0-9a-f]{6}").all()
    scores = pd.read_parquet(tmp_path / "07_model_output/augmentation/paper/scores.parquet").set_index("method")
    assert scores.loc["ctgan", "mmd"] < 1.5 * scores.loc["repetition", "mmd"]
    assert (scores.loc["ctgan", "copies"], metrics["method"]) == (0, "ctgan")
    pictures = {path.stem for path in (tmp_path / "08_reporting/augmentation").glob("*.png")}
    assert pictures == {"gain", "densities", "losses", "nearness", "written_densities", "written_losses"}


def test_the_stored_choice_of_format_1_still_serves(airside, tmp_path):
    table = pd.DataFrame({"size": range(60), "kind": ["common"] * 50 + ["rare"] * 10})
    table.assign(size=table["size"] ** 1.5).to_csv(tmp_path / "mine.csv", index=False)
    given = f"--params=table={tmp_path}/mine.csv,label=kind,out={tmp_path},models=tests/stored/augmentation_1"

    assert airside("--pipeline=augmentation", "--tags=apply", given).code == 0

    assert pd.read_parquet(tmp_path / "07_model_output/augmentation/augmented.parquet")["synthetic"].sum() == 40
