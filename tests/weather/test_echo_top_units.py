"""Zones, units and compression of echo tops in netCDF."""

import gzip

import netCDF4
import pytest

from airside.readers.echo_tops.files import read_echo_tops
from airside.readers.sources import as_input
from tests.weather.made import NOON, NOON_S, tops_file


@pytest.mark.parametrize(
    ("in_units", "timezone"), [(" UTC+8", None), ("", "Asia/Hong_Kong"), (" +08:00", "Asia/Tokyo")]
)
def test_frames_in_local_time_and_flight_levels(in_units, timezone, tmp_path):
    path = tops_file(tmp_path / "a.nc", 350, units="FL")
    with netCDF4.Dataset(path, "a") as file:
        file["time"].units = f"minutes since {NOON:%Y-%m-%d} 20:00:00{in_units}"
    (tmp_path / "a.nc.gz").write_bytes(gzip.compress(path.read_bytes()))

    tops = read_echo_tops(as_input("echo_tops", tmp_path / "a.nc.gz", timezone=timezone))

    assert tops.issued_s.tolist() == [NOON_S]
    assert tops[0].min() == tops[0].max() == pytest.approx(35_000)
