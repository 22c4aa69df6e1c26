"""The groups of a METAR that tell what was observed, and the names of the features that they give."""

import re

# Speeds are in m/s, and distances in metres.
AMOUNTS = ("speed", "gust", "visibility", "ceiling", "cover")
FLAGS = ("precipitation", "obscuration", "thunderstorms", "snow", "clouds")
FEATURES = (*AMOUNTS, *FLAGS)
MOST_VISIBILITY_M = 9999.0
NO_CEILING_M = 3048.0

_NOT_OBSERVED = re.compile(
    r"\s(RMKS?|(?:TEMP[O0]|BECMG)\w*|NOSIG|INTER|PROB\d\d|FM\d{4,6}|BLU\+?|WHT|GRN|YLO\d?|AMB|RED)\b.*"
)
_RESPELLINGS = [
    (re.compile(pattern), spelling)
    for pattern, spelling in (
        (r"(?<=\d) (SM|KM|KT|MPS)(?= )", r"\1"),
        (r" (FEW|SCT|BKN|OVC|VV) (\d{3})(?!\d)", r" \1\2"),
        (r"(?<=[\dA-Z])(?=(?:FEW|SCT|BKN|OVC)\d{3})", " "),
        (r" (R\d\d[LCR]?)(?: RVR |/ )", r" \1/"),
        (r" (\d) (\d/\d+SM)", r" \1\2"),
        (r" (\d{4})(NDV|M|[NS]?[EW]?)(?= )", r" \1"),
        (r" (\d{1,2})KM(?= )", lambda found: f" {min(int(found[1]) * 1000, 9999):04d}"),
        (r" \d{3,}SM", " 99SM"),
        (r" (\d{3})/(\d\d\S*KT)", r" \1\2"),
        (r" E(\d{5}\S*KT)", r" \1"),
        (r"(?<=\d)KTS(?= )", "KT"),
        (r"(?<=\d)KMH(?= )", "KPH"),
        (r" CALM(?= )", " 00000KT"),
        (r"(?<=\d)(CB|TCU)/+(?= )", r"\1"),
        (r" /+(CB|TCU)(?= )", r" //////\1"),
    )
]
_MODIFIER = re.compile(r"AUTO|COR|RTD|CC[A-Z]|RR[A-Z]")


def observed_groups(report: str) -> list[str]:
    """The groups that tell what was observed, spelt as the code form has them: no heading, trend or remarks."""
    text = " ".join(report.upper().replace("=", " ").split())
    text = _NOT_OBSERVED.sub("", " " + re.split(r"\b\d{6}Z", text, maxsplit=1)[-1]) + " "
    for pattern, spelling in _RESPELLINGS:
        text = pattern.sub(spelling, text)
    return [word for word in text.split() if not _MODIFIER.fullmatch(word)]
