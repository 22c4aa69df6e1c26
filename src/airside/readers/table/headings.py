"""Which column of a file holds what."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from airside.errors import AirsideError
from airside.readers.spelling import units, zones
from airside.readers.spelling.brackets import split_heading

# For each of our names, the headings that it may have, or its position, counted from 1.
Spellings = Mapping[str, Sequence[str | int]]

ALL_ROWS = 2**31 - 1
MAX_TITLE_LINES = 100
# Columns that complete a time. Whatever reads a time gets them too.
BESIDE_TIMES = {
    "its_zone": ["timezone", "tz", "utc_offset", "gmt_offset", "tz_offset", "timezone_offset"],
    "its_date": ["date"],
}
_TIMES = {"time", "timestamp", "start"}
_SURELY_A_HEADER = 5
_TIME_INDEX = "(time index)"
_UNNAMED = {"unnamed0", "indexlevel0"}  # what pandas calls an index with no name
_SUFFIX = re.compile(rf"(?<=\w)(?:[ _/,-]+|(?<=[a-z])(?=[A-Z]))(?i:{units.SUFFIX}|{zones.SUFFIX})$")
_DATE = re.compile(r"\d{1,4}[/.-]\d\d?[/.-]\d{2,4}")
_NUMBER = re.compile(r"[-+−]?\d[\d.,]*([eE][-+]?\d+)?")


class MissingColumns(AirsideError):
    """No header has the required columns. `found` counts those that the best line had."""

    def __init__(self, message: str, found: int) -> None:
        super().__init__(message)
        self.found = found

    def __reduce__(self) -> tuple[type, tuple[str, int]]:
        return MissingColumns, (str(self), self.found)


@dataclass(frozen=True)
class Wanted:
    """What a reader asks of a table."""

    spellings: Spellings
    required: Sequence[str] = ()
    advice: str = ""
    as_text: Sequence[str] = ()
    rows_each: int = ALL_ROWS

    @property
    def is_by_position(self) -> bool:
        """Whether the table can do without a header."""
        has_position = [any(isinstance(choice, int) for choice in self.spellings[name]) for name in self.required]
        return bool(has_position) and all(has_position)

    def positions(self, path: Path, headings: Sequence[str]) -> dict[str, int]:
        """Where each of our names stands, from 0. A table that lacks a required one is refused."""
        found = {name: _candidates(headings, name, choices) for name, choices in self.spellings.items()}
        if missing := [name for name in self.required if not found[name]]:
            raise MissingColumns(
                f"{path} has no column for {', '.join(missing)}. Its columns are: {', '.join(headings)[:300]}. "
                f"{self.advice}",
                found=len(self.required) - len(missing),
            )
        for positions in found.values():
            if len(positions) > 1:
                raise AirsideError(f"{path} has two columns named '{headings[positions[0]]}'. Rename or remove one.")
        chosen = {name: positions[0] for name, positions in found.items() if positions}
        beside = locate(headings, BESIDE_TIMES) if _TIMES & set(chosen) else {}
        return chosen | {name: at for name, at in beside.items() if at not in chosen.values()}


@lru_cache(4096)
def plain(heading: str) -> str:
    """A heading without its case, punctuation or brackets."""
    word = _letters(split_heading(heading)[0])
    return "" if word in _UNNAMED else word


def _letters(heading: str) -> str:
    return re.sub(r"[\W_]+", "", heading).lower()


@lru_cache(4096)
def _stem(heading: str) -> str:
    """Also without a unit or a zone at its end."""
    return plain(_SUFFIX.sub("", split_heading(heading)[0]))


def locate(headings: Sequence[str], spellings: Spellings) -> dict[str, int]:
    """The position of each name, from 0, by the first of its spellings that is among the headings."""
    found = {name: _candidates(headings, name, choices) for name, choices in spellings.items()}
    return {name: positions[0] for name, positions in found.items() if positions}


def _candidates(headings: Sequence[str], name: str, choices: Sequence[str | int]) -> list[int]:
    """The columns that fit a name best. There are several only if nothing tells them apart."""
    for places in _places(tuple(headings)):
        for choice in choices:
            if isinstance(choice, int):
                found = [choice - 1] if 1 <= choice <= len(headings) else []
            else:
                found = places.get(plain(choice), [])
            if len(found) > 1:
                as_spelt = [at for at in found if _letters(headings[at]) == _letters(str(choice))]
                found = as_spelt or [at for at in found if zones.zone_in_heading(headings[at]) == "UTC"] or found
            if found:
                return found
    return [headings.index(_TIME_INDEX)] if name in {"time", "timestamp"} and _TIME_INDEX in headings else []


@lru_cache(256)
def _places(headings: tuple[str, ...]) -> list[dict[str, list[int]]]:
    """Where each plain heading stands, and then each stem."""
    forms = [list(map(form, headings)) for form in (plain, _stem)]
    places: list[dict[str, list[int]]] = [{} for _ in forms]
    for words, its_places in zip(forms, places, strict=True):
        for at, word in enumerate(words):
            its_places.setdefault(word, []).append(at)
    return places


def with_time_index(headings: Sequence[str], first_row: Sequence[object]) -> list[str]:
    """Mark a column of dates that has no heading, as pandas writes its index, so that it can serve as the time."""
    return [
        _TIME_INDEX if not plain(heading) and at < len(first_row) and _DATE.match(str(first_row[at])) else heading
        for at, heading in enumerate(headings)
    ]


def find_header(lines: Iterable[Sequence[Sequence[str]]], spellings: Spellings) -> tuple[int, int, int]:
    """Each line comes split in several ways. Returns which line and way hold most of the spellings, and how many."""
    wanted = {plain(choice) for choices in spellings.values() for choice in choices if isinstance(choice, str)} - {""}
    best = (0, 0, 0)
    for number, ways in enumerate(lines):
        for way, cells in enumerate(ways):
            found = len(wanted.intersection(plain(cell) if plain(cell) in wanted else _stem(cell) for cell in cells))
            best = (number, way, found) if found > best[2] else best
        if best[2] >= _SURELY_A_HEADER:
            break
    return best


def above_the_values(rows: Sequence[Sequence[str]]) -> tuple[int, list[str]]:
    """For columns that are named by position: the number of rows above the values, and the headings, if any.

    The values begin with the first row of about the usual width that holds a number.
    """
    width = max(map(len, rows), default=0)
    numbered = [str(at + 1) for at in range(width)]
    is_wide = [2 * sum(map(bool, row)) > max(sum(map(bool, each)) for each in rows[-5:]) for row in rows]
    for number, row in enumerate(rows):
        is_numbering = list(filter(None, row)) == [str(at) for at in range(len(row) - (row[:1] == [""]))]  # by pandas
        if is_wide[number] and not is_numbering and any(_NUMBER.fullmatch(cell.strip()) for cell in row):
            has_header = number > 0 and len(rows[number - 1]) == width and is_wide[number - 1]
            return number, list(rows[number - 1]) if has_header else numbered
    return len(rows), numbered
