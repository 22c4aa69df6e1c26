"""The table to augment, in the formats and zones that other inputs may have."""

import pandas as pd
import pytest

from airside.errors import AirsideError
from airside.readers.labelled_table import read_labelled_table
from airside.readers.sources import as_input

TABLE = pd.DataFrame(
    {
        "kind": ["fog", "none", "fog"],
        "count": pd.array([1, None, 3], "Int64"),
        "speed": [1.5, 2.0, 3.25],
        "code": ["007", "12", "9"],
        "is_night": [True, False, True],
    }
)


def read(path, timezone=None):
    return read_labelled_table(as_input("table", path, timezone=timezone), "kind").rows


def in_sheets(path):
    with pd.ExcelWriter(path, engine="openpyxl") as writer:
        pd.DataFrame({"Notes": ["From the tower"]}).to_excel(writer, sheet_name="About", index=False)
        TABLE[:1].to_excel(writer, sheet_name="May", index=False, startrow=2)
        TABLE[1:].to_excel(writer, sheet_name="June", index=False)


WRITERS = {
    "a.xlsx": in_sheets,
    "a.jsonl": lambda path: TABLE.to_json(path, orient="records", lines=True),
    "a.feather": TABLE.to_feather,
    "a.csv.xz": lambda path: TABLE.to_csv(path, index=False),
}


@pytest.mark.parametrize("name", WRITERS)
def test_format_gives_the_same_rows(name, tmp_path):
    WRITERS[name](tmp_path / name)

    pd.testing.assert_frame_equal(read(tmp_path / name), TABLE, check_index_type=False)


def test_zones_shift_times_but_not_dates(tmp_path):
    (tmp_path / "a.csv").write_text(
        "kind,start (UTC+8),end (planned),seen,built (local)\n"
        "fog,2024-02-01 14:00,2024-02-01 07:00,2024-02-01 07:00 UTC+1,1969-02-09\n"
    )

    _, *times, built = read(tmp_path / "a.csv", "Europe/Paris").iloc[0]

    assert times == [pd.Timestamp("2024-02-01 06:00Z")] * 3
    assert built == pd.Timestamp("1969-02-09", tz="UTC")


def test_local_times_need_their_zone(tmp_path):
    (tmp_path / "a.csv").write_text("kind,time (local)\nfog,2024-02-01 14:00\n")

    with pytest.raises(AirsideError, match=r"a\.csv.*local time.*timezones\.table"):
        read(tmp_path / "a.csv")
