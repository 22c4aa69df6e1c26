import numpy as np
import pandas as pd
import pytest

from airside.errors import AirsideError
from airside.readers import read_metars
from airside.readers.sources import InputFiles
from airside.weather.metar import decode_metars
from tests.support import real

KT, FT, MILE = 1852 / 3600, 0.3048, 1609.344


def decoded(groups):
    return decode_metars([f"EGLL 011220Z {groups}"]).iloc[0]


def read(tmp_path, text, *times, **options):
    (tmp_path / "metars.txt").write_text(text)
    when = pd.Series(pd.to_datetime(list(times), utc=True))
    return read_metars(InputFiles(paths=(tmp_path / "metars.txt",)), when, **options)


def stamps(reports):
    return reports["time"].dt.strftime("%Y-%m-%d %H:%M").tolist()


@pytest.mark.parametrize(
    ("groups", "expected"),
    [
        ("24008KT 0400 FG VV001 03/03", {"visibility": 400, "ceiling": 30, "cover": 10, "obscuration": 1}),
        ("24008G25KT CAVOK 10/02", {"speed": 8 * KT, "gust": 25 * KT, "visibility": 9999, "ceiling": 3048, "cover": 0}),
        ("200/07KT 4000E SCT010 OVC020", {"speed": 7 * KT, "visibility": 4000, "ceiling": 2000 * FT, "cover": 8}),
        ("05MPS 1 1/2SM -SN BR BKN004", {"visibility": 1.5 * MILE, "snow": 1, "precipitation": 1, "obscuration": 1}),
        ("24005MPS 6000 +TSRA FEW020CB", {"speed": 5, "thunderstorms": 1, "clouds": 1, "ceiling": 3048, "cover": 2}),
        ("24008KT 9999 FEW030 TEMPO 0500 TSRA BKN002CB", {"visibility": 9999, "thunderstorms": 0, "ceiling": 3048}),
        ("24008KT 9999 NCD 12/08 Q1012 RETS RMK TS OHD", {"thunderstorms": 0, "cover": 0}),
    ],
)
def test_groups_are_decoded_as_the_code_form_defines_them(groups, expected):
    assert decoded(groups)[list(expected)].to_dict() == pytest.approx(expected, rel=0.02)


@pytest.mark.parametrize(
    ("groups", "unknown"),
    [
        ("NIL", ["speed", "visibility", "ceiling", "cover", "precipitation", "clouds"]),
        ("AUTO /////KT //// // ////// 12/08", ["speed", "gust", "visibility", "ceiling", "thunderstorms"]),
        ("24008KT 9999 BKN/// 12/08", ["ceiling"]),
        ("24008KT 9999 12/08 Q1012", ["ceiling", "cover"]),
    ],
)
def test_what_is_not_reported_is_not_fine_weather(groups, unknown):
    assert decoded(groups)[unknown].isna().all()


def agreement(ours, theirs, tolerance):
    return np.isclose(ours, theirs, rtol=0.03, atol=tolerance)[theirs.notna()].mean()


def check_against(raw, speed_kt, gust_kt, miles, covers, bases_ft):
    ours = decode_metars(raw)
    ceiling_ft = pd.concat(
        [base.where(cover.isin(["BKN", "OVC", "VV"])) for cover, base in zip(covers, bases_ft, strict=True)], axis=1
    )
    visibility = (miles * MILE).clip(upper=9999).mask(raw.str.contains(" //// "))

    assert agreement(ours["speed"], speed_kt * KT, 0.3) >= 0.995
    assert agreement(ours["gust"], gust_kt * KT, 0.3) >= 0.995
    assert agreement(ours["visibility"], visibility, 20) >= 0.995
    assert agreement(ours["ceiling"], ceiling_ft.min(axis=1).clip(upper=10_000) * FT, 1) >= 0.995


def test_decoding_agrees_with_noaa():
    noaa = pd.read_csv(real("metar/noaa/metars.cache.csv"), skiprows=5)
    miles = noaa["visibility_statute_mi"].replace({"6+": "7", "10+": "10"}).astype(float)
    layers = ["", ".1", ".2", ".3"]
    covers = [noaa[f"sky_cover{each}"] for each in layers] + [pd.Series("VV", noaa.index)]
    bases = [noaa[f"cloud_base_ft_agl{each}"] for each in layers] + [noaa["vert_vis_ft"]]

    check_against(noaa["raw_text"], noaa["wind_speed_kt"], noaa["wind_gust_kt"], miles, covers, bases)


def test_decoding_agrees_with_iem():
    iem = pd.read_csv(real("metar/iem/asos.txt"), na_values="M", dtype={f"skyc{each}": "string" for each in "1234"})
    covers, bases = [iem[f"skyc{each}"].str.strip() for each in "1234"], [iem[f"skyl{each}"] for each in "1234"]

    check_against(iem["metar"], iem["sknt"], iem["gust"], iem["vsby"], covers, bases)


@pytest.mark.parametrize(
    ("name", "count", "first"),
    [
        ("iem/asos.txt", 1390, "2020-05-23 00:12"),
        ("ogimet/metar.txt", 1491, "2025-07-01 00:00"),
        ("noaa/metars.cache.csv", 4909, "2025-01-27 21:11"),
    ],
)
def test_real_files_give_the_reports_that_their_notes_count(name, count, first):
    reports = read_metars(InputFiles(paths=(real(f"metar/{name}"),)))

    assert len(reports) == pytest.approx(count, abs=2)  # two of NOAA's are garbled
    assert stamps(reports)[0] == first


BARE = ["EGLL 312350Z 24008KT 0400 FG VV001 03/03 Q1021", "EGLL 010020Z 24008KT 9999 FEW030 04/02 Q1021"]


@pytest.mark.parametrize("lines", [BARE, BARE[::-1], [line.lower() + "=" for line in BARE]])
def test_bare_lines_take_their_month_from_the_flights(tmp_path, lines):
    reports = read(tmp_path, "\n".join(lines), "2019-01-31 23:40", "2019-02-01 00:30")

    assert stamps(reports) == ["2019-01-31 23:50", "2019-02-01 00:20"]


def test_a_month_that_the_flights_leave_open_is_asked_for(tmp_path):
    times = ("2019-01-01 00:30", "2019-02-01 00:30")

    with pytest.raises(AirsideError, match=r"2019-01 or 2019-02.*metar_month"):
        read(tmp_path, BARE[1], *times)
    assert stamps(read(tmp_path, BARE[1], *times, month="2019-02")) == ["2019-02-01 00:20"]


def test_ogimet_lines_keep_their_own_date_and_may_wrap(tmp_path):
    text = "# METAR from LFBO\n202111300650 METAR LFBO 300650Z 31012KT 6000\n       BKN009 07/06 Q1012=\n"
    text += "202111300500 TAF LFBO 300500Z 3006/0112 31010KT 0300 FG=\n"

    reports = read(tmp_path, text, "2022-03-03 12:00")

    assert stamps(reports) == ["2021-11-30 06:50"]
    assert decode_metars(reports["report"]).iloc[0][["visibility", "ceiling"]].tolist() == [6000, 274]


def test_a_correction_replaces_its_original_wherever_it_stands(tmp_path):
    lines = [
        "202111300650 METAR COR LFBO 300650Z 31012KT 0600 BKN009=",
        "202111300650 METAR LFBO 300650Z 31012KT 6000 BKN009=",
    ]

    for order in (lines, lines[::-1]):
        assert decode_metars(read(tmp_path, "\n".join(order))["report"])["visibility"].tolist() == [600]


def test_a_file_without_reports_is_refused(tmp_path):
    with pytest.raises(AirsideError, match="holds no METAR"):
        read(tmp_path, "station,valid,tmpf\nEHAM,2020-05-23 00:25,57\n")
