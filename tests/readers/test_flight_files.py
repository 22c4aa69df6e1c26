"""Files of flights: the public sets, the forms in which users save tables, and wrong units."""

import gzip
import json

import numpy as np
import pandas as pd
import pytest

from airside.errors import AirsideError
from airside.flights import clean_flights
from airside.readers import read_flights
from airside.readers.flights.layouts import NUMBERS, Layout, shipped_layouts
from tests.support import NOON, flight, real

FLIGHTS = pd.concat(
    [
        flight(),
        flight(46, icao24="060019", callsign="QTR2", altitude=20_000 + 100.0 * np.arange(121), vertical_rate=1200.0),
    ],
    ignore_index=True,
)


@pytest.mark.parametrize(
    ("name", "rows", "addresses", "first"),
    [
        ("toulouse_arrivals/2024-10-05.parquet", None, None, ("2024-10-05 15:42:57", 48.9992981, 1775, 139)),
        ("toulouse_arrivals", 100_347, None, None),
        ("heathrow", 18_574, 39, ("2017-08-02 11:44:08", 51.9774328, 14515.24, 312.607)),
        ("hongkong_arrivals", 33_352, None, None),
        ("format_opensky", 15_861, 1, ("2018-05-30 17:00:01", 52.4174652, 6000, 265.181)),
        ("format_flightradar24", 219, 0, ("2017-12-14 05:43:43", 43.659523, 2905, 158)),
        ("format_readsb", 777, 1, ("2024-08-12 00:00:05.06", 40.134593, 36000, 384.3)),
        ("format_sbs", 282, 1, ("2016-12-09 09:13:34.285", 49.01944, 7325, np.nan)),
    ],
)
def test_public_sets_load_with_the_shipped_layouts(name, rows, addresses, first):
    points = read_flights(real(f"adsb/{name}"))

    assert rows in (None, len(points))
    assert addresses in (None, points["icao24"].nunique())
    if first:
        assert points["timestamp"][0] == pd.Timestamp(first[0], tz="UTC")
        values = points.loc[0, ["latitude", "altitude", "groundspeed"]].tolist()
        assert values == pytest.approx(first[1:], rel=1e-5, nan_ok=True)
    assert len(clean_flights(points)) > 0.7 * len(points)


def test_addresses_stay_text_and_a_zero_is_no_callsign():
    points = read_flights(real("adsb/hongkong_arrivals"))

    assert {"7802e4", "060019"} <= set(points["icao24"])
    assert points.loc[points["source"].str.startswith("2018-06"), "callsign"].isna().all()


def test_heathrows_list_is_joined_and_its_double_recordings_are_merged():
    flights = clean_flights(read_flights(real("adsb/heathrow")))

    assert set(flights.query("callsign == 'GFA003'")["typecode"]) == {"A332"}
    assert not flights.duplicated(["icao24", "timestamp"]).any()
    # 39 aircraft; one keeps a scrap of its second recording, which began far from the first.
    assert flights["flight_id"].nunique() == 40


def test_toulouse_keeps_its_ids_and_loses_its_wild_values():
    flights = clean_flights(read_flights(real("adsb/toulouse_arrivals")))

    # FHRDG's id holds two journeys, seven hours apart.
    assert (flights["given_id"].nunique(), flights["flight_id"].nunique()) == (100, 101)
    assert "AFR14VB_022_2024_10_5" in set(flights["flight_id"])
    assert flights.eval("-1500 <= altitude <= 62000 and 0 <= track < 360 and 0 <= groundspeed < 900").all()


IN_SI = FLIGHTS.assign(
    altitude=FLIGHTS["altitude"] * 0.3048,
    groundspeed=FLIGHTS["groundspeed"] * 1852 / 3600,
    vertical_rate=FLIGHTS["vertical_rate"] * 0.00508,
)
SAVED_AS = {
    "a.csv": FLIGHTS.to_csv(index=False),
    "semicolons.csv": "Export\n\n" + FLIGHTS.rename(columns=str.upper).to_csv(index=False, sep=";", decimal=","),
    "a.csv.gz": gzip.compress(FLIGHTS.to_csv().encode()),
    "a.parquet": FLIGHTS.to_parquet(),
    "lists.parquet": FLIGHTS.groupby(["icao24", "callsign"], sort=False).agg(list).reset_index().to_parquet(),
    "records.json": FLIGHTS.to_json(orient="records"),
    "columns.json.gz": gzip.compress(FLIGHTS.to_json(date_format="iso").encode()),
    "lines.jsonl": FLIGHTS.to_json(orient="records", lines=True),
    "units.csv": IN_SI.rename(
        columns={"altitude": "Altitude (m)", "groundspeed": "groundspeed [m/s]", "vertical_rate": "vertical rate (m/s)"}
    ).to_csv(index=False),
}


def read(tmp_path, name, content, **options):
    (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_flights(tmp_path / name, **options)


@pytest.mark.parametrize("name", SAVED_AS)
def test_each_way_of_saving_gives_the_same_points(name, tmp_path):
    points = read(tmp_path, name, SAVED_AS[name])

    np.testing.assert_allclose(points[list(NUMBERS)], FLIGHTS[list(NUMBERS)], atol=1e-6)
    assert points["timestamp"].tolist() == FLIGHTS["timestamp"].tolist()
    assert points["icao24"].tolist() == FLIGHTS["icao24"].tolist()


def test_a_users_layout_is_chosen_by_its_headings(tmp_path):
    names = {"timestamp": "t", "latitude": "y", "longitude": "x", "altitude": "level", "icao24": "hex"}
    mine = Layout(columns=names, units={"altitude": "FL"})
    content = FLIGHTS.assign(altitude=FLIGHTS["altitude"] / 100)[list(names)].rename(columns=names).to_csv(index=False)

    with pytest.raises(AirsideError, match=r"no layout under ingest\.layouts"):
        read(tmp_path, "mine.csv", content)
    points = read(tmp_path, "mine.csv", content, layouts={**shipped_layouts(), "mine": mine})

    np.testing.assert_allclose(points["altitude"], FLIGHTS["altitude"])


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"groundspeed": IN_SI["groundspeed"]}, "groundspeed is 0.5. times.*probably in m/s"),
        ({"groundspeed": FLIGHTS["groundspeed"] * 1.852}, "probably in km/h"),
        ({"altitude": IN_SI["altitude"]}, "Altitude is probably in m"),
        ({"altitude": FLIGHTS["altitude"] / 100}, "Altitude is probably in FL"),
        ({"vertical_rate": IN_SI["vertical_rate"]}, "vertical_rate is.*probably in m/s"),
        ({"track": np.radians(FLIGHTS["track"])}, "radians"),
        ({"latitude": FLIGHTS["longitude"], "longitude": FLIGHTS["latitude"]}, "swapped"),
        ({"latitude": np.radians(FLIGHTS["latitude"]), "longitude": np.radians(FLIGHTS["longitude"])}, "radians"),
        ({"icao24": "3.94E+04"}, "spreadsheet took for a number"),
    ],
)
def test_values_that_contradict_their_units_are_refused_with_the_likely_cause(change, message, tmp_path):
    with pytest.raises(AirsideError, match=f"a.csv.*{message}"):
        read(tmp_path, "a.csv", FLIGHTS.assign(**change).to_csv(index=False))


def test_two_aircraft_with_nothing_to_tell_them_apart_are_refused(tmp_path):
    both = pd.concat([flight(), flight(47, start=NOON + pd.Timedelta(seconds=2))]).drop(columns=["icao24", "callsign"])

    with pytest.raises(AirsideError, match="several aircraft"):
        read(tmp_path, "a.csv", both.to_csv(index=False))


@pytest.mark.parametrize(
    "change",
    [{"icao24": ["3944e1", None] * 60 + ["3944e1"]}, {"icao24": 0x3944E1}, {"groundspeed": 0, "track": 0}],
    ids=["blanks", "number", "zeros"],
)
def test_odd_but_clear_columns_give_the_one_flight(change, tmp_path):
    flights = clean_flights(read(tmp_path, "a.parquet", flight().assign(**change).to_parquet()))

    assert (len(flights), set(flights["icao24"])) == (121, {"3944e1"})
    np.testing.assert_allclose(flights["groundspeed"], 450, rtol=1e-3)


def test_a_missing_column_is_named(tmp_path):
    with pytest.raises(AirsideError, match=r"a\.csv has no column altitude"):
        read(tmp_path, "a.csv", FLIGHTS.drop(columns="altitude").to_csv(index=False))


def sbs_log(points):
    """A message of velocity, then one of position, for each point."""
    rows = []
    for point in points.itertuples():
        start = ["MSG", 4, 1, 1, "3944E1", 1, f"{point.timestamp:%Y/%m/%d}", f"{point.timestamp:%H:%M:%S}.000", "", ""]
        rows.append([*start, "AFR1", "", point.groundspeed, point.track, "", "", 0])
        rows.append([*start, "", int(point.altitude), "", "", point.latitude, point.longitude, ""])
    return [list(map(str, row)) for row in rows]


@pytest.mark.parametrize(
    "line",
    [
        ",".join,
        ", ".join,
        "\t".join,
        lambda row: ",".join(row).lower(),
        lambda row: ",".join(f'"{cell}"' for cell in row),
        lambda row: ";".join(row).replace(".", ",").replace("35000", "35.000").replace("2024/06/23", "23.06.2024"),
    ],
    ids=["receiver", "spaces", "tabs", "lower case", "quotes", "German spreadsheet"],
)
def test_an_sbs_log_reads_the_same_after_a_spreadsheet_saved_it(tmp_path, line):
    flown = flight(seconds=60).round(5).drop(columns="callsign")
    (tmp_path / "log.txt").write_text("Receiver 1\n\n" + "\n".join(map(line, sbs_log(flown))), "utf-8-sig")

    read = read_flights(tmp_path / "log.txt")

    pd.testing.assert_frame_equal(read[flown.columns], flown, check_dtype=False, check_categorical=False)


@pytest.mark.parametrize("start", [1719144000.0, 1719144000000, "2024-06-23T12:00:00Z"])
def test_the_offsets_of_a_trace_are_seconds_however_its_start_is_written(tmp_path, start):
    flown = flight(seconds=60)
    trace = [[5.0 * row.Index, row.latitude, row.longitude, 35_000, 450, row.track] for row in flown.itertuples()]
    (tmp_path / "trace.json").write_text(json.dumps({"icao": "3944e1", "timestamp": start, "trace": trace}))

    assert read_flights(tmp_path / "trace.json")["timestamp"].tolist() == flown["timestamp"].tolist()


def test_an_sbs_log_whose_hours_a_spreadsheet_dropped_is_refused(tmp_path):
    text = "\n".join(map(",".join, sbs_log(flight(seconds=60))))
    (tmp_path / "log.csv").write_text(text.replace(",12:", ","))

    with pytest.raises(AirsideError, match=r"line 1.*dropped the hours"):
        read_flights(tmp_path / "log.csv")
