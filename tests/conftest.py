import logging

import pytest
from click.testing import CliRunner
from hypothesis import settings
from kedro.framework.startup import bootstrap_project

from tests.support import DATA, ROOT, Run, kedro

settings.register_profile("quick", derandomize=True, max_examples=30, deadline=None, database=None)
settings.load_profile("quick")


@pytest.fixture(scope="session")
def default_run(tmp_path_factory):
    """The README's first command, at its real size: its output folder and what it printed."""
    out = tmp_path_factory.mktemp("default") / "out"
    run = kedro("run", "--pipeline=turbulence", f"--params=out={out}")
    assert run.code == 0, run.errors
    return out, run


@pytest.fixture
def airside(monkeypatch, caplog):
    """`kedro run` inside this process, which spares the imports."""
    from airside.cli import cli

    bootstrap_project(ROOT)
    monkeypatch.chdir(ROOT)
    monkeypatch.setenv("AIRSIDE_DATA", str(DATA))
    monkeypatch.setattr(logging.getLogger(), "handlers", [caplog.handler])

    def run(*arguments):
        caplog.clear()
        with caplog.at_level(logging.INFO, "airside"):
            result = CliRunner().invoke(cli, ["run", *map(str, arguments)], catch_exceptions=False)
        return Run(result.exit_code, "\n".join(caplog.messages), result.stderr)

    return run
