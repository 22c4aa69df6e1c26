"""A ready table of half hours with holding, like the one published with the holding paper."""

import re
from pathlib import Path

import numpy as np
import pandas as pd

from airside.arrays import Floats
from airside.errors import AirsideError
from airside.readers.regulations import causes
from airside.readers.sources import InputFiles
from airside.readers.table import UserTable, read_table
from airside.readers.times import Clock, utc_times
from airside.weather.metar import FEATURES, FLAGS, MOST_VISIBILITY_M, NO_CEILING_M

_SPELLINGS = {name: [name] for name in FEATURES} | {
    "reason": ["reason"],
    "fuel": ["fuel", "fuel_kg"],
    "flights": ["holding_flights"],
    "airport": ["airport"],
    "time": ["start", "start_time", "time", "timestamp"],
}
_RANGES = {"speed": (0, 75), "gust": (0, 110), "visibility": (0, 1e5), "ceiling": (0, 1e5), "cover": (0, 10)}
_TRUTH = {
    **dict.fromkeys(["true", "t", "yes", "y", "wahr", "vrai", "1", "1.0", "1,0"], 1.0),
    **dict.fromkeys(["false", "f", "no", "n", "falsch", "faux", "0", "0.0", "0,0"], 0.0),
}
_ADVICE = "docs/holding.md lists the columns of a holding table."


def read_holding_table(files: InputFiles, day_first: bool | None = None) -> pd.DataFrame:
    """The weather, `given` cause, `fuel_kg` and `holding_flights` of each row, with `airport` and `start` if named."""
    tables = [read_holding_file(path, day_first).assign(source=source) for path, source in files.labels().items()]
    return pd.concat(tables, ignore_index=True)


def read_holding_file(path: Path, day_first: bool | None) -> pd.DataFrame:
    table = read_table(path, _SPELLINGS, FEATURES, _ADVICE, [*FLAGS, "reason", "airport", "time"])
    cells = table.cells
    periods = pd.DataFrame({name: table.numbers(name, within=span) for name, span in _RANGES.items()}, cells.index)
    _check_units(table, periods)
    # A blank gust or ceiling is how tables say that there was none.
    periods["gust"] = periods["gust"].mask(periods["gust"].isna() & periods["speed"].notna(), 0)
    periods["ceiling"] = periods["ceiling"].mask(periods["ceiling"].isna() & (periods["cover"] <= 4), NO_CEILING_M)
    periods = periods.assign(
        visibility=periods["visibility"].clip(upper=MOST_VISIBILITY_M),
        ceiling=periods["ceiling"].clip(upper=NO_CEILING_M),
        **{name: _flags(table, name) for name in FLAGS},
        airport=cells.get("airport"),
        start=utc_times(table, "time", Clock(None, day_first, "holding_table")) if "time" in cells else pd.NaT,
        given=causes(table, "reason") if "reason" in cells else None,
        fuel_kg=table.numbers("fuel", within=(0, 1e7)) if "fuel" in cells else np.nan,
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
        if is_suspect or re.search(r"[(\[]\s*(kts?|knots|ft|feet|km|mi|sm)\s*[)\]]", table.headings[name].lower()):
            raise AirsideError(f"{table.path}, column '{table.headings[name]}': these look like {theirs}. Give {ours}.")


def _flags(table: UserTable, name: str) -> Floats:
    text = table.cells[name].astype("string").str.strip().str.lower()
    if (wrong := text.notna() & ~text.isin(_TRUTH)).any():
        table.refuse(name, wrong, "is neither true nor false.")
    return text.map(_TRUTH).to_numpy(float)
