"""The commands and the Python that the docs show, run on the test budgets in a folder that has the files they name."""

import re
import shlex
import shutil

import pandas as pd
import pytest
from click.testing import CliRunner
from kedro.framework.startup import bootstrap_project

from airside.cli import run
from airside.holding.simulator import simulate_airport
from airside.turbulence.simulator.airport import write_airport
from airside.weather.simulator import write_storms
from tests.support import DATA, PIPELINES, ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
# test_extending.py runs the examples that are files of a project.
RUNNABLE = [page for page in PAGES if page.name != "extending.md"]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(encoding="utf-8"), re.DOTALL | re.MULTILINE)


def runs(page):
    lines = "\n".join(blocks(page, "sh")).replace("\\\n", " ").splitlines()
    found = (re.match(r"(?:uv run kedro run|(?:uv run )?airside)\b(.*)", line) for line in lines)
    return [shlex.split(each[1], comments=True) for each in found if each]


@pytest.fixture(scope="module")
def folder(tmp_path_factory, whole):
    """With the results of each pipeline's plain run, and the list of the commands that have run in it."""
    folder = tmp_path_factory.mktemp("docs")
    shutil.copytree(whole / "data", folder / "data")
    mine, airport = folder / "my", simulate_airport(days=1)
    for name in ("scans", "today", "adsb"):
        (mine / name).mkdir(parents=True)
    write_airport(mine)
    scans = pd.read_parquet(mine / "scans.parquet")
    for name in ("scans", "today"):
        scans[: len(scans) // 4].to_parquet(mine / name / "scans.parquet")
    # The simulated airport, moved to Heathrow.
    moved = airport.points.head(4000).assign(latitude=lambda rows: rows["latitude"] - 4.2697)
    moved.assign(longitude=(moved["longitude"] - 9.1518) * 0.904 - 0.462).to_csv(mine / "adsb" / "day.csv", index=False)
    (mine / "metars.txt").write_text("\n".join(airport.metars).replace("EKBI", "EGLL"))
    airport.regulations.assign(airport="EGLL").to_csv(mine / "regulations.csv", index=False)
    table = airport.points.sample(400, random_state=0)[["altitude", "groundspeed", "typecode"]]
    table.assign(kind=["common"] * 340 + ["rare"] * 60).to_csv(folder / "mine.csv", index=False)
    (folder / "radar" / "today").mkdir(parents=True)
    write_storms(folder / "radar" / "today", flights=30)
    (folder / "radar" / "today" / "flights.parquet").rename(folder / "today.parquet")
    return folder, [[], *([f"--pipeline={name}"] for name in PIPELINES)]


@pytest.mark.full
@pytest.mark.parametrize("page", [page for page in RUNNABLE if runs(page)], ids=lambda page: page.name)
def test_the_commands_run(page, folder, monkeypatch):
    bootstrap_project(ROOT)
    monkeypatch.chdir(folder[0])
    monkeypatch.setenv("AIRSIDE_DATA", str(DATA))
    for arguments in runs(page):
        text = " ".join(arguments)
        if "public:" in text and not DATA.exists():
            pytest.skip("needs the public data; set AIRSIDE_DATA to the folder that holds it")
        # test_dask has the scheduler, and test_watch the command that never ends.
        if arguments in folder[1] or "scheduler=" in text or "--watch" in arguments:
            continue
        # Predicting all of DeepTP's month takes half a minute, and test_storm_runs predicts a flight of it.
        until = ["--to-outputs=trajectory.model"] if "public:deeptp" in text else []
        done = CliRunner().invoke(run, [*arguments, "--env=test", *until], catch_exceptions=False)
        assert done.exit_code == 0, (text, done.stderr)
        folder[1].append(arguments)


@pytest.mark.full
@pytest.mark.parametrize("page", [page for page in RUNNABLE if blocks(page, "python")], ids=lambda page: page.name)
def test_the_python_runs(page, folder, monkeypatch):
    monkeypatch.chdir(folder[0])
    names = {}
    for block in blocks(page, "python"):
        exec(compile(block, page.name, "exec"), names)

    assert len(names) > 2


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings], anchor
