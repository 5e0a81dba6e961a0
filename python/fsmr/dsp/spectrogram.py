"""Power over time and frequency."""

import threading
from functools import lru_cache

import numpy as np
import pyfftw
from numba import njit

from .arrays import Floats, Samples

_BATCH_CELLS = 1 << 13  # transformed at a time, so that the work stays in the cache
_BATCH_ROWS = 8  # or this many long rows, since beside another thread each call waits for Python's lock


@lru_cache(maxsize=16)
def _taper(size: int) -> Floats:
    """A Hann window for interleaved I/Q. Its alternating sign puts 0 Hz in the middle bin."""
    hann = np.sin(np.pi * (np.arange(size) + 0.5) / size) ** 2
    return np.repeat(hann * (-1) ** np.arange(size) / np.sqrt(size * np.sum(hann**2)), 2).astype(np.float32)


@lru_cache(maxsize=64)
def _plan(frames: int, size: int, thread: int) -> pyfftw.FFTW:
    """A plan owns its arrays, so each thread has its own."""
    arrays = (pyfftw.zeros_aligned((frames, size), np.complex64) for _ in range(2))
    return pyfftw.FFTW(*arrays, flags=["FFTW_ESTIMATE"])


@njit(cache=True, nogil=True, fastmath=True)
def _frame(pairs: Floats, taper: Floats, offset: Floats, out: Floats) -> None:
    for row in range(len(out)):
        stretch, frame = pairs[row * len(taper) // 2 :], out[row]
        for k in range(len(taper)):
            frame[k] = (stretch[k] - offset[k]) * taper[k]


@njit(cache=True, nogil=True, fastmath=True)
def _mean_square(spectra: Samples, out: Floats) -> None:
    frames = len(spectra) // len(out)
    share = np.float32(1 / frames)
    out[:] = 0
    for frame in range(len(spectra)):
        spectrum, row = spectra[frame], out[frame // frames]
        for k in range(len(row)):
            row[k] += share * (spectrum[k].real * spectrum[k].real + spectrum[k].imag * spectrum[k].imag)


def spectrogram(
    samples: Samples, size: int, average: int = 1, offset: complex = 0, out: Floats | None = None
) -> Floats:
    """Power of `samples - offset`, (rows, size). A row is the mean of `average` half-overlapping frames.

    Bin k stands at `k / size - 0.5`, and a row sums to the mean power.
    """
    power = np.empty((max(0, 2 * len(samples) // size - 1) // average, size), np.float32) if out is None else out
    pairs = np.ascontiguousarray(samples, np.complex64).view(np.float32)
    offsets = np.full(size, offset, np.complex64).view(np.float32)
    batch = max(1, _BATCH_CELLS // size // average, min(len(power), _BATCH_ROWS))
    plan, taper = _plan(batch * average, size, threading.get_ident()), _taper(size)
    frames, spectra = plan.input_array.view(np.float32), plan.output_array
    for first in range(0, len(power), batch):
        rows = power[first : first + batch]
        _frame(pairs[first * average * size :], taper, offsets, frames[: len(rows) * average])
        plan.execute()
        _mean_square(spectra[: len(rows) * average], rows)
    return power


@njit(cache=True, nogil=True, fastmath=True)
def pool(power: Floats, frames: int, bins: int) -> Floats:
    """Means over tiles of `frames` by `bins`. The last row of tiles overlaps its neighbour if it would be short."""
    frames = min(frames, len(power))
    out = np.empty((-(-len(power) // frames), power.shape[1] // bins), np.float32)
    total = np.empty(power.shape[1], np.float32)
    scale = np.float32(1 / (frames * bins))
    for row in range(len(out)):
        first = min(row * frames, len(power) - frames)
        total[:] = 0
        for frame in range(first, first + frames):
            for k in range(len(total)):
                total[k] += power[frame, k]
        for column in range(out.shape[1]):
            out[row, column] = 0
        for k in range(bins):
            for column in range(out.shape[1]):
                out[row, column] += total[column * bins + k] * scale
    return out
