"""The paper's question: does a greater share of severe windows, made by a sampler, lower the error in storms?"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np
import pandas as pd

from airside.arrays import Floats
from airside.learning.splits import TEST, TRAIN
from airside.parallel.progress import track
from airside.parallel.threads import threaded
from airside.prediction.storms.paper.cubes import VARIABLES, WeatherCubes, features_of
from airside.prediction.storms.paper.samples import Samples, scaled_cubes
from airside.prediction.storms.settings import PAPERS_SEVERE_SHARE, PaperSamplerName, StormNetworkName, StormTargets
from airside.prediction.storms.windows.limits import Limits
from airside.prediction.storms.windows.synthesis import Synthetic, repeat, synthesise

NO_SAMPLER = "none"


class Run(NamedTuple):
    network: StormNetworkName
    targets: StormTargets
    sampler: str
    share: float  # of severe windows, as asked for


@dataclass(frozen=True)
class NetworkWeights:
    """By a name for each network, the arrays that Keras' `set_weights` takes."""

    by_name: dict[str, list[Floats]] = field(default_factory=dict)

    def save(self, folder: Path) -> None:
        for name, weights in self.by_name.items():
            np.savez(folder / f"{name}.npz", *weights)

    @classmethod
    def load(cls, folder: Path) -> Self:
        return cls({path.stem: list(np.load(path).values()) for path in sorted(folder.glob("*.npz"))})


def encoded_cubes(cubes: WeatherCubes, seed: int) -> tuple[NetworkWeights, pd.DataFrame]:
    """The paper's CNN, and its three features of each cube of a training flight, by the `part` that it is in."""
    from airside.prediction.paper.networks import outputs_of
    from airside.prediction.storms.paper.networks import trained_encoder

    seen = {part: scaled_cubes(each, cubes.layer_ft) for part, each in cubes.parts.items() if part != TEST}
    encoder = trained_encoder(np.concatenate([each[cubes.is_severe(part)] for part, each in seen.items()]), seed)
    features = [
        pd.DataFrame(outputs_of(encoder, each)).add_prefix("feature_").assign(part=part) for part, each in seen.items()
    ]
    return NetworkWeights({"cube_encoder": encoder.get_weights()}), pd.concat(features, ignore_index=True)


def more_severe_windows(
    cubes: WeatherCubes, features: pd.DataFrame, sampler: PaperSamplerName, share: float, epochs: int, seed: int
) -> Synthetic:
    """Enough to bring the training windows to this share of severe ones, unless too many are rejected."""
    training, rows, wanted = cubes.parts[TRAIN], np.flatnonzero(cubes.is_severe(TRAIN)), _lacking(cubes, share)
    if sampler == "repetition":
        return repeat(training.take(rows), wanted, seed)
    weather = features_of(features, TRAIN)[rows]
    return synthesise(training.take(rows), weather, Limits.of(training), wanted, sampler, epochs, seed)


def _lacking(cubes: WeatherCubes, share: float) -> int:
    is_severe = cubes.is_severe(TRAIN)
    return max(round((share * len(is_severe) - is_severe.sum()) / (1 - share)), 0)


def planned_runs(
    networks: Sequence[StormNetworkName],
    targets: Sequence[StormTargets],
    samplers: Sequence[PaperSamplerName],
    shares: Sequence[float],
) -> list[Run]:
    """As in the paper, the first network meets every sampler. Other networks, and other targets, meet the first."""
    models = [(network, targets[0]) for network in networks]
    models += [(network, kind) for network in networks[:1] for kind in targets[1:]]
    runs = []
    for rank, (network, kind) in enumerate(models):
        met = samplers if rank == 0 else samplers[:1]
        runs.append(Run(network, kind, NO_SAMPLER, PAPERS_SEVERE_SHARE))
        runs += [Run(network, kind, sampler, share) for sampler in met for share in shares]
    return list(dict.fromkeys(runs))


def train_runs(
    runs: Sequence[Run], cubes: WeatherCubes, synthetic: Mapping[str, Synthetic], epochs: int, units: int, seed: int
) -> tuple[NetworkWeights, pd.DataFrame]:
    """Each run's network, and what it predicts five minutes ahead for each test `window`."""
    from airside.prediction.paper.networks import outputs_of
    from airside.prediction.storms.paper.networks import trained_network

    training, test, normal = cubes.parts[TRAIN], cubes.test, (~cubes.is_severe(TRAIN)).sum()

    def trained(run: Run) -> tuple[list[Floats], pd.DataFrame]:
        samples, parts = Samples(training, cubes.past_s, run.targets, cubes.layer_ft), [training]
        if run.sampler != NO_SAMPLER and (made := synthetic[run.sampler].windows):
            parts.append(made.take(slice(_lacking(cubes, run.share))))
        parts = [part for part in parts if len(part)]
        inputs = [np.concatenate(each) for each in zip(*map(samples.inputs, parts), strict=True)]
        labels = np.concatenate([samples.labels(part) for part in parts])
        network = trained_network(run.network, inputs, labels, len(training), epochs, units, seed)
        predicted = samples.last_states(test, outputs_of(network, samples.inputs(test)))
        facts = run._asdict() | {"share_reached": 1 - normal / len(labels), "window": np.arange(len(test))}
        return network.get_weights(), pd.DataFrame(facts | dict(zip(VARIABLES, predicted.T, strict=True)))

    done = dict(zip(track(runs, runs[0].network), threaded(trained, runs), strict=True))
    weights = {f"{run.targets}_{run.sampler}_{run.share:g}": its for run, (its, _) in done.items()}
    return NetworkWeights(weights), pd.concat([table for _, table in done.values()], ignore_index=True)
