import json
import shutil
import subprocess

import pytest

from tests.support import ROOT

pytestmark = [pytest.mark.full, pytest.mark.skipif(not shutil.which("uv"), reason="needs uv")]


def call(*command, cwd=ROOT):
    done = subprocess.run(list(map(str, command)), cwd=cwd, capture_output=True, text=True)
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
    (folder / "conf" / "local" / "parameters.yml").write_text("out: results\nturbulence: {thresholds: {moderate: 0.2}}")

    call(airside, "--pipeline=turbulence", "--env=test", cwd=folder)

    record = json.loads((folder / "results/08_reporting/turbulence/run.json").read_bytes())
    assert record["parameters"]["turbulence"]["thresholds"] == {"moderate": 0.2, "severe": 0.5}
