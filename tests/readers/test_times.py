"""Times in any spelling and zone come out as the instant that they name, or are refused."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from airside.errors import AirsideError
from airside.readers.table import UserTable
from airside.readers.times import Clock, own_times, read_times, utc_times

SIX = pd.Timestamp("2024-02-01 06:00Z")


def table_of(cells, heading="time"):
    return UserTable(Path("log.csv"), pd.DataFrame({"time": cells}), {"time": heading}, "line")


def read(cells, heading="time", by=None, **clock):
    return utc_times(table_of(cells, heading), "time", Clock(**clock), by).tolist()


def at(*times):
    return [pd.Timestamp(time, tz="UTC") for time in times]


@pytest.mark.parametrize(
    "text",
    [
        "2024-02-01 06:00",
        "2024-02-01T06:00:00.000Z",
        "2024-02-01 06:00:00,000",
        "2024-02-01 07:00 UTC+1",
        "2024-02-01 07:00 (UTC+01:00)",
        "2024-02-01 01:00 utc−5",
        "2024-02-01 11:30 UTC+5.5",
        "2024-02-01 11:45 GMT+545",
        "2024-02-01 07:00 CET",
        "2024-02-01 08:00 GMT+0200",
        "2024-02-01 01:00:00-05",
        "2024-02-01 07:00:00 +0100 CET",
        "2024-02-01 14:00 Asia/Hong_Kong",
        "2024-02-01 05:00 Etc/GMT+1",
        "2024-02-01T07:00:00+01:00[Europe/Paris]",
        "20240201T0700+0100",
        "202402010600Z",
        "2024-02-01 0600Z",
        "01.02.2024 07:00 MEZ",
        "07:00 UTC+1 1 Feb 2024",
        "01-Feb-2024 1:00 AM EST",
        "Thu Feb  1 07:00:00 CET 2024",
        "Thu, 01 Feb 2024 06:00:00 GMT",
        "Thu Feb 01 2024 08:00:00 GMT+0200 (Eastern European Standard Time)",
        "2024-01-31 24:00 UTC-6",
        "31/01/2024 24:00:00 -06:00",
        "1706767200",
    ],
)
def test_zone_in_a_value(text):
    assert read([text]) == [SIX]


@pytest.mark.parametrize(
    ("heading", "hour"),
    [
        ("timestamp (UTC+8)", 14),
        ("Time [GMT-03:00]", 3),
        ("time_utc+2", 8),
        ("time_utc_minus_5", 1),
        ("time (UTC+8h)", 14),
        ("time_cet", 7),
        ("Time (Asia/Tokyo)", 15),
        ("time_utc", 6),
        ("UTC time", 6),
        ("Time (Z)", 6),
        ("Time (local)", 7),
        ("localTime", 7),
        ("Time (Paris)", 7),
        ("time (yyyy-mm-dd hh:mm)", 7),
        ("est_time", 7),
    ],
)
@pytest.mark.parametrize("form", [str, pd.Timestamp, lambda text: int(pd.Timestamp(text).strftime("%Y%m%d%H%M"))])
def test_zone_in_a_heading_comes_before_the_parameter(heading, hour, form):
    assert read([form(f"2024-02-01 {hour:02}:00")], heading, timezone="Europe/Paris") == [SIX]


@pytest.mark.parametrize("cell", [1706767200, "1706767200000", SIX.tz_convert("Asia/Tokyo"), "2024-02-01 06:00Z"])
def test_an_instant_is_never_shifted(cell):
    times = read_times(table_of([cell], "Time (local)"), "time", Clock("America/Denver"))

    assert times.utc.tolist() == [SIX]
    assert times.has_zone


def test_values_with_and_without_a_zone_in_one_column():
    times = read_times(table_of(["2024-02-01 07:00+01:00", "2024-02-01 06:00"]), "time", Clock())

    assert times.utc.tolist() == [SIX, SIX]
    assert not times.has_zone


@pytest.mark.parametrize(
    ("cells", "heading", "zone", "cause"),
    [
        (["2024-02-01 07:00 IST"], "time", None, "Indian, Irish or Israeli"),
        (["2024-02-01 07:00"], "time (CST)", "Europe/Paris", "American Central or Chinese"),
        (["2024-02-01 07:00 XYZ"], "time", "Europe/Paris", "no known zone"),
        (["2024-02-01 07:00 UTC+25"], "time", None, "no known zone"),
        (["2024-07-01 07:00 CET"], "time", None, "CET in summer"),
        (["2024-02-01 07:00"], "Time (local)", None, "local time.*timezones.flights"),
        (["2024-02-01 07:00"], "Time (Beijing)", None, "no known zone.*timezones.flights"),
        (["2024-02-01 07:00"], "time_utc8", None, "no known zone"),
        (["2024-02-01 07:00"], "time (CET+1)", None, "no known zone"),
        ([1e30], "time", None, "not a date"),
        (["2024-03-31 02:30"], "time", "Europe/Paris", "clocks went forward"),
        (["2024-10-27 02:30"], "time", "Europe/Paris", "came twice"),
        (["17/08/02 13:00"], "time", None, "day first or year first"),
        (["13/01/2024 07:00", "01/13/2024 07:00"], "time", None, "not a date"),
        (["2024-02-01 24:30"], "time", None, "not a date"),
        (["07:00 CET"], "time", None, "not a date"),
        ([None, "2024-02-01 07:00"], "time", None, "not a date"),
    ],
)
def test_refusal_names_the_cause(cells, heading, zone, cause):
    with pytest.raises(AirsideError, match=f"log.csv.*{cause}"):
        read(cells, heading, timezone=zone)


def test_the_given_zone_settles_an_abbreviation():
    assert read(["2024-02-01 11:30 IST"], timezone="Asia/Kolkata") == [SIX]
    assert read(["2024-07-01 08:00"], "time (CET)", timezone="Europe/Paris") == at("2024-07-01 06:00")
    assert read(["2024-10-27 02:30 CEST", "2024-10-27 02:30 CET"]) == at("2024-10-27 00:30", "2024-10-27 01:30")


def test_what_tells_the_order_of_a_short_date():
    assert read(["17/08/02 13:00"], day_first=True) == at("2002-08-17 13:00")
    assert read(["17/08/02 23:00", "17/08/03 01:00"]) == at("2017-08-02 23:00", "2017-08-03 01:00")
    assert read(["17/08/02 23:00", "18/08/02 01:00"]) == at("2002-08-17 23:00", "2002-08-18 01:00")
    assert read(["08/17/02 13:00"]) == at("2002-08-17 13:00")


def test_end_of_the_day_is_the_next_midnight():
    assert read(["2024-02-29 24:00", "2024-12-31T24:00:00Z"]) == at("2024-03-01", "2025-01-01")
    assert read([202402292400]) == read(["2024-02-29 2400"]) == at("2024-03-01")


def in_paris(times):
    return times.tz_convert("Europe/Paris").strftime("%Y-%m-%d %H:%M:%S").tolist()


@pytest.mark.parametrize(
    ("start", "stop"), [("23:30", "02:30"), ("23:30", "00:40"), ("01:20", "02:30"), ("00:50", "01:10")]
)
@pytest.mark.parametrize("step", [1, -1])
def test_order_settles_the_repeated_hour(start, stop, step):
    day = "2024-10-26" if start > stop else "2024-10-27"
    times = pd.date_range(f"{day} {start}", f"2024-10-27 {stop}", freq="min", tz="UTC")[::step]

    assert read(in_paris(times), timezone="Europe/Paris") == times.tolist()


def test_each_aircraft_has_its_own_order():
    one, other = (
        pd.date_range(at, periods=40, freq="min", tz="UTC") for at in ("2024-10-27 01:40", "2024-10-26 23:40")
    )
    times = one.append(other)

    assert read(in_paris(times), by=pd.Series(np.repeat(["a", "b"], 40)), timezone="Europe/Paris") == times.tolist()


def test_a_repeated_hour_that_was_sorted_is_refused():
    times = pd.date_range("2024-10-26 23:30", "2024-10-27 02:30", freq="min", tz="UTC")

    with pytest.raises(AirsideError, match="came twice"):
        read(sorted(in_paris(times)), timezone="Europe/Paris")


STAMPS = pd.Series(at("2024-02-01 11:51", "2024-02-01 12:51", "2024-02-01 13:51"))
IN_NEW_YORK = ["2024-02-01 06:51", "2024-02-01 07:51", "2024-02-01 08:51"]


@pytest.mark.parametrize("zone", [None, "America/New_York"])
def test_a_records_own_stamp_wins(zone):
    assert own_times(table_of(IN_NEW_YORK), "time", Clock(zone), lambda _: STAMPS).tolist() == STAMPS.tolist()


@pytest.mark.parametrize(
    ("cells", "heading"),
    [
        (IN_NEW_YORK, "valid (UTC)"),
        ([*IN_NEW_YORK[:2], "2024-02-01 08:58"], "valid"),
        (["2024-02-03 11:51"] * 3, "valid"),
    ],
)
def test_two_clocks_that_disagree_are_refused(cells, heading):
    with pytest.raises(AirsideError, match="disagrees with the record's own time"):
        own_times(table_of(cells, heading), "time", Clock(), lambda _: STAMPS)
