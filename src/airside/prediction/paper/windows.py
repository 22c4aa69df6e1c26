"""Windows as a network sees them: with the paper's features and targets, or relative to dead reckoning."""

from dataclasses import dataclass
from typing import Literal, Self

import numpy as np
import pandas as pd

from airside.arrays import Bools, Floats
from airside.prediction.features import columns
from airside.prediction.motion import (
    ALONG,
    HEIGHT,
    PLACE,
    State,
    after_motion,
    dead_reckoning,
    motion_between,
    unexplained,
)
from airside.prediction.paper.samples import FIELD_FEATURES
from airside.readers.flights.layouts import NUMBERS

Targets = Literal["published", "relative"]
_DISPLACEMENT = columns(ALONG, HEIGHT)


@dataclass(frozen=True)
class Windows:
    rows: pd.DataFrame  # the point that is each window's label
    known: Floats  # (`State`, window, step)
    from_field: Floats  # (window, step, one of `FIELD_FEATURES`)
    step_s: float

    @classmethod
    def of(cls, table: pd.DataFrame) -> Self:
        """From the table that `cut_windows` makes."""
        length = table["step"].max()
        known = table[table["step"] < length]
        return cls(
            rows=table[table["step"] == length].reset_index(drop=True),
            known=known[list(NUMBERS)].to_numpy(float).T.reshape(len(State), -1, length),
            from_field=known[FIELD_FEATURES].to_numpy(float).reshape(-1, length, len(FIELD_FEATURES)),
            step_s=(table["timestamp"].iloc[1] - table["timestamp"].iloc[0]).total_seconds(),
        )

    def __len__(self) -> int:
        return len(self.rows)

    def where(self, chosen: Bools) -> Self:
        return type(self)(self.rows[chosen], self.known[:, chosen], self.from_field[chosen], self.step_s)

    def of_splits(self, *splits: str) -> Self:
        return self.where(self.rows["split"].isin(splits).to_numpy())

    def at_most(self, count: int) -> Self:
        """Evenly spread over the flights."""
        return self.where(np.isin(np.arange(len(self)), np.linspace(0, len(self) - 1, count).round()))

    @property
    def last_known(self) -> Floats:
        return self.known[..., -1]

    @property
    def next_state(self) -> Floats:
        return self.rows[list(NUMBERS)].to_numpy(float).T

    def features(self, targets: Targets) -> Floats:
        """Its Table 1; or, seen from the aircraft, what dead reckoning backwards leaves unexplained."""
        if targets == "published":
            own = self.known[columns(State.LATITUDE, State.TRACK)]
            return np.concatenate([np.moveaxis(own, 0, -1), self.from_field], axis=-1)
        past = motion_between(self.last_known, self.known)
        past = unexplained(self.last_known, past, self.step_s * np.arange(past.shape[1])[::-1])
        own = self.known[[State.ALTITUDE, State.SPEED, State.CLIMB]]
        return np.concatenate([past, np.moveaxis(own, 0, -1)], axis=-1)

    def labels(self, targets: Targets) -> Floats:
        """The next latitude, longitude and altitude; or their departure from dead reckoning."""
        if targets == "published":
            return self.next_state[PLACE].T
        departure = motion_between(self.last_known, self.next_state[..., None]) - self._reckoned()
        return departure[:, 0, _DISPLACEMENT]

    def places(self, labels: Floats, targets: Targets) -> Floats:
        """Latitude, longitude and altitude, as (column, window). The inverse of `labels`."""
        if targets == "published":
            return labels.T
        motion = self._reckoned()
        motion[:, 0, _DISPLACEMENT] += labels
        return after_motion(self.last_known, motion)[PLACE, :, 0]

    def reckoned_places(self) -> Floats:
        return after_motion(self.last_known, self._reckoned())[PLACE, :, 0]

    def _reckoned(self) -> Floats:
        return dead_reckoning(self.last_known, np.full((len(self), 1), self.step_s))


@dataclass(frozen=True)
class Scaling:
    """Of the last axis of an array."""

    offset: Floats
    scale: Floats

    @classmethod
    def fit(cls, values: Floats, targets: Targets) -> Self:
        """From 0 to 1, as in its equation 7. Departures have long tails, so those go by mean and deviation."""
        flat = values.reshape(-1, values.shape[-1])
        offset, scale = (flat.min(0), np.ptp(flat, 0)) if targets == "published" else (flat.mean(0), flat.std(0))
        return cls(offset, np.where(scale > 1e-9, scale, 1.0))

    def apply(self, values: Floats) -> Floats:
        return ((values - self.offset) / self.scale).astype(np.float32)

    def undo(self, scaled: Floats) -> Floats:
        return scaled.astype(float) * self.scale + self.offset
