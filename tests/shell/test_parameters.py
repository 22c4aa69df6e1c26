"""Parameters are checked before any node runs, and paths are taken as typed."""

import pytest
import yaml

from airside.cli import parse_params
from airside.project.config import AirsideConfigLoader
from airside.project.parameters import Parameters
from airside.readers.public import public_sets
from airside.readers.sources import find_files
from tests.support import DATA, ROOT, real


@pytest.mark.parametrize(
    ("argument", "message"),
    [
        ("--params=scnas=x", "'scnas' is not a known key. Did you mean 'scans'?"),
        ("--params=turbulence.sector.width_deg=5", "Did you mean 'turbulence.sectors'?"),
        ("--params=pulse_ns=200", "pulse_ns'?"),
        ("--params=site.latitde=5", "Did you mean 'site.latitude'?"),
        (
            "--params=turbulence.sectors.width_deg=-5",
            "'turbulence.sectors.width_deg' cannot be -5: it must be at least 2",
        ),
        ("--params=turbulence.thresholds.moderate=0.7", "moderate (0.7) must be less than severe (0.45)"),
        ("--params=turbulence.method=papre", "Did you mean 'paper'?"),
        ("--params=seed=many", "'seed' cannot be 'many'"),
        ("--params=scans", "'scans' is not key=value"),
        ("--params=scans=nowhere", "nothing matches 'nowhere'"),
        ("--params=scans=public:kasel_windscanner", "Did you mean public:kassel_windscanner?"),
        ("--params=scans=sample:lidar", "Did you mean sample:simulated_lidar?"),
        ("--params=site.azimuth_offset_deg=5", "'scans' is missing"),
        ("--env=papr", "Did you mean 'paper'?"),
        ("--pipelines=turbulance", "Did you mean 'turbulence'?"),
        ("--tags=aply", "Did you mean 'apply'?"),
    ],
)
def test_fault_stops_the_run_before_any_node_with_one_line(airside, argument, message, tmp_path):
    run = airside("--pipelines=turbulence", f"--params=out={tmp_path}", argument)

    assert (run.code, run.log, run.errors.count("\n")) == (1, "", 1)
    assert message in run.errors


@pytest.mark.parametrize("name", ["May, week 1", "2024_10", "*.nc", "2024-10-01", "yes", "C:\\scans", "a=b"])
def test_paths_are_taken_as_typed(name):
    assert parse_params((f"scans={name},seed=3",)) == {"scans": name, "seed": 3}


def test_params_may_be_repeated_and_hold_lists():
    parsed = parse_params(("a.b=[1,2],scans=[2024_10, b]", "a.c=1e-3"))

    assert parsed == {"a": {"b": [1, 2], "c": 0.001}, "scans": ["2024_10", "b"]}


def loader(tmp_path, text, env=None, **runtime):
    (tmp_path / "local").mkdir()
    (tmp_path / "local" / "parameters.yml").write_text(text)
    return AirsideConfigLoader(tmp_path, env, runtime, base_env="base", default_run_env="local")


def test_layers_merge_key_by_key(tmp_path):
    local = "seed: 5\nout: a\nturbulence: {thresholds: {severe: 0.6}, simulation: {test_fields: 9}}"

    parameters = loader(tmp_path, local, "test", out="b").parameters

    assert (parameters["seed"], parameters["out"]) == (5, "b")
    assert parameters["turbulence"]["thresholds"] == {"light": 0.1, "moderate": 0.2, "severe": 0.6}
    assert parameters["turbulence"]["simulation"]["test_fields"] == 4


def test_an_input_in_a_file_reaches_the_catalog_and_no_sample_stands_in(tmp_path):
    catalog = loader(tmp_path, "scans: mine")["catalog"]

    assert (catalog["raw.scans"]["given"], catalog["raw.site"]["given"]) == ("mine", None)


@pytest.mark.parametrize(
    ("text", "message"),
    [("scans: 2024_10", "Put it in quotes"), ("scans: *.nc", "quotes round a value that starts with")],
)
def test_yaml_traps_in_a_file_show_the_right_spelling(tmp_path, text, message):
    with pytest.raises(ValueError, match=message):
        loader(tmp_path, text)["parameters"]


def test_python_takes_its_defaults_from_the_commented_files():
    written = yaml.safe_load((ROOT / "conf" / "base" / "parameters_conflict.yml").read_bytes())["conflict"]

    settings = Parameters(conflict={"zone": {"radius_nm": 3}}).conflict

    assert (settings.zone.radius_nm, settings.zone.height_ft) == (3, written["zone"]["height_ft"])
    assert settings.augmentation.method == written["augmentation"]["method"]


def test_folders_globs_and_odd_names(tmp_path):
    for name in ("May, week [1]/a.nc", "May, week [1]/day/b.nc", "May, week [1]/.hidden", "c.nc", "d.txt"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(name)

    def names(*specs):
        return list(find_files("scans", [f"{tmp_path}/{spec}" for spec in specs]).labels().values())

    assert names("May, week [1]") == ["a.nc", "day/b.nc"]
    assert names("*.nc", "c.nc") == ["c.nc"]


@pytest.mark.parametrize("name", public_sets())
def test_public_sets_are_served_from_the_cache_with_their_checksums(name, monkeypatch):
    folder = real(public_sets()[name]["folder"])
    monkeypatch.setenv("AIRSIDE_DATA", str(DATA))

    key = next(iter(public_sets()[name]["files"].values())).get("input", "scans")
    files = find_files(key, [f"public:{name}"])

    assert files.credit
    assert set(files.paths) <= set(folder.rglob("*"))
