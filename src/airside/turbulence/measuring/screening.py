"""Find the gates that do not measure the air: weak signal, echoes, fill values and outliers."""

from enum import IntEnum

import numba
import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from airside.arrays import Bools, Floats, Ints, ratio
from airside.readers.scans.rays import Rays
from airside.turbulence.measuring.windows import highest_ahead, sum_nearby

_MAX_SPEED_MPS = 50.0
_ECHO_DB = 9.0
_ECHO_WINDOW_M = 700.0
_STUCK_GATES = 5
# Gusts are not Gaussian, so small departures are never called outliers.
_SMALLEST_OUTLIER_MPS = 1.2
_OUTLIER_SIGMAS = 5.0
_CROWDED_OUTLIER_SIGMAS = 3.0
_FEW_WILD, _MANY_WILD = 0.03, 0.15  # the shares of gates at which each of these holds
# Even an EDR of 1.5 seen through 100 m gates scatters less than this about its neighbours.
_NOISE_SCATTER_MPS = 6.0
_MOST_OUTLIERS_NEARBY = 0.25
_NEARBY = (3, 11)  # rays, gates


class Gate(IntEnum):
    """What became of a gate."""

    USED = 0
    MISSING = 1
    WEAK_SIGNAL = 2
    HARD_TARGET_OR_CLOUD = 3
    FILL_VALUE = 4
    OUTLIER_OR_NOISE = 5


def screen_gates(sweep: Rays) -> NDArray[np.int8]:
    """A `Gate` code for each gate of a sweep whose gates are evenly spaced."""
    verdict = screen_signal(sweep)
    verdict[_outliers(np.where(verdict == Gate.USED, sweep.velocity_mps, np.nan))] = Gate.OUTLIER_OR_NOISE
    return verdict


def screen_signal(sweep: Rays) -> NDArray[np.int8]:
    """The codes that do not depend on how smooth the wind is: all but the outliers."""
    velocity = sweep.velocity_mps
    verdict = np.zeros(velocity.shape, np.int8)

    def reject(gates: Bools, reason: Gate) -> None:
        verdict[gates & (verdict == Gate.USED)] = reason

    reject(~np.isfinite(velocity), Gate.MISSING)
    if sweep.cnr_db is not None:
        reject(sweep.cnr_db < sweep.min_cnr_db, Gate.WEAK_SIGNAL)
    reject((np.abs(velocity) > _MAX_SPEED_MPS) | _stuck(np.ascontiguousarray(velocity, float)), Gate.FILL_VALUE)
    if sweep.cnr_db is not None:
        reject(_echoes(sweep.cnr_db, sweep.range_m[1] - sweep.range_m[0]), Gate.HARD_TARGET_OR_CLOUD)
    return verdict


@numba.njit(cache=True, nogil=True)
def _stuck(velocity: Floats) -> Bools:
    """Runs of one value that are zero, or that the next ray shares. Air does neither, and both would read as calm."""
    rays, gates = velocity.shape
    stuck = np.zeros((rays, gates), np.bool_)
    for ray in range(rays):
        run = 1
        for gate in range(1, gates):
            value = velocity[ray, gate]
            is_suspect = value == velocity[ray, gate - 1] and (
                value == 0
                or (ray > 0 and value == velocity[ray - 1, gate])
                or (ray + 1 < rays and value == velocity[ray + 1, gate])
            )
            run = run + 1 if is_suspect else 1
            if run >= _STUCK_GATES:
                stuck[ray, gate - _STUCK_GATES + 1 : gate + 1] = True
    return stuck


def _echoes(cnr_db: Floats, gate_spacing_m: float) -> Bools:
    """Peaks of signal above the clear air on the same ray, and the gates into which the pulse smears them.

    A fixed upper limit would not do: haze can give as much signal as another day's cloud.
    """
    window = 2 * max(round(_ECHO_WINDOW_M / gate_spacing_m / 2), 3) + 1
    known = np.where(np.isfinite(cnr_db), cnr_db, -np.inf)
    if not np.isfinite(known).all():  # a gate with no CNR takes its neighbours', so that it makes no peaks of them
        known = np.where(np.isfinite(known), known, ndimage.maximum_filter(known, (1, 7)))
    known, gates = np.maximum(known, -100.0), known.shape[1]
    padded = np.ascontiguousarray(known[:, np.arange(1 - window, gates + window - 1).clip(0, gates - 1)], float)
    # The highest of the lowest signals in the windows that hold each gate.
    clear_db = highest_ahead(-highest_ahead(-padded, window), window)
    return sum_nearby(known - clear_db > _ECHO_DB, (1, 3)) > 0


def _outliers(velocity: Floats) -> Bools:
    velocity = np.ascontiguousarray(velocity)
    has_value = np.isfinite(velocity)
    departure = np.abs(velocity - _neighbour_median(velocity))
    # The lower quartile holds when even half the gates are wild. It is rough, so the first cut is loose.
    scatter = _lower_quartile_nearby(departure, *_NEARBY) / 0.3186
    kept = departure <= np.maximum(1.5 * _OUTLIER_SIGMAS * scatter, _SMALLEST_OUTLIER_MPS)
    values_nearby = sum_nearby(has_value, _NEARBY)
    for _ in range(4):
        before, (kept, scatter) = kept, _judged_again(velocity, kept, values_nearby)
        if np.array_equal(kept, before):
            break
    kept &= scatter < _NOISE_SCATTER_MPS
    # Among many outliers, some fall near the true value by chance and cannot be told from it.
    wild = has_value & ~kept
    wild_on_ray, values_on_ray = (sum_nearby(gates, (1, _NEARBY[1])) for gates in (wild, has_value))
    crowded = wild_on_ray > (_MOST_OUTLIERS_NEARBY + 0.1) * values_on_ray
    crowded |= (sum_nearby(wild, _NEARBY) > _MOST_OUTLIERS_NEARBY * values_nearby) & (wild_on_ray > 0)
    return has_value & (wild | crowded)


def _judged_again(velocity: Floats, kept: Bools, values_nearby: Floats) -> tuple[Bools, Floats]:
    """The gates that agree with the neighbours that were `kept`, and how much those scatter."""
    departure = np.abs(velocity - _neighbour_median(np.where(kept, velocity, np.nan)))
    sizes, kept_nearby = np.where(kept & np.isfinite(departure), departure, 0.0), sum_nearby(kept, _NEARBY)
    scatter = 1.253 * ratio(sum_nearby(sizes, _NEARBY) - sizes, kept_nearby - kept - 1e-6)
    # Where other gates are wild, a large departure is more likely to be one too.
    wild_share = ratio(values_nearby - kept_nearby - ~kept, values_nearby)
    crowding = ((wild_share - _FEW_WILD) / (_MANY_WILD - _FEW_WILD)).clip(0, 1)
    sigmas = _OUTLIER_SIGMAS + crowding * (_CROWDED_OUTLIER_SIGMAS - _OUTLIER_SIGMAS)
    return departure <= np.maximum(sigmas * scatter, _SMALLEST_OUTLIER_MPS), scatter


@numba.njit(cache=True, nogil=True, inline="always")
def _insert(lowest: Floats, counts: Ints, values: Floats, shift: int, carried: Floats) -> None:
    """Sort the value `shift` gates along into each gate's column of `lowest`. With no branch, it runs on vectors."""
    for gate in range(len(values)):
        value = values[gate + shift] if 0 <= gate + shift < len(values) else np.nan
        carried[gate] = np.inf if np.isnan(value) else value
        counts[gate] += not np.isnan(value)
    for rank in range(len(lowest)):
        for gate in range(len(values)):
            held, value = lowest[rank, gate], carried[gate]
            lowest[rank, gate], carried[gate] = (held if held < value else value), (value if held < value else held)


@numba.njit(cache=True, nogil=True)
def _neighbour_median(velocity: Floats) -> Floats:
    """Median of the three gates on each side, without the gate itself. NaN with fewer than two of them."""
    rays, gates = velocity.shape
    median, carried = np.full((rays, gates), np.nan), np.empty(gates)
    for ray in range(rays):
        lowest, counts = np.full((4, gates), np.inf), np.zeros(gates, np.int64)
        for shift in (-3, -2, -1, 1, 2, 3):
            _insert(lowest, counts, velocity[ray], shift, carried)
        for gate, count in enumerate(counts):
            if count >= 2:
                median[ray, gate] = (lowest[(count - 1) // 2, gate] + lowest[count // 2, gate]) / 2
    return median


@numba.njit(cache=True, nogil=True)
def _lower_quartile_nearby(values: Floats, window_rays: int, window_gates: int) -> Floats:
    rays, gates = values.shape
    quartile, carried = np.full((rays, gates), np.nan), np.empty(gates)
    for ray in range(rays):
        lowest, counts = np.full((window_rays * window_gates // 4 + 1, gates), np.inf), np.zeros(gates, np.int64)
        for other in range(max(ray - window_rays // 2, 0), min(ray + window_rays // 2 + 1, rays)):
            for shift in range(-(window_gates // 2), window_gates // 2 + 1):
                _insert(lowest, counts, values[other], shift, carried)
        for gate, count in enumerate(counts):
            if not np.isnan(values[ray, gate]):
                quartile[ray, gate] = lowest[count // 4, gate]
    return quartile
