"""The runways beside the LiDAR: those of the site, or else those of a named airport."""

from dataclasses import dataclass

import pandas as pd

from airside.airports.places import airports
from airside.airports.runways import runway_ends
from airside.flights.units import M_PER_FT
from airside.readers.site import RunwayEnd, Site, opposite_end
from airside.reporting.words import listed
from airside.turbulence.scans.ground import bearings

# No wind LiDAR reaches farther.
_REACH_M = 20_000.0
_DESIGNATOR = r"(0[1-9]|[12]\d|3[0-6])[LCR]?"


@dataclass(frozen=True)
class Runways:
    site: Site  # with the runway ends that are assessed
    airport: str | None = None  # where they are not the site's own
    lacking: str = ""  # why there are none, as the end of a sentence


def find_runways(site: Site, places: pd.DataFrame, named: list[str], own: pd.DataFrame) -> Runways:
    """`places` are the `latitude` and `longitude` of the scans, and `own` the user's table of runways, if any.

    Of several airports, the one nearest to the LiDAR is taken.
    """
    if not (site.runway_ends or named or len(own)):
        return Runways(site, lacking="no runways were given (set site or airport)")
    places = places.reindex(columns=["latitude", "longitude"]).dropna()
    if places.empty:
        return Runways(site, lacking="the LiDAR's position is unknown (set site.latitude and site.longitude)")
    if site.runway_ends:
        return Runways(site)
    ends = _with_both_ends(runway_ends(own), named)
    whose = f"of {listed(named)}" if named else "of a known airport in 'runways'"
    if ends.empty:
        return Runways(site, lacking=f"no runway {whose} is listed (set site.runway_ends)")
    latitude, longitude = places.value_counts().index[0]
    _, away_m = bearings(latitude, longitude, ends["latitude"].to_numpy(), ends["longitude"].to_numpy())
    if away_m.min() > _REACH_M:
        return Runways(site, lacking=f"the nearest runway {whose} is {away_m.min() / 1000:,.0f} km from the LiDAR")
    airport = ends["airport"].iloc[away_m.argmin()]
    altitude_m = float(airports().loc[airport, "elevation_ft"]) * M_PER_FT
    found = {
        end["runway"]: RunwayEnd(latitude=end["latitude"], longitude=end["longitude"], altitude_m=altitude_m)
        for end in ends[ends["airport"] == airport].to_dict("records")
    }
    return Runways(site.model_copy(update={"runway_ends": found}), airport)


def _with_both_ends(ends: pd.DataFrame, named: list[str]) -> pd.DataFrame:
    """Helipads and glider strips have other names, and are left out."""
    ends = ends[ends["airport"].isin(named)] if named else ends
    ends = ends[ends["runway"].str.fullmatch(_DESIGNATOR).astype(bool)]
    known = set(zip(ends["airport"], ends["runway"], strict=True))
    pairs = zip(ends["airport"], ends["runway"], strict=True)
    return ends.loc[[(airport, opposite_end(runway)) in known for airport, runway in pairs]]
