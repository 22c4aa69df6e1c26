import json

import numpy as np
import pandas as pd
import pytest

from airside.errors import AirsideError
from airside.readers import read_metars
from airside.weather.metar import FLAGS, decode_metars

FOG, FINE = "24008KT 0400 FG VV001 03/03 Q1021", "24008KT 9999 FEW030 24/12 Q1021"
WEATHER = ["precipitation", "obscuration", "thunderstorms", "snow"]


def read(tmp_path, files, *flights, **options):
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    return read_metars(tmp_path, pd.Series(pd.to_datetime(list(flights), utc=True)), **options)


def times(reports):
    return reports["time"].dt.strftime("%Y-%m-%d %H:%M").tolist()


def iem(*rows):
    return {
        "asos.csv": "\n".join(["station,valid,metar", *(f"JFK,{valid},KJFK {stamp}Z {FINE}" for valid, stamp in rows)])
    }


@pytest.mark.parametrize(
    ("valid", "stamp", "expected"),
    [
        ("2024-02-01 06:51", "011151", "2024-02-01 11:51"),
        ("2024-02-29 21:51", "010251", "2024-03-01 02:51"),
        ("2025-01-01 05:30", "312030", "2024-12-31 20:30"),
        ("2024-02-01 12:00Z", "011151", "2024-02-01 11:51"),
        ("2024-02-01", "012351", "2024-02-01 23:51"),
    ],
)
def test_the_reports_own_stamp_gives_its_time(tmp_path, valid, stamp, expected):
    assert times(read(tmp_path, iem((valid, stamp)))) == [expected]


@pytest.mark.parametrize(
    ("valid", "stamp", "zone"),
    [
        ("2024-02-01 06:51", "020651", None),
        ("2024-02-01 06:51", "151151", None),
        ("2024-02-01 06:51Z", "011151", None),
        ("2024-02-01 06:51", "011151", "Europe/Paris"),
    ],
)
def test_a_row_and_a_stamp_that_no_zone_reconciles_are_refused(tmp_path, valid, stamp, zone):
    with pytest.raises(AirsideError, match=r"asos\.csv, line 2.*disagrees"):
        read(tmp_path, iem((valid, stamp)), timezone=zone)


@pytest.mark.parametrize(
    "line",
    [
        "202402011151 METAR {}=",
        "KJFK,2024,02,01,11,51,METAR {}=",
        "2024/02/01 11:51\n{}",
        "2024-02-01T06:51:00-05:00 {}",
        "Datum;Ort;Meldung\n01.02.2024 12:51;JFK;{}",
        "2024-02-01 {}",
    ],
)
def test_a_date_before_a_line_outweighs_the_flights_month(tmp_path, line):
    reports = read(tmp_path, {"a.txt": line.format(f"KJFK 011151Z {FINE}")}, "2024-08-01 12:00")

    assert times(reports) == ["2024-02-01 11:51"]


@pytest.mark.parametrize(
    ("december", "august"),
    [
        ("metar.202412", "metar.202508"),
        ("EGLL_2024-12.txt", "EGLL_2025-08.txt"),
        ("2024/12/egll.txt", "2025/08/egll.txt"),
        ("2024/12.txt", "2025/8.txt"),
        ("2024/Dec/egll.txt", "2025/August/egll.txt"),
        ("December 2024.txt", "aug2025.txt"),
        ("12-2024.txt", "08-2025.txt"),
        ("2025-09/20241205.txt", "2025-09/20250805_12.txt"),
    ],
)
def test_bare_lines_take_their_month_from_the_files_name(tmp_path, december, august):
    reports = read(tmp_path, {december: f"EGLL 051220Z {FOG}", august: f"EGLL 051220Z {FINE}"}, "2024-12-05 12:00")

    assert times(reports) == ["2024-12-05 12:20", "2025-08-05 12:20"]
    assert decode_metars(reports["report"])["visibility"].tolist() == [400, 9999]


@pytest.mark.parametrize(
    ("stamps", "days"),
    [
        ("010020 312350", "12-01 12-31"),
        ("312350 312320 010020", "12-01 12-31 12-31"),
        ("302350 010020 150020 312350 010000", "11-30 12-01 12-15 12-31 01-01"),
        ("150020 010020 310020 020020 160020", "12-01 12-02 12-15 12-16 12-31"),
    ],
)
def test_a_monthly_file_may_have_gaps_any_order_or_a_report_past_its_ends(tmp_path, stamps, days):
    reports = read(tmp_path, {"metar.202412": "\n".join(f"EGLL {each}Z {FINE}" for each in stamps.split())})

    assert [time[5:10] for time in times(reports)] == days.split()


def test_a_station_that_reports_only_after_the_months_end_follows_the_others(tmp_path):
    lines = f"EGLL 312350Z {FINE}\nEGLL 010020Z {FINE}\nEGKK 010050Z {FINE}"

    assert times(read(tmp_path, {"a.txt": lines}, "2019-02-01 00:30"))[-1] == "2019-02-01 00:50"


@pytest.mark.parametrize(
    ("name", "stamps"), [("metar.202411", "311220"), ("metar.202412", "151220 311220 051220"), ("august.txt", "051220")]
)
def test_days_that_the_name_does_not_place_are_refused(tmp_path, name, stamps):
    with pytest.raises(AirsideError, match=f"{name} has reports with no month"):
        read(tmp_path, {name: "\n".join(f"EGLL {each}Z {FINE}" for each in stamps.split())}, "2024-12-05 12:00")


@pytest.mark.parametrize("other", [FINE, FOG.replace("03/03", "04/03")])
def test_two_reports_that_differ_and_are_no_correction_are_refused(tmp_path, other):
    with pytest.raises(AirsideError, match=r"EGLL has two reports for 2024-12-05 12:20.*(a\.txt.*b|b\.txt.*a)\.txt"):
        read(tmp_path, {"a.txt": f"EGLL 051220Z {FOG}", "b.txt": f"EGLL 051220Z {other}"}, "2024-12-05 12:00")


@pytest.mark.parametrize(
    ("weaker", "standing"),
    [
        (FOG, f"{FOG} NOSIG RMK AO2"),
        ("24008KT 0400", FOG),
        ("NIL", FOG),
        (f"AUTO {FINE} RMK T02400120 MADISHF", FOG),
        (f"CCA {FINE}", f"CCB {FOG}"),
    ],
)
def test_what_feeds_do_to_one_report_is_no_conflict(tmp_path, weaker, standing):
    for order in ([weaker, standing], [standing, weaker]):
        reports = read(tmp_path, {"metar.202412": "\n".join(f"EGLL 051220Z {each}" for each in order)})

        assert reports["report"].tolist() == [f"EGLL 051220Z {standing}"]


def write_service_json(table, path):
    records = [
        {"icaoId": row.station, "obsTime": int(row.time.timestamp()), "reportTime": str(row.time.ceil("h"))}
        | {"metarType": "METAR", "rawOb": f"METAR {row.report}", "clouds": [{"cover": "FEW", "base": 3000}]}
        for row in table.itertuples()
    ]
    path.with_suffix(".json").write_text(json.dumps(records).replace("/", "\\/"))


def write_in_some_form(table, path, form, zone):
    local = table["time"].dt.tz_convert(zone)
    rows = pd.DataFrame({"valid": local.dt.tz_localize(None), "metar": table["report"]})
    ogimet = table["time"].dt.strftime("%Y%m%d%H%M METAR ") + table["report"] + "="
    writers = [
        lambda: rows.to_csv(path.with_suffix(".csv.xz"), index=False),
        lambda: rows.assign(valid=local).to_csv(path.with_suffix(".csv"), sep=";"),
        lambda: rows.to_excel(path.with_suffix(".xlsx"), index=False),
        lambda: rows.assign(valid=local).reset_index(drop=True).to_feather(path.with_suffix(".feather")),
        lambda: path.with_suffix(".txt").write_text("\n".join(ogimet)),
        lambda: write_service_json(table, path),
        lambda: [
            path.with_suffix(f".{month}").write_text("\n".join(part["report"]))
            for month, part in table.sort_values("time").groupby(table["time"].dt.strftime("%Y%m"))
        ],
    ]
    writers[form % len(writers)]()


@pytest.mark.parametrize("seed", range(8))
def test_the_same_reports_in_any_zone_order_format_split_or_overlap_give_the_same_table(tmp_path, seed):
    rng = np.random.default_rng(seed)
    # Summer time ends in Europe, and then the month does.
    moments = pd.date_range("2021-10-30 21:20Z", "2021-11-01 04:00Z", freq="30min")
    truth = pd.MultiIndex.from_product([moments, ["EGLL", "KJFK"]], names=["time", "station"]).to_frame(index=False)
    winds = [f"Z 240{speed:02d}KT 9999 FEW030 04/02 Q1021" for speed in rng.integers(40, size=len(truth))]
    truth["report"] = truth["station"] + truth["time"].dt.strftime(" %d%H%M") + winds
    zone = str(rng.choice(["Europe/London", "America/St_Johns", "Asia/Kathmandu", "Pacific/Auckland"]))
    home = rng.integers(3, size=len(truth))
    for part in range(3):
        rows = truth[(home == part) | (rng.random(len(truth)) < 0.3)].sample(frac=1, random_state=seed)
        write_in_some_form(rows, tmp_path / f"part{part}", seed + 2 * part, zone)

    reports = read_metars(tmp_path, timezone=zone if seed % 2 else None)

    pd.testing.assert_frame_equal(reports, truth[reports.columns], check_dtype=False)


def test_a_table_in_memory_of_bare_reports():
    table = pd.DataFrame({"metar": [f"EGLL 051220Z {FOG}"]})

    assert times(read_metars(table, month="2024-12")) == times(read_metars({"2024-12": table})) == ["2024-12-05 12:20"]


def decoded(groups):
    return decode_metars([f"KJFK 011151Z {groups} 12/08 A2992"]).iloc[0]


@pytest.mark.parametrize(
    ("group", "flags"),
    [
        ("+VCTSRA", {"thunderstorms", "precipitation"}),
        ("-VCTSSN", {"thunderstorms", "precipitation", "snow"}),
        ("TSSHRA BR", {"thunderstorms", "precipitation", "obscuration"}),
        ("VCSH", set()),
        ("BLSN", {"precipitation", "snow"}),
        ("R04R/2000V3000FT", set()),
    ],
)
def test_weather_groups(group, flags):
    assert decoded(f"24008KT 3SM {group} BKN010")[list(FLAGS)].to_dict() == {name: name in flags for name in FLAGS}


@pytest.mark.parametrize(("group", "metres"), [("10 SM", 9999), ("1 1/2 SM", 2414), ("M1/4SM", 402), ("8 KM", 8000)])
def test_a_visibility_apart_from_its_unit(group, metres):
    assert decoded(f"24008KT {group} BKN010")["visibility"] == pytest.approx(metres, abs=1)


@pytest.mark.parametrize(
    ("groups", "empty"),
    [
        ("24008KT 3SM +TSRQ BKN010", WEATHER),
        ("24008KT 3SM BR +TSRQ BKN010", ["precipitation", "thunderstorms", "snow"]),
        ("24008KT 3SM FEW010 BNK015", ["ceiling", "cover", "clouds"]),
        ("24008KT 3SM FEW010 OVC0I5CB", ["ceiling", "cover", "clouds"]),
        ("24008KT 3SM FEW010 ???", ["ceiling", "cover", "clouds", *WEATHER]),
        ("24008KT G25KT 3SM BKN010", ["gust"]),
        ("24008KT SM BKN010", ["visibility", *WEATHER]),
        ("24008KT 3SM ///005 FEW030", ["ceiling"]),
        ("24008KT 3SM BKN010 11/08 TSRA", WEATHER),
    ],
)
def test_a_group_that_is_not_understood_empties_only_what_it_could_bear_on(groups, empty):
    features = decoded(groups)

    assert set(features.index[features.isna()]) == set(empty)
