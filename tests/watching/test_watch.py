"""A watch must end with the tables of a run on the finished input, and print each alert once, however it is killed."""

import logging
import os
import re
import shutil
import signal
import subprocess
import sys
import time
from contextlib import contextmanager
from dataclasses import replace

import pandas as pd
import pytest
from kedro.framework.startup import bootstrap_project

from airside.holding import CauseModel
from airside.prediction import PathModel
from airside.storage.growing.twins import TwinFile
from airside.watching.journal import Journal
from tests.support import ROOT, manoeuvre
from tests.turbulence import storm
from tests.watching.feeds import Stepped, append, as_sbs, as_snapshots, between, head_on

POINTS = head_on()
PAIRS = [("EAST0", "WEST0"), ("EAST1", "WEST1")]


@pytest.fixture
def models(tmp_path, monkeypatch, caplog):
    bootstrap_project(ROOT)
    monkeypatch.setattr(logging.getLogger(), "handlers", [caplog.handler])
    caplog.set_level(logging.INFO, "airside")
    stored = {"conflict": 2, "turbulence": 3}
    for name, version in stored.items():
        shutil.copytree(ROOT / f"tests/stored/{name}_{version}", tmp_path / "models" / name)
    (tmp_path / "models/conflict_paths").mkdir()
    PathModel(None).save(tmp_path / "models/conflict_paths")
    # What a simulator taught has no say on the test's own flights.
    causes = CauseModel.load(ROOT / "tests/stored/holding_2")
    (tmp_path / "models/holding").mkdir()
    replace(causes, facts=causes.facts | {"simulated": False}).save(tmp_path / "models/holding")
    return tmp_path / "models"


def printed_pairs(log):
    return re.findall(r"CONFLICT at .*: (\w+) and (\w+)", log)


def assert_same_rows(found, expected, keys):
    found, expected = (rows.sort_values(keys, ignore_index=True) for rows in (found, expected))
    assert len(expected)
    assert list(found.dtypes.items()) == list(expected.dtypes.items())
    pd.testing.assert_frame_equal(found[keys], expected[keys])


class Killed(BaseException):
    pass


def step_and_die(watch, monkeypatch, owner, name, spared_calls):
    original, calls = getattr(owner, name), []

    def dying(*arguments):
        calls.append(None)
        if len(calls) > spared_calls:
            raise Killed
        return original(*arguments)

    with monkeypatch.context() as patch:
        patch.setattr(owner, name, dying)
        with pytest.raises(Killed):
            watch.step(3)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--pipeline=conflict", "Add --tags=apply"),
        ("--tags=apply", "Name one with --pipeline"),
        ("--tags=apply --pipeline=augmentation", "serves trajectory, conflict, holding, turbulence"),
        ("--tags=apply --pipeline=conflict --to-outputs=conflict.alerts", "Leave out --to-outputs"),
        ("--tags=apply --pipeline=conflict", "A sample does not grow"),
        ("--tags=apply --pipeline=conflict --params=flights=memory://feed", "not a sample, a public set or a URL"),
        ("--tags=apply --pipeline=conflict --params=flights=x,out=memory://out", "a folder on this machine"),
        ("--tags=apply --pipeline=conflict --params=flights=no/such/log.sbs", "there is no folder"),
        ("--tags=apply --pipeline=turbulence --params=scans=x", "no saved turbulence model"),
    ],
)
def test_what_cannot_be_watched_is_refused_and_nothing_is_written(airside, tmp_path, arguments, message):
    run = airside("--watch", f"--params=out={tmp_path}/out", *arguments.split())

    assert run.code == 1
    assert message in run.errors
    assert not (tmp_path / "out").exists()


@pytest.mark.full
def test_scans_are_answered_once_through_kills_and_silence_is_no_data(models, tmp_path, monkeypatch, caplog, airside):
    files, feed = storm.write_files(tmp_path / "all", storm.RAYS), tmp_path / "scans"
    site = storm.SITE.model_dump(mode="json", exclude_defaults=True)
    given = {"out": tmp_path / "out", "models": models, "scans": feed, "site": site}
    with Stepped(["turbulence"], **given) as watch:
        watch.step()
        assert watch.table("turbulence/shear").empty
        assert "No data: no scans have come yet" in watch.page("turbulence")
        assert "Another run is writing" in airside("--pipeline=turbulence", f"--params=out={watch.out}").errors
        feed.mkdir()
        shutil.copy(files[0], feed)
        (feed / files[1].name).write_bytes(files[1].read_bytes()[:5000])
        watch.step(3)
        assert watch.table("turbulence/scans").shape[0] == 1
        shutil.copy(files[1], feed)
        step_and_die(watch, monkeypatch, Journal, "commit", 0)
    with Stepped(["turbulence"], **given) as watch:
        watch.step()
        shutil.copy(files[2], feed)
        step_and_die(watch, monkeypatch, TwinFile, "swap", 3)
    with Stepped(["turbulence"], **given) as watch:
        watch.step()
        os.utime(shutil.copy(files[3], feed), (0, 0))  # as rsync leaves an archive's file
        (feed / "broken.nc").write_bytes(b"CDF\1 and no more")
        watch.step(301)
        assert re.search(r'"headline">Microburst \(\d+ kt loss\) on final', watch.page("turbulence"))
        shutil.copy(files[4], feed)
        watch.step(3)
        watch.step(400)

    assert re.findall(r"(WIND SHEAR|MICROBURST) at .* from runway 09", caplog.text) == ["WIND SHEAR", "MICROBURST"]
    assert re.search(r"Left out.*broken\.nc", caplog.text)
    assert caplog.messages[-1].startswith("No data: no new scans have come for 6 minutes")
    assert re.search('"headline">No data', watch.page("turbulence"))
    assert "<svg" not in watch.page("turbulence")
    expected = storm.batch_tables(tmp_path / "all")
    for name in ("shear", "edr", "approaches"):
        assert_same_rows(watch.table(f"turbulence/{name}"), expected[name], ["scan_id", "timestamp"])


@pytest.mark.full
def test_what_aircraft_json_showed_outlasts_a_kill_and_a_later_run(models, tmp_path, monkeypatch, caplog, airside):
    given = {"out": tmp_path / "out", "models": models, "flights": tmp_path / "aircraft.json"}

    def show(watch, first_s, stop_s):
        for content in as_snapshots(between(POINTS, first_s, stop_s)):
            given["flights"].write_bytes(content)
            watch.watch.desks[0].feed.catcher.catch()

    with Stepped(["conflict"], **given) as watch:
        show(watch, 0, 60)
        watch.step()
        show(watch, 60, 150)
        step_and_die(watch, monkeypatch, Journal, "commit", 0)
        assert printed_pairs(caplog.text) == PAIRS[:1]
    with Stepped(["conflict"], **given) as watch:
        show(watch, 150, 340)
        watch.step(3)
        assert "1 conflict alert in force: EAST1 with WEST1" in watch.page("conflict")
        show(watch, 340, 999)
        watch.step(3)
        watch.step(30)
        assert "No data: no new positions" in watch.page("conflict")
        watch.watch.stop(watch.now())
    assert printed_pairs(caplog.text) == PAIRS
    assert "partly out of date, as a watch" in airside("--status", f"--params=out={watch.out}").printed

    grown = {name: watch.table(f"conflict/{name}") for name in ("alerts", "events", "losses")}
    given["flights"].unlink()
    watch.run(["conflict"])
    for name, table in grown.items():
        assert_same_rows(table, watch.table(f"conflict/{name}"), [*table.columns[:3], "source", "dataset"])
    assert len(pd.read_parquet(watch.out / "02_intermediate/ingest/flights.parquet")) == 4
    assert airside("--status", f"--params=out={watch.out}").printed == "conflict: current.\n"


@pytest.mark.full
def test_an_alert_from_a_feeds_last_positions_is_tabled_and_goes_if_later_ones_belie_it(models, tmp_path, caplog):
    given = {"out": tmp_path / "out", "models": models, "flights": tmp_path / "log.sbs"}
    # The tracks are long enough to trust only at their last points, so the first alert falls after these.
    early, later = between(POINTS, 105, 126), between(POINTS, 130, 141)
    with Stepped(["conflict"], **given) as watch:
        append(given["flights"], as_sbs(early))
        watch.step(3)
        watch.step(3)
        assert watch.table("conflict/alerts").empty
        watch.step(30)
        assert watch.table("conflict/alerts")["timestamp"].max() > early["timestamp"].max()
        assert len(watch.table("conflict/events")) == 1
    with Stepped(["conflict"], **given) as watch:
        append(given["flights"], as_sbs(later.assign(track=later["track"].mask(later["callsign"] == "WEST0", 0))))
        watch.step(3)
        watch.watch.stop(watch.now())

    assert not printed_pairs(caplog.text)
    assert watch.table("conflict/alerts").empty
    assert watch.table("conflict/events").empty


@pytest.mark.full
def test_a_holding_is_told_while_it_lasts_and_gets_the_metar_that_came_later(models, tmp_path, caplog):
    lap = [(60, 3), (60, 0), (60, 3), (60, 0)]
    points = manoeuvre((200, 0), *lap, *lap, *lap, (120, 0), place=(51.3, -0.7))
    given = {"flights": tmp_path / "log.csv", "metars": tmp_path / "metars.txt", "airport": "EGLL"}
    content = points.to_csv(index=False).encode()
    given["flights"].write_bytes(content[:330])  # too short for a flight, and cut in a line
    with Stepped(["holding"], out=tmp_path / "out", models=models, **given) as watch:
        append(given["flights"], content[330 : len(content) * 3 // 4])
        watch.step()
        assert "1 aircraft is holding: AFR1" in watch.page("holding")
        given["metars"].write_text("".join(f"EGLL 23{at}Z 24003KT 0200 FG VV001 08/08 Q1020\n" for at in (1150, 1220)))
        append(given["flights"], content[len(content) * 3 // 4 :])
        watch.step(3)
        watch.watch.stop(watch.now())

    assert len(re.findall("HOLDING at .*: AFR1 is holding at OCK for EGLL at 9,000 ft", caplog.text)) == 1
    (holding,) = watch.table("holding/holdings").to_dict("records")
    assert holding["laps"] == pytest.approx(3, abs=0.2)
    assert pd.notna(holding["p_weather"])


@contextmanager
def command(folder, log):
    """The installed command, once it is watching. It gives the process, and a function that waits for some words."""
    options = ["--pipeline=conflict", "--tags=apply", "--watch", "--params=flights=log.sbs,out=out,models=models"]
    with log.open("wb") as file:
        process = subprocess.Popen([sys.executable, "-m", "airside", *options], cwd=folder, stdout=file)

    def wait_for(words):
        start = time.monotonic()
        while words not in log.read_text():
            assert process.poll() is None
            assert time.monotonic() - start < 300
            time.sleep(0.05)

    try:
        wait_for("Watching")
        yield process, wait_for
    finally:
        process.kill()
        process.wait()


@pytest.mark.full
def test_the_command_takes_over_from_its_run_and_carries_on_after_a_kill(models, tmp_path):
    log, said, content = tmp_path / "log.sbs", [tmp_path / "first.txt", tmp_path / "second.txt"], as_sbs(POINTS)
    cuts = [len(as_sbs(between(POINTS, 0, seconds))) + 30 for seconds in (150, 330)]
    log.write_bytes(content[: cuts[0]])
    with command(tmp_path, said[0]) as (_, wait_for):
        append(log, content[cuts[0] : cuts[1]])
        wait_for("EAST1")
        time.sleep(0.1)
    with command(tmp_path, said[1]) as (process, _):
        append(log, content[cuts[1] :])
        process.send_signal(signal.SIGTERM)
        assert process.wait(120) == 0

    assert [printed_pairs(each.read_text()) for each in said] == [PAIRS, []]
    assert ["Read and clean" in each.read_text() for each in said] == [True, False]
    watched, batch = (Stepped(["conflict"], out=tmp_path / out, models=models, flights=log) for out in ("out", "batch"))
    batch.run(["conflict"])
    for name in ("conflict/alerts", "conflict/events", "conflict/losses"):
        assert_same_rows(watched.table(name), batch.table(name), list(batch.table(name).columns[:3]))
    assert "the watch has been stopped" in watched.page("conflict")
