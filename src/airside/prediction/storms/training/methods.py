"""Train a storm predictor by one method of meeting the rarity of storms, and calibrate it out of fold."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from airside.arrays import Bools, Floats, Ints
from airside.learning.intervals import bounds_by_spread
from airside.prediction.ensemble.network import SPREADS, Weights
from airside.prediction.motion import ACROSS, ALONG
from airside.prediction.predictor import misses
from airside.prediction.storms.features import WEATHER, StormInputs
from airside.prediction.storms.network import ensemble
from airside.prediction.storms.predictor import SKIES, StormCalibration, StormPredictor, flight_state, shown_to, sky_of
from airside.prediction.storms.settings import Method, SamplerName, StormTrainingSettings
from airside.prediction.storms.training.cases import Cases
from airside.prediction.storms.training.fitting import fit_network, storm_trainer
from airside.prediction.storms.windows.drawing import Windows
from airside.prediction.storms.windows.limits import Limits
from airside.prediction.storms.windows.synthesis import synthesise

_TRUSTS = np.linspace(0, 1, 5)
_COST_OF_FULL_TRUST = 0.02
_MOST_SYNTHETIC = 8000


@dataclass(frozen=True)
class Trained:
    predictor: StormPredictor
    validated: Floats  # the motion for each training window, from the network that left it out
    synthetic: dict[str, int]


class StormTraining:
    """Network n has its own seed and leaves out block n. Every method gets the same seeds, steps and blocks."""

    def __init__(
        self, cases: Cases, block: Ints, is_severe: Bools, severe: Windows, settings: StormTrainingSettings, seed: int
    ) -> None:
        self._cases, self._block, self._is_severe, self._settings, self._seed = cases, block, is_severe, settings, seed
        self._severe = severe  # those windows, with their views
        self._trainer = storm_trainer(cases.inputs, len(cases.horizons_s), settings.steps)

    def train(self, method: Method) -> Trained:
        cases, members, counts = self._cases, [], Counter[str]()
        inputs = shown_to(method, cases.inputs)
        correction, spread = np.empty(cases.target.shape), np.empty((*cases.target.shape[:2], SPREADS))
        for number in range(self._settings.seeds):
            member, made = self._network(method, inputs, number)
            unseen = self._block == number
            correction[unseen], spread[unseen] = ensemble([member], inputs.take(unseen), len(cases.horizons_s))
            members.append(member)
            counts.update(made)
        sky = sky_of(inputs)
        calibration = self._calibration(sky, correction, spread)
        validated = cases.unaided.motion + calibration.trust[sky] * correction * cases.size
        return Trained(StormPredictor(method, cases.cubes, members, calibration), validated, dict(counts))

    def _network(self, method: Method, inputs: StormInputs, number: int) -> tuple[Weights, dict[str, int]]:
        """With the counts of the synthetic windows that were made for it."""
        share, rng = self._settings.severe_share, np.random.default_rng([self._seed, number])
        chance = self._cases.windows.stands_for * (self._block != number)
        chance, target, weight = chance / chance.sum(), self._cases.target, np.ones(len(chance))
        counts: dict[str, int] = {}
        natural = chance[self._is_severe].sum()
        # What must be added to the severe windows, out of 1 for all the real ones, to bring them to their share.
        lacking = max(share - natural, 0) / (1 - share)
        growth = lacking / max(natural, 1e-9)
        boost = np.where(self._is_severe, 1 + growth, 1.0)
        if method in {"repetition", "no_weather"}:
            chance = chance * boost
        elif method == "reweighting":
            weight = boost / (1 + lacking)
        elif method in ("smote", "ctgan"):
            more, counts = self._synthetic(method, chance > 0, growth, int(rng.spawn(1)[0].integers(2**31)))
            if more is not None:
                inputs = StormInputs(*map(np.concatenate, zip(inputs, more.inputs, strict=True)))
                chance = np.append(chance, np.full(len(more.windows), lacking / len(more.windows)))
                target, weight = np.concatenate([target, more.target]), np.ones(len(chance))
        return fit_network(self._trainer, inputs, target, chance, weight, rng), counts

    def _synthetic(
        self, sampler: SamplerName, is_seen: Bools, growth: float, seed: int
    ) -> tuple[Cases | None, dict[str, int]]:
        """`growth` times as many as the severe windows that this network sees, and made from those alone."""
        cases, rows = self._cases, np.flatnonzero(self._is_severe & is_seen)
        made = synthesise(
            real=self._severe.take(np.flatnonzero(is_seen[self._is_severe])),
            weather=cases.inputs.ways[rows, :, WEATHER],
            limits=Limits.of(cases.windows, is_seen),
            wanted=min(round(growth * len(rows)), _MOST_SYNTHETIC),
            sampler=sampler,
            epochs=self._settings.ctgan_epochs,
            seed=seed,
        )
        return cases.lent_to(made.windows, rows[made.donor]) if made.windows else None, made.counts

    @cached_property
    def _as_flown(self) -> Ints:
        """Windows drawn again so that stormy flights are as rare as in the sky."""
        stands_for = self._cases.windows.stands_for
        return np.random.default_rng(self._seed).choice(
            len(stands_for), 4 * len(stands_for), p=stands_for / stands_for.sum()
        )

    def _calibration(self, sky: Ints, correction: Floats, spread: Floats) -> StormCalibration:
        target, stands_for, horizons = self._cases.target, self._cases.windows.stands_for, correction.shape[1]
        trust = np.stack(
            [_trust(correction[sky == kind], target[sky == kind], stands_for[sky == kind]) for kind in range(SKIES)]
        )
        errors = misses(trust[sky] * correction, target)
        knots = [
            bounds_by_spread(errors[rows, *index], spread[rows, *index])
            for rows in (self._as_flown[sky[self._as_flown] == kind] for kind in range(SKIES))
            for index in np.ndindex(horizons, SPREADS)
        ]
        state = flight_state(self._cases.windows.moments)
        envelope = np.stack([state.min(axis=0), state.max(axis=0)])
        return StormCalibration(trust, np.reshape(knots, (SKIES, horizons, SPREADS, *knots[0].shape)), envelope)


def _trust(correction: Floats, target: Floats, weight: Floats) -> Floats:
    """By (horizon, quantity), what best lowers the mean, the median and the root mean square of the errors."""
    if not len(weight):
        return np.zeros(target.shape[1:])
    weight, costs = weight[:, None, None] * np.isfinite(target), []
    for trust in _TRUSTS:
        error = np.nan_to_num(np.abs(trust * correction - target))
        error[..., [ALONG, ACROSS]] = np.hypot(error[..., ALONG], error[..., ACROSS])[..., None]
        costs.append([(weight * error).sum(axis=0), _median(error, weight), np.sqrt((weight * error**2).sum(axis=0))])
    relative = (np.array(costs) / np.maximum(costs[0], 1e-12)).mean(axis=1)
    return _TRUSTS[(relative + _COST_OF_FULL_TRUST * _TRUSTS[:, None, None]).argmin(axis=0)]


def _median(values: Floats, weight: Floats) -> Floats:
    """Along the first axis. NumPy's refuses a horizon that has no weight at all."""
    order = np.argsort(values, axis=0)
    below = np.take_along_axis(weight, order, axis=0).cumsum(axis=0)
    middle = (below >= below[-1] / 2).argmax(axis=0, keepdims=True)
    return np.take_along_axis(values, np.take_along_axis(order, middle, axis=0), axis=0)[0]
