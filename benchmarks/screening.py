"""A snapshot of 5,000 aircraft, screened and scored by a model, beside BlueSky's compiled straight-line test."""

from types import SimpleNamespace
from typing import Any

import numpy as np
import pandas as pd

from airside import conflict
from airside.conflict.minima import Minima
from airside.conflict.pairs.states import States, state_table
from airside.conflict.pairs.zones import Zones
from airside.conflict.settings import Envelope, Zone
from airside.conflict.training.encounters import describe_encounters, learning_encounters
from airside.conflict.training.fitting import Trainer
from airside.flights import clean_flights
from airside.flights.units import M_PER_FT, M_PER_NM, MPS_PER_FPM, MPS_PER_KT
from airside.readers import read_flights
from benchmarks._encounters import DEFAULTS, SHIFTING
from benchmarks._timing import fastest

AIRCRAFT = 5000
ZONE = Zone(radius_nm=5, height_ft=1000)
# Half the width and height in degrees: all of Europe, and the same traffic crowded into a sixth of it.
AREAS = {"europe": (17.0, 10.0), "crowded": (7.0, 4.0)}


def compare(model: conflict.ConflictModel, states: pd.DataFrame, half_east: float, half_north: float) -> dict[str, Any]:
    from bluesky.traffic.asas import cstatebased

    rng = np.random.default_rng(0)
    snapshot = states[["altitude", "groundspeed", "track", "vertical_rate"]].sample(
        AIRCRAFT, random_state=0, ignore_index=True
    )
    snapshot["latitude"], snapshot["longitude"] = rng.uniform(-1, 1, (2, AIRCRAFT)) * [[half_north], [half_east]] + [
        [48],
        [8],
    ]
    columns = {"lat": ("latitude", 1), "lon": ("longitude", 1), "trk": ("track", 1), "gs": ("groundspeed", MPS_PER_KT)}
    columns |= {"alt": ("altitude", M_PER_FT), "vs": ("vertical_rate", MPS_PER_FPM)}
    traffic = SimpleNamespace(
        id=list(map(str, range(AIRCRAFT))),
        ntraf=AIRCRAFT,
        **{key: snapshot[name].to_numpy() * factor for key, (name, factor) in columns.items()},
    )
    zone = [np.full(AIRCRAFT, value) for value in (5 * M_PER_NM, 800 * M_PER_FT, 120.0)]
    ours_s, alerts = fastest(lambda: model.detect(snapshot, zone=ZONE), 5)
    peer_s, found = fastest(lambda: cstatebased.detect(traffic, traffic, *zone))
    scored = model.score(Zones(States.of(snapshot), Minima(ZONE), 120), Envelope(), 0.5)
    ours, theirs = (
        set(map(frozenset, scored.pairs[scored.straight < 1].tolist())),
        {frozenset(map(int, pair)) for pair in found[0]},
    )
    assert len(ours & theirs) > 0.95 * len(ours | theirs)
    return {
        "screened": len(scored.pairs),
        "alerts": len(alerts),
        "ours_s": ours_s,
        "peer_s": peer_s,
        "ratio": peer_s / ours_s,
    }


def run() -> dict[str, Any]:
    table = state_table(clean_flights(read_flights(["sample:quickstart", "sample:switzerland"])), 10, 130)
    encounters = learning_encounters(table.assign(split="train"), SHIFTING, 0)
    features = describe_encounters(encounters, table, DEFAULTS.look_ahead_s)
    learning = DEFAULTS.learning
    trainer = Trainer(
        look_ahead_s=DEFAULTS.look_ahead_s, trees=learning.trees, rvm_samples=learning.rvm_samples, seed=0
    )
    model = trainer.train(encounters, features, "trees", learning.false_alert_share)
    cases = {name: compare(model, table[table["is_known"]], *area) for name, area in AREAS.items()}
    return {"cases": cases, "ratio": cases["europe"]["ratio"]}
