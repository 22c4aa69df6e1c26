"""Echo-top readers, against the check values published with each data set and against files made here."""

import sys

import numpy as np
import pandas as pd
import pytest
import xarray as xr
from pyproj import Geod

from airside.errors import AirsideError
from airside.flights import clean_flights
from airside.flights.settings import Cleaning
from airside.readers import read_flights
from airside.readers.echo_tops.files import read_echo_tops
from airside.readers.echo_tops.nexrad import read_gates
from tests.support import real
from tests.weather.made import NOON_S, tops_file

NEXRAD = "weather/nexrad/KOUN_SDUS74_EETTLX_201305202016"


def times_of(tops):
    return pd.to_datetime(tops.issued_s, unit="s").astype(str).tolist()


def highest_cells(frame):
    return np.argwhere(frame == np.nanmax(frame))


def test_ciws_check_values():
    tops = read_echo_tops(real("weather/ciws"))

    first, second = tops.frames([0, 1])

    assert (tops.shape, times_of(tops)) == ((2, 3520, 5120), ["2019-01-31 20:50:00", "2019-01-31 20:52:30"])
    assert [((each > 0).sum(), np.nanmax(each), len(highest_cells(each))) for each in (first, second)] == [
        (218_166, 42_000, 13),
        (219_276, 42_000, 11),
    ]
    assert highest_cells(first)[0].tolist() == [3438, 958]
    assert tops.lattice.place_of(3438, 958) == pytest.approx((51.167, -121.215), abs=1e-3)
    assert np.isnan(first).mean() == pytest.approx(0.37, abs=0.01)


def test_nexrad_check_values():
    pytest.importorskip("metpy", reason="needs the extra `radar`")
    gates, _ = read_gates(real(NEXRAD))
    tops = read_echo_tops(real(NEXRAD))

    assert ((gates > 0).sum(), np.nanmax(gates), len(highest_cells(gates))) == (27_621, 60_000, 11)
    assert highest_cells(gates)[0].tolist() == [214, 178]
    assert times_of(tops) == ["2013-05-20 20:20:50"]
    latitude, longitude = tops.lattice.place_of(*highest_cells(tops[0]).T)
    assert Geod(ellps="WGS84").inv(longitude, latitude, 0 * longitude - 98.37, 0 * latitude + 34.0)[2].min() < 1500
    assert np.isnan(tops[0][0, 0])  # a corner lies beyond the radar's range


def test_nexrad_without_metpy_names_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "metpy.io", None)

    with pytest.raises(AirsideError, match="--extra radar"):
        read_echo_tops(real(NEXRAD))


def test_knmi_check_values():
    tops = read_echo_tops(real("weather/knmi"))

    assert (tops.shape, times_of(tops)) == ((1, 765, 700), ["2020-04-30 13:15:00"])
    assert (tops[0] > 0).sum() == 12_527 - 32  # the byte 1 is a height of 0
    assert (np.nanmax(tops[0]), highest_cells(tops[0]).tolist()) == (pytest.approx(30_897, abs=1), [[596, 467]])
    assert tops.lattice.place_of(596, 467) == pytest.approx((50.577, 6.282), abs=1e-3)
    assert np.isnan(tops[0][0, 0])


def test_deeptp_highest_top_and_time_offset():
    tops = read_echo_tops(real("weather/deeptp"))

    assert (tops.shape, times_of(tops)[129]) == ((743, 313, 553), "2013-08-06 10:00:00")
    frame = tops[129]
    row, column = tops.lattice.cells_at(np.array([41.603]), np.array([-97.308])).round().astype(int)
    assert (np.nanmax(frame), len(highest_cells(frame)), frame[row, column]) == (69_000, 16, 69_000)


@pytest.mark.full
def test_deeptp_storms_without_a_top_are_unknown_and_not_clear():
    tops = read_echo_tops(real("weather/deeptp"))

    counts = np.sum([((each > 0).sum(), np.isfinite(each).sum()) for each in tops.frames(range(743))], axis=0)

    assert counts.tolist() == [597_600 - 51_465, 743 * 138_934 - 51_465]


def test_deeptp_tracks_take_nothing_from_the_next_point():
    path = real("weather/deeptp/flight_tracks.csv")
    points = read_flights(path)

    flights = clean_flights(points, Cleaning(max_gap_s=310))

    assert (len(points), points["flight_id"].nunique(), points["altitude"].iloc[0]) == (16_436, 169, 1000)
    assert points[["groundspeed", "track"]].isna().all(axis=None)
    assert len(flights) > 0.98 * len(points)


@pytest.mark.parametrize(("units", "value"), [("m", 9144), ("km", 9.144), ("kft", 30), ("feet", 30_000)])
def test_units_become_feet(tmp_path, units, value):
    assert read_echo_tops(tops_file(tmp_path / "a.nc", value, units=units))[0] == pytest.approx(30_000)


def test_axes_may_come_in_any_order_and_longitudes_from_0_to_360(tmp_path):
    field = np.zeros((5, 4))
    field[3, 1] = 12.0
    coordinates = {"lon": np.arange(260.0, 265), "lat": [43.0, 42, 41, 40], "time": pd.Timestamp("2024-01-01")}
    xr.Dataset({"EchoTop": (("lon", "lat"), field, {"units": "km"})}, coordinates).to_netcdf(tmp_path / "a.nc")

    tops = read_echo_tops(tmp_path)

    assert tops.lattice.cells_at(np.array([42.0]), np.array([-97.0])).T.tolist() == highest_cells(tops[0]).tolist()


def test_only_a_frame_already_issued_and_still_fresh_is_used(tmp_path):
    for name, minutes in (("b", [0, 5]), ("a", [10, 15])):
        tops_file(tmp_path / f"{name}.nc", 0.0, minutes)
    (tmp_path / "notes.txt").write_text("from the radar")

    tops = read_echo_tops(tmp_path, delay_s=60)

    assert tops.latest(NOON_S + np.array([59, 60, 659, 660, 1560, 1561])).tolist() == [-1, 0, 1, 2, 3, -1]
    assert any("notes.txt" in note for note in tops.notes)


def test_rainfall_is_not_taken_for_echo_tops():
    with pytest.raises(AirsideError, match=r"holds no echo tops.*precipitation"):
        read_echo_tops(real("weather/bom"))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"units": "dBZ"}, "units of echo_top are 'dBZ'"),
        ({"units": "km"}, "higher than any storm"),
        ({"latitude": np.array([44, 45, 47.0])}, "not evenly spaced"),
    ],
)
def test_a_wrong_file_is_refused(tmp_path, options, message):
    with pytest.raises(AirsideError, match=message):
        read_echo_tops(tops_file(tmp_path / "a.nc", 9000.0, **options))[0]


def test_two_grids_are_refused(tmp_path):
    tops_file(tmp_path / "a.nc", 0.0)
    tops_file(tmp_path / "b.nc", 0.0, latitude=np.arange(10.0, 13))

    with pytest.raises(AirsideError, match="different grids"):
        read_echo_tops(tmp_path)


@pytest.mark.parametrize(
    "name", [NEXRAD, "weather/knmi/RAD_NL25_ETH_NA_202004301315.h5", "weather/deeptp/gridded_storm.npz"]
)
def test_a_file_cut_short_is_named(tmp_path, name):
    (tmp_path / "cut").write_bytes(real(name).read_bytes()[:9000])

    with pytest.raises(AirsideError, match="cut is damaged"):
        read_echo_tops(tmp_path)[0]
