"""The paper's question: does a greater share of severe windows, made by a sampler, lower the error in storms?"""

from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from airside.arrays import Floats
from airside.flights.cleaning import clean_flights
from airside.flights.listing import list_flights
from airside.flights.settings import Cleaning
from airside.learning.splits import TEST, TRAIN
from airside.prediction.settings import TrajectorySettings
from airside.prediction.splits import split_flights
from airside.prediction.storms.paper.rows import compare_rows, track_points
from airside.prediction.storms.paper.samples import VARIABLES, Samples, last_states, reckoned, rmse_of
from airside.prediction.storms.settings import PAPERS_SEVERE_SHARE, WeatherSettings
from airside.prediction.storms.survey import with_weather
from airside.prediction.storms.training.study import window_sources
from airside.prediction.storms.windows.drawing import FUTURE_S, Windows, WindowSource
from airside.prediction.storms.windows.limits import Limits
from airside.prediction.storms.windows.synthesis import synthesise
from airside.progress import track
from airside.storage.tables import ChunkedTable
from airside.weather.severity import SEVERE

# Its section 4.3.2: how far the LSTM's RMSE falls from 4.7% to 13%, and the MMD and MED of its two samplers.
PUBLISHED_SHARE = 0.13
PUBLISHED_FALL = dict(zip((*VARIABLES, "mean"), (0.181, 0.3593, 0.2868, 0.029, 0.1768, 0.2046), strict=True))
PUBLISHED_ROWS = {"ctgan": {"mmd": 0.0382, "med": 0.0087}, "smote": {"mmd": 0.0442, "med": 0.00075}}
_FEWEST_SEVERE_WINDOWS = 20


def run_on_simulator(settings: TrajectorySettings, seed: int) -> dict[str, Any]:
    from airside.weather.simulator import simulate_storms

    (received, tops), cleaning = simulate_storms(), Cleaning()
    cleaned = clean_flights(received.assign(dataset="simulated", source="simulated"))
    points = ChunkedTable(lambda: iter([cleaned]))
    flights = split_flights(list_flights(cleaned, ["simulated"]), settings.test_share)
    flights = with_weather(points, flights, tops, True, settings.weather.cubes, cleaning)
    return run_storm_paper(
        window_sources(points, flights, tops, settings.weather.cubes, cleaning, settings.predictor.training_points),
        flights,
        settings.weather,
        seed,
    )


def run_storm_paper(
    sources: dict[str, WindowSource], flights: pd.DataFrame, settings: WeatherSettings, seed: int
) -> dict[str, Any]:
    """The results, or under `left_out` the reason why there are none."""
    plan, rng, layer_ft = settings.paper, np.random.default_rng(seed), settings.cubes.layer_ft
    severe_ids, past_s = flights["flight_id"][flights["weather"] == SEVERE], np.arange(1.0 - plan.window, 1)
    too_few = {"left_out": "too few training or test flights met severe weather"}
    if not plan.networks:
        return {"left_out": "trajectory.weather.paper.networks is empty"}
    if set(sources) != {TRAIN, TEST}:
        return too_few
    step_s = sources[TRAIN].points.groupby("flight_id", observed=True)["timestamp"].diff().median().total_seconds()
    if not step_s <= min(plan.window / 2, FUTURE_S[0]):
        return {"left_out": f"its window is {plan.window} s long, and these points are {step_s:g} s apart"}
    training = _whole(sources[TRAIN].draw(past_s, plan.windows, severe_ids, PAPERS_SEVERE_SHARE, rng), past_s)
    test = _whole(sources[TEST].draw(past_s, plan.windows, severe_ids, 0.9, rng), past_s)
    is_severe, test = training.of_flights(severe_ids), test.take(np.flatnonzero(test.of_flights(severe_ids)))
    if min(is_severe.sum(), len(test)) < _FEWEST_SEVERE_WINDOWS:
        return too_few
    from airside.prediction.storms.paper.networks import trained_outputs

    more = {
        share: max(round((share * len(training) - is_severe.sum()) / (1 - share)), 0) for share in plan.severe_shares
    }
    severe, limits = training.take(np.flatnonzero(is_severe)), Limits.of(training)
    made = {
        name: synthesise(severe, limits, layer_ft, max(more.values()), name, plan.ctgan_epochs, seed)
        for name in plan.samplers
    }
    mixes: list[tuple[str, float]] = [("none", PAPERS_SEVERE_SHARE), *product(plan.samplers, more)]
    # As in the paper, only the first network is compared across samplers. So it is across targets.
    runs = [(plan.networks[0], targets, by, share) for targets in plan.targets for by, share in mixes]
    runs += [(name, plan.targets[0], by, share) for name in plan.networks[1:] for by, share in mixes[: 1 + len(more)]]
    truth, rows, answers = last_states(test, test.at(FUTURE_S)), [], []
    for name, targets, sampler, share in track(runs, "The paper's networks"):
        added = [each.windows.take(slice(more[share])) for by, each in made.items() if by == sampler]
        parts = [training, *filter(len, added)]
        samples = Samples(training, past_s, targets, layer_ft)
        inputs = [np.concatenate(each) for each in zip(*map(samples.inputs, parts), strict=True)]
        labels = np.concatenate([samples.labels(each) for each in parts])
        predicted = samples.last_states(test, trained_outputs(name, inputs, labels, samples.inputs(test), plan, seed))
        reached = float(1 - (~is_severe).sum() / len(labels))
        run = {"network": name, "targets": targets, "sampler": sampler, "share": share, "share_reached": reached}
        rows.append(run | rmse_of(predicted, truth))
        answers.append(predicted)
    shown_share = min(more, key=lambda share: abs(share - PUBLISHED_SHARE))
    before, after = answers[0], answers[mixes.index((plan.samplers[0], shown_share))]
    return {
        "simulated": bool(flights["simulated"][flights["covered"]].all()),
        "training_windows": len(training),
        "test_windows": len(test),
        "test_flights": len(set(test.flight_id)),
        "epochs": plan.epochs,
        "shown_share": shown_share,
        "dead_reckoning": rmse_of(last_states(test, reckoned(test)), truth),
        "runs": rows,
        "synthetic": {name: each.counts for name, each in made.items()},
        "rows": compare_rows(track_points(training), is_severe, track_points(test), plan.ctgan_epochs, seed),
        "example": _example(test, {"flown": truth, "before": before, "after": after}),
    }


def _whole(windows: Windows, past_s: Floats) -> Windows:
    return windows.take(np.flatnonzero(np.isfinite(windows.at(np.append(past_s, FUTURE_S))).all(axis=(1, 2))))


def _example(test: Windows, states: dict[str, Floats]) -> dict[str, Any]:
    """The flight with most windows, which is a choice that no result sways."""
    flight_id = pd.Series(test.flight_id).mode()[0]
    rows = test.flight_id == flight_id
    minutes = (test.flown_s[rows] + FUTURE_S[-1]) / 60
    return {"flight_id": flight_id, "minutes": minutes.tolist()} | {
        name: each[rows].tolist() for name, each in states.items()
    }
