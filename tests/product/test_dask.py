import os
import subprocess
import sys
import threading
import time

import pandas as pd
import pytest

from airside.flights.ingest import ingest_tables
from airside.flights.settings import IngestSettings
from airside.holding.simulator import simulate_airport
from airside.parallel.workers import SCHEDULER_VARIABLE, mapped
from airside.readers.site import Site
from airside.readers.sources import as_input
from airside.storage import Memo, loading
from airside.turbulence import TurbulenceSettings
from airside.turbulence.scans.files import measure_files
from tests.support import ROOT, flight, free_port, small_table, web_server

pytestmark = pytest.mark.full
Client = pytest.importorskip("distributed", reason="needs the extra `dask`").Client


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    """A scheduler's address on loopback, and its two workers."""
    address, folder = f"tcp://127.0.0.1:{free_port()}", tmp_path_factory.mktemp("dask")

    def start(*arguments):
        command = [
            sys.executable,
            "-m",
            "dask",
            *arguments,
            "--host=127.0.0.1",
            "--no-dashboard",
            "--dashboard-address=127.0.0.1:0",
        ]
        return subprocess.Popen(command, cwd=folder, stderr=subprocess.DEVNULL)

    processes = [start("scheduler", f"--port={address.rpartition(':')[2]}")]
    processes += [start("worker", address, "--nthreads=1", "--no-nanny", f"--name={number}") for number in range(2)]
    try:
        with Client(address, timeout=120, set_as_default=False) as client:
            client.wait_for_workers(2, timeout=120)
            yield address, client, processes[1:]
    finally:
        for process in processes:
            process.kill()
            process.wait()


@pytest.fixture(scope="module")
def flights(tmp_path_factory):
    path = tmp_path_factory.mktemp("flights") / "days.parquet"
    simulate_airport(days=2, seed=4).points.to_parquet(path)
    return path


def assert_same_tables(one, other):
    paths = sorted(one.glob("07_model_output/*/*.parquet"))
    assert paths
    for path in paths:
        pd.testing.assert_frame_equal(pd.read_parquet(path), pd.read_parquet(other / path.relative_to(one)))
    assert any(len(pd.read_parquet(path)) for path in paths)


def tasks_done(client):
    return sum(client.run(lambda dask_worker: dask_worker.state.executed_count).values())


def test_scans_give_the_same_sectors_on_dask(airside, cluster, tmp_path):
    (tmp_path / "scans").mkdir()
    for day in range(4):
        table = small_table()
        table.assign(time=table["time"] + pd.Timedelta(days=day)).to_csv(tmp_path / "scans" / f"{day}.csv", index=False)
    common, before = (
        ["--pipeline=turbulence", "--to-nodes=turbulence.measure_scans", f"--params=scans={tmp_path}/scans"],
        tasks_done(cluster[1]),
    )

    assert airside(*common, f"--params=out={tmp_path}/here").code == 0
    assert airside(*common, f"--params=out={tmp_path}/there,scheduler={cluster[0]}").code == 0

    assert tasks_done(cluster[1]) == before + 2  # the files are read, and then measured
    pd.testing.assert_frame_equal(
        *(pd.read_parquet(next(tmp_path.glob(f"{out}/**/sectors-*.parquet"))) for out in ("here", "there"))
    )


def test_scans_behind_a_url_are_fetched_by_the_workers(cluster, tmp_path, monkeypatch):
    small_table().to_parquet(tmp_path / "a.parquet")
    monkeypatch.setenv(SCHEDULER_VARIABLE, cluster[0])
    monkeypatch.setattr("airside.readers.urls.RemoteFile._fetch_to", None)  # it fails in this process only

    with web_server(tmp_path) as (url, _):
        measured = measure_files(as_input("scans", f"{url}/a.parquet"), Site(), TurbulenceSettings())

    assert measured["scans"].to_pandas()["rays"].tolist() == [12]


def points_of(where, memo=None):
    return ingest_tables(as_input("flights", where), IngestSettings(), memo)["points"]


@pytest.mark.parametrize("by_url", [False, True], ids=["path", "URL"])
def test_no_point_passes_through_the_client(cluster, tmp_path, monkeypatch, by_url):
    flight().to_csv(tmp_path / "a.csv")
    with web_server(tmp_path) as (url, _):
        where = f"{url}/a.csv" if by_url else tmp_path / "a.csv"
        here = points_of(where)
        monkeypatch.setenv(SCHEDULER_VARIABLE, cluster[0])
        # These fail in this process only.
        for name in ("readers.urls.RemoteFile._fetch_to", "readers.flights.files.open_file"):
            monkeypatch.setattr(f"airside.{name}", None)
        for name in ("shelves.Shelved.load", "tables.Chunk.load"):
            monkeypatch.setattr(f"airside.storage.{name}", None)

        there = points_of(where, Memo(tmp_path / "memo"))

    assert list(mapped(loading(len), there.chunks())) == [121]
    assert there.paths[0].read_bytes() == here.paths[0].read_bytes()


def test_workers_with_no_shared_disk_are_sent_rows_and_ingest_stays_here(cluster, tmp_path, monkeypatch, caplog):
    flight().to_csv(tmp_path / "a.csv")
    monkeypatch.setenv(SCHEDULER_VARIABLE, cluster[0])
    # To each process, every file looks unlike the others'.
    monkeypatch.setattr("airside.parallel.workers._marks", lambda paths: [os.getpid()] * len(paths))
    before = tasks_done(cluster[1])

    points = points_of(tmp_path / "a.csv")

    assert tasks_done(cluster[1]) == before
    assert "Flight files: done on this machine, since the worker" in caplog.text
    assert list(mapped(lambda chunk: len(chunk.source), points.chunks())) == [121]


def test_holdings_and_conflicts_are_the_same_on_dask_when_a_worker_is_killed(airside, cluster, flights, tmp_path):
    address, client, workers = cluster
    common = ["--pipelines=holding,conflict", "--tags=apply", f"--params=flights={flights},models={tmp_path}/models"]
    (tmp_path / "models").mkdir()
    for name in ("holding", "conflict", "conflict_paths"):
        (tmp_path / "models" / name).symlink_to(ROOT / "tests" / "stored" / f"{name}_1")
    assert airside(*common, f"--params=out={tmp_path}/here").code == 0

    def kill_one_at_work():
        while not client.run_on_scheduler(
            lambda dask_scheduler: any(
                each.processing for each in dask_scheduler.workers.values() if str(each.name) == "0"
            )
        ):
            time.sleep(0.005)
        workers[0].kill()

    threading.Thread(target=kill_one_at_work, daemon=True).start()
    run = airside(*common, f"--params=out={tmp_path}/there,scheduler={address},ingest.partition_points=8000")

    assert run.code == 0, run.errors
    assert workers[0].poll() is not None
    assert_same_tables(tmp_path / "here", tmp_path / "there")


def test_a_scheduler_that_does_not_answer_is_named(airside, tmp_path, monkeypatch):
    monkeypatch.setattr("airside.parallel.workers._PATIENCE_S", 1)
    address = f"tcp://127.0.0.1:{free_port()}"

    assert (
        f"No Dask scheduler answers at {address}"
        in airside("--pipeline=holding", f"--params=out={tmp_path},scheduler={address}").errors
    )
