"""Taking one band out of a stream: mix it to zero, filter and decimate."""

import math
from functools import lru_cache
from itertools import pairwise

import numpy as np
from numba import njit

from .arrays import Floats, Samples
from .band import Band

_KAISER_BETA = 6.5  # 68 dB of rejection
# Lengths in output samples. The short first filter only keeps aliases out of the middle half of the new band.
# The second sets the channel's edge, which is cheap to make sharp at the low rate.
_ALIAS_SPAN = 8
_CHANNEL_SPAN = 64
_CHANNEL_EDGE = 4.2 / _CHANNEL_SPAN  # Kaiser's formula for the transition's width
_RUN = 2048  # floats filtered at a time, so that they stay in the cache
_WORTH_SPARING = 1 << 15  # samples: fewer are copied sooner than filtered in three parts
_PHASOR_RUN = 64  # the mixer's phase is computed afresh this often, at fixed places, so chunking cannot change it


@njit(cache=True, nogil=True, fastmath=True)
def _filter(pairs: Floats, for_real: Floats, for_imag: Floats, step: int, out: Samples) -> None:
    """Complex dot products at every `step`, written as real ones over interleaved I/Q so that they vectorise.

    Six outputs share each load of the taps, which keeps the multipliers busy. At the end the last one is repeated, so
    all are summed in one order.
    """
    last, stride = len(out) - 1, 2 * step
    for m in range(0, len(out), 6):
        n, o, p, q, r = min(m + 1, last), min(m + 2, last), min(m + 3, last), min(m + 4, last), min(m + 5, last)
        u, v, w = pairs[stride * m :], pairs[stride * n :], pairs[stride * o :]
        x, y, z = pairs[stride * p :], pairs[stride * q :], pairs[stride * r :]
        a = b = c = d = e = f = np.complex64(0)
        for k in range(len(for_real)):
            tap = np.complex64(complex(for_real[k], for_imag[k]))
            a, b, c = a + u[k] * tap, b + v[k] * tap, c + w[k] * tap
            d, e, f = d + x[k] * tap, e + y[k] * tap, f + z[k] * tap
        out[r], out[q], out[p], out[o], out[n], out[m] = f, e, d, c, b, a


@njit(cache=True, nogil=True, fastmath=True)
def _smooth(pairs: Floats, taps: Floats, out: Floats) -> None:
    """A symmetric real filter at every sample. It runs along the outputs, which spares a sum across lanes for each."""
    last = len(taps) - 1
    for k in range(len(out)):
        out[k] = taps[last // 2] * pairs[last + k]
    for first in range(0, len(out), _RUN):
        run = out[first : first + _RUN]
        for lag in range(0, last // 2, 2):
            a, b = pairs[first + 2 * lag :], pairs[first + 2 * (last - lag) :]
            c, d = pairs[first + 2 * lag + 2 :], pairs[first + 2 * (last - lag) - 2 :]
            outer, inner = taps[lag], taps[lag + 1]
            for k in range(len(run)):
                run[k] += outer * (a[k] + b[k]) + inner * (c[k] + d[k])


@njit(cache=True, nogil=True)
def _mix_down(samples: Samples, frequency: float, first: int) -> None:
    turn, phasor, turns = np.exp(-2j * np.pi * frequency), 1 + 0j, np.empty(_PHASOR_RUN, np.complex64)
    for k in range(_PHASOR_RUN):
        turns[k], phasor = phasor, phasor * turn
    for index in range(first - first % _PHASOR_RUN, first + len(samples), _PHASOR_RUN):
        start = np.complex64(np.exp(-2j * np.pi * (frequency * index % 1.0)))
        run, steps = samples[max(index - first, 0) : index - first + _PHASOR_RUN], turns[max(first - index, 0) :]
        for k in range(len(run)):
            run[k] *= start * steps[k]


@lru_cache(maxsize=32)
def _kaiser(length: int) -> Floats:
    return np.kaiser(length, _KAISER_BETA).astype(np.float32)


@njit(cache=True, nogil=True)
def _taps(center: float, width: float, taper: Floats) -> tuple[Floats, Floats]:
    """A windowed sinc of unit gain at `center`, as `_filter` takes it. Phasors stand in for a sine at each tap."""
    reach = len(taper) // 2
    for_real, for_imag = np.empty(2 * len(taper), np.float32), np.empty(2 * len(taper), np.float32)
    sine_turn, carrier_turn = np.exp(1j * np.pi * width), np.exp(2j * np.pi * center)
    sine, carrier, gain = 1 + 0j, 1 + 0j, 0.0
    for lag in range(reach + 1):
        low_pass = taper[reach + lag] * (sine.imag / (np.pi * width * lag) if lag else 1.0)
        for side in (-1, 1):
            k, real, imag = 2 * (reach + side * lag), low_pass * carrier.real, side * low_pass * carrier.imag
            for_real[k], for_real[k + 1], for_imag[k], for_imag[k + 1] = real, imag, -imag, real
        sine, carrier, gain = sine * sine_turn, carrier * carrier_turn, gain + low_pass * (2 if lag else 1)
    for k in range(len(for_real)):
        for_real[k] /= gain
        for_imag[k] /= gain
    return for_real, for_imag


class _Stage:
    """A decimating band-pass filter of `span + 1` output samples, centred on its output."""

    def __init__(self, band: Band, step: int, span: int) -> None:
        self.step, self.reach = step, span * step // 2
        self._for_real, self._for_imag = _taps(float(band.center), float(band.width), _kaiser(2 * self.reach + 1))

    def __call__(self, samples: Samples) -> Samples:
        out = np.empty(max(0, (len(samples) - 2 * self.reach - 1) // self.step + 1), np.complex64)
        if self.step == 1 and self.reach:  # only the channel filter, which is centred and so real
            _smooth(samples.view(np.float32), self._for_real[::2].copy(), out.view(np.float32))
        else:
            _filter(samples.view(np.float32), self._for_real, self._for_imag, self.step, out)
        return out


class Channel:
    """Passes `band` at unit gain, moved to zero and decimated by `factor`.

    A band of `1 / factor` or wider gets no channel filter, so white noise stays nearly white.
    Output sample m stands at input sample `m * factor`: there is no delay.
    """

    def __init__(self, band: Band, factor: int) -> None:
        self.band, self.factor = band, factor
        passed = band.width * factor + _CHANNEL_EDGE
        self._decimate = _Stage(Band(band.center, 1 / factor), factor, _ALIAS_SPAN if factor > 1 else 0)
        self._sharpen = _Stage(Band(0, passed), 1, _CHANNEL_SPAN if passed < 1 else 0)
        self.reach = self._decimate.reach + self._sharpen.reach * factor  # input needed on each side of an output

    def take(self, samples: Samples, first: int, count: int, origin: int = 0) -> Samples:
        """`count` outputs from output `first` on. `samples` begin at input `origin`; outside them all is zero."""
        start, factor = first * self.factor - self.reach - origin, self.factor
        outputs, taps = max(count, 1) + 2 * self._sharpen.reach, 2 * self._decimate.reach + 1

        def decimated(low: int, high: int) -> Samples:
            return self._decimate(_stretch(samples, start + low * factor, start + (high - 1) * factor + taps))

        # Only the outputs that reach past an end need a padded copy. A narrow signal's window is megabytes of input.
        inner = max(0, -(start // factor)), min(outputs, (len(samples) - start - taps) // factor + 1)
        if inner == (0, outputs) or (inner[1] - inner[0]) * factor < _WORTH_SPARING:
            zoomed = decimated(0, outputs)
        else:
            zoomed = np.concatenate([decimated(*run) for run in pairwise((0, *inner, outputs))])
        _mix_down(zoomed, self.band.center * self.factor, first - self._sharpen.reach)
        return (self._sharpen(zoomed) if self._sharpen.reach else zoomed)[:count]


def _stretch(samples: Samples, start: int, stop: int) -> Samples:
    """`samples[start:stop]`, with zeros for what lies outside them."""
    inside = np.ascontiguousarray(samples[max(start, 0) : max(stop, 0)], np.complex64)
    if len(inside) >= stop - start:
        return inside
    padded = np.zeros(stop - start, np.complex64)
    padded[max(-start, 0) :][: len(inside)] = inside
    return padded


def extract(samples: Samples, band: Band, factor: int, start: int = 0, stop: int | None = None) -> Samples:
    """`samples[start:stop]` through a `Channel`. The samples around the stretch feed the filters."""
    stop = len(samples) if stop is None else stop
    return Channel(band, factor).take(samples, 0, math.ceil((stop - start) / factor), origin=-start)
