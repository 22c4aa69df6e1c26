"""The cleaned points of the flights that are not yet over."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from airside.arrays import Bools, Floats, Ints
from airside.flights.frames import as_times, unix_seconds
from airside.prediction.moments import LAGS_S
from airside.readers.flights.layouts import LABELS, NUMBERS

# How far a predictor looks back from an aircraft's last point.
LOOK_BACK_S = float(LAGS_S.max())
_LABELS = ["given_id", *LABELS[1:], "source", "dataset"]
_SELECTED = ["selected_altitude", "selected_heading"]
_FIELDS = dict.fromkeys(["seconds", *NUMBERS], "f8") | dict.fromkeys(_SELECTED, "f4")
_POINT = np.dtype([*_FIELDS.items(), ("segment", "i4"), ("labels", "i4")])
# Points are copied as plain bytes, which is many times faster.
_BYTES = np.dtype((np.void, _POINT.itemsize))
# The usual time between points is measured over the last few.
_POINTS_BEFORE = 6

Labels = tuple[str | None, ...]


@dataclass(eq=False)
class Flight:
    name: str
    start_s: float
    stop_s: float = -np.inf
    labels: list[Labels] = field(default_factory=list)  # each that it has had in turn, which its points refer to
    room: np.ndarray = field(default_factory=lambda: np.empty(0, _BYTES))
    size: int = 0

    @property
    def points(self) -> np.ndarray:
        return self.room[: self.size].view(_POINT)

    @property
    def first_s(self) -> float:
        """Of the points that it still has."""
        return float(self.points["seconds"][0])

    def append(self, points: np.ndarray) -> None:
        if self.size + len(points) > len(self.room):
            spare = np.empty(len(points) + self.size // 4 + 60, _BYTES)
            self.room = np.concatenate([self.room[: self.size], spare])
        self.room[self.size : self.size + len(points)] = points.view(_BYTES)
        self.size, self.stop_s = self.size + len(points), float(points["seconds"][-1])

    def position_of(self, labels: Labels) -> int:
        """A label that has not been heard again still holds."""
        if self.labels:
            labels = tuple(old if new is None else new for old, new in zip(self.labels[-1], labels, strict=True))
        if self.labels[-1:] != [labels]:
            self.labels.append(labels)
        return len(self.labels) - 1

    def since(self, seconds: float, back_s: float = 0.0) -> slice:
        """From a little more than `back_s` before the last point that it had by then."""
        times = self.points["seconds"]
        last = max(int(times.searchsorted(seconds, "right")) - 1, 0)
        return slice(max(int(times.searchsorted(times[last] - back_s)) - _POINTS_BEFORE, 0), self.size)

    def forget_before(self, seconds: float) -> None:
        self.room = self.room[np.searchsorted(self.points["seconds"], seconds) : self.size].copy()
        self.size = len(self.room)
        unused = self.points["labels"][0]
        self.points["labels"] -= unused
        del self.labels[:unused]


class OpenFlights(dict[str, Flight]):
    """By `flight_id`, in the order in which they appeared."""

    # The longest silence within a segment, which a feed's layout may raise.
    max_gap_s = 0.0

    def add(self, cleaned: pd.DataFrame) -> None:
        """Cleaned points, one flight after another, which are later than those that their flights have."""
        if cleaned.empty:
            return
        points = np.zeros(len(cleaned), _POINT)
        points["seconds"] = unix_seconds(cleaned["timestamp"])
        for name in (*NUMBERS, *_SELECTED, "segment"):
            points[name] = cleaned[name].to_numpy() if name in cleaned else np.nan
        texts = cleaned.reindex(columns=["flight_id", *_LABELS])
        codes = np.stack([pd.factorize(texts[name])[0] for name in texts])
        firsts = np.flatnonzero(np.diff(codes, prepend=-2).any(axis=0))
        runs = texts.take(firsts).astype(object)
        ends = [*firsts[1:], len(points)]
        for (name, *labels), first, end in zip(runs.where(runs.notna(), None).to_numpy(), firsts, ends, strict=True):
            flight = self.setdefault(name, Flight(name, float(points["seconds"][first])))
            points["labels"][first:end] = flight.position_of(tuple(labels))
            flight.append(points[first:end])

    def heard_since(self, seconds: float) -> list[Flight]:
        return [flight for flight in self.values() if flight.stop_s >= seconds]

    def silent_since(self, after_s: float, until_s: float) -> list[Flight]:
        """Those whose last point is between these times."""
        return [flight for flight in self.values() if after_s < flight.stop_s <= until_s]

    def named(self, names: Iterable[str]) -> list[Flight]:
        return [self[name] for name in sorted(set(names)) if name in self]

    def known_after(self, seconds: float, back_s: float) -> pd.DataFrame:
        """The points that answers for the ticks after this time need, if they look so far back."""
        flights = self.heard_since(seconds - self.max_gap_s)
        return as_table(flights, [flight.since(seconds, back_s) for flight in flights])

    def listed(self, flights: Sequence[Flight]) -> pd.DataFrame:
        """A row for each, with its latest labels."""
        rows = pd.DataFrame([(each.name, *each.labels[-1]) for each in flights], columns=["flight_id", *_LABELS])
        return rows.astype("string").assign(
            start=as_times(np.array([each.start_s for each in flights])),
            stop=as_times(np.array([each.stop_s for each in flights])),
            max_gap_s=self.max_gap_s,
            simulated=_are_simulated(rows["dataset"]),
        )


def as_table(flights: Sequence[Flight], spans: Sequence[slice] | None = None) -> pd.DataFrame:
    """These flights' points, or a span of each one's, as `clean_flights` gives them."""
    spans = spans or [slice(None)] * len(flights)
    parts = [flight.room[: flight.size][span] for flight, span in zip(flights, spans, strict=True)]
    points, sizes = np.concatenate([np.empty(0, _BYTES), *parts]).view(_POINT), [len(part) for part in parts]
    flight, position = np.repeat(np.arange(len(flights)), sizes), points["labels"]
    starts_run = (np.diff(flight, prepend=-1) != 0) | (np.diff(position, prepend=-1) != 0)
    runs = zip(flight[starts_run].tolist(), position[starts_run].tolist(), strict=True)
    labels = np.array([(flights[each].name, *flights[each].labels[at]) for each, at in runs], object)
    labels, rows = labels.reshape(-1, 1 + len(_LABELS)).T, np.cumsum(starts_run) - 1
    columns: dict[str, object] = {
        name: _labels_at(column, rows) for name, column in zip(["flight_id", *_LABELS], labels, strict=True)
    }
    columns |= {"segment": points["segment"].copy(), "timestamp": as_times(points["seconds"])}
    return pd.DataFrame(columns | {name: points[name].copy() for name in (*NUMBERS, *_SELECTED)}, copy=False)


def simulated_datasets(points: pd.DataFrame) -> list[str]:
    datasets = pd.Series(points["dataset"].cat.categories)
    return datasets[_are_simulated(datasets)].tolist()


def _are_simulated(datasets: pd.Series) -> Bools:
    return datasets.astype("string").str.startswith("sample:simulated").to_numpy(bool, na_value=False)


def _labels_at(labels: np.ndarray, rows: Ints) -> pd.Categorical:
    codes, names = pd.factorize(labels)
    return pd.Categorical.from_codes(codes.astype(np.int32)[rows], pd.Index(names, object), validate=False)


def segments_ended(flights: OpenFlights, after_s: float, until_s: float) -> pd.DataFrame:
    """The points of the segments whose last point is from the first time up to the second, which must be a gap ago."""
    chosen, spans = [], []
    for flight in flights.heard_since(after_s):
        seconds: Floats = flight.points["seconds"]
        segment = flight.points["segment"]
        first, end = np.searchsorted(seconds, [after_s, until_s])
        if first < end and (end == flight.size or segment[end] != segment[first]):
            last_ended = segment[end] - 1 if end < flight.size else segment[-1]
            chosen.append(flight)
            spans.append(slice(*np.searchsorted(segment, [segment[first], last_ended + 1])))
    return as_table(chosen, spans)
