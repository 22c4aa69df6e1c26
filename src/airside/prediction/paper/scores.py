"""What each network predicts for the test windows, and its errors by the paper's measures."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from airside.arrays import Floats, wrap_deg
from airside.flights.geodesy import offsets
from airside.flights.units import M_PER_FT
from airside.learning.bootstrap import resampled_ratios
from airside.learning.splits import TEST
from airside.prediction.paper.published import AXES, COMPARISONS, MEASURES, TABLE_3
from airside.prediction.paper.samples import TRACK
from airside.prediction.paper.trained import TrainedNetworks
from airside.prediction.paper.windows import Windows

DEAD_RECKONING = "Dead reckoning"


def predicted_rows(windows: Windows, places: Floats) -> pd.DataFrame:
    """Each window's label, with the place that was predicted for it."""
    predicted = {f"predicted_{axis}": values for axis, values in zip(AXES, places, strict=True)}
    return windows.rows[["split", "flight_id", "timestamp", *AXES, "track"]].assign(**predicted)


def predict_windows(table: pd.DataFrame, designs: Iterable[TrainedNetworks]) -> pd.DataFrame:
    """For the test windows and the example track, by each `network` and kind of `targets`, and by dead reckoning."""
    networks = [network for design in designs for network in design.members]
    if not networks:
        return pd.DataFrame()
    windows = Windows.of(table).of_splits(TEST, TRACK)
    places = {(DEAD_RECKONING, ""): windows.reckoned_places()}
    places |= {(network.name, network.targets): network.predict(windows) for network in networks}
    tables = [predicted_rows(windows, each) for each in places.values()]
    return pd.concat(tables, keys=places, names=["network", "targets"]).droplevel(-1).reset_index()


def score(rows: pd.DataFrame) -> dict[str, float]:
    """RMSE and MAE of each axis (degrees, or metres of altitude), and the mean distance with its standard error."""
    flown = {axis: rows[axis].to_numpy() for axis in AXES}
    predicted = {axis: rows[f"predicted_{axis}"].to_numpy() for axis in AXES}
    miss = {
        "latitude": predicted["latitude"] - flown["latitude"],
        "longitude": wrap_deg(predicted["longitude"] - flown["longitude"]),
        "altitude": (predicted["altitude"] - flown["altitude"]) * M_PER_FT,
    }
    east, north = offsets(flown["latitude"], flown["longitude"], predicted["latitude"], predicted["longitude"])
    distance_m = np.sqrt(east**2 + north**2 + miss["altitude"] ** 2)
    by_flight = pd.Series(distance_m).groupby(pd.factorize(rows["flight_id"])[0])
    resampled_m = resampled_ratios(by_flight.sum().to_numpy(), by_flight.size().to_numpy(float))
    return {
        **{f"rmse_{axis}": float(np.sqrt(np.mean(values**2))) for axis, values in miss.items()},
        **{f"mae_{axis}": float(np.mean(np.abs(values))) for axis, values in miss.items()},
        "distance_m": float(distance_m.mean()),
        "distance_se_m": float(resampled_m.std()),
    }


def score_networks(predictions: pd.DataFrame) -> pd.DataFrame:
    """Its Table 3."""
    if predictions.empty:
        return pd.DataFrame()
    runs = predictions[predictions["split"] == TEST].groupby(["network", "targets"], sort=False)
    return pd.DataFrame([{"network": name, "targets": targets} | score(rows) for (name, targets), rows in runs])


def improvement_ratios(scores: pd.DataFrame) -> pd.DataFrame:
    """Its Table 4 and equation 27, but signed, so that a network that does worse shows as negative."""
    if scores.empty:
        return pd.DataFrame()
    errors = pd.concat([TABLE_3, scores]).set_index(["network", "targets"])[MEASURES]
    kinds = ["paper", *scores["targets"][scores["network"] != DEAD_RECKONING].unique()]
    return pd.DataFrame(
        {"network": network, "baseline": baseline, "targets": targets}
        | (1 - errors.loc[network, targets] / errors.loc[baseline, targets]).to_dict()
        for network, baseline in COMPARISONS
        if {network, baseline} <= set(scores["network"])
        for targets in kinds
    )
