"""Small files are read together, and each must give what it gives alone."""

import json

import numpy as np
import pandas as pd
import pytest

from airside.errors import AirsideError
from airside.readers import read_flights
from airside.readers.flights import files
from airside.storage.labels import concat_tables


def flight(number, **changes):
    """Five minutes northwards at 300 kt."""
    seconds = np.arange(0, 300, 3)
    columns = {
        "timestamp": pd.Timestamp("2024-03-13 10:00") + pd.to_timedelta(seconds, "s"),
        "icao24": f"40000{number}",
        "callsign": f"TEST{number}",
        "latitude": 50 + seconds * 300 / 3600 / 60,
        "longitude": 1.5 + number,
        "altitude": 20_000.0,
        "groundspeed": 300.0,
        "track": 0.0,
    }
    return pd.DataFrame(columns).assign(**changes)


def as_trace(table, path):
    start = table["timestamp"].iloc[0]
    rows = [
        [(row.timestamp - start).seconds, row.latitude, row.longitude, row.altitude, row.groundspeed, row.track, 0, 0]
        for row in table.itertuples()
    ]
    path.write_text(json.dumps({"icao": table["icao24"][0], "timestamp": start.timestamp(), "trace": rows}))


def saved(folder, tables, suffix="csv"):
    writers = {"csv": lambda table, path: table.to_csv(path, index=False), "json": as_trace}
    writers["unended.csv"] = lambda table, path: path.write_text(table.to_csv(index=False).rstrip())
    writers["jsonl"] = lambda table, path: table.to_json(path, orient="records", lines=True)
    writers["list.json"] = lambda table, path: table.to_json(path, orient="records", date_format="iso")
    paths = [folder / f"{number}.{suffix}" for number in range(len(tables))]
    for table, path in zip(tables, paths, strict=True):
        writers.get(suffix, pd.DataFrame.to_parquet)(table, path)
    return paths


def assert_as_alone(folder, paths):
    together, alone = read_flights(folder), concat_tables([read_flights(path) for path in paths])
    pd.testing.assert_frame_equal(
        *(each.drop(columns="dataset") for each in (together, alone)), check_categorical=False
    )


@pytest.mark.parametrize("suffix", ["csv", "parquet", "json", "unended.csv", "jsonl", "list.json"])
def test_plain_files_are_opened_once(tmp_path, monkeypatch, suffix):
    paths = saved(tmp_path, [flight(number) for number in range(3)], suffix)
    assert_as_alone(tmp_path, paths)
    monkeypatch.delattr(files, "_read_file")
    assert read_flights(tmp_path)["source"].value_counts().to_dict() == {path.name: 100 for path in paths}


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ({}, {"groundspeed": 0.0}),
        ({}, {"icao24": None}),
        ({"icao24": "4000001"}, {"icao24": "400002"}),
        (
            {"timestamp": lambda table: table["timestamp"].dt.strftime("%d/%m/%Y %H:%M:%S")},
            {"timestamp": lambda table: table["timestamp"].dt.strftime("%m/%d/%Y %H:%M:%S")},
        ),
        (
            {"timestamp": lambda table: table["timestamp"].astype("int64") // 10**9},
            {"timestamp": lambda table: table["timestamp"].astype("int64") // 10**6},
        ),
    ],
)
def test_no_file_settles_anything_for_another(tmp_path, first, second):
    assert_as_alone(tmp_path, saved(tmp_path, [flight(1, **first), flight(2, **second)]))


@pytest.mark.parametrize(
    ("fault", "message"),
    [({"groundspeed": 154.3}, "2.csv: groundspeed is 0.51"), ({"altitude": "high"}, "2.csv, line 2, column")],
)
def test_one_wrong_file_among_many_is_named(tmp_path, fault, message):
    saved(tmp_path, [flight(number, **fault if number == 2 else {}) for number in range(6)])
    with pytest.raises(AirsideError, match=message):
        read_flights(tmp_path)


def test_a_file_that_is_cut_in_its_last_row_is_named_among_files_that_end_no_last_line(tmp_path):
    path = saved(tmp_path, [flight(number) for number in range(3)], "unended.csv")[1]
    path.write_bytes(path.read_bytes()[:-7])
    with pytest.raises(AirsideError, match=r"1\.unended\.csv is cut short"):
        read_flights(tmp_path)


@pytest.mark.parametrize("labels", [{"flight_id": 2**60 + 1}, {"flight_id": 7, "squawk": 700}, {"icao24": 484506}])
def test_numbers_that_label_records_stay_as_they_are_beside_a_file_with_none(tmp_path, labels):
    assert_as_alone(tmp_path, saved(tmp_path, [flight(1, **labels), flight(2, **dict.fromkeys(labels))], "jsonl"))


def test_a_landing_whose_altitude_sticks_at_cruise_is_not_taken_for_another_unit(tmp_path):
    seconds = np.arange(100) * 3
    altitude = np.where(seconds % 42 < 21, 3000 - seconds * 10, 38_000)
    assert len(read_flights(saved(tmp_path, [flight(1, altitude=altitude, vertical_rate=-600.0)]))) == 100
