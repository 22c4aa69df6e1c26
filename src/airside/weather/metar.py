"""The ten weather features of the holding paper, from the text of a METAR.

metafora decodes the wind, visibility and clouds. Which groups it is shown is decided here, since its own parser
reads trends as observations and takes what it cannot read for fine weather.
"""

import re
from collections.abc import Iterable
from functools import lru_cache

import numpy as np
import pandas as pd
from metafora.common import Clouds, Visibility, Wind
from metafora.enums import OtherWeather, WeatherDescriptor, WeatherObscuration, WeatherPrecipitation

from airside.readers.metars.groups import AMOUNTS, FEATURES, FLAGS, MOST_VISIBILITY_M, NO_CEILING_M, observed_groups

__all__ = ["AMOUNTS", "FEATURES", "FLAGS", "MOST_VISIBILITY_M", "NO_CEILING_M", "SKY_OBSCURED", "decode_metars"]

SKY_OBSCURED = 10

_COVER = {"FEW": 2, "SCT": 4, "BKN": 6, "OVC": 8, "VV": SKY_OBSCURED}
# The temperature and the pressure. After these, four digits are no longer a visibility.
_AFTER_THE_SKY = re.compile(r"(M?\d\d|XX)/(M?\d\d?|//|XX)?|///M?\d\d|[QA](\d{4}|////)")
_CODE_LISTS = (WeatherDescriptor, WeatherPrecipitation, WeatherObscuration, OtherWeather)
# Wider than the code form, since stations do write +VCTSRA and TSSHRA.
_WEATHER = re.compile(rf"(?:[-+]|VC)*(?:(?:{'|'.join(code for each in _CODE_LISTS for code in each.list())})[-+]?)+")
# A varying wind, a runway's visual range, a least visibility, recent weather, and marks for what was not measured.
_NO_BEARING = re.compile(r"[\d/]{3}V[\d/]{3}|RR?\d\d[LCR]?/\S*|R/+|\d{4}//|RE[A-Z/]{2,6}|NSW|NIL|M|/+(SM)?")
_LIKE_WIND = re.compile(r"\d(KT|MPS)|^G\d\d$")
_LIKE_SKY = re.compile(r"FEW|SCT|BKN|OVC|VV|CB|TCU|^[A-Z]{3}\d{2,4}$")


def decode_metars(reports: Iterable[str] | pd.DataFrame) -> pd.DataFrame:
    """A row of `FEATURES` for each report. What a report does not state, or states unreadably, is NaN.

    `reports` are texts, one text, or the table that `read_metars` gives.
    """
    if isinstance(reports, pd.DataFrame):
        reports = reports["report"]
    elif isinstance(reports, str):
        reports = reports.splitlines()
    return pd.DataFrame([_decode(report) for report in reports], columns=list(FEATURES), dtype=float)


@lru_cache(maxsize=2**14)
def _group(text: str) -> Wind | Visibility | Clouds | frozenset[str] | None:
    """Present weather comes as the set of its two-letter codes."""
    if _WEATHER.fullmatch(text):
        return frozenset(re.findall("[A-Z]{2}", text))
    if text.endswith("SM") and not re.search(r"\d", text):
        return None  # metafora would make it 0 m
    return next(filter(None, (kind.from_text(text) for kind in (Wind, Visibility, Clouds))), None)


def _decode(report: str) -> tuple[float, ...]:
    every_word = observed_groups(report)
    end = next((at for at, word in enumerate(every_word) if _AFTER_THE_SKY.fullmatch(word)), len(every_word))
    words = every_word[:end]
    groups = [_group(word) for word in words]
    doubts = _doubts(every_word, end)

    wind = next((group for group in groups if isinstance(group, Wind) and group.speed is not None), None)
    speed, gust = (wind.speed, np.nan if "wind" in doubts else wind.gust) if wind else (np.nan, np.nan)
    sight = next((group for group in groups if isinstance(group, Visibility)), None)
    visibility = np.nan if sight is None or sight.distance is None else sight.distance
    layers = [(word, group) for word, group in zip(words, groups, strict=True) if isinstance(group, Clouds)]
    ceiling, cover, convective = _sky(layers, "CAVOK" in words)
    if "sky" in doubts:
        ceiling, cover, convective = np.nan, np.nan, convective or np.nan

    codes = {code for group in groups if isinstance(group, frozenset) for code in group}
    # With no weather group, there is no weather only if the station was looking and the report goes on past it.
    is_cut_short = not layers and "CAVOK" not in words and end == len(every_word)
    is_blind = not codes and ("//" in words or np.isnan(visibility) or is_cut_short)
    unseen = np.nan if is_blind or "weather" in doubts else False
    return speed, gust, visibility, ceiling, cover, *(seen or unseen for seen in _weather(codes)), convective


def _doubts(words: list[str], end: int) -> set[str]:
    """What the groups that are not understood could bear on, by their shape and their place: wind, weather or sky."""
    doubts = set()
    for at, word in enumerate(words[:end]):
        if _group(word) is not None or _NO_BEARING.fullmatch(word):
            continue
        later = [_group(each) for each in words[at + 1 : end]]
        if _LIKE_WIND.search(word):
            doubts.add("wind")
        elif _LIKE_SKY.search(word):
            doubts.add("sky")
        elif any(isinstance(each, frozenset | Visibility) for each in later):
            doubts.add("weather")
        else:
            is_before_the_sky = not re.search(r"\d", word) and any(isinstance(each, Clouds) for each in later)
            doubts |= {"weather"} if is_before_the_sky else {"weather", "sky"}
    # Out of their place, these may be an observation or a forecast.
    misplaced = [_group(word) for word in words[end:]]
    kinds = {"weather": frozenset, "sky": Clouds}
    return doubts | {name for name, kind in kinds.items() if any(isinstance(each, kind) for each in misplaced)}


def _weather(codes: set[str]) -> tuple[bool, ...]:
    """As metafora made the paper's table: by the codes alone, so VCSH is no precipitation, and BLSN is snow."""
    return (
        not codes.isdisjoint(WeatherPrecipitation.__members__),
        not codes.isdisjoint(WeatherObscuration.__members__),
        "TS" in codes,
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
    if any(layer.height is not None and layer.height < ceiling for word, layer in layers if word.startswith("///")):
        ceiling = np.nan  # a lower layer, of unknown amount
    return ceiling, max(_COVER.get(layer.amount, 0) for layer in known), convective
