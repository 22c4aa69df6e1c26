import json
import os
import re
import shutil
import subprocess
import sys

import pytest

from tests.support import ROOT

pytestmark = [pytest.mark.full, pytest.mark.skipif(not shutil.which("uv"), reason="needs uv")]


def call(*command, cwd=ROOT):
    # macOS 14 is the oldest that the README promises.
    environment = os.environ | {"MACOSX_DEPLOYMENT_TARGET": "14.0", "UV_PYTHON_DOWNLOADS": "never"}
    done = subprocess.run(list(map(str, command)), cwd=cwd, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def environment(tmp_path_factory):
    """A clean one, with the wheel installed."""
    folder = tmp_path_factory.mktemp("environment")
    call("uv", "build", "--wheel", "--out-dir", folder)
    call("uv", "venv", "--python", ROOT / ".venv", folder / "env")
    call("uv", "pip", "install", "--python", folder / "env", next(folder.glob("*.whl")))
    return folder / "env"


def test_the_wheel_runs_in_an_empty_folder(environment, tmp_path):
    log = call(environment / "bin/airside", "--pipeline=turbulence", "--tags=answer", "--env=test", cwd=tmp_path)

    assert log.strip().endswith(str(tmp_path / "data/08_reporting/turbulence/report.html"))
    assert [path.name for path in tmp_path.iterdir()] == ["data"]


def test_a_git_url_installs_and_a_users_conf_overrides_the_packaged_one(environment, tmp_path):
    repository = tmp_path / "repository"
    for name in ("src", "conf"):
        shutil.copytree(ROOT / name, repository / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, repository)
    for step in (
        ["init"],
        ["add", "."],
        ["-c", "user.name=test", "-c", "user.email=test@example.org", "commit", "-m", "All"],
    ):
        call("git", *step, cwd=repository)
    call("uv", "pip", "uninstall", "--python", environment, "airside")
    call("uv", "pip", "install", "--python", environment, f"git+{repository.as_uri()}")
    (tmp_path / "conf" / "local").mkdir(parents=True)
    (tmp_path / "conf" / "local" / "parameters.yml").write_text("out: results\naugmentation: {method: smote}")

    call(environment / "bin/airside", "--pipeline=augmentation", "--tags=answer", "--env=test", cwd=tmp_path)

    record = json.loads((tmp_path / "results/08_reporting/augmentation/run.json").read_bytes())
    assert record["parameters"]["augmentation"]["method"] == "smote"


@pytest.fixture(scope="module")
def locked(tmp_path_factory):
    """What `uv run` would lock and install here."""
    folder = tmp_path_factory.mktemp("locked")
    shutil.copy(ROOT / "pyproject.toml", folder)
    requirements = call("uv", "export", "--no-emit-project", "--no-hashes", "--python", sys.executable, cwd=folder)
    (folder / "locked.txt").write_text(requirements)
    return folder


@pytest.mark.parametrize("python", ["3.11", "3.13"])
@pytest.mark.parametrize("platform", ["x86_64-pc-windows-msvc", "aarch64-apple-darwin", "aarch64-manylinux_2_28"])
def test_a_first_run_needs_no_compiler_and_brings_no_linter_or_benchmark_peer(platform, python, locked):
    pure_python = ["--no-binary=metafora", "--no-binary=antlr4-python3-runtime"]
    there = [f"--python-platform={platform}", f"--python-version={python}", "--only-binary=:all:", *pure_python]

    pinned = call("uv", "pip", "compile", "locked.txt", *there, cwd=locked)

    names = set(re.findall(r"^([\w-]+)==", pinned, re.MULTILINE))
    assert {"kedro", "tensorflow", "pytest"} <= names
    assert not {"ruff", "mypy", "import-linter", "fastrvm", "bluesky-simulator", "hipersim"} & names
