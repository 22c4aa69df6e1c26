"""Codes of airports and runways, as users write them."""

from collections.abc import Sequence
from functools import cache

import airportsdata
import pandas as pd

from airside.errors import AirsideError


@cache
def _by_any_code() -> pd.Series:
    airports = airportsdata.load()
    by_iata = {each["iata"]: icao for icao, each in airports.items() if each["iata"]}
    return pd.Series(by_iata | {icao: icao for icao in airports})


def icao_codes(codes: pd.Series) -> pd.Series:
    """The ICAO code for each ICAO or IATA code, in any case. Empty where there is no such airport."""
    return codes.astype("string").str.normalize("NFKC").str.strip(" .").str.upper().map(_by_any_code()).astype("string")


def named_airports(value: str | Sequence[str] | None) -> list[str]:
    """The ICAO codes in the input `airport`."""
    names = pd.Series(" ".join([value] if isinstance(value, str) else value or []).replace(",", " ").split(), dtype=str)
    codes = icao_codes(names)
    if codes.isna().any():
        raise AirsideError(
            f"airport: '{names[codes.isna()].iloc[0]}' is no known ICAO or IATA code. "
            'Write airport=EGLL, or "airport=[EGLL,EGKK]" for several.'
        )
    return codes.unique().tolist()


def designators(names: pd.Series) -> pd.Series:
    """As painted on the runway: `9l` is `09L`. Spreadsheets drop the zero."""
    names = names.astype("string").str.upper().str.replace(r"^RWY?|\s|\.0$", "", regex=True)
    return names.str.replace(r"^(\d)(?!\d)", r"0\1", regex=True)
