"""Single windows as random receivers deliver them: what the backbone learns from."""

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from ..dsp.arrays import Samples
from ..dsp.windows import WINDOW, replicate, strongest
from ..labels import CARRIER, MODULATIONS, NOISE, UNKNOWN
from . import channel, receiver
from .chance import log_uniform, pick, pick_weighted, white_noise
from .messages import wander
from .modulations import Transmitter
from .transmitters import draw_transmitter
from .waves import amplitude, phasor, power, shift, unit_power

MARGIN = 64  # samples either side of a window, cut off after filtering
LENGTH = WINDOW + 2 * MARGIN
_KEPT = slice(MARGIN, MARGIN + WINDOW)
_SNRS_DB = {(0, 14): 0.25, (12, 32): 0.6, (30, 55): 0.15}  # in the signal's own band
# Dense constellations are only used over good links, between linear amplifiers and steady oscillators.
_RUGGED = {"OOK", "BPSK", "QPSK", "OQPSK", "PI4-DQPSK", "2FSK", "4FSK", "GFSK", "GMSK", "FM", "OFDM", "CSS", CARRIER}
_TRIES = 12


@dataclass(frozen=True)
class Collision:
    """Two signals of like power in one window, which no single label describes."""

    first: Transmitter
    second: Transmitter
    spacing: float
    label: str = UNKNOWN

    @property
    def bandwidth(self) -> float:
        return min(self.spacing + (self.first.bandwidth + self.second.bandwidth) / 2, 1.0)

    def emit(self, count: int, rng: Generator) -> Samples:
        first, second = (unit_power(_eventful(source, count, rng)) for source in (self.first, self.second))
        return shift(first, -self.spacing / 2) + amplitude(rng.uniform(-3, 3)) * shift(second, self.spacing / 2)


def draw_source(label: str, rng: Generator) -> Transmitter | None:
    """A transmitter for any label that a window can have. Noise has none."""
    if label == NOISE:
        return None
    if label == UNKNOWN:
        width = log_uniform(rng, 0.03, 0.25)
        first, second = (draw_transmitter(pick(rng, MODULATIONS), rng, width * rng.uniform(0.5, 1.5)) for _ in range(2))
        return Collision(first, second, width * rng.uniform(1, 2.5))
    return draw_transmitter(label, rng)


def receive(source: Transmitter | None, rng: Generator, snr_db: float | None = None) -> Samples:
    """One window of `source` through a random channel and receiver.

    `snr_db` is in the signal's own band, or in 6% of the sampled band if the signal is narrower.
    """
    if source is None:
        samples, offset, width, rough = _idle(rng), 0.0, pick(rng, (0.5, 0.5, 0.5, 0.5, 0.2)), 0.3
    else:
        width, rough = min(source.bandwidth, 1.0), 1.0 if source.label in _RUGGED else 0.25
        offset = rng.uniform(-0.5, 0.5) * max(0.9 - width, 0.02) * pick(rng, (0.03, 0.3, 1))
        snr_db = rng.uniform(*pick_weighted(rng, _SNRS_DB)) if snr_db is None else snr_db
        level = amplitude(snr_db) * max(width, 0.06) ** 0.5
        signal = shift(_propagate(source, width, rough, rng), offset, rng.random())
        if source.label == "OOK" and rng.random() < 0.16:  # the DC spike or a spur fills a weak remote's gaps
            signal += amplitude(rng.uniform(-18, -3)) * phasor(pick(rng, (0, 0, rng.random())) * np.arange(LENGTH))
        if source.label == CARRIER and rng.random() < 0.25:
            signal *= phasor(np.cumsum(log_uniform(rng, 1e-4, 1.5e-3) * wander(LENGTH, 400, rng)))
        samples = level * (signal + _interference(offset, width, rough, rng)) + _noise(rng)
    window = _filter(_convert(samples, rough, rng), offset, width, rng)[_KEPT]
    if rng.random() < 0.05 and width > 0.08:  # a short burst, padded
        return replicate(strongest(window, int(log_uniform(rng, max(100, 25 / width), WINDOW))))
    return window


def _eventful(source: Transmitter, count: int, rng: Generator) -> Samples:
    """An emission that shows its modulation: not a pause, in which it is silent or a bare carrier."""
    for _ in range(_TRIES):
        samples = source.emit(count, rng)
        middle = samples[count // 10 : -count // 10]
        level = power(middle)
        coherence = abs(np.vdot(middle[:-200], middle[200:])) ** 2 / (
            power(middle[:-200]) * power(middle[200:]) + 1e-12
        )
        if source.label == CARRIER or (level > 0.01 and coherence < 0.99 * (len(middle) - 200) ** 2):
            break
    return samples


def _propagate(source: Transmitter, width: float, rough: float, rng: Generator) -> Samples:
    """Unit power while the signal is on."""
    samples = _eventful(source, LENGTH + channel.MAX_DELAY, rng)
    if rng.random() < 0.15 * rough:
        samples = channel.compress(samples, log_uniform(rng, 0.9, 2.5))
    if rng.random() < 0.42:
        samples = channel.multipath(samples, log_uniform(rng, 0.05, 1.0) / max(width, 0.08), rng)
    samples = unit_power(samples[:LENGTH])
    if rng.random() < 0.15 * rough:
        samples = channel.fade(samples, log_uniform(rng, 200, 3000), log_uniform(rng, 0.02, 0.25), rng)
    if rng.random() < 0.4 * rough:
        samples = channel.phase_noise(samples, log_uniform(rng, 1e-4, 4e-3), rng)
    if rng.random() < 0.25 * rough:
        samples = channel.drift(samples, rng.normal() * 0.5 / WINDOW)
    if rng.random() < 0.08 + 0.16 * rough:
        shortest = min(max(100, 16 / width), 0.7 * WINDOW)
        length = rng.uniform(shortest, WINDOW)
        start = MARGIN + rng.random() * (WINDOW - length)
        spans = ((-WINDOW, MARGIN + length), (MARGIN + WINDOW - length, 2 * WINDOW), (start, start + length))
        on, off = pick(rng, spans[: 2 if source.label == CARRIER else 3])
        samples = channel.gate(samples, on, off, log_uniform(rng, 1, 30))
    return samples


def _interference(offset: float, width: float, rough: float, rng: Generator) -> Samples:
    """A DC spike, a spur or a neighbour, each weaker than a signal of unit power."""
    extra = np.zeros(LENGTH, np.complex64)
    if rng.random() < 0.08 + 0.2 * rough:
        extra += amplitude(rng.uniform(-40, -22 + 12 * rough)) * phasor(rng.random(1))
    if rng.random() < 0.08:
        extra += amplitude(rng.uniform(-35, -15)) * phasor(rng.random() * np.arange(LENGTH))
    if rng.random() < 0.05 and width < 0.4:
        neighbour = unit_power(draw_transmitter(pick(rng, MODULATIONS), rng, max(width, 0.03)).emit(LENGTH, rng))
        spacing = pick(rng, (-1, 1)) * rng.uniform(1.1 * width, 0.5)
        extra += amplitude(rng.uniform(-30, -11)) * shift(neighbour, offset + spacing)
    return extra


def _noise(rng: Generator) -> Samples:
    noise = (
        receiver.coloured_noise(rng, LENGTH, log_uniform(rng, 1, 9))
        if rng.random() < 0.15
        else white_noise(rng, LENGTH)
    )
    if rng.random() < 0.04:
        noise += receiver.impulses(rng, LENGTH, pick(rng, (1, 2, 5)), log_uniform(rng, 3, 15))
    return noise


def _idle(rng: Generator) -> Samples:
    """An empty channel, with the faint lines and gain steps that receivers have."""
    humped, poles = rng.random() < 0.2, pick(rng, (1, 1, 2))
    samples = receiver.humped_noise(rng, LENGTH, rng.uniform(0.2, 0.87**poles**2), poles) if humped else _noise(rng)
    for _ in range(pick(rng, (0, 0, 0, 1, 1, 3))):
        samples += amplitude(rng.uniform(-28, -15)) * phasor(pick(rng, (0, rng.random())) * np.arange(LENGTH))
    if rng.random() < 0.1:  # at low gain, noise spans only a few of the converter's steps
        samples = receiver.digitise(samples, 128 * log_uniform(rng, 0.4, 2), 8)
    if rng.random() < 0.04:
        samples[int(rng.random() * LENGTH) :] *= amplitude(rng.uniform(-5, 5))
    return samples


def _convert(samples: Samples, rough: float, rng: Generator) -> Samples:
    if rng.random() < 0.1 + 0.25 * rough:
        samples = receiver.imbalance(samples, amplitude(rng.uniform(-45, -28 + 12 * rough)) * phasor(rng.random(1))[0])
    peak, fault = float(abs(samples).max()), rng.random()
    if fault < 0.2 * rough**2:  # cheap receivers are overloaded by any nearby remote
        return receiver.digitise(samples, peak * log_uniform(rng, pick(rng, (0.15, 0.15, 0.02)), 0.9), 8)
    if fault > 0.75:
        return receiver.digitise(samples, peak * log_uniform(rng, 1, 8 + 30 * rough), 8)
    return samples


def _filter(samples: Samples, offset: float, width: float, rng: Generator) -> Samples:
    """No filter, the receiver's own roll-off, or a channel filter around the signal."""
    kind, stop = rng.random(), amplitude(rng.uniform(-90, -35))
    if kind < 0.5:
        return samples
    if kind < 0.65 and abs(offset) + width / 2 < 0.45:
        passband = max(rng.uniform(0.65, 0.95), 2 * abs(offset) + width)
        return receiver.band_pass(samples, 0.0, passband, log_uniform(rng, 3, 60), stop)
    passband = min(max(width, 0.03) * log_uniform(rng, 0.85, 4), max(0.95, width))
    return receiver.band_pass(samples, offset + 0.06 * passband * rng.normal(), passband, log_uniform(rng, 3, 60), stop)
