"""A ready table of half hours with holding, like the one published with the holding paper."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from airside.arrays import Floats
from airside.errors import AirsideError
from airside.readers.metars.groups import FEATURES, FLAGS, MOST_VISIBILITY_M, NO_CEILING_M
from airside.readers.regulations import causes
from airside.readers.sources import as_input
from airside.readers.spelling.units import factor
from airside.readers.table import UserTable, read_table
from airside.readers.times import Clock, utc_times

_SPELLINGS = {name: [name] for name in FEATURES} | {
    "reason": ["reason"],
    "fuel": ["fuel", "fuel_kg"],
    "flights": ["holding_flights"],
    "airport": ["airport"],
    "time": ["start", "start_time", "time", "timestamp"],
}
# Each one's unit, and the most that it can be.
_AMOUNTS = {
    "speed": ("m/s", 75),
    "gust": ("m/s", 110),
    "visibility": ("m", 1e5),
    "ceiling": ("m", 1e5),
    "cover": ("okta", 10),
}
_REMARKS = ("agl",)
_TRUTH = {
    **dict.fromkeys(["true", "t", "yes", "y", "wahr", "vrai", "1", "1.0", "1,0"], 1.0),
    **dict.fromkeys(["false", "f", "no", "n", "falsch", "faux", "0", "0.0", "0,0"], 0.0),
}
_ADVICE = "docs/your-data.md lists the columns of a holding table."


def read_holding_table(files: Any, day_first: bool | None = None, *, timezone: str | None = None) -> pd.DataFrame:
    """The weather, `given` cause, `fuel_kg` and `holding_flights` of each row, with `airport` and `start` if named.

    `files` is a path, URL or table, or several. `timezone` is the IANA zone of times that carry none.
    """
    files = as_input("holding_table", files, timezone=timezone)
    if not files.paths:
        raise AirsideError("holding_table: no table was given.")
    tables = [
        read_holding_file(path, day_first, files.timezone).assign(source=name) for path, name in files.labels().items()
    ]
    return _without_repeats(pd.concat(tables, ignore_index=True))


def _without_repeats(periods: pd.DataFrame) -> pd.DataFrame:
    """A half hour counts once. Rows are often equal by chance, unless they have a time or decimals of fuel."""
    values = periods.drop(columns="source").round(2)
    is_named = periods["airport"].notna() & periods["start"].notna()
    values["nth"] = values.groupby([*values, periods["source"]], dropna=False).cumcount().mask(is_named, 0)
    periods = periods[~(values.duplicated() & (periods["start"].notna() | (periods["fuel_kg"] % 1 > 0)))]
    named = periods.dropna(subset=["airport", "start"])
    if (is_twice := named.duplicated(["airport", "start"], keep=False)).any():
        (airport, start), rows = next(iter(named[is_twice].groupby(["airport", "start"])))
        raise AirsideError(
            f"holding_table: {airport} has rows for {start:%Y-%m-%d %H:%M} UTC that differ, in "
            f"{' and '.join(rows['source'].unique())}. Keep one row for each airport and half hour."
        )
    return periods.reset_index(drop=True)


def read_holding_file(path: Path, day_first: bool | None, timezone: str | None = None) -> pd.DataFrame:
    table = read_table(path, _SPELLINGS, FEATURES, _ADVICE, [*FLAGS, "reason", "airport", "time"])
    cells = table.cells
    amounts = {
        name: table.numbers(name, unit=unit, remarks=_REMARKS, within=(0, most))
        for name, (unit, most) in _AMOUNTS.items()
    }
    periods = pd.DataFrame(amounts, cells.index)
    _check_units(table, periods)
    # A blank gust or ceiling is how tables say that there was none.
    periods["gust"] = periods["gust"].mask(periods["gust"].isna() & periods["speed"].notna(), 0)
    periods["ceiling"] = periods["ceiling"].mask(periods["ceiling"].isna() & (periods["cover"] <= 4), NO_CEILING_M)
    periods = periods.assign(
        visibility=periods["visibility"].clip(upper=MOST_VISIBILITY_M),
        ceiling=periods["ceiling"].clip(upper=NO_CEILING_M),
        **{name: _flags(table, name) for name in FLAGS},
        airport=cells.get("airport"),
        start=utc_times(table, "time", Clock(timezone, day_first, "holding_table")) if "time" in cells else pd.NaT,
        given=causes(table, "reason") if "reason" in cells else None,
        fuel_kg=table.numbers("fuel", unit="kg", within=(0, 1e7)) if "fuel" in cells else np.nan,
        holding_flights=table.numbers("flights", within=(0, 1e4)) if "flights" in cells else np.nan,
    )
    return periods.astype({"airport": "string", "given": "string"}).assign(
        start=pd.to_datetime(periods["start"], utc=True)
    )


def _check_units(table: UserTable, periods: pd.DataFrame) -> None:
    speed, visibility, ceiling = (periods[name].dropna() for name in ("speed", "visibility", "ceiling"))
    signs = {
        "speed": ("knots", "m/s", (speed % 1 == 0).all() and speed.median() > 6),
        "visibility": ("kilometres or miles", "metres", 0 < visibility.max() <= 100),
        "ceiling": ("feet", "metres", (ceiling % 100 == 0).all() and ceiling.max() > NO_CEILING_M),
    }
    for name, (theirs, ours, is_suspect) in signs.items():
        if is_suspect and not table.stated_unit(name, _REMARKS):
            raise AirsideError(
                f"{table.path}, column '{table.headings[name]}': these look like {theirs}, and not {ours}. "
                "Put their unit in brackets after the heading."
            )
    is_converted = factor(table.stated_unit("speed") or "m/s", "m/s") != 1
    if is_converted and not table.stated_unit("gust") and (periods["gust"] > 0).any():
        raise AirsideError(f"{table.path}: 'gust' has no unit, and 'speed' is not in m/s. Put the unit after both.")


def _flags(table: UserTable, name: str) -> Floats:
    text = table.cells[name].astype("string").str.strip().str.lower()
    if (wrong := text.notna() & ~text.isin(_TRUTH)).any():
        table.refuse(name, wrong, "is neither true nor false.")
    return text.map(_TRUTH).to_numpy(float)
