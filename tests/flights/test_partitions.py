"""Cleaned flights by the day on which they began, and what is said about their files."""

import numpy as np
import pandas as pd
import pytest

from airside.flights.ingest import ingest_tables
from airside.flights.report import flight_notices
from airside.flights.settings import IngestSettings
from airside.readers.sources import find_files
from tests.support import NOON, flight

MIDNIGHT = pd.Timestamp("2024-06-24 00:00Z")


def ingested(*where, **settings):
    tables = ingest_tables(find_files("flights", list(map(str, where))), IngestSettings(**settings))
    partitions = zip(tables["points"], tables["flights"].to_pandas().groupby("partition"), strict=True)
    parts = {name: {"points": points, "flights": its.reset_index(drop=True)} for points, (name, its) in partitions}
    return parts, {name: tables[name].to_pandas() for name in ("counts", "files")}


def day_of_flights(day):
    starts = [NOON + pd.Timedelta(days=day, minutes=n) for n in range(12)]
    return pd.concat(
        [flight(40 + n / 2, start=at, icao24=f"a{n:05d}", flight_id=f"X{n}") for n, at in enumerate(starts)]
    )


def test_a_new_day_leaves_the_earlier_partitions_byte_for_byte(tmp_path):
    stored = []
    for day in range(2):
        (tmp_path / str(day)).mkdir()
        day_of_flights(day).to_parquet(tmp_path / str(day) / "points.parquet")
        parts, _ = ingested(tmp_path, partition_points=1000)
        stored.append({name: [table.to_parquet() for table in part.values()] for name, part in parts.items()})

    assert list(stored[1]) == ["2024-06-23_000", "2024-06-23_001", "2024-06-24_000", "2024-06-24_001"]
    assert stored[0] == {name: stored[1][name] for name in list(stored[1])[:2]}


def test_a_flight_lies_whole_in_the_day_on_which_its_first_recording_began(tmp_path):
    whole = flight(seconds=1800, start=MIDNIGHT - pd.Timedelta(minutes=5))
    whole[:200].to_csv(tmp_path / "a.csv")
    pd.concat([whole[100:], day_of_flights(1)]).drop(columns=["icao24"]).to_csv(tmp_path / "b.csv")

    parts, last = ingested(tmp_path / "a.csv", tmp_path / "b.csv", partition_points=1000)

    first = parts["2024-06-23_000"]["flights"]
    assert first[["icao24", "stop", "source"]].to_numpy().tolist() == [["3944e1", whole["timestamp"].max(), "a.csv"]]
    assert parts["2024-06-23_000"]["points"]["dataset"].nunique() == 1
    counts = last["counts"].pivot_table("points", "dataset", "fate", "sum")
    assert counts["kept"].sum() == sum(len(part["points"]) for part in parts.values())
    assert counts["recorded_twice"].to_numpy().tolist() == [0, 106]


def test_a_layouts_gap_applies_to_its_own_flights_alone(tmp_path):
    sparse = flight(47, seconds=3000, step_s=300, flight_id=1).eval("altitude = altitude / 100")
    names = {"timestamp": "Elap_Time", "latitude": "Lat", "longitude": "Lon", "altitude": "Alt", "flight_id": "FID"}
    sparse[list(names)].rename(columns=names).to_csv(tmp_path / "deeptp.csv", index=False)
    flight().drop(index=range(40, 80)).to_csv(tmp_path / "adsb.csv")

    (part,) = ingested(tmp_path)[0].values()

    assert part["flights"].set_index("source")["max_gap_s"].to_dict() == {"deeptp.csv": 310, "adsb.csv": 130}
    segments = part["points"].groupby("source", observed=True)["segment"].nunique()
    assert segments.to_dict() == {"deeptp.csv": 1, "adsb.csv": 2}


@pytest.mark.parametrize(
    ("other", "notices"),
    [
        (flight(47, icao24="abc123", altitude=np.where(np.arange(121) < 100, np.nan, 30_000)), 1),
        (flight(47, icao24="abc123", speed_kt=12, altitude=np.nan), 0),
        (flight(icao24="~abc123"), 0),
    ],
    ids=["no altitudes", "taxiing", "recorded twice"],
)
def test_an_aircraft_that_lost_most_of_its_points_to_faults_is_noticed(tmp_path, other, notices):
    pd.concat([flight(), other]).to_csv(tmp_path / "a.csv")

    found = flight_notices(ingested(tmp_path)[1]["files"])

    assert len(found) == notices
    assert all("a.csv, abc123 kept 21 of 121 (no plausible altitude)" in notice for notice in found)
