"""The errors of the paper's networks five minutes ahead: its Tables 4 to 9."""

import numpy as np
import pandas as pd

from airside.arrays import Floats, ratio, wrap_deg
from airside.flights.geodesy import distances_m
from airside.learning.bootstrap import group_weights, interval
from airside.prediction.storms.paper import published
from airside.prediction.storms.paper.cubes import VARIABLES
from airside.prediction.storms.paper.samples import last_states, reckoned
from airside.prediction.storms.paper.training import NO_SAMPLER, Run
from airside.prediction.storms.windows.drawing import FUTURE_S, Windows

DEAD_RECKONING, FLOWN, BEFORE, AFTER = "dead_reckoning", "flown", "before", "after"
_ANGLES = ["longitude", "track"]


def rmse_by_run(predictions: pd.DataFrame, test: Windows) -> pd.DataFrame:
    """Tables 4 to 7 and 9, after a row for dead reckoning.

    `change` is from the same network without augmentation, averaged over the variables, with its 90% interval over
    flights. That leaves out the chance in training, since each run is one network.
    """
    flown, (flight, flight_ids) = _as_table(test, test.at(FUTURE_S)), pd.factorize(test.flight_id)
    # The flights as they are, then each resample of them.
    drawn = np.vstack([np.ones(len(flight_ids)), group_weights(len(flight_ids))])

    def rmse(predicted: pd.DataFrame) -> Floats:
        squares = (_misses(predicted, flown) ** 2).groupby(flight).sum().to_numpy()
        return np.sqrt(drawn @ squares / (drawn @ np.bincount(flight))[:, None])

    rows = [{"network": DEAD_RECKONING} | dict(zip(VARIABLES, rmse(_as_table(test, reckoned(test)))[0], strict=True))]
    errors = {}
    for (*key, share_reached), predicted in predictions.groupby([*Run._fields, "share_reached"], sort=False):
        run = Run(*key)
        errors[run.network, run.targets, run.sampler] = ours = rmse(predicted)
        row = run._asdict() | {"share_reached": share_reached} | dict(zip(VARIABLES, ours[0], strict=True))
        if run.sampler != NO_SAMPLER:
            changes = ratio(ours, errors[run.network, run.targets, NO_SAMPLER]).mean(axis=1) - 1
            low, high = interval(changes[1:]) if len(flight_ids) > 1 else (np.nan, np.nan)
            row |= {"change": changes[0], "change_low": low, "change_high": high}
        rows.append(row)
    columns = [*Run._fields, "share_reached", *VARIABLES, "change", "change_low", "change_high"]
    return pd.DataFrame(rows, columns=columns)


def shown_run(runs: pd.DataFrame) -> pd.Series:
    """The first network, target and sampler, at the share nearest to that which the paper shows."""
    augmented = runs[runs["sampler"].notna() & (runs["sampler"] != NO_SAMPLER)]
    return augmented.iloc[np.argmin((augmented["share"] - published.SHARE).abs())]


def before_and_after(predictions: pd.DataFrame, test: Windows) -> pd.DataFrame:
    """For each test window, what was flown and three predictions of it, by `line`, each with its errors.

    `is_example` marks the flight with most windows, which is a choice that no result sways.
    """
    shown = shown_run(predictions)
    same_network = predictions[
        (predictions["network"] == shown["network"]) & (predictions["targets"] == shown["targets"])
    ]
    is_after = (same_network["sampler"] == shown["sampler"]) & (same_network["share"] == shown["share"])
    flown = _as_table(test, test.at(FUTURE_S))
    lines = {
        FLOWN: flown,
        DEAD_RECKONING: _as_table(test, reckoned(test)),
        BEFORE: same_network[same_network["sampler"] == NO_SAMPLER],
        AFTER: same_network[is_after],
    }
    windows = {
        "flight_id": test.flight_id,
        "is_example": test.flight_id == pd.Series(test.flight_id).mode()[0],
        "aligned_s": test.clock_s + test.moments.age_s + FUTURE_S[-1],
    }
    tables = []
    for line, states in lines.items():
        places = (each[name].to_numpy(float) for each in (states, flown) for name in ("latitude", "longitude"))
        errors = {"horizontal_m": distances_m(*places), "vertical_ft": _misses(states, flown)["altitude"].abs()}
        variables = {name: states[name].to_numpy() for name in VARIABLES}
        tables.append(pd.DataFrame({"line": line} | windows | variables | errors))
    return pd.concat(tables, ignore_index=True)


def mean_errors(lines: pd.DataFrame) -> pd.DataFrame:
    """Table 8: the mean horizontal and vertical errors for one flight, and beside them those for all."""
    predicted = lines[lines["line"] != FLOWN]
    example = predicted[predicted["is_example"]]
    means = {
        flights: rows.groupby("line", sort=False)[["horizontal_m", "vertical_ft"]].mean()
        for flights, rows in ((example["flight_id"].iloc[0], example), ("All severe test flights", predicted))
    }
    return pd.concat(means, names=["flights"]).reset_index()


def _as_table(windows: Windows, motion: Floats) -> pd.DataFrame:
    return pd.DataFrame(last_states(windows, motion), columns=list(VARIABLES))


def _misses(predicted: pd.DataFrame, flown: pd.DataFrame) -> pd.DataFrame:
    misses = predicted[list(VARIABLES)].reset_index(drop=True) - flown
    misses[_ANGLES] = wrap_deg(misses[_ANGLES].to_numpy())
    return misses
