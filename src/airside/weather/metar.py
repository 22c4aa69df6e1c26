"""The ten weather features of the holding paper, from the text of a METAR.

metafora decodes each group. Which groups it is shown is decided here, since its own parser reads trends as
observations and takes what it cannot read for fine weather.
"""

import re
from collections.abc import Iterable
from functools import lru_cache

import numpy as np
import pandas as pd
from metafora.common import Clouds, Visibility, Weather, Wind
from metafora.enums import WeatherObscuration, WeatherPrecipitation

# Speeds are in m/s, and distances in metres.
AMOUNTS = ("speed", "gust", "visibility", "ceiling", "cover")
FLAGS = ("precipitation", "obscuration", "thunderstorms", "snow", "clouds")
FEATURES = (*AMOUNTS, *FLAGS)
MOST_VISIBILITY_M = 9999.0
NO_CEILING_M = 3048.0
SKY_OBSCURED = 10

_COVER = {"FEW": 2, "SCT": 4, "BKN": 6, "OVC": 8, "VV": SKY_OBSCURED}
_NOT_OBSERVED = re.compile(r"\s(RMKS?|TEMPO|BECMG|NOSIG|INTER|PROB\d\d|FM\d{4,6}|BLU\+?|WHT|GRN|YLO\d?|AMB|RED)\b.*")
_RESPELLINGS = [
    (re.compile(pattern), spelling)
    for pattern, spelling in (
        (r" (\d) (\d/\d+SM)", r" \1\2"),
        (r" (\d{4})(NDV|[NS]?[EW]?)(?= )", r" \1"),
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
# After these, four digits are no longer a visibility.
_AFTER_THE_SKY = re.compile(r"M?\d\d/(M?\d\d|//)?|[QA]\d{4}")


def decode_metars(reports: Iterable[str]) -> pd.DataFrame:
    """A row of `FEATURES` for each report. What a report does not state is NaN."""
    return pd.DataFrame([_decode(report) for report in reports], columns=list(FEATURES), dtype=float)


@lru_cache(maxsize=2**14)
def _group(text: str) -> Wind | Visibility | Clouds | Weather | None:
    return next(filter(None, (kind.from_text(text) for kind in (Wind, Visibility, Clouds, Weather))), None)


def _decode(report: str) -> tuple[float, ...]:
    text = _NOT_OBSERVED.sub("", " ".join(report.upper().replace("=", " ").split())) + " "
    for pattern, spelling in _RESPELLINGS:
        text = pattern.sub(spelling, text)
    words = re.split(r"\b\d{6}Z", text, maxsplit=1)[-1].split()
    words = words[: next((at for at, word in enumerate(words) if _AFTER_THE_SKY.fullmatch(word)), len(words))]
    groups = [_group(word) for word in words]
    wind = next((group for group in groups if isinstance(group, Wind) and group.speed is not None), None)
    sight = next((group for group in groups if isinstance(group, Visibility)), None)
    visibility = np.nan if sight is None or sight.distance is None else sight.distance
    layers = [(word, group) for word, group in zip(words, groups, strict=True) if isinstance(group, Clouds)]
    ceiling, cover, convective = _sky(layers, "CAVOK" in words)
    # With no weather group, there is no weather only if the station was looking.
    seen = [group for group in groups if isinstance(group, Weather)]
    is_blind = not seen and ("//" in words or np.isnan(visibility))
    weather = (np.nan,) * 4 if is_blind else _weather(seen)
    return (*((wind.speed, wind.gust) if wind else (np.nan, np.nan)), visibility, ceiling, cover, *weather, convective)


def _weather(groups: list[Weather]) -> tuple[bool, ...]:
    codes = {code for group in groups for code in re.findall("..", group.phenomena or "")}
    return (
        not codes.isdisjoint(WeatherPrecipitation.__members__),
        not codes.isdisjoint(WeatherObscuration.__members__),
        any(group.descriptor == "TS" for group in groups),
        not codes.isdisjoint({"SN", "SG"}),
    )


def _sky(layers: list[tuple[str, Clouds]], is_cavok: bool) -> tuple[float, float, float]:
    """The ceiling, the cover, and whether there is CB or TCU. A vertical visibility is a ceiling."""
    convective = any(layer.cloud for _, layer in layers)
    known = [layer for word, layer in layers if not word.startswith(("///", "NOBS"))]
    if not known:
        return (NO_CEILING_M, 0, convective) if is_cavok else (np.nan, np.nan, convective or np.nan)
    heights = [
        layer.vertical_visibility if layer.amount == "VV" else layer.height
        for layer in known
        if layer.amount in {"BKN", "OVC", "VV"}
    ]
    measured = [height for height in heights if height is not None]
    ceiling = np.nan if heights and heights[0] is None else min([*measured, NO_CEILING_M])
    return ceiling, max(_COVER.get(layer.amount, 0) for layer in known), convective
