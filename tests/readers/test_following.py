"""Whatever way an input is written, following it must give each point of the finished input once."""

import gzip
import os
import shutil
import time
from itertools import pairwise

import pandas as pd
import pytest

from airside.readers import read_flights
from airside.readers.flights.layouts import user_layouts
from airside.readers.folders import local_files
from airside.readers.following.arrivals import Arrivals
from airside.readers.following.flights import FlightFeed
from airside.readers.following.listing import Listing
from airside.readers.times import Clock
from tests.watching.feeds import append, as_sbs, as_snapshots, between, head_on

POINTS = head_on(seconds=60)
COMPARED = ["timestamp", "icao24", "callsign", "latitude", "altitude", "groundspeed", "track"]


class Follower:
    def __init__(self, spec, recorded):
        self.spec, self.recorded, self.notes, self.tables = str(spec), recorded, {}, []
        self.restart()

    def restart(self):
        self.feed = FlightFeed(
            Arrivals("flights", [self.spec], self.notes), self.recorded, user_layouts(), Clock(), 0.3
        )

    def poll(self, later_s=1):
        self.feed.has_more = True
        while self.feed.has_more:
            self.tables += self.feed.new_points(time.time() + later_s)
            self.tables += [points for _, points in self.feed.new_snapshots()]

    def assert_has(self, expected):
        found = pd.concat(table[COMPARED].astype(object) for table in self.tables)
        assert found.to_numpy().tolist() == expected[COMPARED].to_numpy().tolist()


def read_whole(tmp_path, content, name):
    (tmp_path / name).write_bytes(content)
    return read_flights(tmp_path / name)


@pytest.mark.parametrize("kind", ["sbs", "csv"])
def test_a_log_that_is_cut_anywhere_gives_the_points_of_the_whole(tmp_path, kind):
    content = as_sbs(POINTS) if kind == "sbs" else b"Tracks of the day\n" + POINTS.to_csv(index=False).encode()
    follower = Follower(log := tmp_path / f"log.{kind}", tmp_path / "recorded")
    follower.poll()
    cuts = [0, 0, 9, 50, 135, 170, 1000, 2500, len(content) - 4, len(content)]
    for start, stop in pairwise(cuts):
        append(log, content[start:stop])
        follower.poll()
        if stop == 1000:
            follower.restart()

    follower.assert_has(read_whole(tmp_path, content, f"whole.{kind}"))
    assert not follower.feed.arrivals.damaged


@pytest.mark.parametrize("watched", ["feed/log.sbs", "feed"])
@pytest.mark.parametrize("rotate", [os.rename, shutil.copyfile])
def test_lines_written_just_before_a_rotation_come_once(tmp_path, watched, rotate):
    (tmp_path / "feed").mkdir()
    follower, log = Follower(tmp_path / watched, tmp_path / "recorded"), tmp_path / "feed/log.sbs"
    append(log, as_sbs(between(POINTS, 0, 20)))
    follower.poll()
    append(log, as_sbs(between(POINTS, 20, 30)))
    rotate(log, log.with_suffix(".sbs.1"))
    log.write_bytes(as_sbs(between(POINTS, 30, 99)))
    follower.poll()
    follower.poll()

    follower.assert_has(read_whole(tmp_path, as_sbs(POINTS), "whole.sbs"))


def test_a_bad_line_costs_only_itself_and_its_file_is_named(tmp_path, caplog):
    lines = POINTS.to_csv(index=False).splitlines(keepends=True)
    lines[7] = lines[7].replace("35000.0", "high")
    (tmp_path / "log.csv").write_text("".join(lines))
    follower = Follower(tmp_path / "log.csv", tmp_path / "recorded")
    follower.poll()

    assert sum(map(len, follower.tables)) == len(POINTS) - 1
    assert "log.csv" in caplog.text
    assert "high" in caplog.text


def test_a_half_written_file_is_waited_for_and_a_damaged_one_is_named(tmp_path, caplog):
    (feed := tmp_path / "feed").mkdir()
    follower, content = Follower(feed, tmp_path / "recorded"), gzip.compress(POINTS.to_csv(index=False).encode())
    (feed / "a.csv.gz").write_bytes(content[:300])
    (feed / "b.parquet").write_bytes(POINTS.to_parquet()[:-100])
    follower.poll()
    assert not follower.tables
    assert not caplog.text

    append(feed / "a.csv.gz", content[300:])
    follower.poll()
    follower.poll(later_s=60)
    follower.assert_has(read_whole(tmp_path, content, "whole.csv.gz"))
    assert [path.name for path in follower.feed.arrivals.damaged] == ["b.parquet"]
    assert caplog.text.count("Left out") == 1


def test_each_whole_snapshot_comes_once_also_if_it_was_caught_just_before_a_restart(tmp_path):
    follower, snapshots = Follower(path := tmp_path / "aircraft.json", tmp_path / "recorded"), as_snapshots(POINTS)
    for number, content in enumerate(snapshots):
        path.write_bytes(content[:200])
        follower.feed.catcher.catch()
        append(path, content[200:])
        follower.feed.catcher.catch()
        if number == 5:
            path.write_bytes(b"")
            follower.restart()
        if number % 4 == 0:
            follower.poll()
    follower.poll(later_s=60)

    assert sum(map(len, follower.tables)) == len(POINTS)
    assert not follower.feed.arrivals.damaged


@pytest.mark.parametrize("spec", ["in", "in/*", "in/*/*.csv", "in/**/*.csv", "in/**.csv", "in/a.csv"])
def test_a_listing_finds_what_a_run_would(tmp_path, spec):
    listing, found = Listing(str(tmp_path / spec)), set()
    names = ["a.csv", ".hidden.csv", "README.md", "x/b.csv", "x/c.txt", "x/y/d.csv", "x/.airside/lock"]
    for name in [*names, "x/07_model_output/e.csv"]:
        (tmp_path / "in" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "in" / name).write_text("1")
        found |= listing.changes(time.time()).keys()

    assert found == set(local_files("flights", str(tmp_path / spec)))


def test_a_poll_looks_at_few_of_many_files_and_still_sees_an_old_one_change(tmp_path, monkeypatch):
    for number in range(1500):
        (tmp_path / f"{number}.csv").touch()
        os.utime(tmp_path / f"{number}.csv", (number, number))
    listing, looks, stat = Listing(str(tmp_path)), [], os.stat
    assert len(listing.changes(time.time() + 5)) == 1500
    (tmp_path / "700.csv").write_text("mended")
    monkeypatch.setattr(os, "stat", lambda path, **options: looks.append(path) or stat(path, **options))

    changed = [path.name for _ in range(8) for path in listing.changes(time.time() + 5)]
    assert changed == ["700.csv"]
    assert len(looks) < 8 * 500


def test_a_table_in_order_of_flight_is_given_whole_though_it_is_copied_in_pieces(tmp_path):
    follower = Follower(path := tmp_path / "day.csv", tmp_path / "recorded")
    content = POINTS.sort_values("icao24").to_csv(index=False).encode()
    follower.poll()
    for piece in (content[:2000], content[2000:]):
        append(path, piece)
        follower.feed.new_points(path.stat().st_mtime + 0.1)
    follower.poll()

    assert list(map(len, follower.tables)) == [len(POINTS)]


def test_a_line_with_too_many_cells_costs_only_itself(tmp_path):
    lines = POINTS.to_csv(index=False).splitlines(keepends=True)
    lines[7] = lines[7][:-5] + lines[7]
    (tmp_path / "log.csv").write_text("".join(lines))
    follower = Follower(tmp_path / "log.csv", tmp_path / "recorded")
    follower.poll()

    assert sum(map(len, follower.tables)) == len(POINTS) - 1


def test_messages_that_a_logger_cut_anywhere_are_left_out_by_a_run_and_a_watch(tmp_path, caplog):
    first, then = as_sbs(between(POINTS, 0, 30)), as_sbs(between(POINTS, 30, 99))
    message = then.splitlines()[1]
    cut = b"".join(message[:length] + message + b"\r\n" for length in range(4, len(message)))
    expected = read_whole(tmp_path, first + then, "whole.sbs")
    follower = Follower(log := tmp_path / "log.sbs", tmp_path / "recorded")
    for content in (first + cut, then + message[:-18]):
        append(log, content)
        follower.poll()

    follower.assert_has(expected)
    assert not follower.feed.arrivals.damaged
    assert "a message is cut by the next" in caplog.text
    pd.testing.assert_frame_equal(read_flights(log)[COMPARED], expected[COMPARED])
