"""Choose the layout that fits a table's headings."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from airside.errors import AirsideError
from airside.readers.flights.layouts import Layout, shipped_layouts
from airside.readers.table import Spellings, locate, read_headings

ADVICE = "Add a layout for it under ingest.layouts; docs/your-data.md shows how."
# A table with this many of a layout's headings is meant as flights, even if a needed one is missing.
_MEANT_AS_FLIGHTS = 3
_GEOMETRIC = re.compile(r"(?i)geom|geo[\W_]*(alt|h)|(?<![a-z])geo(?![a-z])|gps|gnss|wgs|ellips|(?<![a-z])hae(?![a-z])")
_ALTITUDE = re.compile(r"(?i)alt|height")


class NotFlights(AirsideError):
    """A sound file of another kind, which a run over a folder skips. The message is the reason."""


@dataclass(frozen=True)
class Choice:
    name: str
    layout: Layout
    spellings: Spellings


def layout_of_file(path: Path, layouts: Mapping[str, Layout]) -> Choice:
    names = [each for layout in layouts.values() for choices in layout.spellings.values() for each in choices]
    return choose_layout(path, read_headings(path, names), layouts)


def choose_layout(path: Path, headings: Sequence[str], layouts: Mapping[str, Layout]) -> Choice:
    """The layout that fits most headings. A tie goes to a user's own, then to one that has all its headings.

    A layout by position fits any table that is wide enough, so it is the last resort.
    """
    geometric = [each for each in headings if _GEOMETRIC.search(each) and _ALTITUDE.search(each)]
    usable = ["" if each in geometric else each for each in headings]
    found = {name: locate(usable, layout.telling_spellings) for name, layout in layouts.items()}
    has_all = {name: len(found[name]) == len(layout.telling_spellings) for name, layout in layouts.items()}
    whole = [name for name, layout in layouts.items() if set(layout.required) <= set(found[name])]
    named = [name for name in whole if not layouts[name].is_by_position]
    fitting = (
        [name for name in named if not layouts[name].is_flight_list]
        or [name for name in named if len(found[name]) >= _MEANT_AS_FLIGHTS]
        or [name for name in whole if name not in named and has_all[name]]
    )

    def rank(name: str) -> tuple[int, bool, bool]:
        return len(found[name]), name not in shipped_layouts(), has_all[name]

    if not fitting:
        raise _misfit(path, headings, geometric, found, layouts)
    best = max(fitting, key=rank)
    layout, spellings = layouts[best], layouts[best].spellings
    if geometric and not layout.is_flight_list:
        if (altitude := headings[found[best]["altitude"]]) in geometric:
            raise _only_geometric(path, altitude)
        spellings["altitude"] = [altitude] if isinstance(spellings["altitude"][0], str) else spellings["altitude"]
    return Choice(best, layout, spellings)


def _misfit(
    path: Path,
    headings: Sequence[str],
    geometric: list[str],
    found: Mapping[str, Mapping[str, int]],
    layouts: Mapping[str, Layout],
) -> AirsideError:
    shown = ", ".join(headings)[:300]
    nearest = max(found, key=lambda name: 0 if layouts[name].is_by_position else len(found[name]))
    if len(found[nearest]) < _MEANT_AS_FLIGHTS or layouts[nearest].is_by_position:
        has_no_header = sum(bool(re.fullmatch(r"\s*-?[\d.,]+\s*", each)) for each in headings) >= _MEANT_AS_FLIGHTS
        if has_no_header:
            return NotFlights(
                f"it has no header, and no layout under ingest.layouts names its columns by position ({shown})"
            )
        return NotFlights(f"no layout under ingest.layouts fits its columns ({shown})")
    missing = [name for name in layouts[nearest].required if name not in found[nearest]]
    if missing == ["altitude"] and geometric:
        return _only_geometric(path, geometric[0])
    names = ", ".join(str(layouts[nearest].spellings[name][0]) for name in missing)
    return AirsideError(
        f"{path} has no column {names}, which the nearest layout, '{nearest}', needs. "
        f"Its columns are: {shown}. {ADVICE}"
    )


def _only_geometric(path: Path, heading: str) -> AirsideError:
    return AirsideError(
        f"{path}: '{heading}' is a geometric altitude, which can be 1,000 ft or more from the barometric one by which "
        "aircraft fly and are separated. Export the barometric altitude, or name its column in a layout."
    )
