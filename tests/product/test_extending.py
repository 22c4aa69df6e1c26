"""The habits of a Kedro user, through `kedro run` and through a session. docs/extending.md gives the files."""

import json
import os
import re
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing

import fsspec
import pandas as pd
import pytest
import yaml
from kedro.framework.session import KedroSession
from kedro.pipeline import Node, Pipeline
from kedro.runner import SequentialRunner

from airside.catalog import open_catalog
from tests.support import ROOT, digests, flight, free_port

EXAMPLES = re.findall(
    r"^```\w+\n# (at the end of )?(\S+)\n(.*?)^```", (ROOT / "docs/extending.md").read_text("utf-8"), re.S | re.M
)
IN_A_SESSION = """
import json, sys
from kedro.framework.session import KedroSession
from kedro.framework.startup import bootstrap_project
names, env, parameters = json.loads(sys.argv[1])
bootstrap_project(".")
with KedroSession.create(env=env, runtime_params=parameters) as session:
    session.run(pipeline_names=names)
"""


def write_examples(root, wanted):
    for appending, name, text in EXAMPLES:
        if wanted(name):
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            with (root / name).open("a" if appending else "w", encoding="utf-8") as file:
                file.write(text)


@pytest.fixture(params=["kedro run", "session"])
def interface(request):
    return request.param


@pytest.fixture
def run_holding(interface, airside, tmp_path, monkeypatch):
    """In tmp_path, with its conf/."""
    (tmp_path / "conf/local").mkdir(parents=True)
    monkeypatch.chdir(tmp_path)

    def run(**parameters):
        if interface == "session":
            with KedroSession.create(tmp_path, runtime_params=parameters) as session:
                return session.run(pipeline_names=["holding"], tags=["answer"])
        done = airside("--pipeline=holding", "--tags=answer", *(f"--params={k}={v}" for k, v in parameters.items()))
        assert done.code == 0, done.errors
        return None

    return run


@pytest.mark.full
def test_sqlite_in_and_csv_and_versions_out(run_holding, airside, points, tmp_path):
    pytest.importorskip("sqlalchemy", reason="needs the group `full`")
    (tmp_path / "my").mkdir()
    points.to_csv("day.csv", index=False)
    run_holding(flights="day.csv", out="plain")
    expected = open_catalog("plain").load("holding.arrivals")
    write_examples(tmp_path, lambda name: name.startswith("conf/local"))
    # kedro-datasets keeps one connection for each address, so each test needs its own.
    credentials = tmp_path / "conf/local/credentials.yml"
    credentials.write_text(credentials.read_text().replace("my/", f"{tmp_path}/my/"))

    for rows in (points[:1500], points):
        with closing(sqlite3.connect("my/adsb.db")) as database:
            rows.to_sql("positions", database, index=False, if_exists="replace")
        run_holding()

    arrivals = pd.read_csv("exports/arrivals.csv")
    assert arrivals["flight_id"].tolist() == expected["flight_id"].tolist()
    assert not arrivals["simulated"].any()
    versions = sorted((tmp_path / "data/07_model_output/holding/holdings.parquet").glob("*/holdings.parquet"))
    assert len(pd.read_parquet(versions[0])) < len(pd.read_parquet(versions[1]))
    assert json.loads((tmp_path / "data/08_reporting/holding/run.json").read_bytes())["inputs"]["metars"] == []
    assert "not known, as a change in raw.flights cannot be seen" in airside("--status").printed


@pytest.mark.filterwarnings("error:The holding results")
def test_partitions_in_and_other_types_in_place_of_chunked_tables_and_a_model(run_holding, points, tmp_path):
    (tmp_path / "parts").mkdir()
    for name, rows in (("a", points[:1500]), ("b", points[1500:])):
        rows.to_parquet(f"parts/{name}.parquet")
    run_holding(flights="parts", out="plain")
    expected, cleaned = (open_catalog("plain").load(name) for name in ("holding.holdings", "ingest.points"))
    partitioned = {"type": "partitions.PartitionedDataset", "dataset": "pandas.ParquetDataset"}
    catalog = {
        "raw.flights": partitioned | {"path": "parts"},
        "ingest.points": {"type": "pandas.ParquetDataset", "filepath": "${globals:out}/points.parquet"},
        "holding.measured": partitioned | {"path": "measured"},
        "holding.timed_arrivals": {"type": "pandas.CSVDataset", "filepath": "${runtime_params:label2,none}.csv"},
        "ingest.counts": {"type": "MemoryDataset"},
        "holding.report": {"type": "text.TextDataset", "filepath": "page.html"},
        "holding.figure": {"type": "matplotlib.MatplotlibDataset", "filepath": "figure.png"},
        "holding.model": {"type": "pickle.PickleDataset", "filepath": "model.pickle", "versioned": True},
    }
    (tmp_path / "conf/local/catalog.yml").write_text(yaml.dump(catalog))

    (tmp_path / "measured").mkdir()
    expected.to_parquet("measured/of an earlier run")

    run_holding(label2="timed")

    assert (tmp_path / "page.html").read_bytes() == (tmp_path / "data/08_reporting/holding/report.html").read_bytes()
    assert (tmp_path / "figure.png").stat().st_size > 20_000
    assert (tmp_path / "timed.csv").exists()
    holdings = open_catalog().load("holding.holdings")
    pd.testing.assert_frame_equal(holdings[["flight_id", "fuel_kg"]], expected[["flight_id", "fuel_kg"]])
    assert len(holdings) > 0
    assert len(pd.read_parquet("data/points.parquet")) == len(cleaned.to_pandas())


@pytest.fixture(scope="module")
def s3():
    """The credentials of a mock server on loopback."""
    pytest.importorskip("s3fs", reason="needs the group `full`")
    from moto.server import ThreadedMotoServer

    server = ThreadedMotoServer("127.0.0.1", port := free_port(), verbose=False)
    server.start()
    yield {"key": "key", "secret": "not-to-be-written-down", "endpoint_url": f"http://127.0.0.1:{port}"}
    server.stop()


@pytest.mark.parametrize("protocol", ["memory", pytest.param("s3", marks=pytest.mark.full)])
def test_urls_in_and_out(run_holding, interface, airside, points, tmp_path, protocol, request):
    credentials = request.getfixturevalue("s3") if protocol == "s3" else {}
    (tmp_path / "conf/local/credentials.yml").write_text(yaml.dump({"s3": credentials}))
    store, bucket = fsspec.filesystem(protocol, use_listings_cache=False, **credentials), interface.replace(" ", "-")
    store.mkdir(bucket)
    store.pipe_file(f"{bucket}/adsb/day.csv", points.to_csv(index=False).encode())
    flights, out = f"{protocol}://{bucket}/adsb", f"{protocol}://{bucket}/results"

    run_holding(flights=flights, out=out)
    run_holding(flights=flights, out=out)

    assert len(open_catalog(out).load("holding.holdings")) > 0
    assert b"holding/report.html" in store.cat_file(f"{bucket}/results/08_reporting/index.html")
    assert [path.name for path in tmp_path.iterdir()] == ["conf"]
    assert not any(b"not-to-be-written-down" in store.cat_file(name) for name in store.find(bucket))
    assert "holding: current" in airside("--status", f"--params=out={out}").printed
    store.pipe_file(f"{bucket}/adsb/day.csv", points[:2000].to_csv(index=False).encode())
    assert "day.csv has changed" in airside("--status", f"--params=out={out}").printed


def test_a_sessions_catalog_serves_a_runner_and_its_results_load(airside, points, tmp_path):
    from kedro.framework.project import pipelines

    points.to_csv(tmp_path / "day.csv", index=False)
    given = {"flights": str(tmp_path / "day.csv")}

    with KedroSession.create(ROOT, runtime_params=given | {"out": str(tmp_path / "a")}) as session:
        catalog = session.load_context().catalog
        SequentialRunner().run(pipelines["holding"].to_outputs("holding.holdings"), catalog)
    with KedroSession.create(ROOT, runtime_params=given | {"out": str(tmp_path / "b")}) as session:
        results = session.run(pipeline_names=["holding"], to_outputs=["holding.holdings"])

    pd.testing.assert_frame_equal(results["holding.holdings"].load(), catalog.load("holding.holdings"))


def test_a_new_day_leaves_the_earlier_partitions_as_they_are(airside, tmp_path):
    def partitions(day):
        start = pd.Timestamp(f"2024-06-{day} 12:00Z")
        flight(start=start).to_csv(tmp_path / "in" / f"{day}.csv", index=False)
        assert airside("--pipeline=ingest", f"--params=flights={tmp_path}/in,out={tmp_path}/out").code == 0
        paths = (tmp_path / "out/02_intermediate/ingest/points").glob("*.parquet")
        return {path.name: path.stat().st_mtime_ns for path in paths}

    (tmp_path / "in").mkdir()

    assert partitions(23).items() < partitions(24).items()


@pytest.fixture(scope="module")
def project(tmp_path_factory, points):
    """A copy of the project with a sixth pipeline, and a way to run Python in it."""
    root = tmp_path_factory.mktemp("project")
    for name in ("src", "conf"):
        shutil.copytree(ROOT / name, root / name, ignore=shutil.ignore_patterns("local"))
    shutil.copy(ROOT / "pyproject.toml", root)

    def python(*arguments):
        environment = os.environ | {"PYTHONPATH": str(root / "src")}
        done = subprocess.run([sys.executable, *arguments], cwd=root, env=environment, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stdout

    python("-m", "kedro", "pipeline", "create", "mine")
    write_examples(root, lambda name: not name.startswith("conf/local"))
    points.to_csv(root / "day.csv", index=False)
    return root, python


@pytest.fixture
def run_in_project(project, interface):
    root, python = project
    shutil.rmtree(root / "data", ignore_errors=True)

    def run(names, env=None, **parameters):
        if interface == "session":
            return python("-c", IN_A_SESSION, json.dumps([names, env, parameters]))
        options = [
            f"--params={key}={json.dumps(each) if isinstance(each, dict) else each}" for key, each in parameters.items()
        ]
        return python("-m", "kedro", "run", f"--pipelines={','.join(names)}", f"--env={env or 'local'}", *options)

    return run


@pytest.mark.full
def test_a_sixth_pipeline_takes_our_flights_and_a_hook_counts_all_nodes(project, run_in_project, interface, points):
    data = project[0] / "data"

    log = run_in_project(["holding", "mine"], flights="day.csv")

    ran, planned = map(int, re.search(r"Ran (\d+) of (\d+) nodes", log).groups())
    assert ran == planned > 10
    if interface == "kedro run":  # kedro-viz follows no session
        events = json.loads((project[0] / ".viz/kedro_pipeline_events.json").read_bytes())
        assert [each["event"] for each in events].count("after_node_run") == ran
    hourly, results = pd.read_csv(data / "07_model_output/mine/counts.csv"), digests(data / "07_model_output/holding")
    assert hourly["flights"].sum() == points["icao24"].nunique()

    assert "Ran 1 of 1 nodes" in run_in_project(["mine"], mine={"period": "10min"})

    finer = pd.read_csv(data / "07_model_output/mine/counts.csv")
    assert (finer["flights"].sum(), len(finer) > len(hourly)) == (hourly["flights"].sum(), True)
    assert digests(data / "07_model_output/holding") == results


@pytest.mark.full
def test_a_reader_and_a_dataset_of_the_users_own(project, run_in_project):
    row = '<trkpt lat="{0.latitude}" lon="{0.longitude}"><ele>3000</ele><time>{0.timestamp}</time></trkpt>'
    track = "".join(map(row.format, flight(speed_kt=200).itertuples()))
    (project[0] / "my").mkdir(exist_ok=True)
    (project[0] / "my/tracks.gpx").write_text(f"<gpx><trk><name>FGXYZ</name><trkseg>{track}</trkseg></trk></gpx>")

    run_in_project(["mine"], env="gpx")

    assert "| 2024-06-23 12:00:00+00:00 | 1 |" in (project[0] / "data/08_reporting/mine/counts.md").read_text()
    cleaned = pd.read_parquet(project[0] / "data/02_intermediate/ingest/points")
    assert cleaned["altitude"].to_numpy() == pytest.approx(3000 / 0.3048)


def test_an_earlier_version_of_an_input_is_never_taken_for_the_latest(airside, tmp_path):
    entry = {"type": "pandas.ParquetDataset", "filepath": str(tmp_path / "in.parquet"), "versioned": True}
    (tmp_path / "conf/local").mkdir(parents=True)
    (tmp_path / "conf/local/catalog.yml").write_text(yaml.dump({"raw.flights": entry}))
    for version, callsign in (("2024-01-01T00.00.00.000Z", "OLD"), ("2024-02-01T00.00.00.000Z", "NEW")):
        (tmp_path / "in.parquet" / version).mkdir(parents=True)
        flight(callsign=callsign).to_parquet(tmp_path / "in.parquet" / version / "in.parquet")

    def callsigns(*options):
        given = ["--pipeline=holding", "--to-outputs=holding.ingested", f"--conf-source={tmp_path}/conf"]
        assert airside(*given, f"--params=out={tmp_path}/out", *options).code == 0
        return open_catalog(tmp_path / "out").load("ingest.flights")["callsign"].tolist()

    pinned = "--load-versions=raw.flights:2024-01-01T00.00.00.000Z"
    assert [callsigns(), callsigns(pinned), callsigns()] == [["NEW"], ["OLD"], ["NEW"]]


@pytest.fixture
def with_pipelines(airside, monkeypatch):
    """Registers pipelines of the user's own, of one node each."""
    from airside.pipeline_registry import register_pipelines

    def add(name, *arguments):
        monkeypatch.setitem(register_pipelines(), name, Pipeline([Node(*arguments, name=name, tags="theirs")]))

    return add


def test_a_users_pipeline_may_write_an_input_and_runs_only_when_asked(airside, with_pipelines, tmp_path):
    calls = []
    with_pipelines("feed", lambda: calls.append(1) or flight(callsign=f"CALL{len(calls)}"), None, "raw.flights")
    entry = {"type": "pandas.ParquetDataset", "filepath": "${globals:out}/01_raw/fed.parquet"}
    (tmp_path / "conf/local").mkdir(parents=True)
    (tmp_path / "conf/local/catalog.yml").write_text(yaml.dump({"raw.flights": entry}))

    def callsign(names):
        assert airside(f"--pipelines={names}", f"--conf-source={tmp_path}/conf", f"--params=out={tmp_path}").code == 0
        return open_catalog(tmp_path).load("ingest.flights")["callsign"].item()

    asked = ["feed,ingest", "ingest", "feed,ingest", "feed", "ingest"]
    assert list(map(callsign, asked)) == ["CALL1", "CALL1", "CALL2", "CALL2", "CALL3"]


def test_no_sample_replaces_results_because_a_users_pipeline_reads_them(holding, airside, with_pipelines, tmp_path):
    seen = []
    with_pipelines("busy", lambda *tables: seen.extend(tables), ["ingest.flights", "holding.arrivals"], None)
    assert holding("--tags=answer").code == 0
    before = digests(tmp_path / "out" / "07_model_output")

    assert airside("--pipeline=busy", f"--params=out={tmp_path}/out").code == 0

    assert [table["simulated"].any() for table in seen] == [False, False]
    assert digests(tmp_path / "out" / "07_model_output") == before


def test_metars_as_text_and_no_parameter_is_passed_over(holding, airport, tmp_path):
    (tmp_path / "metars.txt").write_text("\n".join(airport.metars))
    entry = {"type": "text.TextDataset", "filepath": str(tmp_path / "metars.txt")}
    (tmp_path / "conf/local/catalog.yml").write_text(yaml.dump({"raw.metars": entry}))

    assert "'metars' would be ignored" in holding("--params=metars=others.txt").errors
    assert holding("--to-outputs=holding.periods").code == 0

    assert open_catalog(tmp_path / "out").load("holding.periods")["metar"].notna().all()


def test_a_users_pipeline_takes_applied_results_as_they_are(holding, airside, with_pipelines, tmp_path):
    with_pipelines("busy", len, "holding.arrivals", "count")
    applying = f"--params=models={ROOT}/tests/stored/holding_2"
    assert holding("--tags=apply", applying).code == 0
    before = digests(tmp_path / "out")

    assert airside("--pipeline=busy", *holding.arguments[1:], applying).code == 0

    assert digests(tmp_path / "out") == before
