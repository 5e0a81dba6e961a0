"""The front end: from raw windows to what the network reads, the same in training and in use.

Gain, carrier phase and tuning offset cancel exactly. The stages are compiled loops with batched FFTs between them.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pyfftw
from numpy.typing import NDArray

from ..arrays import Floats, Samples
from ..windows import WINDOW
from .clocks import find_clocks
from .layout import CHANNELS, STATISTICS, SYMBOLS, TRACE
from .primitives import byte, kernel
from .spectrum import NOTES, SILENT, centre, isolate, mean_powers
from .symbols import demodulate, describe_constellation
from .traces import trace

CACHE_LINE = 64  # bytes
BATCH = 8  # windows taken through all stages together, so that their buffers stay in the processor's cache


@dataclass(frozen=True)
class Conditioned:
    traces: NDArray[np.uint8]  # (n, TRACE, CHANNELS)
    statistics: NDArray[np.uint8]  # (n, STATISTICS)


def usable_powers(windows: Samples) -> NDArray[np.float64]:
    """Each window's mean power: 0 if it is silent, NaN if a sample is not finite."""
    powers = mean_powers(windows)
    return np.where(np.isfinite(powers), powers * (powers > SILENT), np.nan)


def condition(windows: Samples, powers: NDArray[np.float64]) -> Conditioned:
    """`windows` is contiguous, (n, WINDOW). Rows whose `usable_powers` are not positive come out meaningless."""
    count, powers = len(windows), np.fmax(powers, 0)
    result = Conditioned(np.empty((count, TRACE, CHANNELS), np.uint8), np.empty((count, STATISTICS), np.uint8))
    for start in range(0, count, BATCH):
        rows = slice(start, start + BATCH)
        size = min(BATCH, count - start)
        try:
            space = _idle[size].pop()
        except IndexError:
            space = _Workspace(size)
        space.run(windows[rows], powers[rows], result.traces[rows], result.statistics[rows])
        _idle[size].append(space)
    return result


def _buffer(*shape: int, dtype: type = np.complex64) -> NDArray[Any]:
    return pyfftw.zeros_aligned(shape, dtype, n=CACHE_LINE)


class _Transform:
    """A planned FFT along the last axis, from one buffer to another. It leaves its input as it was."""

    def __init__(self, source: NDArray[Any], target: Samples | None = None, inverse: bool = False) -> None:
        self.input = source
        self.output = _buffer(len(source), source.shape[1] // 2 + 1) if target is None else target.reshape(source.shape)
        direction = "FFTW_BACKWARD" if inverse else "FFTW_FORWARD"
        self.run = pyfftw.FFTW(self.input, self.output, direction=direction, flags=["FFTW_ESTIMATE"]).execute


class _Workspace:
    def __init__(self, count: int) -> None:
        # Stages take turns with these two, which keeps a batch inside the cache.
        first, second = both = _buffer(2, count, WINDOW)
        self.spectrum = _Transform(first, second)
        self.band = _Transform(_buffer(count, WINDOW), second, inverse=True)
        self.raised = _Transform(first.reshape(count, 2, TRACE), second)
        self.matched = _Transform(first, second, inverse=True)
        self.stripped = _Transform(_buffer(count, 4, 2 * SYMBOLS), both)  # half stays zero, to interpolate the lines
        self.correlation, self.rhythm, self.steps = (
            _Transform(_buffer(count, length, dtype=np.float32)) for length in (WINDOW, WINDOW, TRACE)
        )
        self.tones = np.zeros((count, TRACE), np.float32)
        self.symbols = np.zeros((count, 2, SYMBOLS), np.complex64)
        self.notes = np.zeros((count, NOTES), np.float32)
        self.clocks = np.zeros((count, 2), np.float32)
        self.statistics = np.zeros((count, STATISTICS), np.float32)

    def run(
        self, windows: Samples, powers: NDArray[np.float64], traces: NDArray[np.uint8], statistics: NDArray[np.uint8]
    ) -> None:
        notes, found = self.notes, self.statistics
        centre(windows, powers, self.spectrum.input)
        self.spectrum.run()
        isolate(self.spectrum.output, self.band.input, self.correlation.input, notes, found)
        self.band.run()
        trace(
            self.band.output, notes, traces, self.rhythm.input, self.raised.input, self.tones, self.steps.input, found
        )
        for transform in (self.raised, self.correlation, self.rhythm, self.steps):
            transform.run()
        spectra = self.raised.output, self.correlation.output, self.rhythm.output, self.steps.output
        find_clocks(*spectra, self.tones, notes, self.band.input, self.matched.input, self.clocks, found)
        self.matched.run()
        demodulate(self.matched.output, self.clocks, notes, self.symbols, self.stripped.input, found)
        self.stripped.run()
        describe_constellation(self.symbols, self.stripped.output, notes, found)
        _quantise(found, statistics)


# Any thread may borrow one, so a flowgraph's new threads need not plan every size of batch again.
_idle: dict[int, list[_Workspace]] = {size: [] for size in range(1, BATCH + 1)}


@kernel
def _quantise(values: Floats, out: NDArray[np.uint8]) -> None:
    for w in range(len(values)):
        for i in range(STATISTICS):
            out[w, i] = byte(values[w, i])
