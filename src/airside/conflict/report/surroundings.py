"""The points that a playback shows: those of the pair and, thinned, those of the aircraft around it."""

from collections import defaultdict
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd

from airside.arrays import Floats, Ints
from airside.conflict.losses.encounter import on_plane_m
from airside.conflict.losses.search import PAIR
from airside.flights.frames import unix_seconds
from airside.flights.units import M_PER_NM
from airside.parallel.threads import threaded
from airside.storage.tables import Chunk, ChunkedTable

PLACE = ["latitude", "longitude", "altitude"]
# Points are fetched this far beyond, to interpolate from.
MARGIN_S = 130.0
# The traffic around: so near to the encounter, and with a point so often.
_AROUND_M, _AROUND_FT, _OTHERS_EVERY_S = 20 * M_PER_NM, 6000.0, 10


@dataclass(frozen=True)
class Seen:
    """One flight's points around one encounter. They are arrays, since thousands of small tables would be slow."""

    label: str
    segment: Ints
    seconds: Floats
    place: Floats  # (`PLACE`, point)
    nearest_m: float  # to the encounter


def surroundings(points: ChunkedTable, rows: pd.DataFrame) -> dict[int, dict[str, Seen]]:
    """By the position of each row, and by flight_id. A row has the `PAIR`, its place, `from_s` and `until_s`."""
    found: dict[int, dict[str, Seen]] = defaultdict(dict)
    for of_chunk in threaded(partial(_in_chunk, rows), points.chunks()):
        for case, flight_id, seen in of_chunk:
            found[case][flight_id] = seen
    return dict(sorted(found.items()))


def _in_chunk(rows: pd.DataFrame, chunk: Chunk) -> list[tuple[int, str, Seen]]:
    from_s, until_s = rows["from_s"].to_numpy(), rows["until_s"].to_numpy()
    first_s, last_s = (time.timestamp() for time in chunk.extent("timestamp"))
    cases = np.flatnonzero((from_s - MARGIN_S <= last_s) & (until_s + MARGIN_S > first_s))
    if not len(cases):
        return []
    points = chunk.load(["flight_id", "callsign", "segment", "timestamp", *PLACE])
    seconds, segment = unix_seconds(points["timestamp"]), points["segment"].to_numpy()
    place = np.array([points[name].to_numpy(float) for name in PLACE])
    flights, callsigns = (pd.Categorical(points[name]) for name in ("flight_id", "callsign"))
    ours = flights.categories.get_indexer(pd.Index(rows[PAIR].to_numpy(object).ravel())).reshape(-1, 2)
    names, said, centres = flights.categories.tolist(), callsigns.categories.tolist(), rows[PLACE].to_numpy(float)
    found = []
    for case in cases.tolist():
        latitude, longitude, altitude = centres[case]
        at = np.flatnonzero((seconds >= from_s[case] - MARGIN_S) & (seconds < until_s[case] + MARGIN_S))
        is_ours = np.isin(flights.codes[at], ours[case])
        is_sampled = (seconds[at] // _OTHERS_EVERY_S != seconds[at - 1] // _OTHERS_EVERY_S) | (at == 0)
        is_wanted = is_ours | (is_sampled & (np.abs(place[2, at] - altitude) < _AROUND_FT))
        at, is_ours = at[is_wanted], is_ours[is_wanted]
        away_m = np.hypot(*on_plane_m((latitude, longitude), place[0, at], place[1, at]))
        is_shown = is_ours | ((away_m < _AROUND_M) & (seconds[at] >= from_s[case]) & (seconds[at] <= until_s[case]))
        at, away_m = at[is_shown], away_m[is_shown]
        firsts = np.flatnonzero(np.diff(flights.codes[at], prepend=-1))
        for its, its_m in zip(np.split(at, firsts)[1:], np.split(away_m, firsts)[1:], strict=True):
            flight_id, heard = str(names[flights.codes[its[0]]]), callsigns.codes[its]
            label = said[heard[heard >= 0][0]] if heard.max() >= 0 else flight_id
            found.append((case, flight_id, Seen(label, segment[its], seconds[its], place[:, its], its_m.min())))
    return found
