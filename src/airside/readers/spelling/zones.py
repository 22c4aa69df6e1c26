"""The names of time zones, in values and in headings."""

import re
from datetime import UTC, datetime, timedelta, timezone, tzinfo
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from airside.readers.spelling.brackets import split_heading

LOCAL = "local"
OFFSET = r"(?i:(?:UTC?|GMT|Z) ?[+-] ?|(?<![\w:/.-])[+-])\d\d?(?::?\d\d|\.\d\d?)?(?![\d/.-])"
IANA_NAME = (
    r"(?i:Africa|America|Antarctica|Arctic|Asia|Atlantic|Australia|Europe|Indian|Pacific|Etc|US|Canada)/[\w/+-]+"
)
_HOURS_AHEAD = {
    name: hours
    for hours, names in {
        -10: "HST",
        -9: "AKST",
        -8: "AKDT",
        -7: "MST PDT",
        -6: "MDT",
        -5: "EST CDT",
        -4: "EDT",
        -3: "BRT",
        0: "UTC UT GMT Z ZULU WET",
        1: "CET MEZ WEST WAT",
        2: "CEST MESZ EET SAST CAT",
        3: "EEST MSK EAT",
        5: "PKT",
        7: "WIB ICT",
        8: "HKT SGT AWST PHT MYT BJT",
        9: "JST KST",
        9.5: "ACST",
        10: "AEST",
        10.5: "ACDT",
        11: "AEDT",
        12: "NZST",
        13: "NZDT",
    }.items()
    for name in names.split()
}
TWO_MEANINGS = {
    "AST": "Atlantic or Arabian",
    "BST": "British or Bangladeshi",
    "CST": "American Central or Chinese",
    "GST": "Gulf or South Georgian",
    "IST": "Indian, Irish or Israeli",
    "PST": "Pacific or Philippine",
    "SST": "Samoan or Singaporean",
}
# People write these for the local time all year, so in summer they may mean either of two offsets.
WINTER_NAMES = {"WET": "Europe/Lisbon", "CET": "Europe/Paris", "EET": "Europe/Athens", "EST": "America/New_York"}
_LOCAL_WORDS = {"LOCAL", "LT", "LOC", "LCL", "LST"}
# A zone at the end of a heading, as in `time_utc`.
SUFFIX = "|".join([OFFSET, *_HOURS_AHEAD, *TWO_MEANINGS, *_LOCAL_WORDS])
# An offset with no sign, or from something other than UTC. It is passed on as a name, to be refused.
_UNCLEAR_OFFSET = r"(?i:UTC|GMT)[ _]?[+-]?\d+|[A-Za-z]+\+\d+|\b[A-Z]{2,3}T-\d+"
# What else brackets hold beside a time: its format, its unit, or which moment it is.
_NO_ZONE = re.compile(
    r"(?i)[ymdhstfzj]+|iso|unix|epoch|posix|(milli|micro|nano)?sec(ond)?s?|[nu]s|date|time|datetime|stamp|index|format"
    r"|in|of|start|end|stop|am|pm"
)
_TITLE = re.compile(
    r"(?i:\b(?:time[ _]?zone|tz|times|timestamps)\b[\s:=,;\"(]*(?:(?:are|is|given|shown|all|in)\s+)*)"
    rf"(?P<zone>{OFFSET}|{IANA_NAME}|(?:{'|'.join([*_HOURS_AHEAD, *TWO_MEANINGS])}|(?i:utc|gmt|local))\b)"
)


def named_zone(name: str) -> tzinfo | None:
    """The zone of an offset, an IANA name or an abbreviation with one meaning. `UTC+1` is ahead of UTC."""
    if name.upper() in _HOURS_AHEAD:
        return timezone(timedelta(hours=_HOURS_AHEAD[name.upper()]))
    if re.fullmatch(OFFSET, name):
        sign, hours, minutes, fraction = re.findall(r"([+-]) ?(\d\d??)(?::?(\d\d)|(\.\d+))?$", name)[0]
        offset = timedelta(hours=float(hours + fraction), minutes=int(minutes or 0))
        # 5.30 could be five and a half hours, or 5.3.
        is_sound = offset <= timedelta(hours=14) and not offset % timedelta(minutes=15)
        return timezone(-offset if sign == "-" else offset) if is_sound else None
    if re.fullmatch(IANA_NAME, name):
        return iana_zone(name)
    return None


def iana_zone(name: str) -> tzinfo | None:
    try:
        return ZoneInfo(name)
    except (ZoneInfoNotFoundError, ValueError, OSError):
        return None


def goes_by(zone: tzinfo, abbreviation: str) -> tzinfo | None:
    """The offset that an abbreviation has in this zone, if it is in use there."""
    for month in (1, 7):
        moment = datetime(2024, month, 15, tzinfo=UTC).astimezone(zone)
        if moment.tzname() == abbreviation.upper():
            return timezone(moment.utcoffset() or timedelta())
    return None


def zone_in_titles(titles: str) -> str:
    """The zone that the lines above a header name, or an empty string.

    >>> zone_in_titles("Regulations at Orly. All times are in UTC+1.")
    'UTC+1'
    """
    found = _TITLE.search(re.sub(r"[−–]", "-", titles).replace(". ", " ").replace(".\n", "\n").rstrip("."))
    return found["zone"] if found else ""


def zone_in_heading(heading: str) -> str:
    """The zone that a heading names, or an empty string. Unknown words in brackets, such as a city, count as a name."""
    heading = re.sub(r"(?i)[ _]?plus[ _]?(?=\d)", "+", re.sub(r"(?i)[ _]?minus[ _]?(?=\d)|[−–]", "-", heading))
    for pattern in (IANA_NAME, rf"{OFFSET}(?=h?\b)", _UNCLEAR_OFFSET):
        if found := re.search(pattern, heading):
            return found[0]
    outside, inside = split_heading(heading)
    words, bracketed = re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", outside), re.findall(r"[^\W\d_]+", inside)
    # An abbreviation counts only at the end: `est_time` is an estimate.
    for word in map(str.upper, [*bracketed, *words[-1:]]):
        if word in _HOURS_AHEAD or word in TWO_MEANINGS:
            return word
    if _LOCAL_WORDS & {word.upper() for word in words + bracketed} or LOCAL in heading.lower():
        return LOCAL
    if {"UTC", "GMT", "ZULU"} & {word.upper() for word in words}:
        return "UTC"
    return " ".join(word for word in bracketed if not _NO_ZONE.fullmatch(word))
