"""Sets of simulated sweeps for training, calibration and testing. No two sets share a random stream."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Literal, get_args

import numpy as np

from airside.readers.scans.sweeps import MIN_RAYS
from airside.turbulence.instrument import PULSE_TOLERANCE, Instrument
from airside.turbulence.simulator.eddies import Tile, von_karman_tiles
from airside.turbulence.simulator.lidar import SimulatedSweep, random_faults, simulate_sweep
from airside.turbulence.simulator.scene import Kind, log_uniform, random_scene

Split = Literal["train", "validation", "test"]
TileMaker = Callable[[float, np.random.Generator, float], Sequence[Tile]]  # outer scale, draws, Mann's Γ

NOISE_FACTORS = (0.4, 2.5)
_KINDS: dict[Split, tuple[Kind, ...]] = {
    "train": ("uniform", "patchy", "spotted", "uniform", "patchy", "calm", "spotted"),
    "validation": ("uniform", "patchy"),
    "test": ("uniform", "patchy"),
}
_MOST_GATES = 250
# The trees cannot see shear, and more of it in training would only teach them to read all air low. The intervals
# allow for it.
_SHEARED_SHARE = {"train": 0.1, "validation": 0.45}


@dataclass(frozen=True)
class Departures:
    """How real air and a real instrument differ from the textbook's."""

    gamma: float = 0.0  # Mann's Γ: how far shear has stretched the large eddies
    noise_correlation: float = 0.0  # between neighbouring gates
    pulse_error: float = 0.0  # the stated pulse is this share of the true one too long or too short


# What the intervals are tested against. Γ is that of IEC 61400-1.
TEST_CASES = {
    "ideal": Departures(),
    "sheared": Departures(gamma=3.9),
    "correlated_noise": Departures(noise_correlation=0.3),
    "misstated_pulse": Departures(pulse_error=0.2),
    "all_three": Departures(gamma=3.9, noise_correlation=0.3, pulse_error=0.2),
}
HARDEST_CASE = "all_three"


@dataclass(frozen=True)
class Field:
    """The recipe for one sweep."""

    instrument: Instrument
    split: Split
    kind: Kind
    pulse_is_known: bool
    quantile: float
    seed: tuple[int, ...]
    departures: Departures = Departures()

    def simulate(
        self,
        outer_scale_m: tuple[float, float],
        pulse_range_ns: tuple[float, float],
        make_tiles: TileMaker = von_karman_tiles,
    ) -> SimulatedSweep:
        """Scan a random scene, with noise, reach and pulse varied about the instrument's."""
        rng, given = np.random.default_rng(self.seed), self.instrument
        stated_ns = given.pulse_ns if self.pulse_is_known and given.pulse_ns else log_uniform(rng, *pulse_range_ns)
        gates = (given.reach_m - given.first_range_m) / given.gate_spacing_m * rng.uniform(0.85, 1.15)
        actual = replace(
            given,
            pulse_ns=stated_ns * rng.lognormal(0, PULSE_TOLERANCE),
            noise_mps=given.noise_mps * log_uniform(rng, *NOISE_FACTORS),
            reach_m=given.first_range_m + given.gate_spacing_m * float(np.clip(gates, 20, _MOST_GATES)),
        )
        scene = random_scene(
            self.kind, self.quantile, log_uniform(rng, *outer_scale_m), actual.span_deg, actual.reach_m, rng
        )
        if self.split == "train" and rng.random() < 0.6:
            # Jumps inflate a patch. A model that saw nothing else would learn to mark real patches down.
            scene = replace(scene, smooth_edges=True)
        faults = replace(random_faults(actual, rng), noise_correlation=self.departures.noise_correlation)
        sweep = simulate_sweep(actual, scene, rng, faults, make_tiles(scene.outer_scale_m, rng, self.departures.gamma))
        if self.departures.pulse_error and actual.pulse_ns:
            stated_ns = actual.pulse_ns * (1 + rng.choice([-1, 1]) * self.departures.pulse_error)
        return replace(sweep, rays=replace(sweep.rays, pulse_ns=stated_ns if self.pulse_is_known else None))


def plan_fields(instrument: Instrument, split: Split, count: int, seed: Sequence[int]) -> list[Field]:
    """Recipes that take each kind of scene evenly through its strengths, with the pulse known and withheld."""
    stream = (*seed, get_args(Split).index(split))
    rng = np.random.default_rng(stream)
    kinds = _KINDS[split]
    groups = [(kinds[number % len(kinds)], number // len(kinds) % 2 == 0) for number in range(count)]
    sizes, taken = Counter(groups), Counter[tuple[Kind, bool]]()
    fields = []
    for number, group in enumerate(groups):
        quantile = (taken[group] + rng.random()) / sizes[group]
        taken[group] += 1
        scanned = instrument
        if split == "train" and number % 5 == 4:  # files often begin and end with part of a sweep
            rays = log_uniform(rng, MIN_RAYS, max(instrument.span_deg / instrument.ray_spacing_deg, MIN_RAYS))
            scanned = replace(instrument, span_deg=round(rays) * instrument.ray_spacing_deg)
        departures = Departures() if split == "test" else _random_departures(rng, _SHEARED_SHARE[split])
        fields.append(Field(scanned, split, *group, quantile, (*stream, number + 1), departures))
    return fields


def plan_case(instrument: Instrument, case: str, count: int, seed: Sequence[int]) -> list[Field]:
    """Test fields of one of the `TEST_CASES`, all with a stated pulse."""
    fields = [field for field in plan_fields(instrument, "test", 2 * count, seed) if field.pulse_is_known]
    return [replace(field, departures=TEST_CASES[case]) for field in fields]


def _random_departures(rng: np.random.Generator, sheared_share: float) -> Departures:
    """A third of the instruments have each fault. The shear is weaker or stronger than that of the test cases."""
    return Departures(
        gamma=float(rng.choice([3.2, 4.6])) if rng.random() < sheared_share else 0.0,
        noise_correlation=rng.uniform(0.1, 0.45) if rng.random() < 1 / 3 else 0.0,
        pulse_error=rng.uniform(0.1, 0.3) if rng.random() < 1 / 3 else 0.0,
    )
