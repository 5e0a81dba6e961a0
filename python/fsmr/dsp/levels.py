"""What raw samples say about the receiver: its DC offset, and whether it is overloaded."""

import numpy as np
from numba import njit
from numpy.typing import NDArray

from .arrays import Floats, Samples

_RAIL, _PAST_RAIL = 0.99, 1.01  # full scale, as each converter's integers come out; floats may go far beyond it
_CLIPPED_SHARE = 1e-3  # of I and Q values
_DROPOUT_SAMPLES, _DROPOUT_PROBE = 64, 4  # no noise is zero for so long; one such block in this many is probed
_STEP_PROBES, _FEW_STEPS = 64, 4
_COARSEST_STEP = 0.01  # of 8 bits; few values further apart are a simulation's keying
_GAP_SAMPLES, _GAPS = 32, 3  # the quietest stretches: twice this long, and this many of them
_LEAST_BITS = np.float32(1e-19).view(np.int32)  # the square of anything smaller underflows, which is slow
_SANE = 1e15  # the square of anything larger overflows a sum of float32


def is_clipped(samples: Samples) -> bool:
    """Whether I or Q piles up at full scale."""
    at_rail, past = _count_loud(np.ascontiguousarray(samples).view(np.float32))
    return not past and at_rail > _CLIPPED_SHARE * 2 * len(samples)


@njit(cache=True, nogil=True)
def _count_loud(pairs: Floats) -> tuple[int, int]:
    at_rail = within = 0
    for k in range(len(pairs)):
        at_rail += int(abs(pairs[k]) > np.float32(_RAIL))
        within += int(abs(pairs[k]) < np.float32(_PAST_RAIL))
    return at_rail, len(pairs) - within


def repair(samples: Samples) -> None:
    """Put zeros in place of NaN, infinite and absurd values."""
    pairs = samples.view(np.float32)
    if len(pairs) and not -_SANE < pairs.min() <= pairs.max() < _SANE:
        pairs[~(abs(pairs) < _SANE)] = 0


def copy_repaired(samples: Samples, out: Samples) -> bool:
    """Copy and `repair`, in one pass if all is well. Returns whether any value is at full scale."""
    bits = _copy_with_peak(np.ascontiguousarray(samples, np.complex64).view(np.int32), out.view(np.int32))
    peak = np.int32(bits).view(np.float32)
    if not peak < _SANE:
        repair(out)
    return not peak <= _RAIL


@njit(cache=True, nogil=True)
def _copy_with_peak(bits: NDArray[np.int32], out: NDArray[np.int32]) -> int:
    """Without its sign, a float's bits order like its size, with NaN on top."""
    peak = np.int32(0)
    for k in range(len(bits)):
        size = np.int32(bits[k] & np.int32(0x7FFFFFFF))
        out[k], peak = bits[k] if size > _LEAST_BITS else np.int32(0), max(peak, size)
    return int(peak)


def fill_dropouts(samples: Samples, offset: complex) -> bool:
    """Put the DC offset in runs of zeros, where its absence would be a keyed carrier. Returns whether they prevail."""
    blocks = samples[: len(samples) // _DROPOUT_SAMPLES * _DROPOUT_SAMPLES].reshape(-1, _DROPOUT_SAMPLES)
    if blocks[::_DROPOUT_PROBE, 0].all():
        return False
    suspects = np.flatnonzero(blocks[:, 0] == 0)  # with 8 bits, noise too has its zeros
    dead = suspects[~blocks[suspects].any(axis=1)]
    blocks[dead] = offset
    return len(dead) > 0.9 * len(blocks)


def starved_step(samples: Samples) -> float:
    """The converter's step, if the gain is so low that the samples mostly keep to a few steps; else 0."""
    pairs = samples.view(np.float32)
    if len(set(pairs[:: len(pairs) // _STEP_PROBES | 1].tolist())) > _FEW_STEPS:
        return 0.0
    step = float(np.diff(np.unique(pairs)).min(initial=np.inf))
    return step if step < _COARSEST_STEP else 0.0


def gap_power(samples: Samples, offset: complex) -> float:
    """The power in the quietest moments, which the noise cannot much exceed. Dropouts of zeros do not count."""
    pairs = (samples[: len(samples) // _GAP_SAMPLES * _GAP_SAMPLES] - np.complex64(offset)).view(np.float32)
    blocks = pairs.reshape(-1, 2 * _GAP_SAMPLES)
    powers = np.einsum("ij,ij->i", blocks, blocks)
    alive = (blocks[:, :2] != blocks[:, -2:]).any(axis=1)
    powers = (powers[1:] + powers[:-1])[alive[1:] & alive[:-1]]
    return float(np.partition(powers, _GAPS - 1)[_GAPS - 1]) / (2 * _GAP_SAMPLES) if len(powers) >= _GAPS else np.inf


def dc_offset(samples: Samples, size: int) -> complex:
    """The constant that the samples keep throughout, from means of `size`. A keyed carrier at 0 Hz is no part of it."""
    means = _lane_sums(samples[: len(samples) // size * size].view(np.float32).reshape(-1, 2 * size))
    means = means.view(np.complex64).sum(axis=1) / size
    quarter = len(means) // 4
    distance = abs(means - means[np.argsort(abs(means))[: quarter + 1]].mean())
    return complex(means[distance <= 4 * np.sort(distance)[quarter]].mean())


@njit(cache=True, nogil=True, fastmath=True)
def _lane_sums(rows: Floats) -> Floats:
    """Sums of every 64th value in each row, which vectorise where a complex sum does not."""
    sums = np.zeros((len(rows), 64), np.float32)
    for row in range(len(rows)):
        lanes = sums[row]
        for first in range(0, rows.shape[1], 64):
            run = rows[row, first : first + 64]
            for k in range(len(lanes)):
                lanes[k] += run[k]
    return sums
