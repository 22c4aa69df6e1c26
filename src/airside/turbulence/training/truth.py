"""Simulated sweeps, measured as a user's would be, with each sector's true EDR."""

from collections.abc import Sequence
from typing import get_args

import numpy as np
import pandas as pd

from airside.parallel.progress import track
from airside.parallel.threads import threaded
from airside.turbulence.instrument import Instrument
from airside.turbulence.measuring.sweep import measure_sweep
from airside.turbulence.settings import InstrumentSettings, TrainingSettings
from airside.turbulence.simulator.eddies import von_karman_tiles
from airside.turbulence.simulator.fields import HARDEST_CASE, Field, Split, TileMaker, plan_case, plan_fields
from airside.turbulence.simulator.lidar import SimulatedSweep

# A sector that has this share of clear gates must get an answer: `no_data` there is a miss.
_GOOD_SIGNAL_SHARE = 0.8
_MIN_FIELDS_AN_INSTRUMENT = 24


def sectors_with_truth(simulated: SimulatedSweep, settings: TrainingSettings) -> pd.DataFrame:
    """A sector's true EDR is the root mean square over its gates."""
    # What the user states of their own instrument must not reach a sweep whose pulse is withheld.
    assumed = InstrumentSettings(pulse_range_ns=settings.instrument.pulse_range_ns)
    measured = measure_sweep(simulated.rays, assumed, settings.sectors)
    kept = np.searchsorted(simulated.rays.range_m, measured.sweep.range_m - 0.01)
    return measured.sectors.astype(np.float32).assign(
        true_edr=np.sqrt(measured.grid.mean(simulated.true_edr[:, kept] ** 2)).ravel(),
        good_signal=measured.grid.share(simulated.good_signal[:, kept]).ravel() >= _GOOD_SIGNAL_SHARE,
    )


def measure_fields(
    fields: Sequence[Field], settings: TrainingSettings, make_tiles: TileMaker = von_karman_tiles
) -> pd.DataFrame:
    """The sectors of all the fields, in one table."""

    def measure(number: int) -> pd.DataFrame:
        field = fields[number]
        simulated = field.simulate(settings.simulation.outer_scale_m, settings.instrument.pulse_range_ns, make_tiles)
        return sectors_with_truth(simulated, settings).assign(
            field=number, split=field.split, kind=field.kind, pulse_is_known=field.pulse_is_known
        )

    return pd.concat(threaded(measure, track(range(len(fields)), "Simulated sweeps")), ignore_index=True)


def simulate_sectors(instruments: Sequence[Instrument], settings: TrainingSettings, seed: int) -> pd.DataFrame:
    """Training, validation and test sectors, and a few of the hardest case as a split of their own.

    The instruments share the budget of fields.
    """
    budget = settings.simulation
    fields, owners = [], []
    for split, total in zip(
        get_args(Split), (budget.training_fields, budget.validation_fields, budget.test_fields), strict=True
    ):
        count = max(total // len(instruments), min(total, _MIN_FIELDS_AN_INSTRUMENT))
        for number, instrument in enumerate(instruments):
            fields += plan_fields(instrument, split, count, (seed, number))
            owners += [number] * count
    ordinary = len(fields)
    for number, instrument in enumerate(instruments):
        hardest = plan_case(
            instrument, HARDEST_CASE, max(budget.test_fields // 4 // len(instruments), 2), (seed, number, 3)
        )
        fields += hardest
        owners += [number] * len(hardest)
    sectors = measure_fields(fields, settings)
    return sectors.assign(
        instrument=np.array(owners)[sectors["field"]],
        split=sectors["split"].where(sectors["field"] < ordinary, HARDEST_CASE),
    )
