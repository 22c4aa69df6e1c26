"""One table of points, in traffic's names and units, from a table in any layout."""

import re
from collections.abc import Callable
from dataclasses import replace

import numpy as np
import pandas as pd

from airside.arrays import Ints
from airside.readers.flights.layouts import LABELS, OUR_UNITS, SELECTED_UNITS, Units
from airside.readers.table import UserTable
from airside.readers.times import Clock, own_times, utc_times
from airside.storage.labels import compact

_TRUE_WORDS = {"true", "t", "1", "1.0", "-1", "-1.0", "yes", "y", "wahr", "vrai"}
_NO_LABEL = {"", "0", "000000", "nan", "none", "null", "n/a", "unknown"}
_NO_LABELS = pd.CategoricalDtype(pd.Index([], dtype=object))
_MANGLED = re.compile(r"\d[.,]\d+E\+\d+")
_SQUAWK = re.compile(r"([0-7]{1,4})(?:[.,]0)?")
_WHOLE_NUMBER = re.compile(r"([0-9]{1,12})(?:[.,]0)?")
_SELECTED_REMARKS = ("mcp", "fcu", "fms", "magnetic")
_MOST_IN_SIX_DIGITS = 999_999
_MOST_UNTIMED = 0.05
_CLOCKS_AGREE = pd.Timedelta(minutes=1)


def as_points(table: UserTable, units: Units, clock: Clock) -> pd.DataFrame:
    """Every column is there, empty where the file has none. Labels are categories."""
    table, on_ground = _ground_apart(_with_latitude_and_longitude(table))
    cells, labels = table.cells, _with_blanks_filled(as_labels(table))
    aircraft = next((labels[name] for name in ("icao24", "flight_id", "callsign") if labels[name].notna().all()), None)
    time = _times(table, clock, aircraft)
    points = {"timestamp": time, "onground": on_ground, "position_age_s": np.nan}
    for name, unit in OUR_UNITS.items():
        is_given = name in cells
        points[name] = table.numbers(name, unit=unit, assumed=getattr(units, name)) if is_given else np.nan
    for name, unit in SELECTED_UNITS.items():
        points[name] = np.full(len(cells), np.nan, np.float32)
        if name in cells:
            points[name][:] = table.numbers(name, unit=unit, assumed=getattr(units, name), remarks=_SELECTED_REMARKS)
    if not any(np.any(np.abs(points[name]) > 0) for name in ("groundspeed", "track")):
        points["groundspeed"] = points["track"] = np.nan  # zeros that stand for nothing
    if "position_age" in cells:
        points["position_age_s"] = table.numbers("position_age", unit="s")
    elif (position_time := _where_given(table, "position_time", clock, aircraft)) is not None:
        points["position_age_s"] = (time - position_time).dt.total_seconds()
    points |= labels.items()
    return pd.DataFrame(points, copy=False).set_axis(pd.RangeIndex(len(cells)), copy=False)


def _with_latitude_and_longitude(table: UserTable) -> UserTable:
    """Also without the rows that have neither a time nor a place, as for an aircraft that was only heard."""
    cells, headings = table.cells, table.headings
    if "position" in cells:
        halves = cells["position"].astype("string").str.extract(r"^\s*([^,; ]+)\s*[,; ]\s*(.*)$")
        halves[0] = halves[0].fillna(cells["position"].astype("string"))
        cells = cells.assign(latitude=halves[0], longitude=halves[1])
        headings = headings | dict.fromkeys(["latitude", "longitude"], headings["position"].partition("(")[0].strip())
    if cells["timestamp"].hasnans:
        cells = cells.dropna(subset=["timestamp", "latitude"], how="all")
    return replace(table, cells=cells, headings=headings)


def _ground_apart(table: UserTable) -> tuple[UserTable, np.ndarray]:
    """The table with only numbers as altitudes, and which rows are on the ground by their flag or altitude."""
    cells, on_ground = table.cells, np.zeros(len(table.cells), bool)
    if "onground" in cells:
        on_ground |= _mapped(cells["onground"], lambda text: text.str.lower().isin(_TRUE_WORDS), False)
    if pd.api.types.is_numeric_dtype(cells["altitude"]):
        return table, on_ground
    says_ground = _mapped(cells["altitude"], lambda text: text.str.lower() == "ground", False)
    return replace(table, cells=cells.assign(altitude=cells["altitude"].mask(says_ground))), on_ground | says_ground


def _times(table: UserTable, clock: Clock, aircraft: pd.Series | None) -> pd.Series:
    """Where a row tells the time twice, as Flightradar24's do, the two must agree."""
    in_utc = replace(table, cells=table.cells.filter(["utc_time", "its_date"]), titles="")
    second = _where_given(in_utc, "utc_time", replace(clock, timezone=None), aircraft)
    if second is None:
        # Cleaning counts a few points with no time among those that it drops.
        if 0 < table.cells["timestamp"].isna().mean() < _MOST_UNTIMED:
            return _where_given(table, "timestamp", clock, aircraft)
        return utc_times(table, "timestamp", clock, aircraft)
    return own_times(
        table, "timestamp", clock, lambda first: first.mask((first - second).abs() > _CLOCKS_AGREE, second)
    )


def _where_given(table: UserTable, name: str, clock: Clock, aircraft: pd.Series | None) -> pd.Series | None:
    if name not in table.cells or not (is_given := table.cells[name].notna()).any():
        return None
    given = replace(table, cells=table.cells[is_given])
    return utc_times(given, name, clock, None if aircraft is None else aircraft[is_given]).reindex(is_given.index)


def as_labels(table: UserTable) -> pd.DataFrame:
    """The columns of text, trimmed. An ICAO address is six hex digits in lower case."""
    labels = {}
    for name in LABELS:
        if name not in table.cells:
            labels[name] = pd.Categorical.from_codes(
                np.full(len(table.cells), -1, np.int8), dtype=_NO_LABELS, validate=False
            )
            continue
        codes, spellings = _coded(table.cells[name])
        texts = [_as_text(spelling).strip() for spelling in spellings]
        if name == "icao24":
            if any(mangled := [bool(_MANGLED.fullmatch(text)) for text in texts]):
                wrong = pd.Series(np.append(mangled, False)[codes], table.cells.index)
                table.refuse(name, wrong, "is an address that a spreadsheet took for a number. Export it as text.")
            texts = _in_hex([text.lower() for text in texts])
        if name == "squawk":
            texts = list(map(_as_squawk, texts))
        no_label = {""} if name == "flight_id" else _NO_LABEL
        merged, names = pd.factorize(np.array([None if text.lower() in no_label else text for text in texts], object))
        each = pd.Categorical.from_codes(np.append(merged, -1), pd.Index(names, dtype=object))
        labels[name] = pd.Categorical.from_codes(each.codes.take(codes), dtype=each.dtype, validate=False)
    return pd.DataFrame(labels, table.cells.index, copy=False)


def _coded(column: pd.Series) -> tuple[Ints, np.ndarray]:
    """A code for each row, or -1, and the spellings that occur."""
    if not isinstance(column.dtype, pd.CategoricalDtype):
        codes, spellings = pd.factorize(column)
        return codes, np.asarray(spellings, object)
    labels = compact(column.to_frame()).iloc[:, 0].array
    return labels.codes, np.asarray(labels.categories, object)


def _in_hex(addresses: list[str]) -> list[str]:
    """Seven digits are the 24 bits as a decimal number. So are fewer, in a column that holds only numbers."""
    numbers = {text: int(found[1]) for text in addresses if (found := _WHOLE_NUMBER.fullmatch(text))}
    has_long = max(numbers.values(), default=0) > _MOST_IN_SIX_DIGITS
    all_decimal = has_long and all(text in numbers or text in _NO_LABEL for text in addresses)

    def spelt(text: str) -> str:
        if text not in numbers:
            return text if text in _NO_LABEL else text.removeprefix("0x").zfill(6)
        return format(numbers[text], "06x" if all_decimal or numbers[text] > _MOST_IN_SIX_DIGITS else "06d")

    return list(map(spelt, addresses))


def _as_squawk(text: str) -> str:
    """Four octal digits. A spreadsheet drops the zeros in front, and 0000 stands for none."""
    found = _SQUAWK.fullmatch(text)
    return found[1].zfill(4) if found and int(found[1]) else ""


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
    if column.dtype == bool:
        codes, spellings = column.to_numpy().view(np.int8), np.array([False, True])
    else:
        codes, spellings = _coded(column)
    return np.append(convert(pd.Series(spellings, dtype=object).astype(str).str.strip()), if_empty).take(codes)
