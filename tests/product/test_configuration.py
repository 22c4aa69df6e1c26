import re
from zipfile import ZipFile

import pytest
import yaml
from kedro.framework.project import pipelines
from kedro.framework.startup import bootstrap_project

from airside.catalog import open_catalog
from airside.errors import AirsideError
from airside.project.config import AirsideConfigLoader
from airside.project.parameters import Parameters
from airside.validation import _keys
from tests.support import ROOT, python

BASE = sorted((ROOT / "conf" / "base").glob("parameters*.yml"))


@pytest.fixture(scope="module")
def pipeline():
    bootstrap_project(ROOT)
    return pipelines["__default__"]


def test_every_catalog_entry_is_used_and_every_free_input_is_declared(pipeline):
    declared = set(open_catalog().keys())

    assert declared <= pipeline.datasets()
    assert {name for name in pipeline.inputs() if not name.startswith("params:")} - declared == {"run_context", "memo"}
    assert pipeline.outputs() <= declared


def test_every_parameter_is_read_by_the_code():
    source = "\n".join(path.read_text(encoding="utf-8") for path in (ROOT / "src").rglob("*.py"))
    catalogs = "\n".join(path.read_text(encoding="utf-8") for path in (ROOT / "conf" / "base").glob("catalog*.yml"))

    attributes = set(re.findall(r"\.(\w+)\b(?!\()", source))
    passed_whole = set(re.findall(r"(\w+)\.model_dump\(", source))

    def is_read(key):
        *blocks, leaf = key.split(".")
        return (
            leaf in attributes
            or f'"{leaf}"' in source
            or f'"params:{key}"' in source
            or f"parameter: {leaf}" in catalogs
            or passed_whole.intersection(blocks[-1:])
        )

    assert [key for key in _keys(Parameters) if not is_read(key)] == []


@pytest.mark.parametrize("path", BASE, ids=lambda path: path.stem)
def test_every_parameter_is_explained(path):
    """A comment stands on the key's line, above the few keys that it is among, or above its innermost block."""
    lines = path.read_text(encoding="utf-8").splitlines()

    def unexplained(block):
        for key, value in block.value:
            line = key.start_mark.line
            if key.value in {"default_inputs", "layouts"}:
                continue
            if isinstance(value, yaml.MappingNode) and not value.flow_style:
                is_innermost = not any(isinstance(each, yaml.MappingNode) for _, each in value.value)
                yield from [] if is_innermost and lines[line - 1].lstrip().startswith("#") else unexplained(value)
            elif not any(
                "#" in each for each in "\n".join(lines[max(line - 3, 0) : line + 1]).split("\n\n")[-1].splitlines()
            ):
                yield key.value

    assert list(unexplained(yaml.compose("\n".join(lines)))) == []


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("local/parameters.yml", "a: " + "[" * 50 + "]" * 50, "20 levels"),
        (
            "local/parameters.yml",
            "a0: &a0 [1]\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n},' * 9}]\n" for n in range(12)),
            "20,000 values",
        ),
        ("local/parameters.yml", "#" * 2**21, "over 1 MiB"),
        ("parameters.yml", "seed: 1", "would be ignored"),
    ],
    ids=["deep", "aliases", "large", "misplaced"],
)
def test_parameter_files_past_the_limits_are_refused(tmp_path, name, text, message):
    (tmp_path / "local").mkdir()
    (tmp_path / name).write_text(text)

    with pytest.raises(AirsideError, match=message):
        AirsideConfigLoader(str(tmp_path), base_env="base")["parameters"]


@pytest.mark.parametrize("params", ["{holding: {detector: netwrk}}", "holding.detector=netwrk"])
def test_the_installed_command_takes_kedros_file_of_options(tmp_path, params):
    (tmp_path / "options.yml").write_text(f"run:\n  pipeline: holding\n  params: {params}")

    assert "Did you mean 'network'" in python("airside", "--config=options.yml", cwd=tmp_path).errors


@pytest.mark.parametrize("source", ["memory://conf", "conf.zip"])
def test_a_configuration_that_is_no_folder_is_never_passed_over(tmp_path, monkeypatch, source):
    monkeypatch.chdir(tmp_path)
    ZipFile("conf.zip", "w").close()

    with pytest.raises(AirsideError, match="must be a folder"):
        AirsideConfigLoader(source)["parameters"]


def test_a_tilde_in_a_catalog_entry_is_the_home_folder(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    (tmp_path / "local").mkdir()
    (tmp_path / "local/catalog.yml").write_text("mine: {type: pandas.CSVDataset, filepath: ~/mine.csv}")

    assert AirsideConfigLoader(tmp_path)["catalog"]["mine"]["filepath"] == (tmp_path / "mine.csv").as_posix()
