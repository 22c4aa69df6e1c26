"""Codes of airports and runways, as users write them."""

from functools import cache

import airportsdata
import pandas as pd


@cache
def _by_any_code() -> dict[str, str]:
    airports = airportsdata.load()
    return {each["iata"]: icao for icao, each in airports.items() if each["iata"]} | {icao: icao for icao in airports}


def icao_codes(codes: pd.Series) -> pd.Series:
    """The ICAO code for each ICAO or IATA code, in any case. Empty where there is no such airport."""
    return codes.astype("string").str.normalize("NFKC").str.strip(" .").str.upper().map(_by_any_code()).astype("string")


def designators(names: pd.Series) -> pd.Series:
    """As painted on the runway: `9l` is `09L`. Spreadsheets drop the zero."""
    names = names.astype("string").str.upper().str.replace(r"^RWY?|\s|\.0$", "", regex=True)
    return names.str.replace(r"^(\d)(?!\d)", r"0\1", regex=True)
