"""Removing gain and tuning offset, describing the spectrum, and filtering out the noise beside the signal."""

import numba
import numpy as np
from numpy import float32 as f32
from numpy.typing import NDArray

from ..arrays import Floats, Samples
from ..windows import WINDOW
from .layout import BINS, CENTRE, LINES, POWER_LINES, SHAPE, SPECTRUM
from .primitives import TINY, describe_lines, fill_powers, inlined, kernel, log2, norm, peak, rotate, total

SILENT = 1e-60  # below this power, single precision cannot hold the gain
BLOCK = 16  # bins pooled to judge the band
BLOCKS = WINDOW // BLOCK
NARROWEST_PASS = 4 * BLOCK  # bins either side: sidebands too weak to see in the spectrum may lie this near
HALVED_PASS = 14 * BLOCK  # a signal within this many bins either side survives dropping every other sample
DISTANCE = abs(np.fft.fftfreq(WINDOW, 1 / WINDOW)).astype(f32)  # of each bin from 0 Hz

# Columns of the notes that one stage leaves for the next.
WIDTH, HALVED, LAG, FIRST, LAST, COUNT, NOTES = range(7)


@numba.njit(cache=True, nogil=True, fastmath={"reassoc"})
def mean_powers(windows: Samples) -> NDArray[np.float64]:
    """NaN or infinite where a sample is."""
    result = np.empty(len(windows))
    for w in range(len(windows)):
        parts, energy = windows[w].view(f32), np.float64(0)
        for i in range(len(parts)):
            energy += np.float64(parts[i]) ** 2
        result[w] = energy / WINDOW
    return result


@kernel
def centre(windows: Samples, powers: NDArray[np.float64], out: Samples) -> None:
    """Unit power, with the mean phase step removed. A shift in frequency moves that step by exactly as much."""
    x = np.empty(WINDOW, np.complex64)  # rotating in place would not vectorise
    for w in range(len(windows)):
        if powers[w] == 0:
            out[w] = 1  # the caller discards the answer; a constant keeps the arithmetic finite
            continue
        gain, source, target = f32(powers[w] ** -0.5), windows[w].view(f32), x.view(f32)
        for i in range(len(source)):
            target[i] = source[i] * gain
        step, later = np.complex64(0), x[1:]
        for i in range(len(later)):
            step += later[i] * x[i].conjugate()
        rotate(x, 1.0 / WINDOW + 0j, -np.angle(np.complex128(step)), out[w])


@inlined
def _pool(power: Floats, blocks: Floats) -> None:
    """Block sums, with 0 Hz in the middle."""
    for b in range(BLOCKS):
        part, energy = power[b * BLOCK :], f32(0)
        for i in range(BLOCK):
            energy += part[i]
        blocks[(b + BLOCKS // 2) % BLOCKS] = energy


@inlined
def _floor(blocks: Floats) -> f32:
    """The mean of the quietest eighth of the band."""
    run = total(blocks[:8])
    least = run
    for b in range(BLOCKS):
        run += blocks[(b + 8) % BLOCKS] - blocks[b]
        least = min(least, run)
    return max(least / f32(8), f32(1e-8))


@inlined
def _centroid(blocks: Floats, floor: f32) -> int:
    """In bins. Unlike the mean phase step, it ignores noise."""
    weight, moment = TINY, f32(0)
    for b in range(BLOCKS):
        excess = max(blocks[b] - f32(2) * floor, f32(0))
        weight += excess
        moment += excess * (f32(b) - f32(BLOCKS / 2 - 0.5))
    return int(np.rint(moment / (weight + floor) * BLOCK))


@inlined
def _reach(blocks: Floats, floor: f32) -> tuple[int, f32, bool]:
    """How many bins either side to keep, the signal's effective width in bins, and whether half the rate will do."""
    reach, energy, roots, outside = 0, TINY, f32(0), f32(0)
    threshold = max(f32(6) * floor, f32(3e-4) * blocks[peak(blocks)])
    for b in range(BLOCKS):
        if blocks[b - 1] + blocks[b] + blocks[(b + 1) % BLOCKS] > threshold:
            distance, excess = abs(2 * b + 1 - BLOCKS) * BLOCK // 2, max(blocks[b] - f32(1.5) * floor, f32(0))
            reach = max(reach, distance + BLOCK // 2)
            energy += excess
            roots += np.sqrt(excess)
            outside += excess if distance > HALVED_PASS else f32(0)
    if reach == 0:
        return WINDOW, f32(WINDOW), False
    halved = bool(outside < f32(0.04) * energy)
    reach = max(reach, NARROWEST_PASS)
    return (
        min(reach, HALVED_PASS + BLOCK) if halved else reach,
        max(roots * roots / energy, f32(1)) * f32(BLOCK),
        halved,
    )


@kernel
def isolate(spectra: Samples, kept: Samples, magnitudes: Floats, notes: Floats, statistics: Floats) -> None:
    """Describe each spectrum, then keep only the signal's band, centred and at unit power."""
    power, blocks = np.empty(WINDOW, f32), np.empty(BLOCKS, f32)
    for w in range(len(spectra)):
        spectrum, band, out, magnitude = spectra[w], kept[w], statistics[w], magnitudes[w]
        fill_powers(spectrum, power)
        _pool(power, blocks)
        floor = _floor(blocks)
        move = _centroid(blocks, floor) % WINDOW
        upper, wrapped = spectrum[move:], band[WINDOW - move :]
        for k in range(len(upper)):
            band[k] = upper[k]
        for k in range(len(wrapped)):
            wrapped[k] = spectrum[k]

        fill_powers(band, power)
        _pool(power, blocks)
        for b in range(BLOCKS):
            out[SPECTRUM + b] = f32(0.25) * log2(blocks[b] + f32(1e-7)) + f32(2.3)
        for b in range(BINS):
            k = 2 * b - BINS
            out[CENTRE + b] = f32(0.25) * log2(power[k] + power[k + 1] + f32(1e-7)) + f32(2.3)
        reach, width, halved = _reach(blocks, floor)

        energy, edge, ceiling = TINY, f32(reach + BLOCK), f32(2) / width
        for k in range(WINDOW):
            gain = min(max((edge - DISTANCE[k]) * f32(1 / BLOCK), f32(0)), f32(1))
            band[k] *= gain
            energy += norm(band[k])
            magnitude[k] = min(power[k], ceiling + ceiling) * gain  # capped, so that a carrier does not hide echoes
        parts, gain = band.view(f32), f32(1) / np.sqrt(energy)
        for i in range(len(parts)):
            parts[i] *= gain

        describe_lines(power, out[POWER_LINES : POWER_LINES + LINES])
        notes[w, WIDTH], notes[w, HALVED] = width, halved
        out[SHAPE] = f32(0.8) * log2(width) - f32(6)
        out[SHAPE + 1] = f32(0.8) * log2(f32(reach)) - f32(6)
        out[SHAPE + 2] = f32(0.25) * log2(floor) + f32(3.5)
        out[SHAPE + 3] = 1 if halved else -1
