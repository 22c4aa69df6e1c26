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


def installed(requirement, tmp_path):
    """The command of a clean environment, and an empty folder."""
    call("uv", "venv", "--python", ROOT / ".venv", tmp_path / "env")
    call("uv", "pip", "install", "--python", tmp_path / "env", requirement)
    (tmp_path / "empty").mkdir()
    return tmp_path / "env" / "bin" / "airside", tmp_path / "empty"


def test_the_wheel_runs_in_an_empty_folder(tmp_path):
    call("uv", "build", "--wheel", "--out-dir", tmp_path)
    airside, folder = installed(next(tmp_path.glob("*.whl")), tmp_path)

    log = call(airside, "--pipeline=turbulence", "--env=test", cwd=folder)

    assert log.strip().endswith(str(folder / "data/08_reporting/turbulence/report.html"))
    assert [path.name for path in folder.iterdir()] == ["data"]


def test_a_git_url_installs_and_a_users_conf_overrides_the_packaged_one(tmp_path):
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
    airside, folder = installed(f"git+{repository.as_uri()}", tmp_path)
    (folder / "conf" / "local").mkdir(parents=True)
    (folder / "conf" / "local" / "parameters.yml").write_text("out: results\nturbulence: {thresholds: {moderate: 0.3}}")

    call(airside, "--pipeline=turbulence", "--env=test", cwd=folder)

    record = json.loads((folder / "results/08_reporting/turbulence/run.json").read_bytes())
    assert record["parameters"]["turbulence"]["thresholds"] == {"light": 0.1, "moderate": 0.3, "severe": 0.45}


@pytest.mark.parametrize("python", ["3.11", "3.13"])
@pytest.mark.parametrize("platform", ["x86_64-pc-windows-msvc", "aarch64-apple-darwin", "aarch64-manylinux_2_28"])
def test_a_first_run_needs_no_compiler_and_brings_no_linter_or_benchmark_peer(platform, python, tmp_path):
    """What `uv run` would lock and install here must have a wheel there."""
    shutil.copy(ROOT / "pyproject.toml", tmp_path)
    locked = call("uv", "export", "--no-emit-project", "--no-hashes", "--python", sys.executable, cwd=tmp_path)
    (tmp_path / "locked.txt").write_text(locked)
    pure_python = ["--no-binary=metafora", "--no-binary=antlr4-python3-runtime"]
    there = [f"--python-platform={platform}", f"--python-version={python}", "--only-binary=:all:", *pure_python]

    pinned = call("uv", "pip", "compile", "locked.txt", *there, cwd=tmp_path)

    names = set(re.findall(r"^([\w-]+)==", pinned, re.MULTILINE))
    assert {"kedro", "tensorflow", "pytest"} <= names
    assert not {"ruff", "mypy", "import-linter", "fastrvm", "bluesky-simulator", "hipersim"} & names
