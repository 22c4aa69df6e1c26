"""One table of points, in traffic's names and units, from a table in any layout."""

import re
from collections.abc import Callable

import numpy as np
import pandas as pd

from airside.flights.units import M_PER_FT, MPS_PER_FPM, MPS_PER_KT
from airside.readers.flights.layouts import LABELS, NUMBERS, Units
from airside.readers.table import UserTable
from airside.readers.times import Clock, utc_times

TO_OUR_UNIT = {
    "altitude": {"ft": 1.0, "m": 1 / M_PER_FT, "FL": 100.0},
    "groundspeed": {"kt": 1.0, "m/s": 1 / MPS_PER_KT, "km/h": 1 / 3.6 / MPS_PER_KT},
    "vertical_rate": {"ft/min": 1.0, "m/s": 1 / MPS_PER_FPM, "ft/s": 60.0},
}
_TRUE_WORDS = {"true", "t", "1", "1.0", "-1", "-1.0", "yes", "y", "wahr", "vrai"}
_NO_LABEL = {"", "0", "000000", "nan", "none", "null", "n/a"}


def stated_units(table: UserTable, units: Units) -> Units:
    """The layout's units, unless a heading such as `altitude (m)` gives its own."""
    stated = {
        name: unit
        for name, factors in TO_OUR_UNIT.items()
        for unit in factors
        if re.search(rf"[(\[]\s*{unit}\s*[)\]]", table.headings.get(name, ""), re.IGNORECASE)
    }
    return units.model_copy(update=stated)


def as_points(table: UserTable, units: Units, day_first: bool | None) -> pd.DataFrame:
    """Every column is there, empty where the file has none. Labels are categories."""
    cells = table.cells
    if "position" in cells:
        halves = cells["position"].astype("string").str.extract(r"^\s*([^,; ]+)\s*[,; ]\s*(.*)$")
        halves[0] = halves[0].fillna(cells["position"].astype("string"))
        cells = cells.assign(latitude=halves[0], longitude=halves[1])
        headings = table.headings | dict.fromkeys(["latitude", "longitude"], table.headings["position"])
        table = UserTable(table.path, cells, headings, table.row_word)
    on_ground = np.zeros(len(cells), bool)
    if "onground" in cells:
        on_ground |= _mapped(cells["onground"], lambda text: text.str.lower().isin(_TRUE_WORDS), False)
    if not pd.api.types.is_numeric_dtype(cells["altitude"]):
        says_ground = _mapped(cells["altitude"], lambda text: text.str.lower() == "ground", False)
        cells = cells.assign(altitude=cells["altitude"].mask(says_ground))
        table, on_ground = UserTable(table.path, cells, table.headings, table.row_word), on_ground | says_ground
    time = utc_times(table, "timestamp", Clock(None, day_first))
    points = {"timestamp": time, "onground": on_ground, "position_age_s": np.nan}
    for name in NUMBERS:
        factor = TO_OUR_UNIT[name][getattr(units, name)] if name in TO_OUR_UNIT else 1.0
        points[name] = table.numbers(name) * factor if name in cells else np.full(len(cells), np.nan)
    if not any((np.abs(points[name]) > 0).any() for name in ("groundspeed", "track")):
        points["groundspeed"] = points["track"] = np.nan  # zeros that stand for nothing
    if "position_time" in cells and cells["position_time"].notna().any():
        dated = UserTable(table.path, cells[cells["position_time"].notna()], table.headings, table.row_word)
        points["position_age_s"] = (time - utc_times(dated, "position_time", Clock(None, day_first))).dt.total_seconds()
    points |= _with_blanks_filled(as_labels(table)).items()
    return pd.DataFrame(points, copy=False).set_axis(pd.RangeIndex(len(cells)), copy=False)


def as_labels(table: UserTable) -> pd.DataFrame:
    """The columns of text, trimmed. An ICAO address is six hex digits in lower case."""
    labels = pd.DataFrame(index=table.cells.index)
    for name in LABELS:
        codes, spellings = pd.factorize(table.cells[name]) if name in table.cells else (np.full(len(labels), -1), [])
        text = pd.Series(np.asarray(spellings, object), dtype=object).map(_as_text).astype(object).str.strip()
        if name == "icao24":
            if pd.api.types.is_numeric_dtype(spellings) and np.max(np.asarray(spellings), initial=0) > 999_999:
                text = text.map(lambda number: f"{int(number):x}")  # the 24 bits as a number
            if (mangled := text.str.fullmatch(r"\d[.,]\d+E\+\d+").astype(bool)).any():
                wrong = pd.Series(np.append(mangled, False)[codes], labels.index)
                table.refuse(name, wrong, "is an address that a spreadsheet took for a number. Export it as text.")
            text = text.str.lower().str.removeprefix("0x").str.zfill(6)
        is_label = text != "" if name == "flight_id" else ~text.str.lower().isin(_NO_LABEL)
        merged, names = pd.factorize(text.where(is_label))
        labels[name] = pd.Categorical.from_codes(np.append(merged, -1)[codes], pd.Index(names, dtype=object))
    return labels


def _with_blanks_filled(labels: pd.DataFrame) -> pd.DataFrame:
    """Some receivers name the aircraft only on some rows."""
    name = next((name for name in ("icao24", "flight_id", "callsign") if labels[name].notna().any()), "icao24")
    for other in ("flight_id", "callsign"):
        if other != name and labels[name].isna().any() and labels[other].notna().any():
            labels[name] = labels[name].fillna(labels[name].groupby(labels[other], observed=True).ffill())
    if labels[name].isna().any() and labels[["icao24", "flight_id", "callsign"]].nunique().max() == 1:
        labels[name] = labels[name].ffill().bfill()
    return labels


def _as_text(value: object) -> str:
    return str(int(value)) if isinstance(value, float) and value.is_integer() else str(value)


def _mapped(column: pd.Series, convert: Callable[[pd.Series], pd.Series], if_empty: bool) -> np.ndarray:
    """Convert each distinct spelling once."""
    codes, spellings = pd.factorize(column)
    return np.append(convert(pd.Series(spellings, dtype=object).astype(str).str.strip()), if_empty)[codes]
