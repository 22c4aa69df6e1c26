"""Which sweeps come from the same LiDAR in the same mode, and the constants that they share."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, fields
from typing import Any

import numpy as np
import pandas as pd

from airside.arrays import Floats, Ints
from airside.turbulence.calibration import OTHER_MODE_RATIO, Calibration, fit_constants, joint_evidence, saved_or_own
from airside.turbulence.instrument import Instrument
from airside.turbulence.measuring.response import instrument_response
from airside.turbulence.measuring.signal_groups import SignalGroups
from airside.turbulence.measuring.sweep_fit import Candidates, try_candidates

_SAME_MODE = ["gate_spacing_m", "gate_length_m", "first_range_m", "pulse_ns"]
# More would take time and add nothing.
_MOST_SWEEPS = 60


@dataclass(frozen=True)
class Lidar:
    """One LiDAR in one mode, as these scans alone show it."""

    instrument: Instrument  # of its first sweep
    pulse_range_ns: tuple[float, float]
    scan_ids: tuple[str, ...]
    calibration: Calibration
    evidence: Floats  # the log likelihood of each (pulse, noise)

    def calibrated(self, saved: Sequence[Calibration]) -> Calibration:
        """The constants to use, given those that a model holds."""
        response = instrument_response(self.instrument, self.pulse_range_ns)
        return saved_or_own(self.calibration, self.evidence, response, saved)


def instrument_of(scan: dict[Any, Any]) -> Instrument:
    """From a row of the table of scans."""
    facts: dict[str, Any] = {field.name: scan[field.name] for field in fields(Instrument)}
    facts["pulse_ns"] = None if np.isnan(scan["pulse_ns"]) else scan["pulse_ns"]
    return Instrument(**facts)


def candidates_of(scan: dict[Any, Any], pulse_range_ns: tuple[float, float]) -> Candidates:
    response = instrument_response(instrument_of(scan), pulse_range_ns)
    return try_candidates(SignalGroups.from_cell(scan["signal_groups"]), response)


def find_lidars(scans: pd.DataFrame, pulse_range_ns: tuple[float, float]) -> tuple[Lidar, ...]:
    """Sweeps with no signal belong to none."""
    lidars: list[Lidar] = []
    for _, alike in scans[scans["sweep_pulse_ns"].notna()].groupby(_SAME_MODE, dropna=False, sort=False):
        lidars += _by_mode(alike, pulse_range_ns)
    return tuple(lidars)


def _by_mode(scans: pd.DataFrame, pulse_range_ns: tuple[float, float]) -> Iterator[Lidar]:
    """Files that read alike may still be of two LiDARs. Those whose pulse is far from the rest's are set apart."""
    while len(scans):
        by_file = scans.groupby("source", sort=False)["sweep_pulse_ns"].median()
        typical = by_file.sort_values().index[len(by_file) // 2]
        centre = _fit(scans[scans["source"] == typical], pulse_range_ns).calibration
        suspects = by_file.index[np.abs(np.log(by_file / by_file[typical])) > np.log(OTHER_MODE_RATIO)]
        others = [
            source
            for source, rows in scans[scans["source"].isin(suspects)].groupby("source")
            if _fit(rows, pulse_range_ns).calibration.is_other_mode(centre)
        ]
        is_other = scans["source"].isin(others)
        yield _fit(scans[~is_other], pulse_range_ns)
        scans = scans[is_other]


def _lasting_sample(times: pd.Series) -> Ints:
    """Which sweeps to fit. More sweeps seldom change it until their number doubles, so earlier EDR stays as it was."""
    if len(times) <= _MOST_SWEEPS:
        return np.arange(len(times))
    times_ns = times.astype("int64").to_numpy()
    earliest = np.argsort(times_ns, kind="stable")[: max(2 ** int(np.log2(len(times))), _MOST_SWEEPS)]
    return np.sort(earliest[np.argsort(pd.util.hash_array(times_ns[earliest]), kind="stable")[:_MOST_SWEEPS]])


def _fit(scans: pd.DataFrame, pulse_range_ns: tuple[float, float]) -> Lidar:
    sample = scans.iloc[_lasting_sample(scans["timestamp"])]
    sweeps = [candidates_of(scan, pulse_range_ns) for scan in sample.to_dict("records")]
    instrument = instrument_of(scans.iloc[0].to_dict())
    evidence = joint_evidence(np.stack([sweep.evidence for sweep in sweeps]))
    return Lidar(instrument, pulse_range_ns, tuple(scans["scan_id"]), fit_constants(instrument, sweeps), evidence)
