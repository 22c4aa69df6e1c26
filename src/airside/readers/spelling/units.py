"""Units as users and netCDF files spell them. pint does the converting."""

import re
from collections.abc import Collection
from functools import cache
from typing import Any

from airside.readers.spelling.brackets import split_heading

# Aviation's spellings, where pint would read kilotonnes, nanometres or nothing at all.
_SPELLINGS = {
    "m": "m|met(er|re)s?|masl|mamsl",
    "ft": "(international )?(ft|feet|foot)|'",
    "FL": "fl|flight ?levels?|(100s?|hundreds?)( of)? ?(ft|feet)",
    "nautical_mile": "nmi?|nautical miles?",
    "mile": "sm|statute miles?",
    "kt": "kts?|kn|knots?|nmi?/hr?",
    "m/s": r"mps|m/s(ec)?|m[ .]?s\^?-1|m s|met(er|re)s?( per |/)s(ec|econd)?",
    "km/h": "kph|kmp?h|km[ /]hr?",
    "ft/min": "fpm|(ft|feet)( per | |/)?min(ute)?",
    "ft/s": "fps|ft[ /]s",
    "deg": "degs?|degrees?|°|º|dd",
    "s": "secs?|seconds?",
    "kg": "kgs?",
    "lb": "lbs?",
    "okta": "o[kc]tas?|eighths",
    "dB": "db|decibels?",
}
_FOOT_M = 0.3048
# The sizes of the commonest units, so that an ordinary file does not wait for pint to load.
_USUAL = (
    {"m": 1.0, "ft": _FOOT_M, "FL": 100 * _FOOT_M, "kft": 1000 * _FOOT_M},
    {"m/s": 1.0, "kt": 1852 / 3600, "km/h": 1 / 3.6, "mph": 0.44704, "ft/min": _FOOT_M / 60, "ft/s": _FOOT_M},
    {"s": 1e9, "ns": 1.0},
)
_FOR_PINT = {"FL": "100 ft", "kt": "knot"}
_NOT_CONVERTED = {"dB", "okta"}
_EXPRESSION = re.compile(r"(\d{1,6}(\.\d+)? ?)?[a-zµ_]+(\^-?\d)?([ /][a-zµ_]+(\^-?\d)?){0,3}")
# These say nothing that changes a value. `geometric`, `AGL` and `magnetic` do, and so are not among them.
_REMARKS = (
    r"in|baro(metric)?|pressure|std|a?msl|asl|above (mean )?sea level|true|(from )?north|east|(?<=[° ])[net]|^[ne]$"
    r"|clockwise|decimal|wgs[ -]?84|mean|average|avg|centre|center|optional"
)
SUFFIX = (
    r"m|km|ft|feet|met(?:er|re)s|fl|nmi?|sm|mi|kts?|kn|knots|mps|m[ _/]?s|km[ _/]?h|kph|mph|fpm|fps|ft[ _/]?(?:min|s)"
    r"|deg(?:rees)?|rad(?:ians)?|kg|lbs?|tonnes|db|ns|us"
)


def unit_in_heading(heading: str, remarks: Collection[str] = ()) -> str | None:
    """What stands in a heading's brackets, or else a unit at its end, as in `alt_m`."""
    stem, inside = split_heading(heading)
    suffix = re.search(rf"(?<=\w)(?:[ _/,-]+|(?<=[a-z])(?=[A-Z]))((?i:{SUFFIX}))$", stem)
    return without_remarks(inside, remarks) or (suffix[1] if suffix else None)


def without_remarks(text: str, remarks: Collection[str] = ()) -> str:
    """`ft` of `ft, AMSL`."""
    words = "|".join([_REMARKS, *map(re.escape, remarks)])
    text = re.sub(rf"(?i)\b({words})\b", " ", re.sub(r"[_,;]", " ", text))
    return " ".join(text.split()).strip("-")


@cache
def factor(stated: str, wanted: str) -> float | None:
    """What turns values in one unit into the other. None if `stated` is no unit of that kind.

    >>> round(factor("NM", "m"))
    1852
    """
    stated, wanted = _tidied(stated), _tidied(wanted)
    if stated == wanted:
        return 1.0
    for sizes in _USUAL:
        if wanted in sizes and stated in sizes:
            return sizes[stated] / sizes[wanted]
    if stated == "ms" and wanted in _USUAL[1]:
        return factor("m/s", wanted)
    if _NOT_CONVERTED & {stated, wanted}:
        return None
    return _by_pint(_FOR_PINT.get(stated, stated), _FOR_PINT.get(wanted, wanted))


def size(unit: str, within: str) -> float:
    """The same, for units that the program itself names."""
    scale = factor(unit, within)
    assert scale is not None
    return scale


def _tidied(unit: str) -> str:
    text = " ".join(unit.lower().replace("_", " ").replace("⁻¹", "-1").replace("**", "^").replace("μ", "µ").split())
    text = re.sub(r" ?/ ?", "/", re.sub(r"^[x×] ?(?=\d)", "", text))
    text = re.sub(r"^nm(?=/m|/s)", "nmi", text)
    ours = next((name for name, pattern in _SPELLINGS.items() if re.fullmatch(pattern, text)), None)
    # netCDF writes powers with no sign between, as in `cm s-1`.
    return ours or re.sub(r"(?<=[a-z])(?=-\d)", "^", text).replace(" per ", "/")


def _by_pint(stated: str, wanted: str) -> float | None:
    import pint

    if not _EXPRESSION.fullmatch(stated):
        return None
    try:
        theirs, ours = (_registry().Quantity(unit).to_root_units() for unit in (stated, wanted))
    except (pint.PintError, ValueError):
        return None
    # Root units keep the radian, which tells an angle from a mere ratio.
    return float(theirs.magnitude / ours.magnitude) if theirs.units == ours.units else None


@cache
def _registry() -> Any:
    import pint

    return pint.UnitRegistry()
