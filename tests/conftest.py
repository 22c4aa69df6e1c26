import json
import logging
import os
from functools import cache

import pytest
from click.testing import CliRunner
from filelock import FileLock
from hypothesis import settings
from kedro.framework.startup import bootstrap_project

from tests.browser import Window
from tests.support import CHROMIUM, DATA, ROOT, Run, kedro, python

# Two processes run the tests, and threads that wait on each other would only slow both.
os.environ.update(dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"], "1"))

settings.register_profile("quick", derandomize=True, max_examples=30, deadline=None, database=None)
settings.load_profile("quick")


LONGEST = ["test_whole", "test_storm_runs", "test_estimates", "test_conflict_runs", "test_docs", "test_holding_runs"]


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Tests that need the slowest runs, or several runs, are `full`. Long files go first, to balance the processes."""
    for item in items:
        if {"trained", "whole", "holding", "run_holding", "europe", "chromium"} & set(item.fixturenames):
            item.add_marker("full")
    items.sort(key=lambda item: LONGEST.index(item.path.stem) if item.path.stem in LONGEST else len(LONGEST))


@pytest.fixture(scope="session")
def shared_run(tmp_path_factory):
    """Runs a command once for all the test processes, and gives its folder and what it printed."""
    root = tmp_path_factory.getbasetemp()
    root = root.parent if "PYTEST_XDIST_WORKER" in os.environ else root

    def run(name, command):
        with FileLock(root / f"{name}.lock"):
            if not (record := root / f"{name}.json").exists():
                (root / name).mkdir()
                record.write_text(json.dumps(vars(command(root / name))))
        done = Run(**json.loads(record.read_text()))
        assert done.code == 0, done.errors
        return root / name, done

    return run


@pytest.fixture(scope="session")
def default_run(shared_run):
    """The README's first command, at its real size: its output folder and what it printed."""
    folder, run = shared_run(
        "default", lambda folder: kedro("run", "--pipeline=turbulence", f"--params=out={folder}/out")
    )
    return folder / "out", run


@pytest.fixture(scope="session")
def whole(shared_run):
    """A folder in which the `airside` command has run all five pipelines side by side, on the test budgets."""
    return shared_run("whole", lambda folder: python("airside", "--env=test", "--runner=ParallelRunner", cwd=folder))[0]


@pytest.fixture(scope="session")
def storms(shared_run):
    """The default predictors on the simulated storms, beside one real flight, with the papers' parts made tiny."""
    inputs = "flights=[sample:belevingsvlucht,sample:simulated_storms],echo_tops=sample:simulated_storms"
    paper = "{windows: 3000, epochs: 1, units: 8, ctgan_epochs: 2, points: 500, encodings: [leave_one_out]}"
    weather = f"{{methods: [no_weather, repetition], paper: {paper}}}"
    settings = f"trajectory={{paper: {{networks: []}}, weather: {weather}}}"
    options = ["--pipeline=trajectory", f"--params={inputs}", f"--params={settings}"]
    out, run = shared_run("storms", lambda out: kedro("run", *options, f"--params=out={out}"))
    assert run.errors == ""
    return out


@pytest.fixture(scope="session")
def chromium():
    """One browser for all of a process's tests, which can reach nothing but this machine."""
    playwright = pytest.importorskip("playwright.sync_api", reason="needs the group `full`")
    if not CHROMIUM:
        pytest.skip("needs Chromium")
    with playwright.sync_playwright() as driver:
        only_loopback = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
        browser = driver.chromium.launch(executable_path=CHROMIUM, args=[only_loopback])
        yield browser
        browser.close()


@pytest.fixture(scope="session")
def window_for(chromium):
    return cache(lambda screen: Window(chromium, screen, faults=[]))


@pytest.fixture
def open_page(window_for):
    """Opens an HTML file offline, on a "desktop" or a "phone", in place of the last. A console error fails the test."""
    used = set()

    def open_page(path, screen="desktop", is_hurried=True):
        used.add(window_for(screen))
        return window_for(screen).open(path, is_hurried)

    yield open_page
    faults = []
    for window in used:
        window.clear()
        faults += window.faults
        window.faults.clear()
    assert not faults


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
        return Run(result.exit_code, "\n".join(caplog.messages), result.stderr, result.stdout)

    return run
