"""The separation minima that apply at a place and level (ICAO Doc 4444).

The user's polygons go first, then what the zone's parameters state, and then the standard minima.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Self

import numba
import numpy as np
import pandas as pd
import shapely

from airside.airports.places import airports as all_airports
from airside.arrays import Bools, Floats, Ints
from airside.conflict.settings import EN_ROUTE_NM, VERTICAL_FT, Zone
from airside.errors import AirsideError
from airside.flights.geodesy import surface_points_m
from airside.flights.units import M_PER_FT, M_PER_NM
from airside.readers.airspace import read_airspace
from airside.storage.fingerprints import fingerprint

EN_ROUTE = "en route"
_HIGH_VERTICAL_FT = 2000.0
# FL400 and FL410, each with the 200 ft within which a level is held.
_ABOVE_FL400_FT, _ABOVE_FL410_FT = 40_200.0, 41_200.0
_NAMED_AIRPORTS = 12


@numba.vectorize(["float64(float64, float64, float64, float64)"], cache=True)
def pair_minimum_ft(altitude_a: float, minimum_a: float, altitude_b: float, minimum_b: float) -> float:
    """The greater of two aircraft's vertical minima, for arrays or in compiled code.

    But FL410 is separated from FL400, so an aircraft that climbs on from there loses nothing by it.
    """
    if altitude_a <= _ABOVE_FL400_FT and altitude_b > _ABOVE_FL410_FT:
        return minimum_a
    if altitude_b <= _ABOVE_FL400_FT and altitude_a > _ABOVE_FL410_FT:
        return minimum_b
    return max(minimum_a, minimum_b)


@dataclass(frozen=True, eq=False)
class Minima:
    """The minima everywhere. Separation is lost within the horizontal one and the vertical one less `tolerance_ft`.

    Example:
        nm, ft = Minima(airports=("LFPG",)).at(latitude, longitude, altitude)
    """

    zone: Zone = field(default_factory=Zone)
    airports: tuple[str, ...] = ()  # the ICAO codes of those with traffic in the data
    airspace: pd.DataFrame = field(default_factory=lambda: read_airspace(None))

    def __post_init__(self) -> None:
        for name in self.airspace["name"][self.airspace["minimum_ft"] <= self.tolerance_ft]:
            raise AirsideError(f"airspace: the minimum_ft of {name} must be more than conflict.zone.tolerance_ft.")

    @classmethod
    def of(cls, zone: Zone, airports: Iterable[str], airspace: pd.DataFrame) -> Self:
        """`airports` may repeat, as in the column of `find_movements`."""
        return cls(zone, tuple(sorted(set(airports))), airspace)

    @property
    def fingerprint(self) -> str:
        shapes = [shape.wkb for shape in self.airspace["geometry"]]
        return fingerprint(self.zone, self.airports, self.airspace.drop(columns="geometry"), shapes)

    @property
    def is_round(self) -> bool:
        """Whether the two minima are the semi-axes of an ellipsoid."""
        return self.zone.shape == "ellipsoid"

    @property
    def tolerance_ft(self) -> float:
        return 0.0 if self.is_round else self.zone.tolerance_ft

    @cached_property
    def largest(self) -> tuple[float, float]:
        """No place has greater minima than these, in NM and feet."""
        heights_ft = np.array([np.inf, *(each.below_ft - 1 for each in self.zone.lower)])
        nm, ft = self._by_height(heights_ft)
        terminal_nm = [self.zone.terminal.radius_nm] if self._has_terminal_areas else []
        return np.nanmax([*nm, *terminal_nm, *self.airspace["minimum_nm"]]), np.nanmax(
            [*ft, *self.airspace["minimum_ft"]]
        )

    def at(self, latitude: Floats, longitude: Floats, altitude: Floats) -> tuple[Floats, Floats]:
        """Each aircraft's horizontal minimum in NM, and its vertical one in feet."""
        nm, ft = self._by_height(altitude)
        if self._has_terminal_areas:
            nm[self._terminal_area(latitude, longitude, altitude) >= 0] = self.zone.terminal.radius_nm
        for volume, is_inside in self._volumes(latitude, longitude, altitude):
            nm[is_inside & np.isfinite(volume["minimum_nm"])] = volume["minimum_nm"]
            ft[is_inside & np.isfinite(volume["minimum_ft"])] = volume["minimum_ft"]
        return nm, ft

    def places(self, latitude: Floats, longitude: Floats, altitude: Floats) -> pd.Categorical:
        """The name of the user's polygon, or else the nearest airport in whose terminal area it is, or `EN_ROUTE`."""
        names = list(dict.fromkeys([EN_ROUTE, *self.airports, *self.airspace["name"]]))
        codes = self._terminal_area(latitude, longitude, altitude) + 1
        for volume, is_inside in self._volumes(latitude, longitude, altitude):
            codes[is_inside] = names.index(volume["name"])
        return pd.Categorical.from_codes(codes, pd.Index(names))

    def between(self, a: Floats, b: Floats) -> tuple[Floats, Floats]:
        """The minima of pairs: the greater of their two. Each side is (latitude, longitude or altitude, pair)."""
        (nm_a, ft_a), (nm_b, ft_b) = self.at(a[0], a[1], a[2]), self.at(b[0], b[1], b[2])
        return np.maximum(nm_a, nm_b), pair_minimum_ft(a[2], ft_a, b[2], ft_b)

    def assumed(self) -> list[str]:
        """What applies where, in sentences."""
        zone, polygons = self.zone, len(self.airspace)
        first = [f"Your {polygons} airspace polygon{'s go' if polygons > 1 else ' goes'} first."] if polygons else []
        if self.is_round:
            return [*first, f"An ellipsoid of {zone.ellipsoid.radius_m:,g} m by {zone.ellipsoid.half_height_m:,g} m."]
        bands = sorted(zone.lower, key=lambda band: band.below_ft)
        across = [f"{band.radius_nm:g} NM below {band.below_ft:,g} ft" for band in bands]
        if self._has_terminal_areas:
            names, others = ", ".join(self.airports[:_NAMED_AIRPORTS]), len(self.airports) - _NAMED_AIRPORTS
            across.append(
                f"{zone.terminal.radius_nm:g} NM below FL{zone.terminal.below_ft / 100:03.0f} within "
                f"{zone.terminal.within_nm:g} NM of {names}{f' and {others} more airports' if others > 0 else ''}"
            )
        across.append(f"{zone.radius_nm or EN_ROUTE_NM:g} NM {'elsewhere' if across else 'everywhere'}")
        up = [f"{band.height_ft:,g} ft below {band.below_ft:,g} ft" for band in bands if band.height_ft]
        up.append(f"{zone.height_ft or VERTICAL_FT:,g} ft")
        up += [] if zone.height_ft else [f"{_HIGH_VERTICAL_FT:,g} ft above FL410"]
        return [
            *first,
            f"Horizontally: {'; '.join(across)}.",
            f"Vertically: {'; '.join(up)}; less {zone.tolerance_ft:g} ft for level-keeping.",
        ]

    @property
    def _has_terminal_areas(self) -> bool:
        return bool(self.airports) and self.zone.radius_nm is None and not self.zone.lower and not self.is_round

    def _by_height(self, altitude: Floats) -> tuple[Floats, Floats]:
        zone = self.zone
        if self.is_round:
            sizes = zone.ellipsoid.radius_m / M_PER_NM, zone.ellipsoid.half_height_m / M_PER_FT
            return np.full(len(altitude), sizes[0]), np.full(len(altitude), sizes[1])
        nm = np.full(len(altitude), zone.radius_nm or EN_ROUTE_NM)
        ft = np.where(altitude > _ABOVE_FL410_FT, zone.height_ft or _HIGH_VERTICAL_FT, zone.height_ft or VERTICAL_FT)
        by_default = ft.copy()
        for band in sorted(zone.lower, key=lambda band: -band.below_ft):
            is_below = altitude < band.below_ft
            nm[is_below], ft[is_below] = band.radius_nm, band.height_ft or by_default[is_below]
        return nm, ft

    def _volumes(self, latitude: Floats, longitude: Floats, altitude: Floats) -> Iterator[tuple[Any, Bools]]:
        """Each polygon, and the points in it. Where they overlap the smallest is the most particular, so it is last."""
        for volume in self._largest_first:
            is_inside = (altitude >= volume["floor_ft"]) & (altitude < volume["ceiling_ft"])
            is_inside[is_inside] = _covers(volume["geometry"], latitude[is_inside], longitude[is_inside])
            yield volume, is_inside

    def _terminal_area(self, latitude: Floats, longitude: Floats, altitude: Floats) -> Ints:
        """The position among `airports` of the nearest, or -1 outside every terminal area."""
        area = np.full(len(altitude), -1)
        if self.airports:
            is_low = (altitude < self.zone.terminal.below_ft) & np.isfinite(latitude + longitude)
            points_m = surface_points_m(latitude[is_low], longitude[is_low])
            area[is_low] = _nearest_within(points_m, self._airports_m, self.zone.terminal.within_nm * M_PER_NM)
        return area

    @cached_property
    def _airports_m(self) -> Floats:
        places = all_airports().loc[list(self.airports)]
        return surface_points_m(places["latitude"].to_numpy(), places["longitude"].to_numpy())

    @cached_property
    def _largest_first(self) -> list[Any]:
        return sorted(self.airspace[::-1].to_dict("records"), key=lambda volume: -volume["geometry"].area)


@numba.njit(cache=True, nogil=True)
def _nearest_within(points_m: Floats, airports_m: Floats, within_m: float) -> Ints:
    """Points come along tracks, so an answer is kept until they have moved far enough for it to change."""
    found, searched, holds_m = np.empty(len(points_m), np.int64), 0, -1.0
    for at in range(len(points_m)):
        if _apart_m(points_m, at, points_m, searched) < holds_m:
            found[at] = found[searched]
            continue
        nearest, nearest_m, second_m = -1, np.inf, np.inf
        for airport in range(len(airports_m)):
            away_m = _apart_m(points_m, at, airports_m, airport)
            second_m = min(second_m, max(away_m, nearest_m))
            if away_m < nearest_m:
                nearest, nearest_m = airport, away_m
        found[at], searched = nearest if nearest_m <= within_m else -1, at
        holds_m = nearest_m - within_m if found[at] < 0 else min(within_m - nearest_m, (second_m - nearest_m) / 2)
    return found


@numba.njit(cache=True, nogil=True, inline="always")
def _apart_m(ours: Floats, at: int, theirs: Floats, other: int) -> float:
    x, y, z = ours[at, 0] - theirs[other, 0], ours[at, 1] - theirs[other, 1], ours[at, 2] - theirs[other, 2]
    return np.sqrt(x * x + y * y + z * z)


def _covers(polygon: shapely.Geometry, latitude: Floats, longitude: Floats) -> Bools:
    """A polygon across the antimeridian may run on past 180°."""
    west = polygon.bounds[0]
    return shapely.intersects_xy(polygon, west + (longitude - west) % 360, latitude)
