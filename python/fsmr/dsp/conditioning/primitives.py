"""Compiled building blocks. All arithmetic stays in single precision, so that the loops vectorise."""

import numba
import numpy as np
from numpy import float32 as f32

from ..arrays import Floats, Samples
from .layout import STEPS_A_UNIT, ZERO

# Fast maths assumes finite numbers, which `centre` guarantees for all that follows it.
kernel = numba.njit(cache=True, nogil=True, fastmath=True, error_model="numpy")
inlined = numba.njit(fastmath=True, error_model="numpy", forceinline=True)

TINY = f32(1e-12)


@inlined
def norm(z: np.complex64) -> f32:
    return z.real * z.real + z.imag * z.imag


@inlined
def log2(x: f32) -> f32:
    """Read off the number's bits: exact at powers of two and linear between them."""
    return f32(f32(x + TINY).view(np.int32)) * f32(2.0**-23) - f32(127)


@inlined
def angle(z: np.complex64) -> f32:
    """The argument, within 0.004 radians."""
    across, up = abs(z.real), abs(z.imag)
    slope = min(across, up) / (max(across, up) + TINY)
    result = slope * (f32(np.pi / 4) + f32(0.273) * (f32(1) - slope))
    result = f32(np.pi / 2) - result if up > across else result
    result = f32(np.pi) - result if z.real < 0 else result
    return -result if z.imag < 0 else result


@inlined
def byte(value: f32) -> np.uint8:
    return np.uint8(np.int32(min(max(value * f32(STEPS_A_UNIT) + f32(ZERO + 0.5), f32(0)), f32(255))))


@inlined
def total(values: Floats) -> f32:
    result = f32(0)
    for i in range(len(values)):
        result += values[i]
    return result


@inlined
def peak(values: Floats) -> int:
    """Where non-negative values are highest. Their bits order as they do, and the lowest ten can carry the index."""
    best = np.int32(0)
    for i in range(len(values)):
        best = max(best, np.int32((f32(values[i]).view(np.int32) & -1024) | i))
    return int(best & 1023)


@inlined
def fill_powers(spectrum: Samples, power: Floats) -> None:
    for k in range(len(spectrum)):
        power[k] = norm(spectrum[k])


@kernel
def rotate(samples: Samples, first: complex, step_radians: float, out: Samples) -> None:
    """out[n] = samples[n] · first · exp(j · step · n), for a multiple of 32 samples."""
    fine, step, turn = np.empty(32, np.complex64), np.exp(1j * step_radians), 1 + 0j
    for i in range(32):
        fine[i] = turn
        turn *= step
    for start in range(0, len(samples), 32):
        coarse, source, target = np.complex64(first), samples[start : start + 32], out[start : start + 32]
        for i in range(len(source)):
            target[i] = source[i] * (fine[i] * coarse)
        first *= turn


@kernel
def measure_line(spectrum: Samples, k: int) -> tuple[float, float]:
    """The fractional bin of the line at bin k (Jacobsen's estimator), and its phase at the first sample."""
    size = len(spectrum)
    below, at, above = spectrum[k - 1], spectrum[k], spectrum[k + 1 if k + 1 < size else 0]
    curve = at + at - below - above
    part = min(max(((below - above) * curve.conjugate()).real / (norm(curve) + TINY), -0.7), 0.7)
    # The transform at k + part, to a common real factor of sin(π·part) / (π·part).
    value = at + below * (part / (part + 1)) + above * (part / (part - 1))
    return k + part, angle(np.complex64(value)) - np.pi * part


@kernel
def describe_lines(power: Floats, out: Floats) -> int:
    """Write the four strongest lines' shares of the power and their spacings. Erases them; returns the first's bin."""
    size, scale, first = len(power), f32(1) / (total(power) + TINY), 0
    for rank in range(4):
        k = peak(power)
        first = first if rank else k
        line = power[k - 1] + power[k] + power[(k + 1) % size]
        power[k - 1] = power[k] = power[(k + 1) % size] = 0
        distance = abs(k - first) if rank else k
        out[rank] = f32(0.6) * log2(line * scale) + f32(3)
        out[4 + rank] = f32(0.5) * log2(f32(1 + min(distance, size - distance))) - f32(2)
    return first


@kernel
def histogram(values: Floats, low: float, high: float, out: Floats) -> None:
    """Each bin's root share, centred for the network. Outliers count in the end bins. Overwrites `values`."""
    out[:] = 0
    origin, scale, last = f32(low), f32(len(out) / (high - low)), f32(len(out) - 1)
    bins = values.view(np.int32)
    for i in range(len(values)):  # apart from the counting, so that it vectorises
        bins[i] = np.int32(min(max((f32(np.int32(bins[i]).view(f32)) - origin) * scale, f32(0)), last))
    for i in range(len(values)):
        out[np.uint32(bins[i])] += f32(1)
    share = f32(len(out) / max(len(values), 1))
    for i in range(len(out)):
        out[i] = f32(1.2) * np.sqrt(out[i] * share) - f32(1)
