"""Which instruments made the scans, and what had to be assumed about them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from airside.errors import AirsideError
from airside.readers.site import Site
from airside.reporting.words import counted
from airside.turbulence.calibration import Calibration
from airside.turbulence.instrument import Instrument
from airside.turbulence.scans.constants import Lidar, find_lidars, instrument_of
from airside.turbulence.settings import InstrumentSettings

MAX_INSTRUMENTS = 30
_NOISE_LIMITS_MPS = (0.03, 2.0)
_SAME_PLACE_M = 500.0


@dataclass(frozen=True)
class Survey:
    instruments: tuple[Instrument, ...]
    scans: pd.DataFrame  # with `instrument`, an index into the instruments
    assumptions: tuple[str, ...]
    lidars: tuple[Lidar, ...] = ()  # an instrument is one of these with one scan pattern

    def calibrations(self, saved: Sequence[Calibration] = ()) -> tuple[Calibration, ...]:
        """The constants of each LiDAR: a model's, where `saved` has them, and else those fitted to these scans."""
        return tuple(lidar.calibrated(saved) for lidar in self.lidars)

    def of_each_scan(self, calibrations: Sequence[Calibration]) -> dict[str, Calibration]:
        """By `scan_id`. A sweep with no signal has none."""
        return {scan: its for lidar, its in zip(self.lidars, calibrations, strict=True) for scan in lidar.scan_ids}

    @property
    def to_train_for(self) -> tuple[Instrument, ...]:
        """Only PPIs need the model. Where there is none, a run that trains makes one for the paper's instrument."""
        return self.instruments or (Instrument(),)


def survey_scans(scans: pd.DataFrame, site: Site, assumed: InstrumentSettings) -> Survey:
    """Group the scans that measure alike. A group's reach and noise are those typical of its scans."""
    firsts: list[Instrument] = []
    owners = []
    for instrument in map(instrument_of, scans.to_dict("records")):
        alike = [
            number
            for number, first in enumerate(firsts)
            if not first.differences(instrument)
            and (first.pulse_ns is None, first.has_cnr) == (instrument.pulse_ns is None, instrument.has_cnr)
        ]
        owners.append(alike[0] if alike else len(firsts))
        firsts += [] if alike else [instrument]
        if len(firsts) > MAX_INSTRUMENTS:
            raise AirsideError(
                f"The scans have more than {MAX_INSTRUMENTS} combinations of gates, rays, elevation and pulse. "
                "Run them in several groups."
            )
    scans = scans.assign(instrument=owners)
    instruments, assumptions = [], []
    for first, (_, group) in zip(firsts, scans.groupby("instrument"), strict=True):
        noise_mps = group["noise_mps"].median() if group["noise_mps"].notna().any() else Instrument.noise_mps
        instrument = replace(
            first,
            elevation_deg=float(group["elevation_deg"].median()),
            reach_m=float(group["reach_m"].quantile(0.9)),
            span_deg=float(group["span_deg"].max()),
            noise_mps=float(np.clip(noise_mps, *_NOISE_LIMITS_MPS)),
        )
        instruments.append(instrument)
        assumptions.append(
            f"{describe_scans(group)} ({len(group)} of {len(scans)} scans): {_assumed_of(group, assumed)}."
        )
    lidars = find_lidars(scans, assumed.pulse_range_ns)
    return Survey(tuple(instruments), scans, (*assumptions, *_assumed_of_site(scans, site)), lidars)


def describe_scans(scans: pd.DataFrame) -> str:
    """The gates, rays and elevations of scans that share an instrument."""
    elevations = dict.fromkeys(f"{value:.1f}°" for value in scans["elevation_deg"].agg(["min", "max"]))
    gate_m, ray_deg = scans[["gate_spacing_m", "ray_spacing_deg"]].median()
    return f"{gate_m:.3g} m gates, {ray_deg:.2g}° rays, {' to '.join(elevations)} elevation"


def _assumed_of(scans: pd.DataFrame, assumed: InstrumentSettings) -> str:
    first = scans.iloc[0]

    def origin(name: str, parameter: float | None, otherwise: str) -> str:
        return (
            "from the file" if first[f"{name}_in_file"] else otherwise if parameter is None else "from the parameters"
        )

    pulse = f"pulse {first['pulse_ns']:g} ns, {origin('pulse', assumed.pulse_ns, '')}"
    if np.isnan(first["pulse_ns"]):
        pulse = "pulse length unknown, so it is fitted between {:g} and {:g} ns".format(*assumed.pulse_range_ns)
    motion = (
        f"beam sweeps {first['swept_share']:.0%} of the step during a ray"
        if first["swept_share"]
        else "beam is still during a ray"
    )
    return "; ".join(
        [
            pulse,
            f"gate length {first['gate_length_m']:g} m, "
            + origin("gate_length", assumed.gate_length_m, "assumed to be the spacing"),
            f"{motion}, {origin('swept_share', assumed.swept_share, 'assumed')}",
            f"gates below {first['min_cnr_db']:g} dB dropped"
            if first["has_cnr"]
            else "no CNR, so noise and echoes are found from the velocities alone",
            f"sectors of {first['sector_width_deg']:.3g}° by {first['sector_length_m']:.0f} m",
        ]
    )


def _assumed_of_site(scans: pd.DataFrame, site: Site) -> list[str]:
    notes = []
    unplaced, corrected = scans["latitude"].isna().sum(), scans["azimuth_corrected_in_file"].sum()
    if unplaced:
        notes.append(
            f"No position is known for {counted(unplaced, 'scan')}, so latitude and longitude are empty (give a site)."
        )
    if site.azimuth_offset_deg and corrected:
        notes.append(
            f"The site's azimuth offset was not applied to {counted(corrected, 'scan')} already corrected in the file."
        )
    if corrected < len(scans):
        notes.append(
            f"The site's azimuth offset of {site.azimuth_offset_deg:+g}° was added to "
            f"{counted(len(scans) - corrected, 'scan')}."
            if site.azimuth_offset_deg
            else "Azimuths are taken as true bearings (set site.azimuth_offset_deg if they are not)."
        )
    if scans["file_position_off_m"].max() > _SAME_PLACE_M:
        notes.append(
            f"The site's position was used, though some files put the LiDAR "
            f"{scans['file_position_off_m'].max() / 1000:.1f} km from it."
        )
    return notes
